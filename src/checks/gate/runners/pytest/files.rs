//! The files that pytest's progress lines show as passing.

use std::collections::BTreeMap;

use super::lines::ProgressLine;

const MOST_FILES: usize = 20_000;
const LONGEST_PATH: usize = 500;

#[derive(Default)]
pub struct FileProgress {
    current: Option<String>,
    /// Each file's passes, and whether it had a failure. A shuffled run comes back to a file.
    files: BTreeMap<String, (u64, bool)>,
}

impl FileProgress {
    pub fn add(&mut self, progress: &ProgressLine) {
        if let Some(path) = progress.file {
            let fits = path.len() <= LONGEST_PATH && self.files.len() < MOST_FILES;
            self.current = fits.then(|| path.to_owned());
        }
        if let Some(path) = &self.current {
            let (passes, has_failed) = self.files.entry(path.clone()).or_default();
            *passes += progress.marks.matches(['.', 'X']).count() as u64;
            *has_failed |= progress.marks.contains(['F', 'E']);
        }
    }

    /// Gives none unless the lines show all of the run's passes, since output can break a line up.
    pub fn passed(&self, all: u64) -> impl Iterator<Item = &str> {
        let is_whole = self.files.values().map(|(passes, _)| passes).sum::<u64>() == all;
        let passed =
            self.files.iter().filter(move |(_, it)| is_whole && matches!(it, (1.., false)));
        passed.map(|(path, _)| path.as_str())
    }
}
