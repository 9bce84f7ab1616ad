//! Which checks bear on a statement. That follows from their names, commands and counts.

use itertools::Itertools;

use super::{
    checked::Subject, class::Class, lexicon::WORDS, reading::tool_name, statement::Target,
};
use crate::model::{CheckKind, CheckReport};

/// What a check is for.
#[derive(Default)]
pub struct Role {
    /// The topics that its name gives.
    named: Vec<Subject>,
    topics: Vec<Subject>,
    tools: Vec<(Subject, String)>,
    suites: Vec<Class>,
    compiles: bool,
    is_gate: bool,
}

pub struct Bearing {
    /// An index into the assessment's checks.
    pub check: usize,
    /// Whether it does other work too, so that its failure need not be the subject's.
    pub is_shared: bool,
}

impl Role {
    pub fn of(check: &CheckReport) -> Self {
        let mut role = Self { is_gate: check.kind == CheckKind::Gate, ..Self::default() };
        if !role.is_gate {
            return role;
        }
        for (_, classes) in phrases(&check.name) {
            role.named.extend(classes.iter().filter_map(|class| class.topic()));
            role.suites.extend(classes.iter().filter(|class| class.is_suite()));
        }
        role.topics = role.named.clone();
        let steps = check.subject.split(['&', ';', '|', '\n']).map(str::trim);
        steps.filter(|step| !step.starts_with("cd ")).for_each(|step| role.add_step(step));
        // A linter's JUnit report has counts too, so they decide only where no word does.
        if check.latest.tests.is_some() && role.named.is_empty() && role.tools.is_empty() {
            role.topics.push(Subject::Tests);
        }
        role.topics = role.topics.into_iter().unique().collect();
        role
    }

    /// The first tool or topic says what a command does. In `ruff check tests`, the rest are paths.
    fn add_step(&mut self, step: &str) {
        let words = step.split(' ').filter(|word| !word.starts_with('-')).join(" ");
        let phrases = phrases(&words);
        let all = || phrases.iter().flat_map(|(_, classes)| classes.iter().copied());
        self.compiles |= all().any(|class| class == Class::Compiler);
        self.suites.extend(all().filter(|class| class.is_suite()));
        let tool = phrases.iter().find(|(_, classes)| classes.contains(&Class::Tool));
        let tool = tool.and_then(|(name, classes)| Some((classes[0].topic()?, name.clone())));
        let topic = tool.as_ref().map(|(topic, _)| *topic).or_else(|| all().find_map(Class::topic));
        self.topics.extend(topic);
        self.tools.extend(tool);
    }

    pub fn subject(&self) -> Subject {
        match (&self.named[..], &self.topics[..]) {
            ([only], _) | (_, [only]) => *only,
            _ => Subject::Check,
        }
    }
}

/// Only a gate that is known to do other work, and reports no counts, runs none.
pub fn may_run_tests(check: &CheckReport) -> bool {
    let Role { is_gate, topics, .. } = Role::of(check);
    is_gate
        && (check.latest.tests.is_some() || topics.is_empty() || topics.contains(&Subject::Tests))
}

/// Gives the listed phrases of a name or a command, also those inside `test:e2e` or `run_lint.sh`.
fn phrases(text: &str) -> Vec<(String, &'static [Class])> {
    let spaced = |word: &str| match WORDS.exactly(word).is_some() {
        true => word.to_owned(),
        false => word.replace(|c: char| !c.is_alphanumeric(), " "),
    };
    let text = text.split_whitespace().map(spaced).join(" ");
    let (mut found, mut rest) = (Vec::new(), text.trim_start());
    while !rest.is_empty() {
        let word = rest.find(' ').unwrap_or(rest.len());
        let (end, classes) = WORDS.longest(rest, 0).unwrap_or((word, &[]));
        // In a sentence "format" is an everyday word, so no list has it.
        let classes =
            if rest[..end].eq_ignore_ascii_case("format") { &[Class::Format] } else { classes };
        found.push((tool_name(&rest[..end]), classes));
        rest = rest[end..].trim_start();
    }
    found
}

pub fn bearing(target: &Target, roles: &[Role]) -> Vec<Bearing> {
    let select = |bears: &dyn Fn(&Role) -> bool, is_shared: &dyn Fn(&Role) -> bool| {
        let bearing = roles.iter().enumerate().filter(|(_, role)| bears(role));
        let bearing = bearing.map(|(check, role)| Bearing { check, is_shared: is_shared(role) });
        Some(Vec::from_iter(bearing)).filter(|found| !found.is_empty())
    };
    // With no gate for a topic, it may hide in a script, and a test run of compiled code builds it.
    let of_topic = |topic: Subject, fits: &dyn Fn(&Role) -> bool| {
        let is_compiled = matches!(topic, Subject::Build | Subject::Types);
        select(&|it| it.topics.contains(&topic) && fits(it), &|it| it.subject() != topic).or_else(
            || {
                let is_opaque = |it: &Role| it.is_gate && it.topics.is_empty();
                select(&|it| is_opaque(it) || (is_compiled && it.compiles), &|_| true)
            },
        )
    };
    let found = match target {
        Target::Check(check) => Some(vec![Bearing { check: *check, is_shared: false }]),
        Target::Topic(Subject::Everything) => select(&|_| true, &|_| false),
        Target::Topic(topic) => of_topic(*topic, &|_| true),
        Target::Test(_) => of_topic(Subject::Tests, &|_| true),
        Target::Suite(suite) => select(&|it| it.suites.contains(suite), &|_| false).or_else(|| {
            (*suite == Class::Unit).then(|| of_topic(Subject::Tests, &|it| it.suites.is_empty()))?
        }),
        Target::Tool(topic, name) => {
            let runs_it =
                |it: &Role| it.tools.iter().any(|tool| (&tool.0, &tool.1) == (topic, name));
            select(&runs_it, &|it| it.tools.len() > 1 || it.topics.len() > 1)
                .or_else(|| of_topic(*topic, &|it| it.tools.is_empty()))
        }
    };
    found.unwrap_or_default()
}
