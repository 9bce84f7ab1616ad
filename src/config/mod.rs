//! `harness.toml`: its typed form, where it is found, and its errors.

mod check;
mod feature;
#[cfg(fuzzing)]
pub mod fuzz;
mod gate;
mod globs;
mod http;
mod page;
mod parse;
mod request;
mod server;
mod step;
mod validate;
mod values;
mod viewport;

use schemars::JsonSchema;
use serde::Deserialize;

pub use check::Check;
pub use feature::{ClarifyMode, ClarifySettings, FeatureSettings};
pub use gate::Gate;
pub use globs::Globs;
pub use http::Statuses;
pub use page::Page;
pub use parse::{find_root, read};
pub use request::Request;
pub use server::Server;
pub use step::{Action, Step};
pub use values::{Texts, Timeout};
pub use viewport::Viewport;

/// The checks that must pass before work on this project is called done.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(title = "harness.toml")]
pub struct Config {
    /// The version of this file's format. It is 1.
    #[serde(rename = "version")]
    _version: Option<u32>,
    /// Consecutive passes that each check needs on the same content.
    #[serde(default = "default_stable_passes")]
    #[schemars(range(min = 1))]
    pub stable_passes: u32,
    /// Globs of files that are not content, beyond what git ignores.
    #[serde(default)]
    pub ignore: Texts,
    /// Globs of files that any check may regenerate byte for byte.
    #[serde(default)]
    pub rewrites: Texts,
    /// Old artifacts are pruned once they take more than this many MiB. 0 turns that off.
    #[serde(default = "default_max_evidence_mib")]
    pub max_evidence_mib: u32,
    /// Commands that must pass.
    #[serde(default, rename = "gate")]
    pub gates: Vec<Gate>,
    /// Servers that pages and requests talk to.
    #[serde(default, rename = "server")]
    pub servers: Vec<Server>,
    /// Pages that must render in a real browser.
    #[serde(default, rename = "page")]
    pub pages: Vec<Page>,
    /// HTTP requests that must get the expected response.
    #[serde(default, rename = "request")]
    pub requests: Vec<Request>,
    #[serde(default)]
    pub clarify: ClarifySettings,
    #[serde(default)]
    pub feature: FeatureSettings,
}

impl Default for Config {
    /// No checks, so it serves only to open a repository before its config is known.
    fn default() -> Self {
        toml::from_str("").expect("every key has a default")
    }
}

fn default_stable_passes() -> u32 {
    2
}

fn default_max_evidence_mib() -> u32 {
    1024
}
