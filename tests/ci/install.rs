use super::parse;
use crate::common::Sandbox;

const GITHUB: &str = ".github/workflows/harness.yml";
const GITLAB: &str = ".gitlab-ci.yml";
const SERVICES: [(&str, &str); 2] = [("github", GITHUB), ("gitlab", GITLAB)];

#[test]
fn gitlab_jobs_join_the_existing_pipeline_and_leave_it_as_it_was() {
    let theirs = "stages:\n  - unit-test\n\nmine:\n  stage: unit-test\n  script: [make]\n";
    let sandbox = Sandbox::with_gate("true");
    sandbox.write(GITLAB, theirs);
    sandbox.harness(&["install", "gitlab"]).exits(0);
    let both = sandbox.read(GITLAB);
    assert!(both.starts_with(theirs) && parse(&both)[".harness"]["stage"] == "unit-test", "{both}");
    sandbox.write(GITLAB, both.replace("SOURCE: \"\"", "SOURCE: \"--path tools\""));
    sandbox.harness(&["install", "gitlab"]).exits(0).says("nothing to change");
    sandbox.harness(&["uninstall", "gitlab"]).exits(0);
    assert_eq!(sandbox.read(GITLAB), theirs);
}

#[test]
fn unedited_jobs_follow_the_project_and_keep_its_line_ends() {
    let sandbox = Sandbox::with_gate("true");
    sandbox.write(GITLAB, "include: {project: a/b, file: c.yml}\r\n");
    sandbox.harness(&["install", "gitlab"]).exits(0).says("c.yml").says("could not be read");
    sandbox.write(GITLAB, sandbox.read(GITLAB) + "mine: {only: [merge_requests]}\r\n");
    sandbox.harness(&["install", "gitlab"]).exits(0).says("updated");
    let text = sandbox.read(GITLAB);
    assert!(parse(&text)[".harness"]["rules"].is_array(), "{text}");
    assert!(!text.replace("\r\n", "").contains('\n'));
}

#[test]
fn workflow_goes_to_the_top_of_the_repository_and_runs_in_the_root() {
    let mut sandbox = Sandbox::with_gate("true");
    sandbox.sh("mkdir -p apps/web; mv harness.toml apps/web; echo '{}' > apps/web/package.json");
    sandbox.write("apps/.nvmrc", "24\n");
    sandbox.root.push("apps/web");
    sandbox.harness(&["install", "github"]).exits(0).says("HARNESS_SOURCE");
    let workflow = sandbox.read(format!("../../{GITHUB}"));
    for part in ["working-directory: \"apps/web\"", "npm ci", "node-version-file: \"apps/.nvmrc\""]
    {
        assert!(workflow.contains(part), "{workflow}");
    }
}

#[test]
fn edited_jobs_and_those_of_another_project_are_kept() {
    for (service, file) in SERVICES {
        let mut sandbox = Sandbox::with_gate("true");
        sandbox.harness(&["install", service]).exits(0);
        sandbox.write("other/harness.toml", sandbox.read("harness.toml"));
        sandbox.root.push("other");
        sandbox.harness(&["install", service]).exits(0).says("--force");
        sandbox.root.pop();
        let edited = sandbox.read(file).replace("harness prove", "harness prove --jobs 2");
        sandbox.write(file, &edited);
        for verb in ["install", "uninstall"] {
            sandbox.harness(&[verb, service]).exits(0).says("--force");
        }
        assert_eq!(sandbox.read(file), edited);
    }
}

/// A project as the first release left it, with the source set. Gives the workflow's path too.
fn released(name: &str, root: &str, file: &str) -> (Sandbox, std::path::PathBuf) {
    let mut sandbox = Sandbox::folder();
    sandbox.copy_fixture(&format!("golden/ci-v1/{name}"));
    sandbox.git(&["init", "-q"]);
    let file = sandbox.path(file);
    sandbox.write(&file, sandbox.read(&file).replace("SOURCE: \"\"", "SOURCE: --git URL"));
    sandbox.root.push(root);
    (sandbox, file)
}

#[test]
fn released_workflows_are_upgraded_and_removed_without_force() {
    for (name, root) in [("plain", "."), ("yarn", "web")] {
        for (service, file) in SERVICES {
            let (sandbox, path) = released(name, root, file);
            sandbox.harness(&["install", service]).exits(0).says("updated");
            let upgraded = sandbox.read(&path);
            assert!(upgraded.contains("SOURCE: --git URL") && upgraded.contains("git merge-base"));
            assert_eq!(upgraded.contains("--force corepack"), name == "yarn");
            sandbox.harness(&["install", service]).exits(0).says("nothing to change");

            let (sandbox, path) = released(name, root, file);
            sandbox.harness(&["uninstall", service]).exits(0).says("removed");
            assert!(!std::fs::read_to_string(path).unwrap_or_default().contains("harness"));
        }
    }
}

#[test]
fn released_workflow_with_an_edit_is_kept_and_told_how_to_upgrade() {
    for (service, file) in SERVICES {
        let (sandbox, path) = released("yarn", "web", file);
        let edited = sandbox.read(&path).replace("--frozen-lockfile", "--immutable");
        sandbox.write(&path, &edited);
        sandbox.harness(&["install", service]).exits(0).says("earlier release").says("--force");
        assert_eq!(sandbox.read(&path), edited);
        sandbox.harness(&["install", service, "--force"]).exits(0).says("updated");
        assert!(sandbox.read(&path).contains("SOURCE: --git URL"));
    }
}
