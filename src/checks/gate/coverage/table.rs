//! The lines that reports list for each file, in bounded memory.

use std::collections::BTreeMap;

use crate::model::FileCoverage;

/// This is room for about four million ranges of lines.
const MEMORY: usize = 32 << 20;
/// A file costs this much beyond its name.
const OVERHEAD: usize = 128;
const RANGE: usize = size_of::<[u32; 2]>();

/// How a report names its files.
#[derive(Debug, PartialEq)]
pub enum Naming {
    /// A path that is not absolute starts at one of these folders, or at one that is not told.
    Paths(Vec<String>),
    JavaPackages,
    GoImports,
}

#[derive(Default)]
pub struct LineTable {
    files: BTreeMap<String, FileCoverage>,
    used: usize,
}

impl LineTable {
    /// A file without a line of code is listed too, so that it does not count as left out.
    pub fn list(&mut self, name: &str) -> Result<(), String> {
        if !self.files.contains_key(name) {
            self.spend(name.len() + OVERHEAD)?;
            self.files.insert(name.to_owned(), FileCoverage::default());
        }
        Ok(())
    }

    pub fn add(&mut self, name: &str, lines: [u32; 2], has_run: bool) -> Result<(), String> {
        self.list(name)?;
        let Some(file) = self.files.get_mut(name) else { return Ok(()) };
        let ranges = if has_run { &mut file.run } else { &mut file.not_run };
        let before = ranges.len();
        // Go repeats each block for every package under test, so a full list is merged first.
        if before == ranges.capacity() {
            merge(ranges);
            ranges.reserve(ranges.len());
        }
        ranges.push(lines);
        let after = ranges.len();
        self.used -= before * RANGE;
        self.spend(after * RANGE)
    }

    pub fn add_file(&mut self, name: &str, file: &FileCoverage) -> Result<(), String> {
        self.list(name)?;
        file.not_run.iter().try_for_each(|lines| self.add(name, *lines, false))?;
        file.run.iter().try_for_each(|lines| self.add(name, *lines, true))
    }

    pub fn is_empty(&self) -> bool {
        self.files.values().all(|file| file.run.is_empty() && file.not_run.is_empty())
    }

    pub fn into_files(mut self) -> BTreeMap<String, FileCoverage> {
        self.files.values_mut().flat_map(|it| [&mut it.run, &mut it.not_run]).for_each(merge);
        self.files
    }

    fn spend(&mut self, bytes: usize) -> Result<(), String> {
        self.used += bytes;
        let is_full = self.used > MEMORY;
        if is_full {
            Err("its files and lines are past the limit of 32 MiB".into())
        } else {
            Ok(())
        }
    }
}

fn merge(ranges: &mut Vec<[u32; 2]>) {
    ranges.sort_unstable();
    ranges.dedup_by(|[first, last], [_, end]| {
        let touches = *first <= end.saturating_add(1);
        if touches {
            *end = (*end).max(*last);
        }
        touches
    });
}

/// Reads how often a line ran. gcov's counters can overflow, and some tools write `1e+06`.
pub fn has_run(count: &str) -> Option<bool> {
    count.trim().parse::<f64>().ok().filter(|count| count.is_finite()).map(|count| count > 0.0)
}
