//! What pages and requests have in common.

use std::{borrow::Cow, fmt, time::Duration};

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize, de};

use super::{Timeout, validate::Fault};

pub(super) const DEFAULT_TIMEOUT: Timeout = Timeout(Duration::from_secs(30));

/// One HTTP status or a list of them. None means any 2xx.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Statuses(Vec<u16>);

impl Statuses {
    pub fn accepts(&self, status: u16) -> bool {
        if self.0.is_empty() { (200..300).contains(&status) } else { self.0.contains(&status) }
    }

    pub fn expects_error(&self) -> bool {
        !self.0.is_empty() && self.0.iter().all(|&status| status >= 400)
    }
}

impl fmt::Display for Statuses {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let each: Vec<String> = self.0.iter().map(u16::to_string).collect();
        out.write_str(&if each.is_empty() { "2xx".to_owned() } else { each.join(" or ") })
    }
}

impl<'de> Deserialize<'de> for Statuses {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let status = |value: toml::Value| {
            let number = value.as_integer().or_else(|| value.as_str()?.trim().parse().ok());
            number
                .filter(|number| (100..600).contains(number))
                .map(|number| number as u16)
                .ok_or_else(|| {
                    de::Error::custom(format!("{value} is not an HTTP status, such as 200 or 404"))
                })
        };
        one_or_many(deserializer)?.into_iter().map(status).collect::<Result<_, _>>().map(Self)
    }
}

impl JsonSchema for Statuses {
    fn schema_name() -> Cow<'static, str> {
        "Statuses".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"type": ["integer", "array"], "minimum": 100, "maximum": 599,
                      "items": {"type": "integer", "minimum": 100, "maximum": 599}})
    }
}

pub(super) fn one_or_many<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Vec<toml::Value>, D::Error> {
    Ok(match toml::Value::deserialize(deserializer)? {
        toml::Value::Array(values) => values,
        value => vec![value],
    })
}

/// A path can't name a host: which server answers is the `[[server]]`'s business.
pub(super) fn is_path(path: &str) -> bool {
    let before_query = path.split(['?', '#']).next().unwrap_or_default();
    !path.trim().is_empty() && !before_query.contains("://") && !path.contains(char::is_control)
}

pub(super) fn validate_path(path: &str) -> Result<(), Fault> {
    if is_path(path) {
        return Ok(());
    }
    Err(Fault::new(
        "path",
        "`path` must be a path on the server, without a host",
        "write it like path = \"/orders\", and put the host in the [[server]]'s `url`",
    ))
}

pub(super) fn validate_allow(allow: &[String], allowable: &[&str]) -> Result<(), Fault> {
    match allow.iter().find(|reason| !allowable.contains(&reason.as_str())) {
        Some(reason) => Err(Fault::new(
            "allow",
            format!("\"{reason}\" can't be allowed"),
            format!("`allow` takes: {}", allowable.join(", ")),
        )),
        None => Ok(()),
    }
}

/// An empty text would match anything.
pub(super) fn validate_filled(key: &'static str, texts: &[String]) -> Result<(), Fault> {
    if texts.iter().any(|text| text.trim().is_empty()) {
        return Err(Fault::new(
            key,
            format!("`{key}` holds an empty text"),
            "fill it in or remove it",
        ));
    }
    Ok(())
}
