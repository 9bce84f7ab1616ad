//! Each command's whole output, as text and as JSON, with the streams apart.
//! After a change that is meant: `INSTA_UPDATE=always scripts/test-quick snapshots`, then read the diff.

use std::{collections::BTreeMap, sync::LazyLock};

use boon::{Compiler, SchemaIndex, Schemas};
use serde_json::{Value, json};

use crate::common::{
    Outcome, Sandbox,
    feature::{self, FEATURE, FOLDER},
    repository_path,
};

/// What differs from run to run, and the word that stands for it.
const FILTERS: [(&str, &str); 12] = [
    (r"\d{4}-\d\d-\d\d(T[\d:.]+Z?)?", "[time]"),
    (r"\d{6}-(\w+)-\w{4}/", "[run]-$1/"),
    (r#"\d{6}-(\w+)-\w{4}""#, "[run]-$1\""),
    (r"\b\d{16}\b", "[order]"),
    (r"\b(\d+)-[0-9a-f]{12}\b", "$1-[id]"),
    (r"\b[0-9a-f]{40,64}\b", "[hash]"),
    (r#"([ "`])[0-9a-f]{7}\b"#, "$1[commit]"),
    (r"-[0-9a-f]{8}\.md", "-[event].md"),
    (r#""duration_ms": \d+"#, r#""duration_ms": [ms]"#),
    (r"\b(\d+ ms|\d+\.\d s)\b", "[duration]"),
    (r#"time="[\d.]+""#, r#"time="[s]""#),
    (r"git version [\d.]+[^\n\x22]*", "git version [n]"),
];

/// A story of commands in one project, written down in one of the two forms.
struct Transcript {
    project: Sandbox,
    as_json: bool,
    text: String,
}

impl Transcript {
    /// Runs a `harness` command line, and writes down what it printed.
    fn run(&mut self, line: &str) {
        let words = shlex::split(line).unwrap();
        self.run_words(&words.iter().map(String::as_str).collect::<Vec<_>>(), "");
    }

    fn run_words(&mut self, words: &[&str], stdin: &str) {
        let words = [if self.as_json { &["--json"][..] } else { &[] }, words].concat();
        let Outcome { code, stdout, stderr } = self.project.harness_with_stdin(&words, stdin);
        let stdout = serde_json::from_str::<Value>(&stdout).map_or(stdout, |mut reply| {
            if self.as_json && words[1] != "hook" {
                assert_fits_its_schema(&words[1..], &reply);
            }
            reply.sort_all_objects();
            format!("{reply:#}\n")
        });
        self.text += &format!("$ harness {}\n[exit {}]\n", words.join(" "), code.unwrap());
        for (name, output) in [("stdout", stdout), ("stderr", stderr)] {
            if !output.is_empty() {
                self.text += &format!("--- {name}\n{output}");
            }
        }
        self.text.push('\n');
    }

    fn sh(&mut self, script: &str) {
        self.project.sh(script);
        self.text += &format!("$ {script}\n\n");
    }

    /// Takes the steps that `next` gives until it gives this action.
    fn walk_to(&mut self, action: &str) {
        while let next = self.project.next()
            && next["action"] != action
        {
            let words = self.project.prepare_step(&next);
            self.run_words(&words.iter().map(String::as_str).collect::<Vec<_>>(), "");
        }
    }
}

fn assert_fits_its_schema(words: &[&str], reply: &Value) {
    static SCHEMAS: LazyLock<(Schemas, BTreeMap<String, SchemaIndex>)> = LazyLock::new(|| {
        let text = std::fs::read(repository_path("config/schemas/replies.schema.json")).unwrap();
        let all: Value = serde_json::from_slice(&text).unwrap();
        let (mut schemas, mut compiler) = (Schemas::new(), Compiler::new());
        compiler.add_resource("urn:replies", all.clone()).unwrap();
        let compile = |name: &String| {
            let index = compiler.compile(&format!("urn:replies#/$defs/{name}"), &mut schemas);
            (name.clone(), index.unwrap_or_else(|error| panic!("{error:#}")))
        };
        let names = all["$defs"].as_object().unwrap().keys().map(compile).collect();
        (schemas, names)
    });
    let (schemas, names) = &*SCHEMAS;
    let candidates = [&words[..words.len().min(2)].join("-"), words[0], "schema"];
    let schema = candidates.iter().find_map(|name| names.get(*name)).unwrap();
    schemas.validate(reply, *schema).unwrap_or_else(|error| panic!("{words:?}: {error:#}"));
}

/// Tells the story twice, each time in a new repository with this config and the golden key.
fn pin(name: &str, config: &str, story: fn(&mut Transcript)) {
    for (form, as_json) in [("text", false), ("json", true)] {
        let mut project = Sandbox::with_config(config);
        let key = repository_path("fixtures/golden/ledger-v1/home/signing-key.pem");
        project.write(project.outside("home/harness/signing-key.pem"), std::fs::read(key).unwrap());
        project.set_env("HARNESS_BROWSER", "no-such-browser");
        project.set_env("PATH", format!("{}:/usr/bin:/bin", project.outside("bin").display()));
        project.sh(r#"mkdir "$OUTSIDE/bin"; ln -s "$HARNESS" "$OUTSIDE/bin/harness""#);
        let mut transcript = Transcript { project, as_json, text: String::new() };
        story(&mut transcript);
        let outside = transcript.project.root.parent().unwrap().to_str().unwrap();
        let text = transcript.text.replace(outside, "[tmp]");
        insta::with_settings!({filters => FILTERS.to_vec(), omit_expression => true, prepend_module_to_snapshot => false}, {
            insta::assert_snapshot!(format!("{name}-{form}"), text);
        });
    }
}

/// `unit` prints `tests.txt` as TAP, and fails while `$OUTSIDE/broken` exists.
const GATES: &str = r#"
[[gate]]
name = "lint"
run = "true"
inputs = ["src"]
stable_passes = 1

[[gate]]
name = "unit"
run = 'cat tests.txt; if [ -e "$OUTSIDE/broken" ]; then echo "not ok 3 - exports"; echo 1..3; exit 1; fi; echo "1..$(grep -c ok tests.txt)"'
"#;
const TWO_TESTS: &str = r"printf 'ok 1 - adds\nok 2 - rounds\n' > tests.txt";
const COMMIT: &str = "git add -A; git commit -qm change";

#[test]
fn from_the_first_run_to_done() {
    pin("done", GATES, |t| {
        t.run("status");
        t.run("log");
        t.run("task-done T1");
        t.sh(TWO_TESTS);
        t.run("verify --once");
        t.run("verify --if-stale --verbose");
        t.run("task-done T1");
        t.run("task-done T1 --sha nowhere");
        t.sh(COMMIT);
        t.run("task-done T1");
        t.run("task-done T1");
        t.run(&format!("show {}", t.project.sh("ls .harness/done/*").trim()));
        t.sh("echo two >> src/app.txt");
        t.run("status");
        t.run("verify --only lint --stable 2");
        t.run("log -n 2");
        t.run("show 1");
        t.run("prune --dry-run");
        t.run("prune");
    });
}

#[test]
fn a_failure_a_flake_and_an_excuse() {
    pin("failure", GATES, |t| {
        t.sh(TWO_TESTS);
        t.sh(r#"touch "$OUTSIDE/broken""#);
        t.run("verify");
        t.run("status --markdown -");
        t.run("status --junit -");
        t.run("task-done T1");
        t.run("show 2");
        t.sh(r#"rm "$OUTSIDE/broken""#);
        t.run("verify --once");
        t.run("flaky");
        t.run("excuse lint --reason 'no cause'");
        t.run("excuse unit --reason 'the database was down'");
        t.run("verify");
        t.run("status --markdown -");
        t.run("log --check unit --failed");
        t.sh("cat .harness/evidence/failure-log.md > \"$OUTSIDE/log\"");
        t.text += &t.project.read(t.project.outside("log"));
    });
}

#[test]
fn weakened_checks_and_their_waivers() {
    pin("weakened", GATES, |t| {
        t.sh(TWO_TESTS);
        t.sh(COMMIT);
        t.project.json(&["verify"], 0);
        t.project.json(&["task-done", "T1"], 0);
        t.sh("git add -A; git commit -qm done; git tag base");
        t.sh(r"printf 'ok 1 - adds # SKIP\nok 2 - rounds\n' > tests.txt");
        t.sh("(echo 'ignore = [\"notes\"]'; tail -n 4 harness.toml) > new; mv new harness.toml");
        t.sh(COMMIT);
        t.run("verify");
        t.run("status --base base");
        t.run("status --base nowhere");
        t.run("task-done T2 --waive ignore");
        t.run("task-done T2 --waive ignore --reason 'only notes'");
        t.run("task-done T2 --waive ignore --waive check-removed:lint --waive fewer-tests:unit --waive newly-skipped:unit --reason meant");
        t.run("status --base base --markdown -");
    });
}

#[test]
fn an_edited_test_and_its_review() {
    let config =
        "stable_passes = 1\n[proof]\n[[gate]]\nname = 'unit'\nrun = 'bash tests/shop.sh'\n";
    pin("proof", config, |t| {
        t.sh("echo 'fee() { echo 0; }' > src/shop.sh; mkdir tests");
        t.sh(r#"printf '%s\n' 'set -e; . src/shop.sh; echo 1..1' '[ $(fee) = 0 ] || { echo not ok 1 - free; exit 1; }' 'echo ok 1 - free' > tests/shop.sh"#);
        t.sh("git add -A; git commit -qm base; git checkout -qb task");
        t.sh("perl -pi -e 's/ 0/ 5/' src/shop.sh tests/shop.sh; git commit -qam fee");
        t.run("verify --once");
        t.run("task-done T1");
        t.run("verify --if-stale");
        t.run("prove");
        t.run("status --markdown -");
        t.run("task-done T1 --waive old-tests-fail:unit --reason 'shipping now costs 5'");
    });
}

#[test]
fn runs_that_are_void_skipped_or_could_not_start() {
    let config = r#"
        gate = [
          { name = "db", run = "true", precondition = "test -e \"$OUTSIDE/up\"" },
          { name = "e2e", run = "true", needs = ["db"] },
          { name = "writes", run = "echo x >> src/app.txt" },
        ]"#;
    pin("unfinished", config, |t| {
        t.run("verify --only db,e2e");
        t.run("verify --only writes");
        t.project.set_env("GITHUB_ACTIONS", "true");
        t.run("status");
    });
}

#[test]
fn damage_and_a_reset() {
    pin("damage", GATES, |t| {
        t.sh(TWO_TESTS);
        t.project.json(&["verify"], 0);
        t.run("audit --reset");
        t.sh("for log in .harness/evidence/runs/*/*-lint-*/*.log; do echo x >> $log; done");
        t.run("status");
        t.run("verify");
        t.run("audit");
        t.run("audit --reset");
        t.run("verify");
        t.run("show 1");
    });
}

#[test]
fn keys_and_bundles() {
    pin("bundles", GATES, |t| {
        t.run("key show");
        t.run("key show --pem");
        t.sh(r#"harness key show --pem > "$OUTSIDE/key.pem""#);
        t.run("key trust ../key.pem");
        t.run("key trust harness.toml");
        t.run("bundle export ../b.tar.gz");
        t.sh(TWO_TESTS);
        t.project.json(&["verify"], 0);
        t.run("bundle export ../b.tar.gz");
        t.sh(COMMIT);
        t.run("bundle export ../b.tar.gz");
        t.run("bundle verify ../b.tar.gz --key ../key.pem");
        t.run("bundle verify harness.toml --key ../key.pem");
        t.sh("echo two >> src/app.txt; git commit -qam two");
        t.run("bundle verify ../b.tar.gz --key ../key.pem");
    });
}

#[test]
fn setting_a_project_up() {
    pin("setup", "", |t| {
        t.sh("rm harness.toml");
        t.run("status");
        t.run("init");
        t.run("init --run true");
        t.run("init");
        t.run("doctor");
        for host in ["claude-code", "codex", "github", "gitlab"] {
            t.run(&format!("install {host}"));
        }
        t.run("install codex");
        t.run("doctor");
        t.run("uninstall codex");
        t.run("uninstall gitlab");
        t.sh("echo 'stable_pases = 1' > harness.toml");
        t.run("doctor");
        t.run("verify");
    });
}

#[test]
fn wrong_usage_and_descriptions() {
    pin("usage", GATES, |t| {
        t.run("verify --only unti");
        t.run("verify --jobs 0");
        t.run("status --html a --junit a");
        t.run("show 9");
        t.run("task-done ''");
        t.run("baseline approve unit");
        t.run("hook nothing");
        t.run("--version");
        t.run("schema tasks");
        t.run("completions nothing");
    });
}

#[test]
fn the_hooks() {
    pin("hooks", GATES, |t| {
        let payload = json!({"session_id": "s"}).to_string();
        t.run_words(&["hook", "start"], &payload);
        t.run_words(&["hook", "stop"], &payload);
        t.sh(TWO_TESTS);
        for _ in 0..4 {
            t.run_words(&["hook", "stop"], &payload);
        }
        t.run_words(&["hook", "stop"], "[]");
    });
}

#[test]
fn a_feature_from_questions_to_the_overview() {
    pin("feature", feature::CONFIG, |t| {
        t.run("report");
        t.run("next export");
        t.run("new export --words 'Let clerks export the orders'");
        t.run("new export");
        let questions = json!([
            {"module": "goals", "question": "Which format?", "key": "format"},
            {"module": "data", "question": "How many rows?", "waits_for": "the row count"},
        ]);
        t.run_words(&["clarify", "ask", FEATURE, "--file", "-"], &questions.to_string());
        t.run("clarify show export");
        t.run("clarify answer export Q1 --words 'Hard to say' --unclear");
        t.run("clarify answer export format --words CSV");
        t.run("clarify resolve export Q2 --fact '48,000 orders'");
        t.run("clarify withdraw export Q2 --reason 'any number will do'");
        t.run("clarify cover export users --source src/app.txt");
        t.run("clarify cover export stack --source src/app.txt");
        t.run("clarify-done export");
        t.run("packet export --role planner");
        t.project.walk_to("write-contract");
        t.run("next export");
        t.walk_to("implement-task");
        t.run("task-done T1");
        t.run("task-done T9 --feature export");
        t.run("packet export --role developer");
        t.walk_to("evaluate");
        t.run("eval start export --by first");
        t.run("packet export --role evaluator");
        t.run("judge export R2 --score 2 --cite unit --note hidden");
        t.run("judge export R2 --score 0 --cite unit --note hidden");
        t.run("eval finish export");
        t.run("resume export --reason again");
        t.walk_to("none");
        t.run("report export");
        t.run("report");
        t.sh("echo '- By hand' >> .harness/overview/product.md");
        t.run("overview check");
        t.run("overview adopt");
        t.sh("echo '- Again' >> .harness/overview/product.md");
        t.run("overview check --restore");
        t.sh(&format!("echo edited >> {FOLDER}/failure-log.md"));
        t.run("audit");
        t.run("report export --restore");
        t.run("replan export --reason 'Finance needs Excel' --boundaries-changed");
        t.project.write(t.project.outside("prd.md"), feature::PRD.replace("REQ-2", "REQ-3"));
        t.run("new import --prd ../prd.md");
    });
}

#[test]
fn a_message_against_the_receipts() {
    pin("claims", GATES, |t| {
        let check = |t: &mut Transcript, message: &str| {
            t.text += &format!("< {message}\n");
            t.run_words(&["check-claim"], message);
        };
        t.sh(TWO_TESTS);
        check(t, "I will run the tests next.");
        check(t, "All tests pass.");
        t.project.json(&["verify"], 0);
        check(t, "Both checks are green: 2 tests passed, and no lint errors.");
        check(t, "Typecheck passes.");
        t.sh(r#"touch "$OUTSIDE/broken""#);
        t.project.json(&["verify"], 1);
        check(t, "Lint is clean and all 3 tests pass. Committed as 0123abcd.");
    });
}
