//! The tutorials and the README's first screen, read from their Markdown and followed.
//!
//! An `sh` block must succeed. A `console` block must print what it shows, where a line of `…` stands for
//! any lines. Any other block is saved as the file that its paragraph ends with, as in "`a.js`:".

use std::{collections::HashMap, fs, path::Path, sync::LazyLock};

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};
use regex::{Captures, Regex};

use crate::common::{HARNESS, Outcome, Sandbox, repository_path};

static RECEIPT_ID: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\b\d+-[0-9a-f]{12}\b").unwrap());

/// Types a page's commands into one shell after another, keeping what a single shell would.
struct Reader {
    sandbox: Sandbox,
    exit_code: i32,
    /// The real id for each receipt id on the page.
    receipts: HashMap<String, String>,
    compared: usize,
}

impl Reader {
    fn new() -> Self {
        let mut sandbox = Sandbox::folder();
        let binaries = Path::new(HARNESS).parent().unwrap().display();
        sandbox.set_env("PATH", format!("{binaries}:{}", std::env::var("PATH").unwrap()));
        Self { sandbox, exit_code: 0, receipts: HashMap::new(), compared: 0 }
    }

    fn follow(&mut self, markdown: &str) {
        let file_name = Regex::new(r"`([^`]+)`:\s*$").unwrap();
        for (event, range) in Parser::new(markdown).into_offset_iter() {
            let Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(language))) = event else {
                continue;
            };
            let block = &markdown[range.clone()];
            let body = block.split_once('\n').unwrap().1.trim_end().trim_end_matches('`');
            match &*language {
                "sh" => drop(self.run(&format!("set -e\n{body}")).exits(0)),
                "console" => self.compare(body),
                _ => {
                    let name = file_name.captures(&markdown[..range.start]);
                    let name = name.unwrap_or_else(|| panic!("no file is named for\n{block}"));
                    self.sandbox.write(&name[1], body);
                }
            }
        }
    }

    fn run(&mut self, script: &str) -> Outcome {
        let script = RECEIPT_ID.replace_all(script, |id: &Captures| self.receipts[&id[0]].clone());
        let script = format!(
            "exec 2>&1; trap 'printf %s \"$PWD\" >\"$OUTSIDE/folder\"' EXIT; (exit {})\n{script}",
            self.exit_code
        );
        let outcome = Outcome::of(self.sandbox.command("bash").args(["-c", &script]));
        self.exit_code = outcome.code.unwrap();
        self.sandbox.root = self.sandbox.read(self.sandbox.outside("folder")).into();
        outcome
    }

    fn compare(&mut self, session: &str) {
        for step in format!("\n{}", session.trim_end()).split("\n$ ").skip(1) {
            let (command, shown) = step.split_once('\n').unwrap_or((step, ""));
            let printed = self.run(command).stdout;
            assert!(
                agrees(shown, &printed),
                "$ {command}\n--- shown\n{shown}\n--- printed\n{printed}"
            );
            if let (Some(shown), Some(real)) = (RECEIPT_ID.find(shown), RECEIPT_ID.find(&printed)) {
                self.receipts.insert(shown.as_str().into(), real.as_str().into());
            }
            self.compared += 1;
        }
    }
}

fn agrees(shown: &str, printed: &str) -> bool {
    static VARYING: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"\d{4}-\d\d-\d\d/\d{6}-(\w+)-\w{4}|\d{4}-\d\d-\d\d|\b[0-9a-f]{7,16}\b").unwrap()
    });
    let steady = |line: &str| format!("{}\n", VARYING.replace_all(line, "<$1>"));
    let pattern: String = shown
        .lines()
        .map(|line| if line == "…" { "(?:.*\n)+".into() } else { regex::escape(&steady(line)) })
        .collect();
    // A busy machine adds lines of progress.
    let is_progress = |line: &&str| line.starts_with("ran ") || line.starts_with("trying ");
    let printed: String = printed.lines().filter(|line| !is_progress(line)).map(steady).collect();
    Regex::new(&format!("^{pattern}$")).unwrap().is_match(&printed)
}

fn page(path: &str) -> String {
    fs::read_to_string(repository_path(path)).unwrap()
}

#[test]
fn a_first_task() {
    let mut reader = Reader::new();
    reader.follow(&page("docs/tutorial-task.md"));
    assert!(reader.compared > 15);
    assert_eq!(reader.sandbox.json(&["audit"], 0)["done_records"], 1);
}

#[test]
fn a_feature_from_questions_to_done() {
    let mut reader = Reader::new();
    reader.follow(&page("docs/tutorial-feature.md"));
    assert!(reader.compared > 25);
    assert_eq!(reader.sandbox.json(&["next", "nudge"], 0)["action"], "none");
}

/// It shows the project that the first tutorial makes.
#[test]
fn the_first_screen_of_the_readme() {
    let mut reader = Reader::new();
    reader.follow(page("docs/tutorial-task.md").split_once("\n## 2. ").unwrap().0);
    let readme = page("README.md");
    let (config, rest) = readme.split_at(readme.find("```console\n").unwrap());
    reader.follow(config);
    reader.sandbox.commit();
    reader.follow(rest.split_inclusive("\n```\n").next().unwrap());
    assert!(reader.compared > 2);
    reader.sandbox.commit();
    assert_eq!(reader.sandbox.json(&["task-done", "T1"], 1)["error"]["code"], "weakened");
}

#[test]
fn only_hashes_ids_times_and_marked_lines_may_differ() {
    for (shown, printed, expected) in [
        ("HEAD 952212e", "HEAD 0a1b2c3\n", true),
        ("2027-01-01/055303-test-hXc5/a.log", "2028-02-03/101010-test-0000/a.log\n", true),
        ("2027-01-01/055303-test-hXc5/a.log", "2027-01-01/055303-lint-hXc5/a.log\n", false),
        ("2 passed", "3 passed\n", false),
        ("a\n…\nd", "a\nb\nc\nd\n", true),
        ("a\n…\nd", "a\nd\n", false),
        ("a", "a\nb\n", false),
        ("", "error\n", false),
    ] {
        assert_eq!(agrees(shown, printed), expected, "{shown:?} and {printed:?}");
    }
}
