//! Builds and removes trees of files that need not survive a power cut.

use std::{
    fs::{self, DirBuilder, File, OpenOptions, Permissions},
    io,
    os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt, PermissionsExt},
    path::{Path, PathBuf},
};

use super::{fs::is_absent, stat::Stat};

/// Gives the places for a user's large files that can be made again, the best first.
pub fn cache_places(name: &str) -> Vec<PathBuf> {
    let variable = |name| std::env::var_os(name).map(PathBuf::from).filter(|it| it.is_absolute());
    let below_home = if cfg!(target_os = "macos") { "Library/Caches" } else { ".cache" };
    let cache = variable("XDG_CACHE_HOME").or_else(|| Some(variable("HOME")?.join(below_home)));
    let own = format!("{name}-{}", rustix::process::geteuid().as_raw());
    let temporary = [variable("TMPDIR"), Some("/tmp".into())].into_iter().flatten();
    cache.map(|it| it.join(name)).into_iter().chain(temporary.map(|it| it.join(&own))).collect()
}

/// Creates a folder that only this user can enter. One that is a link or another's is an error.
pub fn create_private(folder: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
    let stat = folder.symlink_metadata()?;
    if !stat.is_dir() || stat.uid() != rustix::process::geteuid().as_raw() {
        return Err(io::Error::new(io::ErrorKind::PermissionDenied, "it is not this user's"));
    }
    match stat.mode() & 0o777 {
        0o700 => Ok(()),
        _ => fs::set_permissions(folder, Permissions::from_mode(0o700)),
    }
}

/// Fails where anything has this name, so it never writes through a link.
pub fn create_file(path: &Path, is_executable: bool) -> io::Result<File> {
    let mode = if is_executable { 0o777 } else { 0o666 };
    OpenOptions::new().write(true).create_new(true).mode(mode).open(path)
}

pub fn link(target: &Path, path: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(target, path)
}

/// Does not follow a link.
pub fn stat(path: &Path) -> io::Result<Stat> {
    Ok(rustix::fs::lstat(path)?.into())
}

/// Gives the owner back the right to list and change a folder.
pub fn unlock(folder: &Path) -> io::Result<()> {
    let stat = folder.symlink_metadata()?;
    match stat.is_dir() && stat.mode() & 0o700 != 0o700 {
        true => fs::set_permissions(folder, Permissions::from_mode(stat.mode() | 0o700)),
        false => Ok(()),
    }
}

/// Removes a file, a link or a whole folder, also a read-only one. It follows no link.
pub fn remove(path: &Path) -> io::Result<()> {
    match path.symlink_metadata() {
        Err(error) if is_absent(&error) => Ok(()),
        Ok(stat) if stat.is_dir() => fs::remove_dir_all(path).or_else(|_| {
            unlock(path)?;
            fs::read_dir(path)?.try_for_each(|entry| remove(&entry?.path()))?;
            fs::remove_dir(path)
        }),
        _ => fs::remove_file(path),
    }
}

/// Gives the bytes on disk at and below a path. A file with several names counts once.
pub fn size(path: &Path) -> u64 {
    match path.symlink_metadata() {
        Ok(stat) if stat.is_dir() => entries(path).map(|entry| size(&entry.path())).sum(),
        Ok(stat) => stat.blocks() * 512 / stat.nlink().max(1),
        Err(_) => 0,
    }
}

/// Lists a folder, which has no entries if it can't be read.
pub fn entries(folder: &Path) -> impl Iterator<Item = fs::DirEntry> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten()
}
