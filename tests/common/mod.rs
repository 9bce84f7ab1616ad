//! A throwaway project with its own home, git config and key.

pub mod feature;

use std::{
    fmt, fs,
    io::Write,
    path::{Path, PathBuf},
    process::{Command, Output, Stdio},
    time::{Duration, Instant},
};

use serde_json::Value;
use tempfile::TempDir;

pub const HARNESS: &str = env!("CARGO_BIN_EXE_harness");

pub fn repository_path(relative: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(relative)
}

pub struct Sandbox {
    folder: TempDir,
    /// Where commands run, and what relative paths start from.
    pub root: PathBuf,
    env: Vec<(String, String)>,
}

impl Sandbox {
    /// An empty folder outside git.
    pub fn folder() -> Self {
        let folder = TempDir::new().unwrap();
        let root = folder.path().canonicalize().unwrap().join("project");
        fs::create_dir(&root).unwrap();
        fs::create_dir(folder.path().join("home")).unwrap();
        let git_config = "[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n\
                          [protocol \"file\"]\nallow = always\n[gc]\nauto = 0\n[maintenance]\nauto = false\n";
        fs::write(folder.path().join("home/.gitconfig"), git_config).unwrap();
        Self { folder, root, env: Vec::new() }
    }

    /// A repository whose first commit holds this config and `src/app.txt`.
    pub fn with_config(config: &str) -> Self {
        let sandbox = Self::folder();
        sandbox.git(&["init", "-q"]);
        sandbox.write("harness.toml", config);
        sandbox.write("src/app.txt", "one\n");
        sandbox.commit();
        sandbox
    }

    /// The same with one gate, named `unit`.
    pub fn with_gate(run: &str) -> Self {
        Self::with_config(&format!("[[gate]]\nname = \"unit\"\nrun = {}\n", Value::from(run)))
    }

    /// A path beside the project, so not content. Commands see that folder as `$OUTSIDE`.
    pub fn outside(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn path(&self, relative: impl AsRef<Path>) -> PathBuf {
        self.root.join(relative)
    }

    pub fn set_env(&mut self, name: &str, value: impl AsRef<std::ffi::OsStr>) {
        self.env.push((name.into(), value.as_ref().to_str().unwrap().into()));
    }

    pub fn write(&self, relative: impl AsRef<Path>, content: impl AsRef<[u8]>) {
        let path = self.path(relative);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    pub fn read(&self, relative: impl AsRef<Path>) -> String {
        let path = self.path(relative);
        fs::read_to_string(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display()))
    }

    /// Copies a folder of `fixtures/` into the project.
    pub fn copy_fixture(&self, name: &str) {
        let source = repository_path("fixtures").join(name).join(".");
        Outcome::of(self.command("cp").arg("-R").arg(source).arg(".")).exits(0);
    }

    /// A command in the project, with a cleared environment.
    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.root).env_clear().stdin(Stdio::null());
        for name in ["PATH", "HARNESS_BROWSER", "RUSTUP_TOOLCHAIN", "TMPDIR"] {
            command.envs(std::env::var_os(name).map(|value| (name, value)));
        }
        // Toolchains stay where the real home has them.
        for (name, default) in
            [("CARGO_HOME", ".cargo"), ("RUSTUP_HOME", ".rustup"), ("PYENV_ROOT", ".pyenv")]
        {
            command.env(
                name,
                std::env::var_os(name)
                    .unwrap_or_else(|| std::env::home_dir().unwrap().join(default).into()),
            );
        }
        command.env("HOME", self.outside("home")).env("HARNESS_HOME", self.outside("home/harness"));
        command.env("OUTSIDE", self.folder.path()).env("HARNESS", HARNESS);
        command.env("GIT_CONFIG_NOSYSTEM", "1").env("LANG", "C.UTF-8").envs(self.env.clone());
        command
    }

    pub fn harness(&self, arguments: &[&str]) -> Outcome {
        Outcome::of(self.command(HARNESS).args(arguments))
    }

    pub fn harness_with_stdin(&self, arguments: &[&str], stdin: impl AsRef<[u8]>) -> Outcome {
        let mut command = self.command(HARNESS);
        command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        let _ = child.stdin.take().unwrap().write_all(stdin.as_ref());
        child.wait_with_output().unwrap().into()
    }

    /// Runs harness with `--json`, asserts its exit code, and returns the one object that it printed.
    #[track_caller]
    pub fn json(&self, arguments: &[&str], code: i32) -> Value {
        self.harness(&[&["--json"], arguments].concat()).exits(code).json()
    }

    /// The verdict of `harness status`.
    #[track_caller]
    pub fn verdict(&self) -> String {
        let outcome = self.harness(&["status", "--json"]);
        outcome.json()["verdict"]
            .as_str()
            .unwrap_or_else(|| panic!("no verdict\n{outcome}"))
            .to_owned()
    }

    #[track_caller]
    pub fn sh(&self, script: &str) -> String {
        Outcome::of(self.command("bash").args(["-ec", script])).exits(0).stdout
    }

    #[track_caller]
    pub fn git(&self, arguments: &[&str]) -> String {
        Outcome::of(self.command("git").args(arguments)).exits(0).stdout.trim().to_owned()
    }

    /// Commits everything, and returns the commit's id.
    #[track_caller]
    pub fn commit(&self) -> String {
        self.sh("git add -A; git commit -q --allow-empty -m change; git rev-parse HEAD")
            .trim()
            .to_owned()
    }
}

pub struct Outcome {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for Outcome {
    fn from(output: Output) -> Self {
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Self {
            code: output.status.code(),
            stdout: text(&output.stdout),
            stderr: text(&output.stderr),
        }
    }
}

impl Outcome {
    pub fn of(command: &mut Command) -> Self {
        command
            .output()
            .unwrap_or_else(|error| panic!("cannot run {:?}: {error}", command.get_program()))
            .into()
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "\n{self}");
        self
    }

    /// Asserts that stdout or stderr holds this text.
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(
            self.stdout.contains(text) || self.stderr.contains(text),
            "expected {text:?} in\n{self}"
        );
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout)
            .unwrap_or_else(|error| panic!("not one JSON object: {error}\n{self}"))
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "exit: {:?}\n--- stdout\n{}--- stderr\n{}", self.code, self.stdout, self.stderr)
    }
}

/// The entry of `checks` with this name.
#[track_caller]
pub fn check<'a>(reply: &'a Value, name: &str) -> &'a Value {
    let found = reply["checks"]
        .as_array()
        .and_then(|checks| checks.iter().find(|check| check["name"] == name));
    found.unwrap_or_else(|| panic!("no check {name} in {reply:#}"))
}

/// The path of a check's first artifact with this role.
pub fn artifact<'a>(check: &'a Value, role: &str) -> Option<&'a str> {
    check["artifacts"].as_array()?.iter().find(|artifact| artifact["role"] == role)?["path"]
        .as_str()
}

/// Polls until the condition holds. The limit only keeps a broken test from hanging.
#[track_caller]
pub fn wait_until(what: &str, mut condition: impl FnMut() -> bool) {
    let limit = Instant::now() + Duration::from_secs(60);
    while !condition() {
        assert!(Instant::now() < limit, "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}
