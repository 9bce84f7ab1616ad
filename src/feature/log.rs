//! A folder of signed events, one file each, ordered by the parents that they name.
//!
//! Writing an event's file is the only commit point. Files derived from the events are written
//! after it, under a git-ignored mark, so that a crash in between is repaired and not reported.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use serde::{Deserialize, Serialize};

use super::{dir::FeatureDir, files::EVENTS, markdown};
use crate::{
    evidence::{
        self,
        envelope::{self, MAX_BYTES, Predicate, SUFFIX, Subject},
    },
    model::{Digest, ErrorCode, IoContext, KeyId, Result, text},
    sys::fs,
};

#[derive(Serialize, Deserialize)]
struct EventRecord<B> {
    /// The owner keeps the events of one feature from counting for another.
    owner: String,
    parents: Vec<Digest>,
    at: String,
    #[serde(flatten)]
    body: B,
}

impl<B: Predicate> Predicate for EventRecord<B> {
    const TYPE: &'static str = B::TYPE;
}

pub struct LoggedEvent<B> {
    pub id: Digest,
    pub file: String,
    pub parents: Vec<Digest>,
    /// The time is RFC 3339, in UTC. It is shown, and never compared.
    pub at: String,
    pub signer: KeyId,
    pub body: B,
    depth: usize,
}

impl<B: Predicate> LoggedEvent<B> {
    fn open(file: &str, bytes: &[u8], owner: &str) -> Result<Self, String> {
        // git may have changed the line end, and an editor may have added a byte order mark.
        let decoded = text::decode(bytes);
        let line = decoded.as_ref().map_or(bytes, String::as_bytes).trim_ascii();
        let signed = envelope::open::<EventRecord<B>>(line).map_err(|cause| cause.to_string())?;
        let EventRecord { owner: found, parents, at, body } = signed.predicate;
        if found != owner {
            return Err(format!("belongs to \"{}\"", text::one_line(&found)));
        }
        let id = Digest::of(line);
        Ok(Self { id, file: file.into(), parents, at, signer: signed.signer.id(), body, depth: 0 })
    }
}

pub struct EventLog<'p, B> {
    pub dir: FeatureDir<'p>,
    /// Parents come before their children.
    pub entries: Vec<LoggedEvent<B>>,
    /// Each tells of an event that is edited, or that a later one names and that is absent.
    pub problems: Vec<String>,
    /// This machine saw these follow the events that are here, and they are gone.
    pub vanished: Vec<LoggedEvent<B>>,
}

impl<'p, B: Predicate> EventLog<'p, B> {
    pub fn read(dir: FeatureDir<'p>) -> Result<Self> {
        // A copy is made after its event, so it is listed before.
        let copies = dir.copies()?;
        let files = dir.event_files()?;
        let open = |file: &str, path: std::path::PathBuf| {
            let bytes = fs::read_limited(&path, MAX_BYTES);
            LoggedEvent::open(file, &bytes.map_err(|e| format!("can't be read: {e}"))?, &dir.owner)
        };
        let mut problems = Vec::new();
        let mut found = BTreeMap::new();
        for file in &files {
            match open(file, dir.path(EVENTS).join(file)) {
                Ok(entry) => drop(found.insert(entry.id.clone(), entry)),
                Err(cause) => problems.push(format!("{} {cause}", dir.event_path(file))),
            }
        }
        if problems.is_empty() {
            let is_orphan = |e: &&LoggedEvent<B>| e.parents.iter().any(|p| !found.contains_key(p));
            let orphans = found.values().filter(is_orphan).map(|entry| dir.event_path(&entry.file));
            problems.extend(orphans.map(|path| format!("the event before {path} is missing")));
        }
        let mut known: BTreeSet<Digest> = found.keys().cloned().collect();
        let present: BTreeSet<&str> = found.values().map(|entry| &*entry.file).collect();
        let mut vanished = Vec::new();
        for file in copies.iter().map(String::as_str) {
            if !present.contains(file)
                && let Ok(copy) = open(file, dir.copy_path(file))
                && !copy.parents.is_empty()
                && copy.parents.iter().all(|parent| known.contains(parent))
                && known.insert(copy.id.clone())
            {
                vanished.push(copy);
            }
        }
        // Another branch or a stash holding an event is no loss.
        let repository = &dir.project.worktree.repository;
        vanished.retain(|copy| !repository.exists_on_other_ref(&dir.event_path(&copy.file)));
        Ok(Self { entries: order(found.into_values().collect()), dir, problems, vanished })
    }

    /// Whether two lines of work were joined.
    pub fn is_merged(&self) -> bool {
        self.entries.windows(2).any(|pair| pair[0].depth == pair[1].depth)
    }

    /// Lists the events that no other follows. There are several from a merge until the next event.
    pub fn heads(&self) -> Vec<Digest> {
        let named: BTreeSet<&Digest> = self.entries.iter().flat_map(|e| &e.parents).collect();
        let ids = self.entries.iter().map(|entry| &entry.id);
        ids.filter(|id| !named.contains(id)).cloned().collect()
    }

    /// Tells how a derived file differs from what the events say.
    pub fn edit_to(&self, file: &str, expected: &str) -> Option<String> {
        let shown = self.dir.shown(file);
        // After a merge, git may have left the lines in another order than harness would.
        let is_reordered = |found| self.is_merged() && markdown::has_same_lines(found, expected);
        match &self.dir.read(file) {
            Ok(Some(found)) if markdown::is_same(found, expected) || is_reordered(found) => None,
            Ok(Some(_)) => Some(format!("{shown} was edited")),
            Ok(None) => Some(format!("{shown} is missing")),
            Err(cause) => Some(cause.clone()),
        }
    }

    /// The caller holds the lock. The log stays pending until [`Self::settle`].
    pub fn append(&mut self, body: B) -> Result<()> {
        let FeatureDir { project, owner, .. } = &self.dir;
        let parents = self.heads();
        let record = EventRecord { owner: owner.clone(), parents, at: evidence::timestamp(), body };
        let subject = Subject::new(owner, "blake3", &Digest::of(owner.as_bytes()));
        let bytes = envelope::seal(&project.state.keyring.signer()?, vec![subject], &record);
        let entry = LoggedEvent::open("", &bytes, owner).ok();
        let (Some(mut entry), true) = (entry, bytes.len() as u64 <= MAX_BYTES) else {
            let message = "the input is too large to record";
            return Err(ErrorCode::Input.error(message, "give a smaller one"));
        };
        entry.depth = self.entries.last().map_or(0, |last| last.depth) + 1;
        // The event's tag goes into the file's name, for people.
        let fields = serde_json::to_value(&record.body).unwrap_or_default();
        let (kind, id) = (fields["kind"].as_str().unwrap_or("event"), &entry.id[..8]);
        entry.file = format!("{:04}-{kind}-{id}{SUFFIX}", entry.depth);
        self.dir.mark_pending()?;
        fs::write_atomic(&self.dir.path(EVENTS).join(&entry.file), &bytes)?;
        self.entries.push(entry);
        Ok(())
    }

    /// Says that the derived files are written, and keeps a copy of each event on this machine:
    /// nothing else would show that the newest one was deleted.
    pub fn settle(&self) -> Result<()> {
        for entry in &self.entries {
            self.dir.back_up(&format!("{EVENTS}/{}", entry.file))?;
        }
        self.dir.clear_pending()
    }

    /// Puts back every lost or damaged event of which this machine has a copy, under the lock.
    pub fn restore(mut self) -> Result<Self> {
        loop {
            let here: BTreeSet<&Digest> = self.entries.iter().map(|entry| &entry.id).collect();
            let parents = self.entries.iter().flat_map(|entry| &entry.parents);
            let mut wanted: BTreeSet<&Digest> = parents.filter(|id| !here.contains(id)).collect();
            wanted.extend(self.vanished.iter().map(|entry| &entry.id));
            let mut restored = false;
            for file in &self.dir.copies()? {
                let source = self.dir.copy_path(file);
                let bytes = fs::read_limited(&source, MAX_BYTES).at("read", &source)?;
                let Ok(entry) = LoggedEvent::<B>::open(file, &bytes, &self.dir.owner) else {
                    continue;
                };
                let target = self.dir.path(EVENTS).join(file);
                if wanted.contains(&entry.id) || (target.exists() && !here.contains(&entry.id)) {
                    self.dir.mark_pending()?;
                    fs::write_atomic(&target, &bytes)?;
                    restored = true;
                }
            }
            if !restored {
                return Ok(self);
            }
            self = Self::read(self.dir)?;
        }
    }
}

/// Sorts by the longest path from the first event, then by id, which is the same on every machine.
fn order<B>(mut entries: Vec<LoggedEvent<B>>) -> Vec<LoggedEvent<B>> {
    // File names start with the depth, so one pass nearly always settles it.
    entries.sort_by(|a, b| a.file.cmp(&b.file));
    let mut depths: HashMap<Digest, usize> = HashMap::new();
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for entry in &mut entries {
            let deepest = entry.parents.iter().filter_map(|parent| depths.get(parent)).max();
            entry.depth = deepest.unwrap_or(&0) + 1;
            changed |= depths.insert(entry.id.clone(), entry.depth) != Some(entry.depth);
        }
    }
    entries.sort_by(|a, b| (a.depth, &a.id).cmp(&(b.depth, &b.id)));
    entries
}

pub fn today() -> String {
    jiff::Timestamp::now().strftime("%Y-%m-%d").to_string()
}
