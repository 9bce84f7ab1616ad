//! One task's output, read by every runner.

use super::{
    super::{
        names::Budget,
        runners::{KINDS, Kind, Record, Runner},
        tally::Tally,
    },
    caches::Caches,
};

pub struct Lane {
    readers: Vec<(Box<dyn Runner>, Record)>,
    caches: Caches,
    /// The reader that is showing a test's own output, which the others must not read.
    quoting: Option<usize>,
    open_runs: usize,
    /// A doubtful label on a single line is only a word with a colon.
    lines_lacking: u8,
    recognised: bool,
}

impl Lane {
    pub fn new(doubtful: bool, budget: &Budget) -> Self {
        let reader = |kind: &&Kind| ((kind.start)(), Record::new(kind.name, budget.clone()));
        Self {
            readers: KINDS.iter().map(reader).collect(),
            caches: Caches::default(),
            quoting: None,
            open_runs: 0,
            lines_lacking: if doubtful { 2 } else { 0 },
            recognised: false,
        }
    }

    pub fn is_in_a_run(&self) -> bool {
        self.open_runs > 0
    }

    pub fn is_idle(&self) -> bool {
        !self.recognised && self.caches.replayed.is_none()
    }

    /// Says whether a runner recognised the line.
    pub fn read(&mut self, label: &str, line: &str) -> bool {
        self.lines_lacking = self.lines_lacking.saturating_sub(1);
        if self.quoting.is_none() {
            self.caches.read(label, line);
        }
        let mut recognised = false;
        for index in self.quoting.map_or(0..self.readers.len(), |only| only..only + 1) {
            let (runner, record) = &mut self.readers[index];
            let runs = record.runs();
            record.inside_another_run = self.open_runs > usize::from(record.is_open());
            if runner.read(line, record).is_none() {
                continue;
            }
            recognised = true;
            if record.runs() > runs {
                self.caches.tests_were_counted();
                self.forget_borrowed_names();
            }
            let records = || self.readers.iter().map(|(_, record)| record);
            self.open_runs = records().filter(|record| record.is_open()).count();
            self.quoting = records().position(|record| record.quoting);
        }
        self.recognised |= recognised;
        recognised
    }

    /// Several runners mark a test with a tick, so each may have noted another's tests.
    fn forget_borrowed_names(&mut self) {
        for (_, record) in self.readers.iter_mut().filter(|(_, record)| !record.is_open()) {
            record.forget_names();
        }
    }

    pub fn finish(mut self) -> Tally {
        let mut tally = Tally::default();
        if self.lines_lacking > 0 {
            return tally;
        }
        for (mut runner, mut record) in self.readers {
            let runs = record.runs();
            runner.end(&mut record);
            record.end();
            if record.runs() > runs {
                self.caches.tests_were_counted();
            }
            tally.add(record.into_tally());
        }
        tally.replay = tally.replay.or(self.caches.replayed);
        tally
    }
}
