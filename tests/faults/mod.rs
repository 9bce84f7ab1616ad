//! What harness does when the machine fails it. Faults come from outside: strace, faketime, signals
//! and file modes. These need Linux.

mod access;
mod caches;
mod checkout;
mod clock;
mod concurrency;
mod experiments;
mod features;
mod probes;
mod quarantines;
mod records;
mod runs;
mod signals;
mod sweep;

use std::{
    fs,
    os::unix::ffi::OsStrExt,
    process::{Child, Stdio},
};

use bstr::ByteSlice;
use serde_json::Value;

use crate::common::{HARNESS, Sandbox, wait_until};

/// Notes each start and each end beside the project, and fails while `$OUTSIDE/broken` exists.
const NOTING_GATE: &str = r#"echo >> "$OUTSIDE/started"; echo output; test ! -e "$OUTSIDE/broken"; echo >> "$OUTSIDE/passed""#;

impl Sandbox {
    fn start(&self, arguments: &[&str]) -> Child {
        let mut command = self.command(HARNESS);
        command.args(arguments).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
    }

    /// How many lines a gate has added to this file beside the project.
    fn noted(&self, name: &str) -> usize {
        fs::read_to_string(self.outside(name)).unwrap_or_default().lines().count()
    }

    /// Oldest first.
    fn receipts(&self) -> Vec<Value> {
        let log = self.json(&["log", "-n", "0"], 0);
        log["receipts"].as_array().unwrap().iter().rev().cloned().collect()
    }

    /// Browsers overwrite their environment, so the working folder and the arguments count too.
    #[track_caller]
    fn assert_nothing_runs(&self) {
        let folder = self.root.parent().unwrap().as_os_str().as_bytes();
        let is_ours = |process: fs::DirEntry| {
            let cwd = fs::read_link(process.path().join("cwd")).unwrap_or_default();
            let read = |name| fs::read(process.path().join(name)).unwrap_or_default();
            cwd.as_os_str().as_bytes().starts_with(folder)
                || ["environ", "cmdline"].into_iter().any(|name| read(name).contains_str(folder))
        };
        wait_until("no process of this project is left", || {
            !fs::read_dir("/proc").unwrap().flatten().any(is_ours)
        });
    }

    /// Half-written files must not end up in a commit.
    #[track_caller]
    fn assert_no_litter(&self) {
        let untracked = self.git(&["ls-files", "--others", "--exclude-standard"]);
        assert!(!untracked.contains(".harness-tmp-"), "{untracked}");
    }
}
