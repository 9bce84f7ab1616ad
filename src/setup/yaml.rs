//! Reads the YAML of CI services.

use serde_json::{Map, Value};
use serde_saphyr::DuplicateKeyPolicy;

/// A file may start with a document that declares its inputs.
pub fn parse(yaml: &str) -> Option<Map<String, Value>> {
    let options = serde_saphyr::options! { duplicate_keys: DuplicateKeyPolicy::LastWins };
    let mut documents = serde_saphyr::from_multiple_with_options(yaml, options).ok()?;
    Some(documents.pop().unwrap_or_default())
}

/// These services take one value wherever they take a list.
pub fn items(value: &Value) -> Vec<&Value> {
    value.as_array().map_or(vec![value], |list| list.iter().collect())
}
