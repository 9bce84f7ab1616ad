//! Chooses the script for a gate, and the command that makes it run once, end, and rewrite no source.

use std::sync::LazyLock;

use itertools::Itertools;
use regex::Regex;
use serde::Serialize;

use super::{
    package::Package,
    scripts::{Call, EXPORT_PATH, Workspace},
};
use crate::model::text;

pub const LINT: [&str; 5] = ["lint", "lint:check", "lint:ci", "check:lint", "ci:lint"];
const TEST: [&str; 7] = ["test", "test:ci", "test:run", "test:unit", "tests", "unit", "spec"];

static PATTERNS: LazyLock<[Regex; 2]> = LazyLock::new(|| {
    let watch_flag = r" (?:--watch(?:All|-all)?(?:=true)?)( |$)|\b(mocha|ava|tsc)\b([^&|;]*) -w\b";
    // These run the same tests in another way.
    let variant = r"watch|cov|debug|update|snap|\b(ci|ui|dev|run|only|travis)\b";
    [watch_flag, variant].map(|pattern| Regex::new(pattern).expect("the pattern is valid"))
});

#[derive(Default, Serialize)]
pub struct Script {
    pub run: String,
    doubt: Vec<String>,
}

pub struct Chooser<'a> {
    pub workspace: &'a Workspace,
    /// The names of the scripts that the project's CI runs.
    pub in_ci: Vec<String>,
    /// A script that only lints or builds won't do.
    pub wants_tests: bool,
}

impl Chooser<'_> {
    /// Falls back on any script that is named like a test's, first those that CI runs.
    pub fn test(&self) -> Script {
        let top = &self.workspace.top;
        let others =
            top.script_names().filter(|it| it.starts_with("test") && !PATTERNS[1].is_match(it));
        let others = others.filter(|name| !self.workspace.runs_no_tests(Call::new(top, name)));
        let others =
            others.sorted_by_key(|name| !self.in_ci.iter().any(|it| it == name)).collect_vec();
        let names = match self.script(&TEST).run.is_empty() {
            true => &others[..],
            false => &TEST[..],
        };
        let mut script = self.script(names);
        let chosen =
            self.choose(top, names).map(|name| self.workspace.reached(Call::new(top, name)));
        let is_run = |name: &&&str| chosen.iter().flatten().any(|call| call.name == **name);
        let unrun =
            others.iter().filter(|name| !is_run(name)).map(|it| format!("`{it}`")).collect_vec();
        if !unrun.is_empty() {
            script
                .doubt
                .push(format!("also seen in package.json: {}", text::join_truncated(&unrun, 4)));
        }
        script
    }

    /// Takes the top package's script, or else those of the members.
    pub fn script(&self, names: &[&str]) -> Script {
        let Workspace { top, members, .. } = self.workspace;
        let of = |package| Some(Call::new(package, self.choose(package, names)?));
        let calls =
            of(top).map_or_else(|| members.iter().filter_map(of).collect(), |own| vec![own]);
        let rewriting = calls.iter().find(|call| self.workspace.rewrites((*call).clone()));
        let doubt = rewriting.map(|call| {
            format!(
                "the script `{}` is spelled out, without what rewrites files or needs the network",
                call.name
            )
        });
        Script {
            doubt: doubt.into_iter().collect(),
            run: match &calls[..] {
                [own] if own.package.folder.is_empty() => self.command(own),
                [] => String::new(),
                _ => self.in_members(&calls),
            },
        }
    }

    /// Gives the first of these scripts that does some work, preferring one that ends. Of a linter's,
    /// it prefers one that only checks.
    fn choose<'n>(&self, package: &Package, names: &[&'n str]) -> Option<&'n str> {
        let scripts = names.iter().filter_map(|name| Some((*name, package.script(name)?)));
        let usable = scripts.filter(|(name, script)| {
            let call = Call::new(package, name);
            let is_idle =
                is_placeholder(script) || is_placeholder(&self.workspace.read_only(&call));
            !(is_idle
                || script.contains("nodemon")
                || (self.wants_tests && self.workspace.runs_no_tests(call)))
        });
        let rewrites =
            |name| LINT.contains(&name) && self.workspace.rewrites(Call::new(package, name));
        usable.min_by_key(|(name, script)| (watches(script), rewrites(name))).map(|(name, _)| name)
    }

    fn command(&self, call: &Call) -> String {
        let (manager, name) = (&self.workspace.manager, &call.name);
        // No flag takes some of these back, so the script is spelled out without them.
        let spelled = |script: &str| {
            format!("{EXPORT_PATH} && {}", PATTERNS[0].replace_all(script, "$1$2$3"))
        };
        let script = call.package.script(name).unwrap_or_default();
        let last = script.rsplit(['&', ';', '|']).next().unwrap_or(script);
        let runs = |program| last.split_whitespace().any(|word| word == program);
        match watches(script) {
            _ if self.workspace.rewrites(call.clone()) => spelled(&self.workspace.read_only(call)),
            false => manager.run(name, ""),
            true if runs("vitest") => manager.run(name, "--run"),
            true if runs("ng") => manager.run(name, "--watch=false"),
            true if runs("jest") || runs("react-scripts") => {
                manager.run(name, "--watch=false --watchAll=false")
            }
            true => spelled(script),
        }
    }

    /// The manager's own loop also covers packages added later, but only a list can leave out a
    /// placeholder or stop a watcher.
    fn in_members(&self, calls: &[Call]) -> String {
        let (Workspace { manager, members, .. }, name) = (self.workspace, &calls[0].name);
        let commands = calls.iter().map(|call| self.command(call)).collect_vec();
        let is_plain = commands.iter().all(|command| *command == manager.run(name, ""))
            && members.iter().filter(|it| it.script(name).is_some()).count() == calls.len();
        if let Some(all) = manager.in_all_workspaces.as_ref().filter(|_| is_plain) {
            return all.replace("SCRIPT", name);
        }
        let each = calls.iter().zip(&commands).map(|(call, command)| {
            format!("(cd {} && {command})", text::command_line(&[&call.package.folder]))
        });
        // The programs that members share are installed at the top.
        let export =
            commands.iter().any(|it| it.starts_with(EXPORT_PATH)).then(|| EXPORT_PATH.into());
        export.into_iter().chain(each).join(" && ")
    }
}

/// Knows npm's `echo "Error: no test specified" && exit 1`, and its relatives.
fn is_placeholder(script: &str) -> bool {
    let programs = script.split(['&', ';']).filter_map(|command| command.split_whitespace().next());
    programs.into_iter().all(|program| ["echo", "exit", "true", ":"].contains(&program))
}

/// Plain `vitest` and `react-scripts test` end by themselves, since gates run with `CI=true`.
fn watches(script: &str) -> bool {
    PATTERNS[0].is_match(script)
        || ["vitest watch", "vitest dev", "vitest -w"].iter().any(|form| script.contains(form))
        || script.ends_with("ng test")
}
