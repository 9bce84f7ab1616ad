//! Follows scripts into the scripts that they call, to tell what they do in the end.

use itertools::Itertools;

use super::package::{Manager, Package};
use crate::{
    checks::gate::{Step, steps},
    model::text,
    setup::init::{
        command,
        rewriting::{self, Purpose},
    },
};

/// A script that is spelled out finds the packages' programs through this.
pub const EXPORT_PATH: &str = "export PATH=\"$PWD/node_modules/.bin:$PATH\"";
/// Scripts may call each other in a circle.
const MAX_SCRIPTS_READ: usize = 500;
const MAX_DEPTH: usize = 5;
const MANAGERS: [&str; 4] = ["npm", "pnpm", "yarn", "bun"];
const SEQUENCERS: [&str; 5] = ["run-s", "run-p", "npm-run-all", "npm-run-all2", "concurrently"];
const TASK_RUNNERS: [&str; 4] = ["turbo", "lerna", "nx", "wsrun"];
const IN_MEMBERS: [&str; 9] =
    ["-r", "--recursive", "-ws", "--ws", "--workspaces", "workspaces", "--filter", "-F", "-w"];

pub struct Workspace {
    pub manager: Manager,
    pub top: Package,
    pub members: Vec<Package>,
}

/// One start of a script.
#[derive(Clone)]
pub struct Call<'a> {
    pub package: &'a Package,
    pub name: String,
    /// They follow the script's own text, each after a space.
    arguments: String,
}

impl<'a> Call<'a> {
    pub fn new(package: &'a Package, name: &str) -> Self {
        Self { package, name: name.to_owned(), arguments: String::new() }
    }

    /// Gives the script's text, between those of its hooks.
    fn texts(&self) -> Vec<String> {
        let hook =
            |when: &str| self.package.script(&format!("{when}{}", self.name)).map(String::from);
        [hook("pre"), hook("").map(|own| own + &self.arguments), hook("post")]
            .into_iter()
            .flatten()
            .collect()
    }

    fn purpose(&self) -> Purpose {
        let makes_files = ["build", "compile", "gen"].iter().any(|it| self.name.contains(it));
        if makes_files { Purpose::Build } else { Purpose::Check }
    }
}

impl Workspace {
    /// Lists this call and all that follow from it.
    pub fn reached<'a>(&'a self, call: Call<'a>) -> Vec<Call<'a>> {
        let (mut reached, mut next) = (vec![call], 0);
        while let Some(call) = reached.get(next).cloned().filter(|_| next < MAX_SCRIPTS_READ) {
            let texts = call.texts();
            let steps = texts.iter().flat_map(|text| steps(text));
            for called in steps.flat_map(|step| self.calls(call.package, &step.words())) {
                let is_same = |it: &Call| {
                    (&it.package.folder, &it.name, &it.arguments)
                        == (&called.package.folder, &called.name, &called.arguments)
                };
                if !reached.iter().any(is_same) {
                    reached.push(called);
                }
            }
            next += 1;
        }
        reached
    }

    /// Whether it only lints, builds or prints.
    pub fn runs_no_tests(&self, call: Call) -> bool {
        !self.has_step(call, |call, step| {
            let words = step.words();
            // Nx also finds tasks that are no script.
            let is_loop = self.is_for_members(call.package, &words)
                && has_any(&words, &["test"])
                && !has_any(&words, &["nx", "exec"]);
            !(is_loop || rewriting::runs_no_tests(step))
                && self.calls(call.package, &words).is_empty()
        })
    }

    pub fn rewrites(&self, call: Call) -> bool {
        self.has_step(call, |call, step| rewriting::read_only(step, call.purpose()).is_some())
    }

    /// Spells out a script that rewrites files, as far down as it must to stop that.
    pub fn read_only(&self, call: &Call) -> String {
        self.spelled_out(call, &[])
    }

    fn has_step(&self, call: Call, is_wanted: impl Fn(&Call, &Step) -> bool) -> bool {
        self.reached(call).iter().any(|call| {
            call.texts().iter().flat_map(|text| steps(text)).any(|step| is_wanted(call, &step))
        })
    }

    fn spelled_out(&self, call: &Call, callers: &[&Call]) -> String {
        let is_same =
            |it: &&Call| (&it.package.folder, &it.name) == (&call.package.folder, &call.name);
        if callers.len() > MAX_DEPTH || callers.iter().any(is_same) {
            return "false".into();
        }
        let callers = [callers, &[call]].concat();
        let of_step = |step: Step| {
            let called = self.calls(call.package, &step.words());
            let text = if called.iter().any(|it| self.rewrites(it.clone())) {
                let all = called.iter().map(|it| self.started_from(call.package, it, &callers));
                grouped(&all.format(" && ").to_string())
            } else {
                rewriting::read_only(&step, call.purpose()).unwrap_or(step.text.to_owned())
            };
            format!("{text} {} ", step.then)
        };
        let of_text =
            |text: &String| steps(text).into_iter().map(of_step).join("").trim().to_owned();
        let texts = call.texts().iter().map(of_text).filter(|text| text != "true").collect_vec();
        match &texts[..] {
            [] => "true".into(),
            [only] => only.clone(),
            _ => texts.iter().map(|text| grouped(text)).join(" && "),
        }
    }

    fn started_from(&self, here: &Package, call: &Call, callers: &[&Call]) -> String {
        let (command, export) = match self.rewrites(call.clone()) {
            true => (grouped(&self.spelled_out(call, callers)), format!("{EXPORT_PATH} && ")),
            false => (self.manager.run(&call.name, call.arguments.trim()), String::new()),
        };
        match here.folder == call.package.folder {
            true => command,
            false => {
                format!("(cd {} && {export}{command})", text::command_line(&[&call.package.folder]))
            }
        }
    }

    fn is_for_members(&self, package: &Package, words: &[String]) -> bool {
        let says_so = TASK_RUNNERS.contains(&program(words))
            || (has_any(words, &MANAGERS) && has_any(words, &IN_MEMBERS));
        says_so && package.folder.is_empty() && !self.members.is_empty()
    }

    /// Lists the scripts that one command starts.
    pub fn calls<'a>(&'a self, package: &'a Package, words: &[String]) -> Vec<Call<'a>> {
        let command = command::without_launchers(words);
        let (program, is_managed) = (program(words), has_any(words, &MANAGERS));
        let is_exec = has_any(words, &["exec"]);
        let packages = match self.is_for_members(package, words) {
            true => self.members.iter().collect(),
            false => vec![package],
        };
        let mut calls = Vec::new();
        for package in packages {
            if SEQUENCERS.contains(&program) || TASK_RUNNERS.contains(&program) {
                let patterns = command[1..].iter().filter_map(|word| word.rsplit(' ').next());
                let names = patterns.flat_map(|pattern| scripts_like(package, pattern));
                calls.extend(names.map(|name| Call::new(package, name)));
            } else if (is_managed && !is_exec) || has_any(words, &["--run"]) {
                calls.extend(managed_call(package, words));
            }
        }
        calls
    }
}

fn program(words: &[String]) -> &str {
    command::without_launchers(words).first().map_or("", |word| command::file_name(word))
}

fn has_any(words: &[String], wanted: &[&str]) -> bool {
    words.iter().any(|word| wanted.contains(&word.as_str()))
}

/// Reads `npm run lint -- --fix`, `pnpm -r lint` and `node --run lint`.
fn managed_call<'a>(package: &'a Package, words: &[String]) -> Option<Call<'a>> {
    let starts = |word: &String| MANAGERS.contains(&word.as_str()) || word == "node";
    let rest = &words[words.iter().position(starts)? + 1..];
    let leads = |at: usize| {
        rest[at].starts_with('-')
            || ["run", "run-script", "workspaces", "foreach"].contains(&rest[at].as_str())
            || (at > 0 && ["--filter", "-F", "-w"].contains(&rest[at - 1].as_str()))
    };
    let at = (0..rest.len()).find(|at| !leads(*at))?;
    package.script(&rest[at])?;
    // npm keeps for itself the flags before a `--`.
    let is_npm = has_any(words, &["npm"]);
    let arguments = rest[at + 1..].iter().skip_while(|word| is_npm && *word != "--");
    let arguments =
        arguments.filter(|word| *word != "--").map(|it| format!(" {}", text::command_line(&[it])));
    Some(Call { arguments: arguments.collect(), ..Call::new(package, &rest[at]) })
}

/// Reads `lint`, `lint:*` and concurrently's `npm:lint:*`.
fn scripts_like<'a>(package: &'a Package, pattern: &str) -> Vec<&'a str> {
    let bare = MANAGERS.iter().find_map(|it| pattern.strip_prefix(it)?.strip_prefix(':'));
    let pattern = bare.unwrap_or(pattern);
    let fits = |name: &&str| match pattern.split_once('*') {
        Some((start, end)) => name.starts_with(start) && name.ends_with(end.trim_matches('*')),
        None => *name == pattern,
    };
    package.script_names().filter(fits).collect()
}

fn grouped(script: &str) -> String {
    match steps(script).iter().any(|step| !["", "&&"].contains(&step.then))
        || script.starts_with("cd ")
    {
        true => format!("({script})"),
        false => script.to_owned(),
    }
}
