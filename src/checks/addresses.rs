//! The variables that tell a gate or a server where the servers that it needs are.

use std::{collections::BTreeMap, sync::LazyLock};

use regex::{Captures, Regex};
use url::Url;

type Table = BTreeMap<String, String>;

static REFERENCE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\$\{(HARNESS_[A-Z0-9_]+)\}|\$(HARNESS_[A-Z0-9_]+)").expect("the pattern is valid")
});

#[derive(Default)]
pub struct Addresses(Table);

impl Addresses {
    pub fn add(&mut self, server: &str, address: &Url) {
        let name = server.to_uppercase().replace(|c: char| !c.is_ascii_alphanumeric(), "_");
        let url = address.as_str().trim_end_matches('/');
        let port = address.port_or_known_default().unwrap_or_default();
        self.0.extend([
            (format!("HARNESS_{name}_URL"), url.to_owned()),
            (format!("HARNESS_{name}_PORT"), port.to_string()),
            (format!("HARNESS_URL_{name}"), url.to_owned()),
        ]);
    }

    /// Gives a command's variables: these addresses over `weaker`, and its own `env` over both.
    /// A value may name an address, as in `DATABASE_URL = "$HARNESS_DB_URL"`.
    pub fn merge(&self, weaker: Table, own: &Table) -> Table {
        let all = weaker.iter().chain(&self.0).chain(own);
        all.map(|(name, value)| (name.clone(), self.fill_in(value))).collect()
    }

    fn fill_in(&self, value: &str) -> String {
        let address = |found: &Captures| {
            let name = found.get(1).or(found.get(2)).map_or("", |name| name.as_str());
            self.0.get(name).cloned().unwrap_or_else(|| found[0].to_owned())
        };
        if self.0.is_empty() { value.into() } else { REFERENCE.replace_all(value, address).into() }
    }
}
