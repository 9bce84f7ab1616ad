//! Makes a folder on disk match a plan, and touches only what differs.

use std::{
    collections::HashMap,
    fs,
    io::{self, Read, Write},
    path::{Path, PathBuf},
    sync::Mutex,
    time::SystemTime,
};

use rayon::prelude::*;

use super::plan::{self, Folder, Node};
use crate::{
    model::{Error, IoContext, Result},
    sys::{
        folders,
        fs::{is_absent, open_regular},
        stat::{FileKind, Stat},
    },
};

/// What each file was made from, and its stat right afterwards.
pub(super) type Placed = HashMap<PathBuf, (Source, Stat)>;

#[derive(PartialEq)]
pub(super) enum Source {
    Hashed(FileKind, [u8; 32]),
    File(Stat),
}

/// This many entries of a folder are worth a thread.
const BATCH: usize = 32;

pub(super) fn apply(plan: &Folder, path: &Path, before: &Placed) -> Result<Placed> {
    let writer = Writer { before, after: Mutex::default() };
    writer.folder(plan, path, path.symlink_metadata().is_ok())?;
    Ok(writer.after.into_inner().unwrap_or_default())
}

struct Writer<'a> {
    before: &'a Placed,
    after: Mutex<Placed>,
}

impl Writer<'_> {
    fn folder(&self, plan: &Folder, path: &Path, may_exist: bool) -> Result<()> {
        let exists = may_exist && path.symlink_metadata().is_ok_and(|stat| stat.is_dir());
        if exists {
            folders::unlock(path).at("open", path)?;
            for entry in fs::read_dir(path).at("list", path)? {
                let entry = entry.at("list", path)?;
                if !plan.has(entry.file_name()) {
                    clear(&entry.path(), true)?;
                }
            }
        } else {
            clear(path, may_exist)?;
            fs::create_dir(path).at("create", path)?;
        }
        let entries = Vec::from_iter(&plan.0);
        let entries = entries.par_iter().with_min_len(BATCH);
        entries.try_for_each(|(name, node)| self.node(node, &path.join(name), exists))
    }

    fn node(&self, node: &Node, path: &Path, may_exist: bool) -> Result<()> {
        match node {
            Node::Folder(inner) => self.folder(inner, path, may_exist),
            Node::Link(target) if may_exist && path.read_link().is_ok_and(|it| it == *target) => {
                Ok(())
            }
            Node::Link(target) => {
                clear(path, may_exist)?;
                folders::link(target, path).at("create", path)
            }
            Node::Bytes(kind, bytes) => {
                let source = Source::Hashed(*kind, blake3::hash(bytes).into());
                self.file(path, may_exist, source, |to| to.write_all(bytes).at("write", path))
            }
            Node::Content { from, kind, hash } => {
                self.file(path, may_exist, Source::Hashed(*kind, *hash), |to| {
                    let is_same = copy_hashing(from, to, path)? == *hash;
                    if is_same { Ok(()) } else { Err(plan::changed(from)) }
                })
            }
            Node::Copy(from) => match (Stat::of(from), open_regular(from)) {
                (Ok(stat), Ok(mut file)) => self.file(path, may_exist, Source::File(stat), |to| {
                    io::copy(&mut file, to).map(drop).at("copy", from)
                }),
                // It is not content, so it may vanish, or be a socket or another user's.
                _ => clear(path, may_exist),
            },
        }
    }

    fn file(
        &self,
        path: &Path,
        may_exist: bool,
        source: Source,
        write: impl FnOnce(&mut fs::File) -> Result<()>,
    ) -> Result<()> {
        // Where times are whole seconds, a gate's write could leave the stat as it was.
        let is_intact = |(made_from, stat): &&(Source, Stat)| {
            *made_from == source
                && stat.modified % 1_000_000_000 != 0
                && folders::stat(path).is_ok_and(|now| now == *stat)
        };
        let stat = match self.before.get(path).filter(is_intact) {
            Some((_, stat)) => *stat,
            None => {
                clear(path, may_exist)?;
                let (Source::Hashed(kind, _) | Source::File(Stat { kind, .. })) = source;
                let is_executable = kind == FileKind::Executable;
                let mut file = folders::create_file(path, is_executable).at("create", path)?;
                write(&mut file)?;
                // The kernel's own times move in ticks. This one differs from that of any later write.
                file.set_modified(SystemTime::now()).at("write", path)?;
                drop(file);
                folders::stat(path).at("read", path)?
            }
        };
        if let Ok(mut after) = self.after.lock() {
            after.insert(path.to_owned(), (source, stat));
        }
        Ok(())
    }
}

fn clear(path: &Path, may_exist: bool) -> Result<()> {
    if may_exist { folders::remove(path).at("remove", path) } else { Ok(()) }
}

fn copy_hashing(from: &Path, to: &mut fs::File, path: &Path) -> Result<[u8; 32]> {
    let unreadable = |cause: io::Error| match is_absent(&cause) || !from.is_file() {
        true => plan::changed(from),
        false => Error::io("read", from, cause),
    };
    let mut file = open_regular(from).map_err(unreadable)?;
    let (mut hasher, mut buffer) = (blake3::Hasher::new(), [0; 16 * 1024]);
    loop {
        let length = file.read(&mut buffer).map_err(unreadable)?;
        if length == 0 {
            return Ok(hasher.finalize().into());
        }
        hasher.update(&buffer[..length]);
        to.write_all(&buffer[..length]).at("write", path)?;
    }
}
