//! Cuts a log into a passage per failure, at the cues of the runners that wrote it.

use std::collections::{BTreeMap, BTreeSet};

use super::{
    super::{
        console::split_label,
        runners::{self, Cue, Kind},
        tally::Tally,
    },
    passage::Passage,
};

const MOST_PASSAGES: usize = 200;

pub struct Sections<'a> {
    kinds: Vec<&'static Kind>,
    labels: &'a BTreeSet<String>,
    /// Tasks that run at the same time mix their lines.
    cursors: BTreeMap<&'a str, Cursor>,
    found: Vec<Passage>,
}

#[derive(Default)]
struct Cursor {
    /// Without a heading, these are the lines that a verdict may yet claim.
    passage: Passage,
    harmless: bool,
}

impl<'a> Sections<'a> {
    pub fn new(tally: &'a Tally) -> Self {
        let kinds = tally.runners.keys().flat_map(|name| runners::kinds_named(name)).collect();
        Self { kinds, labels: &tally.labels, cursors: BTreeMap::new(), found: Vec::new() }
    }

    pub fn has_cues(&self) -> bool {
        !self.kinds.is_empty()
    }

    pub fn read(&mut self, line: &str) {
        if self.found.len() >= MOST_PASSAGES {
            return;
        }
        let labelled = split_label(line).and_then(|it| Some((self.labels.get(it.label)?, it.text)));
        let (label, text) = labelled.map_or(("", line), |(label, text)| (label.as_str(), text));
        let cursor = self.cursors.entry(label).or_default();
        let Some(cue) = self.kinds.iter().filter_map(|kind| (kind.cue)(text)).min() else {
            return cursor.passage.add(text);
        };
        let mut ended = std::mem::take(&mut cursor.passage);
        match cue {
            Cue::Boundary | Cue::Harmless => cursor.harmless = cue == Cue::Harmless,
            _ if cursor.harmless => {}
            Cue::Verdict if ended.heading.is_empty() => {
                cursor.passage = std::mem::take(&mut ended);
                cursor.passage.set_heading(line);
            }
            Cue::Epilogue => ended.set_heading(line),
            Cue::Heading | Cue::Verdict => cursor.passage = Passage::new(line),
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
