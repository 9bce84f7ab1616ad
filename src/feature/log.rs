//! A folder of signed events, one file each, ordered by the parents that they name.
//!
//! Writing an event's file is the only commit point. Files derived from the events are written
//! after it, under a git-ignored mark, so that a crash in between is repaired and not reported.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use serde::{Deserialize, Serialize, de::DeserializeOwned};

use super::markdown;
use crate::{
    evidence::{
        self,
        envelope::{self, Predicate, Subject},
    },
    fs::{self, Lock},
    model::{EVIDENCE_DIR, Error, IoContext, Result, text},
    verify::Project,
};

const EVENTS: &str = "events";
const PENDING: &str = "pending";
const COPY_SUFFIX: &str = ".copy";
const LOCK_WAIT: Duration = Duration::from_secs(60);
const MAX_TEXT_BYTES: u64 = 4 * 1024 * 1024;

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

/// Where a log and the files derived from it are.
#[derive(Clone)]
pub struct Place<'p> {
    pub project: &'p Project,
    pub owner: String,
    /// Relative to the root, and committed.
    pub folder: String,
    /// This machine's lock, mark and copies.
    local: PathBuf,
}

impl<'p> Place<'p> {
    pub fn new(project: &'p Project, owner: &str, folder: String) -> Self {
        let local = folder.trim_start_matches(".harness/");
        let local = project.root.join(EVIDENCE_DIR).join("workflow").join(local);
        Self { project, owner: owner.to_owned(), folder, local }
    }

    /// As it is shown: relative to the root.
    pub fn shown(&self, file: &str) -> String {
        format!("{}/{file}", self.folder)
    }

    pub fn path(&self, file: &str) -> PathBuf {
        self.project.root.join(&self.folder).join(file)
    }

    pub fn event_path(&self, file: &str) -> String {
        self.shown(&format!("{EVENTS}/{file}"))
    }

    pub fn has_events(&self) -> bool {
        self.event_files().is_ok_and(|files| !files.is_empty())
    }

    fn event_files(&self) -> Result<Vec<String>> {
        let mut files = fs::list(&self.path(EVENTS))?;
        files.retain(|file| file.ends_with(envelope::SUFFIX) && !file.starts_with('.'));
        Ok(files)
    }

    /// `None` when the file is absent. The error is a sentence about the file.
    pub fn read(&self, file: &str) -> Result<Option<String>, String> {
        let read = match fs::read_limited(&self.path(file), MAX_TEXT_BYTES) {
            Err(cause) if fs::is_absent(&cause) => return Ok(None),
            read => read.map_err(|cause| cause.to_string()),
        };
        let decoded = read.and_then(|bytes| text::decode(&bytes));
        decoded.map(Some).map_err(|cause| format!("{} can't be read: {cause}", self.shown(file)))
    }

    pub fn write(&self, file: &str, text: &str) -> Result<()> {
        fs::write_atomic(&self.path(file), text.as_bytes())
    }

    /// Leaves a file alone that differs only in the line ends that git gave it.
    pub fn update(&self, file: &str, text: &str) -> Result<()> {
        let found = self.read(file).ok().flatten();
        let is_current =
            found.is_some_and(|found| found == text || found == text.replace('\n', "\r\n"));
        if is_current { Ok(()) } else { self.write(file, text) }
    }

    /// Saves a text that is about to be overwritten, and returns where.
    pub fn keep(&self, file: &str, text: &str) -> Result<String> {
        let hash = blake3::hash(text.as_bytes()).to_hex();
        let path = self.local.join(format!("{}-{file}.edited", text::abbreviate(&hash, 8)));
        fs::write_atomic(&path, text.as_bytes())?;
        Ok(self.relative(&path))
    }

    fn relative(&self, path: &Path) -> String {
        path.strip_prefix(&self.project.root).unwrap_or(path).display().to_string()
    }

    /// A reader waits for nobody, unless a write is under way or a crash left one unfinished.
    pub fn lock_if_pending(&self) -> Option<Lock> {
        self.is_pending().then(|| self.lock().ok()).flatten()
    }

    pub fn lock(&self) -> Result<Lock> {
        evidence::create_folder(&self.project.root)?;
        std::fs::create_dir_all(&self.local).at("create", &self.local)?;
        let deadline = Instant::now() + LOCK_WAIT;
        while Instant::now() < deadline {
            if let Some(lock) = Lock::try_acquire(&self.local.join("lock"))? {
                return Ok(lock);
            }
            std::thread::sleep(Duration::from_millis(10));
        }
        let message = format!("another harness command is still writing to {}", self.folder);
        Err(Error::runtime("locked", message, "try again once it has ended"))
    }

    /// Whether the derived files may lag behind the events.
    pub fn is_pending(&self) -> bool {
        self.local.join(PENDING).exists()
    }

    pub fn mark_pending(&self) -> Result<()> {
        fs::write_atomic(&self.local.join(PENDING), b"")
    }

    /// Removes the half-written files that a killed process left in these subfolders.
    pub fn sweep(&self, folders: &[&str]) {
        let folders = folders.iter().chain(&["", EVENTS]);
        let listings = folders.filter_map(|folder| std::fs::read_dir(self.path(folder)).ok());
        for entry in listings.flatten().flatten() {
            if entry.file_name().to_string_lossy().starts_with(fs::TEMP_PREFIX) {
                let _ = std::fs::remove_file(entry.path());
            }
        }
    }

    pub fn copy_path(&self, file: &str) -> PathBuf {
        self.local.join(format!("{file}{COPY_SUFFIX}"))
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
        let copies = fs::list(&place.local)?;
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
        for file in copies.iter().filter_map(|copy| copy.strip_suffix(COPY_SUFFIX)) {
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
            let copy = self.place.copy_path(&entry.file);
            if !copy.exists() {
                let bytes = std::fs::read(self.place.path(EVENTS).join(&entry.file));
                bytes.and_then(|bytes| fs::write_cache(&copy, &bytes)).at("write", &copy)?;
            }
        }
        let mark = self.place.local.join(PENDING);
        match std::fs::remove_file(&mark) {
            Err(cause) if fs::is_absent(&cause) => Ok(()),
            removed => removed.at("remove", &mark),
        }
    }

    /// Puts back every lost or damaged event of which this machine has a copy. Needs the lock.
    pub fn restore(mut self) -> Result<Self> {
        loop {
            let here: BTreeSet<&String> = self.entries.iter().map(|entry| &entry.id).collect();
            let parents = self.entries.iter().flat_map(|entry| &entry.parents);
            let mut wanted: BTreeSet<&String> = parents.filter(|id| !here.contains(id)).collect();
            wanted.extend(self.vanished.iter().map(|entry| &entry.id));
            let mut restored = false;
            for copy in fs::list(&self.place.local)? {
                let Some(file) = copy.strip_suffix(COPY_SUFFIX) else { continue };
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
