//! A folder of signed events, one file each, ordered by the parents that they name.
//!
//! Writing an event's file is the only commit point. Files derived from the events are written
//! after it, under a git-ignored mark, so that a crash in between is repaired and not reported.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    path::PathBuf,
};

use serde::{Deserialize, Serialize, de::DeserializeOwned};

use super::{
    markdown,
    place::{EVENTS, Place},
};
use crate::{
    evidence::{
        self,
        envelope::{self, Predicate, Subject},
    },
    fs,
    model::{Error, IoContext, Result, text},
};

pub trait Body: Serialize + DeserializeOwned {
    const TYPE: &'static str;
    /// Names the event's file, for people.
    fn kind(&self) -> &'static str;
}

#[derive(Serialize, Deserialize)]
struct Record<B> {
    /// Keeps the events of one feature from counting for another.
    owner: String,
    parents: Vec<String>,
    at: String,
    #[serde(flatten)]
    body: B,
}

impl<B: Body> Predicate for Record<B> {
    const TYPE: &'static str = B::TYPE;
}

pub struct Entry<B> {
    pub id: String,
    pub file: String,
    pub parents: Vec<String>,
    /// RFC 3339, UTC. Shown, never compared.
    pub at: String,
    pub signer: String,
    pub body: B,
    depth: usize,
}

impl<B: Body> Entry<B> {
    fn open(file: &str, bytes: &[u8], owner: &str) -> Result<Self, String> {
        // git may have changed the line end, and an editor may have added a byte order mark.
        let line = bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes).trim_ascii();
        let signed = envelope::open::<Record<B>>(line)?;
        let Record { owner: found, parents, at, body } = signed.predicate;
        if found != owner {
            return Err(format!("belongs to \"{}\"", text::one_line(&found)));
        }
        let id = blake3::hash(line).to_string();
        Ok(Self { id, file: file.into(), parents, at, signer: signed.signer.id(), body, depth: 0 })
    }
}

pub struct Log<'p, B> {
    pub place: Place<'p>,
    /// Parents first.
    pub entries: Vec<Entry<B>>,
    /// Events that are edited, or that a later one names and that are absent.
    pub problems: Vec<String>,
    /// Events that this machine saw follow those that are here, and that are gone.
    pub vanished: Vec<Entry<B>>,
}

impl<'p, B: Body> Log<'p, B> {
    pub fn read(place: Place<'p>) -> Result<Self> {
        // A copy is made after its event, so it is listed before.
        let copies = place.copies()?;
        let files = place.event_files()?;
        let open = |file: &str, path: PathBuf| {
            let bytes = fs::read_limited(&path, envelope::MAX_BYTES);
            Entry::open(file, &bytes.map_err(|e| format!("can't be read: {e}"))?, &place.owner)
        };
        let mut problems = Vec::new();
        let mut found = BTreeMap::new();
        for file in &files {
            match open(file, place.path(EVENTS).join(file)) {
                Ok(entry) => drop(found.insert(entry.id.clone(), entry)),
                Err(cause) => problems.push(format!("{} {cause}", place.event_path(file))),
            }
        }
        if problems.is_empty() {
            let orphans = found.values().filter(|entry: &&Entry<B>| {
                entry.parents.iter().any(|parent| !found.contains_key(parent))
            });
            problems.extend(orphans.map(|entry| {
                format!("the event before {} is missing", place.event_path(&entry.file))
            }));
        }
        let mut known: BTreeSet<String> = found.keys().cloned().collect();
        let mut vanished = Vec::new();
        for file in copies.iter().map(String::as_str) {
            let is_here = |entry: &Entry<B>| entry.file == file;
            if !found.values().any(is_here)
                && let Ok(copy) = open(file, place.copy_path(file))
                && !copy.parents.is_empty()
                && copy.parents.iter().all(|parent| known.contains(parent))
                && known.insert(copy.id.clone())
            {
                vanished.push(copy);
            }
        }
        // Another branch or a stash holding an event is no loss.
        vanished.retain(|copy| !place.project.worktree.is_set_aside(&place.event_path(&copy.file)));
        Ok(Self { entries: order(found.into_values().collect()), place, problems, vanished })
    }

    /// Whether two lines of work were joined.
    pub fn is_merged(&self) -> bool {
        self.entries.windows(2).any(|pair| pair[0].depth == pair[1].depth)
    }

    /// How a derived file differs from what the events say.
    pub fn edit_to(&self, file: &str, expected: &str) -> Option<String> {
        let shown = self.place.shown(file);
        match self.place.read(file) {
            Ok(Some(found)) if markdown::says_the_same(&found, expected, self.is_merged()) => None,
            Ok(Some(_)) => Some(format!("{shown} was edited")),
            Ok(None) => Some(format!("{shown} is missing")),
            Err(cause) => Some(cause),
        }
    }

    /// Needs the lock. Leaves the log pending until [`Self::settle`].
    pub fn append(&mut self, body: B) -> Result<()> {
        let named: BTreeSet<&String> = self.entries.iter().flat_map(|e| &e.parents).collect();
        let heads = self.entries.iter().map(|entry| &entry.id).filter(|id| !named.contains(id));
        let Place { project, owner, .. } = &self.place;
        let record = Record {
            owner: owner.clone(),
            parents: heads.cloned().collect(),
            at: evidence::timestamp(),
            body,
        };
        let subject = Subject::new(owner, "blake3", &blake3::hash(owner.as_bytes()).to_hex());
        let bytes = envelope::seal(&project.keyring.signer()?, vec![subject], &record);
        let entry = Entry::open("", &bytes, owner)
            .ok()
            .filter(|_| bytes.len() as u64 <= envelope::MAX_BYTES);
        let mut entry: Entry<B> = entry.ok_or_else(|| {
            Error::usage("input", "the input is too large to record", "give a smaller one")
        })?;
        entry.depth = self.entries.last().map_or(0, |last| last.depth) + 1;
        entry.file = format!(
            "{:04}-{}-{}{}",
            entry.depth,
            entry.body.kind(),
            text::abbreviate(&entry.id, 8),
            envelope::SUFFIX
        );
        self.place.mark_pending()?;
        fs::write_atomic(&self.place.path(EVENTS).join(&entry.file), &bytes)?;
        self.entries.push(entry);
        Ok(())
    }

    /// Says that the derived files are written, and keeps a copy of each event on this machine:
    /// nothing else would show that the newest one was deleted.
    pub fn settle(&self) -> Result<()> {
        for entry in &self.entries {
            self.place.back_up(&format!("{EVENTS}/{}", entry.file))?;
        }
        self.place.clear_pending()
    }

    /// Puts back every lost or damaged event of which this machine has a copy. Needs the lock.
    pub fn restore(mut self) -> Result<Self> {
        loop {
            let here: BTreeSet<&String> = self.entries.iter().map(|entry| &entry.id).collect();
            let parents = self.entries.iter().flat_map(|entry| &entry.parents);
            let mut wanted: BTreeSet<&String> = parents.filter(|id| !here.contains(id)).collect();
            wanted.extend(self.vanished.iter().map(|entry| &entry.id));
            let mut restored = false;
            for file in &self.place.copies()? {
                let source = self.place.copy_path(file);
                let bytes = fs::read_limited(&source, envelope::MAX_BYTES).at("read", &source)?;
                let Ok(entry) = Entry::<B>::open(file, &bytes, &self.place.owner) else { continue };
                let target = self.place.path(EVENTS).join(file);
                if wanted.contains(&entry.id) || (target.exists() && !here.contains(&entry.id)) {
                    self.place.mark_pending()?;
                    fs::write_atomic(&target, &bytes)?;
                    restored = true;
                }
            }
            if !restored {
                return Ok(self);
            }
            self = Self::read(self.place)?;
        }
    }

    pub fn describe_vanished(&self, entry: &Entry<B>) -> String {
        let copy = self.place.copy_path(&entry.file);
        format!(
            "{} is missing (this machine saw it; if it was dropped on purpose, delete {})",
            self.place.event_path(&entry.file),
            self.place.relative(&copy)
        )
    }
}

/// By the longest path from the first event, then by id: the same order on every machine.
fn order<B>(mut entries: Vec<Entry<B>>) -> Vec<Entry<B>> {
    // File names start with the depth, so one pass nearly always settles it.
    entries.sort_by(|a, b| a.file.cmp(&b.file));
    let mut depths: HashMap<String, usize> = HashMap::new();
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
