//! Reads a Makefile's plain rules, to find the target that runs the tests. `make -n` would tell
//! more, but it runs recipes that name `$(MAKE)`.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::LazyLock,
};

use itertools::Itertools;
use regex::{Captures, Regex};
use serde::Serialize;

use super::{
    folder::Folder,
    rewriting::{self, Purpose},
};
use crate::checks::gate::steps;

/// The likeliest come first.
const TEST_TARGETS: [&str; 10] = [
    "test",
    "check",
    "tests",
    "run-tests",
    "run_tests",
    "runtests",
    "unittest",
    "unit-test",
    "test-unit",
    "test-all",
];
/// Variables may refer to each other in a circle.
const MAX_DEPTH: usize = 4;
const MAX_BYTES: usize = 1 << 16;

static PATTERNS: LazyLock<[Regex; 4]> = LazyLock::new(|| {
    [
        r"^(?:export +)?(\w+) *[:?+]*= *(.*)",
        r"^([^\s:=#][^:=#]*)::?([^=;#]*)(?:;(.*)|#.*)?$",
        r"\$[({](\w+)[)}]",
        r"\s-o\s*([\w./-]+)(?:\s|$)",
    ]
    .map(|pattern| Regex::new(pattern).expect("the pattern is valid"))
});

#[derive(Default)]
pub struct Makefile {
    variables: BTreeMap<String, String>,
    rules: BTreeMap<String, Rule>,
}

#[derive(Default)]
struct Rule {
    prerequisites: Vec<String>,
    recipe: String,
}

/// The `make` of a preset.
#[derive(Default, Serialize)]
pub struct MakeFacts {
    test: String,
    doubt: String,
    has_lint: bool,
    lint_rewrites: bool,
    /// Ignore lines for the programs that the test target links.
    outputs: Vec<String>,
}

impl Makefile {
    pub fn read(folder: &Folder) -> Self {
        let file = folder.matching("{GNUmakefile,makefile,Makefile}").into_iter().next();
        let text = file.and_then(|file| folder.read(&file).ok()).unwrap_or_default();
        let ([assignment, rule, ..], mut makefile) = (&*PATTERNS, Self::default());
        let defaults = [("CC", "cc"), ("CXX", "c++"), ("RM", "rm"), ("MAKE", "make")];
        makefile.variables.extend(defaults.map(|(name, value)| (name.into(), value.into())));
        let mut targets = Vec::new();
        for line in text.replace("\\\n", " ").lines() {
            let mut command = line.strip_prefix('\t');
            if let Some(found) = assignment.captures(line) {
                makefile.variables.entry(found[1].into()).or_insert(found[2].into());
            } else if let Some(found) = rule.captures(line) {
                let words = |text| {
                    makefile.expanded(text).split_whitespace().map(String::from).collect_vec()
                };
                let prerequisites = words(&found[2]);
                (targets, command) = (words(&found[1]), found.get(3).map(|it| it.as_str()));
                for target in &targets {
                    let rule = makefile.rules.entry(target.clone()).or_default();
                    rule.prerequisites.extend(prerequisites.clone());
                }
            }
            for (target, command) in targets.iter().cartesian_product(command) {
                let line = command.trim_start_matches(['@', '-', '+', ' ', '\t']);
                let rule = makefile.rules.entry(target.clone()).or_default();
                rule.recipe += &(line.replace("$@", target) + "\n");
            }
        }
        makefile
    }

    pub fn facts(&self, folder: &Folder) -> MakeFacts {
        let lint = self.script("lint");
        let rewrites = |step| rewriting::read_only(step, Purpose::Check).is_some();
        let lint_rewrites = steps(&lint).iter().any(rewrites);
        let has_lint = self.rules.contains_key("lint");
        let mut facts = MakeFacts { has_lint, lint_rewrites, ..MakeFacts::default() };
        let Some(target) = self.test_target() else { return facts };
        let script = self.script(target);
        let programs = PATTERNS[3].captures_iter(&script).map(|found| found.extract::<1>().1[0]);
        let programs = programs.map(|path| path.trim_start_matches("./")).unique().collect_vec();
        // Make skips the recipe of a target that is a file, and up to date.
        let may_be_skipped = |name: &&str| {
            let is_phony = self.prerequisites(".PHONY").contains(&(*name).to_owned());
            let is_file = programs.contains(name) || folder.path.join(name).exists();
            !is_phony && is_file && runs_something(&self.recipe(name))
        };
        let always = if self.reached(target).iter().any(may_be_skipped) { " -B" } else { "" };
        facts.test = format!("make{always} {target}");
        if !runs_something(&script) && programs.contains(&target) {
            facts.test += &format!(" && ./{target}");
        }
        let reached = self.reached(target);
        let others = self.test_targets().filter(|other| !reached.contains(other));
        let others = others.map(|other| format!("`make {other}`")).join(", ");
        if !others.is_empty() {
            facts.doubt = format!("also seen: {others}");
        }
        let inside = programs.iter().filter(|path| !path.starts_with(['/', '.']));
        facts.outputs = inside.map(|path| format!("/{path}")).collect();
        facts
    }

    pub fn test_recipe(&self) -> String {
        self.test_target().map(|target| self.script(target)).unwrap_or_default()
    }

    fn test_targets(&self) -> impl Iterator<Item = &'static str> {
        TEST_TARGETS.into_iter().filter(|target| self.rules.contains_key(*target))
    }

    /// A target named `test` or `tests` often only builds them.
    fn test_target(&self) -> Option<&'static str> {
        self.test_targets().min_by_key(|target| !runs_something(&self.script(target)))
    }

    fn prerequisites(&self, target: &str) -> &[String] {
        self.rules.get(target).map_or(&[], |rule| &rule.prerequisites)
    }

    /// Lists the target, and all that it needs.
    fn reached<'a>(&'a self, target: &'a str) -> Vec<&'a str> {
        let (mut reached, mut known, mut next) = (vec![target], BTreeSet::from([target]), 0);
        while let Some(&name) = reached.get(next) {
            let needed = self.prerequisites(name).iter().map(String::as_str);
            reached.extend(needed.filter(|name| known.insert(name)));
            next += 1;
        }
        reached
    }

    fn recipe(&self, target: &str) -> String {
        self.rules.get(target).map(|rule| self.expanded(&rule.recipe)).unwrap_or_default()
    }

    fn script(&self, target: &str) -> String {
        self.reached(target).iter().rev().map(|name| self.recipe(name)).collect()
    }

    fn expanded(&self, text: &str) -> String {
        let value = |found: &Captures| {
            self.variables.get(&found[1]).cloned().unwrap_or_else(|| format!("${}", &found[1]))
        };
        let mut text = text.to_owned();
        for _ in 0..MAX_DEPTH {
            if text.len() < MAX_BYTES {
                text = PATTERNS[2].replace_all(&text, value).into_owned();
            }
        }
        text
    }
}

fn runs_something(script: &str) -> bool {
    !steps(script).iter().all(rewriting::runs_no_tests)
}
