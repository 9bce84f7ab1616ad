//! Lets `uninstall` give a user's file back byte for byte.
//!
//! Taking our part out can't tell what `install` changed around it: a list that was on one line, an
//! empty `{}` that was there before, a byte order mark. Where that matters, `install` leaves a note
//! of the difference. It holds none of the file's settings, and is committed to serve every clone.

use serde::{Deserialize, Serialize};
use similar::{
    DiffTag,
    algorithms::{Capture, Compact, Replace, myers},
};

use super::edits::FileEdits;
use crate::model::{Digest, Result, paths::INSTALLED_DIR, text};

#[derive(Serialize, Deserialize)]
struct Note {
    version: u32,
    /// The note applies only to the text that has this hash once our part is out.
    undone: Digest,
    encoding: Encoding,
    /// Each has a start, an end and the bytes that stood between them.
    splices: Vec<(usize, usize, Vec<u8>)>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Encoding {
    Bytes,
    Utf16Le,
    Utf16Be,
}

impl Note {
    fn between(undone: &[u8], original: &[u8]) -> Self {
        let (encoding, plain) = match (original, text::decode(original)) {
            ([0xff, 0xfe, ..], Ok(text)) => (Encoding::Utf16Le, text.into_bytes()),
            ([0xfe, 0xff, ..], Ok(text)) => (Encoding::Utf16Be, text.into_bytes()),
            _ => (Encoding::Bytes, original.to_vec()),
        };
        let (mut splices, mut rest) = (Vec::new(), (0, 0));
        for (old, new) in
            shared_places(undone, &plain).into_iter().chain([(undone.len(), plain.len())])
        {
            if undone[rest.0..old] != plain[rest.1..new] {
                splices.push((rest.0, old, plain[rest.1..new].to_vec()));
            }
            rest = (old + 1, new + 1);
        }
        Self { version: 1, undone: Digest::of(undone), encoding, splices }
    }

    fn apply(&self, undone: &[u8]) -> Option<Vec<u8>> {
        if self.undone != Digest::of(undone) {
            return None;
        }
        let (mut plain, mut rest) = (Vec::new(), 0);
        for (start, end, bytes) in &self.splices {
            plain.extend([undone.get(rest..*start)?, bytes].concat());
            rest = *end;
        }
        plain.extend(undone.get(rest..)?);
        let unit_bytes = match self.encoding {
            Encoding::Bytes => return Some(plain),
            Encoding::Utf16Le => u16::to_le_bytes,
            Encoding::Utf16Be => u16::to_be_bytes,
        };
        let marked = format!("\u{feff}{}", String::from_utf8(plain).ok()?);
        Some(marked.encode_utf16().flat_map(unit_bytes).collect())
    }
}

/// Pairs the places of the bytes that two texts share. Blanks may differ everywhere, which would make
/// the search slow, so they are left out.
fn shared_places(old: &[u8], new: &[u8]) -> Vec<(usize, usize)> {
    let solid = |bytes: &[u8]| -> (Vec<usize>, Vec<u8>) {
        bytes.iter().copied().enumerate().filter(|(_, byte)| !byte.is_ascii_whitespace()).unzip()
    };
    let ((old_places, old), (new_places, new)) = (solid(old), solid(new));
    // Only the minimal difference is sure to quote nothing that both texts have.
    let mut found = Compact::new(Replace::new(Capture::new()), &old, &new);
    let Ok(()) = myers::diff_deadline_raw(&mut found, &old, 0..old.len(), &new, 0..new.len(), None);
    let steps = found.into_inner().into_inner().into_ops();
    let shared = steps.iter().filter(|step| step.tag() == DiffTag::Equal);
    let pairs = shared.flat_map(|step| step.old_range().zip(step.new_range()));
    pairs.map(|(old, new)| (old_places[old], new_places[new])).collect()
}

/// Writes the first text of a file that has our part. `undone` is what taking that part out will
/// leave, and `None` if it will remove the file.
pub fn write_first(
    changes: &mut FileEdits,
    path: &str,
    (bytes, undone): (&[u8], Option<&[u8]>),
    detail: &str,
) -> Result<()> {
    match changes.read_bytes(path)?.filter(|original| Some(&original[..]) != undone) {
        Some(original) => {
            let note = Note::between(undone.unwrap_or_default(), &original);
            let line = serde_json::to_string(&note).unwrap_or_default() + "\n";
            let purpose = format!("lets uninstall restore the layout of {path}");
            changes.write(&note_path(path), line.as_bytes(), &purpose)?;
        }
        None => forget(changes, path)?,
    }
    changes.write(path, bytes, detail)
}

/// Writes a file that has lost the last of our part: as it was, unless it has been edited since.
pub fn write_last(
    changes: &mut FileEdits,
    path: &str,
    undone: Option<&[u8]>,
    detail: &str,
) -> Result<()> {
    let note = changes.read_bytes(&note_path(path))?;
    let note = note.and_then(|bytes| serde_json::from_slice::<Note>(&bytes).ok());
    let original = note.and_then(|note| note.apply(undone.unwrap_or_default()));
    match original.as_deref().or(undone) {
        Some(bytes) => changes.write(path, bytes, detail)?,
        None => changes.remove(path)?,
    }
    forget(changes, path)
}

fn forget(changes: &mut FileEdits, path: &str) -> Result<()> {
    let note = note_path(path);
    if changes.root.join(&note).exists() { changes.remove(&note) } else { Ok(()) }
}

/// A file above the root serves several projects, so its note lies as high as it does.
fn note_path(path: &str) -> String {
    let name = path.trim_start_matches("../");
    let above = &path[..path.len() - name.len()];
    format!("{above}{INSTALLED_DIR}/{}", text::file_stem(name.trim_start_matches('.')))
}
