//! What harness must know about a runner's output.

use super::tracker::RunTracker;

pub struct OutputFormat {
    pub name: &'static str,
    /// Deep in a long output, the runner gets only lines with one of these, and the lines after one
    /// that was recognised. Each has four bytes or more, and a `0` stands for any digit.
    pub keywords: &'static [&'static str],
    pub start: fn() -> Box<dyn OutputParser>,
    /// This finds the messages of failing tests in the log.
    pub marker: fn(&str) -> Option<FailureMarker>,
}

pub trait OutputParser {
    /// Takes a line without colour, label or trailing space. Gives `Some` if it is this runner's.
    fn read(&mut self, line: &str, tracker: &mut RunTracker) -> Option<()>;

    /// Another runner gave its summary, so the lines before that were not this one's.
    fn another_run_ended(&mut self) {}

    /// The output has ended.
    fn end(&mut self, _tracker: &mut RunTracker) {}
}

pub fn start<P: OutputParser + Default + 'static>() -> Box<dyn OutputParser> {
    Box::<P>::default()
}

/// Where runners disagree about a line, the first of these wins.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum FailureMarker {
    /// It names a failure whose message follows.
    Heading,
    /// It is a heading that goes on, further indented each time, up to a line that ends in a colon.
    NestedHeading,
    /// The next line is a heading.
    Preface,
    /// It names a failure whose message may also have come just before.
    ResultLine,
    /// It names a failure whose message came just before.
    Footer,
    /// No message reaches across this line.
    Boundary,
    /// Until the next boundary, the headings are those of tests that did not fail.
    Harmless,
    /// It names a test, and the headings below it name only its assertions.
    Title,
    /// It is a heading if it is the name of a failing test.
    BareName,
}

pub fn heading_or_boundary(is_heading: bool, is_boundary: bool) -> Option<FailureMarker> {
    is_heading.then_some(FailureMarker::Heading).or(is_boundary.then_some(FailureMarker::Boundary))
}
