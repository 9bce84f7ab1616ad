//! Values that people write in more than one way.

use std::{borrow::Cow, collections::BTreeMap, fmt, ops::Deref, time::Duration};

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

const LONGEST_TIMEOUT: Duration = Duration::from_secs(7 * 24 * 3600);

/// One text or a list of them.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Texts(pub Vec<String>);

impl Deref for Texts {
    type Target = [String];

    fn deref(&self) -> &[String] {
        &self.0
    }
}

impl<'de> Deserialize<'de> for Texts {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        #[serde(untagged, expecting = "expected text in quotes, or a list of such texts")]
        enum Written {
            One(String),
            Many(Vec<String>),
        }
        Ok(match Written::deserialize(deserializer)? {
            Written::One(text) => Self(vec![text]),
            Written::Many(texts) => Self(texts),
        })
    }
}

impl JsonSchema for Texts {
    fn schema_name() -> Cow<'static, str> {
        "Texts".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"type": ["string", "array"], "items": {"type": "string"}})
    }
}

/// A number of seconds, or text such as `"90s"` or `"10 min"`.
#[derive(Clone, Copy, Debug)]
pub struct Timeout(pub Duration);

impl fmt::Display for Timeout {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        humantime::format_duration(self.0).fmt(out)
    }
}

impl Serialize for Timeout {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Timeout {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = Scalar::deserialize(deserializer)?.0;
        let duration = match text.trim().parse::<f64>() {
            Ok(seconds) => Duration::try_from_secs_f64(seconds).ok(),
            // "1M" is a month to humantime, and a minute to everyone who writes a timeout.
            Err(_) => humantime::parse_duration(&text.trim().to_lowercase()).ok(),
        };
        match duration {
            Some(duration) if !duration.is_zero() && duration <= LONGEST_TIMEOUT => {
                Ok(Self(duration))
            }
            _ => Err(de::Error::custom(format!(
                "\"{text}\" is not a timeout between 1 ms and 7 days, such as \"30s\", \"10m\" or 600 (seconds)"
            ))),
        }
    }
}

impl JsonSchema for Timeout {
    fn schema_name() -> Cow<'static, str> {
        "Timeout".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"type": ["string", "number"], "examples": ["30s", "10m", 600]})
    }
}

/// Variables or headers. `PORT = 3000` means the same as `PORT = "3000"`.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Table(pub BTreeMap<String, String>);

impl Deref for Table {
    type Target = BTreeMap<String, String>;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl<'de> Deserialize<'de> for Table {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let written = BTreeMap::<String, Scalar>::deserialize(deserializer)?;
        Ok(Self(written.into_iter().map(|(name, value)| (name, value.0)).collect()))
    }
}

impl JsonSchema for Table {
    fn schema_name() -> Cow<'static, str> {
        "Table".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"type": "object", "additionalProperties": {"type": ["string", "number", "boolean"]}})
    }
}

#[derive(Clone, Debug, Serialize)]
pub(super) struct Scalar(pub String);

impl<'de> Deserialize<'de> for Scalar {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match toml::Value::deserialize(deserializer)? {
            toml::Value::String(text) => Ok(Self(text)),
            toml::Value::Array(_) | toml::Value::Table(_) => {
                Err(de::Error::custom("expected text or a number"))
            }
            other => Ok(Self(other.to_string())),
        }
    }
}
