//! A `.git` of the copy's own: the checkout's HEAD, index, refs and settings, with borrowed objects.

use std::path::Path;

use bstr::ByteSlice;

use super::plan::{Folder, Node, Origin, Replacement};
use crate::{
    model::Result,
    sys::{folders, fs::path_from_bytes, joined, stat::FileKind},
    worktree::{
        checkout::Worktree,
        git::{Git, records},
        git_folders::GitFolders,
        hashing::ObjectFormat,
        repository::GitHead,
    },
};

const SHARED: [&str; 6] =
    ["packed-refs", "refs", "reftable", "shallow", "info/exclude", "info/attributes"];

pub(super) fn add(top: &mut Folder, origin: &Origin) {
    let Some(theirs) = GitFolders::of(&origin.top) else { return };
    let git = top.create(Path::new(".git"));
    git.create(Path::new("refs"));
    for name in SHARED {
        copy(git, &theirs.common, Path::new(name));
    }
    for name in folders::entries(&theirs.own).map(|entry| entry.file_name()) {
        if name == "HEAD" || name == "index" || name.as_encoded_bytes().starts_with(b"sharedindex.")
        {
            copy(git, &theirs.own, Path::new(&name));
        }
    }
    let objects = quoted(&theirs.common.join("objects"));
    git.insert("objects/info/alternates", Node::Bytes(FileKind::File, objects));
    // The last value of a setting wins.
    let own = b"\n[gc]\nauto = 0\n[maintenance]\nauto = false\n\
                [core]\nbare = false\nfsmonitor = false\nworktree = ";
    let config = [&theirs.config()[..], own, &quoted(&origin.copy)].concat();
    git.insert("config", Node::Bytes(FileKind::File, config));
}

pub(super) fn tracked_but_left_out(worktree: &Worktree) -> Result<Vec<Vec<u8>>> {
    let Some(git) = &worktree.repository.git else { return Ok(Vec::new()) };
    let tracked = git.run(&["ls-files", "-z"])?;
    let left_out = records(&tracked).filter(|path| worktree.exclusions.leaves_out(path, true));
    Ok(left_out.map(<[u8]>::to_vec).collect())
}

/// Commits the replacements in the copy, so that a gate which wants a clean tree, or lints what
/// `git ls-files` names, does not fail for the mixing itself. Git's other ways to store an object
/// would renew the time of the checkout's.
pub(super) fn commit(
    replacements: &[Replacement],
    head: &GitHead,
    format: ObjectFormat,
    origin: &Origin,
) -> Result<()> {
    let message = "chore: mix two revisions\n";
    let (mut import, mut index) = (Vec::new(), Vec::new());
    import.extend(b"commit HEAD\ncommitter harness <harness@localhost> now\n");
    import.extend(format!("data {}\n{message}", message.len()).bytes());
    import.extend(head.commit.iter().flat_map(|id| format!("from {id}\n").into_bytes()));
    let (removed, written): (Vec<_>, _) = replacements.iter().partition(|it| it.file.is_none());
    for Replacement { path, file } in removed.into_iter().chain(written) {
        let (mode, bytes) = match file {
            Some((FileKind::Symlink, target)) => ("120000", &target[..]),
            Some((FileKind::Executable, bytes)) => ("100755", &bytes[..]),
            Some((_, bytes)) => ("100644", &bytes[..]),
            None => ("0", &[][..]),
        };
        let (entry, name) = (format!("{mode} {}\t", format.blob_id(bytes)), path_from_bytes(path));
        index.extend([entry.as_bytes(), path, b"\0"].concat());
        let (change, data) = (format!("M {mode} inline "), format!("data {}\n", bytes.len()));
        import.extend(match file {
            Some(_) => [change.as_bytes(), &quoted(name), data.as_bytes(), bytes].concat(),
            None => [b"D ", &quoted(name)[..]].concat(),
        });
    }
    let git = Git { folder: origin.copy.clone() };
    let feed = |command: &str, input| {
        let settings = "--git-dir=.git -c core.hooksPath=/dev/null -c fastimport.unpackLimit=0 \
                        -c core.fsync=none -c core.splitIndex=false";
        git.feed(&Vec::from_iter(settings.split(' ').chain(command.split(' '))), Some(input))
    };
    std::thread::scope(|scope| {
        let indexed = scope.spawn(|| feed("update-index -z --index-info", index));
        feed("fast-import --quiet --force --date-format=now", import).and(joined(indexed)).map(drop)
    })
}

fn copy(git: &mut Folder, from: &Path, path: &Path) {
    let source = from.join(path);
    if source.is_file() && path.extension().is_none_or(|it| it != "lock") {
        git.insert(path, Node::Copy(source));
    } else {
        folders::entries(&source).for_each(|it| copy(git, from, &path.join(it.file_name())));
    }
}

fn quoted(path: &Path) -> Vec<u8> {
    let text = path.as_os_str().as_encoded_bytes();
    let text = text.replace("\\", "\\\\").replace("\"", "\\\"").replace("\n", "\\n");
    [b"\"", &text[..], b"\"\n"].concat()
}
