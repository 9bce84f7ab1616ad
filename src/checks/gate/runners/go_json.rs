//! `go test -json`.

use std::{borrow::Cow, collections::HashMap};

use serde::Deserialize;

use super::{super::names::Outcome, Kind, Record, Runner, go, start, words::count};
use crate::model::Counts;

pub const KIND: Kind =
    Kind { name: go::NAME, markers: &["\"Action\""], start: start::<Events>, cue: |_| None };

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Event<'a> {
    action: &'a str,
    #[serde(borrow, default)]
    package: Cow<'a, str>,
    test: Option<String>,
    output: Option<String>,
}

impl<'a> Event<'a> {
    fn of(line: &'a str) -> Option<Self> {
        let starts = ["{\"Time\":", "{\"Action\":", "{\"ImportPath\":"];
        starts
            .iter()
            .any(|start| line.starts_with(start))
            .then(|| serde_json::from_str(line).ok())?
    }
}

/// The text that an event stands for: what `go test -v` would have printed in its place.
pub fn printed(line: &str) -> Option<String> {
    Event::of(line).map(|event| event.output.unwrap_or_default())
}

/// The packages that have begun and not ended. Their events are mixed.
#[derive(Default)]
struct Events(HashMap<String, Package>);

#[derive(Default)]
struct Package {
    counts: Counts,
    running: u64,
}

impl Runner for Events {
    fn read(&mut self, line: &str, record: &mut Record) -> Option<()> {
        let event = Event::of(line).filter(|event| !event.package.is_empty())?;
        let outcome = match event.action {
            "pass" => Some(Outcome::Passed),
            "fail" => Some(Outcome::Failed),
            "skip" => Some(Outcome::Skipped),
            "start" | "run" => None,
            _ => {
                let output = event.output.filter(|_| event.test.is_none()).unwrap_or_default();
                if output.starts_with("ok  ")
                    && output.contains("(cached)")
                    && !output.contains("[no test")
                {
                    record.tally.replay = Some(go::CACHE);
                }
                return Some(());
            }
        };
        // A benchmark starts like a test, but has no event for its end.
        let is_benchmark = event.test.as_ref().is_some_and(|test| test.starts_with("Benchmark"));
        if is_benchmark || self.0.len() >= go::MOST_AT_ONCE {
            return Some(());
        }
        let package = self.0.entry(event.package.to_string()).or_default();
        match (event.test, outcome) {
            (test, None) => package.running += u64::from(test.is_some()),
            (Some(test), Some(outcome)) => {
                package.running = package.running.saturating_sub(1);
                count(&mut package.counts, outcome);
                record.name(outcome, &format!("{} › {test}", event.package));
            }
            (None, Some(outcome)) => {
                let package = self.0.remove(&*event.package)?;
                if outcome == Outcome::Failed && package.counts.failed == 0 {
                    record.broke(go::BROKEN_PACKAGE);
                }
                if package.running > 0 { record.abort() } else { record.finish(package.counts) }
            }
        }
        if !self.0.is_empty() {
            record.begin();
        }
        Some(())
    }
}
