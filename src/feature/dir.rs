//! The folder of a feature, and what this machine keeps beside it. The overview has one too.

use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use super::files::{EVENTS, FOLDERS};
use crate::{
    evidence::{self, envelope},
    model::{Digest, ErrorCode, IoContext, Result, paths::WORKFLOW_DIR, text},
    project::Project,
    sys::fs::{self, Lock},
};

const PENDING: &str = "pending";
const COPY_SUFFIX: &str = ".copy";
const LOCK_WAIT: Duration = Duration::from_secs(60);
const MAX_TEXT_BYTES: u64 = 4 * 1024 * 1024;

pub struct FeatureDir<'p> {
    pub project: &'p Project,
    pub owner: String,
    /// This folder is committed. Its path starts at the root.
    pub folder: String,
    /// This one holds this machine's lock, pending mark and copies.
    local: PathBuf,
}

impl<'p> FeatureDir<'p> {
    pub fn new(project: &'p Project, owner: &str, folder: String) -> Self {
        let local = project.root.join(WORKFLOW_DIR).join(folder.trim_start_matches(".harness/"));
        Self { project, owner: owner.to_owned(), folder, local }
    }

    /// Gives a file's path from the root, as messages show it.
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

    pub fn event_files(&self) -> Result<Vec<String>> {
        let mut files = fs::list(&self.path(EVENTS))?;
        files.retain(|file| file.ends_with(envelope::SUFFIX) && !file.starts_with('.'));
        Ok(files)
    }

    /// Gives `None` when the file is absent. The error is a sentence about the file.
    pub fn read(&self, file: &str) -> Result<Option<String>, String> {
        let read = match fs::read_limited(&self.path(file), MAX_TEXT_BYTES) {
            Err(cause) if fs::is_absent(&cause) => return Ok(None),
            read => read.map_err(|cause| cause.to_string()),
        };
        let decoded = read
            .and_then(|bytes| text::decode(&bytes).map_err(|it| format!("{it}; {}", it.remedy())));
        decoded.map(Some).map_err(|cause| format!("{} can't be read: {cause}", self.shown(file)))
    }

    /// Gives no text where the file is absent or unreadable.
    pub fn text_of(&self, file: &str) -> String {
        self.read(file).ok().flatten().unwrap_or_default()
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
    pub fn save_edit(&self, file: &str, text: &str) -> Result<String> {
        let hash = Digest::of(text.as_bytes());
        let path = self.local.join(format!("{}-{file}.edited", text::abbreviate(&hash, 8)));
        fs::write_atomic(&path, text.as_bytes())?;
        Ok(self.relative(&path))
    }

    pub fn relative(&self, path: &Path) -> String {
        path.strip_prefix(&self.project.root).unwrap_or(path).display().to_string()
    }

    /// A reader waits for nobody, unless a write is under way or a crash left one unfinished.
    pub fn lock_if_pending(&self) -> Option<Lock> {
        self.is_pending().then(|| self.lock().ok()).flatten()
    }

    pub fn lock(&self) -> Result<Lock> {
        evidence::create_folder(&self.project.root)?;
        std::fs::create_dir_all(&self.local).at("create", &self.local)?;
        let message = format!("another harness command is still writing to {}", self.folder);
        let lock = Lock::acquire(&self.local.join("lock"), LOCK_WAIT, |_| Ok(()))?;
        lock.ok_or_else(|| ErrorCode::Locked.error(message, "try again once it has ended"))
    }

    /// Whether the derived files may lag behind the events.
    pub fn is_pending(&self) -> bool {
        self.local.join(PENDING).exists()
    }

    pub fn mark_pending(&self) -> Result<()> {
        fs::write_atomic(&self.local.join(PENDING), b"")
    }

    pub fn clear_pending(&self) -> Result<()> {
        let mark = self.local.join(PENDING);
        match std::fs::remove_file(&mark) {
            Err(cause) if fs::is_absent(&cause) => Ok(()),
            removed => removed.at("remove", &mark),
        }
    }

    /// Removes the half-written files that a killed process left.
    pub fn remove_temp_files(&self) {
        let listings = FOLDERS.iter().filter_map(|name| std::fs::read_dir(self.path(name)).ok());
        for entry in listings.flatten().flatten() {
            if entry.file_name().to_string_lossy().starts_with(fs::TEMP_PREFIX) {
                let _ = std::fs::remove_file(entry.path());
            }
        }
    }

    /// Lists the events of which this machine has a copy.
    pub fn copies(&self) -> Result<Vec<String>> {
        let names = fs::list(&self.local)?;
        let events = names.iter().filter_map(|name| name.strip_suffix(COPY_SUFFIX));
        Ok(events.map(str::to_owned).collect())
    }

    pub fn copy_path(&self, file: &str) -> PathBuf {
        self.local.join(format!("{}{COPY_SUFFIX}", file.trim_start_matches("events/")))
    }

    /// Keeps a copy, on this machine, of a file that never changes.
    pub fn back_up(&self, file: &str) -> Result<()> {
        copy_if_absent(&self.path(file), &self.copy_path(file), |path, bytes| {
            fs::write_cache(path, bytes).at("write", path)
        })
    }

    /// Puts back a deleted file from its copy.
    pub fn recover(&self, file: &str) -> Result<()> {
        copy_if_absent(&self.copy_path(file), &self.path(file), fs::write_atomic)
    }
}

fn copy_if_absent(from: &Path, to: &Path, write: fn(&Path, &[u8]) -> Result<()>) -> Result<()> {
    if to.exists() || !from.exists() {
        return Ok(());
    }
    write(to, &fs::read_limited(from, envelope::MAX_BYTES).at("read", from)?)
}
