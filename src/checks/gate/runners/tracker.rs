//! What one runner has reported so far.
//!
//! Tests can print lines that look like a summary. A runner calls `finish` for a summary that the
//! output around it bears out, and `offer` for any other. A failure in an offer is dropped only
//! when the real summary of the same run came later, or shows failures anyway.

use super::super::{
    names::{NameBudget, NameLists, TestOutcome},
    parsed::{ParsedTests, sum},
};
use crate::model::Counts;

#[derive(Default)]
pub struct RunTracker {
    runner: &'static str,
    version: Option<String>,
    pub parsed: ParsedTests,
    /// The runner is showing a test's own output, so no other runner gets the lines.
    pub quoting: bool,
    pub inside_another_run: bool,
    open: bool,
    runs: u64,
    /// The open run's latest offer, or the sum of the offers since the last run.
    offered: Option<Counts>,
    /// The names since the last run, which count once a summary has come.
    names: NameLists,
    budget: NameBudget,
}

impl RunTracker {
    pub fn new(runner: &'static str, budget: NameBudget) -> Self {
        Self { runner, budget, ..Self::default() }
    }

    pub fn is_open(&self) -> bool {
        self.open
    }

    pub fn has_offer(&self) -> bool {
        self.offered.is_some()
    }

    pub fn runs(&self) -> u64 {
        self.runs
    }

    /// Several runners may share a format.
    pub fn set_runner(&mut self, runner: &'static str) {
        self.runner = runner;
    }

    /// Takes the version that the text starts with.
    pub fn set_version(&mut self, text: &str) {
        let length = text.bytes().take(24).take_while(|b| b.is_ascii_digit() || *b == b'.').count();
        self.version = (length > 0).then(|| text[..length].trim_end_matches('.').to_owned());
    }

    /// A run has begun, and must reach its summary.
    pub fn begin(&mut self) {
        if !self.open {
            self.settle_offers();
            self.open = true;
        }
    }

    pub fn finish(&mut self, counts: Counts) {
        let hides_failure = |offered: &Counts| offered.failed > 0 && counts.failed == 0;
        if let (Some(failing), false) = (self.offered.filter(hides_failure), self.open) {
            self.parsed.count(failing);
        }
        let is_named = self.names.of(TestOutcome::Passed).len() as u64 >= counts.passed;
        self.parsed.has_unlisted_passes |= !is_named && !self.names.has_files();
        self.parsed.count(counts);
        self.close();
    }

    pub fn offer(&mut self, counts: Counts) {
        if self.open {
            self.offered = Some(counts);
        } else if counts.failed > 0 || !self.inside_another_run {
            self.offered = Some(sum(self.offered.unwrap_or_default(), counts));
        }
    }

    /// A likelier summary has come. A failure stays on offer.
    pub fn withdraw_offer(&mut self) {
        self.offered.take_if(|offered| offered.failed == 0);
    }

    pub fn report(&mut self, counts: Counts, is_borne_out: bool) {
        if is_borne_out { self.finish(counts) } else { self.offer(counts) }
    }

    /// The runner found nothing to run.
    pub fn found_no_tests(&mut self) {
        if !self.inside_another_run {
            self.finish(Counts::default());
        }
    }

    /// The run ended in good order, but its output holds no counts.
    pub fn finish_uncounted(&mut self, remedy: &'static str) {
        self.parsed.uncounted = Some(remedy);
        self.close();
    }

    /// The run ended without its summary.
    pub fn abort(&mut self) {
        self.parsed.unfinished = Some(self.runner);
        self.close();
    }

    /// What began like a run was none, such as a listing of the tests.
    pub fn dismiss(&mut self) {
        (self.open, self.quoting) = (false, false);
    }

    /// Nothing more will come of the open run.
    pub fn end(&mut self) {
        match self.offered {
            Some(latest) if self.open => self.finish(latest),
            None if self.open => self.abort(),
            _ => self.settle_offers(),
        }
    }

    fn settle_offers(&mut self) {
        let is_news = |offered: &Counts| offered.failed > 0 && self.parsed.failed() == 0;
        if let Some(offered) = self.offered.take().filter(|it| self.runs == 0 || is_news(it)) {
            self.finish(offered);
        }
    }

    fn close(&mut self) {
        self.dismiss();
        self.offered = None;
        self.runs += 1;
        self.parsed.names.append(std::mem::take(&mut self.names));
    }

    pub fn name(&mut self, outcome: TestOutcome, name: &str) {
        self.names.add(outcome, name, &self.budget);
    }

    /// Takes back the name of what proved to be no test.
    pub fn unname(&mut self, outcome: TestOutcome, name: &str) {
        self.names.remove(outcome, name);
    }

    pub fn passed_file(&mut self, path: &str) {
        self.names.add_passed_file(path, &self.budget);
    }

    /// Takes a name that follows its run's summary.
    pub fn name_afterwards(&mut self, outcome: TestOutcome, name: &str) {
        self.parsed.names.add(outcome, name, &self.budget);
    }

    pub fn qualify_names(&mut self, scope: &str) {
        self.names.qualify(scope, &self.budget);
    }

    pub fn forget_names(&mut self) {
        if self.offered.is_none() {
            self.names.clear(&self.budget);
        }
    }

    pub fn outside_tests(&mut self, failures: u64) {
        let known = &mut self.parsed.failures_outside_tests;
        *known = known.saturating_add(failures);
    }

    pub fn filtered_out(&mut self, tests: u64) {
        self.parsed.filtered_out = self.parsed.filtered_out.saturating_add(tests);
    }

    /// Notes a failure that the counts leave out.
    pub fn broke(&mut self, what: &'static str) {
        self.parsed.breakage = Some(what);
    }

    pub fn into_parsed(mut self) -> ParsedTests {
        if self.runs == 0 && self.parsed.breakage.is_none() {
            return ParsedTests { replay: self.parsed.replay, ..ParsedTests::default() };
        }
        self.parsed.runners.insert(self.runner, self.version);
        self.parsed
    }
}
