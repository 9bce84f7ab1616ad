//! What gates, pages and requests have in common, and their stored declarations.

use serde::Serialize;
use serde_json::Value;

use super::{Config, Gate, Page, Request, Server};
use crate::model::{CheckKind, Declaration, Policy, Settings};

/// Defines a check's table: the keys that every check has, then its own. A macro, because serde
/// can't both flatten a struct and refuse unknown keys.
macro_rules! check_table {
    ($(#[$meta:meta])* pub struct $name:ident { $($own:tt)* }) => {
        $(#[$meta])*
        #[derive(Clone, Debug, serde::Deserialize, serde::Serialize, schemars::JsonSchema)]
        #[serde(deny_unknown_fields)]
        pub struct $name {
            /// Unique among all checks.
            pub name: String,
            /// Checks that must have passed in the same invocation before this one runs.
            #[serde(default)]
            pub needs: $crate::config::Texts,
            /// Globs that narrow this check's content. `harness.toml` always counts.
            #[serde(default)]
            pub inputs: $crate::config::Texts,
            /// Replaces the top-level `stable_passes` for this check.
            #[schemars(range(min = 1))]
            pub stable_passes: Option<u32>,
            $($own)*
        }
    };
}
pub(super) use check_table;

/// These may hold secrets, so a declaration keeps only their digests.
const DIGESTED: [&str; 4] = ["env", "headers", "body", "steps"];

#[derive(Clone, Copy, Debug)]
pub enum Check<'a> {
    Gate(&'a Gate),
    Page(&'a Page),
    Request(&'a Request),
}

macro_rules! of_any {
    ($check:expr, $table:ident => $value:expr) => {
        match $check {
            Check::Gate($table) => $value,
            Check::Page($table) => $value,
            Check::Request($table) => $value,
        }
    };
}

impl<'a> Check<'a> {
    pub fn name(self) -> &'a str {
        of_any!(self, table => &table.name)
    }

    pub fn inputs(self) -> &'a [String] {
        of_any!(self, table => &table.inputs)
    }

    pub(super) fn own_needs(self) -> &'a [String] {
        of_any!(self, table => &table.needs)
    }

    pub(super) fn own_stable_passes(self) -> Option<u32> {
        of_any!(self, table => table.stable_passes)
    }

    pub(super) fn server_name(self) -> Option<&'a str> {
        match self {
            Self::Gate(_) => None,
            Self::Page(page) => page.server.as_deref(),
            Self::Request(request) => request.server.as_deref(),
        }
    }

    pub fn kind(self) -> CheckKind {
        match self {
            Self::Gate(_) => CheckKind::Gate,
            Self::Page(_) => CheckKind::Page,
            Self::Request(_) => CheckKind::Request,
        }
    }
}

impl Config {
    /// In the order declared, gates first.
    pub fn checks(&self) -> impl Iterator<Item = Check<'_>> {
        let gates = self.gates.iter().map(Check::Gate);
        gates
            .chain(self.pages.iter().map(Check::Page))
            .chain(self.requests.iter().map(Check::Request))
    }

    pub fn check(&self, name: &str) -> Option<Check<'_>> {
        self.checks().find(|check| check.name() == name)
    }

    /// The server that a page or request names, or else the only one.
    pub fn server_of(&self, check: Check) -> Option<&Server> {
        match (check, check.server_name(), &self.servers[..]) {
            (Check::Gate(_), ..) => None,
            (_, Some(name), servers) => servers.iter().find(|server| server.name == name),
            (_, None, [only]) => Some(only),
            _ => None,
        }
    }

    /// The servers that must be up for a check: its own, and those that it needs, in turn.
    pub fn servers_for(&self, check: Check) -> Vec<&Server> {
        let named = |name: &String| {
            self.servers.iter().find(|server| server.name == *name && self.check(name).is_none())
        };
        let mut found: Vec<&Server> = Vec::new();
        let mut pending: Vec<&Server> =
            check.own_needs().iter().filter_map(named).chain(self.server_of(check)).collect();
        while let Some(server) = pending.pop() {
            if !found.iter().any(|known| known.name == server.name) {
                found.insert(0, server);
                pending.extend(server.needs.iter().filter_map(named));
            }
        }
        found
    }

    /// The checks that must pass first: its own `needs` and those of its servers.
    pub fn needs_of<'a>(&'a self, check: Check<'a>) -> Vec<&'a str> {
        let of_servers = self.servers_for(check).into_iter().flat_map(|server| server.needs.iter());
        let names = check.own_needs().iter().chain(of_servers).map(String::as_str);
        names.filter(|name| self.check(name).is_some()).collect()
    }

    /// `mask` hides credentials that were written into the config itself.
    pub fn policy(&self, mask: &dyn Fn(&str) -> String) -> Policy {
        let declare = |check: Check| {
            let mut settings = of_any!(check, table => settings(table, mask));
            settings.retain(|key, _| key != "name" && key != "stable_passes");
            if let Some(server) = self.server_of(check) {
                settings.insert("server".into(), server.name.clone().into());
            }
            Declaration {
                name: check.name().to_owned(),
                kind: check.kind(),
                stable_passes: check.own_stable_passes().unwrap_or(self.stable_passes),
                settings,
            }
        };
        Policy {
            ignore: self.ignore.to_vec(),
            rewrites: self.rewrites.to_vec(),
            checks: self.checks().map(declare).collect(),
            servers: self.servers.iter().map(|server| settings(server, mask)).collect(),
        }
    }
}

fn settings(table: &impl Serialize, mask: &dyn Fn(&str) -> String) -> Settings {
    let Ok(Value::Object(mut settings)) = serde_json::to_value(table) else {
        return Settings::new();
    };
    drop_unset(&mut settings);
    for (key, value) in &mut settings {
        if DIGESTED.contains(&key.as_str()) {
            digest_items(value);
        } else if key != "name" {
            mask_texts(value, mask);
        }
    }
    settings
}

fn drop_unset(settings: &mut Settings) {
    settings.retain(|_, value| match value {
        Value::Null | Value::Bool(false) => false,
        Value::Array(items) => !items.is_empty(),
        Value::Object(entries) => !entries.is_empty(),
        _ => true,
    });
}

/// Item by item, so that an added step can be told from a changed one.
fn digest_items(value: &mut Value) {
    let digest = |item: &mut Value| {
        if let Value::Object(entries) = item {
            drop_unset(entries);
            entries.sort_keys();
        }
        *item = format!("blake3:{}", blake3::hash(item.to_string().as_bytes())).into();
    };
    match value {
        Value::Array(items) => items.iter_mut().for_each(digest),
        Value::Object(entries) => entries.values_mut().for_each(digest),
        other => digest(other),
    }
}

fn mask_texts(value: &mut Value, mask: &dyn Fn(&str) -> String) {
    match value {
        Value::String(text) => *text = mask(text),
        Value::Array(items) => items.iter_mut().for_each(|item| mask_texts(item, mask)),
        Value::Object(entries) => entries.values_mut().for_each(|item| mask_texts(item, mask)),
        _ => {}
    }
}
