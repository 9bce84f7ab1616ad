//! Evaluations that rest on probes.

use std::cell::Cell;

use serde_json::{Value, json};

use super::{evaluation::judge, file};
use crate::common::{
    Sandbox, artifact,
    feature::{CONFIG, FEATURE, FOLDER, MODULES, SUMMARY, contract},
};

const WEB: &str = "\n[[server]]\nname = 'web'\nstatic = 'src'\n\n[[page]]\nname = 'orders'\npath = '/orders.html'\n";
/// The dialog fits a desktop, and only a click shows it.
const ORDERS: &str = "<!doctype html><h1>Orders</h1><p>Three notebooks and a pen.</p><button onclick='d.hidden = false'>Export</button>\
                      <p id=d hidden style='width: 700px; text-align: right'>Choose a format for the file of orders</p>";

/// Counts the commands that a feature takes.
struct Walk {
    sandbox: Sandbox,
    commands: Cell<usize>,
    /// Otherwise each answer and each judgement is a command.
    is_at_once: bool,
}

impl Walk {
    #[track_caller]
    fn run(&self, arguments: &[&str], code: i32) -> Value {
        self.commands.set(self.commands.get() + 1);
        self.sandbox.json(arguments, code)
    }

    #[track_caller]
    fn with_file(&self, words: &[&str], input: Value) -> Value {
        self.run(&[words, &[FEATURE, "--file", &self.sandbox.input(&input)]].concat(), 0)
    }

    /// Gives the last reply.
    #[track_caller]
    fn with_entries(&self, words: &[&str], entries: Value) -> Value {
        let all = entries.as_array().unwrap();
        let lists = all.chunks(if self.is_at_once { all.len() } else { 1 });
        Vec::from_iter(lists.map(|list| self.with_file(words, list.into()))).pop().unwrap()
    }

    fn deliver(&self, page: &str, done: &[&str]) {
        self.sandbox.write("src/orders.html", page);
        self.run(&["verify"], 0);
        self.sandbox.commit();
        self.run(done, 0);
    }

    /// The judge goes by the probe's result. Gives the probe and the reply of `eval finish`.
    fn evaluate(&self, judge: &str, code: i32) -> (Value, Value) {
        assert_eq!(self.run(&["eval", "start", FEATURE, "--by", judge], 0)["verdict"], "stable");
        let probe = ["probe", "page", "/orders.html", "--viewport", "mobile", "--forbid", "all"];
        let probe = self
            .run(&[&probe[..], &["--step", "{ click = 'text=Export' }"]].concat(), code)["probe"]
            .take();
        let judgements = json!([
            {"item": "R1", "score": 1, "cite": "orders", "note": "The list shows"},
            {"item": "R2", "score": 1 - code, "cite": [probe["receipt"]["id"]], "note": "The dialog, on a phone"},
        ]);
        assert_eq!(self.with_entries(&["judge"], judgements)["next"]["argv"][2], "finish");
        (probe, self.run(&["eval", "finish", FEATURE], code))
    }
}

fn write_rubric(sandbox: &Sandbox) {
    let items = json!([
        {"id": "R1", "requirement": "REQ-1", "level": "essential", "judge": "The orders are listed", "evidence": "page"},
        {"id": "R2", "requirement": "REQ-2", "level": "essential", "judge": "The dialog fits a phone", "evidence": "page", "viewport": "mobile"},
    ]);
    sandbox.write(file("rubric.json"), items.to_string());
}

#[test]
fn a_defect_that_only_a_probe_shows_fails_a_round_and_its_fix_is_confirmed() {
    let counts = [true, false].map(commands_and_files);
    assert_eq!(counts, [(23, 33), (37, 47)], "docs/features.md gives these figures");
}

fn commands_and_files(is_at_once: bool) -> (usize, usize) {
    let walk = Walk {
        sandbox: Sandbox::with_config(&format!("{CONFIG}{WEB}[clarify]\nmode = 'batch'\n")),
        commands: Cell::new(0),
        is_at_once,
    };
    let sandbox = &walk.sandbox;
    walk.run(&["new", FEATURE], 0);
    walk.with_file(
        &["clarify", "ask"],
        json!(
            MODULES
                .map(|it| json!({"key": it, "module": it, "question": format!("What of {it}?")}))
        ),
    );
    walk.run(&["clarify", "show", FEATURE], 0);
    walk.with_entries(
        &["clarify", "answer"],
        json!(MODULES.map(|it| json!({"question": it, "words": "As it is"}))),
    );
    sandbox.write(file("clarification/summary.md"), SUMMARY);
    walk.run(&["clarify", "confirm", FEATURE, "--words", "Yes"], 0);
    contract().iter().for_each(|(name, text)| sandbox.write(file(name), text));
    sandbox.write(
        file("tasks.json"),
        json!([{"id": "T1", "requirements": ["REQ-1", "REQ-2"]}]).to_string(),
    );
    write_rubric(sandbox);
    walk.run(&["clarify-done", FEATURE], 0);
    walk.deliver(ORDERS, &["task-done", "T1"]);

    let (probe, failed) = walk.evaluate("first", 1);
    assert_eq!((&probe["reason"], &failed["phase"]), (&json!("defect"), &json!("remediate")));
    let (report, picture) =
        (failed["report"].as_str().unwrap(), artifact(&probe, "marked").unwrap());
    let link = format!("../../../../{picture}");
    assert!(
        sandbox.read(report).contains(&format!("![marked](<{link}>)")),
        "{}",
        sandbox.read(report)
    );
    assert!(sandbox.path(report).with_file_name(link).is_file());
    sandbox
        .harness(&["report", FEATURE])
        .says("page /orders.html at mobile, click \"text=Export\"")
        .says(picture);
    sandbox.harness(&["packet", FEATURE, "--role", "developer"]).says("pixels wide").says(picture);

    walk.deliver(&ORDERS.replace("width: 700px", "max-width: 700px"), &["remediate-done", FEATURE]);
    assert_eq!(walk.evaluate("second", 0).1["phase"], "confirm");
    assert_eq!(walk.evaluate("third", 0).1["phase"], "done");
    assert_eq!(
        walk.run(&["overview", "sync", FEATURE, "--no-change"], 0)["next"]["action"],
        "none"
    );

    sandbox.json(&["prune"], 0);
    assert!(sandbox.path(picture).is_file(), "a cited probe keeps its pictures");
    sandbox.json(&["audit"], 0);
    (walk.commands.get(), sandbox.sh(&format!("find {FOLDER} -type f")).lines().count())
}

#[test]
fn a_probe_is_cited_under_the_rules_of_any_run() {
    let sandbox = Sandbox::with_feature_at("write-contract", WEB);
    sandbox.write("src/orders.html", ORDERS);
    write_rubric(&sandbox);
    sandbox.walk_to("evaluate");
    let probe = |arguments: &[&str], code| {
        let reply = sandbox.json(&[&["probe"], arguments].concat(), code);
        reply["probe"]["receipt"]["id"].as_str().unwrap().to_owned()
    };
    let phone = ["page", "/orders.html", "--viewport", "375x667"];
    let early = probe(&phone, 0);
    sandbox.json(&["eval", "start", FEATURE, "--by", "a"], 0);
    sandbox.refuses(
        &judge("R2", "1", &early),
        "bad-citation",
        &["no check or receipt of this round"],
    );
    sandbox.refuses(&judge("R2", "1", "orders"), "bad-citation", &["375x667", "--viewport mobile"]);
    sandbox.refuses(
        &judge("R1", "1", &probe(&["run", "true"], 0)),
        "bad-citation",
        &["takes a page"],
    );

    // Repeating a probe until it passes gains nothing, and its failure is no failed check.
    let flaky = ["run", "test -e \"$OUTSIDE/seen\" || ! touch \"$OUTSIDE/seen\""];
    probe(&flaky, 1);
    let cite = format!("orders,{}", probe(&flaky, 0));
    sandbox.refuses(&judge("R1", "1", &cite), "bad-citation", &["supports only a 0"]);
    sandbox.json(&judge("R1", "1", "orders"), 0);
    sandbox.json(&judge("R2", "1", &probe(&phone, 0)), 0);
    assert_eq!(sandbox.json(&["eval", "finish", FEATURE], 0)["passed"], true);
}
