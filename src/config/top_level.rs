//! The whole of `harness.toml`, and how its checks and servers depend on each other.

use serde::Deserialize;

use super::{
    check::Check,
    declaration,
    fault::{Validity, validate_cap, validate_count, validate_globs},
    feature::{ClarifySettings, FeatureSettings},
    gate::Gate,
    page::Page,
    parse,
    proof::Proof,
    request::Request,
    server::Server,
    validate,
    values::Texts,
    web,
};
use crate::model::{Policy, Result};

/// The checks that must pass before work on this project is called done.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[cfg_attr(test, schemars(title = "harness.toml"))]
pub struct Config {
    /// The version of this file's format. It is 1.
    #[serde(rename = "version")]
    _version: Option<u32>,
    /// Consecutive passes that each check needs on the same content.
    #[serde(default = "default_stable_passes")]
    #[cfg_attr(test, schemars(range(min = 1)))]
    pub stable_passes: u32,
    /// Failures never raise a check's required passes past this. The default is 4 × `stable_passes`.
    #[cfg_attr(test, schemars(range(min = 1)))]
    pub max_passes: Option<u32>,
    /// Globs of files that are not content, beyond what git ignores.
    #[serde(default)]
    pub ignore: Texts,
    /// Globs of files that any check may change and put back.
    #[serde(default)]
    pub rewrites: Texts,
    /// Files of `NAME=value` lines, for gates, servers and `${NAME}`. A later one wins.
    #[serde(default)]
    pub env_file: Texts,
    /// Old artifacts are pruned once they take more than this many MiB. 0 turns that off.
    #[serde(default = "default_max_evidence_mib")]
    pub max_evidence_mib: u32,
    /// Commands that must pass.
    #[serde(default, rename = "gate")]
    pub gates: Vec<Gate>,
    /// Servers that pages and requests talk to, or that gates need.
    #[serde(default, rename = "server")]
    pub servers: Vec<Server>,
    /// Pages that must render in a real browser.
    #[serde(default, rename = "page")]
    pub pages: Vec<Page>,
    /// HTTP requests that must get the expected response.
    #[serde(default, rename = "request")]
    pub requests: Vec<Request>,
    pub proof: Option<Proof>,
    #[serde(default)]
    pub clarify: ClarifySettings,
    #[serde(default)]
    pub feature: FeatureSettings,
}

impl Config {
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        parse::from_bytes(bytes, Self::validate)
    }

    pub(super) fn validate(&self) -> Validity {
        validate_count("stable_passes", self.stable_passes)?;
        validate_cap(self.max_passes, self.stable_passes)?;
        validate_globs("ignore", &self.ignore)?;
        validate_globs("rewrites", &self.rewrites)?;
        web::validate_filled("env_file", &self.env_file)?;
        self.feature.validate().map_err(|fault| fault.within("feature", 0))?;
        let of_proof = self.proof.iter().try_for_each(|proof| proof.validate(&self.gates));
        of_proof.map_err(|fault| fault.within("proof", 0))?;
        let checks: Vec<Check> = self.checks().collect();
        validate::tables(&checks, &self.servers, self.stable_passes)?;
        validate::no_cycle(&checks, checks.iter().map(|check| self.needs_of(*check)).collect())
    }

    /// Lists the gates, the pages and then the requests, each in the order declared.
    pub fn checks(&self) -> impl Iterator<Item = Check<'_>> {
        let gates = self.gates.iter().map(Check::Gate);
        let pages = self.pages.iter().map(Check::Page);
        gates.chain(pages).chain(self.requests.iter().map(Check::Request))
    }

    pub fn check(&self, name: &str) -> Option<Check<'_>> {
        self.checks().find(|check| check.name() == name)
    }

    pub fn server_of(&self, check: Check) -> Option<&Server> {
        check.server_among(&self.servers)
    }

    /// Lists the servers that must be up for a check, each after those that it needs.
    pub fn servers_for(&self, check: Check) -> Vec<&Server> {
        let needed = self.servers_among(check.own_needs()).chain(self.server_of(check));
        let (mut entered, mut ordered) = (Vec::new(), Vec::new());
        needed.for_each(|server| self.order_servers(server, &mut entered, &mut ordered));
        ordered
    }

    /// Servers may need each other, so none is entered twice.
    fn order_servers<'a>(
        &'a self,
        server: &'a Server,
        entered: &mut Vec<&'a str>,
        ordered: &mut Vec<&'a Server>,
    ) {
        if !entered.contains(&server.name.as_str()) {
            entered.push(&server.name);
            self.servers_among(&server.needs)
                .for_each(|need| self.order_servers(need, entered, ordered));
            ordered.push(server);
        }
    }

    /// A name that a check has too means the check.
    fn servers_among(&self, needs: &[String]) -> impl Iterator<Item = &Server> {
        let names = needs.iter().filter(|name| self.check(name).is_none());
        names.filter_map(|name| self.servers.iter().find(|server| server.name == *name))
    }

    /// Whether another check names this one as its `session`.
    pub fn gives_session(&self, name: &str) -> bool {
        self.checks().any(|check| check.session() == Some(name))
    }

    /// Lists the checks that must pass first: its own `needs`, its servers' and its `session`.
    pub fn needs_of<'a>(&'a self, check: Check<'a>) -> Vec<&'a str> {
        let of_servers = self.servers_for(check).into_iter().flat_map(|server| server.needs.iter());
        let names = check.own_needs().iter().chain(of_servers).map(String::as_str);
        names.chain(check.session()).filter(|name| self.check(name).is_some()).collect()
    }

    /// Adds to these checks all that they need, however indirectly, and that is still lacking.
    pub fn with_needs<'a>(
        &'a self,
        mut names: Vec<&'a str>,
        is_lacking: impl Fn(&str) -> bool,
    ) -> Vec<&'a str> {
        let mut next = 0;
        while let Some(check) = names.get(next).and_then(|name| self.check(name)) {
            for need in self.needs_of(check) {
                if is_lacking(need) && !names.contains(&need) {
                    names.push(need);
                }
            }
            next += 1;
        }
        names
    }

    /// Lists the shell commands of all gates and servers.
    pub fn commands(&self) -> impl Iterator<Item = &str> {
        let of_gates = self.gates.iter().flat_map(|it| it.precondition.iter().chain(it.run.iter()));
        of_gates.chain(self.servers.iter().flat_map(|it| it.run.iter())).map(String::as_str)
    }

    /// `mask` hides credentials that were written into the config itself.
    pub fn policy(&self, mask: &dyn Fn(&str) -> String) -> Policy {
        let Self { stable_passes, max_passes, .. } = *self;
        let defaults = declaration::Defaults { stable_passes, max_passes };
        let declare = |it| declaration::of(it, self.server_of(it), defaults, mask);
        Policy {
            ignore: self.ignore.to_vec(),
            rewrites: self.rewrites.to_vec(),
            env_file: self.env_file.to_vec(),
            checks: self.checks().map(declare).collect(),
            servers: self.servers.iter().map(|it| declaration::settings(it, mask)).collect(),
            proof: self.proof.as_ref().map(|it| declaration::settings(it, mask)),
        }
    }
}

impl Default for Config {
    /// This has no checks, so it serves only to open a repository before its config is known.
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
