//! Starts a declared server, waits until it answers, and notices when it dies.

use std::time::{Duration, Instant};

use regex::Regex;
use url::Url;

use super::{
    address, files, launch, port,
    ready::{self, NotReady},
};
use crate::{
    checks::{
        addresses::Addresses,
        context::Context,
        failure::Failure,
        gate::Redirection,
        output::{self, RecentOutput},
        site::Site,
        variables::Variables,
    },
    config::{Server, Timeout, is_http},
    model::Reason,
    redact::Redactor,
    sys::process::{Background, Grace},
};

const POLL: Duration = Duration::from_millis(20);
/// A database logs each connection that it turns away, which would crowd out its other lines.
const TCP_POLL: Duration = Duration::from_millis(100);
const LOCAL_ADDRESS: &str = r"https?://(?:localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1?\]):([0-9]+)";

/// Dropping it ends what harness started, and nothing else.
pub struct RunningServer {
    pub name: String,
    pub site: Site,
    backend: Backend,
    output: RecentOutput,
    redactor: Redactor,
}

enum Backend {
    Command { process: Background, _redirection: Box<Redirection> },
    Files { _serving: files::Serving },
    External,
}

impl RunningServer {
    /// `replacement` is a `--server-url`, and `addresses` are of the servers that are already up.
    pub async fn start(
        server: &Server,
        replacement: Option<&Url>,
        addresses: &Addresses,
        context: &Context,
    ) -> Result<Self, Failure> {
        let (mut variables, output) = (Variables::new(context), RecentOutput::default());
        let (base, backend) = match (replacement, &server.run, &server.static_folder) {
            (Some(url), ..) => (url.clone(), Backend::External),
            (None, Some(run), _) => {
                let base = address::declared(server, &mut variables).await?;
                let (launch, redirection) =
                    launch::prepare(server, run, &base, addresses, context)?;
                let grace = if server.is_tcp() { Grace::Long } else { Grace::Usual };
                let process = output.spawn(launch, grace);
                (base, Backend::Command { process, _redirection: redirection.into() })
            }
            (None, None, Some(folder)) => {
                let (base, _serving) = files::serve(server, folder, &context.root).await?;
                (base, Backend::Files { _serving })
            }
            _ => (address::declared(server, &mut variables).await?, Backend::External),
        };
        let own = server.env.0.clone().into_iter().chain([("URL".into(), base.to_string())]);
        let (name, redactor) = (server.name.clone(), context.redactor.with_variables(own));
        Ok(Self { name, site: Site::new(base), backend, output, redactor })
    }

    pub async fn await_ready(&mut self, server: &Server, timeout: Timeout) -> Result<(), Failure> {
        if !matches!(self.backend, Backend::Files { .. }) {
            self.site = tokio::select! {
                site = self.answering(server, timeout) => site?,
                death = self.death() => return Err(death),
            };
        }
        Ok(())
    }

    /// Gives its address without credentials, if harness did not start it.
    pub fn external(&self) -> Option<String> {
        matches!(self.backend, Backend::External).then(|| address::shown(&self.site.base))
    }

    /// Gives its recent output, masked.
    pub fn log(&self) -> String {
        self.redactor.text(&self.output.text())
    }

    /// Completes when the server's command has ended.
    pub async fn death(&self) -> Failure {
        loop {
            match self.has_died() {
                Some(failure) => return failure,
                None => tokio::time::sleep(POLL).await,
            }
        }
    }

    pub fn has_died(&self) -> Option<Failure> {
        let Backend::Command { process, .. } = &self.backend else { return None };
        let how = output::describe_death(process.ending()?);
        let log = self.log();
        let hint = if log.contains("already running") || log.contains("Unable to acquire lock") {
            "this checkout already has a dev server: build and start the app instead, or use that one with --server-url"
        } else if log.contains("cannot be run as root") || log.contains("\"root\" execution") {
            "PostgreSQL refuses to run as root: in `run`, start it with `setpriv --reuid=nobody`, in a folder which that user owns"
        } else {
            "fix what its last lines say; `run` must keep running in the foreground"
        };
        Some(self.failure(&how, hint))
    }

    async fn answering(&self, server: &Server, timeout: Timeout) -> Result<Site, Failure> {
        let (deadline, mut site) = (Instant::now() + timeout.0, self.site.clone());
        let (is_tcp, place) = (server.is_tcp() || !is_http(&site.base), address::shown(&site.base));
        let pause = if is_tcp { TCP_POLL } else { POLL };
        loop {
            let asked = if is_tcp {
                let command = server.run.as_deref().unwrap_or_default();
                ready::over_tcp(&site.base, command, &self.output.text()).await
            } else {
                site.loopback = port::answering_loopback(&site.base).await;
                let left = deadline.saturating_duration_since(Instant::now()).max(POLL);
                ready::over_http(&site, server.ready.as_deref(), left).await
            };
            let cause = match asked {
                Ok(()) => return Ok(site),
                Err(NotReady::Absent(cause)) if self.external().is_some() => {
                    let hint = "start it first, or let harness start it: give the [[server]] a `run` command";
                    return Err(self.failure(&format!("does not answer at {place}: {cause}"), hint));
                }
                Err(NotReady::Absent(cause) | NotReady::Starting(cause)) => cause,
            };
            if Instant::now() + pause >= deadline {
                let how = format!("did not answer at {place} within {timeout}: {cause}");
                let hint = self.hint_for_silence(!is_tcp && server.ready.is_none()).await;
                return Err(self.failure(&how, &hint));
            }
            tokio::time::sleep(pause).await;
        }
    }

    async fn hint_for_silence(&self, expects_any_http: bool) -> String {
        let (log, port) = (self.log(), self.site.base.port_or_known_default());
        let address = Regex::new(LOCAL_ADDRESS).expect("the pattern is valid");
        let is_open = port::connect(&self.site.base).await.is_some();
        match address.captures_iter(&log).find(|found| found[1].parse().ok() != port) {
            Some(found) => format!("it printed another address: pass $PORT to it in `run`, or add: url = \"{}\"", &found[0]),
            None if expects_any_http && is_open => "if it speaks no HTTP, add to the [[server]]: ready = \"tcp\"".into(),
            None => "make `run` listen on $PORT; if it only needs longer, add to the [[server]]: timeout = \"3m\"".into(),
        }
    }

    fn failure(&self, how: &str, hint: &str) -> Failure {
        let detail = format!("server \"{}\" {how}", self.name);
        Failure::error(Reason::Server, detail, hint).with_excerpt(output::last_lines(&self.log()))
    }
}
