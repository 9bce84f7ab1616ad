//! Plants a secret of its own by each way in, and searches all that harness wrote or printed.

mod gates;
mod search;
mod web;
mod words;

use std::{cell::RefCell, collections::BTreeMap, sync::LazyLock};

use regex::{Captures, Regex};
use serde_json::Value;

use crate::common::{HARNESS, Outcome, Sandbox};

const REPORTS: &str = "--html=../out/r.html --markdown=../out/r.md --junit=../out/r.xml";

/// A project in whose files and commands `@way@` stands for the secret of that way in.
struct Planted {
    sandbox: Sandbox,
    ways: RefCell<BTreeMap<String, String>>,
    printed: RefCell<Vec<(String, Vec<u8>)>>,
}

impl Planted {
    fn new(mut sandbox: Sandbox) -> Self {
        sandbox.set_env("HARNESS_LOG", "trace");
        sandbox.set_env("GITHUB_ACTIONS", "true");
        sandbox.set_env("GITHUB_STEP_SUMMARY", sandbox.outside("out/summary.md"));
        sandbox.sh("mkdir ../out");
        Self { sandbox, ways: RefCell::default(), printed: RefCell::default() }
    }

    /// No two secrets have a piece in common, so none is masked for the sake of another.
    fn fill(&self, text: &str) -> String {
        static WAY: LazyLock<Regex> = LazyLock::new(|| Regex::new("@([a-z-]+)@").unwrap());
        let secret = |found: &Captures| {
            let secret = blake3::hash(found[1].as_bytes()).to_hex()[..32].replace('a', "Z");
            self.ways.borrow_mut().insert(found[1].to_owned(), secret.clone());
            secret
        };
        WAY.replace_all(text, secret).into_owned()
    }

    fn set_env(&mut self, name: &str, value: &str) {
        self.sandbox.set_env(name, self.fill(value));
    }

    fn write(&self, path: &str, text: &str) {
        self.sandbox.write(path, self.fill(text));
    }

    /// Runs harness with arguments that are quoted as for a shell.
    #[track_caller]
    fn run(&self, line: &str, code: i32) -> Outcome {
        self.run_with_stdin(line, "", code)
    }

    #[track_caller]
    fn run_with_stdin(&self, line: &str, stdin: &str, code: i32) -> Outcome {
        self.write("../stdin", stdin);
        let stdin = std::fs::File::open(self.sandbox.outside("stdin")).unwrap();
        let arguments = shlex::split(&self.fill(line)).unwrap();
        let outcome = Outcome::of(self.sandbox.command(HARNESS).args(arguments).stdin(stdin));
        self.printed.borrow_mut().push((format!("harness {line}"), outcome.to_string().into()));
        outcome.exits(code)
    }

    /// Runs every command that only reads, or that writes the evidence out again.
    fn show_everything(&self) {
        self.sandbox.commit();
        let status = i32::from(self.sandbox.verdict() != "stable");
        self.run(&format!("status {}", REPORTS.replace("/r.", "/status.")), status);
        self.run("status --json", status);
        self.run("bundle export ../out/evidence.tgz", 0);
        for line in ["log", "flaky", "audit", "report"] {
            self.run(line, 0);
        }
        let log: Value = self.run("log --json", 0).json();
        for receipt in log["receipts"].as_array().unwrap() {
            self.run(&format!("show {}", receipt["id"]), 0);
        }
    }

    /// `own` are the endings of the paths that the test wrote itself, secrets and all.
    #[track_caller]
    fn assert_nothing_leaked(&self, own: &[&str]) {
        let tops = [".harness", "../home", "../out"].map(|top| self.sandbox.path(top));
        let mut written = Vec::from_iter(tops.iter().flat_map(|top| search::files(top)));
        written.retain(|(path, _)| !own.iter().any(|end| path.ends_with(end)));
        written.extend(self.printed.borrow().iter().cloned());
        let leaks = search::leaks(&self.ways.borrow(), &written);
        assert!(leaks.is_empty(), "{}", leaks.join("\n"));
    }
}
