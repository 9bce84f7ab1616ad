//! Passes Ctrl-Z on to the children, and notices when harness itself stood still.

use std::{
    io::{self, PipeWriter},
    sync::{
        Arc, LazyLock, Mutex, MutexGuard, PoisonError, Weak,
        atomic::{AtomicUsize, Ordering},
    },
    thread,
    time::Duration,
};

use super::protocol::{self, Order};

const BEAT: Duration = Duration::from_millis(25);
/// Beats that lie this far apart show a pause, if harness was also told to continue.
const SHORTEST_PAUSE: Duration = Duration::from_millis(150);
/// No signal follows a machine's sleep, and no mere load holds a thread up for this long.
const SHORTEST_SLEEP: Duration = Duration::from_secs(10);

/// The signal to stop or to continue that came last and has not been seen, or zero.
static LATEST_SIGNAL: LazyLock<Arc<AtomicUsize>> = LazyLock::new(Arc::default);
/// There is none while nothing beats.
static HISTORY: Mutex<Option<History>> = Mutex::new(None);
static LIFELINES: Mutex<Vec<Weak<PipeWriter>>> = Mutex::new(Vec::new());

#[derive(Clone, Copy, Default)]
struct History {
    /// When it was last brought up to date.
    now: Duration,
    /// The sum of all gaps between beats that were long enough for a pause.
    lost: Duration,
    continuations: u64,
    sleeps: u64,
}

/// Measures how long something ran, and whether harness was paused meanwhile.
#[derive(Clone, Copy)]
pub struct Stopwatch(History);

impl Stopwatch {
    pub fn start() -> Self {
        Self(observe())
    }

    pub fn was_paused(&self) -> bool {
        self.saw_pause(&observe())
    }

    /// Pauses do not count.
    pub fn elapsed(&self) -> Duration {
        let present = observe();
        let paused =
            if self.saw_pause(&present) { present.lost - self.0.lost } else { Duration::ZERO };
        present.now.saturating_sub(self.0.now + paused)
    }

    fn saw_pause(&self, present: &History) -> bool {
        present.sleeps > self.0.sleeps
            || present.continuations > self.0.continuations && present.lost > self.0.lost
    }
}

/// Starts the beat, once.
pub(super) fn listen(catches_ctrl_z: bool) -> io::Result<()> {
    let mut history = locked(&HISTORY);
    if history.is_none() {
        thread::Builder::new().spawn(beat)?;
        *history = Some(History { now: now(), ..History::default() });
        for number in [libc::SIGCONT].into_iter().chain(catches_ctrl_z.then_some(libc::SIGTSTP)) {
            signal_hook::flag::register_usize(number, LATEST_SIGNAL.clone(), number as usize)?;
        }
    }
    Ok(())
}

/// From now on its supervisor hears of each Ctrl-Z.
pub(super) fn enlist(lifeline: &Arc<PipeWriter>) {
    let mut lifelines = locked(&LIFELINES);
    lifelines.retain(|it| it.strong_count() > 0);
    lifelines.push(Arc::downgrade(lifeline));
}

fn beat() {
    let is_asked_to_stop = || LATEST_SIGNAL.load(Ordering::SeqCst) == libc::SIGTSTP as usize;
    loop {
        thread::sleep(BEAT);
        if is_asked_to_stop() {
            // While this is held, no child can start unpaused.
            let lifelines = locked(&LIFELINES);
            let tell = |order| {
                for lifeline in lifelines.iter().filter_map(Weak::upgrade) {
                    let _ = protocol::send(&*lifeline, &order);
                }
            };
            tell(Order::Pause);
            // The signal to continue may have come already, and would not come again.
            if take_signal(libc::SIGTSTP) {
                let _ = signal_hook::low_level::raise(libc::SIGSTOP);
            }
            tell(Order::Resume);
        }
        observe();
    }
}

fn take_signal(number: i32) -> bool {
    LATEST_SIGNAL.compare_exchange(number as usize, 0, Ordering::SeqCst, Ordering::SeqCst).is_ok()
}

fn observe() -> History {
    let (mut history, now) = (locked(&HISTORY), now());
    let Some(history) = history.as_mut() else { return History { now, ..History::default() } };
    let gap = now.saturating_sub(std::mem::replace(&mut history.now, now));
    history.lost += if gap >= SHORTEST_PAUSE { gap } else { Duration::ZERO };
    history.sleeps += u64::from(gap >= SHORTEST_SLEEP);
    history.continuations += u64::from(take_signal(libc::SIGCONT));
    *history
}

/// Unlike `Instant`, this clock goes on while the machine sleeps.
fn now() -> Duration {
    #[cfg(target_os = "linux")]
    const CLOCK: libc::clockid_t = libc::CLOCK_BOOTTIME;
    #[cfg(not(target_os = "linux"))]
    const CLOCK: libc::clockid_t = libc::CLOCK_MONOTONIC;
    // SAFETY: a zeroed `timespec` is valid, and the call only writes to it.
    let time = unsafe {
        let mut time: libc::timespec = std::mem::zeroed();
        libc::clock_gettime(CLOCK, &mut time);
        time
    };
    Duration::new(time.tv_sec.max(0) as u64, time.tv_nsec as u32)
}

fn locked<T>(value: &Mutex<T>) -> MutexGuard<'_, T> {
    value.lock().unwrap_or_else(PoisonError::into_inner)
}
