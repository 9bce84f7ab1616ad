//! Where copies live, and the bound on what is kept. Each project has a slot, with a lock.

use std::{
    fs,
    path::{Path, PathBuf},
    time::{Duration, SystemTime},
};

use crate::{
    model::{ErrorCode, IoContext, Result},
    sys::{folders, fs::Lock},
};

/// The build caches of all projects together keep at most this much.
const KEPT_BYTES: u64 = 8 << 30;
const KEPT_FOR: Duration = Duration::from_secs(14 * 24 * 3600);
const LOCK_WAIT: Duration = Duration::from_secs(120);

const LOCK: &str = "lock";
const TREE: &str = "tree";
const TEMPORARY: &str = "tmp";
const CACHE: &str = "cache";
/// It holds the cache's size, and dates its last use. A slot in use has none.
const SIZE: &str = "size";

#[derive(Clone)]
pub(super) struct Store {
    pub folder: PathBuf,
    pub kept_bytes: u64,
}

impl Store {
    fn places() -> impl Iterator<Item = PathBuf> {
        folders::cache_places("harness").into_iter()
    }

    fn at(place: &Path) -> Result<Self> {
        let folder = place.join("copies");
        folders::create_private(place).at("create", place)?;
        folders::create_private(&folder).at("create", &folder)?;
        // A sandbox may deny writes in a folder that exists.
        Lock::try_acquire(&folder.join(LOCK))?;
        Ok(Self { folder: folder.canonicalize().at("find", &folder)?, kept_bytes: KEPT_BYTES })
    }

    /// Gives the first store that can be written and is not in the checkout.
    pub fn outside(top: &Path) -> Result<Self> {
        let is_outside = |place: &PathBuf| {
            let real = place.ancestors().find_map(|it| it.canonicalize().ok());
            real.is_some_and(|real| !real.starts_with(top))
        };
        let mut first = None;
        for place in Self::places().filter(is_outside) {
            match Self::at(&place) {
                Ok(store) => return Ok(store),
                Err(error) => first = first.or(Some(error)),
            }
        }
        let message = "no folder outside the checkout can be written, and a copy needs one";
        let hint = "set XDG_CACHE_HOME or TMPDIR to such a folder";
        Err(match first {
            Some(it) => ErrorCode::Io
                .error(format!("{message}: {}", it.message), format!("{hint}, or {}", it.hint)),
            None => ErrorCode::Io.error(message, hint),
        })
    }

    pub fn existing() -> Vec<Self> {
        let used = Self::places().filter(|place| place.join("copies").is_dir());
        used.filter_map(|place| Self::at(&place).ok()).collect()
    }

    fn slot_of(&self, root: &Path) -> PathBuf {
        self.folder.join(&blake3::hash(root.as_os_str().as_encoded_bytes()).to_hex()[..12])
    }

    /// Slots are made and removed only under this lock, so none loses its lock file while in use.
    fn lock(&self) -> Result<Lock> {
        Lock::acquire(&self.folder.join(LOCK), LOCK_WAIT, |_| Ok(()))?
            .ok_or_else(|| busy(&self.folder))
    }

    pub fn take(&self, root: &Path) -> Result<Slot> {
        let (_store, folder) = (self.lock()?, self.slot_of(root));
        self.sweep();
        fs::create_dir_all(&folder).at("create", &folder)?;
        let lock = Lock::try_acquire(&folder.join(LOCK))?.ok_or_else(|| busy(&folder))?;
        let slot = Slot { store: self.clone(), folder, lock: Some(lock) };
        folders::remove(&slot.folder.join(SIZE)).at("clear", &slot.folder)?;
        for folder in [slot.temporary(), slot.cache()] {
            fs::create_dir_all(&folder).at("create", &folder)?;
        }
        Ok(slot)
    }

    pub fn clear(&self, root: &Path) -> Result<u64> {
        let (_store, own) = (self.lock()?, self.slot_of(root));
        let sizes = self.idle().map(|slot| (folders::size(&slot), slot)).collect::<Vec<_>>();
        if sizes.iter().any(|(_, slot)| *slot == own) {
            folders::remove(&own).at("remove", &own)?;
        }
        self.sweep();
        Ok(sizes.iter().map(|(size, slot)| size.saturating_sub(folders::size(slot))).sum())
    }

    /// It never waits: whoever holds the store's lock is sweeping already.
    pub fn sweep_if_free(&self) {
        if let Ok(Some(_store)) = Lock::try_acquire(&self.folder.join(LOCK)) {
            self.sweep();
        }
    }

    fn idle(&self) -> impl Iterator<Item = PathBuf> {
        let slots = folders::entries(&self.folder).map(|entry| entry.path());
        slots.filter(|slot| slot.is_dir() && !Lock::is_held(&slot.join(LOCK)))
    }

    /// Clears the copies that nobody uses, and then the caches that are past the bound, oldest first.
    fn sweep(&self) {
        let usage = |slot: &Path| {
            let size = fs::read_to_string(slot.join(SIZE)).ok()?.parse::<u64>().ok()?;
            Some((slot.join(SIZE).metadata().ok()?.modified().ok()?, size))
        };
        let used = |slot: PathBuf| {
            (usage(&slot).unwrap_or_else(|| (SystemTime::now(), settle(&slot))), slot)
        };
        let mut slots = Vec::from_iter(self.idle().map(used));
        slots.sort();
        let mut room = self.kept_bytes;
        for ((used, size), slot) in slots.into_iter().rev() {
            if size == 0 || size > room || used.elapsed().is_ok_and(|age| age > KEPT_FOR) {
                // Without its size, a slot that is only half removed is taken up again.
                let _ = folders::remove(&slot.join(SIZE)).and_then(|()| folders::remove(&slot));
            } else {
                room -= size;
            }
        }
    }
}

/// Removes a slot's copy, and notes and gives the size of its cache.
fn settle(slot: &Path) -> u64 {
    let removed = [TREE, TEMPORARY].iter().try_for_each(|it| folders::remove(&slot.join(it)));
    let size = folders::size(&slot.join(CACHE));
    if let Err(error) = removed.and_then(|()| fs::write(slot.join(SIZE), size.to_string())) {
        tracing::debug!(%error, slot = %slot.display(), "cannot clear a scratch copy");
    }
    size
}

fn busy(folder: &Path) -> crate::model::Error {
    let message = format!("another harness is using {}", folder.display());
    ErrorCode::Io.error(message, "wait for it to end, then try again")
}

pub(super) struct Slot {
    store: Store,
    folder: PathBuf,
    lock: Option<Lock>,
}

impl Slot {
    pub fn tree(&self) -> PathBuf {
        self.folder.join(TREE)
    }

    pub fn temporary(&self) -> PathBuf {
        self.folder.join(TEMPORARY)
    }

    pub fn cache(&self) -> PathBuf {
        self.folder.join(CACHE)
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        settle(&self.folder);
        self.lock = None;
        self.store.sweep_if_free();
    }
}
