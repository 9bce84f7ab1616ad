//! `[[server]]`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Texts, validate::Fault};

/// A server that pages and requests talk to.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Server {
    /// Unique among the servers.
    pub name: String,
    /// The command that starts it. harness sets `$PORT` to a free port.
    pub run: Option<String>,
    /// With `run`: its fixed address. Alone: a server that harness does not own.
    pub url: Option<String>,
    /// A folder for the built-in file server.
    #[serde(rename = "static")]
    pub static_folder: Option<String>,
    /// Checks that must have passed in the same invocation, and servers that must be up.
    #[serde(default)]
    pub needs: Texts,
    /// Globs of files that this server regenerates byte for byte.
    #[serde(default)]
    pub rewrites: Texts,
}

impl Server {
    pub(super) fn validate(&self) -> Result<(), Fault> {
        Fault::in_globs("rewrites", &self.rewrites)
    }
}
