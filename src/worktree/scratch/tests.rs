//! Scratch copies of small trees, and the bound on what they leave.

use std::{fs, path::PathBuf};

use tempfile::TempDir;

use super::{Replacement, Scratch, ignored_paths, store::Store};
use crate::{
    model::ErrorCode,
    sys::{folders, stat::FileKind},
    worktree::{Repository, Worktree, scan},
};

struct Fixture {
    _folder: TempDir,
    top: PathBuf,
    store: Store,
    worktree: Worktree,
}

impl Fixture {
    fn new(script: &str) -> Self {
        let folder = TempDir::new().unwrap();
        let [top, store] =
            ["top", "store"].map(|it| folder.path().canonicalize().unwrap().join(it));
        [&top, &store].into_iter().for_each(|it| fs::create_dir(it).unwrap());
        let config = "[[gate]]\nname = 'unit'\nrun = 'true'\n";
        fs::write(top.join("harness.toml"), config).unwrap();
        duct::cmd!("bash", "-ec", format!("git init -q; {script}")).dir(&top).run().unwrap();
        let config = toml::from_str(config).unwrap();
        let worktree = Worktree::new(Repository::open(&top).unwrap(), &config).unwrap();
        Self { _folder: folder, top, store: Store { folder: store, kept_bytes: 100_000 }, worktree }
    }

    fn open(&self) -> Scratch {
        Scratch::open_in(&self.store, &self.worktree).unwrap()
    }
}

fn file(path: &str, text: Option<&str>) -> Replacement {
    Replacement { path: path.into(), file: text.map(|text| (FileKind::File, text.into())) }
}

fn listing(scratch: &Scratch) -> String {
    let script =
        "find . -path ./.git -prune -o ! -name harness.toml -print | LC_ALL=C sort | xargs";
    duct::cmd!("bash", "-c", script).dir(scratch.root()).read().unwrap()
}

#[test]
fn filling_again_undoes_replacements_and_what_a_run_wrote_and_leaves_the_rest() {
    let fixture = Fixture::new("mkdir new; echo 1 | tee a b same new/c >/dev/null");
    let (snapshot, mut scratch) = (scan(&fixture.worktree).unwrap(), fixture.open());
    let mix = [file("a", Some("2\n")), file("new/c", None), file("old/d", Some(""))];
    scratch.fill(&snapshot, &mix, &[]).unwrap();
    assert_eq!(listing(&scratch), ". ./a ./b ./old ./old/d ./same");
    let root = scratch.root();
    let stat = |name: &str| folders::stat(&root.join(name)).unwrap();
    let (a, same) = (stat("a"), stat("same"));
    fs::write(root.join("b"), "3\n").unwrap();
    duct::cmd!("bash", "-ec", "mkdir -p out/x; chmod 0 out old").dir(&root).run().unwrap();

    scratch.fill(&snapshot, &[], &[]).unwrap();
    assert_eq!(listing(&scratch), ". ./a ./b ./new ./new/c ./same");
    assert_eq!(["a", "b"].map(|it| fs::read_to_string(root.join(it)).unwrap()), ["1\n", "1\n"]);
    assert!(stat("a").modified > a.modified && stat("same") == same);
    drop(scratch);
    assert!(!root.exists());
}

#[test]
fn no_replacement_is_written_outside_the_copy() {
    let fixture = Fixture::new("mkdir ../beside; ln -s \"$(dirname \"$PWD\")/beside\" link");
    let (snapshot, mut scratch) = (scan(&fixture.worktree).unwrap(), fixture.open());
    scratch.fill(&snapshot, &[], &[]).unwrap();
    scratch.fill(&snapshot, &[file("link/x", Some(""))], &[]).unwrap();
    assert_eq!(listing(&scratch), ". ./link ./link/x");
    for path in ["../beside/x", "/x", ".git/config", "a/../../beside/x", ""] {
        assert!(scratch.fill(&snapshot, &[file(path, Some(""))], &[]).is_err(), "{path}");
    }
    assert_eq!(folders::entries(&fixture.top.join("../beside")).count(), 0);
}

#[test]
fn git_finds_a_mixed_copy_clean() {
    let fixture = Fixture::new(
        "mkdir -p .harness/done; touch a 'b \"c' .harness/done/T1; git add -A
         git -c user.name=t -c user.email=t@example.com -c commit.gpgSign=false commit -qm one",
    );
    let (snapshot, mut scratch) = (scan(&fixture.worktree).unwrap(), fixture.open());
    let mix = [file("a", Some("2")), file("d/e", Some("3\n")), file("b \"c", None)];
    for (replacements, files) in [(&mix[..], "a d/e"), (&[], "a b \"c")] {
        scratch.fill(&snapshot, replacements, &[]).unwrap();
        let script = "git status -s; git diff HEAD; git ls-files -z | xargs -0";
        let said = duct::cmd!("bash", "-ec", script).dir(scratch.root()).read().unwrap();
        assert_eq!(said, format!(".harness/done/T1 {files} harness.toml"));
    }
}

#[test]
fn file_that_left_the_snapshot_is_void() {
    for edit in ["echo 2 >a", "rm a", "ln -sfn b link"] {
        let fixture = Fixture::new("echo 1 >a; ln -s a link");
        let snapshot = scan(&fixture.worktree).unwrap();
        duct::cmd!("bash", "-ec", edit).dir(&fixture.top).run().unwrap();
        assert_eq!(fixture.open().fill(&snapshot, &[], &[]).unwrap_err().code, ErrorCode::Void);
    }
}

#[test]
fn ignored_files_are_copied_on_request_and_are_neither_caches_nor_dependencies() {
    let fixture = Fixture::new(
        "printf '%s\\n' .env dist node_modules env __pycache__ >.gitignore
         mkdir -p dist/__pycache__ node_modules/{a,.cache} env old/__pycache__ .pytest_cache
         touch .env dist/{a,__pycache__/b} node_modules/a/c env/pyvenv.cfg old/__pycache__/d
         echo '*' >.pytest_cache/.gitignore",
    );
    let ignored = ignored_paths(&fixture.worktree).unwrap();
    assert_eq!(ignored, [&b".env"[..], b"dist/"]);
    let (snapshot, mut scratch) = (scan(&fixture.worktree).unwrap(), fixture.open());
    let installed = "./env ./env/pyvenv.cfg ./node_modules ./node_modules/a";
    scratch.fill(&snapshot, &[], &ignored).unwrap();
    assert_eq!(listing(&scratch), format!(". ./.env ./.gitignore ./dist ./dist/a {installed}"));
    scratch.fill(&snapshot, &[], &[]).unwrap();
    assert_eq!(listing(&scratch), format!(". ./.gitignore {installed}"));
}

#[test]
fn caches_past_the_bound_go_oldest_first_and_a_slot_in_use_stays() {
    let fixture = Fixture::new("true");
    let build = |root: &str| {
        let slot = fixture.store.take(root.as_ref()).unwrap();
        fs::write(slot.cache().join("built"), [1; 40_000]).unwrap();
        // A file's time moves in ticks.
        std::thread::sleep(std::time::Duration::from_millis(20));
        slot
    };
    let in_use = build("busy");
    let caches = ["a", "b", "c"].map(|root| build(root).cache());
    assert_eq!(caches.each_ref().map(|it| it.exists()), [false, true, true]);
    assert!(in_use.cache().exists() && fixture.store.take("busy".as_ref()).is_err());
    assert!(fixture.store.clear("b".as_ref()).unwrap() >= 40_000);
    assert_eq!(caches.map(|it| it.exists()), [false, false, true]);
}
