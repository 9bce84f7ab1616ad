//! Looks at the files while a check runs. Two scans can't tell a file that was written again with
//! the same bytes from one that was changed and put back.

use std::{
    collections::BTreeMap,
    io::{self, Read},
    path::PathBuf,
    sync::{
        Arc,
        mpsc::{self, Receiver, RecvTimeoutError, Sender, TryRecvError},
    },
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

use super::{
    checkout::Worktree,
    snapshot::{FileEntry, Snapshot},
};
use crate::sys::stat::{FolderCursor, Stat};

const SHORTEST_PAUSE: Duration = Duration::from_millis(2);
const LONGEST_PAUSE: Duration = Duration::from_millis(50);
/// A stat takes about 2 µs, so looking costs a few hundredths of one core in a tree of any size.
const PAUSE_PER_FILE: Duration = Duration::from_micros(60);
const MAX_STATES_PER_FILE: usize = 16;
/// Git looks this far for a NUL, to tell binary files.
const SNIFFED_BYTES: u64 = 8000;

/// Dropping it ends the looking.
pub struct Watch {
    running: Option<(Sender<()>, JoinHandle<Sightings>)>,
}

/// The other states in which files were seen, by path.
#[derive(Default)]
pub struct Sightings(BTreeMap<Vec<u8>, Vec<State>>);

enum State {
    Absent,
    Bytes { size: u64, hash: blake3::Hash },
}

/// What the latest look found in a file's place.
struct Look {
    stat: Option<Stat>,
    is_noted: bool,
}

impl Watch {
    pub fn start(worktree: &Worktree, before: Arc<Snapshot>) -> Self {
        let (top, (stop, stopped)) = (worktree.repository.top.clone(), mpsc::channel());
        Self { running: Some((stop, thread::spawn(move || look(top, &before, &stopped)))) }
    }

    pub fn stop(&mut self) -> Sightings {
        let Some((stop, thread)) = self.running.take() else { return Sightings::default() };
        drop(stop);
        thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        self.stop();
    }
}

impl Sightings {
    /// Whether a file that is now as it was had been something else in between. A file on its way to
    /// being written again is absent, and then holds the start of its bytes.
    pub(super) fn show_a_swap(&self, worktree: &Worktree, old: &FileEntry, now: &Stat) -> bool {
        self.0.get(&old.path).into_iter().flatten().any(|state| match state {
            State::Absent => (old.stat.inode, old.stat.modified) == (now.inode, now.modified),
            State::Bytes { size, hash } => {
                let mut files = FolderCursor::new(&worktree.repository.top);
                let start = hash_of(&mut files, &old.path, &Stat { size: *size, ..*now });
                start.ok() != Some(*hash)
            }
        })
    }

    fn note(&mut self, files: &mut FolderCursor, entry: &FileEntry, stat: Option<Stat>) {
        let state = match stat {
            None => State::Absent,
            // Linkers, archivers and databases fill their files in no order.
            Some(stat) if is_binary(files, &entry.path, &stat) => return,
            Some(stat) => {
                let Ok(hash) = hash_of(files, &entry.path, &stat) else { return };
                // A read that a write overtook shows bytes that the file never held.
                if hash == entry.hashes.content || files.stat(&entry.path).ok() != Some(stat) {
                    return;
                }
                State::Bytes { size: stat.size, hash }
            }
        };
        let states = self.0.entry(entry.path.clone()).or_default();
        if states.len() < MAX_STATES_PER_FILE {
            states.push(state);
        }
    }
}

fn look(top: PathBuf, before: &Snapshot, stopped: &Receiver<()>) -> Sightings {
    let (started, mut sightings) = (Instant::now(), Sightings::default());
    let mut looks: BTreeMap<&[u8], Look> = BTreeMap::new();
    let least = PAUSE_PER_FILE.saturating_mul(before.entries.len().try_into().unwrap_or(u32::MAX));
    let pause = || (started.elapsed() / 20).clamp(SHORTEST_PAUSE, LONGEST_PAUSE).max(least);
    while stopped.recv_timeout(pause()) == Err(RecvTimeoutError::Timeout) {
        let mut files = FolderCursor::new(&top);
        let goes_on = |_: &&FileEntry| stopped.try_recv() == Err(TryRecvError::Empty);
        for entry in before.entries.iter().take_while(goes_on) {
            let stat = files.stat(&entry.path).ok();
            match looks.get_mut(&entry.path[..]) {
                _ if stat == Some(entry.stat) => {}
                // Only a state that lasts is read, since its writer may still be at work.
                Some(look) if look.stat == stat => {
                    if !std::mem::replace(&mut look.is_noted, true) {
                        sightings.note(&mut files, entry, stat);
                    }
                }
                _ => _ = looks.insert(&entry.path, Look { stat, is_noted: false }),
            }
        }
    }
    sightings
}

/// Hashes as many bytes as `stat` says.
fn hash_of(files: &mut FolderCursor, path: &[u8], stat: &Stat) -> io::Result<blake3::Hash> {
    let bytes = files.open(path, stat.kind)?.take(stat.size);
    Ok(blake3::Hasher::new().update_reader(bytes)?.finalize())
}

fn is_binary(files: &mut FolderCursor, path: &[u8], stat: &Stat) -> bool {
    let mut start = Vec::new();
    let file = files.open(path, stat.kind);
    file.and_then(|file| file.take(SNIFFED_BYTES).read_to_end(&mut start)).is_ok()
        && start.contains(&0)
}
