//! `harness probe`. Each flag stands for the key of the same name in `harness.toml`.

use std::time::Duration;

use serde::Serialize;

use super::{exit, output::Output};
use crate::{
    app::{probe, session::Session},
    config::Probe,
    model::{CheckKind, ErrorCode, Result},
    run::RunOptions,
};

#[derive(clap::Subcommand)]
pub enum ProbeCommand {
    /// Open a page in the browser, follow some steps, and judge its picture
    #[command(after_help = "Examples:\n  harness probe page /orders --viewport mobile\n  \
        harness probe page /orders --session login --step '{ click = \"text=Paid\" }' --expect-text '1 order'")]
    Page(PageArgs),
    /// Send one HTTP request, and judge its response
    #[command(
        after_help = "Examples:\n  harness probe request '/api/orders?status=paid' --session login\n  \
        harness probe request /api/orders --method POST --body '{\"count\": -1}' --expect-status 422"
    )]
    Request(RequestArgs),
    /// Run one command as a gate
    #[command(
        after_help = "Examples:\n  harness probe run -- pytest tests/test_export.py -k comma\n  \
        harness probe run --needs build -- './export --all | head -3'"
    )]
    Run(CommandArgs),
}

#[derive(clap::Args, Serialize)]
pub struct PageArgs {
    #[command(flatten)]
    #[serde(flatten)]
    web: WebArgs,
    /// desktop, tablet, mobile or a size such as 375x667. May be repeated
    #[arg(long = "viewport", value_name = "SIZE")]
    viewports: Vec<String>,
    /// One step, as harness.toml writes it. May be repeated
    #[arg(long = "step", value_name = "STEP")]
    #[serde(skip)]
    steps: Vec<String>,
    /// A selector that must match a visible element. May be repeated
    #[arg(long, value_name = "SELECTOR")]
    expect_selector: Vec<String>,
    /// A warning that fails the page, or all. May be repeated
    #[arg(long, value_name = "WARNING", value_delimiter = ',')]
    forbid: Vec<String>,
    /// Capture the whole height of the page
    #[arg(long)]
    full_page: bool,
    /// light or dark
    #[arg(long, value_name = "SCHEME")]
    color_scheme: Option<String>,
    /// An element to paint over. May be repeated
    #[arg(long, value_name = "SELECTOR")]
    mask: Vec<String>,
    /// A Playwright storage state to start with
    #[arg(long, value_name = "FILE")]
    storage_state: Option<String>,
}

#[derive(clap::Args, Serialize)]
pub struct RequestArgs {
    #[command(flatten)]
    #[serde(flatten)]
    web: WebArgs,
    /// The HTTP method [default: GET]
    #[arg(long, short = 'X')]
    method: Option<String>,
    /// A header, as 'Name: value'. May be repeated
    #[arg(long = "header", short = 'H', value_name = "HEADER", value_parser = header)]
    #[serde(serialize_with = "as_table")]
    headers: Vec<(String, String)>,
    /// The text to send, as JSON if it starts like JSON
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    body: Option<String>,
    /// JSON that the response must contain
    #[arg(long, value_name = "JSON")]
    expect_json: Option<String>,
}

#[derive(clap::Args, Serialize)]
pub struct CommandArgs {
    /// The program and its arguments, or one word that is a line for the shell
    #[arg(required = true, trailing_var_arg = true, value_name = "COMMAND")]
    #[serde(serialize_with = "as_shell_line")]
    run: Vec<String>,
    /// The working folder, relative to the root
    #[arg(long, value_name = "FOLDER")]
    cwd: Option<String>,
    #[command(flatten)]
    #[serde(flatten)]
    any: AnyArgs,
}

#[derive(clap::Args, Serialize)]
struct WebArgs {
    /// The path on the server, such as /orders
    path: String,
    /// The server's name, where there are several
    #[arg(long, value_name = "NAME")]
    server: Option<String>,
    /// Start with the cookies and storage that this check ends with
    #[arg(long, value_name = "CHECK")]
    session: Option<String>,
    /// A text that must be there. May be repeated
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    expect_text: Vec<String>,
    /// An HTTP status that passes. May be repeated [default: any 2xx]
    #[arg(long, value_name = "STATUS", value_delimiter = ',')]
    expect_status: Vec<String>,
    /// A reason that does not refuse it, such as redirected. May be repeated
    #[arg(long, value_name = "REASON", value_delimiter = ',')]
    allow: Vec<String>,
    #[command(flatten)]
    #[serde(flatten)]
    any: AnyArgs,
}

#[derive(clap::Args, Serialize)]
struct AnyArgs {
    /// A check that must pass first, or a server that must be up. May be repeated
    #[arg(long, value_name = "NAME")]
    needs: Vec<String>,
    /// How long it may take, such as 10s
    #[arg(long, value_name = "TIME")]
    timeout: Option<String>,
    /// Use a server that is already running, marked as external. With several: NAME=URL
    #[arg(long, value_name = "URL")]
    #[serde(skip)]
    server_url: Vec<String>,
    /// How long to wait for a verify in this work tree [default: 10m]
    #[arg(long, value_name = "TIME", value_parser = humantime::parse_duration)]
    #[serde(skip)]
    wait: Option<Duration>,
}

impl ProbeCommand {
    pub fn run(self, session: &Session) -> Result<Output> {
        let (kind, keys, steps, any) = match self {
            Self::Page(it) => (CheckKind::Page, toml::Table::try_from(&it), it.steps, it.web.any),
            Self::Request(it) => {
                (CheckKind::Request, toml::Table::try_from(&it), Vec::new(), it.web.any)
            }
            Self::Run(it) => (CheckKind::Gate, toml::Table::try_from(&it), Vec::new(), it.any),
        };
        let keys = keys.map_err(|cause| {
            ErrorCode::Usage.error("the probe can't run", "correct its flags").caused_by(cause)
        })?;
        let options =
            RunOptions { server_urls: any.server_url, wait: any.wait, ..RunOptions::default() };
        let reply = probe::probe(session, Probe { kind, keys, steps }, options)?;
        Ok(Output { exit: exit::of_status(reply.probe.latest.status), ..Output::of(&reply) })
    }
}

fn header(typed: &str) -> Result<(String, String), &'static str> {
    let (name, value) = typed.split_once([':', '=']).ok_or("write it as 'Name: value'")?;
    Ok((name.trim().into(), value.trim().into()))
}

fn as_table<S: serde::Serializer>(pairs: &[(String, String)], to: S) -> Result<S::Ok, S::Error> {
    to.collect_map(pairs.iter().cloned())
}

fn as_shell_line<S: serde::Serializer>(words: &[String], to: S) -> Result<S::Ok, S::Error> {
    match words {
        [line] => to.serialize_str(line),
        _ => {
            let line = shlex::try_join(words.iter().map(String::as_str));
            to.serialize_str(&line.map_err(serde::ser::Error::custom)?)
        }
    }
}
