//! Starts a command's supervisor, and reads the command's output and the supervisor's reports.

use std::{
    ffi::OsString,
    io::{self, PipeReader, PipeWriter, Read},
    os::unix::process::CommandExt,
    path::PathBuf,
    sync::Arc,
    time::{Duration, Instant},
};

use rustix::event::{PollFd, PollFlags, Timespec, poll};

use super::{
    channel::ChildEnds,
    environment::scrubbed,
    interrupt::TICK,
    pause,
    protocol::{self, Order, Report, Terms},
    supervisor,
};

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

/// These are pipes and not sockets, since a sandbox without network may deny `send` on any socket.
pub(super) struct Supervised {
    handle: duct::Handle,
    lifeline: Arc<PipeWriter>,
    reports: PipeReader,
    /// This pipe is our own: duct's readers would block for as long as any daemon holds it.
    output: Option<PipeReader>,
    ending: Option<Ending>,
    /// It has names once the command has ended and left these programs running.
    pub left: Option<Vec<String>>,
}

impl Supervised {
    pub fn start(launch: &Launch, terms: Terms) -> io::Result<Self> {
        tracing::debug!(argv = ?launch.argv, cwd = %launch.cwd.display(), "starting");
        let (output, writer) = io::pipe()?;
        #[cfg(target_os = "linux")]
        let _ = rustix::pipe::fcntl_setpipe_size(&output, 4 * CHUNK);
        let ((lifeline_end, lifeline), (reports, reports_end)) = (io::pipe()?, io::pipe()?);
        protocol::send(&lifeline, &terms)?;
        let lifeline = Arc::new(lifeline);
        pause::enlist(&lifeline);
        let arguments =
            std::iter::once(OsString::from(protocol::SUPERVISE)).chain(launch.argv.iter().cloned());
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
        let handle = scrubbed(&command).start()?;
        Ok(Self { handle, lifeline, reports, output: Some(output), ending: None, left: None })
    }

    /// Hands `sink` the output, until all processes are gone or only leftovers remain. For those it
    /// can be called again.
    pub fn pump(
        &mut self,
        should_stop: &dyn Fn() -> bool,
        sink: &mut dyn FnMut(&[u8]),
    ) -> io::Result<Ending> {
        let (mut buffer, mut unread) = (vec![0; CHUNK], Vec::new());
        let (mut is_stopping, mut supervisor_gone) = (false, None::<Instant>);
        self.left = None;
        while self.left.is_none()
            && supervisor_gone.is_none_or(|at| self.output.is_some() && at.elapsed() < DRAIN)
        {
            if !is_stopping && should_stop() {
                is_stopping = true;
                self.ending.get_or_insert(Ending::Stopped);
                let _ = protocol::send(&*self.lifeline, &Order::Stop);
            }
            let reports = supervisor_gone.is_none().then_some(&self.reports);
            let (has_output, has_report) = wait(self.output.as_ref(), reports)?;
            if has_output && let Some(pipe) = &mut self.output {
                match pipe.read(&mut buffer)? {
                    0 => self.output = None,
                    length => sink(&buffer[..length]),
                }
            }
            if has_report {
                match self.reports.read(&mut buffer) {
                    Ok(0) | Err(_) => supervisor_gone = Some(Instant::now()),
                    Ok(length) => unread.extend_from_slice(&buffer[..length]),
                }
                self.take_reports(&mut unread);
            }
        }
        self.drain(sink)?;
        if self.left.is_none() {
            self.handle.wait()?;
        }
        Ok(self.ending.clone().unwrap_or(Ending::Unseen))
    }

    fn take_reports(&mut self, unread: &mut Vec<u8>) {
        while let Some(end) = memchr::memchr(b'\n', unread) {
            let ending = match serde_json::from_slice(unread.drain(..=end).as_slice()) {
                Ok(Report::Exited(code)) => Ending::Exited(code),
                Ok(Report::Killed(signal)) => Ending::Killed(signal),
                Ok(Report::NotStarted(cause)) => Ending::NotStarted(cause),
                Ok(Report::TimedOut) => Ending::Stopped,
                Ok(Report::Left(programs)) => {
                    self.left = Some(programs);
                    continue;
                }
                Err(_) => continue,
            };
            self.ending.get_or_insert(ending);
        }
    }

    /// Reads what the pipe holds now, however late that is, and nothing that a daemon adds.
    fn drain(&mut self, sink: &mut dyn FnMut(&[u8])) -> io::Result<()> {
        let (Some(pipe), mut rest) = (&self.output, Vec::new()) else { return Ok(()) };
        if pipe.take(rustix::io::ioctl_fionread(pipe)?).read_to_end(&mut rest)? > 0 {
            sink(&rest);
        }
        Ok(())
    }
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
