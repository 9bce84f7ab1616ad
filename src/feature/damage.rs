//! Finds what was edited or lost among the files that harness alone writes for a feature.

use std::collections::HashSet;

use super::{
    derived,
    event::FeatureEvent,
    files::{EVALUATIONS, FAILURE_LOG},
    log::{EventLog, LoggedEvent},
    merged, refusal,
    state::FeatureState,
};
use crate::{
    model::{ErrorCode, Result},
    sys::fs,
};

/// Lists what makes the state itself unreliable. No step builds on such a history.
pub fn to_history(log: &EventLog<FeatureEvent>, state: &FeatureState) -> Vec<String> {
    if !log.problems.is_empty() {
        return log.problems.clone();
    }
    let adverse = log.vanished.iter().filter(|entry| is_adverse(&entry.body));
    let mut damage: Vec<String> = adverse.map(|entry| describe_vanished(log, entry)).collect();
    let (dir, written) = (&log.dir, derived::evaluation_files(state));
    let written: HashSet<String> = written.into_iter().map(|(name, _)| name).collect();
    for report in fs::list(&dir.path(EVALUATIONS)).unwrap_or_default() {
        let report = format!("{EVALUATIONS}/{report}");
        if derived::is_report_name(&report) && !written.contains(&report) {
            damage.push(format!("the event behind {} is missing", dir.shown(&report)));
        }
    }
    let absent = state.done_records().filter(|record| !dir.path(record).exists());
    damage.extend(absent.map(|record| format!("{} is missing", dir.shown(record))));
    damage
}

/// Lists the damage to the history, and every other edit to what harness alone writes.
pub fn all(log: &EventLog<FeatureEvent>, state: &FeatureState) -> Vec<String> {
    let mut problems = to_history(log, state);
    if !log.problems.is_empty() || log.dir.is_pending() {
        return problems;
    }
    let lost = log.vanished.iter().filter(|entry| !is_adverse(&entry.body));
    problems.extend(lost.map(|entry| describe_vanished(log, entry)));
    let mut files = derived::evaluation_files(state);
    files.extend(derived::answer_files(&state.clarification));
    if files.iter().all(|(name, _)| name != FAILURE_LOG) && log.dir.path(FAILURE_LOG).exists() {
        files.push((FAILURE_LOG.to_owned(), String::new()));
    }
    // These are written again as soon as that is possible.
    let jumbled = merged::jumbled_files(log, state);
    files.retain(|file| !jumbled.contains(file));
    problems.extend(files.iter().filter_map(|(name, text)| log.edit_to(name, text)));
    problems
}

pub fn refuse(feature: &str, damage: &[String]) -> Result<()> {
    let what = format!("the history of \"{feature}\" is damaged");
    refusal::refuse_if_any(ErrorCode::Untrusted, &what, damage, &restore_hint(feature))
}

pub(super) fn restore_hint(feature: &str) -> String {
    let restore = refusal::command("report", feature, "--restore");
    format!("put the files back from git, or with: {restore}")
}

fn describe_vanished(log: &EventLog<FeatureEvent>, entry: &LoggedEvent<FeatureEvent>) -> String {
    let copy = log.dir.relative(&log.dir.copy_path(&entry.file));
    let advice = format!("this machine saw it; if it was dropped on purpose, delete {copy}");
    format!("{} is missing ({advice})", log.dir.event_path(&entry.file))
}

/// Losing one of these would make a feature look better than it is.
fn is_adverse(event: &FeatureEvent) -> bool {
    match event {
        FeatureEvent::Evaluated(evaluation) => !evaluation.passed,
        FeatureEvent::Judged(judgement) => judgement.score < 1.0,
        FeatureEvent::Together { events, .. } => events.iter().any(is_adverse),
        _ => false,
    }
}
