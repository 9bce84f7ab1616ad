//! The window sizes of a page.

use std::{borrow::Cow, ops::RangeInclusive};

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use toml::Value;

use super::http::one_or_many;

const NAMED: [(&str, u32, u32); 3] =
    [("desktop", 1280, 800), ("tablet", 768, 1024), ("mobile", 375, 667)];
const SIDE: RangeInclusive<u32> = 100..=4096;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Viewport {
    pub name: String,
    pub width: u32,
    pub height: u32,
}

impl Viewport {
    pub(super) fn desktop() -> Self {
        let (name, width, height) = NAMED[0];
        Self { name: name.into(), width, height }
    }

    fn from_text(text: &str) -> Result<Self, String> {
        let word = text.trim().to_lowercase();
        let named = NAMED.iter().find(|named| named.0 == word).map(|named| (named.1, named.2));
        let measured = || {
            let (width, height) = word.split_once(['x', '×'])?;
            Some((width.trim().parse().ok()?, height.trim().parse().ok()?))
        };
        let (width, height) = named.or_else(measured).ok_or_else(|| {
            format!("\"{text}\" is not a viewport: write \"desktop\", \"tablet\", \"mobile\" or a size such as \"375x667\"")
        })?;
        Self::new(named.map(|_| word.clone()), width, height)
    }

    fn new(name: Option<String>, width: u32, height: u32) -> Result<Self, String> {
        if !SIDE.contains(&width) || !SIDE.contains(&height) {
            let (least, most) = SIDE.into_inner();
            return Err(format!(
                "the viewport {width}x{height} is outside the limit of {least} to {most} pixels a side"
            ));
        }
        Ok(Self { name: name.unwrap_or_else(|| format!("{width}x{height}")), width, height })
    }

    fn from_value(value: Value) -> Result<Self, String> {
        #[derive(Deserialize)]
        #[serde(deny_unknown_fields, expecting = "a name, a size such as \"375x667\", or a table")]
        struct Written {
            name: Option<String>,
            width: Option<u32>,
            height: Option<u32>,
        }
        if let Some(text) = value.as_str() {
            return Self::from_text(text);
        }
        match value.try_into().map_err(|error: toml::de::Error| error.message().to_owned())? {
            Written { name, width: Some(width), height: Some(height) } => {
                Self::new(name, width, height)
            }
            Written { name: Some(name), width: None, height: None } => Self::from_text(&name),
            _ => Err("a viewport needs both `width` and `height`".into()),
        }
    }
}

/// Only the size: neither a new name nor another spelling weakens a check.
impl Serialize for Viewport {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&format_args!("{}x{}", self.width, self.height))
    }
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Viewports(pub(super) Vec<Viewport>);

impl<'de> Deserialize<'de> for Viewports {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let is_size = |value: &Value| {
            value.is_table() || value.as_str().is_some_and(|text| text.contains('x'))
        };
        let mut viewports = Vec::new();
        for value in one_or_many(deserializer)? {
            match value {
                // `{ phone = "375x667", wide = { width = 1920, height = 1080 } }`
                Value::Table(sizes)
                    if !sizes.contains_key("name") && sizes.values().all(is_size) =>
                {
                    viewports.extend(sizes.into_iter().map(|(name, size)| {
                        Viewport::from_value(size).map(|viewport| Viewport { name, ..viewport })
                    }));
                }
                value => viewports.push(Viewport::from_value(value)),
            }
        }
        viewports.into_iter().collect::<Result<_, _>>().map(Self).map_err(de::Error::custom)
    }
}

impl JsonSchema for Viewports {
    fn schema_name() -> Cow<'static, str> {
        "Viewports".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        let side =
            json_schema!({"type": "integer", "minimum": SIDE.start(), "maximum": SIDE.end()});
        let one = json_schema!({
            "type": ["string", "object"],
            "examples": ["desktop", "tablet", "mobile", "375x667"],
            "properties": {"name": {"type": "string"}, "width": side, "height": side},
            "additionalProperties": false,
        });
        json_schema!({"anyOf": [one, {"type": "array", "items": one}, {"type": "object", "additionalProperties": one}]})
    }
}
