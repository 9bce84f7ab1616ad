//! Writes reports and bundles. They describe the content, so they are kept out of it.

use std::{
    fs::{File, OpenOptions},
    io::{Read, Seek},
    path::Path,
};

use bstr::ByteSlice;

use crate::{
    evidence,
    model::{Error, ErrorCode, IoContext, Result},
    sys::fs,
    worktree,
};

/// A report names harness within this much, in every release.
const START_BYTES: u64 = 1024;
const REPORT_MARKS: [&str; 2] = ["<testsuites name=\"harness\"", " · harness report</title>"];

/// Refuses a file that holds anything but a report or a bundle. They are told by their form, since
/// another clone or release may have written them.
pub fn require_replaceable(path: &Path) -> Result<()> {
    if fs::is_stream(path) || !path.exists() {
        return Ok(());
    }
    let (mut file, mut start) = (fs::open_regular(path).at("read", path)?, Vec::new());
    file.by_ref().take(START_BYTES).read_to_end(&mut start).at("read", path)?;
    let is_heading = |line: &[u8]| line.starts_with(b"## ") && line.contains_str(" harness: ");
    if start.trim().lines().next().is_none_or(is_heading)
        || REPORT_MARKS.iter().any(|mark| start.contains_str(mark))
        || evidence::bundle::has_manifest(start.as_slice().chain(file))
    {
        return Ok(());
    }
    let message = format!("{} exists, and is no report or bundle of harness", path.display());
    Err(ErrorCode::Usage.error(message, "name another file, or move that one away first"))
}

/// Replaces the file in one step with what `fill` writes.
pub fn write<T>(root: &Path, path: &Path, fill: impl FnOnce(&mut File) -> Result<T>) -> Result<T> {
    if fs::is_stream(path) {
        return fill(&mut OpenOptions::new().append(true).open(path).at("write", path)?);
    }
    require_replaceable(path)?;
    let target = path.canonicalize().unwrap_or_else(|_| path.to_path_buf());
    let mut temp = fs::stage(&target, b"", 0o666).at("write", path)?;
    let filled = fill(temp.as_file_mut())?;
    temp.rewind().at("write", path)?;
    let hash = blake3::Hasher::new().update_reader(&mut temp).at("write", path)?.finalize();
    let noted = evidence::create_folder(root).and_then(|()| worktree::note_output(root, hash));
    // A read-only checkout can still be reported on, into another folder.
    if temp.path().canonicalize().is_ok_and(|staged| staged.starts_with(root)) {
        noted?;
    }
    temp.persist(&target).map_err(|cause| Error::io("write", path, cause.error))?;
    Ok(filled)
}
