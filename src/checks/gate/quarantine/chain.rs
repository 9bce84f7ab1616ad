//! Follows a command through its scripts to the test runner, and looks for anything else that
//! shares the runner's exit code.

use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::{obstacle::Obstacle, signs::OutputSigns};
use crate::{
    checks::gate::shell::{
        Step,
        makefile::{self, MAKEFILES},
        package_script, runs_tests, steps,
    },
    config::Gate,
    model::text,
    sys::fs,
};

const MAX_DEPTH: usize = 6;
const LARGEST_SCRIPT: u64 = 1 << 20;
const SHELLS: [&str; 4] = ["sh", "bash", "dash", "zsh"];
/// These check nothing, so it does not matter whether they ran.
const HARMLESS: &str = "echo printf true : rm mkdir cd popd tee cat fi done esac } ) \
    sed tail tap-spec tap-dot tap-min faucet";
/// These can't be a runner either, though a script made of them may print results itself.
const BUILT_IN: &str = "set export unset source . [ [[ test grep for case exit false trap shift \
    read local cp mv touch sleep pushd wc head cut tr sort ls expr";

pub fn obstacle(gate: &Gate, command: &str, cwd: &Path, signs: &OutputSigns) -> Option<Obstacle> {
    let variables = gate.env.iter().map(|(name, value)| format!(" {name}={value}\n")).collect();
    let mut chain = Chain { folder: cwd.to_owned(), commands: variables, target: None };
    let found = chain.follow(command, MAX_DEPTH).err();
    // Where another target failed than the one that was read, make left out more than was seen.
    let is_other_target = signs.failed_target.is_some() && signs.failed_target != chain.target;
    found
        .or_else(|| signs.obstacle(&chain.commands, &chain.folder))
        .or_else(|| is_other_target.then_some(Obstacle::Starter("make")))
}

struct Chain {
    folder: PathBuf,
    /// It has a line for each command on the way to the runner.
    commands: String,
    /// The make target whose recipe was followed.
    target: Option<String>,
}

impl Chain {
    fn follow(&mut self, script: &str, depth: usize) -> Result<(), Obstacle> {
        let script = without_documents(script);
        let steps = steps(&script);
        let other = |step: &Step| Obstacle::OtherCommand(step.text.to_owned());
        // An open quote would swallow the commands after it.
        if let Some(step) = steps.iter().find(|step| shlex::split(step.text).is_none()) {
            return Err(other(step));
        }
        let known = steps.iter().position(|step| self.leads_to_tests(step, depth));
        let first = steps.iter().position(|it| !is_among(it, HARMLESS) && !is_among(it, BUILT_IN));
        let Some(at) = known.or(first) else { return Ok(()) };
        let (before, runner, after) = (&steps[..at], &steps[at], &steps[at + 1..]);
        let is_loop =
            |step: &Step| ["for ", "while ", "until "].iter().any(|it| step.text.starts_with(it));
        let open_loop =
            before.iter().rev().take_while(|it| it.text != "done").find(|it| is_loop(it));
        let feeder = before.last().filter(|step| step.then == "|");
        let later = after.iter().find(|step| !is_harmless_after(step));
        if let Some(step) = later.or(open_loop).or(feeder) {
            return Err(other(step));
        }
        for step in before {
            if let [cd, folder] = &step.words()[..]
                && cd == "cd"
            {
                self.folder.push(folder);
            }
        }
        self.commands += &format!(" {}\n", runner.text.replace("\\\n", " "));
        self.target = make_target(runner).or(self.target.take());
        match (self.script_of(runner), depth.checked_sub(1)) {
            (Some(script), Some(depth)) => self.follow(&script, depth),
            (Some(_), None) => Err(other(runner)),
            (None, _) => Ok(()),
        }
    }

    fn leads_to_tests(&self, step: &Step, depth: usize) -> bool {
        let has_runner = |script: String| {
            steps(&without_documents(&script)).iter().any(|it| self.leads_to_tests(it, depth - 1))
        };
        runs_tests(step) || depth > 0 && self.script_of(step).is_some_and(has_runner)
    }

    /// Gives the shell text that a step stands for, if it is a script's name.
    fn script_of(&self, step: &Step) -> Option<String> {
        if let Some(target) = make_target(step) {
            return MAKEFILES
                .iter()
                .find_map(|it| self.read(it))
                .map(|text| recipe(&text, &target));
        }
        if let Some(script) = package_script(step, &self.folder) {
            return Some(
                [script.before, Some(script.own), script.after].into_iter().flatten().join(" && "),
            );
        }
        let words = step.words();
        let (program, arguments) = words.split_first()?;
        if !SHELLS.contains(&file_name(program)) {
            let is_for_shell =
                |line: &str| line.split(['/', ' ']).any(|word| SHELLS.contains(&word.trim()));
            let script = self.read(program).filter(|_| program.contains('/'))?;
            let shebang = script.lines().next().filter(|line| line.starts_with("#!"));
            return shebang.is_none_or(is_for_shell).then_some(script);
        }
        let mut operands =
            arguments.iter().skip_while(|it| it.starts_with('-') || *it == "pipefail");
        let is_inline = arguments
            .iter()
            .take_while(|it| it.starts_with('-') || *it == "pipefail")
            .any(|it| it.ends_with('c'));
        operands
            .next()
            .and_then(|operand| if is_inline { Some(operand.clone()) } else { self.read(operand) })
    }

    fn read(&self, path: &str) -> Option<String> {
        text::decode(&fs::read_limited(&self.folder.join(path), LARGEST_SCRIPT).ok()?).ok()
    }
}

fn file_name(program: &str) -> &str {
    program.rsplit('/').next().unwrap_or(program)
}

/// A step that only fills a variable is among any programs.
fn is_among(step: &Step, programs: &str) -> bool {
    step.text.split(' ').next().is_some_and(|word| word.contains("=$(") || word.contains("=\"$("))
        || step
            .words()
            .first()
            .is_none_or(|word| programs.split_whitespace().any(|it| it == file_name(word)))
}

/// A computed exit code may stand for an earlier command's failure too.
fn is_harmless_after(step: &Step) -> bool {
    is_among(step, HARMLESS) && !step.text.contains("=$(")
        || ["exit $?", "exit 1"].contains(&step.text)
}

/// Gives the goal of a make that has exactly one.
fn make_target(step: &Step) -> Option<String> {
    let words = step.words();
    let (_, rest) = words.split_first().filter(|(program, _)| file_name(program) == "make")?;
    let goals = rest
        .iter()
        .filter(|word| !["-s", "--silent"].contains(&word.as_str()) && !word.contains('='));
    goals.exactly_one().ok().cloned()
}

fn recipe(text: &str, target: &str) -> String {
    let entries = makefile::parse(text, false);
    let rules = entries.iter().filter(|rule| rule.targets.iter().any(|it| it == target));
    rules.flat_map(|rule| &rule.recipe).map(|line| makefile::expand(line, &entries)).join(
        "
",
    )
}

/// Leaves out here-documents, whose words are no commands.
fn without_documents(script: &str) -> String {
    let (mut kept, mut lines) = (String::new(), script.lines());
    while let Some(line) = lines.next() {
        kept.extend([line, "\n"]);
        let marker = line.split_once("<<").and_then(|(_, rest)| rest.split_whitespace().next());
        if let Some(end) = marker
            .map(|it| it.trim_matches(['-', '\'', '"']))
            .filter(|it| !it.is_empty() && it.chars().all(char::is_alphabetic))
        {
            lines.find(|line| line.trim() == end);
        }
    }
    kept
}
