//! Notices, in words.

use itertools::Itertools;

use crate::model::{
    Disagreement, DisagreementKind, Notice, Uncovered,
    text::{join_truncated, plural},
};

const NAMED: usize = 5;

pub fn message(notice: &Notice) -> String {
    let named = |items: &[String]| join_truncated(items, NAMED);
    match notice {
        Notice::NoTestTouched(paths) => format!(
            "{} changed, and no test did. Add a test that fails without the change",
            named(paths)
        ),
        Notice::NewTestsPass(tests) => {
            let tests =
                if tests.is_empty() { String::new() } else { format!(": {}", named(tests)) };
            format!(
                "the new and changed tests are green on the base's source too{tests}. Add one that needs the change"
            )
        }
        Notice::Uncovered(files) => {
            let places = files.iter().map(|file| lines_of(file, NAMED)).collect_vec();
            format!("{}: {}. Test them", never_ran(files), named(&places))
        }
        Notice::NoCoverage { check, problem } => {
            format!("the coverage of \"{check}\" is unknown: {problem}")
        }
        Notice::TooLarge(most) => format!(
            "the change adds more than {most} files, so only the tests and set-up among them were read"
        ),
        Notice::Suppressed(all) => {
            let places = all.iter().map(|it| format!("{}:{} ({})", it.path, it.line, it.marker));
            format!("a tool is silenced at {}", named(&places.collect_vec()))
        }
        Notice::TestsRemoved(tests) => {
            format!("no longer run, though the total held: {}", join_truncated(tests, 10))
        }
        Notice::TestFilesNotRun(paths) => format!(
            "no gate ran a test of the new {}. Check the runner's paths and filters",
            named(paths)
        ),
        Notice::NewTestsSkipped(tests) => format!("new, and skipped: {}", named(tests)),
        Notice::RedTestsGone(tests) => {
            format!("seen red, never committed, and now gone: {}", named(tests))
        }
        Notice::SetupChanged(paths) => format!("how the checks run changed in {}", named(paths)),
        Notice::SnapshotsChanged(paths) => format!("expected output changed in {}", named(paths)),
        Notice::BaselinesApproved(paths) => format!("a picture was approved: {}", named(paths)),
        Notice::IgnoredSource(paths) => format!(
            "the change seems to use {}, which git ignores, so no commit has it. Correct .gitignore",
            named(paths)
        ),
        Notice::NeedsIgnoredFiles { check, suspects } => {
            format!(
                "\"{check}\" is green only with ignored files, such as {}. Commit them, or have a gate in `needs` make them",
                named(suspects)
            )
        }
        Notice::Dependencies(all) => format!(
            "{}. Install again, and commit the lockfile",
            named(&all.iter().map(disagreement).collect_vec())
        ),
        Notice::RecordsRemoved(paths) => {
            format!("done records were deleted: {}. Restore them from git", named(paths))
        }
        Notice::Inconclusive { kinds, check, cause } => {
            format!("{} can't tell about \"{check}\": {cause}", kinds.iter().join(", "))
        }
        Notice::Stored(stored) => stored.message.clone(),
    }
}

pub fn never_ran(files: &[Uncovered]) -> String {
    let ranges = files.iter().flat_map(|it| &it.lines);
    let lines = ranges.map(|[first, last]| u64::from(last.saturating_sub(*first)) + 1).sum();
    format!("{} never ran", plural(lines, "changed line"))
}

/// Gives "src/cart.py:14-17 20", with at most `limit` ranges.
pub fn lines_of(Uncovered { path, lines }: &Uncovered, limit: usize) -> String {
    let range = |[first, last]: &[u32; 2]| {
        if first == last { first.to_string() } else { format!("{first}-{last}") }
    };
    let more = if lines.len() > limit { " …" } else { "" };
    format!("{path}:{}{more}", lines.iter().take(limit).map(range).join(" "))
}

fn disagreement(it: &Disagreement) -> String {
    let Disagreement { manifest, package, kind, wanted, found } = it;
    let found = found.as_deref().unwrap_or("another");
    match kind {
        DisagreementKind::NotLocked => {
            format!("{manifest} asks for {package} {wanted}, which the lockfile lacks")
        }
        DisagreementKind::LockedOtherwise => {
            format!("{manifest} asks for {package} {wanted}, and the lockfile has {found}")
        }
        DisagreementKind::NotInstalled => {
            format!("{package} {wanted} of {manifest} is not installed")
        }
        DisagreementKind::InstalledOtherwise => {
            format!("{package} of {manifest} is locked at {wanted}, and {found} is installed")
        }
    }
}
