//! The declared servers: which are up, and which of them a check talks to.

mod address;
mod files;
mod launch;
mod port;
mod ready;
mod running;

use std::{collections::HashMap, time::Duration};

use futures::future;
pub use running::RunningServer;
use url::Url;

use super::{addresses::Addresses, context::Context, failure::Failure, site::Site};
use crate::{
    config::{Check, Config, Server, Timeout, parse_address},
    model::Result,
};

const LEAST_START_TIME: Duration = Duration::from_secs(15);
/// A gate's own timeout is for a whole suite, and says nothing of its servers.
const START_TIME_FOR_GATE: Duration = Duration::from_secs(60);

pub struct Servers<'a> {
    config: &'a Config,
    /// These addresses come from `--server-url`, and stand in for the servers so named.
    replacements: HashMap<&'a str, Url>,
    running: Vec<RunningServer>,
    /// A server that did not come up is not waited for again.
    down: HashMap<&'a str, Down>,
}

struct Down {
    failure: Failure,
    log: String,
}

impl<'a> Servers<'a> {
    pub fn new(config: &'a Config, context: &Context) -> Result<Self> {
        let mut replacements = HashMap::new();
        for value in &context.server_urls {
            let (server, url) = address::replacement(config, value)?;
            // A database serves a scratch copy as well, but an app would run the checkout's code.
            if context.copy.is_none() || server.is_tcp() {
                replacements.insert(server.name.as_str(), url);
            }
        }
        Ok(Self { config, replacements, running: Vec::new(), down: HashMap::new() })
    }

    /// Starts what the checks need and is not up yet.
    pub async fn start_for(&mut self, checks: &[Check<'_>], context: &Context) {
        let timeouts = checks.iter().map(|check| match check {
            Check::Page(page) => page.timeout().0 * 2,
            Check::Request(request) => request.timeout().0 * 2,
            Check::Gate(_) => START_TIME_FOR_GATE,
        });
        let default_timeout = Timeout(timeouts.fold(LEAST_START_TIME, Duration::max));
        for &check in checks {
            for server in self.config.servers_for(check) {
                let name = server.name.as_str();
                if !self.down.contains_key(name) && self.find(server).is_none() {
                    let timeout = server.timeout.unwrap_or(default_timeout);
                    match self.start(server, timeout, context).await {
                        Ok(running) => self.running.push(running),
                        Err(down) => drop(self.down.insert(name, down)),
                    }
                }
                // The servers after this one may need it.
                if self.down.contains_key(name) {
                    break;
                }
            }
        }
    }

    async fn start(
        &self,
        server: &Server,
        timeout: Timeout,
        context: &Context,
    ) -> Result<RunningServer, Down> {
        let (url, addresses) = (self.replacements.get(&*server.name), addresses(&self.running));
        let started = RunningServer::start(server, url, &addresses, context).await;
        let mut running = started.map_err(|failure| Down { failure, log: String::new() })?;
        match running.await_ready(server, timeout).await {
            Ok(()) => Ok(running),
            Err(failure) => Err(Down { failure, log: running.log() }),
        }
    }

    /// Gives the running servers that the check needs, each after those that it needs.
    pub fn of(&self, check: Check) -> Vec<&RunningServer> {
        self.config.servers_for(check).into_iter().filter_map(|server| self.find(server)).collect()
    }

    /// Says why one of the check's servers did not come up.
    pub fn failure_of(&self, check: Check) -> Option<Failure> {
        let mut needed = self.config.servers_for(check).into_iter();
        needed.find_map(|server| Some(self.down.get(&*server.name)?.failure.clone()))
    }

    /// Gives the name and the masked output of each of the check's servers, up or not.
    pub fn logs_of(&self, check: Check) -> Vec<(&'a str, String)> {
        let log = |server: &Server| match self.down.get(&*server.name) {
            Some(down) => Some(down.log.clone()),
            None => self.find(server).map(RunningServer::log),
        };
        let needed = self.config.servers_for(check).into_iter();
        needed.filter_map(|server| Some((server.name.as_str(), log(server)?))).collect()
    }

    /// Gives the site of a page or a request, once its servers have been started.
    pub fn site_of(&self, check: Check) -> Result<Site, Failure> {
        self.failure_of(check).map_or(Ok(()), Err)?;
        let own = self.config.server_of(check).and_then(|server| self.find(server));
        let started = self.running.iter().map(|server| server.site.base.clone());
        let declared = self.config.servers.iter().filter_map(|server| server.url.as_deref());
        let neighbours = started.chain(declared.filter_map(parse_address)).collect();
        Ok(Site { neighbours, ..own.expect("a server that did not fail is running").site.clone() })
    }

    /// Ends the other servers, the newest first, and says whether there was any.
    pub fn stop_except(&mut self, kept: &[&str]) -> bool {
        let count = self.running.len();
        while let Some(newest) = self.running.iter().rposition(|it| !kept.contains(&&*it.name)) {
            self.running.remove(newest);
        }
        self.running.len() < count
    }

    pub fn reset(&mut self) {
        self.stop_except(&[]);
        self.down.clear();
    }

    fn find(&self, server: &Server) -> Option<&RunningServer> {
        self.running.iter().find(|running| running.name == server.name)
    }
}

impl Drop for Servers<'_> {
    /// An app must go before the database that it holds connections to.
    fn drop(&mut self) {
        self.stop_except(&[]);
    }
}

pub fn addresses<'s>(servers: impl IntoIterator<Item = &'s RunningServer>) -> Addresses {
    let mut addresses = Addresses::default();
    servers.into_iter().for_each(|server| addresses.add(&server.name, &server.site.base));
    addresses
}

/// Completes when one of the servers has died.
pub async fn first_death(servers: Vec<&RunningServer>) -> Failure {
    if servers.is_empty() {
        return future::pending().await;
    }
    future::select_all(servers.into_iter().map(|server| Box::pin(server.death()))).await.0
}
