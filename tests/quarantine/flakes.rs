//! A neighbour's flaky test costs a bounded number of runs, and has a way out.

use serde_json::json;

use super::quarantine;
use crate::{
    common::{Sandbox, check},
    proof::support::*,
};

/// `theirs` fails whenever the next line of `$OUTSIDE/luck` is `bad`.
const RUNNER: &str = r#"luck=$(head -n 1 "$OUTSIDE/luck"); sed -i.old 1d "$OUTSIDE/luck"
echo 1..2; echo "ok 1 - mine"
if [ "$luck" = bad ]; then echo "not ok 2 - theirs"; exit 1; fi; echo "ok 2 - theirs""#;

fn project(settings: &str) -> Sandbox {
    let project =
        on_branch(&(settings.to_owned() + &gate("unit", "sh test.sh")), &[("test.sh", RUNNER)]);
    luck(&project, "");
    project
}

fn luck(project: &Sandbox, runs: &str) {
    project.write(project.outside("luck"), runs.replace(' ', "\n"));
}

#[test]
fn the_penalty_is_capped_and_its_cause_and_way_out_are_told() {
    for (settings, cap) in [("", 4), ("max_passes = 3\n", 3)] {
        let project = project(settings);
        luck(&project, "good bad bad bad bad bad");
        (0..6).for_each(|_| drop(project.harness(&["verify"])));
        let told = project.harness(&["verify", "--once"]).exits(1).says(&format!("streak 1/{cap}"));
        told.says("(5 failures) in theirs").says("harness quarantine unit theirs --tries");
        let reply = project.json(&["verify"], 0);
        assert_eq!(check(&reply, "unit")["raised_by"], json!(["theirs"]));
    }
}

#[test]
fn lowering_the_cap_is_a_finding_and_raising_it_is_none() {
    for (cap, expected) in [(2, "max_passes:unit"), (4, ""), (9, "")] {
        let project = project("");
        project
            .write("harness.toml", format!("max_passes = {cap}\n{}", project.read("harness.toml")));
        assert_eq!(findings(&project.json(&["verify"], 0)), expected);
    }
}

#[test]
fn a_flake_on_an_accepted_commit_is_evidence_and_its_penalty_goes_with_it() {
    let project = project("");
    luck(&project, "good bad");
    story(&project, "run; run; echo work >notes.md");
    assert_eq!(check(&project.json(&["status"], 1), "unit")["required"], 2);
    assert_eq!(quarantine(&project, &["theirs"], 0)["entries"][0]["is_flaky"], true);
    luck(&project, "bad");
    let reply = project.json(&["verify"], 0);
    assert_eq!((&check(&reply, "unit")["required"], findings(&reply)), (&json!(1), "".into()));
}

#[test]
fn a_flake_seen_only_on_this_change_needs_tries_on_the_base() {
    let project = project("");
    luck(&project, "good bad");
    story(&project, "echo work >notes.md; ci; run; run");
    assert_eq!(
        quarantine(&project, &["theirs", "--tries", "2"], 1)["error"]["code"],
        "passes-on-base"
    );
    luck(&project, "good good bad bad");
    quarantine(&project, &["theirs", "--tries", "9"], 0);
    assert_eq!(project.read(project.outside("luck")), "bad");

    story(&project, "run; run");
    assert_eq!(project.json(&["flaky"], 0)["flaky"][0]["contents"], 2);
}
