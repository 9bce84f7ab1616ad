//! The servers and the browser that pages and requests share.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
    time::Duration,
};

use futures::future::{self, Either};
use url::Url;

use super::{
    Context,
    page::{PageJob, Pages},
    refusal::Refusal,
    request,
    server::Running,
    site::Site,
};
use crate::{
    config::{Check, Config, Server},
    model::{Error, IoContext, Observation, Produced, Result, Status, reason, role, text},
    redact::Redactor,
};

const LEAST_START_TIME: Duration = Duration::from_secs(15);
/// A dying server drops its connections a moment before its end is known.
const DEATH_NOTICE: Duration = Duration::from_millis(500);

pub struct WebJob<'a> {
    /// A page or a request.
    pub check: Check<'a>,
    /// An existing, empty folder for its artifacts.
    pub artifacts: PathBuf,
}

/// Starts nothing until a job needs it. Dropping it ends whatever it started.
pub struct Web<'a> {
    config: &'a Config,
    context: Context,
    replacements: HashMap<&'a str, Url>,
    pages: Pages<'a>,
    servers: Vec<Running>,
}

impl<'a> Web<'a> {
    /// `server_urls` are the values of `--server-url`: `URL`, or `NAME=URL` for one of several servers.
    pub fn new(config: &'a Config, context: Context, server_urls: &[String]) -> Result<Self> {
        let replacements =
            server_urls.iter().map(|value| replacement(config, value)).collect::<Result<_>>()?;
        let pages = Pages::new(config, context.clone());
        Ok(Self { config, context, replacements, pages, servers: Vec::new() })
    }

    /// One observation for each job, in the same order. Servers stay up for the next call.
    pub async fn run(&mut self, jobs: &[WebJob<'a>]) -> Result<Vec<Observation>> {
        let interrupt = self.context.interrupt.clone();
        tokio::select! {
            observations = self.run_to_end(jobs) => observations,
            error = interrupt.arrived() => Err(error),
        }
    }

    /// Ends the servers, and says whether any was running. The browser stays.
    pub async fn stop_servers(&mut self) -> bool {
        let any = !self.servers.is_empty();
        while self.servers.pop().is_some() {}
        any
    }

    async fn run_to_end(&mut self, jobs: &[WebJob<'a>]) -> Result<Vec<Observation>> {
        if jobs.iter().any(|job| matches!(job.check, Check::Page(_))) {
            self.pages.warm_up();
        }
        let failures = self.start_servers(jobs).await;
        let (config, redactor, running) = (self.config, &self.context.redactor, &self.servers);
        let servers_of = |job: &WebJob| -> Vec<&Running> {
            let needed = config.servers_for(job.check);
            running
                .iter()
                .filter(|server| needed.iter().any(|need| need.name == server.name))
                .collect()
        };
        let sites: Vec<Result<Site, Refusal>> =
            jobs.iter().map(|job| self.site_of(job.check, &failures)).collect();

        let page_jobs = jobs.iter().zip(&sites).filter_map(|(job, site)| match (job.check, site) {
            (Check::Page(page), Ok(site)) => Some(PageJob {
                page,
                site,
                artifacts: &job.artifacts,
                server_death: Box::pin(first_death(servers_of(job))),
            }),
            _ => None,
        });
        let mut captured = self.pages.run(page_jobs.collect()).await?.into_iter();

        // Requests go one by one, in the order declared: a later one may read what an earlier wrote.
        let mut observations = Vec::new();
        for (job, site) in jobs.iter().zip(&sites) {
            let refused = |refusal: &Refusal| (refusal.observation(redactor), redactor.clone());
            let servers = servers_of(job);
            let (mut observation, redactor) = match (job.check, site) {
                (_, Err(refusal)) => refused(refusal),
                (Check::Request(request), Ok(site)) => {
                    let sent = Box::pin(request::run(request, site, &job.artifacts, redactor));
                    match future::select(sent, Box::pin(first_death(servers.clone()))).await {
                        Either::Left((outcome, _)) => outcome?,
                        Either::Right((refusal, _)) => refused(&refusal),
                    }
                }
                _ => captured.next().expect("each page has an observation"),
            };
            if lost_connection(&observation)
                && let Ok(refusal) =
                    tokio::time::timeout(DEATH_NOTICE, first_death(servers.clone())).await
            {
                refusal.apply(&mut observation, &redactor);
            }
            observation.external = servers.iter().rev().find_map(|server| server.external());
            keep_logs(&servers, &job.artifacts, &redactor, &mut observation)?;
            observations.push(observation);
        }
        Ok(observations)
    }

    /// Returns why each server that is not up is not.
    async fn start_servers(&mut self, jobs: &[WebJob<'a>]) -> HashMap<&'a str, Refusal> {
        let timeouts = jobs.iter().map(|job| match job.check {
            Check::Page(page) => page.timeout().0,
            Check::Request(request) => request.timeout().0,
            Check::Gate(_) => Duration::ZERO,
        });
        let patience = (timeouts.max().unwrap_or_default() * 2).max(LEAST_START_TIME);
        let mut failures = HashMap::new();
        for job in jobs {
            for server in self.config.servers_for(job.check) {
                let name = server.name.as_str();
                if !failures.contains_key(name) && self.running(server).is_none() {
                    let replacement = self.replacements.get(name);
                    match Running::start(
                        server,
                        replacement,
                        &self.servers,
                        patience,
                        &self.context,
                    )
                    .await
                    {
                        Ok(running) => self.servers.push(running),
                        Err(refusal) => drop(failures.insert(name, refusal)),
                    }
                }
                if failures.contains_key(name) {
                    break;
                }
            }
        }
        failures
    }

    fn running(&self, server: &Server) -> Option<&Running> {
        self.servers.iter().find(|running| running.name == server.name)
    }

    fn site_of(&self, check: Check, failures: &HashMap<&str, Refusal>) -> Result<Site, Refusal> {
        let needed = self.config.servers_for(check);
        if let Some(refusal) = needed.iter().find_map(|server| failures.get(server.name.as_str())) {
            return Err(refusal.clone());
        }
        let own = self.config.server_of(check).and_then(|server| self.running(server));
        let started = self.servers.iter().map(|server| server.site.base.clone());
        let declared =
            self.config.servers.iter().filter_map(|server| Server::parse_url(server.url.as_ref()?));
        let site = own.expect("a server that did not fail is running").site.clone();
        Ok(Site { neighbours: started.chain(declared).collect(), ..site })
    }
}

async fn first_death(servers: Vec<&Running>) -> Refusal {
    if servers.is_empty() {
        return future::pending().await;
    }
    future::select_all(servers.into_iter().map(|server| Box::pin(server.death()))).await.0
}

fn lost_connection(observation: &Observation) -> bool {
    observation.status.is_failure()
        && matches!(
            observation.reason.as_deref(),
            Some(reason::BROWSER_ERROR | request::NO_RESPONSE)
        )
}

fn keep_logs(
    servers: &[&Running],
    folder: &Path,
    redactor: &Redactor,
    observation: &mut Observation,
) -> Result<()> {
    for (index, server) in servers.iter().enumerate() {
        let log = redactor.text(&server.log());
        if log.is_empty() {
            continue;
        }
        if observation.status != Status::Pass
            && observation.http_status.is_some_and(|status| status >= 500)
        {
            let lines = super::output::last_lines(&log);
            let lines: Vec<_> = lines.lines().map(|line| text::shorten(line, 300)).collect();
            let excerpt = observation.details.excerpt.get_or_insert_default();
            *excerpt = format!(
                "{excerpt}\nserver \"{}\":\n{}",
                server.name,
                text::printable(&lines.join("\n"))
            )
            .trim()
            .into();
        }
        let path =
            folder.join(format!("server-{}-{}.log", index + 1, text::file_stem(&server.name)));
        std::fs::write(&path, log).at("write", &path)?;
        observation.artifacts.push(Produced { role: role::LOG, path });
    }
    Ok(())
}

fn replacement<'a>(config: &'a Config, value: &str) -> Result<(&'a str, Url)> {
    let names: Vec<&str> = config.servers.iter().map(|server| server.name.as_str()).collect();
    let wrong = |cause: &str| {
        let hint = match names[..] {
            [] => "declare a [[server]], or leave the flag out".to_owned(),
            [_] => "write it like: --server-url http://localhost:3000".to_owned(),
            _ => format!(
                "write NAME=http://localhost:3000, where NAME is one of: {}",
                names.join(", ")
            ),
        };
        Error::usage("usage", format!("--server-url {value} {cause}"), hint)
    };
    let (name, address) =
        match (value.split_once('=').filter(|(name, _)| !name.contains("://")), &names[..]) {
            (Some((name, address)), _) => (names.iter().find(|known| **known == name), address),
            (None, [only]) => (Some(only), value),
            (None, _) => (None, value),
        };
    let name = name.ok_or_else(|| wrong("does not name a declared server"))?;
    Ok((name, Server::parse_url(address).ok_or_else(|| wrong("is not an HTTP address"))?))
}
