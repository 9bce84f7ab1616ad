//! The files that `junit` and `coverage` take out of the content.

use std::{ffi::OsStr, io::Read, path::Path};

use bstr::ByteSlice;

use crate::{
    config::{Config, Globs},
    sys::fs,
};

/// A report names its format within this much.
const START_BYTES: u64 = 8192;
const IN_A_FOLDER: &str = "**/*.{xml,lcov,info,out}";
const REPORT_TAGS: [&str; 4] = ["<testsuite", "<testcase", "<coverage", "<report"];
const REPORT_STARTS: [&str; 3] = ["TN:", "SF:", "mode: "];

pub(super) struct DeclaredReports {
    /// A file that is named in full is a report, whatever it holds.
    named: Globs,
    /// Wildcards and folders can reach the tests' inputs too.
    reached: Globs,
}

impl DeclaredReports {
    /// `root` is the folder of this config, at or below `top`.
    pub fn new(top: &Path, root: &Path, config: &Config) -> Result<Self, String> {
        let from_root = |glob: String| match Path::new(&glob).strip_prefix(root) {
            Ok(relative) => Some(relative.to_string_lossy().into_owned()),
            Err(_) => (!glob.starts_with('/')).then_some(glob),
        };
        let globs = config.gates.iter().flat_map(|gate| gate.report_globs()).filter_map(from_root);
        let (mut reached, named): (Vec<_>, Vec<_>) =
            globs.partition(|glob| glob.contains(['*', '?', '[', '{']));
        reached.extend(named.iter().map(|folder| format!("{}/{IN_A_FOLDER}", folder.trim())));
        let prefix = root.strip_prefix(top).unwrap_or(root).to_string_lossy();
        let build = |globs| Globs::of_files(&prefix, globs);
        Ok(Self { named: build(&named)?, reached: build(&reached)? })
    }

    /// `path` starts at `top`.
    pub fn includes(&self, top: &Path, path: &OsStr) -> bool {
        self.named.matches(path) || (self.reached.matches(path) && reads_as_report(&top.join(path)))
    }

    /// Whether only a wildcard or a folder leads to this path.
    pub fn only_reaches(&self, path: &OsStr) -> bool {
        self.reached.matches(path) && !self.named.matches(path)
    }

    /// Like `includes`, but a name alone is not enough.
    pub fn includes_by_form(&self, top: &Path, path: &OsStr) -> bool {
        (self.named.matches(path) || self.reached.matches(path)) && reads_as_report(&top.join(path))
    }
}

/// A runner that crashed may have left its report empty, and one that starts may have removed it.
fn reads_as_report(path: &Path) -> bool {
    let mut start = Vec::new();
    let read = fs::open_regular(path).and_then(|it| it.take(START_BYTES).read_to_end(&mut start));
    // Without its zeros, UTF-16 spells the marks as ASCII does.
    start.retain(|byte| *byte != 0);
    read.map_or_else(|_| path.symlink_metadata().is_err(), |length| length == 0)
        || REPORT_TAGS.iter().any(|tag| start.contains_str(tag))
        || REPORT_STARTS.iter().any(|mark| start.starts_with_str(mark))
}
