//! Finds and signals a supervisor's descendants.

use std::io;

use itertools::Itertools;
use rustix::process::{Pid, Signal, getpgid, kill_process, kill_process_group};

const MAX_PROGRAMS_NAMED: usize = 20;

struct Process {
    id: i32,
    parent: i32,
    /// A process that has ended, and that nobody has waited for, has none.
    program: Option<String>,
}

/// Signals the command's group, and each descendant that has left it.
pub(super) fn signal(group: Pid, signal: Signal) {
    let all = descendants().into_iter().filter_map(|it| Pid::from_raw(it.id));
    let strays = all.filter(|pid| getpgid(Some(*pid)).is_ok_and(|it| it != group)).collect_vec();
    let _ = kill_process_group(group, signal);
    for pid in strays {
        let _ = kill_process(pid, signal);
    }
}

/// Names them without their arguments, which may hold secrets.
pub(super) fn programs() -> Vec<String> {
    descendants()
        .into_iter()
        .filter_map(|it| it.program)
        .unique()
        .take(MAX_PROGRAMS_NAMED)
        .collect()
}

/// The list is empty where there is no `/proc`.
fn descendants() -> Vec<Process> {
    let mut others =
        Vec::from_iter(std::fs::read_dir("/proc").into_iter().flatten().filter_map(describe));
    let (mut found, mut visited) = (Vec::new(), 0);
    let mut next = Some(rustix::process::getpid().as_raw_pid());
    while let Some(parent) = next {
        found.extend(others.extract_if(.., |it| it.parent == parent));
        next = found.get(visited).map(|it: &Process| it.id);
        visited += 1;
    }
    found
}

fn describe(entry: io::Result<std::fs::DirEntry>) -> Option<Process> {
    let entry = entry.ok()?;
    let id = entry.file_name().to_str()?.parse().ok()?;
    let stat = std::fs::read(entry.path().join("stat")).ok()?;
    // The program's name, in parentheses, may hold any byte.
    let (start, end) = (memchr::memchr(b'(', &stat)?, memchr::memrchr(b')', &stat)?);
    let (state, parent) =
        std::str::from_utf8(&stat[end + 1..]).ok()?.split_whitespace().next_tuple()?;
    let program = String::from_utf8_lossy(stat.get(start + 1..end)?).into_owned();
    Some(Process { id, parent: parent.parse().ok()?, program: (state != "Z").then_some(program) })
}
