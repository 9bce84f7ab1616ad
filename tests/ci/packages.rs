//! The action, and the script with which it and the templates fetch a built harness.

use super::{Change, bash, gates, list, packed, parse, runner};
use crate::common::{Outcome, Sandbox, repository_path};

/// Runs the action's steps in the project, up to the first that fails.
fn run_action(project: &Sandbox, package: &str, arguments: &str) -> Outcome {
    let action = parse(&std::fs::read_to_string(repository_path("action.yml")).unwrap());
    let outside = |name| project.outside(name).display().to_string();
    let expand = |text: &str| {
        text.replace("${{ inputs.package }}", package)
            .replace("${{ inputs.arguments }}", arguments)
            .replace("${{ runner.temp }}", &outside("temp"))
    };
    project.write(project.outside("path"), "");
    let mut last: Option<Outcome> = None;
    for step in list(&action["runs"]["steps"]) {
        if last.as_ref().is_some_and(|it| it.code != Some(0)) {
            break;
        }
        let added = project.read(project.outside("path")).replace('\n', ":");
        let mut variables = vec![
            ("PATH".into(), added + &std::env::var("PATH").unwrap()),
            ("GITHUB_PATH".into(), outside("path")),
            ("GITHUB_ACTION_PATH".into(), repository_path("").display().to_string()),
        ];
        let declared = step["env"].as_object().unwrap().iter();
        variables.extend(declared.map(|(name, it)| (name.clone(), expand(it.as_str().unwrap()))));
        last = Some(bash(project, ".", step["run"].as_str().unwrap(), &variables));
    }
    last.unwrap()
}

#[test]
fn action_runs_harness_and_fails_as_it_does() {
    let machine = runner();
    for change in Change::ALL {
        let project = Sandbox::with_config(&gates());
        project.write("check.sh", "! grep -q bad src/app.txt\n");
        project.commit();
        let arguments = format!("prove\n  --base {}", change.commit(&project));
        let outcome = run_action(&project, &packed(&machine), &arguments);
        outcome.exits(i32::from(change != Change::Green)).says(change.word());
    }
}

#[test]
fn every_kind_of_package_installs_and_a_wrong_one_is_named() {
    let machine = runner();
    let archive = packed(&machine);
    let (url, sum) = archive.split_once("#sha256=").unwrap();
    machine.sh("cd \"$OUTSIDE\"; python3 -m zipfile -c a.whl harness-1; tar -czf empty.tgz tools");
    machine.write(machine.outside("other-platform"), b"\x7fELF\0\0");
    let path = |name| machine.outside(name).display().to_string();
    for (package, code, says) in [
        (archive.clone(), 0, "harness 0."),
        (url.to_owned(), 0, "harness 0."),
        (path("a.whl"), 0, "harness 0."),
        (path("tools/built"), 0, "harness 0."),
        (format!("{}#sha256={sum}", path("a.whl")), 1, "another checksum"),
        (format!("{url}#sha256="), 1, "another checksum"),
        (path("empty.tgz"), 1, "holds no harness"),
        (path("other-platform"), 1, "holds no harness"),
        (path("absent.tar.gz"), 1, "absent.tar.gz"),
    ] {
        run_action(&Sandbox::folder(), &package, "--version").exits(code).says(says);
    }
    assert_eq!(run_action(&Sandbox::folder(), &archive, "").exits(0).stdout, "");
}
