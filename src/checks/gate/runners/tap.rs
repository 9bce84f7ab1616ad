//! The Test Anything Protocol: Bats, `node --test` when piped, tape and others.

use super::{node, prelude::*, tape};

pub const FORMAT: OutputFormat = OutputFormat {
    name: "tap",
    keywords: &["ok 0", "1..0", "TAP v", "# Subt", "Bail out"],
    start: start::<Tap>,
    marker: |line| {
        let text = line.trim_start();
        let point = Point::of(text);
        let ends = point.is_some() || text.starts_with("# Subtest") || plan(text).is_some();
        heading_or_boundary(point.is_some_and(|point| point.outcome == Failed), ends)
    },
};

/// The one reader takes tape's output too, so this only marks its failures.
pub const TAPE_FORMAT: OutputFormat = OutputFormat {
    name: tape::NAME,
    marker: |line| (FORMAT.marker)(line).or(line.starts_with("# ").then_some(FailureMarker::Title)),
    ..FORMAT
};

/// A point is a line such as `not ok 3 - title # TODO reason`
pub struct Point<'a> {
    pub number: u64,
    pub outcome: TestOutcome,
    pub title: &'a str,
    has_dash: bool,
}

impl<'a> Point<'a> {
    pub fn of(text: &'a str) -> Option<Self> {
        let passed = text.strip_prefix("ok ");
        let (number, rest) = number(passed.or_else(|| text.strip_prefix("not ok "))?)?;
        (rest.is_empty() || rest.starts_with(' ')).then_some(())?;
        let is_directive = |(at, _): &(usize, &str)| {
            let word = rest.get(at + 3..at + 7).unwrap_or_default();
            ["skip", "todo", "time"].iter().any(|known| word.eq_ignore_ascii_case(known))
        };
        let end = rest.match_indices(" # ").find(is_directive).map_or(rest.len(), |(at, _)| at);
        let outcome = match passed {
            _ if end < rest.len() && !rest[end..].starts_with(" # time") => Skipped,
            Some(_) => Passed,
            None => Failed,
        };
        let title = rest[..end].strip_prefix(" -").unwrap_or(&rest[..end]).trim();
        // `bats --timing` adds the duration.
        let timed =
            title.rsplit_once(" in ").filter(|it| it.1.ends_with("ms") && is_duration(it.1));
        let title = timed.map_or(title, |(title, _)| title);
        Some(Self { number, outcome, title, has_dash: rest.starts_with(" - ") })
    }
}

#[derive(Default)]
struct Tap {
    has_header: bool,
    plan: Option<u64>,
    /// The top-level points so far, which the plan is about.
    points: u64,
    /// These count the points that have no points below them.
    leaves: Counts,
    previous_indent: usize,
    saw_failure: bool,
    outline: Outline,
    /// The latest leaf, which the lines below it may show to be a suite.
    latest: Option<(TestOutcome, String)>,
    in_details: Option<usize>,
    node_summary: node::NodeSummary,
    /// Unlike tape, most producers put a dash before a title, and their comments name no test.
    has_dashes: bool,
    assertions: tape::Assertions,
}

impl OutputParser for Tap {
    fn read(&mut self, line: &str, tracker: &mut RunTracker) -> Option<()> {
        let (indent, text) = indented(line);
        if let Some(depth) = self.in_details.take()
            && (indent >= depth || text.is_empty())
        {
            self.in_details = (indent > depth || text != "...").then_some(depth);
            if text == "type: 'suite'" {
                self.latest.take_if(|(outcome, _)| *outcome != Skipped);
            }
            return Some(());
        }
        if let Some(point) = Point::of(text) {
            self.point(&point, line, tracker)?;
        } else if line.starts_with("TAP version ") {
            self.end(tracker);
            self.has_header = true;
            tracker.begin();
        } else if let Some(planned) = plan(line) {
            if self.plan.is_some() && !(self.has_header && self.plan == Some(0)) {
                self.end(tracker);
            }
            self.plan = Some(planned);
        } else if self.plan.is_none() && self.points == 0 && !self.has_header {
            return None;
        } else if text == "---" && indent > 0 {
            self.in_details = Some(indent);
        } else if text == "}" {
            self.previous_indent = indent;
        } else if line.starts_with("Bail out!") {
            tracker.broke("the tests bailed out");
        } else if let Some(title) = text.strip_prefix("# Subtest: ") {
            self.has_dashes = true;
            self.outline.enter(indent, title);
        } else if let Some(title) = line.strip_prefix("# ").filter(|_| self.may_be_tape()) {
            self.assertions.start_test(title, tracker);
        } else if line == "# ok" && self.is_complete() && !self.has_dashes {
            self.end(tracker);
        } else {
            self.is_complete().then_some(())?;
            if let Some(counts) = self.node_summary.read(line.strip_prefix("# ")?)? {
                tracker.set_runner(node::NAME);
                self.finish(counts, tracker);
            }
        }
        Some(())
    }

    fn end(&mut self, tracker: &mut RunTracker) {
        if self.is_complete() {
            let skipped_tests = if self.has_dashes { 0 } else { self.assertions.skipped_tests };
            if skipped_tests > 0 {
                tracker.set_runner(tape::NAME);
            }
            let skipped = self.leaves.skipped + skipped_tests;
            return self.finish(Counts { skipped, ..self.leaves }, tracker);
        }
        // Alone, a plan or a point may be any program's line.
        if self.has_header || (self.plan.is_some() && self.points > 0) {
            self.note_latest(tracker);
            self.assertions.end_test(tracker);
            tracker.abort();
        }
        *self = Self::default();
    }
}

impl Tap {
    fn is_complete(&self) -> bool {
        self.plan == Some(self.points)
    }

    fn may_be_tape(&self) -> bool {
        self.has_header && !self.has_dashes && self.plan.is_none()
    }

    fn point(&mut self, point: &Point, line: &str, tracker: &mut RunTracker) -> Option<()> {
        let (indent, text) = indented(line);
        if indent == 0 {
            // node:test passes on the empty plan of a file whose tests were all filtered out.
            if self.has_header && self.plan == Some(0) {
                self.plan = None;
            }
            if point.number == 1 && self.is_complete() {
                self.end(tracker);
            }
            // Out of turn, it is something that a test printed. But Node.js 20 numbers a file that
            // stands in as a test by its place among the files.
            let is_file = self.has_header && is_script(point.title);
            ((is_file || point.number == self.points + 1) && !self.is_complete()).then_some(())?;
            self.points += 1;
            self.saw_failure |= point.outcome == Failed;
        } else if !self.has_header {
            return None;
        }
        self.note_latest(tracker);
        let is_parent = std::mem::replace(&mut self.previous_indent, indent) > indent;
        self.has_dashes |= point.has_dash && !(self.assertions.has_test() && self.points > 1);
        // Vitest puts a suite's point first, and its tests in braces.
        if text.ends_with(" {") && text.contains(" # ") {
            self.outline.enter(indent, point.title);
        } else if self.may_be_tape() && self.assertions.has_test() {
            count(&mut self.leaves, point.outcome);
            self.assertions.add(point.outcome);
            tracker.set_runner(tape::NAME);
        } else if !is_parent {
            count(&mut self.leaves, point.outcome);
            self.latest = Some((point.outcome, self.outline.name(indent, point.title)));
        }
        Some(())
    }

    fn note_latest(&mut self, tracker: &mut RunTracker) {
        match self.latest.take() {
            Some((outcome, name)) if self.has_header => node::note(outcome, &name, tracker),
            Some((outcome, name)) => tracker.name(outcome, &name),
            None => {}
        }
    }

    fn finish(&mut self, counts: Counts, tracker: &mut RunTracker) {
        self.note_latest(tracker);
        self.assertions.end_test(tracker);
        if self.saw_failure && counts.failed == 0 {
            tracker.broke("a suite or a hook failed");
        }
        tracker.finish(counts);
        *self = Self::default();
    }
}

fn plan(line: &str) -> Option<u64> {
    let (planned, rest) = number(line.strip_prefix("1..")?)?;
    (rest.is_empty() || rest.starts_with(" #")).then_some(planned)
}
