//! A task is done when a commit holds stable content.

use serde_json::json;

use crate::common::Sandbox;

const COUNTED: &str = "printf x >> $OUTSIDE/runs";

#[track_caller]
fn refusal(project: &Sandbox, flags: &[&str]) -> String {
    let reply = project.json(&[&["task-done", "T"], flags].concat(), 1);
    assert!(!project.path(".harness/done").exists());
    reply["error"]["code"].as_str().unwrap().to_owned()
}

#[test]
fn committing_amending_and_touching_need_no_rerun() {
    let project = Sandbox::with_gate(COUNTED);
    project.sh("echo two > src/app.txt; echo new > new.txt");
    let verify = project.json(&["verify"], 0);
    assert_eq!(verify["dirty"], true);
    project.commit();
    project.sh("git commit -q --amend -m other; touch src/app.txt harness.toml");
    let done = project.json(&["task-done", "TASK-1"], 0);
    assert_eq!((&done["dirty"], &done["content"]), (&json!(false), &verify["content"]));
    assert_eq!(done["record"]["commit"], project.git(&["rev-parse", "HEAD"]));
    assert_eq!(project.read(project.outside("runs")), "xx");

    let path = done["record"]["path"].as_str().unwrap();
    assert_eq!(project.git(&["status", "--porcelain", "-uall"]), format!("?? {path}"));
    assert_eq!(project.json(&["task-done", "TASK-1"], 0)["record"]["path"], path);
    project.harness(&["show", path]).exits(0).says("TASK-1").says("stable 2/2");
    project.commit();
    assert_eq!(project.verdict(), "stable");
}

#[test]
fn a_commit_of_only_part_of_the_work_is_uncommitted() {
    for (work, left_out) in [
        ("echo new > new.txt", "new.txt"),
        ("rm old.txt", "old.txt"),
        ("chmod +x old.txt", "old.txt"),
    ] {
        let project = Sandbox::with_gate("true");
        project.write("old.txt", "old");
        project.commit();
        project.sh(&format!(
            "echo two > src/app.txt; {work}; $HARNESS verify; git commit -qm part src/app.txt"
        ));
        assert_eq!(refusal(&project, &[]), "uncommitted");
        let outcome = project.harness(&["task-done", "T"]).says(left_out);
        assert!(!outcome.stdout.contains("verified"));
    }
}

#[test]
fn sha_must_name_a_commit_that_holds_the_content() {
    let project = Sandbox::with_gate("true");
    project.write("src/app.txt", "two");
    let work = project.commit();
    project.harness(&["verify"]).exits(0);
    let (blob, tree) = (
        project.git(&["rev-parse", "HEAD:harness.toml"]),
        project.git(&["rev-parse", "HEAD^{tree}"]),
    );
    for bad in [
        "0123456789abcdef0123456789abcdef01234567",
        &blob,
        &tree,
        "--help",
        "",
        "HEAD~1..HEAD",
        "^HEAD",
        "-h",
    ] {
        assert_eq!(refusal(&project, &["--sha", bad]), "bad-commit", "{bad}");
    }
    assert_eq!(refusal(&project, &["--sha", "HEAD~1"]), "uncommitted");
    project.commit();
    project.git(&["tag", "-am", "release", "v1", &work]);
    assert_eq!(project.json(&["task-done", "T", "--sha", "v1"], 0)["record"]["commit"], work);
}

#[test]
fn refusals_come_in_their_order() {
    let project = Sandbox::with_gate("true");
    project.harness(&["verify"]).exits(0);
    project.sh("echo 'stable_passes = 1' >> harness.toml");
    assert_eq!(refusal(&project, &["--sha", "nothing"]), "bad-commit");
    assert_eq!(refusal(&project, &[]), "not-verified");
    project.harness(&["verify"]).exits(0);
    assert_eq!(refusal(&project, &[]), "uncommitted");
    project.commit();
    assert_eq!(refusal(&project, &[]), "weakened");
}

#[test]
fn checkouts_that_differ_from_their_blobs_are_done() {
    let filter =
        "git config filter.case.clean 'tr a-z A-Z'; git config filter.case.smudge 'tr A-Z a-z'";
    for checkout in [
        "echo '* text eol=crlf' > .gitattributes; git add -A; git commit -qm eol; rm src/app.txt harness.toml; git checkout -q .; grep -q $'\\r' src/app.txt",
        "git config core.autocrlf true; rm src/app.txt; git checkout -q .; grep -q $'\\r' src/app.txt",
        &format!(
            "{filter}; echo '*.txt filter=case' > .gitattributes; git add --renormalize .; git add -A; git commit -qm filter"
        ),
        "git config core.fileMode false; chmod +x src/app.txt",
        "mkdir docs; echo a > docs/a; git add -A; git commit -qm docs; git sparse-checkout set --cone src; test ! -e docs",
        "mkdir docs; echo a > docs/a; git add -A; git commit -qm docs; git sparse-checkout set --cone --sparse-index src",
        "git checkout -q --detach",
    ] {
        let project = Sandbox::with_gate("true");
        project.sh(checkout);
        assert_eq!(project.json(&["verify"], 0)["dirty"], false, "{checkout}");
        project.harness(&["task-done", "T"]).exits(0);
    }
}

#[test]
fn a_linked_worktree_a_shallow_clone_and_a_sha256_repository_are_done() {
    for checkout in [
        "git worktree add -q ../other",
        "git commit -q --allow-empty -m more; git clone -q --depth 1 file://$PWD ../other",
        "git init -q --object-format=sha256 ../other; cp -R harness.toml src ../other; cd ../other; git add -A; git commit -qm all",
    ] {
        let mut project = Sandbox::with_gate("true");
        project.sh(checkout);
        project.root = project.outside("other");
        project.harness(&["verify"]).exits(0);
        project.harness(&["task-done", "T"]).exits(0);
    }
}

#[test]
fn a_tasks_name_is_text_and_never_a_path() {
    let project = Sandbox::with_gate("true");
    project.harness(&["verify"]).exits(0);
    let done = project.json(&["task-done", "../../a/b 任务"], 0);
    assert_eq!(done["record"]["task"], "../../a/b 任务");
    assert_eq!(project.sh("ls .harness/done | wc -l").trim(), "1");
    project.harness(&["task-done", ""]).exits(2);
}

#[test]
fn the_demo_app_is_verified_with_its_tests_and_its_page() {
    let project = Sandbox::folder();
    project.copy_fixture("demo");
    project.git(&["init", "-q"]);
    project.commit();
    project.harness(&["verify"]).exits(0);
    let done = project.harness(&["task-done", "TASK-1"]).exits(0);
    done.says("unit (cargo test): 3 passed, 0 failed, 0 skipped, exit 0; stable 2/2")
        .says("orders (/orders): captured, HTTP 200; stable 2/2");
}

#[test]
fn records_that_git_would_ignore_get_a_warning() {
    for (rule, is_ignored) in [("*.jsonl", true), (".harness/", true), ("*.json", false)] {
        let project = Sandbox::with_gate("true");
        project.write(".gitignore", rule);
        project.commit();
        project.harness(&["verify"]).exits(0);
        for command in [&["task-done", "T"][..], &["doctor"]] {
            let reply = project.json(command, 0).to_string();
            assert_eq!(reply.contains("git ignores harness's records"), is_ignored, "{reply}");
        }
    }
}

#[test]
fn a_record_that_is_larger_than_any_receipt_is_read_back() {
    let name = "a_long_name_".repeat(40);
    let project = Sandbox::with_gate(&format!(
        "echo 1..30000; echo ok 1 - a; seq 2 30000 | sed 's/.*/ok & - {name}& # SKIP/'"
    ));
    project.harness(&["verify"]).exits(0);
    let path = project.json(&["task-done", "T"], 0)["record"]["path"].clone();
    assert!(project.path(path.as_str().unwrap()).metadata().unwrap().len() > 16 << 20);
    project.harness(&["audit"]).exits(0);
    project.harness(&["task-done", "T2"]).exits(0);
}
