//! What a config demands, in the form that receipts and done records store.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{check::CheckKind, quarantine::QuarantineEntry};

/// A check's or server's keys as written in the config. Unset, empty and false ones are left out,
/// so a key added in a later version changes no stored declaration.
pub type Settings = serde_json::Map<String, Value>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Policy {
    pub ignore: Vec<String>,
    pub rewrites: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub env_file: Vec<String>,
    pub checks: Vec<Declaration>,
    pub servers: Vec<Settings>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub proof: Option<Settings>,
}

impl Policy {
    pub fn check(&self, name: &str) -> Option<&Declaration> {
        self.checks.iter().find(|check| check.name == name)
    }
}

/// One check as the config declares it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Declaration {
    pub name: String,
    pub kind: CheckKind,
    pub stable_passes: u32,
    pub settings: Settings,
}

impl Declaration {
    /// The texts of a key that holds one text or a list of them.
    pub fn texts(&self, key: &str) -> Vec<&str> {
        match self.settings.get(key) {
            Some(Value::String(text)) => vec![text],
            Some(Value::Array(items)) => items.iter().filter_map(Value::as_str).collect(),
            _ => Vec::new(),
        }
    }

    pub fn quarantine(&self) -> Vec<QuarantineEntry> {
        let entries = self.settings.get("quarantine").and_then(|it| Vec::deserialize(it).ok());
        entries.unwrap_or_default()
    }

    /// What the check does, as the claim quotes it: a command, a path, or a method and a path.
    pub fn subject(&self) -> String {
        let path = self.texts("path").concat();
        match self.kind {
            CheckKind::Gate => self.texts("run").join(" && "),
            CheckKind::Page => path,
            CheckKind::Request => {
                format!("{} {path}", self.texts("method").first().unwrap_or(&"GET"))
            }
        }
    }
}
