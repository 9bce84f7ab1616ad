//! One entry of a page's `steps`.

use std::fmt;

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{
    values::{Scalar, Texts},
    web,
};

/// One thing that a user does. A selector is CSS, or `text=Sign in`.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Step {
    /// Opens this path.
    goto: Option<String>,
    /// Clicks the element with this selector. A tab that this opens is followed.
    click: Option<String>,
    /// Clicks the element with this selector twice.
    dblclick: Option<String>,
    /// Moves the mouse over the element with this selector.
    hover: Option<String>,
    /// Drags the element with this selector onto `to`.
    drag: Option<String>,
    /// Scrolls to the element with this selector, to `top` or `bottom`, or by this many pixels.
    #[cfg_attr(test, schemars(with = "Option<Value>"))]
    scroll: Option<Scalar>,
    /// Types `value` into the field with this selector.
    fill: Option<String>,
    /// Presses this key, such as `Enter` or `Control+a`.
    press: Option<String>,
    /// Chooses the option `value`, by value or label, in the list with this selector.
    select: Option<String>,
    /// Gives `file` to the file field with this selector.
    upload: Option<String>,
    /// Loads the page again.
    #[serde(default)]
    reload: bool,
    /// Waits until this selector is visible, or until the browser is at this path.
    wait_for: Option<String>,
    /// Waits until nothing visible matches this selector.
    wait_gone: Option<String>,
    /// Waits until these texts are visible.
    #[serde(default)]
    expect_text: Texts,
    /// Waits until none of these texts is visible.
    #[serde(default)]
    expect_no_text: Texts,
    /// Waits until a file of this name has been downloaded. `*` stands for any text, and `true` for any name.
    #[cfg_attr(test, schemars(with = "Option<Value>"))]
    expect_download: Option<Scalar>,
    /// Answers the `alert`, `confirm` or `prompt` that the step before it opened, or else the next one.
    dialog: Option<DialogChoice>,
    /// Answers the page's requests for this path with `status` and `body`. `*` stands for any text.
    mock: Option<String>,
    /// Takes a further picture with this name.
    pub(super) screenshot: Option<String>,
    /// For `fill`, `select` and `dialog`. `$NAME` and `${NAME}` come from the environment and are masked.
    #[cfg_attr(test, schemars(with = "Option<Value>"))]
    value: Option<Scalar>,
    /// For `press`: the element to focus first.
    selector: Option<String>,
    /// For `drag`: the selector of the element to drop on.
    to: Option<String>,
    /// For `upload`: one file or several, relative to the root.
    #[serde(default)]
    file: Texts,
    /// For `mock`. The default is 200.
    #[cfg_attr(test, schemars(range(min = 200, max = 599)))]
    status: Option<u16>,
    /// For `mock`: text, or a table or list to send as JSON.
    body: Option<Value>,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum DialogChoice {
    Accept,
    Dismiss,
}

#[derive(Clone, Copy, Debug)]
pub enum StepAction<'a> {
    Goto(&'a str),
    Click(&'a str),
    DoubleClick(&'a str),
    Hover(&'a str),
    Drag { selector: &'a str, to: &'a str },
    Scroll(&'a str),
    Fill { selector: &'a str, value: &'a str },
    Press { key: &'a str, selector: Option<&'a str> },
    Select { selector: &'a str, value: &'a str },
    Upload { selector: &'a str, files: &'a [String] },
    Reload,
    WaitFor(&'a str),
    WaitGone(&'a str),
    ExpectText(&'a [String]),
    ExpectNoText(&'a [String]),
    ExpectDownload(&'a str),
    Dialog { accepts: bool, value: Option<&'a str> },
    Mock { path: &'a str, status: u16, body: Option<&'a Value> },
    Screenshot(&'a str),
}

const FORM: &str =
    "write steps like { click = \"button\" } and { fill = \"#user\", value = \"ada\" }";

impl Step {
    /// Gives `None` only for a step that validation refuses.
    pub fn action(&self) -> Option<StepAction<'_>> {
        self.read().ok()
    }

    fn read(&self) -> Result<StepAction<'_>, String> {
        use StepAction::*;
        fn text(scalar: Option<&Scalar>) -> Option<&str> {
            scalar.map(|scalar| scalar.0.as_str())
        }
        fn list(texts: &[String]) -> Option<&[String]> {
            Some(texts).filter(|texts| !texts.is_empty())
        }
        let (value, selector) = (text(self.value.as_ref()), self.selector.as_deref());
        let given = |key, companion: Option<_>| companion.ok_or(format!("lacks its `{key}`"));
        let (to, status, body) =
            (self.to.as_deref(), self.status.unwrap_or(200), self.body.as_ref());
        let any_name = |name| if name == "true" { "*" } else { name };
        let written = [
            self.goto.as_deref().map(|path| Ok(Goto(path))),
            self.click.as_deref().map(|selector| Ok(Click(selector))),
            self.dblclick.as_deref().map(|selector| Ok(DoubleClick(selector))),
            self.hover.as_deref().map(|selector| Ok(Hover(selector))),
            self.drag.as_deref().map(|selector| Ok(Drag { selector, to: given("to", to)? })),
            text(self.scroll.as_ref()).map(|target| Ok(Scroll(target))),
            self.fill
                .as_deref()
                .map(|selector| Ok(Fill { selector, value: given("value", value)? })),
            self.press.as_deref().map(|key| Ok(Press { key, selector })),
            self.select
                .as_deref()
                .map(|selector| Ok(Select { selector, value: given("value", value)? })),
            self.upload.as_deref().map(|selector| {
                Ok(Upload { selector, files: list(&self.file).ok_or("lacks its `file`")? })
            }),
            self.reload.then_some(Ok(Reload)),
            self.wait_for.as_deref().map(|selector| Ok(WaitFor(selector))),
            self.wait_gone.as_deref().map(|selector| Ok(WaitGone(selector))),
            list(&self.expect_text).map(|texts| Ok(ExpectText(texts))),
            list(&self.expect_no_text).map(|texts| Ok(ExpectNoText(texts))),
            text(self.expect_download.as_ref()).map(|name| Ok(ExpectDownload(any_name(name)))),
            self.dialog.map(|choice| Ok(Dialog { accepts: choice == DialogChoice::Accept, value })),
            self.mock.as_deref().map(|path| Ok(Mock { path, status, body })),
            self.screenshot.as_deref().map(|name| Ok(Screenshot(name))),
        ];
        let only: Result<Result<_, String>, _> = written.into_iter().flatten().exactly_one();
        let action = only.map_err(|_| "must have exactly one action")??;
        let companions = [
            (
                "value",
                value.is_some(),
                matches!(action, Fill { .. } | Select { .. } | Dialog { .. }),
            ),
            ("selector", selector.is_some(), matches!(action, Press { .. })),
            ("to", to.is_some(), matches!(action, Drag { .. })),
            ("file", !self.file.is_empty(), matches!(action, Upload { .. })),
            ("status", self.status.is_some(), matches!(action, Mock { .. })),
            ("body", body.is_some(), matches!(action, Mock { .. })),
        ];
        match companions.iter().find(|(_, is_given, is_taken)| *is_given && !is_taken) {
            Some((key, ..)) => {
                Err(format!("has a `{key}`, which `{}` does not take", action.parts().0))
            }
            None => Ok(action),
        }
    }

    /// Gives the end of a sentence about the step, and a hint.
    pub(super) fn fault(&self) -> Option<(String, &'static str)> {
        let (cause, hint) = match self.read() {
            Err(cause) => return Some((cause, FORM)),
            Ok(StepAction::Goto(path)) if !web::is_path(path) => {
                ("must go to a path on the page's server", "write it like { goto = \"/login\" }")
            }
            Ok(StepAction::Mock { status: ..200 | 600.., .. }) => {
                ("has a `status` outside 200 to 599", "write one such as: status = 500")
            }
            Ok(action) if action.parts().1.iter().any(|text| text.trim().is_empty()) => {
                ("holds an empty text", "fill it in, or remove the step")
            }
            Ok(_) => return None,
        };
        Some((cause.to_owned(), hint))
    }
}

impl<'a> StepAction<'a> {
    /// Gives the key that the config writes, and what the step acts on.
    fn parts(self) -> (&'static str, Vec<&'a str>) {
        let all = |texts: &'a [String]| texts.iter().map(String::as_str).collect();
        match self {
            Self::Goto(path) => ("goto", vec![path]),
            Self::Click(selector) => ("click", vec![selector]),
            Self::DoubleClick(selector) => ("dblclick", vec![selector]),
            Self::Hover(selector) => ("hover", vec![selector]),
            Self::Drag { selector, to } => ("drag", vec![selector, to]),
            Self::Scroll(target) => ("scroll", vec![target]),
            Self::Fill { selector, .. } => ("fill", vec![selector]),
            Self::Press { key, .. } => ("press", vec![key]),
            Self::Select { selector, .. } => ("select", vec![selector]),
            Self::Upload { selector, .. } => ("upload", vec![selector]),
            Self::Reload => ("reload", Vec::new()),
            Self::WaitFor(selector) => ("wait_for", vec![selector]),
            Self::WaitGone(selector) => ("wait_gone", vec![selector]),
            Self::ExpectText(texts) => ("expect_text", all(texts)),
            Self::ExpectNoText(texts) => ("expect_no_text", all(texts)),
            Self::ExpectDownload(name) => ("expect_download", vec![name]),
            Self::Dialog { accepts, .. } => {
                ("dialog", vec![if accepts { "accept" } else { "dismiss" }])
            }
            Self::Mock { path, .. } => ("mock", vec![path]),
            Self::Screenshot(name) => ("screenshot", vec![name]),
        }
    }

    /// Whether it only says how the tab is to answer the page.
    pub fn is_arrangement(self) -> bool {
        matches!(self, Self::Dialog { .. } | Self::Mock { .. })
    }
}

/// The value is left out, since it may be a password.
impl fmt::Display for StepAction<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (verb, subjects) = self.parts();
        out.write_str(verb)?;
        if !subjects.is_empty() {
            write!(out, " \"{}\"", subjects.join("\", \""))?;
        }
        match self {
            Self::Mock { status, .. } => write!(out, " with {status}"),
            _ => Ok(()),
        }
    }
}
