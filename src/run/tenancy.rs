//! Which servers hold state that the rest of a round relies on, such as a schema or a login.

use std::collections::HashSet;

use crate::config::{Check, Config};

pub(super) struct Tenancy<'a> {
    config: &'a Config,
    unfinished: Vec<Check<'a>>,
    /// The servers that a gate has used in this round.
    of_gates: HashSet<&'a str>,
    /// The servers at which a check has signed in.
    of_sessions: HashSet<&'a str>,
}

impl<'a> Tenancy<'a> {
    pub fn new(config: &'a Config, round: impl Iterator<Item = Check<'a>>) -> Self {
        let (of_gates, of_sessions) = Default::default();
        Self { config, unfinished: round.collect(), of_gates, of_sessions }
    }

    pub fn begin(&mut self, check: Check<'a>) {
        let servers = self.servers_of(check);
        if matches!(check, Check::Gate(_)) {
            self.of_gates.extend(servers);
        } else if self.config.gives_session(check.name()) {
            self.of_sessions.extend(servers);
        }
    }

    pub fn finish(&mut self, name: &str) {
        self.unfinished.retain(|check| check.name() != name);
    }

    /// Lists the servers that must stay up while a gate runs, whether or not it needs them.
    pub fn kept(&self) -> Vec<&'a str> {
        let holds_state =
            |name: &&str| self.of_gates.contains(name) || self.of_sessions.contains(name);
        let needed = self.unfinished.iter().flat_map(|&check| self.servers_of(check));
        needed.filter(holds_state).collect()
    }

    /// Such servers end with the round, so that no pass rests on what an earlier one left behind.
    pub fn has_gates_state(&self) -> bool {
        !self.of_gates.is_empty()
    }

    /// Whether a check's pass still meets a need in the next round. A login does not, and neither
    /// does a migration whose database has ended.
    pub fn outlasts_round(&self, name: &str) -> bool {
        let mut servers = self.config.check(name).into_iter().flat_map(|it| self.servers_of(it));
        !self.config.gives_session(name) && !servers.any(|server| self.of_gates.contains(server))
    }

    fn servers_of(&self, check: Check) -> Vec<&'a str> {
        self.config.servers_for(check).into_iter().map(|server| server.name.as_str()).collect()
    }
}
