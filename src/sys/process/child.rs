//! Runs a command under a supervisor and streams its output.

use std::{
    ffi::OsString,
    io::{self, PipeReader, PipeWriter, Read, Write},
    os::unix::process::CommandExt,
    path::PathBuf,
    sync::{
        Arc, OnceLock,
        atomic::{AtomicBool, Ordering},
    },
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

use rustix::event::{PollFd, PollFlags, Timespec, poll};

use super::{
    channel::ChildEnds,
    environment::scrubbed,
    interrupt::{Interrupt, TICK},
    supervisor::{self, Report},
};
use crate::model::{Error, ErrorCode, Result};

/// How long to keep reading a pipe that an escaped descendant holds open.
const DRAIN: Duration = Duration::from_millis(250);
const CHUNK: usize = 256 * 1024;

/// A command with no stdin, whose stdout and stderr are one stream.
#[derive(Clone, Debug)]
pub struct Launch {
    pub argv: Vec<OsString>,
    pub cwd: PathBuf,
    /// Added to the inherited environment; later entries win.
    pub env: Vec<(String, String)>,
    /// The command inherits these through its supervisor.
    pub channel: Option<Arc<ChildEnds>>,
}

/// How long a command gets to end by itself once it is told to.
#[derive(Clone, Copy, PartialEq)]
pub enum Grace {
    Usual,
    Long,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ending {
    Exited(i32),
    /// Ended by this signal, which harness did not send.
    Killed(i32),
    /// Ended by harness: at its deadline, or because it was no longer needed.
    Stopped,
    /// It could not be started, for this reason.
    NotStarted(String),
    /// Its supervisor went away without a report, so nobody saw how it ended.
    Unseen,
}

/// Blocks until the command and all its descendants are gone, handing `sink` the output as it
/// comes. A signal to harness ends the command and is returned as the error.
pub fn run(
    launch: &Launch,
    deadline: Instant,
    interrupt: &Interrupt,
    sink: &mut dyn FnMut(&[u8]),
) -> Result<Ending> {
    let should_stop = || Instant::now() >= deadline || interrupt.check().is_err();
    let ending = pump(launch, Grace::Usual, &should_stop, sink)
        .map_err(|cause| cannot_start(launch, cause))?;
    interrupt.check().map(|()| ending)
}

/// A server or a browser. Dropping it ends the command and its descendants, and waits for that.
pub struct Background {
    stop: Arc<AtomicBool>,
    ending: Arc<OnceLock<Ending>>,
    thread: Option<JoinHandle<()>>,
}

impl Background {
    pub fn spawn(
        launch: Launch,
        grace: Grace,
        mut sink: impl FnMut(&[u8]) + Send + 'static,
    ) -> Self {
        let stop = Arc::new(AtomicBool::new(false));
        let ending = Arc::new(OnceLock::new());
        let thread = thread::spawn({
            let (stop, ending) = (stop.clone(), ending.clone());
            move || {
                let result = pump(&launch, grace, &|| stop.load(Ordering::Relaxed), &mut sink);
                ending.get_or_init(|| {
                    result.unwrap_or_else(|cause| Ending::NotStarted(cause.to_string()))
                });
            }
        });
        Self { stop, ending, thread: Some(thread) }
    }

    /// `None` while it runs. Once it is `Some`, the sink has had all the output.
    pub fn ending(&self) -> Option<&Ending> {
        self.ending.get()
    }
}

impl Drop for Background {
    fn drop(&mut self) {
        self.stop.store(true, Ordering::Relaxed);
        if let Some(thread) = self.thread.take() {
            let _ = thread.join();
        }
    }
}

fn cannot_start(launch: &Launch, cause: io::Error) -> Error {
    let program = launch.argv.first().map(|word| word.to_string_lossy()).unwrap_or_default();
    let message = format!("cannot run {program} in {}", launch.cwd.display());
    let hint = "check that the folder exists and that this user may start processes";
    ErrorCode::Spawn.error(message, hint).caused_by(cause)
}

fn pump(
    launch: &Launch,
    grace: Grace,
    should_stop: &dyn Fn() -> bool,
    sink: &mut dyn FnMut(&[u8]),
) -> io::Result<Ending> {
    tracing::debug!(argv = ?launch.argv, cwd = %launch.cwd.display(), "starting");
    let Supervised { handle, mut lifeline, mut reports, output } = start(launch)?;
    if grace == Grace::Long {
        let _ = lifeline.write_all(&[supervisor::BE_PATIENT]);
    }
    let mut output = Some(output);
    let mut buffer = vec![0; CHUNK];
    let mut report = Vec::new();
    let mut stopped = false;
    let mut supervisor_gone: Option<Instant> = None;
    while supervisor_gone.is_none_or(|at| output.is_some() && at.elapsed() < DRAIN) {
        if !stopped && report.is_empty() && should_stop() {
            stopped = true;
            let _ = lifeline.write_all(&[supervisor::STOP]);
        }
        let (has_output, has_report) =
            wait(output.as_ref(), supervisor_gone.is_none().then_some(&reports))?;
        if has_output && let Some(pipe) = &mut output {
            match pipe.read(&mut buffer)? {
                0 => output = None,
                length => sink(&buffer[..length]),
            }
        }
        if has_report {
            match reports.read(&mut buffer) {
                Ok(0) | Err(_) => supervisor_gone = Some(Instant::now()),
                Ok(length) => report.extend_from_slice(&buffer[..length]),
            }
        }
    }
    handle.wait()?;
    Ok(match serde_json::from_slice(&report) {
        _ if stopped => Ending::Stopped,
        Ok(Report::Exited(code)) => Ending::Exited(code),
        Ok(Report::Killed(signal)) => Ending::Killed(signal),
        Ok(Report::NotStarted(cause)) => Ending::NotStarted(cause),
        Err(_) => Ending::Unseen,
    })
}

/// These are pipes and not sockets, since a sandbox without network may deny `send` on any socket.
struct Supervised {
    handle: duct::Handle,
    lifeline: PipeWriter,
    reports: PipeReader,
    /// This pipe is our own: duct's readers would block for as long as any daemon holds it.
    output: PipeReader,
}

fn start(launch: &Launch) -> io::Result<Supervised> {
    let (output, writer) = io::pipe()?;
    #[cfg(target_os = "linux")]
    let _ = rustix::pipe::fcntl_setpipe_size(&output, 4 * CHUNK);
    let ((lifeline_end, lifeline), (reports, reports_end)) = (io::pipe()?, io::pipe()?);
    let arguments =
        std::iter::once(OsString::from(supervisor::SUPERVISE)).chain(launch.argv.iter().cloned());
    let (env, channel) = (launch.env.clone(), launch.channel.clone());
    let command = duct::cmd(supervisor::program()?, arguments)
        .dir(&launch.cwd)
        .stdin_file(lifeline_end)
        .stderr_file(reports_end)
        .stdout_file(writer)
        .unchecked()
        .before_spawn(move |command| {
            command.envs(env.iter().cloned());
            // SAFETY: `setsid` is async-signal-safe. A session of its own keeps the supervisor alive
            // when harness's group is killed, and keeps the command off the terminal.
            unsafe { command.pre_exec(|| Ok(rustix::process::setsid().map(drop)?)) };
            if let Some(ends) = channel.clone() {
                // SAFETY: this runs between `fork` and `exec`, and is async-signal-safe.
                unsafe { command.pre_exec(move || ends.move_into_place()) };
            }
            Ok(())
        });
    Ok(Supervised { handle: scrubbed(&command).start()?, lifeline, reports, output })
}

/// Waits one tick at most, and says which of the two can be read.
fn wait(output: Option<&PipeReader>, reports: Option<&PipeReader>) -> io::Result<(bool, bool)> {
    let pipes = output.into_iter().chain(reports);
    let mut watched: Vec<PollFd> = pipes.map(|pipe| PollFd::new(pipe, PollFlags::IN)).collect();
    match poll(&mut watched, Some(&Timespec { tv_sec: 0, tv_nsec: TICK.as_nanos() as _ })) {
        Ok(_) => {}
        Err(rustix::io::Errno::INTR) => return Ok((false, false)),
        Err(cause) => return Err(cause.into()),
    }
    let ready = |entry: Option<&PollFd>| entry.is_some_and(|entry| !entry.revents().is_empty());
    Ok((output.is_some() && ready(watched.first()), reports.is_some() && ready(watched.last())))
}
