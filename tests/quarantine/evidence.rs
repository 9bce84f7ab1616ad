//! An entry needs evidence from the base, and ends on its day.

use serde_json::json;

use super::{RED, entry, quarantine, red_main};
use crate::{
    common::{HARNESS, Outcome, Sandbox, check},
    proof::support::*,
};

const FEATURE: &str = "printf '\\n\\ndef tax():\\n    return 0\\n' >>shop.py; ci";

fn pytest_on_red_main() -> Sandbox {
    red_main(&format!("[proof]\n{}", gate("unit", "pytest -v")))
}

#[test]
fn a_task_is_done_on_a_red_main_and_the_authors_own_failure_is_still_refused() {
    let project = pytest_on_red_main();
    story(&project, &format!("{BUG}; {FEATURE}"));
    project.harness(&["verify"]).exits(1).says("harness quarantine unit TEST");
    let (own, config) = ("test_shop.py::test_free", project.read("harness.toml"));
    let refused = quarantine(&project, &[RED, own], 1);
    assert_eq!(refused["error"]["code"], "passes-on-base");
    assert_eq!(project.read("harness.toml"), config);

    assert_eq!(quarantine(&project, &[RED], 0)["entries"][0]["is_flaky"], false);
    project.commit();
    let failed = project.json(&["verify"], 1);
    assert_eq!(check(&failed, "unit")["detail"], "exited 1 with 2 failing tests, 1 quarantined");
    assert!(
        check(&failed, "unit")["excerpt"]
            .as_str()
            .unwrap()
            .lines()
            .next()
            .unwrap()
            .contains("test_free")
    );
    assert_eq!(project.json(&["task-done", "T1"], 1)["error"]["code"], "not-verified");

    replace(&project, "shop.py", "> 50", ">= 50");
    replace(&project, "test_shop.py", "[1, 2]", "[2, 1]");
    project.commit();
    let reply = project.json(&["verify"], 0);
    let unit = check(&reply, "unit");
    assert_eq!([&unit["quarantined"], &unit["tests"]["failed"]], [&json!([RED]), &json!(1)]);
    assert_eq!((findings(&reply), experiments(&reply)), ("".into(), "old-tests:passes".into()));
    project.harness(&["task-done", "T1"]).exits(0).says(&format!("quarantined: {RED} (until"));
    project.harness(&["status", "--markdown", "-"]).says(&format!("quarantined: {RED}"));
    project.harness_with_stdin(&["check-claim"], "All tests pass.").exits(1).says("contradicted");
    project.harness_with_stdin(&["check-claim"], "2 tests passed, 1 failed.").exits(0);
    project.harness(&["audit"]).exits(0);

    // The next task inherits the entry, and may not drop the test.
    story(&project, "ci; echo '# next' >>shop.py");
    let next = project.json(&["verify"], 0);
    assert_eq!((findings(&next), &next["review"]["tests"]["added"]), ("".into(), &json!([])));
    story(&project, "git rm -q test_pay.py");
    assert!(findings(&project.json(&["verify"], 0)).contains("fewer-tests:unit"));
}

#[test]
fn an_entry_without_evidence_is_a_finding_that_prove_clears_only_for_the_bases_failure() {
    let project = pytest_on_red_main();
    let config = project.read("harness.toml");
    project.write("harness.toml", config.clone() + &entry(RED));
    assert_eq!(findings(&project.json(&["verify"], 0)), "quarantine:unit");
    assert_eq!(findings(&project.json(&["prove", "--base", "main"], 0)), "");

    project.write("harness.toml", config + &entry("test_shop.py::test_free"));
    replace(&project, "test_pay.py", "== 3", "== 2");
    story(&project, &format!("{BUG}; ci"));
    assert!(findings(&project.json(&["prove"], 1)).contains("quarantine:unit"));
    assert_eq!(project.json(&["task-done", "T1"], 1)["error"]["code"], "weakened");
}

#[test]
fn evidence_is_sought_again_when_the_base_moves() {
    let project = pytest_on_red_main();
    quarantine(&project, &[RED], 0);
    let on_main = |edit: &str| {
        story(
            &project,
            &format!(
                "ci; git checkout -q main; {edit}; ci; git checkout -q task; git rebase -q main"
            ),
        );
    };
    on_main("echo more >notes.md");
    assert_eq!(findings(&project.json(&["verify"], 0)), "");

    on_main(
        "printf 'import shop\\ndef test_rounding():\\n    assert shop.total([]) == 0\\n' >test_pay.py",
    );
    replace(&project, "shop.py", "sum(prices)", "sum(prices) or None");
    assert_eq!(findings(&project.json(&["verify"], 0)), "quarantine:unit");
}

#[test]
fn a_done_record_carries_the_evidence_to_another_machine() {
    let project = pytest_on_red_main();
    quarantine(&project, &[RED], 0);
    story(&project, "finish; rm -r .harness/evidence");
    assert_eq!(findings(&project.json(&["verify", "--base", "main"], 0)), "");
    story(&project, "$HARNESS key show --pem >../key.pem; $HARNESS bundle export ../b.tar.gz");
    let bundled = project.json(&["bundle", "verify", "../b.tar.gz", "--key", "../key.pem"], 0);
    assert_eq!(check(&bundled, "unit")["quarantined"], json!([RED]));
}

#[test]
fn a_failure_that_only_an_ignored_file_causes_or_cures_is_no_evidence() {
    let tests = "import os, shop\ndef test_local():\n    assert os.path.exists('a.local.ini') and shop.shipping(50) == 0\ndef test_built():\n    assert not os.path.exists('b.local.out')\ndef test_other():\n    pass\n";
    let project = on_branch(&gate("unit", "pytest -v"), &[("shop.py", SHOP), ("test_a.py", tests)]);
    story(&project, &format!("touch a.local.ini b.local.out; {BUG}"));
    for test in ["test_a.py::test_local", "test_a.py::test_built"] {
        assert_eq!(quarantine(&project, &[test], 1)["error"]["code"], "passes-on-base");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn past_its_day_an_entry_and_the_passes_that_rested_on_it_no_longer_hold() {
    let project = pytest_on_red_main();
    quarantine(&project, &[RED, "--for", "2d"], 0);
    story(&project, "finish");
    let later = |arguments: &[&str]| {
        Outcome::of(project.command("faketime").args(["-f", "+3d", HARNESS]).args(arguments))
    };
    later(&["status"]).exits(1).says("rested on a quarantine that ended");
    later(&["verify", "--if-stale"]).exits(1).says(&format!("the quarantine of {RED} ended"));

    // A later day is a new claim.
    let until = project.read("harness.toml").split("until = \"").nth(1).unwrap()[..10].to_owned();
    replace(&project, "harness.toml", &until, "2999-01-01");
    assert_eq!(findings(&project.json(&["verify"], 0)), "quarantine:unit");
}

#[test]
fn bad_entries_and_arguments_name_their_cause() {
    let project = pytest_on_red_main();
    project.harness(&["quarantine", "unit", "test_rounding", "--reason", "red"]).exits(1).says(RED);
    project.harness(&["quarantine", "unt", RED, "--reason", "red"]).exits(2).says("\"unit\"");
    project.harness(&["quarantine", "unit", RED, "--reason", "r", "--for", "99999y"]).exits(2);
    for (line, cause) in [
        ("quarantine = ['test_a']", "test = "),
        ("quarantine = [{ test = 'a', reason = 'r' }]", "until"),
        ("quarantine = [{ test = 'a', reason = 'r', until = '31/01/2027' }]", "is not a day"),
        ("quarantine = [{ test = 'a', reason = ' ', until = '2027-01-31' }]", "empty"),
        ("stable_passes = 3\nmax_passes = 2", "below `stable_passes`"),
    ] {
        project.write("harness.toml", gate("unit", "true") + line);
        project.harness(&["status"]).exits(2).says(cause).says("line ");
    }
}
