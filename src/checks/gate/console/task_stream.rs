//! One task's output, read by every runner.

use super::{caches::Caches, keywords::Readers, label::LabelKind};
use crate::checks::gate::{
    names::NameBudget,
    parsed::ParsedTests,
    runners::{FORMATS, OutputParser, RunTracker},
};

#[derive(Default)]
pub struct TaskStream {
    readers: Vec<(Box<dyn OutputParser>, RunTracker)>,
    caches: Caches,
    /// The reader that is showing a test's own output, which the others must not read.
    quoting: Option<usize>,
    open_runs: usize,
    /// A doubtful label on a single line is only a word with a colon.
    lines_lacking: u8,
    recognised: bool,
}

impl TaskStream {
    pub fn new(label: LabelKind, budget: &NameBudget) -> Self {
        let readers = FORMATS.map(|it| ((it.start)(), RunTracker::new(it.name, budget.clone())));
        let lines_lacking = if label == LabelKind::Doubtful { 2 } else { 0 };
        Self { readers: readers.into(), lines_lacking, ..Self::default() }
    }

    pub fn is_in_a_run(&self) -> bool {
        self.open_runs > 0
    }

    pub fn is_idle(&self) -> bool {
        !self.recognised && self.caches.replayed.is_none()
    }

    /// Says whether a runner recognised the line.
    pub fn read(&mut self, label: &str, line: &str, concerned: Readers) -> bool {
        self.lines_lacking = self.lines_lacking.saturating_sub(1);
        let is_concerned = |reader: &usize| concerned >> reader & 1 == 1;
        if self.quoting.is_none() && is_concerned(&self.readers.len()) {
            self.caches.read(label, line);
        }
        let mut recognised = false;
        let listening = self.quoting.map_or(0..self.readers.len(), |only| only..only + 1);
        for index in listening.filter(is_concerned) {
            let (runner, tracker) = &mut self.readers[index];
            let runs = tracker.runs();
            tracker.inside_another_run = self.open_runs > usize::from(tracker.is_open());
            if runner.read(line, tracker).is_none() {
                continue;
            }
            recognised = true;
            if tracker.runs() > runs {
                self.caches.tests_were_counted();
                self.forget_borrowed_tests(index);
            }
            let trackers = || self.readers.iter().map(|(_, tracker)| tracker);
            self.open_runs = trackers().filter(|tracker| tracker.is_open()).count();
            self.quoting = trackers().position(|tracker| tracker.quoting);
        }
        self.recognised |= recognised;
        recognised
    }

    /// Several runners mark a test with a tick, so each may have noted another's tests.
    fn forget_borrowed_tests(&mut self, ended: usize) {
        for (index, (runner, tracker)) in self.readers.iter_mut().enumerate() {
            if !tracker.is_open() {
                tracker.forget_names();
                if index != ended {
                    runner.another_run_ended();
                }
            }
        }
    }

    pub fn finish(mut self) -> ParsedTests {
        let mut parsed = ParsedTests::default();
        if self.lines_lacking > 0 {
            return parsed;
        }
        for (mut runner, mut tracker) in self.readers {
            let runs = tracker.runs();
            runner.end(&mut tracker);
            tracker.end();
            if tracker.runs() > runs {
                self.caches.tests_were_counted();
            }
            parsed.add(tracker.into_parsed());
        }
        parsed.replay = parsed.replay.or(self.caches.replayed);
        parsed
    }
}
