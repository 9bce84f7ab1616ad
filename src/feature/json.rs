//! Parses the JSON that people and agents write, giving every error its line.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, de};
use serde_json::Value;

use crate::model::text;

/// The error reads "line N: cause".
pub fn parse<T: de::DeserializeOwned>(source: &str) -> Result<T, String> {
    serde_json::from_str(source).map_err(|error| explain(source, &error))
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
    // serde words these as "unknown field `x`, expected one of `a`, `b`".
    let mut quoted = message.split('`').skip(1).step_by(2);
    let word = text::shorten(quoted.next().unwrap_or_default(), 80);
    let known: Vec<&str> = quoted.filter(|key| !key.starts_with('$')).collect();
    let what = [("unknown field", "key"), ("unknown variant", "value")]
        .into_iter()
        .find(|(start, _)| message.starts_with(start));
    let written = source.lines().nth(error.line().saturating_sub(1)).unwrap_or_default();
    let cause = match (what, text::nearest(&word, known.iter().copied())) {
        (Some((_, what)), Some(nearest)) => format!(
            "unknown {what} `{word}`; the nearest known {what} is `{nearest}` (all: {})",
            known.join(", ")
        ),
        _ if error.is_syntax() && written.contains(['“', '”', '，', '：']) => {
            format!("{message}; JSON takes straight quotes and ASCII commas and colons")
        }
        _ if error.is_syntax() && ["//", "/*", "```"].iter().any(|s| written.contains(s)) => {
            format!("{message}; JSON has no comments and no code fence")
        }
        _ => text::shorten(message, 300)
            .replace("u32", "a whole number like 3")
            .replace("f64", "a number"),
    };
    format!("line {}: {cause} (column {})", error.line().max(1), error.column().max(1))
}

/// Every `id` in a JSON text, at any depth, whatever its other keys.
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
pub fn or_default<'de, D: Deserializer<'de>, T: Deserialize<'de> + Default>(
    deserializer: D,
) -> Result<T, D::Error> {
    Option::deserialize(deserializer).map(Option::unwrap_or_default)
}

/// Text, or a number that stands for its digits.
#[derive(Clone, Debug, Default)]
pub struct Name(pub String);

/// A list of names, or a single one.
#[derive(Clone, Debug, Default)]
pub struct Names(pub Vec<String>);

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

impl<'de> Deserialize<'de> for Names {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let values = match Value::deserialize(deserializer)? {
            Value::Null => Vec::new(),
            Value::Array(values) => values,
            single => vec![single],
        };
        values.into_iter().map(name).collect::<Result<_, _>>().map(Self)
    }
}

impl JsonSchema for Name {
    fn schema_name() -> Cow<'static, str> {
        "Name".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"type": ["string", "integer"]})
    }
}

impl JsonSchema for Names {
    fn schema_name() -> Cow<'static, str> {
        "Names".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let name = generator.subschema_for::<Name>();
        json_schema!({"anyOf": [{"type": "array", "items": name}, name]})
    }
}
