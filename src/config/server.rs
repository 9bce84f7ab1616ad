//! `[[server]]`.

use serde::{Deserialize, Serialize};

use super::{
    address::{is_http, parse_address, with_port},
    fault::{Validity, refuse, validate_globs},
    values::{TextMap, Texts, Timeout},
    web,
};

const TCP: &str = "tcp";

/// A server that pages and requests talk to, or that a gate needs.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Server {
    /// Unique among the servers.
    pub name: String,
    /// The command that starts it. harness sets `$PORT` to a free port.
    pub run: Option<String>,
    /// With `run`: its address, with a fixed port or `$PORT`. Alone: a server that harness does not own.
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
    pub env: TextMap,
    /// With `run`: the program and flags that run it. The default is `bash -eo pipefail -c`.
    #[serde(default)]
    pub shell: Texts,
    /// A path that answers with 2xx once the server is ready, or `tcp`. Without it, any answer will do.
    pub ready: Option<String>,
    /// How long it may take to answer. The default is twice its checks' timeout, at least 15 seconds.
    pub timeout: Option<Timeout>,
    /// Checks that must have passed in the same invocation, and servers that must be up.
    #[serde(default)]
    pub needs: Texts,
    /// Globs of files that this server changes and puts back.
    #[serde(default)]
    pub rewrites: Texts,
}

impl Server {
    /// Whether an open port, and not an answer over HTTP, tells that it is ready.
    pub fn is_tcp(&self) -> bool {
        self.ready.as_deref().is_some_and(|ready| ready.trim().eq_ignore_ascii_case(TCP))
            || self.has_other_protocol()
    }

    /// Whether its `url` starts like `postgres://`.
    pub(super) fn has_other_protocol(&self) -> bool {
        let scheme = self.url.as_deref().and_then(|url| url.split_once("://"));
        scheme
            .and_then(|(scheme, _)| parse_address(&format!("{scheme}://localhost:1")))
            .is_some_and(|url| !is_http(&url))
    }

    /// An address with other variables can be read only when the server starts.
    fn is_address(&self, url: &str) -> bool {
        let filled = with_port(url, 1).filter(|_| self.run.is_some());
        let url = filled.as_deref().unwrap_or(url);
        url.contains("${") || parse_address(url).is_some()
    }

    pub(super) fn validate(&self) -> Validity {
        let has_run_keys = self.cwd.is_some() || !self.env.is_empty() || !self.shell.is_empty();
        let is_ready_a_path = self.ready.as_deref().is_none_or(web::is_path);
        let (key, cause, hint) = match (&self.run, &self.url, &self.static_folder) {
            (None, None, None) => {
                let hint = "add one, such as: run = \"npm run dev -- --port $PORT\"";
                ("run", "none of `run`, `static` and `url`", hint)
            }
            (Some(_), _, Some(_)) | (_, Some(_), Some(_)) => {
                let hint = "keep one; a build belongs in a [[gate]] that the server `needs`";
                ("static", "`static` beside `run` or `url`", hint)
            }
            (Some(run), ..) if run.trim().is_empty() => {
                ("run", "no command", "write the one that starts it")
            }
            (_, Some(url), _) if !self.is_address(url) => (
                "url",
                "a `url` that is not an address with a host and a port",
                "write it like \"http://localhost:3000\", or beside `run` like \"redis://localhost:$PORT\"",
            ),
            (None, ..) if has_run_keys => {
                ("name", "`cwd`, `env` or `shell` without `run`", "remove them")
            }
            (.., None) if self.spa => ("spa", "`spa` without `static`", "remove it"),
            _ if !is_ready_a_path => {
                let hint = "write it like ready = \"/health\", or without HTTP: ready = \"tcp\"";
                ("ready", "a `ready` that is not a path", hint)
            }
            _ if self.has_other_protocol() && self.ready.as_ref().is_some_and(|it| it != TCP) => (
                "ready",
                "a path in `ready`, and a `url` that is not HTTP",
                "write: ready = \"tcp\"",
            ),
            _ => return validate_globs("rewrites", &self.rewrites),
        };
        refuse(key, format!("server \"{}\" has {cause}", self.name), hint)
    }
}
