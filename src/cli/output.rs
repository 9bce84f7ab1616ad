//! Writes the files that a command is asked for: reports and bundles.

use std::{
    fs::{File, OpenOptions},
    io::{self, Seek},
    path::{Path, PathBuf},
};

use crate::{
    evidence, fs,
    model::{CONFIG_FILE, Error, IoContext, Result},
    worktree,
};

/// Refuses a path before any work is done for it.
pub fn parse(text: &str) -> Result<PathBuf, String> {
    let path = Path::new(text);
    if text.is_empty() || text.ends_with('/') || path.is_dir() {
        return Err("give the name of a file, not of a folder".into());
    }
    if path.ends_with(CONFIG_FILE) {
        return Err(format!("that would overwrite {CONFIG_FILE}"));
    }
    Ok(path.to_path_buf())
}

pub fn is_stdout(path: &Path) -> bool {
    path == Path::new("-") || path == Path::new("/dev/stdout")
}

/// Replaces the file in one step with what `fill` writes, and keeps that out of the content.
pub fn write<T>(root: &Path, path: &Path, fill: impl FnOnce(&mut File) -> Result<T>) -> Result<T> {
    // A device or a pipe must be written to, not replaced.
    if path.starts_with("/dev/fd")
        || path.starts_with("/dev/stderr")
        || path.metadata().is_ok_and(|stat| !stat.is_file())
    {
        return fill(&mut OpenOptions::new().append(true).open(path).at("write", path)?);
    }
    let target = path.canonicalize().unwrap_or_else(|_| path.to_path_buf());
    let mut temp = fs::stage(&target, b"", 0o666).at("write", path)?;
    let filled = fill(temp.as_file_mut())?;
    let mut hash = || -> io::Result<_> {
        temp.rewind()?;
        Ok(blake3::Hasher::new().update_reader(&mut temp)?.finalize())
    };
    let hash = hash().at("write", path)?;
    let noted = evidence::create_folder(root).and_then(|_| worktree::note_output(root, hash));
    // A read-only checkout can still be reported on, into another folder.
    if temp.path().canonicalize().is_ok_and(|staged| staged.starts_with(root)) {
        noted?;
    }
    temp.persist(&target).map_err(|cause| Error::io("write", path, &cause.error))?;
    Ok(filled)
}
