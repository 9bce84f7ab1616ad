//! `overview sync`: its input, its rules, and the record of what it changed.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    Event, Overview,
    detail::Details,
    document::{Documents, Section, UNDECIDED, gist},
    likeness,
};
use crate::{
    feature::{Feature, json, log, markdown, store::refusal},
    model::{Error, Result, text},
};

const MAX_CHANGES: usize = 10;
/// In columns: an ideograph takes two.
const MAX_LINE_WIDTH: usize = 200;
/// Five minutes at 240 words a minute.
const MAX_WORDS: usize = 1200;

/// What a feature changed in the project's overview.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "an object with `changes`")]
#[schemars(title = "The file of `harness overview sync`")]
pub struct SyncInput {
    #[serde(rename = "$schema")]
    _schema: Option<String>,
    /// Whether a module's or a capability's boundary moved.
    boundaries_changed: Option<bool>,
    #[schemars(length(min = 1, max = MAX_CHANGES))]
    changes: Vec<ChangeInput>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a change, as an object")]
#[schemars(rename = "Change")]
struct ChangeInput {
    section: Section,
    op: Op,
    /// The new line. `retire` needs none.
    line: Option<String>,
    /// The present line that `adjust` or `retire` replaces.
    replaces: Option<String>,
    /// Labels the line "direction under discussion".
    #[serde(default, deserialize_with = "json::or_default")]
    undecided: bool,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Op {
    Add,
    Adjust,
    Retire,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Synced {
    pub feature: String,
    /// The id of the feature's event that called for it.
    pub cause: String,
    pub boundaries_changed: bool,
    pub changes: Vec<Change>,
    /// The dated line of `--no-change`.
    pub note: Option<String>,
}

/// Its lines are as they stand in the file.
#[derive(Clone, Serialize, Deserialize)]
pub struct Change {
    pub section: Section,
    pub op: Op,
    pub line: Option<String>,
    pub replaces: Option<String>,
    pub undecided: bool,
}

impl Change {
    fn apply(&self, documents: &mut Documents) {
        documents.change(self.section, self.replaces.as_deref(), self.line.as_deref());
    }
}

impl Synced {
    pub(super) fn apply(&self, documents: &mut Documents) {
        self.changes.iter().for_each(|change| change.apply(documents));
        self.note.iter().for_each(|note| documents.add_note(note));
    }
}

impl Overview<'_> {
    /// `input` is a file's name and text. Without one, it records that nothing changed.
    pub fn sync(&mut self, feature: &Feature, input: Option<(&str, &str)>) -> Result<Synced> {
        let parse = |(file, source)| {
            let hint = "correct the file and sync again; nothing was written";
            json::parse::<SyncInput>(source)
                .map_err(|cause| Error::usage("input", format!("{file}: {cause}"), hint))
        };
        let input = input.map(parse).transpose()?;
        let Some(cause) = &feature.state.sync_cause else {
            let why =
                "the overview waits until it is done, or is replanned with --boundaries-changed";
            return Err(feature.wrong_phase(why, &[]));
        };
        self.require_whole()?;
        self.require_unedited()?;
        let mut synced = Synced {
            feature: feature.name().to_owned(),
            cause: cause.event.clone(),
            boundaries_changed: false,
            changes: Vec::new(),
            note: None,
        };
        match input {
            Some(input) => {
                synced.boundaries_changed = input.boundaries_changed.unwrap_or(cause.undecided);
                let details = Details::of(feature);
                synced.changes = review(
                    &input.changes,
                    &self.documents(),
                    &details,
                    cause.undecided,
                )
                .map_err(|faults| {
                    let hint = "say what the project now is, briefly and in your own words; \
                                    where nothing changed, use --no-change";
                    refusal("bad-overview", "the overview can't take this", &faults, hint)
                })?;
            }
            None => {
                let name = markdown::inline(feature.name());
                synced.note = Some(format!("{}: no overview change ({name})", log::today()));
            }
        }
        self.record(Event::Synced(synced.clone()))?;
        Ok(synced)
    }
}

fn review(
    inputs: &[ChangeInput],
    before: &Documents,
    details: &Details,
    all_undecided: bool,
) -> Result<Vec<Change>, Vec<String>> {
    if !(1..=MAX_CHANGES).contains(&inputs.len()) {
        return Err(vec![format!(
            "it has {} changes, and a sync takes 1 to {MAX_CHANGES}",
            inputs.len()
        )]);
    }
    // Additions come last, so that a line which this sync removes is no duplicate.
    let mut numbered: Vec<(usize, &ChangeInput)> = inputs.iter().enumerate().collect();
    numbered.sort_by_key(|(_, input)| input.op == Op::Add);
    let (mut after, mut changes, mut faults) = (before.clone(), Vec::new(), Vec::new());
    for (index, input) in numbered {
        let mut found = Vec::new();
        let change = input.resolve(&after, details, all_undecided, &mut found);
        if let Some(line) = change.line.as_ref().filter(|_| change.op == Op::Add) {
            found.extend(duplicate(line, &after, &changes));
        }
        change.apply(&mut after);
        changes.push(change);
        faults.extend(found.into_iter().map(|fault| (index, fault)));
    }
    faults.sort_by_key(|(index, _)| *index);
    let mut faults: Vec<String> =
        faults.iter().map(|(index, fault)| format!("change {} {fault}", index + 1)).collect();
    let length = after.reading_length();
    if length > MAX_WORDS.max(before.reading_length()) {
        faults.push(format!(
            "the overview would have {length} words, and a five-minute read is {MAX_WORDS}: adjust or retire lines to make room"
        ));
    }
    if faults.is_empty() { Ok(changes) } else { Err(faults) }
}

/// Lines of one sync were told apart on purpose, so among them only a repeat counts.
fn duplicate(line: &str, documents: &Documents, siblings: &[Change]) -> Option<String> {
    let is_sibling = |other: &String| siblings.iter().any(|c| c.line.as_ref() == Some(other));
    let repeats = |other: &String| {
        gist(other) == gist(line) || (!is_sibling(other) && likeness::is_near(line, other))
    };
    Section::ALL.into_iter().find_map(|section| {
        let other = documents.lines(section).into_iter().find(repeats)?;
        let name = section.name();
        Some(format!(
            "nearly repeats \"{other}\" in {name}: adjust that line, naming it in `replaces`"
        ))
    })
}

impl ChangeInput {
    fn resolve(
        &self,
        documents: &Documents,
        details: &Details,
        all_undecided: bool,
        faults: &mut Vec<String>,
    ) -> Change {
        let given = |text: &Option<String>| text.clone().filter(|text| !gist(text).is_empty());
        let (mut line, mut named) = (given(&self.line), given(&self.replaces));
        match (self.op, &line, &named) {
            (Op::Retire, _, None) => named = line.take(),
            (Op::Retire, Some(new), Some(old)) if gist(new).contains(&gist(old)) => line = None,
            (Op::Add | Op::Adjust, None, _) => faults.push("has no `line`".to_owned()),
            (Op::Add, _, Some(_)) => {
                faults.push("has `replaces`, so its `op` is adjust".to_owned())
            }
            _ => {}
        }
        let replaces = match named {
            Some(named) => self.find(&named, documents).map_err(|fault| faults.push(fault)).ok(),
            None if self.op == Op::Add => None,
            None => {
                faults.push("has no `replaces`: give the present line".to_owned());
                None
            }
        };
        let asked = self.undecided || all_undecided;
        if asked && line.is_none() && replaces.as_ref().is_some_and(|old| !old.contains(UNDECIDED))
        {
            faults
                .push("retires a fact on undecided grounds: add a line about the plan".to_owned());
        }
        let undecided = asked
            || self.section == Section::OpenDirections
            || line.as_ref().is_some_and(|line| line.contains(UNDECIDED));
        let line = line.map(|line| {
            let bare = markdown::without_marker(line.trim()).replace(UNDECIDED, "");
            if bare.contains(['\n', '\r']) {
                faults.push("has several lines, and a change is one".to_owned());
            } else if console::measure_text_width(&bare) > MAX_LINE_WIDTH {
                faults.push(format!(
                    "is longer than {MAX_LINE_WIDTH} characters (a Chinese one counts twice)"
                ));
            } else {
                faults.extend(details.found_in(&bare));
            }
            let label = if undecided { format!(" {UNDECIDED}") } else { String::new() };
            markdown::inline(&bare) + &label
        });
        Change { section: self.section, op: self.op, line, replaces, undecided }
    }

    fn find(&self, named: &str, documents: &Documents) -> Result<String, String> {
        let wanted = gist(named);
        let within = |section| documents.lines(section).into_iter().find(|l| gist(l) == wanted);
        within(self.section).ok_or_else(|| {
            let lines = documents.lines(self.section);
            let named = text::shorten(named, MAX_LINE_WIDTH);
            let elsewhere = Section::ALL.into_iter().find(|section| within(*section).is_some());
            let clue = match (elsewhere, text::nearest(&named, lines.iter().map(String::as_str))) {
                (Some(section), _) => format!("it is in {}", section.name()),
                (_, Some(nearest)) => format!("the nearest is \"{nearest}\""),
                _ => "that section is empty".to_owned(),
            };
            format!("names \"{named}\", which is no line of {}; {clue}", self.section.name())
        })
    }
}
