//! How files differ between two trees, in the form of git's raw diff.

use bstr::ByteSlice;

use super::git::records;
use crate::{
    model::{BlobId, Delta},
    sys::stat::FileKind,
};

#[derive(Clone, Debug)]
pub struct Difference {
    /// The path starts at the top.
    pub path: Vec<u8>,
    pub before: Option<FileVersion>,
    pub after: Option<FileVersion>,
}

/// A submodule, and any file in one, has the kind `Folder`: its bytes are in another repository.
#[derive(Clone, Debug, PartialEq)]
pub struct FileVersion {
    pub kind: FileKind,
    pub blob: BlobId,
}

pub fn delta(differences: &[Difference]) -> Delta {
    let versions = differences.iter().flat_map(|Difference { path, before, after }| {
        before.iter().chain(after).map(move |version| Delta::of_file(path, &version.blob))
    });
    versions.fold(Delta::default(), |sum, version| sum ^ version)
}

const MODES: [(&str, FileKind); 4] = [
    ("100644", FileKind::File),
    ("100755", FileKind::Executable),
    ("120000", FileKind::Symlink),
    ("160000", FileKind::Folder),
];
const ABSENT: &str = "000000";

pub(super) fn kind_of(mode: &[u8]) -> FileKind {
    MODES.iter().find(|(known, _)| known.as_bytes() == mode).map_or(FileKind::File, |it| it.1)
}

/// Reads `-z --raw` output. Each difference comes with the last line before it that is none, which
/// names the commit in the output of several.
pub(super) fn parse(output: &[u8]) -> Vec<(&[u8], Difference)> {
    let (mut records, mut heading, mut found) = (records(output), &b""[..], Vec::new());
    while let Some(record) = records.next() {
        let Some(fields) = record.strip_prefix(b":") else {
            heading = record;
            continue;
        };
        let fields = Vec::from_iter(fields.split_str(" "));
        let ([old_mode, new_mode, old, new, _], Some(path)) = (&fields[..], records.next()) else {
            break;
        };
        let version = |mode: &[u8], id: &[u8]| {
            let blob = BlobId(id.to_str_lossy().into());
            (mode != ABSENT.as_bytes()).then(|| FileVersion { kind: kind_of(mode), blob })
        };
        let (before, after) = (version(old_mode, old), version(new_mode, new));
        found.push((heading, Difference { path: path.to_vec(), before, after }));
    }
    found
}

/// Writes what `parse` reads.
pub(super) fn write(differences: &[Difference], out: &mut Vec<u8>) {
    for Difference { path, before, after } in differences {
        let [(old_mode, old), (new_mode, new)] = [before, after].map(|version| match version {
            Some(FileVersion { kind, blob }) => {
                (MODES.iter().find(|it| it.1 == *kind).unwrap_or(&MODES[0]).0, &**blob)
            }
            None => (ABSENT, "0"),
        });
        out.extend(format!(":{old_mode} {new_mode} {old} {new} M\0").bytes());
        out.extend(path.iter().chain(b"\0"));
    }
}
