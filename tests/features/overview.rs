use serde_json::{Value, json};

use crate::common::{
    Outcome, Sandbox,
    feature::{CONFIG, FEATURE},
};

const PRODUCT: &str = ".harness/overview/product.md";
const NO_CHANGE: [&str; 4] = ["overview", "sync", FEATURE, "--no-change"];

fn add(section: &str, line: &str) -> Value {
    json!({"section": section, "op": "add", "line": line})
}

fn sync(sandbox: &Sandbox, changes: impl Into<Value>) -> Outcome {
    let input = sandbox.input(&json!({"boundaries_changed": true, "changes": changes.into()}));
    sandbox.harness(&["overview", "sync", FEATURE, "--file", &input])
}

#[test]
fn sync_adds_adjusts_and_retires_lines() {
    let sandbox = Sandbox::with_feature_at("sync-overview", "");
    let planned = "Orders can leave the application as a spreadsheet";
    let undecided =
        json!({"section": "architecture", "op": "add", "line": "A queue", "undecided": true});
    sync(
        &sandbox,
        [add("capabilities", planned), add("users", "财务 <b>"), add("scope", "No PDF"), undecided],
    )
    .exits(0)
    .says(&format!("+ capabilities: {planned}"))
    .says("boundaries changed: yes\nfeature: export\nnext: none");
    assert!(
        sandbox
            .read(".harness/overview/technical.md")
            .ends_with("- A queue (direction under discussion)\n")
    );

    sync(&sandbox, [add("capabilities", "An order can leave the application as spreadsheets.")])
        .exits(1)
        .says(&format!("nearly repeats \"{planned}\""));
    let adjust = |replaces| json!({"section": "users", "op": "adjust", "replaces": replaces, "line": "财务和客服"});
    sync(&sandbox, [adjust("财会")]).exits(1).says("the nearest is \"财务");
    sync(
        &sandbox,
        [adjust("财务 <b>"), json!({"section": "scope", "op": "retire", "replaces": "No PDF"})],
    )
    .exits(0);
    assert_eq!(
        sandbox.read(PRODUCT),
        format!(
            "# Product overview\n\n## Capabilities\n\n- {planned}\n\n## Users\n\n- 财务和客服\n\n## Scope\n\n## Open directions\n"
        )
    );
    sandbox.json(&["overview", "check"], 0);
}

#[test]
fn sync_refuses_detail_all_at_once_and_writes_nothing() {
    let sandbox = Sandbox::with_feature_at("sync-overview", "");
    let before = sandbox.read(PRODUCT);
    let (commit, long) = (sandbox.git(&["rev-parse", "--short", "HEAD"]), "长".repeat(101));
    let cases = [
        ("Delivered by T2", "holds an id: T2"),
        ("见R1", "holds an id: R1"),
        (&format!("Since {commit}"), "holds a SHA"),
        ("Run npm test first", "holds a command"),
        ("Answers {\"ok\": true}", "holds a payload"),
        ("In src/list.js and src/csv.js", "holds a file list"),
        ("A clerk downloads every order that matches the filter", "is copied from prd.md"),
        (&long, "is longer than"),
        ("One\n## Two", "has several lines"),
        (" ", "has no `line`"),
    ];
    let mut outcome = sync(&sandbox, cases.map(|(line, _)| add("modules", line))).exits(1);
    for (index, (_, fault)) in cases.iter().enumerate() {
        outcome = outcome.says(&format!("change {} {fault}", index + 1));
    }
    sync(&sandbox, json!([])).exits(1).says("1 to 10");
    sync(&sandbox, vec![add("users", "Clerks"); 11]).exits(1).says("1 to 10");
    sync(&sandbox, [add("modlues", "Lists")]).exits(2).says("`modules`");
    assert_eq!(
        (sandbox.read(PRODUCT), &sandbox.next()["action"]),
        (before, &"sync-overview".into())
    );
}

#[test]
fn sync_waits_for_done_or_a_replan_whose_lines_are_undecided() {
    let sandbox = Sandbox::with_feature_at("implement-task", "");
    sandbox.refuses(&NO_CHANGE, "wrong-phase", &[]);
    sandbox.json(&["replan", FEATURE, "--reason", "a typo"], 0);
    sandbox.refuses(&NO_CHANGE, "wrong-phase", &[]);
    sandbox.walk_to("implement-task");
    sandbox.json(&["replan", FEATURE, "--reason", "a new service", "--boundaries-changed"], 0);
    assert_eq!(sandbox.next()["action"], "sync-overview");
    sync(&sandbox, [add("scope", "Exports move out")]).exits(0).says("next: write-contract");
    assert!(sandbox.read(PRODUCT).contains("- Exports move out (direction under discussion)"));
    sandbox.walk_to("sync-overview");
    assert_eq!(sandbox.next()["phase"], "done");
}

#[test]
fn a_new_feature_first_asks_for_the_sync_that_is_owed() {
    let sandbox = Sandbox::with_feature_at("sync-overview", "");
    sandbox.json(&["new", "import"], 0);
    let next = sandbox.json(&["next", "import"], 0);
    assert_eq!([&next["action"], &next["argv"][3]], ["sync-overview", FEATURE]);
    sandbox.json(&NO_CHANGE, 0);
    let dated = regex::Regex::new(r"- \d{4}-\d\d-\d\d: no overview change \(export\)\n$").unwrap();
    assert!(dated.is_match(&sandbox.read(PRODUCT)));
    assert_eq!(sandbox.json(&["next", "import"], 0)["action"], "clarify");
}

#[test]
fn an_edit_is_found_and_then_undone_or_adopted() {
    let sandbox = Sandbox::with_feature_at("sync-overview", "");
    let redrawn =
        format!("## Users\r\n\r\n- 店员\r\n\r\n## Scope\r\n\r\n{}\r\n", "word ".repeat(1170));
    sandbox.write(PRODUCT, &redrawn);
    sandbox.refuses(&["overview", "check"], "overview-edited", &["product.md was edited"]);
    sandbox.refuses(&NO_CHANGE, "overview-edited", &[]);
    sandbox.harness(&["audit"]).exits(1).says("product.md was edited");
    let restored = sandbox.json(&["overview", "check", "--restore"], 0);
    assert_eq!(sandbox.read(restored["kept"][0].as_str().unwrap()), redrawn);

    sandbox.write(PRODUCT, &redrawn);
    sandbox.json(&["overview", "adopt"], 0);
    sandbox.json(&["overview", "check"], 0);
    sync(&sandbox, [add("users", &"many ".repeat(30))]).exits(1).says("five-minute read");
    sync(&sandbox, [add("users", "Admins")]).exits(0);
    assert_eq!(sandbox.read(PRODUCT), redrawn.replace("店员", "店员\r\n- Admins"));
}

#[test]
fn an_overview_from_before_the_first_feature_is_kept() {
    let sandbox = Sandbox::with_config(CONFIG);
    sandbox.json(&["overview", "check"], 0);
    sandbox.write(PRODUCT, "# Ours\n");
    sandbox.json(&["new", FEATURE], 0);
    assert_eq!(sandbox.read(PRODUCT), "# Ours\n");
    sandbox.json(&["overview", "check"], 0);
}

#[test]
fn a_write_that_was_cut_short_is_completed_and_costs_no_redraw() {
    let sandbox = Sandbox::with_feature_at("sync-overview", "");
    let cut_short = |text: &str| {
        sandbox.write(".harness/evidence/workflow/overview/pending", "");
        sandbox.write(PRODUCT, text);
    };
    let before = sandbox.read(PRODUCT);
    sync(&sandbox, [add("users", "Clerks")]).exits(0);
    cut_short(&before);
    sandbox.json(&["overview", "check"], 0);
    assert!(sandbox.read(PRODUCT).contains("- Clerks"));
    cut_short("# Redrawn\n");
    sandbox.refuses(&["overview", "check"], "overview-edited", &[]);
    assert_eq!(sandbox.read(PRODUCT), "# Redrawn\n");
}

#[test]
fn a_module_may_be_named_after_its_capability_and_a_direction_moves_once_it_is_built() {
    let sandbox = Sandbox::with_feature_at("sync-overview", "");
    let reports = "Scheduled reports by email";
    sync(&sandbox, [add("capabilities", "Order export"), add("open-directions", reports)]).exits(0);
    sync(&sandbox, [add("modules", "Order export module")]).exits(0);
    sync(&sandbox, [add("capabilities", reports)]).exits(1).says("move it by retiring it");
    let retire = json!({"section": "open-directions", "op": "retire", "replaces": reports});
    sync(&sandbox, [add("capabilities", reports), retire]).exits(0);
    assert!(!sandbox.read(PRODUCT).contains("under discussion"));
}
