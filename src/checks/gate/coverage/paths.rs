//! Finds the project's files behind the names in a report. A name that could mean two means none.

use std::{
    cell::OnceCell,
    cmp::Ordering,
    collections::HashMap,
    ffi::{OsStr, OsString},
    path::{Path, PathBuf},
};

use itertools::Itertools;

use super::table::Naming;
use crate::{checks::gate::reports::NEVER_SEARCHED, sys::fs};

const LARGEST_GO_MOD: u64 = 1 << 20;
/// So many names are enough to tell where a report's paths start.
const SAMPLE: usize = 200;

pub struct ProjectFiles {
    root: PathBuf,
    cwd: PathBuf,
    /// Namesakes are sorted from the end of their paths, so those that end alike are neighbours.
    by_name: OnceCell<HashMap<OsString, Vec<PathBuf>>>,
    /// Each module's path with a slash after it, and its folder.
    go_modules: OnceCell<Vec<(String, PathBuf)>>,
}

impl ProjectFiles {
    pub fn new(root: &Path, cwd: &Path) -> Self {
        let real = |path: PathBuf| path.canonicalize().unwrap_or(path);
        let (root, cwd) = (real(root.into()), real(cwd.into()));
        Self { root, cwd, by_name: OnceCell::new(), go_modules: OnceCell::new() }
    }

    /// Gives a path from the root for each name that is a file of the project.
    pub fn resolve(
        &self,
        names: &[&String],
        naming: &Naming,
        report: &Path,
    ) -> Vec<Option<String>> {
        let sources = if let Naming::Paths(sources) = naming { &sources[..] } else { &[] };
        let spellings = |name: &str| match sources {
            [] => vec![PathBuf::from(name)],
            _ => sources.iter().map(|source| Path::new(source).join(name)).collect(),
        };
        let sample = names.iter().step_by(names.len() / SAMPLE + 1).flat_map(|it| spellings(it));
        let start = self.start_of(&sample.take(SAMPLE * 10).collect_vec(), report);
        let by_path = |name: &str| {
            let places = spellings(name).into_iter().map(|path| start.locate(&path));
            let mut files = places.filter(|path| path.is_file()).unique().peekable();
            match files.peek() {
                Some(_) => files.exactly_one().ok(),
                None => self.ending_in(name).exactly_one().ok().cloned(),
            }
        };
        let file = |name: &&String| {
            let path = match naming {
                Naming::Paths(_) => by_path(name),
                Naming::GoImports => self.of_import(name, report).or_else(|| by_path(name)),
                Naming::JavaPackages => nearest(self.ending_in(name).cloned(), report),
            };
            Some(path?.canonicalize().ok()?.strip_prefix(&self.root).ok()?.to_str()?.to_owned())
        };
        names.iter().map(file).collect()
    }

    /// A command may change folder or run in a container, so the start that fits most paths wins.
    fn start_of(&self, paths: &[PathBuf], report: &Path) -> Start {
        let above = report.ancestors().skip(1).filter(|folder| folder.starts_with(&self.root));
        let (near, far): (Vec<_>, Vec<_>) = above.partition(|it| it.starts_with(&self.cwd));
        let folders = near.into_iter().chain([&*self.cwd]).chain(far).chain([&*self.root]);
        // A path that exists here is what it says, even when that is another checkout.
        let foreign = paths.iter().filter(|path| path.is_absolute() && !path.exists());
        let mounts = foreign.flat_map(|path| path.ancestors().skip(1)).counts();
        let mounts = mounts.into_iter().sorted_by_key(|(path, count)| (usize::MAX - count, *path));
        let mounts = [None].into_iter().chain(mounts.take(16).map(|(path, _)| Some(path)));
        let starts =
            mounts.cartesian_product(folders.unique().collect_vec()).map(|(mount, folder)| Start {
                mount: mount.map(Path::to_owned),
                folder: folder.to_owned(),
            });
        let misses = |start: &Start| paths.iter().filter(|it| !start.locate(it).is_file()).count();
        starts.min_by_key(misses).unwrap_or_default()
    }

    fn of_import(&self, name: &str, report: &Path) -> Option<PathBuf> {
        let module = |file: &PathBuf| {
            let text = String::from_utf8(fs::read_limited(file, LARGEST_GO_MOD).ok()?).ok()?;
            let line = text.lines().find_map(|line| line.trim().strip_prefix("module"))?;
            let path = line.split_whitespace().next()?.trim_matches('"');
            Some((format!("{path}/"), file.parent()?.to_owned()))
        };
        let modules =
            self.go_modules.get_or_init(|| self.ending_in("go.mod").filter_map(module).collect());
        let places =
            modules.iter().filter_map(|(path, it)| Some(it.join(name.strip_prefix(path)?)));
        nearest(places.filter(|path| path.is_file()), report)
    }

    fn ending_in(&self, name: &str) -> impl Iterator<Item = &PathBuf> {
        let by_name = self.by_name.get_or_init(|| {
            let walk = ignore::WalkBuilder::new(&self.root)
                .hidden(false)
                .parents(false)
                .require_git(false)
                .filter_entry(|entry| !NEVER_SEARCHED.iter().any(|it| entry.file_name() == *it))
                .build();
            let files = walk.flatten().map(|it| (it.file_name().to_owned(), it.into_path()));
            let mut by_name = files.into_group_map();
            by_name.values_mut().for_each(|paths| paths.sort_by(|a, b| from_the_end(a, b)));
            by_name
        });
        let name = Path::new(name);
        let namesakes = by_name.get(name.file_name().unwrap_or(OsStr::new("")));
        let namesakes = namesakes.map_or(&[][..], Vec::as_slice);
        let first = namesakes.partition_point(|path| from_the_end(path, name).is_lt());
        namesakes[first..].iter().take_while(move |path| path.ends_with(name))
    }
}

fn from_the_end(a: &Path, b: &Path) -> Ordering {
    a.components().rev().cmp(b.components().rev())
}

/// Where a report's paths start: relative ones at `folder`, which a container knew as `mount`.
#[derive(Default)]
struct Start {
    folder: PathBuf,
    mount: Option<PathBuf>,
}

impl Start {
    fn locate(&self, path: &Path) -> PathBuf {
        let mounted = self.mount.as_ref().and_then(|mount| path.strip_prefix(mount).ok());
        self.folder.join(mounted.filter(|_| !path.exists()).unwrap_or(path))
    }
}

/// Of namesakes in several modules, a report means the one in its own.
fn nearest(files: impl Iterator<Item = PathBuf>, report: &Path) -> Option<PathBuf> {
    let shared = |file: &PathBuf| file.iter().zip(report).take_while(|(a, b)| a == b).count();
    files.max_set_by_key(shared).into_iter().exactly_one().ok()
}
