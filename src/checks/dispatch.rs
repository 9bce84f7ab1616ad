//! Runs each kind of check, and holds the servers, the browser and the sessions that they share.

use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use futures::FutureExt;

use super::{
    attempt::Attempt,
    context::Context,
    failure::{self, Failure},
    gate,
    page::{PageJob, Pages},
    request,
    sandboxed::account_for_sandbox,
    server::{self, Servers, first_death},
    server_logs,
    session::Sessions,
    site::Site,
};
use crate::{
    config::{Check, Config, Gate, Request},
    model::{Measurements, Observation, Reason, Result},
    redact::Redactor,
};

/// A dying server drops its connections a moment before its end is known.
const DEATH_NOTICE: Duration = Duration::from_millis(500);

pub struct Job<'a> {
    pub check: Check<'a>,
    /// This folder exists and is empty.
    pub artifacts: PathBuf,
}

/// Starts nothing until a job needs it. Dropping it ends whatever it started.
pub struct Checks<'a> {
    config: &'a Config,
    context: Context,
    pages: Pages<'a>,
    servers: Servers<'a>,
    sessions: Sessions,
    /// A server's log is kept with each check, and may show what any other one sent or got.
    for_server_logs: Redactor,
}

impl<'a> Checks<'a> {
    pub fn new(config: &'a Config, context: Context) -> Result<Self> {
        let (pages, servers) = (Pages::new(config), Servers::new(config, &context)?);
        let (sessions, for_server_logs) = (Sessions::default(), context.redactor.clone());
        Ok(Self { config, context, pages, servers, sessions, for_server_logs })
    }

    /// Waits for the gate's servers and starts it. It runs whether or not the future that this gives
    /// is polled, whose observation is for [`Self::conclude_gate`].
    pub async fn start_gate(
        &mut self,
        gate: &Gate,
        artifacts: PathBuf,
    ) -> Result<impl Future<Output = Result<Observation>> + use<>> {
        let (check, context) = (Check::Gate(gate), self.context.clone());
        tokio::select! {
            biased;
            () = self.servers.start_for(std::slice::from_ref(&check), &context) => {}
            error = context.interrupt.arrived() => return Err(error),
        }
        let failure = self.servers.failure_of(check).or_else(|| self.dead_server(check));
        let gate = gate::with_variables(gate, &context, &server::addresses(self.servers.of(check)));
        let redactor = context.redactor.joined(&self.sessions.redactor);
        let task = tokio::task::spawn_blocking(move || match failure {
            Some(failure) => {
                Ok(failure::conclude(Err(failure), Measurements::default(), &redactor))
            }
            None => gate::run(&gate, &context, &artifacts),
        });
        Ok(task.map(|ended| ended.unwrap_or_else(|it| std::panic::resume_unwind(it.into_panic()))))
    }

    /// Adds what the gate's servers know. Once one has died, not even a pass counts: a suite may
    /// skip the tests whose database is gone.
    pub async fn conclude_gate(
        &self,
        gate: &Gate,
        mut observed: Observation,
        artifacts: &Path,
    ) -> Result<Observation> {
        let (check, redactor) = (Check::Gate(gate), self.web_context().redactor);
        if observed.outcome.status().is_failure() {
            self.await_death(check).await;
        }
        if let Some(death) = self.dead_server(check) {
            observed = failure::conclude(Err(death), observed.measured, &redactor);
        }
        observed.measured.external = self.external_server(check);
        server_logs::keep(
            self.servers.logs_of(check),
            &self.for_server_logs,
            artifacts,
            &mut observed.measured,
        )?;
        Ok(account_for_sandbox(observed, &self.context.root))
    }

    /// Gives an observation for each page and request, in order. Servers stay up for the next call.
    pub async fn run_web(&mut self, jobs: &[Job<'a>]) -> Result<Vec<Observation>> {
        let interrupt = self.context.interrupt.clone();
        tokio::select! {
            observations = self.run_to_end(jobs) => observations,
            error = interrupt.arrived() => Err(error),
        }
    }

    /// Ends the servers that are not `kept`, and says whether there was any. The browser stays.
    pub fn stop_servers(&mut self, kept: &[&str]) -> bool {
        self.servers.stop_except(kept)
    }

    /// Ends all servers, and lets those that did not come up be tried again.
    pub fn start_over(&mut self) {
        self.servers.reset();
    }

    pub fn has_leftovers(&self) -> bool {
        self.context.shared_leftovers.iter().any(|all| all.lock().is_ok_and(|it| !it.is_empty()))
    }

    /// Ends what parallel gates left running.
    pub fn end_leftovers(&mut self) {
        if let Some(Ok(mut all)) = self.context.shared_leftovers.as_ref().map(|it| it.lock()) {
            *all = Default::default();
        }
    }

    async fn run_to_end(&mut self, jobs: &[Job<'a>]) -> Result<Vec<Observation>> {
        let checks: Vec<Check> = jobs.iter().map(|job| job.check).collect();
        if checks.iter().any(|check| matches!(check, Check::Page(_))) {
            self.pages.warm_up();
        }
        self.servers.start_for(&checks, &self.context).await;
        let sites = Vec::from_iter(checks.iter().map(|&check| self.servers.site_of(check)));
        let mut captured = self.capture(jobs, &sites).await?.into_iter();

        // Requests go one by one, as declared: a later one may read what an earlier wrote.
        let mut observations = Vec::new();
        for (job, site) in jobs.iter().zip(&sites) {
            let attempt = match (job.check, site) {
                (_, Err(failure)) => self.failed(failure.clone()),
                (Check::Request(request), Ok(site)) => {
                    self.send(request, site, &job.artifacts).await?
                }
                _ => captured.next().expect("each page was captured"),
            };
            observations.push(self.conclude_web(attempt, job).await?);
        }
        Ok(observations)
    }

    /// Gives an attempt for each page that has its site.
    async fn capture(
        &mut self,
        jobs: &[Job<'a>],
        sites: &[Result<Site, Failure>],
    ) -> Result<Vec<Attempt>> {
        let context = self.web_context();
        let pages = Vec::from_iter(jobs.iter().zip(sites).filter_map(|(job, site)| {
            let (Check::Page(page), Ok(site)) = (job.check, site) else { return None };
            let server_death = first_death(self.servers.of(job.check)).boxed_local();
            Some(PageJob { page, site, artifacts: &job.artifacts, server_death })
        }));
        let names = Vec::from_iter(pages.iter().map(|job| job.page.name.clone()));
        let mut attempts = self.pages.run(pages, &self.sessions, &context).await?;
        names.iter().zip(&mut attempts).for_each(|(name, it)| self.remember(name, it));
        Ok(attempts)
    }

    async fn send(&mut self, request: &Request, site: &Site, artifacts: &Path) -> Result<Attempt> {
        let is_in_session = request.session.is_some() || self.config.gives_session(&request.name);
        let session = is_in_session.then(|| self.sessions.start(request.session.as_deref()));
        let context = self.web_context();
        let mut attempt = tokio::select! {
            biased;
            attempt = request::run(request, site, session, artifacts, &context) => attempt?,
            death = first_death(self.servers.of(Check::Request(request))) => self.failed(death),
        };
        self.remember(&request.name, &mut attempt);
        Ok(attempt)
    }

    fn remember(&mut self, check: &str, attempt: &mut Attempt) {
        self.for_server_logs = self.for_server_logs.joined(&attempt.redactor);
        if let Some(storage) = attempt.session.take() {
            self.sessions.keep(check, storage, &attempt.redactor);
        }
    }

    /// A gate's own output is masked without the sessions, so its test names are alike in every round.
    fn web_context(&self) -> Context {
        let redactor = self.context.redactor.joined(&self.sessions.redactor);
        Context { redactor, ..self.context.clone() }
    }

    fn failed(&self, failure: Failure) -> Attempt {
        Attempt::new(Err(failure), self.context.redactor.clone())
    }

    /// Adds what the check's servers know: that one has died, and what they printed.
    async fn conclude_web(&self, attempt: Attempt, job: &Job<'_>) -> Result<Observation> {
        let Attempt { mut result, mut measured, redactor, .. } = attempt;
        if let Err(Failure { reason: Reason::BrowserError | Reason::NoResponse, .. }) = result
            && let Some(death) = self.await_death(job.check).await
        {
            result = Err(death);
        }
        measured.external = self.external_server(job.check);
        let is_server_error = result.is_err() && measured.http_status >= Some(500);
        let (logs, redactor) =
            (self.servers.logs_of(job.check), redactor.joined(&self.sessions.redactor));
        let last_lines =
            server_logs::keep(logs, &self.for_server_logs, &job.artifacts, &mut measured)?;
        let mut observed = failure::conclude_folded(result, measured, &redactor);
        if is_server_error && !last_lines.is_empty() {
            let excerpt = observed.measured.details.excerpt.get_or_insert_default();
            *excerpt = format!("{excerpt}{last_lines}").trim().into();
        }
        Ok(account_for_sandbox(observed, &self.context.root))
    }

    async fn await_death(&self, check: Check<'_>) -> Option<Failure> {
        let servers = Some(self.servers.of(check)).filter(|servers| !servers.is_empty())?;
        tokio::time::timeout(DEATH_NOTICE, first_death(servers)).await.ok()
    }

    fn dead_server(&self, check: Check) -> Option<Failure> {
        self.servers.of(check).iter().find_map(|server| server.has_died())
    }

    fn external_server(&self, check: Check) -> Option<String> {
        self.servers.of(check).iter().rev().find_map(|server| server.external())
    }
}
