//! Features with pages, in a real browser.

use serde_json::{Value, json};

use super::{evaluation::judge, file};
use crate::common::{Sandbox, artifact, check, feature::FEATURE};

fn write_page_rubric(sandbox: &Sandbox) {
    let items = json!([
        {"id": "R1", "requirement": "REQ-1", "level": "essential", "check": "unit"},
        {"id": "R2", "requirement": "REQ-2", "level": "essential", "judge": "A red button shows", "evidence": "page"},
    ]);
    sandbox.write(file("rubric.json"), json!({"items": items}).to_string());
}

/// The judge's eyes: whether the screenshot that the packet lists has a patch of red.
fn sees_the_button(sandbox: &Sandbox) -> bool {
    let packet = sandbox.harness(&["packet", FEATURE, "--role", "evaluator"]).exits(0).stdout;
    let path = packet.split_once("- screenshot: ").unwrap().1.lines().next().unwrap();
    let picture = image::open(sandbox.path(path)).unwrap().to_rgb8();
    picture.pixels().filter(|pixel| pixel.0 == [255, 0, 0]).count() > 500
}

#[test]
fn next_steers_the_demo_through_a_failed_evaluation_to_a_synced_overview() {
    let sandbox = Sandbox::folder();
    sandbox.copy_fixture("demo");
    sandbox.write("harness.toml", format!("stable_passes = 1\n{}", sandbox.read("harness.toml")));
    sandbox.git(&["init", "-q"]);
    sandbox.commit();
    sandbox.json(&["new", FEATURE], 0);
    let edit = |old: &str, new: &str| {
        sandbox.write("src/orders.html", sandbox.read("src/orders.html").replace(old, new));
    };
    let (mut actions, mut score) = (Vec::<Value>::new(), "1");
    while actions.last().is_none_or(|action| action != "none") {
        let next = sandbox.next();
        let argv: Vec<&str> =
            next["argv"].as_array().unwrap().iter().flat_map(Value::as_str).collect();
        assert!(actions.len() < 20, "{actions:?}");
        if actions.last() != Some(&next["action"]) {
            actions.push(next["action"].clone());
        }
        match argv.get(1..).unwrap_or_default() {
            [] => continue,
            ["clarify-done", ..] => write_page_rubric(&sandbox),
            ["task-done", "T2", ..] => {
                edit("<table>", "<p hidden style='background: red'>导出 Export</p><table>")
            }
            ["remediate-done", ..] => edit("<p hidden", "<p"),
            ["judge", _, item, ..] => {
                score = if sees_the_button(&sandbox) { "1" } else { "0" };
                sandbox.json(&judge(item, score, "orders"), 0);
                continue;
            }
            _ => {}
        }
        let fails = argv[1..3] == ["eval", "finish"] && score == "0";
        sandbox.run_words(&sandbox.prepare_step(&next), fails.into());
    }
    let expected = "clarify write-contract implement-task evaluate remediate evaluate confirm-evaluation sync-overview none";
    assert_eq!(actions, expected.split(' ').collect::<Vec<_>>());
    assert!(sandbox.read(file("failure-log.md")).contains("orders (page): pass"));
    assert!(sandbox.read(".harness/overview/product.md").contains("- Has export"));
    sandbox.commit();
    assert_eq!(sandbox.verdict(), "stable");
    sandbox.json(&["audit"], 0);
}

#[test]
fn a_request_proves_no_page_and_a_fallback_picture_supports_only_a_zero() {
    let web = "\n[[server]]\nname = \"web\"\nstatic = \"src\"\n\n\
               [[page]]\nname = \"orders\"\npath = \"/orders.html\"\n\n\
               [[request]]\nname = \"api\"\npath = \"/app.txt\"\n";
    let sandbox = Sandbox::with_feature_at("write-contract", web);
    sandbox.write("src/orders.html", "<!doctype html><h1>Orders</h1><p>Three notebooks and a pen.");
    write_page_rubric(&sandbox);
    sandbox.walk_to("evaluate");
    sandbox.sh("rm src/orders.html");
    let opened = sandbox.json(&["eval", "start", FEATURE, "--by", "a"], 0);
    assert_eq!(check(&opened, "orders")["status"], "fallback");
    assert_eq!(artifact(check(&opened, "orders"), "screenshot"), None);
    for score in ["0", "1"] {
        sandbox.refuses(&judge("R2", score, "api"), "bad-citation", &["takes a page"]);
    }
    sandbox.refuses(&judge("R2", "0.5", "orders,api"), "bad-citation", &["supports only a 0"]);
    sandbox.json(&judge("R2", "0", "orders"), 0);
    assert_eq!(sandbox.json(&["eval", "finish", FEATURE], 1)["phase"], "remediate");
}
