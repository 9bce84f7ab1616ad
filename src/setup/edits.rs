//! Edits users' files, and keeps the list of what was done to tell them.

use std::path::{Path, PathBuf};

use serde::Serialize;

use crate::{
    model::{Error, ErrorCode, IoContext, Result, text},
    sys::fs,
};

const MAX_FILE_BYTES: u64 = 4 * 1024 * 1024;

/// Whether a file of ours that someone has edited may be replaced or removed.
#[derive(Clone, Copy, PartialEq)]
pub enum Overwrite {
    Never,
    Edits,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct FileEdits {
    #[serde(skip)]
    pub root: PathBuf,
    pub changes: Vec<FileEdit>,
    pub notes: Vec<String>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct FileEdit {
    pub action: EditKind,
    pub path: String,
    pub detail: String,
}

#[derive(Clone, Copy, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum EditKind {
    Created,
    Updated,
    Removed,
    Kept,
}
serde_plain::derive_display_from_serialize!(EditKind);

impl FileEdits {
    pub fn new(root: &Path) -> Self {
        Self { root: root.to_path_buf(), changes: Vec::new(), notes: Vec::new() }
    }

    pub fn record(&mut self, action: EditKind, path: &str, detail: impl Into<String>) {
        self.changes.push(FileEdit { action, path: path.to_owned(), detail: detail.into() });
    }

    /// Gives `None` when the file is absent.
    pub(super) fn read_bytes(&self, path: &str) -> Result<Option<Vec<u8>>> {
        match fs::read_limited(&self.root.join(path), MAX_FILE_BYTES) {
            Err(cause) if fs::is_absent(&cause) => Ok(None),
            bytes => bytes.map(Some).at("read", Path::new(path)),
        }
    }

    pub(super) fn read(&self, path: &str) -> Result<Option<String>> {
        let decode = |bytes: Vec<u8>| {
            text::decode(&bytes).map_err(|cause| left_alone(path, &cause, cause.remedy()))
        };
        self.read_bytes(path)?.map(decode).transpose()
    }

    pub(super) fn write(&mut self, path: &str, bytes: &[u8], detail: &str) -> Result<()> {
        let given = self.root.join(path);
        // Settings are often links into a shared folder, and must stay links.
        let existing = given.canonicalize().ok();
        fs::write_atomic(existing.as_ref().unwrap_or(&given), bytes)?;
        let kind = if existing.is_some() { EditKind::Updated } else { EditKind::Created };
        self.record(kind, path, detail);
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
        self.record(EditKind::Removed, path, "");
        Ok(())
    }

    pub(super) fn keep_edited(&mut self, path: &str, verb: &str) {
        let detail = format!("it differs from this version's own. To {verb} it, add --force");
        self.record(EditKind::Kept, path, detail);
    }
}

/// Makes the error for a file that can't be edited safely.
pub(super) fn left_alone(path: &str, cause: impl std::fmt::Display, remedy: &str) -> Error {
    let message = format!("{path} was left alone, because it can't be read: {cause}");
    ErrorCode::Settings.error(message, format!("{remedy}, then run this again"))
}

/// Gives `addition` as it must be to follow `existing`: after a blank line, with the same line ends.
pub(super) fn as_appendix(existing: &[u8], addition: &str) -> String {
    let gap = match existing.last() {
        None => "",
        Some(b'\n') => "\n",
        Some(_) => "\n\n",
    };
    let crlf = memchr::memmem::find(existing, b"\r\n").is_some();
    format!("{gap}{addition}").replace('\n', if crlf { "\r\n" } else { "\n" })
}

/// A file in which only blanks would be left is removed.
pub(super) fn unless_blank(bytes: &[u8]) -> Option<&[u8]> {
    Some(bytes).filter(|bytes| !bytes.trim_ascii().is_empty())
}
