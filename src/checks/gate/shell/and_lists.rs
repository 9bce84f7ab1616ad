//! Makes `a && b` fail a script from any line. `bash -e` alone goes on when `a` fails.

use super::steps::{Step, steps};

/// It hands the list's status on as that of a plain command, so `set +e` and conditions still hold.
const GUARD: &str = "harness_and_list";
const GUARD_BODY: &str = "{ local code=$?; [[ $code = 0 || $- != *e* ]] || echo \
    'harness: a command failed inside `a && b`; if it is only a condition, use `if`' >&2; \
    return $code; }";

/// These ask a question, so `[ -f .env ] && . .env` has not failed when the answer is no.
const CONDITIONS: [&str; 12] = [
    "[", "[[", "test", "command", "type", "which", "hash", "grep", "pgrep", "kill", "true", "false",
];
/// A list that ends in one of these is a branch, as in a loop that retries.
const JUMPS: [&str; 4] = ["break", "continue", "exit", "return"];

/// Puts the guard before the command that follows each list. Line numbers stay as they are.
pub fn with_guarded_lists(script: &str) -> String {
    let all = steps(script);
    // `steps` does not know where these end, so nothing after them is touched.
    let is_plain = |step: &&Step| {
        !step.text.contains("<<") && !step.text.contains('`') && !step.text.contains("case ")
    };
    let plain = &all[..all.iter().take_while(is_plain).count()];
    let (mut guarded, mut copied, mut read, mut depth) = (String::new(), 0, 0, 0);
    for list in plain.split_inclusive(|step| step.then == ";") {
        read += list.len();
        let count =
            |mark| list.iter().map(|it| it.text.matches(mark).count() as isize).sum::<isize>();
        depth += count('(') - count(')');
        if let Some(next) = all.get(read).filter(|next| depth == 0 && needs_guard(list, next)) {
            guarded += &format!("{}{GUARD}; ", &script[copied..next.start]);
            copied = next.start;
        }
    }
    match copied {
        0 => script.to_owned(),
        _ => format!("{GUARD}() {GUARD_BODY}; {guarded}{}", &script[copied..]),
    }
}

fn needs_guard(list: &[Step], next: &Step) -> bool {
    let Some((last, leading)) = list.split_last() else { return false };
    let is_among = |step: &Step, programs: &[&str]| {
        let is_listed = |it: &String| programs.contains(&it.as_str()) || it.starts_with('$');
        step.words().first().is_none_or(is_listed)
    };
    let asks = |step: &Step| {
        is_among(step, &CONDITIONS) || step.text.starts_with('!') || step.text.contains("((")
    };
    let mut chained = leading.iter().filter(|step| step.then == "&&").peekable();
    last.then == ";"
        && chained.peek().is_some()
        && !chained.any(asks)
        && !is_among(last, &JUMPS)
        && leading.iter().all(|step| step.then != "||")
        && !next.text.contains("$?")
        && !matches!(next.text.split_whitespace().next(), Some("then" | "do" | "{"))
}
