//! Adds our hooks to an agent's JSON settings, and takes them out, leaving every other setting alone.

use std::sync::LazyLock;

use itertools::Itertools;
use jsonc_parser::{
    ParseOptions,
    cst::{CstArray, CstInputValue, CstNode, CstObject, CstRootNode},
};
use regex::Regex;
use serde_json::Value;

/// It may have our guard or a path before it and flags after it, but not be a part of the user's
/// longer script.
static OUR_COMMAND: LazyLock<Regex> = LazyLock::new(|| {
    let guard = r"command -v harness .*exit 0; (?:\}; )?";
    Regex::new(&format!(
        r#"^\s*(?:{guard})?(?:[^;&|]*/)?harness["']? hook (?:start|stop)\b[^;&|]*$"#
    ))
    .expect("the pattern is valid")
});
/// Without the guard, these lock a teammate who has no harness out of Gemini CLI.
const UNGUARDED: [&str; 2] = ["harness hook start", "harness hook stop"];

pub struct SettingsFile {
    root: CstRootNode,
    top: CstObject,
}

impl SettingsFile {
    /// Comments are accepted, since Gemini CLI and Cursor accept them.
    pub fn parse(text: &str) -> Result<Self, String> {
        let options = ParseOptions {
            allow_comments: true,
            allow_loose_object_property_names: false,
            allow_trailing_commas: false,
            allow_missing_commas: false,
            allow_single_quoted_strings: false,
            allow_hexadecimal_numbers: false,
            allow_unary_plus_numbers: false,
            allow_bare_decimal_point_numbers: false,
            allow_non_finite_numbers: false,
            allow_extended_string_escapes: false,
        };
        let text = if text.trim().is_empty() { "{}\n" } else { text };
        let root = CstRootNode::parse(text, &options).map_err(|cause| cause.to_string())?;
        let top = root.object_value_or_create().ok_or("it is not a JSON object")?;
        // Hosts differ in which of two namesakes they read, and an edit of the other would be idle.
        let names = |object: &CstObject| {
            Vec::from_iter(object.properties().iter().filter_map(|it| it.decoded_name()))
        };
        let events = top.object_value("hooks").iter().flat_map(names).collect_vec();
        let edited = names(&top).into_iter().filter(|name| name == "hooks");
        let edited = edited.chain(events.iter().map(|event| format!("hooks.{event}")));
        match edited.duplicates().next() {
            Some(key) => {
                Err(format!("the key `{key}` is there twice, and must be joined into one"))
            }
            None => Ok(Self { root, top }),
        }
    }

    /// Gives a switch's value. Dots in its name lead into objects.
    pub fn flag(&self, name: &str) -> Option<bool> {
        self.top.to_serde_value()?.pointer(&format!("/{}", name.replace('.', "/")))?.as_bool()
    }

    /// `ours` is a whole settings file with only our hooks. An event that has one already keeps it,
    /// and gets the guard unless the user has edited its command.
    pub fn add(&self, ours: &Value) -> Result<(), String> {
        for (key, value) in ours.as_object().into_iter().flatten() {
            if key != "hooks" && self.top.get(key).is_none() {
                self.top.insert(0, key, input(value));
            }
        }
        let hooks = self.top.object_value_or_create("hooks").ok_or("`hooks` is not an object")?;
        for (event, entries) in ours["hooks"].as_object().into_iter().flatten() {
            let list = hooks.array_value_or_create(event);
            let list = list.ok_or_else(|| format!("`hooks.{event}` is not a list"))?;
            if !holds_ours(&list) {
                list.ensure_multiline();
                list.append(input(&entries[0]));
            }
            let entry = entries[0].get("hooks").map_or(&entries[0], |inner| &inner[0]);
            guard(&list, &entry["command"]);
        }
        Ok(())
    }

    pub fn has_ours(&self) -> bool {
        let events = self.top.object_value("hooks").map(|hooks| hooks.properties());
        events.iter().flatten().filter_map(|event| event.array_value()).any(|l| holds_ours(&l))
    }

    /// Also removes the lists and objects that this leaves empty.
    pub fn remove_ours(&self) {
        let (Some(property), Some(hooks)) = (self.top.get("hooks"), self.top.object_value("hooks"))
        else {
            return;
        };
        for event in hooks.properties() {
            if event.array_value().is_some_and(|list| empty_of_ours(&list)) {
                event.remove();
            }
        }
        if hooks.properties().is_empty() {
            property.remove();
        }
    }

    /// Whether it says anything that `ours` would not have put there.
    pub fn has_more_than(&self, ours: &Value) -> bool {
        let text = self.text();
        let Ok(Value::Object(left)) = serde_json::from_str(&text) else {
            return true;
        };
        left.iter().any(|(key, value)| ours[key] != *value)
    }

    pub fn text(&self) -> String {
        self.root.to_string()
    }
}

fn is_ours(entry: &CstNode) -> bool {
    let value = entry.to_serde_value().unwrap_or_default();
    value["command"].as_str().is_some_and(|command| OUR_COMMAND.is_match(command))
}

fn nested(entry: &CstNode) -> Option<CstArray> {
    entry.as_object()?.array_value("hooks")
}

fn holds_ours(list: &CstArray) -> bool {
    let holds = |entry| is_ours(entry) || nested(entry).is_some_and(|inner| holds_ours(&inner));
    list.elements().iter().any(holds)
}

fn guard(list: &CstArray, guarded: &Value) {
    for entry in list.elements() {
        nested(&entry).inspect(|inner| guard(inner, guarded));
        let value = entry.to_serde_value().unwrap_or_default();
        if UNGUARDED.iter().any(|command| value["command"] == *command)
            && let Some(command) = entry.as_object().and_then(|entry| entry.get("command"))
        {
            command.set_value(input(guarded));
        }
    }
}

/// Removes our entries, and says whether they were all that the list had.
fn empty_of_ours(list: &CstArray) -> bool {
    let had_ours = holds_ours(list);
    for entry in list.elements() {
        if is_ours(&entry) || nested(&entry).is_some_and(|inner| empty_of_ours(&inner)) {
            entry.remove();
        }
    }
    had_ours && list.elements().is_empty()
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(flag) => CstInputValue::Bool(*flag),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(entries) => CstInputValue::Object(
            entries.iter().map(|(key, value)| (key.clone(), input(value))).collect(),
        ),
    }
}
