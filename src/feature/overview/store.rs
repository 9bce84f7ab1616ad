//! The overview on disk: a fold over signed syncs and redraws, written out as two files.

use std::collections::HashSet;

use super::{
    document::{Documents, FILES},
    event::OverviewEvent,
};
use crate::{
    feature::{
        dir::FeatureDir,
        free_text,
        log::{EventLog, LoggedEvent},
        markdown,
        refusal::refuse_if_any,
    },
    model::{Digest, ErrorCode, OVERVIEW_DIR, Result},
    project::Project,
    sys::fs::Lock,
};

/// Two worktrees may each add a line at the same place.
const ATTRIBUTES: &str = "/product.md merge=union\n/technical.md merge=union\n";

pub struct Overview<'p> {
    log: EventLog<'p, OverviewEvent>,
    _lock: Option<Lock>,
}

fn replay(entries: &[LoggedEvent<OverviewEvent>]) -> Documents {
    let mut documents = Documents::default();
    for entry in entries {
        match &entry.body {
            OverviewEvent::Synced(synced) => synced.apply(&mut documents),
            OverviewEvent::Adopted { documents: redrawn } => documents = redrawn.clone(),
        }
    }
    documents
}

fn dir(project: &Project) -> FeatureDir<'_> {
    FeatureDir::new(project, OVERVIEW_DIR, OVERVIEW_DIR.to_owned())
}

impl<'p> Overview<'p> {
    pub fn read(project: &'p Project) -> Result<Self> {
        let dir = dir(project);
        let overview = Self { _lock: None, ..Self::load(dir.lock_if_pending(), dir)? };
        // Where nothing can be written, it is still there to be read.
        if overview.is_jumbled()
            && let Ok(tidied) = Self::edit(project)
        {
            return Ok(Self { _lock: None, ..tidied });
        }
        Ok(overview)
    }

    pub fn edit(project: &'p Project) -> Result<Self> {
        let dir = dir(project);
        Self::load(Some(dir.lock()?), dir)
    }

    fn load(lock: Option<Lock>, dir: FeatureDir<'p>) -> Result<Self> {
        let repair = lock.is_some() && dir.is_pending();
        let overview = Self { log: EventLog::read(dir)?, _lock: lock };
        if repair && overview.log.problems.is_empty() {
            overview.repair()?;
        }
        if overview._lock.is_some() && overview.is_jumbled() {
            overview.write()?;
        }
        Ok(overview)
    }

    /// Whether a merge since the last sync left the right lines in another order, and so perhaps
    /// under another heading.
    fn is_jumbled(&self) -> bool {
        let differs =
            |(file, text): (&str, String)| !markdown::is_same(&self.log.dir.text_of(file), &text);
        self.log.heads().len() > 1
            && self.edits().is_empty()
            && FILES.into_iter().zip(self.documents().0).any(differs)
    }

    /// Writes the empty sections. Files that are there already stay as they are.
    pub fn create_skeleton(&self) -> Result<()> {
        self.log.dir.mark_pending()?;
        self.repair()
    }

    pub fn has_events(&self) -> bool {
        !self.log.entries.is_empty()
    }

    /// Completes a write that was cut short. Any other text may be a person's redraw, and stays.
    fn repair(&self) -> Result<()> {
        let (dir, entries) = (&self.log.dir, &self.log.entries);
        dir.remove_temp_files();
        if let Some((last, earlier)) = entries.split_last() {
            let steps = FILES.into_iter().zip(replay(earlier).0).zip(self.documents().0);
            let is_sync = matches!(last.body, OverviewEvent::Synced(_));
            for ((file, before), after) in steps {
                if is_sync && self.log.edit_to(file, &before).is_none() {
                    dir.update(file, &after)?;
                }
            }
            dir.update(".gitattributes", ATTRIBUTES)?;
        } else {
            let skeleton = FILES.into_iter().zip(Documents::default().0);
            for (file, text) in skeleton.filter(|(file, _)| !dir.path(file).exists()) {
                dir.write(file, &text)?;
            }
        }
        self.log.settle()
    }

    /// Gives what the files should say.
    pub fn documents(&self) -> Documents {
        replay(&self.log.entries)
    }

    fn write(&self) -> Result<()> {
        let files = FILES.into_iter().zip(self.documents().0);
        for (file, text) in files.chain([(".gitattributes", ATTRIBUTES.to_owned())]) {
            self.log.dir.update(file, &text)?;
        }
        self.log.settle()
    }

    pub fn record(&mut self, event: OverviewEvent) -> Result<()> {
        self.log.append(event)?;
        self.write()
    }

    /// Gives each file's path and present text.
    pub fn texts(&self) -> [(String, String); 2] {
        FILES.map(|file| (self.log.dir.shown(file), self.log.dir.text_of(file)))
    }

    /// Gives the ids of the features' events for which a sync was made.
    pub fn synced_causes(&self) -> HashSet<Digest> {
        let causes = self.log.entries.iter().filter_map(|entry| match &entry.body {
            OverviewEvent::Synced(synced) => Some(synced.cause.clone()),
            OverviewEvent::Adopted { .. } => None,
        });
        causes.collect()
    }

    /// Tells how the files differ from what the syncs wrote.
    pub fn edits(&self) -> Vec<String> {
        let dir = &self.log.dir;
        let is_absent = !self.has_events() && FILES.iter().all(|file| !dir.path(file).exists());
        if !self.log.problems.is_empty() || is_absent || dir.is_pending() {
            return self.log.problems.clone();
        }
        let files = FILES.into_iter().zip(self.documents().0);
        files.filter_map(|(file, expected)| self.log.edit_to(file, &expected)).collect()
    }

    pub fn ensure_unedited(&self) -> Result<()> {
        let hint = "if a person redrew it, accept that with `harness overview adopt`; \
                    otherwise undo it with `harness overview check --restore`";
        let what = "the overview was changed outside `overview sync`";
        refuse_if_any(ErrorCode::OverviewEdited, what, &self.edits(), hint)
    }

    pub fn ensure_undamaged(&self) -> Result<()> {
        let hint = "put the files back from git, or with: harness overview check --restore";
        let what = "the overview's history is damaged";
        refuse_if_any(ErrorCode::Untrusted, what, &self.log.problems, hint)
    }

    /// Accepts a person's redraw, and returns the edits that this covers.
    pub fn adopt(&mut self) -> Result<Vec<String>> {
        self.ensure_undamaged()?;
        let edits = self.edits();
        if edits.is_empty() {
            return Ok(edits);
        }
        let dir = &self.log.dir;
        let read = |file| dir.read(file)?.ok_or(format!("{} is missing", dir.shown(file)));
        let texts = FILES.map(read);
        let causes: Vec<String> = texts.iter().filter_map(|text| text.clone().err()).collect();
        let hint = "write both files, or undo the redraw: harness overview check --restore";
        refuse_if_any(ErrorCode::OverviewEdited, "the overview can't be adopted", &causes, hint)?;
        let documents = Documents(texts.map(Result::unwrap_or_default));
        let secret_in = |(file, text): (&str, &String)| {
            free_text::secret_in(dir.project, &dir.shown(file), text)
        };
        let causes = Vec::from_iter(FILES.into_iter().zip(&documents.0).filter_map(secret_in));
        let hint = "take the secret out, then run the command again";
        refuse_if_any(ErrorCode::OverviewEdited, "the overview can't be adopted", &causes, hint)?;
        self.record(OverviewEvent::Adopted { documents }).map(|()| edits)
    }

    /// Writes the files from the events again. An edited text is kept, at the paths returned.
    pub fn restore(mut self) -> Result<Vec<String>> {
        let mut kept = Vec::new();
        self.log = self.log.restore()?;
        self.ensure_undamaged()?;
        for (file, expected) in FILES.into_iter().zip(self.documents().0) {
            let found = self.log.dir.read(file).ok().flatten();
            if let Some(text) = found.filter(|text| !markdown::is_same(text, &expected)) {
                kept.push(self.log.dir.save_edit(file, &text)?);
            }
        }
        self.write().map(|()| kept)
    }
}
