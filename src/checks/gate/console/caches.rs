//! Notices tests that Turborepo, Nx or Bazel replayed. Go and Gradle say so in their own output.

use super::super::parsed::Replay;

pub const KEYWORDS: &[&str] =
    &["cache hit", "local cache]", "remote cache]", "h the cache", "(cached)", "FULL TURBO"];

const TURBOREPO: Replay = Replay {
    cache: "Turborepo",
    remedy: "add --force to the turbo command, or set \"cache\": false on the task in turbo.json",
};
const NX: Replay = Replay { cache: "Nx", remedy: "add --skip-nx-cache to the nx command" };
const BAZEL: Replay =
    Replay { cache: "Bazel", remedy: "add --nocache_test_results to the bazel command" };

/// A cached build or lint is no replay of tests, so the task's name or its output must show tests.
#[derive(Default)]
pub struct Caches {
    /// This cache gave the output that follows.
    replaying: Option<Replay>,
    /// A line of its own has announced a task that runs tests.
    announced_tests: bool,
    asked_for_tests: bool,
    pub replayed: Option<Replay>,
}

impl Caches {
    pub fn read(&mut self, label: &str, line: &str) {
        let line = line.trim();
        if let Some(outcome) = line.strip_prefix("cache ") {
            self.replaying = outcome.starts_with("hit").then_some(TURBOREPO);
            if runs_tests(label) || self.announced_tests {
                self.tests_were_counted();
            }
        } else if let Some(task) = line.strip_prefix("::group::").filter(|t| !t.contains(" nx ")) {
            self.announced_tests = runs_tests(task);
        } else if let Some(task) = nx_task(line) {
            let is_cached = task.ends_with(" cache]") || task.contains("outputs match the cache");
            self.replaying = is_cached.then_some(NX);
            if task.split_whitespace().next().is_some_and(runs_tests) {
                self.tests_were_counted();
            }
        } else if let Some(tasks) = line.strip_prefix("• Running ") {
            self.asked_for_tests = tasks.split(" in ").next().is_some_and(names_tests);
        } else if line.ends_with(">>> FULL TURBO") && self.asked_for_tests {
            // Every task came from the cache, even if their logs are hidden.
            self.replayed = Some(TURBOREPO);
        } else if line.starts_with("Tasks: ") || line.starts_with("NX ") {
            self.replaying = None;
        } else if is_cached_by_bazel(line) {
            self.replayed = Some(BAZEL);
        }
    }

    pub fn tests_were_counted(&mut self) {
        self.replayed = self.replayed.or(self.replaying);
    }
}

/// Matches a target's result, or `Executed 1 out of 3 tests: 3 tests pass.`
fn is_cached_by_bazel(line: &str) -> bool {
    let some_did_not_run = || {
        let (ran, rest) = line.strip_prefix("Executed ")?.split_once(" out of ")?;
        let (all, rest) = rest.split_once(" test")?;
        Some(ran != all && (rest.ends_with(" pass.") || rest.ends_with(" passes.")))
    };
    (line.starts_with(['/', '@']) && line.contains("(cached) PASSED"))
        || some_did_not_run() == Some(true)
}

/// Gives what follows `> nx run`, which under GitHub Actions starts a group.
fn nx_task(line: &str) -> Option<&str> {
    line.starts_with(['>', ':', '✔', '✅', '🔁', '⏩']).then_some(())?;
    Some(line.split_once(" nx run ")?.1)
}

/// A task is `project:target`, and only the target counts.
fn runs_tests(task: &str) -> bool {
    task.split_once(':').is_some_and(|(_, target)| names_tests(target))
}

fn names_tests(target: &str) -> bool {
    let mut words = target.split(|c: char| !c.is_ascii_alphanumeric());
    (!target.starts_with("build") || target.contains(", "))
        && words.any(|word| ["test", "tests", "e2e", "spec", "vitest", "jest"].contains(&word))
}
