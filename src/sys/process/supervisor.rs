//! The small process between harness and each command.
//!
//! Its stdin is a pipe from harness, the lifeline. When harness asks there, or is killed and so
//! closes it, the supervisor ends the command's process group. On Linux it also adopts orphans, so
//! it finds descendants that left the group. Its stdout is the command's, and its stderr carries
//! the report.

use std::{
    ffi::OsString,
    io::{self, Read, Write},
    os::unix::process::CommandExt,
    path::PathBuf,
    process::{Command, Stdio},
    sync::mpsc::{self, Receiver},
    thread,
    time::{Duration, Instant},
};

use rustix::process::{
    Pid, Signal, WaitOptions, kill_process, kill_process_group, test_kill_process_group, wait,
};
use serde::{Deserialize, Serialize};

use super::interrupt::TICK;

/// The first argument that makes the binary a supervisor.
pub const SUPERVISE: &str = "__supervise";

/// What harness writes to the lifeline: to end the command, and to give it longer when it ends.
pub(super) const STOP: u8 = b's';
pub(super) const BE_PATIENT: u8 = b'p';

/// This long passes between TERM and KILL when harness asks for the stop.
const GRACE: Duration = Duration::from_secs(2);
/// It is shorter when harness has died, or when only leftovers remain.
const SHORT_GRACE: Duration = Duration::from_millis(300);
/// A database writes its data out and frees its shared memory, which a KILL would leave behind.
const LONG_GRACE: Duration = Duration::from_secs(10);
/// Lets a finished command's helpers, such as `tee`, flush their output.
const LINGER: Duration = Duration::from_millis(200);

#[derive(Serialize, Deserialize)]
pub(super) enum Report {
    Exited(i32),
    Killed(i32),
    NotStarted(String),
}

enum Wakeup {
    CommandEnded(Report),
    NoChildrenLeft,
    Stop(Duration),
}

pub(super) fn program() -> io::Result<PathBuf> {
    // This name still works after a gate has rebuilt or replaced the binary.
    let running = PathBuf::from("/proc/self/exe");
    if running.exists() { Ok(running) } else { std::env::current_exe() }
}

pub fn supervise(argv: &[OsString]) -> io::Result<()> {
    let group = match spawn(argv) {
        Ok(group) => group,
        Err(cause) => return send(&Report::NotStarted(cause.to_string())),
    };
    let events = watch(group);
    let mut tree = ProcessTree { group, events, has_children: true };
    let grace = match tree.events.recv() {
        Ok(Wakeup::CommandEnded(report)) => {
            let _ = send(&report);
            if tree.ends_within(LINGER) {
                return Ok(());
            }
            SHORT_GRACE
        }
        Ok(Wakeup::Stop(grace)) => grace,
        Ok(Wakeup::NoChildrenLeft) | Err(_) => SHORT_GRACE,
    };
    tree.signal(Signal::TERM);
    let mut limit = grace;
    // Repeated, because a process can fork between the listing and the signal.
    for _ in 0..40 {
        if tree.ends_within(limit) {
            break;
        }
        tree.signal(Signal::KILL);
        limit = Duration::from_millis(25);
    }
    Ok(())
}

fn send(report: &Report) -> io::Result<()> {
    io::stderr().write_all(&serde_json::to_vec(report)?)
}

fn spawn(argv: &[OsString]) -> io::Result<Pid> {
    let (program, arguments) = argv.split_first().ok_or_else(|| io::Error::other("no command"))?;
    let mut command = Command::new(program);
    command.args(arguments).stdin(Stdio::null()).stderr(io::stdout()).process_group(0);
    #[cfg(target_os = "linux")]
    {
        rustix::process::set_child_subreaper(Some(rustix::process::getpid()))?;
        // SAFETY: `prctl` is async-signal-safe. This covers a supervisor that is itself killed.
        unsafe {
            command.pre_exec(|| {
                Ok(rustix::process::set_parent_process_death_signal(Some(Signal::KILL))?)
            })
        };
    }
    let child = command.spawn()?;
    // A TERM meant for every process must leave the supervisor to clean up. It is ignored only
    // now, because the command would inherit that.
    // SAFETY: ignoring a signal installs no handler.
    unsafe { libc::signal(libc::SIGTERM, libc::SIG_IGN) };
    Ok(Pid::from_child(&child))
}

/// Blocks until harness asks for the stop or dies, and gives the grace that the command then has.
fn await_stop() -> Duration {
    let (mut if_asked, mut if_orphaned) = (GRACE, SHORT_GRACE);
    for order in io::stdin().lock().bytes().map_while(Result::ok) {
        match order {
            BE_PATIENT => (if_asked, if_orphaned) = (LONG_GRACE, GRACE),
            _ => return if_asked,
        }
    }
    if_orphaned
}

fn watch(command: Pid) -> Receiver<Wakeup> {
    let (sender, events) = mpsc::channel();
    let stop = sender.clone();
    thread::spawn(move || {
        let _ = stop.send(Wakeup::Stop(await_stop()));
    });
    thread::spawn(move || {
        loop {
            match wait(WaitOptions::empty()) {
                Ok(Some((pid, status))) if pid == command => {
                    let exited = status.exit_status().map(Report::Exited);
                    if let Some(report) = exited.or(status.terminating_signal().map(Report::Killed))
                    {
                        let _ = sender.send(Wakeup::CommandEnded(report));
                    }
                }
                Ok(_) | Err(rustix::io::Errno::INTR) => {}
                Err(_) => break,
            }
        }
        let _ = sender.send(Wakeup::NoChildrenLeft);
    });
    events
}

/// The command and everything that it started.
struct ProcessTree {
    group: Pid,
    events: Receiver<Wakeup>,
    has_children: bool,
}

impl ProcessTree {
    fn ends_within(&mut self, limit: Duration) -> bool {
        let deadline = Instant::now() + limit;
        loop {
            if !self.has_children && test_kill_process_group(self.group).is_err() {
                return true;
            }
            if Instant::now() >= deadline {
                return false;
            }
            match self.events.recv_timeout(TICK) {
                Ok(Wakeup::NoChildrenLeft) => self.has_children = false,
                Err(mpsc::RecvTimeoutError::Disconnected) => thread::sleep(TICK),
                _ => {}
            }
        }
    }

    fn signal(&self, signal: Signal) {
        let outside_group =
            |pid: &Pid| rustix::process::getpgid(Some(*pid)).is_ok_and(|group| group != self.group);
        let strays: Vec<Pid> = descendants().into_iter().filter(outside_group).collect();
        let _ = kill_process_group(self.group, signal);
        for pid in strays {
            let _ = kill_process(pid, signal);
        }
    }
}

/// The list is empty where there is no `/proc`.
fn descendants() -> Vec<Pid> {
    let with_parent = |entry: io::Result<std::fs::DirEntry>| {
        let entry = entry.ok()?;
        let pid: i32 = entry.file_name().to_str()?.parse().ok()?;
        let stat = std::fs::read(entry.path().join("stat")).ok()?;
        // The program's name, in parentheses, may hold any byte.
        let after_name = std::str::from_utf8(&stat[memchr::memrchr(b')', &stat)? + 1..]).ok()?;
        Some((pid, after_name.split_whitespace().nth(1)?.parse::<i32>().ok()?))
    };
    let mut others: Vec<(i32, i32)> =
        std::fs::read_dir("/proc").into_iter().flatten().filter_map(with_parent).collect();
    let mut found = vec![rustix::process::getpid().as_raw_pid()];
    let mut visited = 0;
    while let Some(&parent) = found.get(visited) {
        found.extend(others.extract_if(.., |process| process.1 == parent).map(|(pid, _)| pid));
        visited += 1;
    }
    found.into_iter().skip(1).filter_map(Pid::from_raw).collect()
}
