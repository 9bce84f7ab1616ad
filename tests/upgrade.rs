//! A whole project that release 8f80267 made opens, and its work goes on. `make.sh` beside the archive says what it holds.

use serde_json::{Value, json};

use crate::common::{HARNESS, Sandbox, check, repository_path};

/// The project with its git history, and beside it its home folder, a bundle and the public key.
fn released_project() -> Sandbox {
    let mut project = Sandbox::folder();
    let archive = repository_path("fixtures/golden/release-8f80267/project.tar.gz");
    project.sh(&format!("tar -xzf '{}' -C \"$OUTSIDE\"", archive.display()));
    let binaries = std::path::Path::new(HARNESS).parent().unwrap().display();
    project.set_env("PATH", format!("{binaries}:{}", std::env::var("PATH").unwrap()));
    project
}

#[test]
fn it_opens_whole_and_needs_no_new_run() {
    let project = released_project();
    let status = project.json(&["status"], 0);
    assert_eq!(status["findings"], json!([]));
    assert_eq!(check(&status, "unit")["tests"]["passed"], 3);
    let audit = project.json(&["audit"], 0);
    assert_eq!(audit["done_records"], 3);
    for receipt in project.json(&["log"], 0)["receipts"].as_array().unwrap() {
        project.json(&["show", receipt["id"].as_str().unwrap()], 0);
    }
    let waived = project.sh("ls .harness/done/TASK-2.*");
    project.harness(&["show", waived.trim()]).exits(0).says("printing was removed");
    project.json(&["bundle", "verify", "../bundle.tar.gz", "--key", "../key.pem"], 0);
    assert_eq!(project.json(&["report", "export"], 0)["tasks"][0]["status"], "done");
    assert_eq!(project.git(&["status", "--porcelain"]), "");
    assert_eq!(project.json(&["clarify", "show", "search"], 0)["round"][0]["id"], "Q2");

    project.json(&["task-done", "TASK-3"], 0);
    assert_eq!(project.json(&["audit"], 0)["receipts"], audit["receipts"]);
}

#[test]
fn its_records_still_guard_its_tests() {
    let project = released_project();
    project
        .sh("rm -r .harness/evidence; perl -pi -e 's|src/abilities.txt|site/orders.txt|' test.sh");
    assert_eq!(project.json(&["verify"], 0)["findings"][0]["id"], "fewer-tests:unit");
}

#[test]
fn both_of_its_features_go_on_to_done() {
    let project = released_project();
    assert_eq!(project.next()["argv"][2], "T2");
    project.walk_to("none");
    for _ in 0..60 {
        let next = project.json(&["next", "search"], 0);
        if next["action"] == "none" {
            break;
        }
        project.run_words(&project.prepare_step(&next), 0);
    }
    for feature in ["export", "search"] {
        assert_eq!(project.json(&["report", feature], 0)["phase"], "done");
    }
    let answers = project.read(".harness/tasks/search/clarification/answers.md");
    assert!(answers.contains("The list is long"), "{answers}");
    project.json(&["audit"], 0);
}

#[test]
fn its_hook_holds_a_turn_that_began_before_the_upgrade() {
    let project = released_project();
    let settings: Value = serde_json::from_str(&project.read(".claude/settings.json")).unwrap();
    let hook = settings["hooks"]["Stop"][0]["hooks"][0]["command"].as_str().unwrap();
    let stop = || project.sh(&format!(r#"echo '{{"session_id": "old"}}' | {{ {hook}; }}"#));
    assert_eq!(stop(), "{}\n");
    project.sh("echo searches >>src/abilities.txt");
    assert!(stop().contains(r#""decision":"block""#));
    project.json(&["verify"], 0);
    assert_eq!(stop(), "{}\n");
}

#[test]
fn what_it_installed_is_upgraded_or_removed_without_force() {
    let hosts = ["claude-code", "codex", "cursor", "gemini", "github"];
    let installed =
        "find . -type f -path './.*' ! -path './.git/*' ! -path './.harness/*' ! -name .gitignore";
    for commands in [&["uninstall"][..], &["install", "uninstall"]] {
        let project = released_project();
        for command in commands {
            for host in hosts {
                let outcome = project.harness(&[command, host]).exits(0);
                assert!(!outcome.to_string().contains("--force"), "{outcome}");
            }
        }
        assert_eq!(project.sh(installed), "");
    }
}

#[test]
fn evidence_that_covered_a_neighbours_report_stays_stable() {
    let mut project = Sandbox::folder();
    let archive = repository_path("fixtures/golden/release-8f80267/neighbours.tar.gz");
    project.sh(&format!("tar -xzf '{}' -C \"$OUTSIDE\"", archive.display()));
    project.root.push("web");
    assert_eq!(project.verdict(), "stable");
    project.json(&["task-done", "T"], 0);
    project.sh("echo >> ../api/out.xml; $HARNESS verify; echo >> ../api/out.xml");
    assert_eq!(project.verdict(), "stable");
}
