//! The mouse and the keyboard. Their events are the browser's own, not a script's.

use chromiumoxide::{
    cdp::browser_protocol::input::{
        DispatchKeyEventParams, DispatchKeyEventType, DispatchMouseEventParams,
        DispatchMouseEventType::{self, MouseMoved, MousePressed, MouseReleased},
        MouseButton,
    },
    keys::{KeyDefinition, USKEYBOARD_LAYOUT},
};
use serde_json::{Value, json};

use super::{
    cdp::{CdpError, Untyped},
    tab::Tab,
};

const SHIFT: i64 = 8;
const MODIFIERS: [(&str, i64); 7] = [
    ("alt", 1),
    ("control", 2),
    ("ctrl", 2),
    ("meta", 4),
    ("cmd", 4),
    ("command", 4),
    ("shift", SHIFT),
];
const OTHER_NAMES: [(&str, &str); 7] = [
    ("space", " "),
    ("esc", "Escape"),
    ("return", "Enter"),
    ("up", "ArrowUp"),
    ("down", "ArrowDown"),
    ("left", "ArrowLeft"),
    ("right", "ArrowRight"),
];

/// A key with its modifiers, such as `Control+a`.
pub struct Chord {
    key: &'static KeyDefinition,
    modifiers: i64,
}

impl Chord {
    pub fn parse(written: &str) -> Option<Self> {
        let (mut name, mut modifiers) = (written, 0);
        while let Some((first, rest)) = name.split_once('+').filter(|(first, _)| !first.is_empty())
        {
            modifiers |= MODIFIERS.iter().find(|(known, _)| known.eq_ignore_ascii_case(first))?.1;
            name = rest;
        }
        let alias = OTHER_NAMES.iter().find(|(other, _)| other.eq_ignore_ascii_case(name));
        let name = alias.map_or(name, |known| known.1);
        let is_it = |key: &&KeyDefinition| {
            key.key == name || (name.len() > 1 && key.key.eq_ignore_ascii_case(name))
        };
        // The keypad has its own Enter, arrows and digits.
        let keys = USKEYBOARD_LAYOUT.iter().filter(is_it);
        Some(Self { key: keys.min_by_key(|key| key.code.starts_with("Numpad"))?, modifiers })
    }
}

#[derive(Clone, Copy, serde::Deserialize)]
pub struct Point {
    x: f64,
    y: f64,
}

pub async fn move_to(tab: &Tab, Point { x, y }: Point) -> Result<(), CdpError> {
    tab.call(DispatchMouseEventParams::new(MouseMoved, x, y)).await.map(drop)
}

pub async fn click(tab: &Tab, at: Point, times: i64) -> Result<(), CdpError> {
    move_to(tab, at).await?;
    for count in 1..=times {
        with_button(tab, MousePressed, at, count).await?;
        with_button(tab, MouseReleased, at, count).await?;
    }
    Ok(())
}

/// Serves both a script that follows the mouse and the browser's own drag and drop.
pub async fn drag(tab: &Tab, from: Point, to: Point) -> Result<(), CdpError> {
    let intercept =
        |enabled: bool| tab.call(Untyped("Input.setInterceptDrags", json!({"enabled": enabled})));
    intercept(true).await?;
    move_to(tab, from).await?;
    with_button(tab, MousePressed, from, 1).await?;
    // Scripts start a drag only after some way, and look for a target only on a later move.
    for share in [0.1, 0.3, 0.6, 0.9, 1.0] {
        let at = Point { x: from.x + (to.x - from.x) * share, y: from.y + (to.y - from.y) * share };
        with_button(tab, MouseMoved, at, 0).await?;
        tab.ask::<Value>("pulse", json!([])).await?;
        let Some(data) = tab.traffic().dragged.take() else { continue };
        for kind in ["dragEnter", "dragOver", "drop"] {
            let event = json!({"type": kind, "x": to.x, "y": to.y, "data": data});
            tab.call(Untyped("Input.dispatchDragEvent", event)).await?;
        }
        break;
    }
    with_button(tab, MouseReleased, to, 1).await?;
    intercept(false).await.map(drop)
}

async fn with_button(
    tab: &Tab,
    kind: DispatchMouseEventType,
    at: Point,
    count: i64,
) -> Result<(), CdpError> {
    let held = i64::from(kind != MouseReleased);
    let mut event = DispatchMouseEventParams::new(kind, at.x, at.y);
    (event.button, event.buttons, event.click_count) =
        (Some(MouseButton::Left), Some(held), Some(count));
    tab.call(event).await.map(drop)
}

pub async fn press(tab: &Tab, Chord { key, modifiers }: &Chord) -> Result<(), CdpError> {
    let mut event = DispatchKeyEventParams::new(DispatchKeyEventType::KeyDown);
    (event.key, event.code) = (Some(key.key.into()), Some(key.code.into()));
    (event.windows_virtual_key_code, event.modifiers) = (Some(key.key_code), Some(*modifiers));
    let release = DispatchKeyEventParams { r#type: DispatchKeyEventType::KeyUp, ..event.clone() };
    // A shortcut types nothing.
    if modifiers & !SHIFT == 0 {
        event.text = key.text.or((key.key.len() == 1).then_some(key.key)).map(Into::into);
    }
    tab.call(event).await?;
    tab.call(release).await.map(drop)
}
