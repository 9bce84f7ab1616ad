//! A hint names the real cause, and its command works as it is printed.

use crate::common::{Outcome, Sandbox};

fn in_shell(project: &Sandbox, script: &str) -> Outcome {
    let prelude = "harness() { \"$HARNESS\" \"$@\"; }";
    Outcome::of(project.command("bash").args(["-c", &format!("{prelude}; {script}")]))
}

/// Gives the command that follows these words in the output, without any remark after it.
#[track_caller]
fn command_after(words: &str, outcome: &Outcome) -> String {
    let said = format!("{}{}", outcome.stdout, outcome.stderr);
    let (_, rest) = said.split_once(words).unwrap_or_else(|| panic!("no {words:?} in\n{outcome}"));
    rest.split(['\n', ';']).next().unwrap().split(" (").next().unwrap().to_owned()
}

#[test]
fn a_shortage_of_open_files_is_named_whichever_step_meets_it() {
    let project = Sandbox::with_gate("true");
    let mut refused = 0;
    for limit in (12..40).step_by(3) {
        let outcome = in_shell(&project, &format!("ulimit -n {limit}; harness verify"));
        if outcome.code != Some(0) {
            outcome.exits(3).says("raise the limit on open files");
            refused += 1;
        }
    }
    assert!(refused > 0);
    assert_eq!(project.json(&["verify"], 0)["checks"][0]["required"], 2);
}

#[test]
fn a_name_that_starts_with_a_dash_is_no_flag_in_a_hint() {
    let gate = "[[gate]]\nname = '-u'\nrun = 'test ! -e $OUTSIDE/broken'\n";
    let project = Sandbox::with_config(&format!("{gate}[[gate]]\nname = 'lint'\nrun = 'true'\n"));
    project.json(&["verify"], 0);
    project.write("harness.toml", gate);
    project.commit();
    project.json(&["verify"], 0);
    let refused = project.harness(&["task-done", "--", "-T"]).exits(1);
    in_shell(&project, &command_after("if it is intended: ", &refused))
        .exits(0)
        .says("-T at commit");

    let flaky = in_shell(&project, "touch $OUTSIDE/broken; harness verify").exits(1);
    in_shell(&project, &command_after("no fault of the code: ", &flaky)).exits(0);
}

#[test]
fn the_hint_for_an_unknown_base_brings_it() {
    let mut project = Sandbox::with_gate("true");
    project.sh("git tag -am first v1; git branch other");
    let first = project.git(&["rev-parse", "--short=10", "HEAD"]);
    project.commit();
    project.commit();
    for base in ["HEAD~5", "nowhere", "origin/main"] {
        let refused = project.harness(&["verify", "--base", base]).exits(3);
        project.sh(&command_after("name one of these: ", &refused));
    }
    let url = format!("file://{}", project.root.display());
    for (number, (depth, base, words)) in [
        ("--depth=1", "HEAD~2", "first: "),
        ("--depth=1", "origin/other", "first: "),
        ("--depth=1", &first, "first: "),
        ("--single-branch", "origin/other", "first: "),
        ("--single-branch", "other", "first: "),
        ("--no-tags", "v1", "if a tag: "),
    ]
    .into_iter()
    .enumerate()
    {
        project.git(&["clone", "-q", depth, &url, &format!("../clone{number}")]);
        project.root = project.outside(&format!("clone{number}")).canonicalize().unwrap();
        let refused = project.harness(&["verify", "--base", base]).exits(3);
        project.sh(&command_after(words, &refused));
        project.harness(&["verify", "--base", base]).exits(0);
    }
    project.harness(&["verify", "--base", "other"]).exits(3).says("use: --base origin/other");
    project.harness(&["verify", "--base", "HEAD~5"]).exits(3).says("name one of these");
}

#[test]
fn a_repository_that_only_git_dir_names_gets_the_line_that_finds_it() {
    let mut project = Sandbox::with_gate("true");
    project.sh("mv .git '../dot git'");
    project.set_env("GIT_DIR", project.outside("dot git"));
    project.set_env("GIT_WORK_TREE", project.root.clone());
    project.json(&["verify"], 0);
    project.harness(&["doctor"]).says("not GIT_DIR");
    project.harness(&["bundle", "export", "../b.tgz"]).says("not GIT_DIR");
    let refused = project.harness(&["task-done", "T"]).exits(1);
    project.sh(&command_after("at the repository: ", &refused));
    project.harness(&["task-done", "T"]).exits(0);
}

#[test]
fn two_ledgers_that_a_stash_mixed_are_named_and_the_hints_lead_out() {
    let project = Sandbox::with_gate("true");
    let mix =
        "for _ in 1 2 3; do harness verify; done; git stash -aq; harness verify; git stash pop";
    in_shell(&project, mix);
    let status = project.harness(&["status"]).exits(1).says("git stash --all");
    let audit = in_shell(&project, &command_after("Run: ", &status)).exits(1);
    in_shell(&project, &command_after("start anew with: ", &audit)).exits(0);
    project.json(&["verify"], 0);
}

#[test]
fn a_copied_repository_still_knows_the_worktrees_inside_it() {
    let mut project = Sandbox::with_gate("true");
    project.git(&["worktree", "add", "-q", ".wt/x"]);
    project.json(&["verify"], 0);
    project.sh("cp -a . ../copy");
    project.root = project.outside("copy").canonicalize().unwrap();
    assert_eq!(project.verdict(), "stable");
}

#[test]
fn an_ignored_sigchld_hides_no_exit_code() {
    for (run, code) in [("true", 0), ("false", 1)] {
        let script = "perl -e '$SIG{CHLD} = \"IGNORE\"; exec @ARGV' \"$HARNESS\" verify";
        in_shell(&Sandbox::with_gate(run), script).exits(code);
    }
}

#[test]
fn a_zipped_bundle_gets_the_command_that_unpacks_it() {
    let project = Sandbox::with_gate("true");
    let pack = "harness verify && harness bundle export ../b.tgz && harness key show --pem > ../k.pem \
                && cd .. && python3 -m zipfile -c b.zip b.tgz && rm b.tgz";
    in_shell(&project, pack).exits(0);
    let refused = project.harness(&["bundle", "verify", "../b.zip", "--key", "../k.pem"]).exits(1);
    assert!(!refused.stdout.contains("export the bundle again"), "{refused}");
    assert_eq!(command_after("the bundle inside: ", &refused), "unzip ../b.zip -d ..");
}
