//! The window sizes of a page.

use std::ops::RangeInclusive;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use toml::Value;

use super::{macros::schema, values::one_or_many};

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
    pub fn desktop() -> Self {
        let (name, width, height) = NAMED[0];
        Self { name: name.into(), width, height }
    }

    /// Gives the form that declarations store, such as `375x667`.
    pub fn size(&self) -> String {
        format!("{}x{}", self.width, self.height)
    }

    pub fn from_text(text: &str) -> Result<Self, String> {
        let word = text.trim().to_lowercase();
        let named = NAMED.iter().find(|named| named.0 == word).map(|named| (named.1, named.2));
        let measured = || {
            let (width, height) = word.split_once(['x', '×'])?;
            Some((width.trim().parse().ok()?, height.trim().parse().ok()?))
        };
        let choices = "\"desktop\", \"tablet\", \"mobile\" or a size such as \"375x667\"";
        let problem = || format!("\"{text}\" is not a viewport: write {choices}");
        let (width, height) = named.or_else(measured).ok_or_else(problem)?;
        Self::new(named.map(|_| word.clone()), width, height)
    }

    fn new(name: Option<String>, width: u32, height: u32) -> Result<Self, String> {
        if !SIDE.contains(&width) || !SIDE.contains(&height) {
            let limit = format!("{} to {} pixels a side", SIDE.start(), SIDE.end());
            return Err(format!("the viewport {width}x{height} is outside the limit of {limit}"));
        }
        Ok(Self { name: name.unwrap_or_else(|| format!("{width}x{height}")), width, height })
    }

    fn from_value(value: Value) -> Result<Self, String> {
        #[derive(Deserialize)]
        #[serde(deny_unknown_fields, expecting = "a name, a size such as \"375x667\", or a table")]
        struct Fields {
            name: Option<String>,
            width: Option<u32>,
            height: Option<u32>,
        }
        if let Some(text) = value.as_str() {
            return Self::from_text(text);
        }
        match value.try_into().map_err(|error: toml::de::Error| error.message().to_owned())? {
            Fields { name, width: Some(x), height: Some(y) } => Self::new(name, x, y),
            Fields { name: Some(name), width: None, height: None } => Self::from_text(&name),
            _ => Err("a viewport needs both `width` and `height`".into()),
        }
    }
}

/// Only the size is stored: neither a new name nor another spelling weakens a check.
impl Serialize for Viewport {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.size())
    }
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Viewports(pub(super) Vec<Viewport>);

impl<'de> Deserialize<'de> for Viewports {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let is_size = |it: &Value| it.is_table() || it.as_str().is_some_and(|it| it.contains('x'));
        let named = |(name, size)| Viewport::from_value(size).map(|it| Viewport { name, ..it });
        let mut viewports = Vec::new();
        for value in one_or_many(deserializer)? {
            match value {
                // The keys may be names: `{ phone = "375x667", wide = "1920x1080" }`.
                Value::Table(all) if !all.contains_key("name") && all.values().all(is_size) => {
                    viewports.extend(all.into_iter().map(named));
                }
                value => viewports.push(Viewport::from_value(value)),
            }
        }
        viewports.into_iter().collect::<Result<_, _>>().map(Self).map_err(de::Error::custom)
    }
}

schema!(Viewports, "Viewports", {"anyOf": [
    one_schema(),
    {"type": "array", "items": one_schema()},
    {"type": "object", "additionalProperties": one_schema()},
]});

#[cfg(test)]
fn one_schema() -> serde_json::Value {
    let side =
        serde_json::json!({"type": "integer", "minimum": SIDE.start(), "maximum": SIDE.end()});
    serde_json::json!({
        "type": ["string", "object"],
        "examples": ["desktop", "tablet", "mobile", "375x667"],
        "properties": {"name": {"type": "string"}, "width": side, "height": side},
        "additionalProperties": false,
    })
}
