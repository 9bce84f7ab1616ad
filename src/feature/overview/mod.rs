//! The project's overview: a fold over signed syncs and redraws, written out as two files.

mod detail;
mod document;
mod likeness;
mod review;
mod sync;

#[cfg(test)]
pub use review::SyncInput;
use serde::{Deserialize, Serialize};
pub use sync::Synced;

use self::document::{Documents, FILES};
use super::{
    Feature,
    log::{Body, Entry, Log},
    markdown,
    place::Place,
    refusal::refusal,
    state::SyncCause,
};
use crate::{
    fs::Lock,
    model::{OVERVIEW_DIR, Result},
    verify::Project,
};

/// Two worktrees may each add a line at the same place.
const ATTRIBUTES: &str = "/product.md merge=union\n/technical.md merge=union\n";
const EDITED: &str = "overview-edited";

/// A stored format: add fields, never change one.
#[derive(Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
enum Event {
    Synced(Synced),
    Adopted { documents: Documents },
}

impl Body for Event {
    const TYPE: &'static str = "urn:harness:overview-event:v1";

    fn kind(&self) -> &'static str {
        match self {
            Self::Synced(_) => "synced",
            Self::Adopted { .. } => "adopted",
        }
    }
}

pub struct Overview<'p> {
    log: Log<'p, Event>,
    _lock: Option<Lock>,
}

fn replay(entries: &[Entry<Event>]) -> Documents {
    let mut documents = Documents::default();
    for entry in entries {
        match &entry.body {
            Event::Synced(synced) => synced.apply(&mut documents),
            Event::Adopted { documents: redrawn } => documents = redrawn.clone(),
        }
    }
    documents
}

fn place(project: &Project) -> Place<'_> {
    Place::new(project, OVERVIEW_DIR, OVERVIEW_DIR.to_owned())
}

/// An overview that was there before the first feature is a person's, and is taken as it is.
pub(super) fn create_skeleton(project: &Project, is_first_feature: bool) -> Result<()> {
    let mut overview = Overview::edit(project)?;
    if !overview.log.entries.is_empty() {
        return Ok(());
    }
    overview.log.place.mark_pending()?;
    overview.repair()?;
    if is_first_feature {
        overview.adopt()?;
    }
    Ok(())
}

impl<'p> Overview<'p> {
    pub fn read(project: &'p Project) -> Result<Self> {
        let place = place(project);
        let lock = place.lock_if_pending();
        Ok(Self { _lock: None, ..Self::load(place, lock)? })
    }

    pub fn edit(project: &'p Project) -> Result<Self> {
        let place = place(project);
        let lock = place.lock()?;
        Self::load(place, Some(lock))
    }

    fn load(place: Place<'p>, lock: Option<Lock>) -> Result<Self> {
        let repair = lock.is_some() && place.is_pending();
        let overview = Self { log: Log::read(place)?, _lock: lock };
        if repair && overview.log.problems.is_empty() {
            overview.repair()?;
        }
        Ok(overview)
    }

    /// Completes a write that was cut short. Any other text may be a person's redraw, and stays.
    fn repair(&self) -> Result<()> {
        let (place, entries) = (&self.log.place, &self.log.entries);
        place.sweep(&[]);
        if let Some((last, earlier)) = entries.split_last() {
            let steps = FILES.into_iter().zip(replay(earlier).0).zip(self.documents().0);
            for ((file, before), after) in steps.filter(|_| matches!(last.body, Event::Synced(_))) {
                if self.log.edit_to(file, &before).is_none() {
                    place.update(file, &after)?;
                }
            }
            place.update(".gitattributes", ATTRIBUTES)?;
        } else {
            let skeleton = FILES.into_iter().zip(Documents::default().0);
            for (file, text) in skeleton.filter(|(file, _)| !place.path(file).exists()) {
                place.write(file, &text)?;
            }
        }
        self.log.settle()
    }

    /// What the files should say.
    fn documents(&self) -> Documents {
        replay(&self.log.entries)
    }

    fn write(&self) -> Result<()> {
        let files = FILES.into_iter().zip(self.documents().0);
        for (file, text) in files.chain([(".gitattributes", ATTRIBUTES.to_owned())]) {
            self.log.place.update(file, &text)?;
        }
        self.log.settle()
    }

    fn record(&mut self, event: Event) -> Result<()> {
        self.log.append(event)?;
        self.write()
    }

    /// Each file's path and present text.
    pub(super) fn texts(&self) -> [(String, String); 2] {
        let place = &self.log.place;
        FILES.map(|file| (place.shown(file), place.read(file).ok().flatten().unwrap_or_default()))
    }

    pub(super) fn owed_by<'f>(&self, feature: &'f Feature) -> Option<&'f SyncCause> {
        let settles = |event: &Event, cause: &SyncCause| matches!(event, Event::Synced(synced) if synced.cause == cause.event);
        let cause = feature.state.sync_cause.as_ref();
        cause.filter(|cause| !self.log.entries.iter().any(|entry| settles(&entry.body, cause)))
    }

    /// How the files differ from what the syncs wrote.
    pub fn edits(&self) -> Vec<String> {
        let place = &self.log.place;
        let is_unborn =
            self.log.entries.is_empty() && FILES.iter().all(|file| !place.path(file).exists());
        if !self.log.problems.is_empty() || is_unborn || place.is_pending() {
            return self.log.problems.clone();
        }
        let files = FILES.into_iter().zip(self.documents().0);
        files.filter_map(|(file, expected)| self.log.edit_to(file, &expected)).collect()
    }

    pub fn require_unedited(&self) -> Result<()> {
        let edits = self.edits();
        if edits.is_empty() {
            return Ok(());
        }
        let hint = "if a person redrew it, accept that with `harness overview adopt`; \
                    otherwise undo it with `harness overview check --restore`";
        Err(refusal(EDITED, "the overview was changed outside `overview sync`", &edits, hint))
    }

    fn require_whole(&self) -> Result<()> {
        if self.log.problems.is_empty() {
            return Ok(());
        }
        let hint = "put the files back from git, or with: harness overview check --restore";
        Err(refusal("untrusted", "the overview's history is damaged", &self.log.problems, hint))
    }

    /// Returns the edits that it accepted.
    pub fn adopt(&mut self) -> Result<Vec<String>> {
        self.require_whole()?;
        let edits = self.edits();
        if edits.is_empty() {
            return Ok(edits);
        }
        let place = &self.log.place;
        let read = |file| place.read(file)?.ok_or(format!("{} is missing", place.shown(file)));
        match FILES.map(read) {
            [Ok(product), Ok(technical)] => {
                self.record(Event::Adopted { documents: Documents([product, technical]) })?;
                Ok(edits)
            }
            texts => {
                let causes: Vec<String> = texts.into_iter().filter_map(Result::err).collect();
                let hint = "write both files, or undo the redraw: harness overview check --restore";
                Err(refusal(EDITED, "the overview can't be adopted", &causes, hint))
            }
        }
    }

    /// Writes the files from the events again. An edited text is kept, at the paths returned.
    pub fn restore(mut self) -> Result<Vec<String>> {
        let mut kept = Vec::new();
        self.log = self.log.restore()?;
        self.require_whole()?;
        for (file, expected) in FILES.into_iter().zip(self.documents().0) {
            let found = self.log.place.read(file).ok().flatten();
            if let Some(text) =
                found.filter(|text| !markdown::says_the_same(text, &expected, false))
            {
                kept.push(self.log.place.keep(file, &text)?);
            }
        }
        self.write().map(|()| kept)
    }
}
