//! What a gate's commands did and reported, gathered for its judge.

use super::{
    junit::{JunitReports, OldReport},
    names::TestOutcome,
    parsed::ParsedTests,
    runners::CARGO,
    shell::Silence,
    unrun_files::FILTERS,
};
use crate::{
    model::{Coverage, QuarantineEntry},
    sys::process::Ending,
};

const MAYBE_SILENCED: &str = "a command drops an exit code and showed no test results, so a failure \
                              could go unseen: remove `|| true` and its kin, or declare `junit`";
pub const SILENCED: &str =
    "it drops both the output and the exit code of its tests, so it can't fail";
const UNCACHE: &str = "make the command run them each time";

pub struct GateFacts<'a> {
    /// The last command that ran, and how it ended.
    pub command: &'a str,
    pub ending: Ending,
    pub console: ParsedTests,
    /// The first command that started a test runner and ran no test, with what it left out.
    pub idle: Option<(&'a str, String)>,
    pub reports: Option<JunitReports>,
    pub unreported: Vec<Unreported<'a>>,
    /// Commands that wrote a report, showed this many failing tests, and dropped some exit code.
    pub dropping: Vec<(&'a str, u64)>,
    pub coverage: Option<Coverage>,
    /// A command showed no test runner, and may have hidden one.
    pub silence: Option<Silence>,
    /// This file declares tests, and was counted as a pass without them.
    pub unrun_file: Option<String>,
    pub excusal: Excusal,
}

/// A command that exited 0 over a failure. It wrote no report, so no report speaks for it.
pub struct Unreported<'a> {
    pub command: &'a str,
    pub what: String,
    /// It is empty unless these tests are all that failed.
    pub tests: Vec<String>,
}

/// What the gate's quarantine makes of the commands so far.
#[derive(Default)]
pub struct Excusal {
    /// The failing tests that it holds.
    pub tests: Vec<String>,
    /// So many of the counted failures are excused.
    pub failures: u64,
    /// Whether the last command's exit code tells of nothing else.
    pub covers_ending: bool,
    /// Why not, and the next step, although it holds every failing test.
    pub obstacle: Option<(String, String)>,
    /// This entry of a failing test is past its day.
    pub ended: Option<QuarantineEntry>,
}

impl Default for GateFacts<'_> {
    fn default() -> Self {
        let (console, ending) = (ParsedTests::default(), Ending::Exited(0));
        Self {
            command: "",
            ending,
            console,
            idle: None,
            reports: None,
            unreported: Vec::new(),
            dropping: Vec::new(),
            coverage: None,
            silence: None,
            unrun_file: None,
            excusal: Excusal::default(),
        }
    }
}

impl<'a> GateFacts<'a> {
    pub fn add(&mut self, command: &'a str, ending: Ending, parsed: ParsedTests) {
        // People list `cargo test --doc` beside the real tests, even for a crate without examples.
        let is_unfiltered_cargo = parsed.filtered_out == 0 && parsed.runners.keys().eq([&CARGO]);
        if self.idle.is_none() && !is_unfiltered_cargo {
            let what = left_out(&parsed).or_else(|| filtered_to_files(command, &parsed));
            self.idle = what.map(|what| (command, what));
        }
        (self.command, self.ending) = (command, ending);
        self.console.add(parsed);
    }

    pub fn add_unreported(
        &mut self,
        command: &'a str,
        ending: &Ending,
        parsed: &ParsedTests,
        silence: Option<Silence>,
    ) {
        let silenced = (silence == Some(Silence::Certain)).then(|| SILENCED.to_owned());
        let what = parsed.failure_beyond(0).or(silenced).filter(|_| *ending == Ending::Exited(0));
        let named = parsed.names.of(TestOutcome::Failed);
        let is_all = parsed.failure_beyond(named.len() as u64).is_none();
        let tests = if is_all { named.to_vec() } else { Vec::new() };
        self.unreported.extend(what.map(|what| Unreported { command, what, tests }));
    }

    /// Whether the last command ended well, or as well as its quarantined tests let it.
    pub fn has_ended_well(&self) -> bool {
        self.ending == Ending::Exited(0) || self.excusal.covers_ending
    }

    pub fn count_from(&mut self, mut reports: JunitReports) {
        reports.parsed.complete_from(&self.console);
        (self.idle, self.reports) = (None, Some(reports));
    }

    /// Gives what is worth telling even after a pass.
    pub fn advice(&self) -> Option<String> {
        let Some(reports) = &self.reports else {
            let silence = self.silence.map(|_| MAYBE_SILENCED);
            return self.console.uncounted.or(silence).or(self.console.advice).map(str::to_owned);
        };
        let old = reports.old.as_ref().map(|OldReport { path, .. }| {
            format!("{path} is dated before this run: unless the tests freeze the clock, {UNCACHE}")
        });
        reports.parsed.uncounted.map(str::to_owned).or(old)
    }

    pub fn parsed(&self) -> &ParsedTests {
        self.reports.as_ref().map_or(&self.console, |reports| &reports.parsed)
    }
}

/// Says why no test ran, if none did.
pub fn left_out(parsed: &ParsedTests) -> Option<String> {
    let counts = parsed.counts().filter(|counts| counts.executed() == 0)?;
    Some(match (counts.skipped, parsed.filtered_out) {
        (0, 0) => "none found".to_owned(),
        (0, filtered) => format!("{filtered} filtered out"),
        (skipped, 0) => format!("{skipped} skipped"),
        (skipped, filtered) => format!("{skipped} skipped, {filtered} filtered out"),
    })
}

/// In newer Node.js, a file whose tests were all filtered out is a passing test. So is a script of
/// bare assertions, which is why this takes a filter in the command.
fn filtered_to_files(command: &str, parsed: &ParsedTests) -> Option<String> {
    let only_files = parsed.counts()?.executed() == parsed.empty_files;
    (only_files && FILTERS.iter().any(|filter| command.contains(filter)))
        .then(|| "all filtered out; node:test counted their files".to_owned())
}
