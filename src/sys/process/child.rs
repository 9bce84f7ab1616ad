//! Runs a command under a supervisor: to its end, or in the background.

use std::{
    io,
    sync::{
        Arc, OnceLock,
        atomic::{AtomicBool, Ordering},
    },
    thread::{self, JoinHandle},
    time::Duration,
};

use super::{
    interrupt::Interrupt,
    protocol::{Grace, Terms},
    supervised::{Ending, Launch, Supervised},
};
use crate::model::{Error, ErrorCode, Result};

/// Blocks until the command has ended, handing `sink` the output as it comes. What it leaves running
/// joins `leftovers`. A signal to harness ends the command and is returned as the error.
pub fn run(
    launch: &Launch,
    limit: Duration,
    interrupt: &Interrupt,
    leftovers: &mut Leftovers,
    sink: &mut dyn FnMut(&[u8]),
) -> Result<Ending> {
    let failed = |cause| cannot_start(launch, cause);
    let mut child = Supervised::start(launch, Terms::Within(limit)).map_err(failed)?;
    let ending = child.pump(&|| interrupt.check().is_err(), sink).map_err(failed)?;
    if let Some(programs) = child.left.take() {
        // Their output is still read, so that writing it neither blocks nor ends them.
        let kept = Background::of(move |should_stop| child.pump(should_stop, &mut |_| {}));
        leftovers.0.push((programs, kept));
    }
    interrupt.check().map(|()| ending)
}

/// The processes that outlived their commands. Dropping it ends them, and waits for that.
#[derive(Default)]
pub struct Leftovers(Vec<(Vec<String>, Background)>);

impl Leftovers {
    pub fn is_empty(&self) -> bool {
        self.0.iter().all(|(_, kept)| kept.ending().is_some())
    }

    /// Names those that still run, as far as the system tells.
    pub fn programs(&self) -> Vec<String> {
        let running = self.0.iter().filter(|(_, kept)| kept.ending().is_none());
        let named = |(programs, _): &(Vec<String>, _)| match &programs[..] {
            [] => vec!["a process".to_owned()],
            _ => programs.clone(),
        };
        running.flat_map(named).collect()
    }

    pub fn append(&mut self, mut more: Self) {
        self.0.append(&mut more.0);
    }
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
        Self::of(move |should_stop| {
            Supervised::start(&launch, Terms::UntilStopped(grace))?.pump(should_stop, &mut sink)
        })
    }

    fn of(pump: impl FnOnce(&dyn Fn() -> bool) -> io::Result<Ending> + Send + 'static) -> Self {
        let stop = Arc::new(AtomicBool::new(false));
        let ending = Arc::new(OnceLock::new());
        let thread = thread::spawn({
            let (stop, ending) = (stop.clone(), ending.clone());
            move || {
                let result = pump(&|| stop.load(Ordering::Relaxed));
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
