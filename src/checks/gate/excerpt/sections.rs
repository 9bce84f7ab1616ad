//! Cuts a log into a passage per failure, at the markers of the runners that wrote it.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::passage::Passage;
use crate::checks::gate::{
    console::split_label,
    names::TestOutcome,
    parsed::ParsedTests,
    runners::{self, FailureMarker::*, OutputFormat},
};

const MOST_PASSAGES: usize = 200;

pub struct Sections<'a> {
    formats: Vec<&'static OutputFormat>,
    labels: &'a BTreeSet<String>,
    failing: HashSet<&'a str>,
    /// Tasks that run at the same time mix their lines.
    cursors: BTreeMap<&'a str, Cursor>,
    found: Vec<Passage>,
}

#[derive(Default)]
struct Cursor {
    /// Without a heading, these are the lines that a verdict may yet claim.
    passage: Passage,
    harmless: bool,
    /// The test that the headings belong to, where they name only its assertions.
    title: Option<String>,
    awaits_heading: bool,
}

impl<'a> Sections<'a> {
    pub fn new(parsed: &'a ParsedTests) -> Self {
        let formats = parsed.runners.keys().flat_map(|name| runners::formats_of(name)).collect();
        let failing = parsed.names.of(TestOutcome::Failed).iter().map(String::as_str).collect();
        let (cursors, found) = (BTreeMap::new(), Vec::new());
        Self { formats, labels: &parsed.labels, failing, cursors, found }
    }

    pub fn has_markers(&self) -> bool {
        !self.formats.is_empty()
    }

    pub fn read(&mut self, line: &str) {
        if self.found.len() >= MOST_PASSAGES {
            return;
        }
        let labelled = split_label(line).and_then(|it| Some((self.labels.get(it.label)?, it.text)));
        let (label, text) = labelled.map_or(("", line), |(label, text)| (label.as_str(), text));
        let cursor = self.cursors.entry(label).or_default();
        let marked = self.formats.iter().filter_map(|format| (format.marker)(text)).min();
        let marker = match marked {
            _ if std::mem::take(&mut cursor.awaits_heading) => Some(Heading),
            Some(BareName) => is_failing(&self.failing, label, text.trim()).then_some(Heading),
            marked => marked,
        };
        let Some(marker) = marker else { return cursor.passage.add(text) };
        let mut ended = std::mem::take(&mut cursor.passage);
        match marker {
            Boundary | Harmless => cursor.harmless = marker == Harmless,
            _ if cursor.harmless => {}
            Preface => cursor.awaits_heading = true,
            Title => {
                let name = text.trim().trim_start_matches("# ").trim_start_matches("TODO ");
                if is_failing(&self.failing, label, name) {
                    cursor.title = Some(line.to_owned());
                }
            }
            ResultLine if ended.heading.is_empty() => {
                cursor.passage = std::mem::take(&mut ended);
                cursor.passage.set_heading(line);
            }
            Footer => ended.set_heading(line),
            NestedHeading => cursor.passage = Passage::with_nested_titles(line),
            Heading | ResultLine | BareName => {
                let titled = cursor.title.as_ref().map(|title| format!("{title}: {}", text.trim()));
                cursor.passage = Passage::new(titled.as_deref().unwrap_or(line));
            }
        }
        self.keep(ended);
    }

    /// Many runners name a failure twice, and explain it once.
    fn keep(&mut self, passage: Passage) {
        match self.found.iter_mut().find(|known| known.heading.trim() == passage.heading.trim()) {
            Some(known) if known.len() < passage.len() => *known = passage,
            None if !passage.heading.is_empty() => self.found.push(passage),
            _ => {}
        }
    }

    pub fn finish(mut self) -> Vec<Passage> {
        for cursor in std::mem::take(&mut self.cursors).into_values() {
            self.keep(cursor.passage);
        }
        self.found.sort_by_key(|passage| !passage.has_a_cause());
        self.found
    }
}

/// The names of a task's tests start with its label.
fn is_failing(failing: &HashSet<&str>, label: &str, name: &str) -> bool {
    let task = label.trim_end_matches([':', '|', ' ']);
    failing.contains(name) || (!task.is_empty() && failing.contains(&*format!("{task} › {name}")))
}
