//! The files in which the present content differs from an earlier tree, with their lines.

use std::{
    cell::OnceCell,
    collections::{BTreeMap, HashMap},
};

use bstr::ByteSlice;
use itertools::Itertools;
use rayon::prelude::*;
use similar::ChangeTag;

use super::{
    line_diff::LineDiff,
    roles::{Parts, Roles},
};
use crate::{
    model::{CONFIG_FILE, CommitId, ErrorCode, Result},
    project::Project,
    sys::{fs, stat::FileKind},
    worktree::{Difference, FileVersion, Objects},
};

/// Larger files are data, and are known only by their paths. So are those past the count.
const MAX_FILE_BYTES: u64 = 1 << 20;
const MAX_FILES_READ: usize = 2000;
/// More new files than this are an import, which nobody reviews line by line.
pub const MAX_ADDED: usize = 500;

pub struct Diff {
    /// The id of the earlier tree, or of its commit.
    pub tree: String,
    pub files: Vec<ChangedFile>,
    pub roles: Roles,
    /// The change adds files in bulk, and `files` lacks the source among them.
    pub is_partial: bool,
}

pub struct ChangedFile {
    /// `path` and `name` start at the top, and `shown` at the root.
    pub path: Vec<u8>,
    pub name: String,
    pub shown: String,
    pub before: Option<FileVersion>,
    pub after: Option<FileVersion>,
    pub parts: Parts,
    /// The texts are empty for a file that is absent, or was not read.
    pub old_text: String,
    pub new_text: String,
    lines: OnceCell<ChangedLines>,
}

#[derive(Default)]
pub struct ChangedLines {
    pub added: Vec<(u32, String)>,
    pub removed: Vec<(u32, String)>,
}

impl Diff {
    /// `uncommitted` is how the content differs from `head`.
    pub fn since(
        project: &Project,
        objects: &Objects,
        tree: String,
        (head, uncommitted): (&CommitId, &[Difference]),
    ) -> Result<Self> {
        let thin = |files: &mut Vec<Difference>| leave_out_bulk(project, files);
        let (committed, mut is_partial) =
            objects.diff((&tree, head), &project.config_blobs[0], thin)?;
        let mut all: BTreeMap<_, _> =
            committed.into_iter().map(|it| (it.path.clone(), it)).collect();
        for later in uncommitted {
            all.entry(later.path.clone()).or_insert(later.clone()).after = later.after.clone();
        }
        let is_here = |it: &Difference| {
            it.before.iter().chain(&it.after).all(|it| it.kind != FileKind::Folder)
        };
        let mut differences =
            all.into_values().filter(|it| it.before != it.after && is_here(it)).collect_vec();
        let whole = differences.len();
        leave_out_bulk(project, &mut differences)?;
        is_partial |= differences.len() < whole;

        let repository = &project.worktree.repository;
        let present = |path: &[u8]| read_present(project, path);
        let old = read_old(objects, &tree, &differences[..differences.len().min(MAX_FILES_READ)])?;
        let roles = roles(project, &differences, &old)?;

        let file = |(position, Difference { path, before, after }): (usize, Difference)| {
            let name = path.to_str_lossy().into_owned();
            let is_read = after.as_ref().is_some_and(|it| it.kind != FileKind::Symlink)
                && position < MAX_FILES_READ;
            let (old, new) = (old.get(&path[..]), is_read.then(|| present(&path)).flatten());
            let parts = match (before.is_some() == old.is_some(), after.is_some() == new.is_some())
            {
                (true, true) => roles.changed(&name, old.map(Vec::as_slice), new.as_deref()),
                _ => match roles.possible(&name) {
                    Parts { source: true, .. } => Parts::SOURCE,
                    parts => parts,
                },
            };
            let (old_text, new_text) = (as_text(old.map(Vec::as_slice)), as_text(new.as_deref()));
            let shown = repository.display(&path);
            ChangedFile {
                path,
                name,
                shown,
                before,
                after,
                parts,
                old_text,
                new_text,
                lines: OnceCell::new(),
            }
        };
        let files = differences.into_iter().enumerate().map(file).collect();
        Ok(Self { tree, files, roles, is_partial })
    }

    pub fn tests(&self) -> impl Iterator<Item = &ChangedFile> {
        self.files.iter().filter(|file| file.parts.tests)
    }

    pub fn changes_setup(&self) -> bool {
        self.files.iter().any(|file| file.parts.setup)
    }

    /// Whether it could make fewer tests run, by the roles of its files.
    pub fn takes_from_tests(&self) -> bool {
        self.changes_setup() || self.tests().any(|file| file.before.is_some())
    }
}

pub(super) fn read_present(project: &Project, path: &[u8]) -> Option<Vec<u8>> {
    fs::read_limited(&project.worktree.repository.absolute(path), MAX_FILE_BYTES).ok()
}

fn roles(
    project: &Project,
    files: &[Difference],
    old: &HashMap<Vec<u8>, Vec<u8>>,
) -> Result<Roles> {
    let versions = |name: &str| {
        old.get(name.as_bytes())
            .cloned()
            .into_iter()
            .chain(read_present(project, name.as_bytes()))
            .collect()
    };
    let proof = project.config.proof.clone().unwrap_or_default();
    // What the gates name is followed only where some file could be among it.
    let gates = if files.is_empty() { &[] } else { &project.config.gates[..] };
    Roles::new(
        &project.worktree.repository.root_prefix(),
        gates,
        &proof.tests,
        &proof.setup,
        &versions,
    )
}

/// Of an import, only the tests and the set-up can make the checks demand less.
fn leave_out_bulk(project: &Project, files: &mut Vec<Difference>) -> Result<()> {
    if files.iter().filter(|it| it.before.is_none()).count() > MAX_ADDED {
        let (roles, config) = (
            roles(project, files, &HashMap::new())?,
            project.worktree.repository.root_prefix() + CONFIG_FILE,
        );
        let matters = |file: &Difference| {
            let parts = || roles.possible(&file.path.to_str_lossy());
            file.before.is_some()
                || file.path == config.as_bytes()
                || matches!(parts(), Parts::TESTS | Parts { setup: true, .. })
        };
        *files = std::mem::take(files).into_par_iter().filter(matters).collect();
    }
    Ok(())
}

/// Gives the earlier bytes of each file that is not too large.
fn read_old(
    objects: &Objects,
    tree: &str,
    differences: &[Difference],
) -> Result<HashMap<Vec<u8>, Vec<u8>>> {
    let old = differences
        .iter()
        .filter_map(|it| Some((&it.path, &*it.before.as_ref()?.blob)))
        .collect_vec();
    let sizes = objects.sizes(&old.iter().map(|(_, id)| *id).collect_vec())?;
    if let Some(((path, _), _)) = old.iter().zip(&sizes).find(|(_, size)| size.is_none()) {
        // A partial clone has the commit, so `git fetch` would bring nothing.
        let message = format!("git has not fetched its {}", path.to_str_lossy());
        return Err(ErrorCode::BadBase
            .error(message, format!("have git fetch its files: git diff --stat {tree}")));
    }
    let (paths, ids): (Vec<_>, Vec<_>) = old
        .into_iter()
        .zip(sizes)
        .filter(|(_, size)| *size <= Some(MAX_FILE_BYTES))
        .map(|(it, _)| it)
        .unzip();
    Ok(paths
        .into_iter()
        .zip(objects.blobs(&ids)?)
        .filter_map(|(path, it)| Some((path.clone(), it?)))
        .collect())
}

/// Git may store other line ends than the work tree has.
fn as_text(bytes: Option<&[u8]>) -> String {
    let bytes = bytes.filter(|bytes| !bytes.contains(&0)).unwrap_or_default();
    bytes.to_str_lossy().replace("\r\n", "\n")
}

impl ChangedFile {
    pub fn line_diff(&self) -> LineDiff<'_> {
        LineDiff::new(&self.old_text, &self.new_text)
    }

    pub fn lines(&self) -> &ChangedLines {
        self.lines.get_or_init(|| {
            let mut lines = ChangedLines::default();
            for change in self.line_diff().lines() {
                let (list, index) = match change.tag() {
                    ChangeTag::Equal => continue,
                    ChangeTag::Insert => (&mut lines.added, change.new_index()),
                    ChangeTag::Delete => (&mut lines.removed, change.old_index()),
                };
                list.push((index.unwrap_or(0) as u32 + 1, change.value().trim_end().to_owned()));
            }
            lines
        })
    }
}
