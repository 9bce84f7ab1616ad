//! The input of `overview sync`, and the rules that turn it into changes.

use serde::Deserialize;

use super::{
    detail::DetailFinder,
    document::{Documents, OverviewSection, UNDECIDED, gist},
    event::{LineChange, Op},
    likeness,
};
use crate::{
    feature::{json, markdown},
    model::text,
};

const MAX_CHANGES: usize = 10;
/// The width is in columns, and an ideograph takes two.
const MAX_LINE_WIDTH: usize = 200;
/// This is five minutes at 240 words a minute.
const MAX_WORDS: usize = 1200;

/// What a feature changed in the project's overview.
#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, expecting = "an object with `changes`")]
#[cfg_attr(test, schemars(title = "The file of `harness overview sync`"))]
pub struct SyncInput {
    #[serde(rename = "$schema")]
    _schema: Option<String>,
    /// Whether a module's or a capability's boundary moved.
    pub(super) boundaries_changed: Option<bool>,
    #[cfg_attr(test, schemars(length(min = 1, max = MAX_CHANGES)))]
    changes: Vec<ChangeInput>,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, expecting = "a change, as an object")]
#[cfg_attr(test, schemars(rename = "Change"))]
struct ChangeInput {
    section: OverviewSection,
    op: Op,
    /// The new line. `retire` needs none.
    line: Option<String>,
    /// The present line that `adjust` or `retire` replaces.
    replaces: Option<String>,
    /// Labels the line "direction under discussion".
    #[serde(default, deserialize_with = "json::or_default")]
    undecided: bool,
}

/// Gives the changes, and the faults that forbid them.
pub fn review(
    input: &SyncInput,
    before: &Documents,
    details: &DetailFinder,
    all_undecided: bool,
) -> (Vec<LineChange>, Vec<String>) {
    let inputs = &input.changes;
    if !(1..=MAX_CHANGES).contains(&inputs.len()) {
        let fault = format!("it has {} changes, and a sync takes 1 to {MAX_CHANGES}", inputs.len());
        return (Vec::new(), vec![fault]);
    }
    // Additions come last, so that a line which this sync removes is no duplicate.
    let mut numbered: Vec<(usize, &ChangeInput)> = (1..).zip(inputs).collect();
    numbered.sort_by_key(|(_, input)| input.op == Op::Add);
    let (mut after, mut changes, mut faults) = (before.clone(), Vec::new(), Vec::new());
    for (number, input) in numbered {
        let mut found = Vec::new();
        let change = input.resolve(&after, details, all_undecided, &mut found);
        if let (Op::Add, Some(line)) = (change.op, &change.line) {
            found.extend(duplicate(line, change.section, &after, &changes));
        }
        change.apply(&mut after);
        changes.push(change);
        faults.extend(found.into_iter().map(|fault| (number, fault)));
    }
    faults.sort_by_key(|(number, _)| *number);
    let mut faults = Vec::from_iter(faults.iter().map(|(n, fault)| format!("change {n} {fault}")));
    let length = after.reading_length();
    if length > MAX_WORDS.max(before.reading_length()) {
        let advice =
            format!("a five-minute read is {MAX_WORDS}: adjust or retire lines to make room");
        faults.push(format!("the overview would have {length} words, and {advice}"));
    }
    (changes, faults)
}

/// Lines of one sync were told apart on purpose, and a module is often named after its
/// capability, so among siblings and across the two files only a repeat counts.
fn duplicate(
    line: &str,
    own: OverviewSection,
    documents: &Documents,
    siblings: &[LineChange],
) -> Option<String> {
    let is_sibling = |other: &String| siblings.iter().any(|c| c.line.as_ref() == Some(other));
    [own].into_iter().chain(OverviewSection::ALL).find_map(|section| {
        let repeats = |other: &String| {
            let is_rival = section.file() == own.file() && !is_sibling(other);
            gist(other) == gist(line) || (is_rival && likeness::is_near(line, other))
        };
        let other = documents.lines(section).into_iter().find(repeats)?;
        let remedy = if section == own {
            "adjust that line, naming it in `replaces`"
        } else {
            "adjust that line there, or move it by retiring it in this sync"
        };
        Some(format!("nearly repeats \"{other}\" in {section}: {remedy}"))
    })
}

impl ChangeInput {
    fn resolve(
        &self,
        documents: &Documents,
        details: &DetailFinder,
        all_undecided: bool,
        faults: &mut Vec<String>,
    ) -> LineChange {
        let given = |text: &Option<String>| text.clone().filter(|text| !gist(text).is_empty());
        let (mut line, mut named) = (given(&self.line), given(&self.replaces));
        match (self.op, &line, &named) {
            (Op::Retire, _, None) => named = line.take(),
            (Op::Retire, Some(new), Some(old)) if gist(new).contains(&gist(old)) => line = None,
            (Op::Add | Op::Adjust, None, _) => faults.push("has no `line`".to_owned()),
            (Op::Add, _, Some(_)) => faults.push("has `replaces`, so its `op` is adjust".into()),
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
        let is_fact = replaces.as_ref().is_some_and(|old| !old.contains(UNDECIDED));
        if asked && line.is_none() && is_fact {
            faults.push("retires a fact on undecided grounds: add a line about the plan".into());
        }
        let undecided = asked
            || self.section == OverviewSection::OpenDirections
            || line.as_ref().is_some_and(|line| line.contains(UNDECIDED));
        let line = line.map(|line| {
            let bare = markdown::without_marker(line.trim()).replace(UNDECIDED, "");
            if bare.contains(['\n', '\r']) {
                faults.push("has several lines, and a change is one".to_owned());
            } else if console::measure_text_width(&bare) > MAX_LINE_WIDTH {
                let limit = format!("{MAX_LINE_WIDTH} characters (a Chinese one counts twice)");
                faults.push(format!("is longer than {limit}"));
            } else {
                faults.extend(details.found_in(&bare));
            }
            let label = if undecided { format!(" {UNDECIDED}") } else { String::new() };
            markdown::inline(&bare) + &label
        });
        LineChange { section: self.section, op: self.op, line, replaces, undecided }
    }

    fn find(&self, named: &str, documents: &Documents) -> Result<String, String> {
        let wanted = gist(named);
        let within = |section| documents.lines(section).into_iter().find(|l| gist(l) == wanted);
        within(self.section).ok_or_else(|| {
            let lines = documents.lines(self.section);
            let named = text::shorten(named, MAX_LINE_WIDTH);
            let elsewhere = OverviewSection::ALL.into_iter().find(|s| within(*s).is_some());
            let clue = match (elsewhere, text::nearest(&named, lines.iter().map(String::as_str))) {
                (Some(section), _) => format!("it is in {section}"),
                (_, Some(nearest)) => format!("the nearest is \"{nearest}\""),
                _ => "that section is empty".to_owned(),
            };
            format!("names \"{named}\", which is no line of {}; {clue}", self.section)
        })
    }
}
