//! Several projects in one repository share its content, but not their reports.

use crate::common::Sandbox;

const WRITES_REPORTS: &str = r#"
mkdir -p ../reports
echo "<testsuite><testcase name='t$RANDOM'/></testsuite>" | tee out.xml > ../reports/a.xml
printf 'TN:t%s\nSF:app.txt\nDA:1,1\nend_of_record\n' $RANDOM > lcov.info
"#;

/// The project `a` writes reports. The project `b` has one gate with these keys.
fn two_projects(keys_of_b: &str) -> Sandbox {
    let repository = Sandbox::folder();
    repository.git(&["init", "-q"]);
    let gate = "stable_passes = 1\n[[gate]]\nname = 'unit'\n";
    let reports = "junit = ['out.xml', '../reports/a.xml']";
    let run = format!("run = {WRITES_REPORTS:?}\ncoverage = 'lcov.info'");
    repository.write("a/harness.toml", format!("{gate}{run}\n{reports}"));
    repository.write("a/app.txt", "one\n");
    repository.write("b/harness.toml", format!("{gate}{keys_of_b}"));
    repository.commit();
    repository
}

fn verdict_of(repository: &Sandbox, project: &str) -> String {
    let status = repository.sh(&format!("cd {project}; \"$HARNESS\" status --json || true"));
    let reply: serde_json::Value = serde_json::from_str(&status).unwrap();
    reply["verdict"].as_str().unwrap().to_owned()
}

const VERIFY_A: &str = r#"cd a; "$HARNESS" verify --only unit --html ../a.html --markdown a.md
"$HARNESS" bundle export a.tgz"#;
const VERIFY_B: &str = r#"cd b; "$HARNESS" verify"#;

#[test]
fn a_neighbours_reports_expire_nothing() {
    for keys in ["run = 'true'", "run = 'mkdir -p ../reports'\ninputs = ['.', '../a']"] {
        let repository = two_projects(keys);
        repository.sh(VERIFY_B);
        for _ in 0..2 {
            repository.sh(VERIFY_A);
            assert_eq!(verdict_of(&repository, "b"), "stable", "{keys}");
        }
        repository.sh(r#"cd b; "$HARNESS" task-done T"#);
    }
}

#[test]
fn a_neighbour_that_runs_meanwhile_voids_nothing() {
    let repository = two_projects("run = 'cd ../a; \"$HARNESS\" verify --junit all.xml'");
    assert!(!repository.sh(&format!("{VERIFY_B} 2>&1")).contains("starting over"));
    assert_eq!(verdict_of(&repository, "a"), "stable");
}

#[test]
fn a_report_that_a_check_names_stays_its_content() {
    for keys in [
        "run = 'grep -q testcase ../a/out.xml'",
        "run = 'cat *.info'\ncwd = '../a'",
        "run = 'true'\nenv = { REPORT = '../a/out.xml' }",
        "run = 'true'\ninputs = ['.', '../reports']",
        "run = 'true'\ninputs = ['../**/*.info']",
    ] {
        let repository = two_projects(keys);
        repository.sh(VERIFY_A);
        repository.sh(VERIFY_B);
        repository.sh("for f in a/out.xml a/lcov.info reports/a.xml; do echo >> $f; done");
        assert_eq!(verdict_of(&repository, "b"), "stale", "{keys}");
    }
}

#[test]
fn a_neighbours_config_hides_nothing_but_its_own_untracked_reports() {
    for edit in [
        "echo 'exit 1' > a/lib.sh",
        "echo '<testsuite/>' > b/fixture.xml",
        "git add a/out.xml",
        "echo edited >> a/a.md",
        "echo '<testsuite/>' > b/sample/out.xml",
    ] {
        let repository = two_projects("run = 'true'");
        let greedy = "\n[[gate]]\nname = 'greedy'\nrun = 'true'\njunit = ['lib.sh', '../b/*.xml']";
        repository.write("a/harness.toml", repository.read("a/harness.toml") + greedy);
        repository.sh("mkdir b/sample; cp a/harness.toml b/sample");
        repository.commit();
        repository.sh(VERIFY_A);
        repository.sh(VERIFY_B);
        repository.sh(edit);
        assert_eq!(verdict_of(&repository, "b"), "stale", "{edit}");
    }
}

#[test]
fn the_hook_at_the_top_asks_only_the_project_that_changed() {
    let repository = two_projects("run = 'true'");
    let hook = |event| repository.harness_with_stdin(&["hook", event], r#"{"session_id": "s"}"#);
    hook("start");
    repository.write("a/app.txt", "two\n");
    let answer = hook("stop").json();
    let reason = answer["reason"].as_str().unwrap();
    assert!(reason.contains("project/a,") && !reason.contains("project/b,"), "{reason}");
    repository.sh(r#"cd a; "$HARNESS" verify --markdown ../a.md"#);
    assert_eq!(hook("stop").json(), serde_json::json!({}));
}
