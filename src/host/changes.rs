//! Edits users' files, and keeps the list of what was done to tell them.

use std::{
    fmt,
    path::{Path, PathBuf},
};

use serde::Serialize;

use crate::{
    fs,
    model::{Error, IoContext, Result, text},
};

const MAX_FILE_BYTES: u64 = 4 * 1024 * 1024;

/// Whether a file of ours that someone has edited may be replaced or removed.
#[derive(Clone, Copy, PartialEq)]
pub enum Overwrite {
    Never,
    Edits,
}

#[derive(Serialize)]
pub struct Changes {
    #[serde(skip)]
    pub root: PathBuf,
    pub changes: Vec<Change>,
    pub notes: Vec<String>,
}

#[derive(Serialize)]
pub struct Change {
    action: &'static str,
    path: String,
    detail: String,
}

impl Changes {
    pub fn new(root: &Path) -> Self {
        Self { root: root.to_path_buf(), changes: Vec::new(), notes: Vec::new() }
    }

    pub fn record(&mut self, action: &'static str, path: &str, detail: impl Into<String>) {
        self.changes.push(Change { action, path: path.to_owned(), detail: detail.into() });
    }

    /// `None` when the file is absent.
    pub(super) fn read_bytes(&self, path: &str) -> Result<Option<Vec<u8>>> {
        match fs::read_limited(&self.root.join(path), MAX_FILE_BYTES) {
            Err(cause) if fs::is_absent(&cause) => Ok(None),
            bytes => bytes.map(Some).at("read", Path::new(path)),
        }
    }

    pub(super) fn read(&self, path: &str) -> Result<Option<String>> {
        let decode = |bytes: Vec<u8>| {
            text::decode(&bytes).map_err(|cause| left_alone(path, &cause, "save it as UTF-8"))
        };
        self.read_bytes(path)?.map(decode).transpose()
    }

    pub(super) fn write(&mut self, path: &str, bytes: &[u8], detail: &str) -> Result<()> {
        let given = self.root.join(path);
        // Settings are often links into a shared folder, and must stay links.
        let existing = given.canonicalize().ok();
        fs::write_atomic(existing.as_ref().unwrap_or(&given), bytes)?;
        self.record(if existing.is_some() { "updated" } else { "created" }, path, detail);
        Ok(())
    }

    /// Also removes the folders that this leaves empty.
    pub(super) fn remove(&mut self, path: &str) -> Result<()> {
        let file = self.root.join(path);
        std::fs::remove_file(&file).at("remove", Path::new(path))?;
        for folder in file.ancestors().skip(1).take_while(|folder| *folder != self.root) {
            if std::fs::remove_dir(folder).is_err() {
                break;
            }
        }
        self.record("removed", path, "");
        Ok(())
    }

    pub(super) fn keep_edited(&mut self, path: &str, verb: &str) {
        let detail = format!("it differs from this version's own. To {verb} it, add --force");
        self.record("kept", path, detail);
    }
}

/// The error for a file that can't be edited safely.
pub(super) fn left_alone(path: &str, cause: &str, remedy: &str) -> Error {
    let message = format!("{path} was left alone, because it can't be read: {cause}");
    Error::usage("settings", message, format!("{remedy}, then run this again"))
}

/// `addition` as it must be to follow `existing`: after a blank line, with the same line ends.
pub(super) fn as_appendix(existing: &[u8], addition: &str) -> String {
    let gap = match existing.last() {
        None => "",
        Some(b'\n') => "\n",
        Some(_) => "\n\n",
    };
    let crlf = memchr::memmem::find(existing, b"\r\n").is_some();
    format!("{gap}{addition}").replace('\n', if crlf { "\r\n" } else { "\n" })
}

impl fmt::Display for Changes {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for Change { action, path, detail } in &self.changes {
            writeln!(out, "{action} {path}{}{detail}", if detail.is_empty() { "" } else { ": " })?;
        }
        if self.changes.is_empty() {
            writeln!(out, "nothing to change")?;
        }
        self.notes.iter().try_for_each(|note| writeln!(out, "note: {note}"))
    }
}
