//! Starts a declared server, waits until it answers, and notices when it dies.

mod files;
mod port;

use std::{
    sync::LazyLock,
    time::{Duration, Instant},
};

use regex::Regex;
use url::Url;

use super::{
    Context,
    http::{Failure, Outgoing},
    output::{self, Output},
    refusal::Refusal,
    site::Site,
};
use crate::{
    config::{Server, Timeout},
    process::{Background, Launch, shell_argv},
    redact::Redactor,
};

const REASON: &str = "server";
const POLL: Duration = Duration::from_millis(20);

static PRINTED_ADDRESS: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"https?://(?:localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1?\]):([0-9]+)")
        .expect("the pattern is valid")
});

/// Dropping it ends what harness started, and nothing else.
pub struct Running {
    pub name: String,
    pub site: Site,
    owner: Owner,
    output: Output,
    redactor: Redactor,
}

enum Owner {
    Command(Background),
    Files { _serving: files::Serving },
    External,
}

impl Running {
    /// `replacement` is a `--server-url`, and `neighbours` are the servers that are already up.
    pub async fn start(
        server: &Server,
        replacement: Option<&Url>,
        neighbours: &[Running],
        default_timeout: Duration,
        context: &Context,
    ) -> Result<Self, Refusal> {
        let fixed = server.url.as_deref().and_then(Server::parse_url);
        let (base, owner, output) = match (replacement, &server.run, &server.static_folder, fixed) {
            (Some(url), ..) => (url.clone(), Owner::External, Output::default()),
            (None, Some(run), _, fixed) => {
                let base = port::claim(&server.name, fixed).await?;
                let (process, output) =
                    Output::of(launch(server, run, &base, neighbours, context)?);
                (base, Owner::Command(process), output)
            }
            (None, None, Some(folder), _) => {
                let (base, _serving) = files::serve(server, folder, &context.root).await?;
                (base, Owner::Files { _serving }, Output::default())
            }
            (None, None, None, url) => {
                (url.expect("a valid server has an address"), Owner::External, Output::default())
            }
        };
        let redactor = context.redactor.with_variables(server.env.0.clone());
        let mut running =
            Self { name: server.name.clone(), site: Site::new(base), owner, output, redactor };
        if !matches!(running.owner, Owner::Files { .. }) {
            let timeout = server.timeout.unwrap_or(Timeout(default_timeout));
            running.site = tokio::select! {
                site = running.answering(server, timeout) => site?,
                refusal = running.death() => return Err(refusal),
            };
        }
        Ok(running)
    }

    /// Its address without credentials, when harness did not start it.
    pub fn external(&self) -> Option<String> {
        let base = &self.site.base;
        let address =
            format!("{}{}", base.origin().ascii_serialization(), base.path().trim_end_matches('/'));
        matches!(self.owner, Owner::External).then_some(address)
    }

    /// Its recent output, masked.
    pub fn log(&self) -> String {
        self.redactor.text(&self.output.text())
    }

    /// Completes when the server's command has ended.
    pub async fn death(&self) -> Refusal {
        loop {
            if let Owner::Command(process) = &self.owner
                && let Some(ending) = process.ending()
            {
                let log = self.log();
                let hint = if log.contains("already running")
                    || log.contains("Unable to acquire lock")
                {
                    "this checkout already has a dev server: build and start the app instead, or use that one with --server-url"
                } else {
                    "fix what its last lines say; `run` must keep running in the foreground"
                };
                let detail = format!("server \"{}\" {}", self.name, output::describe(ending));
                return Refusal::error(REASON, detail, hint).with_excerpt(output::last_lines(&log));
            }
            tokio::time::sleep(POLL).await;
        }
    }

    async fn answering(&self, server: &Server, timeout: Timeout) -> Result<Site, Refusal> {
        let deadline = Instant::now() + timeout.0;
        let mut site = self.site.clone();
        let probe = match &server.ready {
            Some(path) => Outgoing::new("GET", site.url(path)),
            None => Outgoing::new("HEAD", site.url("/")),
        };
        loop {
            site.loopback = port::answering_loopback(&site.base).await;
            let left = deadline.saturating_duration_since(Instant::now()).max(POLL);
            let cause = match probe.send(&site, left).await {
                Ok(answer) if server.ready.is_some() && !answer.status.is_success() => {
                    format!("{} gives HTTP {}", probe.url.path(), answer.status.as_u16())
                }
                Ok(_) | Err(Failure::TooLarge) => return Ok(site),
                Err(Failure::Timeout) => "no reply came".to_owned(),
                // The browser may trust a local certificate that this client does not.
                Err(Failure::Broken(cause)) if cause.contains("certificate") => return Ok(site),
                Err(Failure::Broken(cause)) if self.external().is_some() => {
                    return Err(Refusal::error(
                        REASON,
                        format!(
                            "server \"{}\" does not answer at {}: {cause}",
                            self.name, site.base
                        ),
                        "start it first, or let harness start it: give the [[server]] a `run` command",
                    ));
                }
                Err(Failure::Broken(cause)) => cause,
            };
            if Instant::now() + POLL >= deadline {
                return Err(self.silent(timeout, &cause));
            }
            tokio::time::sleep(POLL).await;
        }
    }

    fn silent(&self, timeout: Timeout, cause: &str) -> Refusal {
        let log = self.log();
        let elsewhere = PRINTED_ADDRESS
            .captures_iter(&log)
            .find(|found| found[1].parse().ok() != self.site.base.port_or_known_default());
        let hint = match elsewhere {
            Some(found) => format!("it printed another address: pass $PORT to it in `run`, or add: url = \"{}\"", &found[0]),
            None => "make `run` listen on $PORT; if it only needs longer, add to the [[server]]: timeout = \"3m\"".into(),
        };
        let detail = format!(
            "server \"{}\" did not answer at {} within {timeout}: {cause}",
            self.name, self.site.base
        );
        Refusal::error(REASON, detail, hint).with_excerpt(output::last_lines(&log))
    }
}

fn launch(
    server: &Server,
    run: &str,
    base: &Url,
    neighbours: &[Running],
    context: &Context,
) -> Result<Launch, Refusal> {
    let argv = shell_argv(&server.shell, run)
        .map_err(|error| Refusal::error(REASON, error.message, error.hint))?;
    let cwd = context.root.join(server.cwd.as_deref().unwrap_or_default());
    if !cwd.is_dir() {
        let detail =
            format!("the folder {} of server \"{}\" does not exist", cwd.display(), server.name);
        return Err(Refusal::error(
            REASON,
            detail,
            "correct `cwd`, which is relative to harness.toml",
        ));
    }
    // Dev servers open the user's own browser unless told otherwise, and Python holds back its log.
    let mut env: Vec<(String, String)> =
        [("CI", "true"), ("BROWSER", "none"), ("PYTHONUNBUFFERED", "1")]
            .map(|(name, value)| (name.into(), value.into()))
            .into();
    env.extend(neighbours.iter().map(|neighbour| {
        let name = neighbour.name.to_uppercase().replace(|c: char| !c.is_ascii_alphanumeric(), "_");
        (format!("HARNESS_URL_{name}"), neighbour.site.base.as_str().trim_end_matches('/').into())
    }));
    env.extend(server.env.0.clone());
    env.extend(base.port_or_known_default().map(|port| ("PORT".into(), port.to_string())));
    Ok(Launch { argv, cwd, env })
}
