//! The rules that a well-typed config can still break.

use std::collections::HashSet;

use super::{Check, Config, Globs};
use crate::model::text;

const MAX_CHECKS: usize = 1000;
const MAX_NAME_CHARS: usize = 100;

/// A broken rule, and where to find it in the file.
pub(super) struct Fault {
    pub table: Option<(&'static str, usize)>,
    pub key: &'static str,
    pub message: String,
    pub hint: String,
}

impl Fault {
    pub fn new(key: &'static str, message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self { table: None, key, message: message.into(), hint: hint.into() }
    }

    fn within(table: &'static str, index: usize) -> impl Fn(Self) -> Self {
        move |fault| Self { table: Some((table, index)), ..fault }
    }

    pub fn in_globs(key: &'static str, globs: &[String]) -> Result<(), Self> {
        for glob in globs {
            let cause = match glob.trim() {
                "" => Some("it is empty".to_owned()),
                negated if negated.starts_with('!') => Some("`!` is not supported".to_owned()),
                _ => Globs::of_files("", std::slice::from_ref(glob)).err(),
            };
            if let Some(cause) = cause {
                let message = format!("\"{glob}\" in `{key}` is not a glob: {cause}");
                return Err(Self::new(
                    key,
                    message,
                    "write it with forward slashes, like \"docs/**\" or \"*.md\"",
                ));
            }
        }
        Ok(())
    }

    pub fn in_count(key: &'static str, count: u32) -> Result<(), Self> {
        match count {
            0 => Err(Self::new(
                key,
                format!("`{key}` is 0, and it must be at least 1"),
                format!("write: {key} = 1"),
            )),
            _ => Ok(()),
        }
    }

    fn unknown_name<'a>(
        key: &'static str,
        name: &str,
        known: impl Iterator<Item = &'a str>,
    ) -> Self {
        let hint = text::nearest(name, known)
            .map_or("declare it, or remove it here".to_owned(), |nearest| {
                format!("the nearest name is \"{nearest}\"")
            });
        Self::new(key, format!("`{key}` names \"{name}\", which is not declared"), hint)
    }
}

impl Config {
    pub(super) fn validate(&self) -> Result<(), Fault> {
        Fault::in_count("stable_passes", self.stable_passes)?;
        Fault::in_globs("ignore", &self.ignore)?;
        Fault::in_globs("rewrites", &self.rewrites)?;
        self.feature.validate().map_err(Fault::within("feature", 0))?;
        if self.checks().next().is_none() {
            return Err(Fault::new(
                "gate",
                "it declares no checks",
                "add a [[gate]] with a `name` and a `run` command",
            ));
        }
        if self.checks().count() + self.servers.len() > MAX_CHECKS {
            let message =
                format!("it declares more than the limit of {MAX_CHECKS} checks and servers");
            return Err(Fault::new(
                "gate",
                message,
                "split the project into several roots, each with its own harness.toml",
            ));
        }
        let mut names = HashSet::new();
        for (index, server) in self.servers.iter().enumerate() {
            let all = validate_name(&server.name, &mut names)
                .and_then(|()| self.validate_needs(&server.needs))
                .and_then(|()| server.validate());
            all.map_err(Fault::within("server", index))?;
        }
        names.clear();
        for (check, table, index) in self.placed_checks() {
            validate_name(check.name(), &mut names)
                .and_then(|()| self.validate_check(check))
                .map_err(Fault::within(table, index))?;
        }
        self.refuse_cycles()
    }

    fn placed_checks(&self) -> impl Iterator<Item = (Check<'_>, &'static str, usize)> {
        self.checks().enumerate().map(|(position, check)| match check {
            Check::Gate(_) => (check, "gate", position),
            Check::Page(_) => (check, "page", position - self.gates.len()),
            Check::Request(_) => (check, "request", position - self.gates.len() - self.pages.len()),
        })
    }

    fn validate_check(&self, check: Check) -> Result<(), Fault> {
        Fault::in_count("stable_passes", check.own_stable_passes().unwrap_or(1))?;
        Fault::in_globs("inputs", check.inputs())?;
        self.validate_needs(check.own_needs())?;
        match check {
            Check::Gate(gate) if !self.servers_for(check).is_empty() => Err(Fault::new(
                "needs",
                format!(
                    "gate \"{}\" needs a server, and servers run only for pages and requests",
                    gate.name
                ),
                "start the server from the gate's own command",
            )),
            Check::Gate(gate) => gate.validate(),
            Check::Page(page) => page.validate().and_then(|()| self.validate_server_of(check)),
            Check::Request(request) => {
                request.validate().and_then(|()| self.validate_server_of(check))
            }
        }
    }

    fn validate_needs(&self, needs: &[String]) -> Result<(), Fault> {
        let names = || {
            self.checks()
                .map(Check::name)
                .chain(self.servers.iter().map(|server| server.name.as_str()))
        };
        match needs.iter().find(|need| !names().any(|name| name == *need)) {
            Some(need) => Err(Fault::unknown_name("needs", need, names())),
            None => Ok(()),
        }
    }

    fn validate_server_of(&self, check: Check) -> Result<(), Fault> {
        if self.server_of(check).is_some() {
            return Ok(());
        }
        let message = format!("{} \"{}\" has no server", check.kind(), check.name());
        Err(match (check.server_name(), self.servers.first()) {
            (Some(name), _) => Fault::unknown_name(
                "server",
                name,
                self.servers.iter().map(|server| server.name.as_str()),
            ),
            (None, Some(first)) => Fault::new(
                "server",
                message,
                format!("there are several, so name one: server = \"{}\"", first.name),
            ),
            (None, None) => Fault::new(
                "server",
                message,
                "add a [[server]] with a `name` and one of `run`, `static` or `url`",
            ),
        })
    }

    /// Peels off the checks whose needs can be met. Any that remain wait on a cycle.
    fn refuse_cycles(&self) -> Result<(), Fault> {
        let mut waiting: Vec<_> =
            self.placed_checks().map(|placed| (placed, self.needs_of(placed.0))).collect();
        let mut ready = HashSet::new();
        while let Some(position) =
            waiting.iter().position(|(_, needs)| needs.iter().all(|need| ready.contains(need)))
        {
            let ((check, ..), _) = waiting.remove(position);
            ready.insert(check.name());
        }
        let Some(((_, table, index), _)) = waiting.first() else {
            return Ok(());
        };
        let names: Vec<&str> = waiting.iter().map(|((check, ..), _)| check.name()).collect();
        let message =
            format!("`needs` has a cycle, so these could never run: {}", text::some_of(&names, 8));
        Err(Fault::within(table, *index)(Fault::new(
            "needs",
            message,
            "remove one of the needs in the cycle",
        )))
    }
}

fn validate_name<'a>(name: &'a str, taken: &mut HashSet<&'a str>) -> Result<(), Fault> {
    if name.trim().is_empty()
        || name.chars().any(char::is_control)
        || name.chars().count() > MAX_NAME_CHARS
    {
        let message = format!("a name must be one line of 1 to {MAX_NAME_CHARS} characters");
        return Err(Fault::new("name", message, "write a short one, such as: name = \"unit\""));
    }
    if !taken.insert(name) {
        return Err(Fault::new(
            "name",
            format!("the name \"{name}\" is used twice"),
            "give each its own name",
        ));
    }
    Ok(())
}
