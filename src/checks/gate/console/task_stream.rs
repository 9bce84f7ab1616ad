//! One task's output, read by every runner.

use super::{caches::Caches, keywords::Readers, label::LabelKind, line_filter::readers_in};
use crate::checks::gate::{
    names::NameBudget,
    parsed::ParsedTests,
    runners::{FORMATS, OutputParser, RunTracker},
};

/// After this many lines in a row of one open run, runners with no keyword in its lines are spared them.
pub const LONG_STREAK: usize = 1000;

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
    /// These readers, and no others, recognised each of the last so many lines of an open run.
    streak: (Readers, usize),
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
        if self.quoting.is_none() && concerned >> self.readers.len() & 1 == 1 {
            self.caches.read(label, line);
        }
        let (leading, length) = self.streak;
        // A line without the leading runner's keyword, such as a row of dots, may be anyone's.
        let by_keyword = (length >= LONG_STREAK).then(|| readers_in(line.as_bytes()));
        let likely = by_keyword.filter(|readers| readers & leading == leading).unwrap_or(concerned);
        let mut recognising = self.show(line, concerned & likely);
        if recognising == 0 && concerned & !likely != 0 {
            recognising = self.show(line, concerned & !likely);
        }
        let recognised = recognising != 0;
        let goes_on = recognised && recognising == leading && self.is_in_a_run();
        self.streak = (recognising, if goes_on { length + 1 } else { 0 });
        self.recognised |= recognised;
        recognised
    }

    /// Gives those of the runners that recognised the line.
    fn show(&mut self, line: &str, runners: Readers) -> Readers {
        let mut recognising = 0;
        let listening = self.quoting.map_or(0..self.readers.len(), |only| only..only + 1);
        for index in listening.filter(|index| runners >> index & 1 == 1) {
            let (runner, tracker) = &mut self.readers[index];
            let runs = tracker.runs();
            tracker.inside_another_run = self.open_runs > usize::from(tracker.is_open());
            if runner.read(line, tracker).is_none() {
                continue;
            }
            recognising |= 1 << index;
            if tracker.runs() > runs {
                self.caches.tests_were_counted();
                self.forget_borrowed_tests(index);
            }
            let trackers = || self.readers.iter().map(|(_, tracker)| tracker);
            self.open_runs = trackers().filter(|tracker| tracker.is_open()).count();
            self.quoting = trackers().position(|tracker| tracker.quoting);
        }
        recognising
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
