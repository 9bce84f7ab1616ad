//! Finds the derived files that git has merged line by line, knowing nothing of what they say.

use std::{collections::HashSet, sync::LazyLock};

use regex::Regex;

use super::{
    derived,
    event::FeatureEvent,
    files::{ANSWERS, FAILURE_LOG, QUALITY, QUESTIONS},
    log::EventLog,
    markdown,
    state::FeatureState,
};

/// Gives each with the text that it should have. A file with a line that no event accounts for was
/// edited, and is left for `audit` to find.
pub fn jumbled_files(log: &EventLog<FeatureEvent>, state: &FeatureState) -> Vec<(String, String)> {
    if !log.is_merged() || !log.problems.is_empty() {
        return Vec::new();
    }
    let mut files = derived::all_files(state);
    files.retain(|(name, expected)| {
        let Ok(Some(found)) = log.dir.read(name) else { return false };
        let is_git_s_work = || match name.as_str() {
            QUESTIONS => true,
            ANSWERS | QUALITY => is_of_known_lines(&found, expected, state),
            FAILURE_LOG => markdown::has_same_lines(&found, expected),
            _ => false,
        };
        !markdown::is_same(&found, expected) && is_git_s_work()
    });
    files
}

/// A branch may have had other numbers, another source, or a question that is now withdrawn.
fn is_of_known_lines(found: &str, expected: &str, state: &FeatureState) -> bool {
    static OF_A_BRANCH: LazyLock<Regex> =
        LazyLock::new(|| Regex::new("^(?:Q[0-9]+$|Covered by: )").unwrap());
    let known = [expected, &derived::every_answer(&state.clarification)];
    let known: HashSet<String> = known.into_iter().flat_map(markdown::statements).collect();
    markdown::statements(found)
        .iter()
        .all(|line| known.contains(line) || OF_A_BRANCH.is_match(line))
}
