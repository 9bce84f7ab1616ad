//! What counts as the content, and what expires its evidence.

use std::{ffi::OsStr, os::unix::ffi::OsStrExt};

use serde_json::json;

use crate::common::{Sandbox, check};

fn verified() -> Sandbox {
    let project = Sandbox::with_gate("true");
    project.harness(&["verify"]).exits(0);
    project
}

#[track_caller]
fn assert_stale(project: &Sandbox, changed: &[&str]) {
    let status = project.json(&["status"], 1);
    assert_eq!((&status["verdict"], &status["changed"]), (&json!("stale"), &json!(changed)));
    assert_eq!(status["next"]["argv"], json!(["harness", "verify"]));
}

#[test]
fn any_change_after_a_pass_is_stale_and_named_until_it_is_undone() {
    let project = verified();
    for (change, undo, named) in [
        ("echo x >> src/app.txt", "echo one > src/app.txt", &["src/app.txt"][..]),
        ("touch new.txt", "rm new.txt", &["new.txt"]),
        ("rm src/app.txt", "echo one > src/app.txt", &["src/app.txt"]),
        ("mv src/app.txt src/b.txt", "mv src/b.txt src/app.txt", &["src/app.txt", "src/b.txt"]),
        ("chmod +x src/app.txt", "chmod -x src/app.txt", &["src/app.txt"]),
        ("echo '# x' >> harness.toml", "git checkout -q harness.toml", &["harness.toml"]),
        (
            "rm src/app.txt; ln -s one src/app.txt",
            "rm src/app.txt; echo one > src/app.txt",
            &["src/app.txt"],
        ),
    ] {
        project.sh(change);
        assert_stale(&project, named);
        project.sh(undo);
        assert_eq!(project.verdict(), "stable", "after {undo}");
    }
    project.sh("echo x >> src/app.txt");
    project
        .harness(&["status"])
        .exits(1)
        .says("stale: src/app.txt changed after the last run. Run: harness verify");
}

#[test]
fn edits_that_git_does_not_see_are_stale() {
    for hide in [
        "cp -p src/app.txt $OUTSIDE/old; echo two > src/app.txt; touch -r $OUTSIDE/old src/app.txt",
        "git update-index --assume-unchanged src/app.txt; echo two > src/app.txt",
        "git update-index --skip-worktree src/app.txt; echo two > src/app.txt",
        "git update-index --skip-worktree src/app.txt; rm src/app.txt",
        "echo src >> .git/info/exclude; echo two > src/app.txt",
    ] {
        let project = verified();
        project.harness(&["status"]).exits(0);
        project.sh(hide);
        assert_stale(&project, &["src/app.txt"]);
        project.harness(&["verify"]).exits(0);
        assert_eq!(project.json(&["task-done", "T"], 1)["error"]["code"], "uncommitted", "{hide}");
    }
}

#[test]
fn a_submodule_counts_by_its_files_even_when_git_ignores_it() {
    let project = Sandbox::with_gate("true");
    project.sh(
        "git init -q $OUTSIDE/lib; cd $OUTSIDE/lib; echo a > a.txt; git add .; git commit -qm a",
    );
    project.sh(
        "git submodule -q add $OUTSIDE/lib lib; git config -f .gitmodules submodule.lib.ignore all",
    );
    project.commit();
    project.harness(&["verify"]).exits(0);
    project.harness(&["task-done", "T"]).exits(0);
    project.sh("echo dirty >> lib/a.txt");
    assert_stale(&project, &["lib/a.txt"]);
    project.harness(&["verify"]).exits(0);
    assert_eq!(project.json(&["task-done", "U"], 1)["error"]["code"], "uncommitted");
    project.sh("echo dirtier >> lib/a.txt; touch lib/new.txt");
    assert_stale(&project, &["lib/a.txt", "lib/new.txt"]);
}

#[test]
fn a_config_in_a_subfolder_covers_the_whole_repository() {
    let mut project = Sandbox::with_gate("true");
    project.sh("mkdir -p apps/web/src packages/lib; git mv harness.toml apps/web; echo a > packages/lib/a.js");
    project.commit();
    project.root = project.path("apps/web/src");
    project.harness(&["verify"]).exits(0);
    project.harness(&["task-done", "T"]).exits(0);
    assert_eq!(project.verdict(), "stable");
    project.sh("echo b >> ../../../packages/lib/a.js");
    assert_stale(&project, &["../../packages/lib/a.js"]);
}

#[test]
fn one_project_cannot_borrow_the_receipts_of_its_neighbour() {
    let mut project = Sandbox::with_gate("test -e good");
    project.sh("mkdir a b; cp harness.toml a; mv harness.toml b; touch a/good");
    project.root = project.path("a");
    project.harness(&["verify"]).exits(0);
    project.sh("cp -R .harness ../b");
    project.root = project.path("../b");
    assert_eq!(project.verdict(), "untrusted");
}

#[test]
fn ignored_files_and_declared_reports_are_not_content_but_the_config_always_is() {
    let report = "echo '<testsuite><testcase name=\\\"a\\\"/></testsuite>' > report.xml";
    let project = Sandbox::with_config(&format!(
        "ignore = ['notes/**', '*.toml']\n[[gate]]\nname = 'unit'\nrun = \"{report}\"\njunit = 'report.xml'\n"
    ));
    project.write(".gitignore", "build/\n");
    project.harness(&["verify"]).exits(0);
    project.sh("mkdir notes build; touch notes/a build/b other.toml; rm report.xml");
    assert_eq!(project.verdict(), "stable");
    project.sh("echo '# x' >> harness.toml");
    assert_stale(&project, &["harness.toml"]);
}

#[test]
fn inputs_narrow_one_check_and_the_claim_says_so() {
    let project = Sandbox::with_config(
        "[[gate]]\nname = 'narrow'\nrun = 'true'\ninputs = ['src/**']\n[[gate]]\nname = 'wide'\nrun = 'true'\n",
    );
    project.harness(&["verify"]).exits(0).says("inputs limited to src/**");
    project.write("README.md", "words");
    let status = project.json(&["status"], 1);
    assert_eq!(
        (&check(&status, "narrow")["status"], &check(&status, "wide")["status"]),
        (&json!("pass"), &json!("stale"))
    );
    project.write("src/new.txt", "code");
    assert_eq!(project.json(&["status", "--only", "narrow"], 1)["changed"], json!(["src/new.txt"]));
}

#[test]
fn inputs_that_match_nothing_are_refused() {
    let project =
        Sandbox::with_config("[[gate]]\nname = 'unit'\nrun = 'true'\ninputs = ['scr/**']\n");
    project
        .write("harness.toml", project.read("harness.toml") + "[[gate]]\nname = 'b'\nrun = 'true'");
    for command in [&["verify"][..], &["verify", "--only", "b"], &["status"], &["task-done", "T"]] {
        project.harness(command).exits(2).says("match no file");
    }
}

#[test]
fn the_claim_names_what_the_checkout_lacks() {
    let project = Sandbox::with_config(
        "[[gate]]\nname = 'unit'\nrun = 'true'\n[[gate]]\nname = 'docs'\nrun = 'true'\ninputs = ['docs']",
    );
    project.write("docs/a.md", "a");
    project.commit();
    let claim = || project.json(&["verify", "--only", "unit"], 0)["claim"].to_string();
    assert!(!claim().contains("not checked"));
    project.sh("mkdir lib; git update-index --add --cacheinfo 160000,$(git rev-parse HEAD),lib; git commit -qm lib");
    assert!(claim().contains("not checked: submodules that are not checked out (lib)"));
    project.git(&["sparse-checkout", "set", "src"]);
    assert!(claim().contains("1 tracked file that this checkout leaves out, such as docs/a.md"));
}

#[test]
fn a_file_that_every_run_edits_and_puts_back_is_void() {
    let project = Sandbox::with_gate(
        "cp -p src/app.txt $OUTSIDE/old; echo two > src/app.txt; sleep 1; cp -p $OUTSIDE/old src/app.txt",
    );
    let verify = project.json(&["verify"], 1);
    assert_eq!((&verify["verdict"], &verify["changed"]), (&json!("void"), &json!(["src/app.txt"])));
    assert_eq!(check(&verify, "unit")["streak"], 0);
    project
        .harness(&["status"])
        .exits(1)
        .says("void: src/app.txt changed")
        .says("rewrites = [\"src/app.txt\"]");
    assert_eq!(project.json(&["log"], 0)["receipts"].as_array().unwrap().len(), 2);

    project.sh("echo 'rewrites = [\"src/app.txt\"]' >> harness.toml");
    project.harness(&["verify"]).exits(0);
}

#[test]
fn a_file_that_is_moved_away_and_back_is_void() {
    let project = Sandbox::with_gate("mv src/app.txt $OUTSIDE; sleep 1; mv $OUTSIDE/app.txt src");
    assert_eq!(project.json(&["verify"], 1)["verdict"], "void");
}

#[test]
fn writing_a_file_with_the_same_bytes_voids_nothing() {
    for command in [
        "echo one > src/app.txt",
        "(sleep 0.1; printf o; sleep 0.1; echo ne) > src/app.txt",
        "rm -r src; sleep 0.1; mkdir src; echo one > src/app.txt",
        "echo one > $OUTSIDE/new; mv $OUTSIDE/new src/app.txt; sleep 0.1",
        "cp -p src/app.txt $OUTSIDE/copy; cp -p $OUTSIDE/copy src/app.txt",
        "printf '\\0\\0e' > src/app.txt; sleep 0.1; echo one > src/app.txt",
        "touch src/app.txt; chmod u+r src/app.txt",
    ] {
        let project = Sandbox::with_gate(command);
        project.harness(&["verify"]).exits(0);
        let receipts = project.json(&["log"], 0)["receipts"].as_array().unwrap().len();
        assert_eq!(receipts, 2, "{command}");
    }
}

#[test]
fn rewrites_never_allow_other_bytes() {
    let project = Sandbox::with_config(
        "[[gate]]\nname = 'unit'\nrun = 'echo x >> src/app.txt'\nrewrites = ['src/app.txt']\n",
    );
    assert_eq!(project.json(&["verify"], 1)["verdict"], "void");
}

#[test]
fn output_that_every_run_changes_is_void_with_the_line_to_add() {
    let project = Sandbox::with_gate("echo $RANDOM$RANDOM >> coverage.txt");
    project.harness(&["verify"]).exits(1).says(".gitignore: coverage.txt");
    assert_eq!(project.verdict(), "void");
    project.write(".gitignore", "coverage.txt\n");
    project.harness(&["verify"]).exits(0);
}

#[test]
fn a_failure_that_changes_a_file_stays_a_failure() {
    let project = Sandbox::with_gate("touch output.txt; false");
    let verify = project.json(&["verify"], 1);
    assert_eq!(
        (&verify["verdict"], &check(&verify, "unit")["status"]),
        (&json!("failed"), &json!("fail"))
    );
    assert_eq!(project.verdict(), "failed");
}

#[test]
fn first_lockfiles_cost_one_restart() {
    let project = Sandbox::with_config(
        "[[gate]]\nname = 'rust'\nrun = 'cargo test -q'\n[[gate]]\nname = 'js'\nrun = 'echo {} > package-lock.json'\n",
    );
    project.write(
        "Cargo.toml",
        "[package]\nname = \"app\"\nversion = \"0.1.0\"\nedition = \"2021\"\n",
    );
    project.write("src/lib.rs", "#[test]\nfn adds() { assert_eq!(1 + 1, 2); }\n");
    project.write(".gitignore", "target\n");
    let outcome = project
        .harness(&["verify"])
        .exits(0)
        .says("Cargo.lock, package-lock.json changed during the run");
    assert_eq!(outcome.stderr.matches("starting over").count(), 1);
}

#[test]
fn a_linked_worktree_inside_this_one_is_not_content() {
    let project = verified();
    project.git(&["worktree", "add", "-q", "agents/other"]);
    project.sh("echo two > agents/other/src/app.txt; touch agents/other/new.txt");
    assert_eq!(project.verdict(), "stable");
    project.harness(&["task-done", "T"]).exits(0);
}

#[test]
fn odd_names_and_special_files_work_and_nothing_hangs() {
    let project = Sandbox::with_gate("true");
    let mut names = vec![
        OsStr::new("with space"),
        OsStr::new("line\nbreak"),
        OsStr::new("中文.txt"),
        OsStr::new("-dash"),
        OsStr::new("\"quoted\\"),
    ];
    if cfg!(target_os = "linux") {
        names.push(OsStr::from_bytes(b"not-utf8-\xff"));
    }
    names.iter().for_each(|name| project.write(name, "a\r\n"));
    project.sh("ln -s nowhere dangling; ln -s . loop; mkfifo pipe; echo '* text' > .gitattributes");
    project.harness(&["verify"]).exits(0);
    project.commit();
    project.harness(&["task-done", "T"]).exits(0);
    for name in names {
        project.write(name, "b");
        assert_stale(&project, &[&name.to_string_lossy()]);
        assert_eq!(project.harness(&["status"]).stdout.lines().count(), 2);
        project.write(name, "a\r\n");
    }
    project.sh("ln -sfn elsewhere dangling; rm src/app.txt; mkfifo src/app.txt");
    assert_stale(&project, &["dangling", "src/app.txt"]);
}

#[test]
fn verify_works_before_the_first_commit_and_outside_git() {
    for set_up in ["git init -q", "true"] {
        let project = Sandbox::folder();
        project.sh(set_up);
        project.write(
            "harness.toml",
            "[[gate]]\nname = 'unit'\nrun = 'mkdir -p out; date > out/log'\n",
        );
        project.write(".gitignore", "out/\n");
        assert_eq!(project.json(&["verify"], 0)["head"], json!(null));
        assert_eq!(project.json(&["task-done", "T"], 1)["error"]["code"], "bad-commit");
        project.write("a.txt", "a");
        assert_stale(&project, &["a.txt"]);
    }
}

#[test]
fn nothing_is_written_under_dot_git() {
    let project = Sandbox::with_gate("true");
    project.sh("touch src/app.txt; chmod -R a-w .git; touch $OUTSIDE/before");
    for command in
        [&["verify"][..], &["status"], &["task-done", "T"], &["verify", "--base", "HEAD"]]
    {
        project.harness(command).exits(0);
    }
    assert_eq!(project.sh("find .git -newer $OUTSIDE/before; chmod -R u+w .git"), "");
    assert_eq!(project.git(&["status", "--porcelain"]), "?? .harness/");
    assert!(!project.git(&["status", "--porcelain", "-uall"]).contains("evidence"));
}

#[test]
fn a_broken_repository_is_an_error_and_not_a_plain_folder() {
    let project = verified();
    project.write(".git/index", "garbage");
    assert_eq!(project.json(&["status"], 3)["error"]["code"], "git");
}

#[test]
fn the_variables_of_a_git_hook_mislead_neither_harness_nor_its_gates() {
    let mut project = Sandbox::with_gate("test -z \"${GIT_DIR:-}${GIT_INDEX_FILE:-}\"");
    let head = project.git(&["rev-parse", "HEAD"]);
    project.sh("git init -q $OUTSIDE/other");
    project.set_env("GIT_DIR", project.outside("other/.git"));
    project.set_env("GIT_INDEX_FILE", project.outside("other/.git/index"));
    assert_eq!(project.json(&["verify"], 0)["head"], head);
}
