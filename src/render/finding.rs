//! Findings, in words.

use serde_json::Value;

use super::notice;
use crate::model::{
    CONFIG_FILE, Finding, KeyChange, KeyOwner, Since,
    text::{abbreviate, command_line, join_truncated, plural, shorten},
};

pub fn message(finding: &Finding) -> String {
    match finding {
        Finding::CheckRemoved { kind, check } => format!("{kind} \"{check}\" was removed"),
        Finding::KeyWeakened { owner: KeyOwner::Top, key, .. } if key == "proof" => {
            "[proof] was removed".into()
        }
        Finding::KeyWeakened { owner, key, change } => {
            let owner = match owner {
                KeyOwner::Top => CONFIG_FILE.to_owned(),
                KeyOwner::Proof => "[proof]".to_owned(),
                KeyOwner::Check(kind, name) => format!("{kind} \"{name}\""),
                KeyOwner::Server(name) => format!("server \"{name}\""),
            };
            format!("{owner}: `{key}` {}", key_change(change))
        }
        Finding::FewerTests { check, before, now, tests, since } => {
            let now = now.map_or("reports none".to_owned(), |now| now.to_string());
            let (before, tests) = (plural(*before, "test"), listed("; no longer run: ", tests));
            format!("\"{check}\" executed {before} {}, and now {now}{tests}", at(since))
        }
        Finding::NewlySkipped { check, tests, since } => {
            format!("\"{check}\" now skips what ran {}{}", at(since), listed(": ", tests))
        }
        Finding::MoreSkipped { check, before, now, since } => {
            format!("\"{check}\" skipped {} {}, and now {now}", plural(*before, "test"), at(since))
        }
        Finding::FailingTestGone { check, tests, since } => {
            format!(
                "\"{check}\" no longer runs what it had {} and saw failing{}",
                at(since),
                listed(": ", tests)
            )
        }
        Finding::OldTestsFail { check, tests, edited, base } => {
            let (base, tests, edited) =
                (abbreviate(base, 7), listed(": ", tests), join_truncated(edited, 5));
            format!(
                "the tests and set-up of base {base} reject this source in \"{check}\"{tests}; edited since: {edited}"
            )
        }
        Finding::Quarantine { check, tests, base } => {
            let command =
                command_line(&["harness", "quarantine", check, &tests[0], "--reason", "R"]);
            format!(
                "\"{check}\" quarantines what was not seen failing at base {}{}; remove the entry, or run: {command}",
                abbreviate(base, 7),
                listed(": ", tests)
            )
        }
        Finding::Required(required) => notice::message(required),
        Finding::DoneRecordDamaged { problem } => format!("the done record {problem}"),
        Finding::Bundled { message, .. } => message.clone(),
    }
}

fn at(Since { base, commit }: &Since) -> String {
    let base = format!("base {}", abbreviate(base, 7));
    commit
        .as_ref()
        .map_or(format!("at {base}"), |it| format!("at {} (after {base})", abbreviate(it, 7)))
}

fn listed(lead: &str, tests: &[String]) -> String {
    if tests.is_empty() { String::new() } else { format!("{lead}{}", join_truncated(tests, 10)) }
}

fn key_change(change: &KeyChange) -> String {
    let each = |items: &[Value]| join_truncated(&Vec::from_iter(items.chunks(1).map(value)), 5);
    match change {
        KeyChange::Changed(before, now) => {
            format!("changed from {} to {}", value(before), value(now))
        }
        KeyChange::Lost(items) => format!("lost {}", each(items)),
        KeyChange::Gained(items) => format!("gained {}", each(items)),
    }
}

fn value(items: &[Value]) -> String {
    let shown = match items {
        [] => return "unset".to_owned(),
        [only] => only.to_string(),
        many => Value::from(many).to_string(),
    };
    shorten(&shown, if shown.contains("\"blake3:") { 24 } else { 100 }).into_owned()
}
