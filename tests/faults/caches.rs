//! The stat cache and the index only ever save time, and a damaged key is never replaced.

use std::{fs::File, os::unix::fs::FileExt, time::SystemTime};

use super::NOTING_GATE;
use crate::common::Sandbox;

/// Each damages the file `$1`.
const DAMAGES: [&str; 6] = [
    ": > $1",
    "truncate -s $(($(wc -c < $1) / 2)) $1",
    "printf '!' | dd of=$1 bs=1 seek=$(($(wc -c < $1) / 2)) conv=notrunc status=none",
    "rm $1",
    "rm $1; mkdir $1",
    "rm $1; mkfifo $1",
];

#[test]
fn no_damage_to_a_cache_or_the_index_changes_a_verdict() {
    let project = Sandbox::with_gate(NOTING_GATE);
    project.sh("touch ../broken");
    project.json(&["verify"], 1);
    project.sh("rm ../broken");
    project.json(&["verify", "--once"], 1);
    let unstable = project.json(&["status"], 1);
    project.sh("cp -a .harness ../saved");
    let files = project.sh("cd .harness/evidence; find cache index -type f");
    assert!(files.contains("cache/stat") && files.contains("summary"), "{files}");
    for (file, damage) in files.lines().flat_map(|file| DAMAGES.map(|damage| (file, damage))) {
        project.sh(&format!(
            "rm -r .harness; cp -a ../saved .harness; set .harness/evidence/{file}; {damage}"
        ));
        assert_eq!(project.json(&["status"], 1), unstable, "{file}: {damage}");
        assert_eq!(project.json(&["verify", "--once"], 1)["checks"][0]["streak"], 2);
        project.write("src/app.txt", "two\n");
        assert_eq!(project.verdict(), "stale", "{file}: {damage}");
        project.write("src/app.txt", "one\n");
    }
}

#[test]
fn a_damaged_key_stops_everything_until_it_is_restored() {
    let project = Sandbox::with_gate(NOTING_GATE);
    project.json(&["verify"], 0);
    let key = "../home/harness/signing-key.pem";
    project.sh(&format!("cp {key} ../backup"));
    for damage in DAMAGES.iter().filter(|damage| **damage != "rm $1") {
        project.sh(&format!("set {key}; {damage}"));
        let describe = || project.sh(&format!("stat -c '%i %s %z' {key}"));
        let damaged = describe();
        for arguments in [&["verify"][..], &["status"], &["task-done", "T"], &["audit"]] {
            project.harness(arguments).exits(3).says("signing-key.pem");
        }
        assert_eq!(describe(), damaged);
        project.sh(&format!("rm -r {key}; cp ../backup {key}"));
        assert_eq!(project.verdict(), "stable");
    }
    assert_eq!(project.noted("started"), 2);
}

#[test]
fn a_hundred_rewrites_around_a_scan_are_all_seen() {
    let project = Sandbox::with_gate("true");
    let file = File::options().write(true).open(project.path("src/app.txt")).unwrap();
    // The size, the inode and the mtime never change.
    let rewrite = |version: usize| {
        file.write_all_at(["one\n", "two\n"][version].as_bytes(), 0).unwrap();
        file.set_modified(SystemTime::UNIX_EPOCH).unwrap();
    };
    let content = || project.json(&["status"], 1)["content"].clone();
    let contents = [0, 1].map(|version| {
        rewrite(version);
        content()
    });
    assert_ne!(contents[0], contents[1]);
    let mut random = fastrand::Rng::with_seed(2);
    for round in 0..100 {
        // A touched neighbour makes the scan save its cache.
        project.write("harness.toml", project.read("harness.toml"));
        std::thread::sleep(std::time::Duration::from_millis(random.u64(..30)));
        let mut scan = project.start(&["status"]);
        for _ in 0..random.usize(..60) {
            rewrite(random.usize(..2));
            std::thread::sleep(std::time::Duration::from_micros(500));
        }
        rewrite(round % 2);
        scan.wait().unwrap();
        assert_eq!(content(), contents[round % 2], "round {round}");
    }
}
