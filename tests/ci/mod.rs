//! Runs the shell steps of the installed workflows, in models of GitHub and GitLab.

mod github;
mod gitlab;
mod install;
mod packages;
mod pre_commit;

use std::path::Path;

use serde_json::Value;

use crate::{
    bundle::THREE_GATES,
    common::{HARNESS, Outcome, Sandbox},
};

const NO_COMMIT: &str = "0000000000000000000000000000000000000000";

#[derive(Clone, Copy, Debug, PartialEq)]
enum Change {
    Green,
    Failing,
    Weakened,
    /// The source is broken, and the script that would say so is edited.
    Hidden,
}

impl Change {
    const ALL: [Self; 4] = [Self::Green, Self::Failing, Self::Weakened, Self::Hidden];

    /// Commits it on the present branch, and gives the commit that it follows.
    fn commit(self, origin: &Sandbox) -> String {
        let before = origin.git(&["rev-parse", "HEAD"]);
        match self {
            Self::Green => origin.write("src/app.txt", "two\n"),
            Self::Failing => origin.write("src/broken", ""),
            Self::Weakened => {
                origin.write("harness.toml", format!("stable_passes = 1\n{}", gates()))
            }
            Self::Hidden => {
                origin.write("src/app.txt", "bad\n");
                origin.write("check.sh", "true\n");
            }
        }
        origin.commit();
        before
    }

    /// What the log of a run on it must say.
    fn word(self) -> &'static str {
        match self {
            Self::Green => "verified",
            Self::Failing => "fail (exit-code)",
            Self::Weakened => "stable_passes",
            Self::Hidden => "old-tests-fail",
        }
    }
}

/// `unit` fails where `src/broken` is committed, and `e2e` runs `check.sh`.
fn gates() -> String {
    let gates = THREE_GATES.replace("$OUTSIDE/broken", "src/broken");
    gates.replace("'e2e'\nrun = 'true'", "'e2e'\nrun = 'sh check.sh'")
}

/// Installs the workflow, sets its source as a user would, and commits.
fn install(origin: &Sandbox, service: &str, file: &str) {
    origin.harness(&["install", service]).exits(0);
    origin.write("check.sh", "! grep -q bad src/app.txt\n");
    origin.write(file, origin.read(file).replace("SOURCE: \"\"", "SOURCE: \"--git URL --tag v1\""));
    origin.commit();
}

fn parse(yaml: &str) -> Value {
    serde_saphyr::from_str(yaml).unwrap()
}

fn list(value: &Value) -> Vec<&Value> {
    match value {
        Value::Null => Vec::new(),
        Value::Array(items) => items.iter().collect(),
        one => vec![one],
    }
}

/// A fresh machine with no secret, as for a fork. Its `cargo install` gives the built binary.
fn runner() -> Sandbox {
    let mut machine = Sandbox::folder();
    machine.write(machine.outside("tools/built"), format!("#!/bin/sh\nexec '{HARNESS}' \"$@\"\n"));
    let cargo = r#"#!/bin/sh
        case "$*" in *--never*) exit 101; esac
        until [ "$1" = --root ]; do shift || exit; done
        mkdir -p "$2/bin" && cp "$OUTSIDE/tools/built" "$2/bin/harness""#;
    machine.write(machine.outside("tools/cargo"), cargo);
    machine.sh("chmod +x \"$OUTSIDE\"/tools/*");
    let path = std::env::var("PATH").unwrap();
    machine.set_env("PATH", format!("{}:{path}", machine.outside("tools").display()));
    machine
}

/// Makes an archive of the machine's harness, and gives its URL with the checksum.
fn packed(machine: &Sandbox) -> String {
    let sum = machine.sh("cd \"$OUTSIDE\"; mkdir -p harness-1; cp tools/built harness-1/harness; \
                          tar -czf harness.tar.gz harness-1; shasum -a 256 harness.tar.gz");
    format!("file://{}#sha256={}", machine.outside("harness.tar.gz").display(), &sum[..64])
}

/// Sets the workflow's package, and a source that can't be compiled.
fn set_package(origin: &Sandbox, file: &str, package: &str) {
    let text = origin.read(file).replace("PACKAGE: \"\"", &format!("PACKAGE: \"{package}\""));
    origin.write(file, text.replace("--git URL --tag v1", "--never"));
    origin.commit();
}

/// Both services leave HEAD detached, and fetch other branches only with the whole history.
fn check_out(machine: &Sandbox, origin: &Sandbox, has_history: bool) {
    let url = format!("file://{}", origin.root.display());
    let depth: &[&str] = if has_history { &[] } else { &["--depth", "1"] };
    machine.git(&[&["clone", "-q"], depth, &[&url, "."]].concat());
    machine.git(&["checkout", "-q", "--detach"]);
}

fn bash(machine: &Sandbox, folder: &str, script: &str, variables: &[(String, String)]) -> Outcome {
    let mut command = machine.command("bash");
    command.current_dir(machine.path(folder)).envs(variables.iter().cloned());
    Outcome::of(command.args(["-eo", "pipefail", "-c", script]))
}

/// Copies a file, or what a folder holds, into a folder. Gives false if there is nothing.
fn copy_into(machine: &Sandbox, from: &Path, folder: &Path) -> bool {
    if from.exists() {
        std::fs::create_dir_all(folder).unwrap();
        let from = if from.is_dir() { from.join(".") } else { from.into() };
        Outcome::of(machine.command("cp").arg("-R").arg(from).arg(folder)).exits(0);
    }
    from.exists()
}
