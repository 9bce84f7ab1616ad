//! `[[server]]`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use url::Url;

use super::{Texts, Timeout, http, validate::Fault, values::Table};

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
    /// With `static`: answer paths that have no file with `index.html`, for a single-page app.
    #[serde(default)]
    pub spa: bool,
    /// With `run`: the working folder, relative to the root.
    pub cwd: Option<String>,
    /// With `run`: variables to add to the command's environment.
    #[serde(default)]
    pub env: Table,
    /// With `run`: the program and flags that run it. The default is `bash -eo pipefail -c`.
    #[serde(default)]
    pub shell: Texts,
    /// A path that answers with 2xx once the server is ready. Without it, any answer will do.
    pub ready: Option<String>,
    /// How long it may take to answer. The default is twice its checks' timeout, at least 15 seconds.
    pub timeout: Option<Timeout>,
    /// Checks that must have passed in the same invocation, and servers that must be up.
    #[serde(default)]
    pub needs: Texts,
    /// Globs of files that this server regenerates byte for byte.
    #[serde(default)]
    pub rewrites: Texts,
}

impl Server {
    /// Reads an address as people write it: `localhost:3000` means HTTP.
    pub fn parse_url(text: &str) -> Option<Url> {
        let text = text.trim();
        let scheme = if text.contains("://") { "" } else { "http://" };
        let url = Url::parse(&format!("{scheme}{text}")).ok()?;
        (matches!(url.scheme(), "http" | "https") && !text.starts_with('/')).then_some(url)
    }

    pub(super) fn validate(&self) -> Result<(), Fault> {
        let fault = |key, cause: &str, hint| {
            Err(Fault::new(key, format!("server \"{}\" {cause}", self.name), hint))
        };
        let has_run_keys = self.cwd.is_some() || !self.env.is_empty() || !self.shell.is_empty();
        match (&self.run, &self.url, &self.static_folder) {
            (None, None, None) => fault(
                "run",
                "has none of `run`, `static` and `url`",
                "add one, such as: run = \"npm run dev -- --port $PORT\"",
            ),
            (Some(_), _, Some(_)) | (_, Some(_), Some(_)) => fault(
                "static",
                "has `static` beside `run` or `url`",
                "keep one; a build belongs in a [[gate]] that the server `needs`",
            ),
            (Some(run), ..) if run.trim().is_empty() => {
                fault("run", "has no command", "write the one that starts it")
            }
            (_, Some(url), _) if Self::parse_url(url).is_none() => fault(
                "url",
                "has a `url` that is not an HTTP address",
                "write it like url = \"http://localhost:3000\"; with a free $PORT, leave it out",
            ),
            (None, ..) if has_run_keys => {
                fault("name", "has `cwd`, `env` or `shell` without `run`", "remove them")
            }
            (.., None) if self.spa => fault("spa", "has `spa` without `static`", "remove it"),
            _ if self.ready.as_deref().is_some_and(|path| !http::is_path(path)) => fault(
                "ready",
                "has a `ready` that is not a path",
                "write it like: ready = \"/health\"",
            ),
            _ => Fault::in_globs("rewrites", &self.rewrites),
        }
    }
}
