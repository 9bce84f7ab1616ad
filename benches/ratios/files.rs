//! The cost of the content hash, beside git and in-toto.

use std::{fs, process::Command};

use crate::{
    command,
    common::{HARNESS, Sandbox},
    project, status,
    support::in_turn,
    verify,
};

const FILES_PER_FOLDER: usize = 20;

/// Committed and verified files of 0 to 8 KB, each with its own text.
fn tree(files: usize) -> Sandbox {
    let project = project("true", "");
    let mut random = fastrand::Rng::with_seed(1);
    let text: String = (0..8000).map(|_| random.alphanumeric()).collect();
    for file in 0..files {
        let folder = file / FILES_PER_FOLDER;
        project.write(
            format!("packages/package-{}/module-{folder}/file-{file}.js", folder / 50),
            format!("// {file}\n{}", &text[..random.usize(..text.len())]),
        );
    }
    // Git reads a file again for as long as it is as new as the index, to the second.
    project.sh("sleep 1; git -c core.compression=0 add -A; git commit -qm files; sync");
    project.json(&["verify"], 0);
    project
}

fn verify_uncached(project: &Sandbox) -> Command {
    fs::remove_dir_all(project.path(".harness/evidence/cache")).unwrap();
    verify(project)
}

pub fn many() {
    let (large, small) = (tree(100_000), tree(10_000));
    let git_status = || command(&large, "git", &["status", "--porcelain"]);
    let git_add = || {
        let index = large.outside("index");
        let _ = fs::remove_file(&index);
        let mut add = command(&large, "git", &["add", "-A"]);
        add.env("GIT_INDEX_FILE", index);
        add
    };
    in_turn(21, || status(&large), git_status).print(
        "`status`, 100,000 unchanged files",
        "`git status --porcelain`",
        1.5,
    );
    in_turn(11, || verify(&large), git_status).print(
        "`verify` of a no-op gate, one pass, same tree",
        "`git status --porcelain`",
        4.0,
    );
    in_turn(7, || verify_uncached(&large), git_add).print(
        "the same with no stat cache",
        "`git add -A` into an empty index",
        0.5,
    );
    in_turn(11, || status(&large), || status(&small)).print(
        "`status`, 100,000 files",
        "10,000 files",
        12.0,
    );
    in_turn(7, || verify_uncached(&large), || verify_uncached(&small)).print(
        "`verify` with no stat cache, 100,000 files",
        "10,000 files",
        12.0,
    );

    large.sh("echo '[proof]' >>harness.toml; git commit -qam proof; git checkout -qb task
        echo 'export const rate = 1;' >>packages/package-0/module-0/file-0.js; git commit -qam edit");
    in_turn(11, || command(&large, HARNESS, &["verify"]), git_status).print(
        "a no-op `verify` with `[proof]` of an edit on a branch, 100,000 files",
        "`git status --porcelain`",
        4.0,
    );
    in_turn(21, || status(&large), git_status).print(
        "`status` of the same",
        "`git status --porcelain`",
        1.5,
    );
}

pub fn beside_in_toto() {
    let project = tree(1_000);
    project.sh("openssl genpkey -algorithm ed25519 -out ../key.pem");
    let arguments = "--step-name unit --signing-key ../key.pem --metadata-directory .. \
                     --materials . --products . --exclude .git .harness -- true";
    let arguments: Vec<&str> = arguments.split_whitespace().collect();
    in_turn(31, || verify(&project), || command(&project, "in-toto-run", &arguments)).print(
        "`verify --once` of a no-op gate, 1,000 files",
        "`in-toto-run` over the same files",
        0.15,
    );
}
