//! A file per test runner. Each is recognised by its output alone.

mod bats;
mod bun;
mod cargo;
mod ctest;
mod deno;
mod dotnet;
mod go;
mod go_json;
mod gradle;
mod jest;
mod mocha;
mod nextest;
mod node;
mod outline;
mod phpunit;
mod playwright;
mod prove;
mod pytest;
mod record;
mod rspec;
mod surefire;
mod tap;
mod unittest;
mod vitest;
mod words;

pub use go_json::printed as printed_by_go;
pub use playwright::is_silent_when_empty;
pub use record::Record;
pub use words::{count, is_hook, is_script};

pub const CARGO: &str = cargo::KIND.name;

pub const KINDS: [&Kind; 22] = [
    &bats::KIND,
    &bun::KIND,
    &cargo::KIND,
    &ctest::KIND,
    &deno::KIND,
    &dotnet::KIND,
    &go::KIND,
    &go_json::KIND,
    &gradle::KIND,
    &jest::KIND,
    &mocha::KIND,
    &nextest::KIND,
    &node::KIND,
    &phpunit::KIND,
    &playwright::KIND,
    &prove::KIND,
    &pytest::KIND,
    &rspec::KIND,
    &surefire::KIND,
    &tap::KIND,
    &unittest::KIND,
    &vitest::KIND,
];

pub trait Runner {
    /// Takes a line without colour, label or trailing space. `Some` when it is this runner's.
    fn read(&mut self, line: &str, record: &mut Record) -> Option<()>;

    /// The output has ended.
    fn end(&mut self, _record: &mut Record) {}
}

pub struct Kind {
    pub name: &'static str,
    /// Deep in a long output, only lines with one of these are read, and the lines after one that
    /// was recognised. Each has four bytes or more; a `0` at either end stands for any digit.
    pub markers: &'static [&'static str],
    pub start: fn() -> Box<dyn Runner>,
    /// Finds the messages of failing tests in the log.
    pub cue: fn(&str) -> Option<Cue>,
}

/// Where runners disagree about a line, the first of these wins.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Cue {
    /// Names a failure whose message follows.
    Heading,
    /// Names a failure whose message may also have come just before.
    Verdict,
    /// Names a failure whose message came just before.
    Epilogue,
    /// No message reaches across this line.
    Boundary,
    /// Until the next boundary, the headings are those of tests that did not fail.
    Harmless,
}

impl Cue {
    /// `failed` is `Some` for the line of any result.
    fn of_verdict(failed: Option<bool>, is_boundary: bool) -> Option<Self> {
        (failed == Some(true))
            .then_some(Self::Verdict)
            .or(Self::of(false, is_boundary || failed.is_some()))
    }

    fn of(is_heading: bool, is_boundary: bool) -> Option<Self> {
        is_heading.then_some(Self::Heading).or(is_boundary.then_some(Self::Boundary))
    }
}

/// The formats in which the runner of this name writes.
pub fn kinds_named(name: &str) -> impl Iterator<Item = &'static Kind> {
    let also = (name == node::NAME).then_some(&tap::KIND);
    KINDS.into_iter().filter(move |kind| kind.name == name).chain(also)
}

fn start<R: Runner + Default + 'static>() -> Box<dyn Runner> {
    Box::<R>::default()
}
