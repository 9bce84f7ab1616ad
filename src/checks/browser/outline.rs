//! A page's accessibility tree as indented text: what a screen reader would meet, in order.

use std::collections::HashMap;

use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    cdp::{CdpError, Untyped},
    tab::Tab,
};

const MAX_LINES: usize = 5000;
/// These roles only wrap their children.
const WRAPPERS: [&str; 8] = [
    "generic",
    "none",
    "rowgroup",
    "LabelText",
    "LayoutTable",
    "LayoutTableRow",
    "LayoutTableCell",
    "MenuListPopup",
];
const DECORATIONS: [&str; 3] = ["InlineTextBox", "LineBreak", "ListMarker"];
const STATES: [&str; 9] = [
    "checked", "pressed", "selected", "expanded", "disabled", "required", "invalid", "modal",
    "busy",
];

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Node {
    node_id: String,
    ignored: bool,
    role: Field,
    name: Field,
    value: Field,
    properties: Vec<Property>,
    child_ids: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Field {
    value: Value,
}

#[derive(Deserialize)]
struct Property {
    name: String,
    value: Field,
}

impl Field {
    fn text(&self) -> String {
        match &self.value {
            Value::Null => String::new(),
            Value::String(text) => text.trim().to_owned(),
            other => other.to_string(),
        }
    }
}

pub async fn outline(tab: &Tab) -> Result<String, CdpError> {
    let mut reply = tab.call(Untyped("Accessibility.getFullAXTree", json!({}))).await?;
    let nodes: Vec<Node> =
        serde_json::from_value(reply["nodes"].take()).map_err(CdpError::rejected)?;
    Ok(draw(&nodes))
}

/// The first node is the root.
fn draw(nodes: &[Node]) -> String {
    let mut unvisited: HashMap<&str, &Node> = nodes.iter().map(|it| (&*it.node_id, it)).collect();
    let mut pending = Vec::from_iter(nodes.first().map(|root| (&*root.node_id, 0, String::new())));
    let mut lines = Vec::new();
    while let Some((id, depth, said)) = pending.pop() {
        let Some(node) = unvisited.remove(id) else { continue };
        let (role, name) = (node.role.text(), node.name.text());
        // A link's or a cell's name is its text already.
        if DECORATIONS.contains(&&*role) || (role == "StaticText" && said.contains(&name)) {
            continue;
        }
        let is_shown = !node.ignored
            && !(WRAPPERS.contains(&&*role) && (name.is_empty() || role != "generic"));
        if is_shown && lines.len() == MAX_LINES {
            lines.push(format!("[cut after {MAX_LINES} lines]\n"));
            break;
        } else if is_shown {
            lines.push(format!("{}{}\n", "  ".repeat(depth.min(40)), describe(node, &role, &name)));
        }
        let said = match &*role {
            "RootWebArea" => String::new(),
            _ if is_shown => format!("{name}\n{}", node.value.text()),
            _ => said,
        };
        let children = node.child_ids.iter().rev();
        pending.extend(children.map(|id| (&**id, depth + usize::from(is_shown), said.clone())));
    }
    lines.concat()
}

/// Texts are not escaped, so that a secret among them is still found and masked.
fn describe(node: &Node, role: &str, name: &str) -> String {
    let mut line = match role {
        "RootWebArea" => "page".to_owned(),
        "StaticText" => "text".to_owned(),
        role => role.to_lowercase(),
    };
    if !name.is_empty() {
        line += &format!(" \"{name}\"");
    }
    for Property { name, value } in &node.properties {
        match &*value.text() {
            level if name == "level" && role == "heading" => line += &format!(" [level {level}]"),
            "true" | "1" | "mixed" if STATES.contains(&&**name) => line += &format!(" [{name}]"),
            _ => {}
        }
    }
    match &*node.value.text() {
        "" => line,
        value => format!("{line}: {value}"),
    }
}
