//! The small process between harness and each command.
//!
//! Its stdin is a pipe from harness, the lifeline. When harness asks there, or is killed and so
//! closes it, the supervisor ends the command's process group. On Linux it also adopts orphans, so
//! it finds descendants that left the group. Its stdout is the command's, and its stderr carries
//! the reports. It keeps the command's time limit, which so holds while harness is stopped.

use std::{
    ffi::OsString,
    io,
    os::unix::process::CommandExt,
    path::PathBuf,
    process::{Command, Stdio},
    sync::mpsc::{self, Receiver},
    thread,
    time::{Duration, Instant},
};

use rustix::process::{Pid, Signal, WaitOptions, test_kill_process_group, wait};

use super::{
    interrupt::TICK,
    protocol::{self, Grace, Order, Report, Terms},
    tree,
};

/// This long passes between TERM and KILL when harness asks for the stop.
const GRACE: Duration = Duration::from_secs(2);
/// It is shorter when harness has died, or when only leftovers remain.
const SHORT_GRACE: Duration = Duration::from_millis(300);
/// A database writes its data out and frees its shared memory, which a KILL would leave behind.
const LONG_GRACE: Duration = Duration::from_secs(10);
/// Lets a finished command's helpers, such as `tee`, flush their output.
const LINGER: Duration = Duration::from_millis(200);
/// A tick that took longer was a pause of the whole machine, and counts as this much.
const LONGEST_TICK: Duration = Duration::from_millis(250);

enum Wakeup {
    CommandEnded(Report),
    NoChildrenLeft,
    Told(Order),
    Orphaned,
}

pub(super) fn program() -> io::Result<PathBuf> {
    // This name still works after a gate has rebuilt or replaced the binary.
    let running = PathBuf::from("/proc/self/exe");
    if running.exists() { Ok(running) } else { std::env::current_exe() }
}

pub fn supervise(argv: &[OsString]) -> io::Result<()> {
    let terms = serde_json::from_str(&io::stdin().lines().next().transpose()?.unwrap_or_default())?;
    match spawn(argv) {
        Ok(group) => Supervision::of(group, terms).run(),
        Err(cause) => report(&Report::NotStarted(cause.to_string())),
    }
    Ok(())
}

/// If harness is gone, its lifeline tells.
fn report(report: &Report) {
    let _ = protocol::send(io::stderr(), report);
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

fn watch(command: Pid) -> Receiver<Wakeup> {
    let (sender, events) = mpsc::channel();
    let told = sender.clone();
    thread::spawn(move || {
        for order in io::stdin().lines().map_while(|line| serde_json::from_str(&line.ok()?).ok()) {
            let _ = told.send(Wakeup::Told(order));
        }
        let _ = told.send(Wakeup::Orphaned);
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
struct Supervision {
    group: Pid,
    terms: Terms,
    events: Receiver<Wakeup>,
    has_ended: bool,
    has_children: bool,
    is_paused: bool,
    /// Once it is set, all must end, with this grace.
    stop: Option<Duration>,
}

impl Supervision {
    fn of(group: Pid, terms: Terms) -> Self {
        let events = watch(group);
        Self {
            group,
            terms,
            events,
            has_ended: false,
            has_children: true,
            is_paused: false,
            stop: None,
        }
    }

    fn run(mut self) {
        let limit = if let Terms::Within(limit) = self.terms { limit } else { Duration::MAX };
        if !self.wait_for(limit, |it| it.has_ended || it.stop.is_some()) {
            report(&Report::TimedOut);
            self.stop = Some(GRACE);
        }
        let is_over = |it: &Self| it.stop.is_some() || it.is_empty();
        if !self.wait_for(LINGER, is_over) && matches!(self.terms, Terms::Within(_)) {
            report(&Report::Left(tree::programs()));
            self.wait_for(Duration::MAX, is_over);
        }
        if !self.is_empty() {
            self.end_all();
        }
    }

    fn end_all(&mut self) {
        let mut limit = self.stop.filter(|_| !self.has_ended).unwrap_or(SHORT_GRACE);
        (self.stop, self.is_paused) = (Some(limit), false);
        tree::signal(self.group, Signal::TERM);
        tree::signal(self.group, Signal::CONT);
        // Repeated, because a process can fork between the listing and the signal.
        for _ in 0..40 {
            if self.wait_for(limit, Self::is_empty) {
                break;
            }
            tree::signal(self.group, Signal::KILL);
            limit = Duration::from_millis(25);
        }
    }

    fn is_empty(&self) -> bool {
        !self.has_children && test_kill_process_group(self.group).is_err()
    }

    /// Says whether the condition came true in this time, to which no pause counts.
    fn wait_for(&mut self, mut left: Duration, condition: impl Fn(&Self) -> bool) -> bool {
        let mut last = Instant::now();
        while !condition(self) {
            if left.is_zero() {
                return false;
            }
            let was_paused = self.is_paused;
            match self.events.recv_timeout(TICK) {
                Ok(event) => self.take(event),
                Err(mpsc::RecvTimeoutError::Disconnected) => thread::sleep(TICK),
                Err(mpsc::RecvTimeoutError::Timeout) => {}
            }
            let before = std::mem::replace(&mut last, Instant::now());
            if !was_paused {
                left = left.saturating_sub((last - before).min(LONGEST_TICK));
            }
        }
        true
    }

    fn take(&mut self, event: Wakeup) {
        let is_patient = matches!(self.terms, Terms::UntilStopped(Grace::Long));
        match event {
            Wakeup::NoChildrenLeft => self.has_children = false,
            _ if self.stop.is_some() => {}
            Wakeup::CommandEnded(ending) => {
                report(&ending);
                self.has_ended = true;
            }
            Wakeup::Told(order @ (Order::Pause | Order::Resume)) => {
                self.is_paused = matches!(order, Order::Pause);
                tree::signal(self.group, if self.is_paused { Signal::STOP } else { Signal::CONT });
            }
            Wakeup::Told(Order::Stop) => {
                self.stop = Some(if is_patient { LONG_GRACE } else { GRACE })
            }
            Wakeup::Orphaned => self.stop = Some(if is_patient { GRACE } else { SHORT_GRACE }),
        }
    }
}
