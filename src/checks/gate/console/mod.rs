//! Counts tests in a command's output as it streams by.

mod caches;
mod keywords;
mod label;
mod line_filter;
mod lines;
mod task_stream;

use std::collections::BTreeMap;

use bstr::ByteSlice;
use keywords::Readers;
use label::LabelKind;
pub use label::split_label;
#[cfg(test)]
pub use line_filter::LINES_READ_AT_FIRST;
use line_filter::LineFilter;
pub use lines::{Lines, visible};
#[cfg(test)]
pub use task_stream::LONG_STREAK;
use task_stream::TaskStream;

use super::{names::NameBudget, parsed::ParsedTests, runners::is_silent_when_empty};

const MOST_STREAMS: usize = 2048;

/// The result does not depend on how the output is cut into pieces.
pub struct Console {
    lines: Lines,
    filter: LineFilter,
    streams: TaskStreams,
}

impl Console {
    pub fn new(command: &str, budget: &NameBudget) -> Self {
        let mut unlabelled = TaskStream::new(LabelKind::Certain, budget);
        if is_silent_when_empty(command) {
            unlabelled.read("", &format!("$ {command}"), Readers::MAX);
        }
        let (labelled, budget) = (BTreeMap::new(), budget.clone());
        let streams = TaskStreams { unlabelled, labelled, budget, overflowed: false };
        Self { lines: Lines::default(), filter: LineFilter::AT_START, streams }
    }

    pub fn push(&mut self, output: &[u8]) {
        let Self { lines, filter, streams } = self;
        lines.push(output, &mut |block| {
            filter.select(block, &mut |line, readers| streams.read(line, readers))
        });
    }

    pub fn finish(self) -> ParsedTests {
        let Self { mut lines, mut filter, mut streams } = self;
        lines.finish(&mut |block| {
            filter.select(block, &mut |line, readers| streams.read(line, readers))
        });
        streams.finish()
    }
}

/// Tasks that run at the same time mix their lines, so each label is read apart.
struct TaskStreams {
    unlabelled: TaskStream,
    labelled: BTreeMap<String, TaskStream>,
    budget: NameBudget,
    overflowed: bool,
}

impl TaskStreams {
    fn read(&mut self, line: &[u8], readers: Readers) -> bool {
        // Any command of a script may start its output with a byte order mark.
        let line = line.to_str_lossy();
        let line = line.strip_prefix('\u{feff}').unwrap_or(&line).trim_end();
        // Inside a run, a label is something that a test printed.
        let labelled = if self.unlabelled.is_in_a_run() { None } else { split_label(line) };
        if let Some(part) = labelled {
            if !self.labelled.contains_key(part.label) {
                self.add_stream(part.label, part.kind);
            }
            let stream = self.labelled.get_mut(part.label);
            if stream.is_some_and(|stream| stream.read(part.label, visible(part.text), readers)) {
                return true;
            }
        }
        self.unlabelled.read("", visible(line), readers)
    }

    fn add_stream(&mut self, label: &str, kind: LabelKind) {
        if self.labelled.len() == MOST_STREAMS && !self.overflowed {
            self.labelled.retain(|_, stream| !stream.is_idle());
            self.overflowed = self.labelled.len() > MOST_STREAMS / 2;
        }
        if !self.overflowed {
            self.labelled.insert(label.to_owned(), TaskStream::new(kind, &self.budget));
        }
    }

    fn finish(self) -> ParsedTests {
        let mut parsed = self.unlabelled.finish();
        for (label, stream) in self.labelled {
            let mut of_task = stream.finish();
            of_task.names.qualify(label.trim_end_matches([':', '|', ' ']), &self.budget);
            of_task.labels.extend((!of_task.runners.is_empty()).then_some(label));
            parsed.add(of_task);
        }
        if self.overflowed && parsed.counted.is_some() {
            parsed.uncounted = Some("the output has too many labels; declare `junit` reports");
        }
        parsed
    }
}
