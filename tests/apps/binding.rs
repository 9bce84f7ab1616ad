//! Which edits to the config and to the baselines expire a check's evidence.

use super::statuses;
use crate::common::Sandbox;

const CONFIG: &str = r#"stable_passes = 1
env_file = "test.env"
[[server]]
name = "files"
static = "src"
[[server]]
name = "spare"
static = "src" # spare
[[gate]]
name = "build"
run = ": build"
inputs = "src"
[[gate]]
name = "unit"
run = ": unit"
needs = ["build", "files"]
inputs = "src"
[[gate]]
name = "toml"
run = ": toml"
inputs = "*.toml"
[[request]]
name = "login"
path = "/app.txt?login"
server = "files"
inputs = "src"
[[request]]
name = "orders"
path = "/app.txt"
server = "files"
session = "login"
inputs = "src"
"#;

fn verified() -> Sandbox {
    let project = Sandbox::with_config(CONFIG);
    project.write("test.env", "A=1");
    project.commit();
    project.json(&["verify"], 0);
    project
}

fn present_statuses(project: &Sandbox) -> String {
    statuses(&project.harness(&["status", "--json"]).json())
}

#[test]
fn a_check_with_inputs_is_bound_to_all_that_runs_for_it_and_to_no_more() {
    let project = verified();
    for (from, to, expected) in [
        ("[[gate]]", "# a comment\n[[gate]]", "pass pass stale pass pass"),
        ("\"src\" # spare", "\"other\"", "pass pass stale pass pass"),
        (": unit", ": other", "pass stale stale pass pass"),
        (": build", ": other", "stale stale stale pass pass"),
        ("\": build\"", "\": build\"\nenv = { A = 2 }", "stale stale stale pass pass"),
        ("name = \"files\"", "name = \"files\"\nspa = true", "pass stale stale stale stale"),
        ("?login", "?other", "pass pass stale stale stale"),
        ("\"test.env\"", "[\"test.env\", \".env\"]", "stale stale stale stale stale"),
        ("stable_passes", "rewrites = \"src\"\nstable_passes", "stale stale stale stale stale"),
    ] {
        project.write("harness.toml", CONFIG.replace(from, to));
        assert_eq!(present_statuses(&project), expected, "{to}");
    }
    project.write("harness.toml", CONFIG);
    project.write("test.env", "A=2");
    assert_eq!(present_statuses(&project), "stale stale stale stale stale");
}

#[test]
fn a_bundle_from_before_an_edit_to_another_check_counts_beside_one_of_this_commit() {
    let project = verified();
    project.sh("$HARNESS bundle export ../old.tgz; $HARNESS key show --pem >../key.pem");
    project.write("harness.toml", CONFIG.replace(": unit", ": other"));
    project.commit();
    project.sh("rm -r .harness/evidence; $HARNESS verify --only unit,toml; $HARNESS bundle export ../new.tgz");
    let judged = |bundles: &[&str]| {
        let arguments = [&["bundle", "verify", "--json", "--key", "../key.pem"], bundles].concat();
        statuses(&project.harness(&arguments).json())
    };
    assert_eq!(judged(&["../old.tgz"]), "stale stale stale stale stale");
    assert_eq!(judged(&["../old.tgz", "../new.tgz"]), "pass pass pass pass pass");
}

#[test]
fn approving_a_baseline_expires_that_page_alone() {
    let page = |name: &str, more: &str| {
        format!(
            "[[page]]\nname = '{name}'\npath = '/{name}.html'\nviewports = '320x240'\nexpect_text = 'Page'\n{more}\n"
        )
    };
    let project = Sandbox::with_config(&format!(
        "stable_passes = 1\n[[server]]\nname = 'web'\nstatic = 'src'\n{}{}{}",
        super::gate("unit", "true", ""),
        page("a", "baseline = true"),
        page("ab", "baseline = true\ninputs = 'src'"),
    ));
    project.write("src/a.html", "<h1>Page A</h1>");
    project.write("src/ab.html", "<h1>Page B</h1>");
    assert_eq!(statuses(&project.json(&["verify"], 1)), "pass fail fail");
    project.json(&["baseline", "approve", "ab"], 0);
    assert_eq!(present_statuses(&project), "pass fail stale");
    project.json(&["baseline", "approve", "a"], 0);
    project.json(&["verify", "--only", "a,ab"], 0);
    project.json(&["task-done", "T1"], 1);
    project.commit();
    project.json(&["task-done", "T1"], 0);

    for (edit, expected) in [
        ("cp ab/*.png a", "pass stale pass"),
        ("rm ab/*.png", "pass pass fail"),
        ("echo : >a/run.sh", "stale stale pass"),
        ("ln -sf ../ab/320x240.png a/320x240.png", "stale stale stale"),
    ] {
        project.sh(&format!("cd .harness/baselines; git checkout -q .; git clean -fdq .; {edit}"));
        assert_eq!(present_statuses(&project), expected, "{edit}");
    }
}
