//! Notices tests that Turborepo, Nx or Bazel replayed. Go and Gradle say so in their own output.

use super::super::tally::Replay;

pub const MARKERS: &[&str] = &["cache hit", " cache]", "the cache", "(cached)"];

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
    /// The task whose output follows, when that comes from a cache.
    replaying: Option<Replay>,
    /// The task that a line of its own has announced.
    announced_tests: bool,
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
        } else if line.starts_with("Tasks: ") || line.starts_with("NX ") {
            self.replaying = None;
        } else if line.starts_with(['/', '@']) && line.contains("(cached) PASSED") {
            self.replayed = Some(BAZEL);
        }
    }

    pub fn tests_were_counted(&mut self) {
        self.replayed = self.replayed.or(self.replaying);
    }
}

/// What follows `> nx run`, which under GitHub Actions starts a group.
fn nx_task(line: &str) -> Option<&str> {
    line.starts_with(['>', ':', '✔', '✅', '🔁', '⏩'])
        .then(|| line.split_once(" nx run "))?
        .map(|at| at.1)
}

/// `project:target`, where only the target counts.
fn runs_tests(task: &str) -> bool {
    let target = task.split_once(':').map_or("", |(_, target)| target);
    let mut words = target.split(|c: char| !c.is_ascii_alphanumeric());
    !target.starts_with("build")
        && words.any(|word| ["test", "tests", "e2e", "spec", "vitest", "jest"].contains(&word))
}
