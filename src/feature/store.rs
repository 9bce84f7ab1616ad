//! One feature on disk: opening it, recording an event, and keeping the derived files in step.

use super::{
    clarify, contract, evaluation,
    event::Event,
    log::Log,
    place::Place,
    state::{Phase, State},
};
use crate::{
    fs::{self, Lock},
    model::{Error, Result, TASKS_DIR, text},
    verify::Project,
};

const MAX_NAME_BYTES: usize = 120;
pub(super) const DONE_FOLDER: &str = "done";

/// Files that two worktrees may both rewrite keep the lines of both, and the user's words keep
/// their bytes.
const ATTRIBUTES: &str = "/failure-log.md merge=union\n/clarification/questions.md merge=union\n\
    /clarification/answers.md -text merge=union\n\
    /clarification/quality-expectations.md -text merge=union\n";

pub struct Feature<'p> {
    pub(super) log: Log<'p, Event>,
    pub(super) state: State,
    lock: Option<Lock>,
}

/// A refusal that lists everything at once.
pub(super) fn refusal(
    code: &'static str,
    what: &str,
    causes: &[String],
    hint: impl Into<String>,
) -> Error {
    let list: String = causes.iter().map(|c| format!("\n  - {}", text::one_line(c))).collect();
    Error::refused(code, format!("{what}:{list}"), hint)
}

/// The features of a project, sorted.
pub fn names(project: &Project) -> Result<Vec<String>> {
    let mut names = fs::list(&project.root.join(TASKS_DIR))?;
    names.retain(|name| place(project, name).is_ok_and(|place| place.has_events()));
    Ok(names)
}

pub(super) fn place<'p>(project: &'p Project, name: &str) -> Result<Place<'p>> {
    let unfit = |c: char| r#"/\:*?"<>|"#.contains(c);
    let portable = !name.is_empty()
        && name.len() <= MAX_NAME_BYTES
        && name == name.trim().trim_matches('.').trim_start_matches('-')
        && text::one_line(name) == name
        && !name.contains(unfit);
    if !portable {
        return Err(Error::usage(
            "bad-name",
            format!("\"{}\" can't name a feature's folder", text::shorten(name, 80)),
            format!(
                "use up to {MAX_NAME_BYTES} bytes of letters, digits and hyphens, like order-export"
            ),
        ));
    }
    Ok(Place::new(project, name, format!("{TASKS_DIR}/{name}")))
}

fn existing<'p>(project: &'p Project, name: &str) -> Result<Place<'p>> {
    let asked = place(project, name)?;
    // By the listing, since a file system may ignore case and an event's owner does not.
    if asked.has_events() && fs::list(&project.root.join(TASKS_DIR))?.iter().any(|n| n == name) {
        return Ok(asked);
    }
    let known = names(project)?;
    if let Some(found) = known.iter().find(|known| known.to_lowercase() == name.to_lowercase()) {
        return place(project, found);
    }
    let start = format!("start it with: {}", text::command_line(&["harness", "new", name]));
    let hint = match text::nearest(name, known.iter().map(String::as_str)) {
        Some(nearest) => format!("the nearest is \"{nearest}\"; or {start}"),
        None => start,
    };
    Err(Error::usage("no-feature", format!("there is no feature \"{name}\""), hint))
}

impl<'p> Feature<'p> {
    /// To look at.
    pub fn read(project: &'p Project, name: &str) -> Result<Self> {
        let place = existing(project, name)?;
        let lock = place.lock_if_pending();
        Ok(Self { lock: None, ..Self::load(place, lock)? })
    }

    /// To change. Holds the feature's lock, and refuses a damaged history.
    pub fn edit(project: &'p Project, name: &str) -> Result<Self> {
        let place = existing(project, name)?;
        let lock = place.lock()?;
        let feature = Self::load(place, Some(lock))?;
        feature.require_whole()?;
        Ok(feature)
    }

    /// Puts back lost events from this machine's copies, and writes the derived files again.
    pub fn restore(project: &'p Project, name: &str) -> Result<Self> {
        let place = existing(project, name)?;
        let lock = place.lock()?;
        let log = Log::read(place)?.restore()?;
        let feature = Self { state: State::fold(&log.entries), log, lock: Some(lock) };
        feature.records().try_for_each(|record| feature.place().recover(record))?;
        feature.require_whole()?;
        feature.write_derived(&[])?;
        Ok(feature)
    }

    pub(super) fn load(place: Place<'p>, lock: Option<Lock>) -> Result<Self> {
        let log = Log::read(place)?;
        let feature = Self { state: State::fold(&log.entries), log, lock };
        let repairable = feature.lock.is_some() && feature.log.problems.is_empty();
        if repairable && feature.place().is_pending() && !feature.log.entries.is_empty() {
            feature.place().sweep(&[clarify::FOLDER, evaluation::FOLDER, DONE_FOLDER]);
            feature.write_derived(&[])?;
        }
        Ok(feature)
    }

    pub(super) fn reload(self) -> Result<Self> {
        Self::load(self.log.place, self.lock)
    }

    pub fn name(&self) -> &str {
        &self.log.place.owner
    }

    pub fn phase(&self) -> Phase {
        self.state.phase
    }

    pub(super) fn place(&self) -> &Place<'p> {
        &self.log.place
    }

    pub(super) fn project(&self) -> &'p Project {
        self.log.place.project
    }

    /// `harness WORDS FEATURE REST`, ready for a shell. `rest` is not quoted.
    pub(super) fn command(&self, words: &str, rest: &str) -> String {
        let line = format!("harness {words} {} {rest}", text::command_line(&[self.name()]));
        line.trim_end().to_owned()
    }

    pub(super) fn record(&mut self, event: Event) -> Result<()> {
        debug_assert!(self.lock.is_some(), "events are written under the lock");
        let before = self.derived();
        self.log.append(event)?;
        self.state = State::fold(&self.log.entries);
        self.write_derived(&before)
    }

    fn derived(&self) -> Vec<(String, String)> {
        let mut files = clarify::files(&self.state.clarification);
        files.extend(evaluation::files(&self.state));
        files.push((".gitattributes".to_owned(), ATTRIBUTES.to_owned()));
        files
    }

    /// A file that the event did not touch is left as it is, so that `audit` still sees an edit.
    fn write_derived(&self, unchanged: &[(String, String)]) -> Result<()> {
        for (name, text) in self.derived().iter().filter(|file| !unchanged.contains(file)) {
            self.place().update(name, text)?;
        }
        clarify::drop_withdrawn_confirmation(self)?;
        contract::write_imported(self)?;
        self.records().try_for_each(|record| self.place().back_up(record))?;
        self.log.settle()
    }

    /// The done records that the claims name. Any key can sign an event, so a path is not taken on trust.
    fn records(&self) -> impl Iterator<Item = &str> {
        let is_placed = |record: &&str| {
            record
                .split_once('/')
                .is_some_and(|(folder, name)| folder == DONE_FOLDER && !name.contains('/'))
        };
        self.state.claims.iter().map(|claim| &*claim.value.record).filter(is_placed)
    }

    /// What makes the state itself unreliable. No transition builds on it.
    pub(super) fn damage(&self) -> Vec<String> {
        let mut damage = self.log.problems.clone();
        if !damage.is_empty() {
            return damage;
        }
        let adverse = self.log.vanished.iter().filter(|entry| is_adverse(&entry.body));
        damage.extend(adverse.map(|entry| self.log.describe_vanished(entry)));
        let written = evaluation::files(&self.state);
        for report in fs::list(&self.place().path(evaluation::FOLDER)).unwrap_or_default() {
            let report = format!("{}/{report}", evaluation::FOLDER);
            if evaluation::is_report_name(&report) && written.iter().all(|(n, _)| *n != report) {
                let shown = self.place().shown(&report);
                damage.push(format!("the event behind {shown} is missing"));
            }
        }
        let absent = self.records().filter(|record| !self.place().path(record).exists());
        damage.extend(absent.map(|record| format!("{} is missing", self.place().shown(record))));
        damage
    }

    /// The damage, and every other edit to what harness alone writes.
    pub(super) fn problems(&self) -> Vec<String> {
        let mut problems = self.damage();
        if !self.log.problems.is_empty() || self.place().is_pending() {
            return problems;
        }
        let lost = self.log.vanished.iter().filter(|entry| !is_adverse(&entry.body));
        problems.extend(lost.map(|entry| self.log.describe_vanished(entry)));
        let mut files = evaluation::files(&self.state);
        files.extend(clarify::files(&self.state.clarification).into_iter().filter(|(name, _)| {
            // After a merge these may hold a question under two numbers.
            clarify::holds_answers(name) && !self.log.is_merged()
        }));
        if files.iter().all(|(name, _)| name != evaluation::FAILURE_LOG)
            && self.place().path(evaluation::FAILURE_LOG).exists()
        {
            files.push((evaluation::FAILURE_LOG.to_owned(), String::new()));
        }
        problems.extend(files.iter().filter_map(|(name, text)| self.log.edit_to(name, text)));
        problems
    }

    pub(super) fn restore_hint(&self) -> String {
        format!("put the files back from git, or with: {}", self.command("report", "--restore"))
    }

    pub(super) fn require_whole(&self) -> Result<()> {
        self.require_none(self.damage())
    }

    pub fn require_unedited(&self) -> Result<()> {
        self.require_none(self.problems())
    }

    fn require_none(&self, damage: Vec<String>) -> Result<()> {
        if damage.is_empty() {
            return Ok(());
        }
        let what = format!("the history of \"{}\" is damaged", self.name());
        Err(refusal("untrusted", &what, &damage, self.restore_hint()))
    }

    /// `what` completes "… is in phase X, so …".
    pub(super) fn require_phase(&self, allowed: &[Phase], what: &str) -> Result<()> {
        if allowed.contains(&self.phase()) { Ok(()) } else { Err(self.wrong_phase(what, allowed)) }
    }

    pub(super) fn wrong_phase(&self, what: &str, allowed: &[Phase]) -> Error {
        let open: Vec<&str> = self.state.open_tasks().iter().map(|task| &*task.id).collect();
        let mut message = format!("\"{}\" is in phase {}, so {what}", self.name(), self.phase());
        if self.phase() == Phase::Implement {
            message += &format!(" (open tasks: {})", text::some_of(&open, 50));
        }
        let hint = match self.phase() {
            Phase::Paused => {
                format!("the user may go on with: {}", self.command("resume", "--reason R"))
            }
            _ if allowed == [Phase::Clarify] => {
                format!("unlock the contract with: {}", self.command("replan", "--reason R"))
            }
            _ => format!("see what is due with: {}", self.command("next", "")),
        };
        Error::refused("wrong-phase", message, hint)
    }
}

/// Losing one of these would make a feature look better than it is.
fn is_adverse(event: &Event) -> bool {
    match event {
        Event::Evaluated(evaluation) => !evaluation.passed,
        Event::Judged(judgement) => judgement.score < 1.0,
        _ => false,
    }
}
