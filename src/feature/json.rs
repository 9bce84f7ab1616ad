//! Parses the JSON that people and agents write, giving every error its line.

use serde::{Deserialize, Deserializer, de};
use serde_json::Value;

use super::files::InputFile;
use crate::{
    config::{UnknownName, in_plain_words, unknown_name},
    model::{self, ErrorCode, text},
};

const MAX_ENTRIES: usize = 500;

/// The error reads "line N: cause".
pub fn parse<T: de::DeserializeOwned>(source: &str) -> Result<T, String> {
    serde_json::from_str(source).map_err(|error| explain(source, &error))
}

/// Reads a command's file, which is a list that is not empty. `schema` names its schema.
pub fn entries<T: de::DeserializeOwned>(file: &InputFile, schema: &str) -> model::Result<Vec<T>> {
    let refuse = |cause: String| {
        let hint = format!("correct it; for its form, see: harness schema {schema}");
        ErrorCode::Input.error(format!("{}, {cause}", file.path.display()), hint)
    };
    let entries: Vec<T> = parse(&file.text).map_err(refuse)?;
    match entries.len() {
        1..=MAX_ENTRIES => Ok(entries),
        count => {
            Err(refuse(format!("line 1: it has {count} entries, and takes 1 to {MAX_ENTRIES}")))
        }
    }
}

pub fn is_list(source: &str) -> bool {
    source.trim_start().starts_with('[')
}

fn explain(source: &str, error: &serde_json::Error) -> String {
    if source.trim().is_empty() {
        return "line 1: it is empty".to_owned();
    }
    let message = error.to_string();
    let message = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
    let written = source.lines().nth(error.line().saturating_sub(1)).unwrap_or_default();
    let found = written.get(error.column().saturating_sub(1)..).unwrap_or_default();
    let cause = match unknown_name(message) {
        Some(UnknownName { kind, word, nearest, known }) => {
            let (word, all) = (text::shorten(word, 80), known.join(", "));
            format!("unknown {kind} `{word}`; the nearest known {kind} is `{nearest}` (all: {all})")
        }
        _ if error.is_syntax() && written.contains(['“', '”', '，', '：']) => {
            format!("{message}; JSON takes straight quotes and ASCII commas and colons")
        }
        _ if error.is_syntax() && ["//", "/*", "```"].iter().any(|s| written.contains(s)) => {
            format!("{message}; JSON has no comments and no code fence")
        }
        _ if error.is_syntax() && found.starts_with('\'') => {
            format!("{message}; JSON takes double quotes")
        }
        _ if error.is_syntax() && found.starts_with(text::INVISIBLE) => {
            format!("{message}; an invisible or non-breaking space stands there")
        }
        _ => in_plain_words(&text::shorten(message, 300)),
    };
    format!("line {}: {cause} (column {})", error.line().max(1), error.column().max(1))
}

/// Finds every `id` in a JSON text, at any depth, whatever its other keys.
pub fn ids(source: &str) -> Vec<String> {
    let mut pending = vec![serde_json::from_str(source).unwrap_or(Value::Null)];
    let mut ids = Vec::new();
    while let Some(value) = pending.pop() {
        match value {
            Value::Array(items) => pending.extend(items),
            Value::Object(mut entries) => {
                ids.extend(entries.remove("id").map(|id| match id {
                    Value::String(id) => id.trim().to_owned(),
                    other => other.to_string(),
                }));
                pending.extend(entries.into_values());
            }
            _ => {}
        }
    }
    ids
}

/// `null` means the same as leaving the key out.
pub fn or_default<'a, D: Deserializer<'a>, T: Deserialize<'a> + Default>(
    input: D,
) -> Result<T, D::Error> {
    Option::deserialize(input).map(Option::unwrap_or_default)
}

/// Text that must say something. Refused here, it is named by its line and not as a flag.
pub fn filled<'a, D: Deserializer<'a>>(input: D) -> Result<String, D::Error> {
    let text = Some(String::deserialize(input)?).filter(|text| !text.trim().is_empty());
    text.ok_or_else(|| de::Error::custom("this text is empty"))
}

/// Text, or a number that stands for its digits.
#[derive(Clone, Debug, Default)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[cfg_attr(test, schemars(description = "", extend("type" = ["string", "integer"])))]
pub struct Name(pub String);

/// A list of names, or a single one.
#[derive(Clone, Debug, Default)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[cfg_attr(test, schemars(rename = "Names", description = "", schema_with = "list_schema"))]
pub struct NameList(pub Vec<String>);

fn name<E: de::Error>(value: Value) -> Result<String, E> {
    match value {
        Value::String(text) => Ok(text.trim().to_owned()),
        Value::Number(number) => Ok(number.to_string()),
        other => Err(E::custom(format!("expected text, and found {other}"))),
    }
}

impl<'de> Deserialize<'de> for Name {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        name(Value::deserialize(deserializer)?).map(Self)
    }
}

impl<'de> Deserialize<'de> for NameList {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let values = match Value::deserialize(deserializer)? {
            Value::Null => Vec::new(),
            Value::Array(values) => values,
            single => vec![single],
        };
        values.into_iter().map(name).collect::<Result<_, _>>().map(Self)
    }
}

#[cfg(test)]
fn list_schema(generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
    let name = generator.subschema_for::<Name>();
    schemars::json_schema!({"anyOf": [{"type": "array", "items": name}, name]})
}
