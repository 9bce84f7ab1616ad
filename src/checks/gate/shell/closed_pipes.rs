//! Lets `yes | head -1` pass, although `pipefail` fails a program whose reader has had enough.

use itertools::Itertools;

use super::steps::steps;
use crate::sys::process::SIGPIPE;

/// These only print. Any other program may be a check that was cut off before its failure.
const PRINTERS: [&str; 22] = [
    "cat", "cut", "du", "echo", "egrep", "find", "grep", "head", "ls", "printf", "ps", "rg", "sed",
    "seq", "sort", "strings", "tail", "tee", "tr", "uniq", "yes", "zcat",
];
const GIT_PRINTERS: [&str; 6] = ["branch", "log", "ls-files", "rev-list", "show", "tag"];
/// With these, a printer has a verdict of its own, or must not run in a subshell.
const EXCEPTIONS: [&str; 5] = ["-exec", "--exit-code", "--check", "printf -v", "$!"];

/// Gives bash functions that stand in for the printers that feed a pipe, and take SIGPIPE for
/// success. They are on one line, so the command keeps its line numbers.
pub fn forgiving_prelude(command: &str) -> String {
    if EXCEPTIONS.iter().any(|sign| command.contains(sign)) {
        return String::new();
    }
    let feeding = steps(command).into_iter().filter(|step| step.then == "|").map(|it| it.words());
    let is_printer = |words: &Vec<String>| match &words[..] {
        [git, action, ..] if git == "git" => GIT_PRINTERS.contains(&action.as_str()),
        words => words.first().is_some_and(|program| PRINTERS.contains(&program.as_str())),
    };
    let (printers, others): (Vec<_>, Vec<_>) = feeding.partition(is_printer);
    let names = printers.iter().map(|words| &words[0]).unique();
    let names = names.filter(|name| others.iter().all(|words| words.first() != Some(name)));
    let code = 128 + SIGPIPE;
    let function = |name| {
        format!("{name}() {{ (command {name} \"$@\") || return $(($? == {code} ? 0 : $?)); }}; ")
    };
    names.map(function).collect()
}
