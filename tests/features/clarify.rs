use serde_json::{Value, json};

use super::file;
use crate::common::{
    Sandbox,
    feature::{CONFIG, FEATURE, MODULES, SUMMARY},
};

const BATCH: &str = "\n[clarify]\nmode = \"batch\"\n";
const CONFIRM: [&str; 5] = ["clarify", "confirm", FEATURE, "--words", "对, go on"];

fn question(key: &str, depends_on: &[&str]) -> Value {
    json!({"key": key, "module": "goals", "question": format!("{key}?"), "depends_on": depends_on,
           "options": [{"label": "All", "impact": "a new route"}, {"label": "页", "impact": "20 rows"}]})
}

fn ask(sandbox: &Sandbox, questions: Value) -> Value {
    sandbox.json(&["clarify", "ask", FEATURE, "--file", &sandbox.input(&questions)], 0)
}

fn answer(sandbox: &Sandbox, question: &str, words: &str) {
    sandbox.json(&["clarify", "answer", FEATURE, question, "--words", words], 0);
}

fn show(sandbox: &Sandbox) -> Value {
    sandbox.json(&["clarify", "show", FEATURE], 0)
}

fn round(sandbox: &Sandbox) -> String {
    let shown = show(sandbox);
    let ids =
        shown["round"].as_array().unwrap().iter().flat_map(|question| question["id"].as_str());
    ids.collect::<Vec<_>>().join(" ")
}

/// Every module is settled, and there is no summary yet.
pub fn settle_modules(sandbox: &Sandbox) {
    for module in &MODULES[..11] {
        sandbox.json(&["clarify", "cover", FEATURE, module, "--source", "README.md"], 0);
    }
    ask(sandbox, json!([{"key": "stack", "module": "stack", "question": "Keep the stack?"}]));
    answer(sandbox, "stack", "yes");
}

#[test]
fn sequential_asks_the_one_most_upstream_question() {
    let sandbox = Sandbox::with_feature_at("clarify", "");
    ask(
        &sandbox,
        json!([question("late", &["root"]), question("lone", &[]), question("root", &[])]),
    );
    assert_eq!(round(&sandbox), "Q3");
    assert_eq!(show(&sandbox)["open_questions"], 3);
    answer(&sandbox, "Q3", "All");
    assert_eq!(round(&sandbox), "Q1");
}

#[test]
fn batch_asks_all_whose_dependencies_and_facts_are_settled() {
    let sandbox = Sandbox::with_feature_at("clarify", BATCH);
    let waiting =
        json!({"module": "data", "question": "Limit?", "waits_for": "the largest account"});
    ask(&sandbox, json!([question("a", &[]), question("b", &["Q1"]), waiting, question("d", &[])]));
    assert_eq!(round(&sandbox), "Q1 Q4");
    sandbox.json(&["clarify", "resolve", FEATURE, "Q3", "--fact", "48,000 rows"], 0);
    sandbox.json(&["clarify", "withdraw", FEATURE, "a", "--reason", "moot"], 0);
    assert_eq!(round(&sandbox), "Q2 Q3 Q4");
    sandbox.refuses(&["clarify", "answer", FEATURE, "Q1", "--words", "x"], "withdrawn", &["moot"]);
    assert_eq!(ask(&sandbox, json!([question("e", &[])]))["questions"][0]["id"], "Q5");
}

#[test]
fn each_step_leads_on_to_another() {
    let sandbox = Sandbox::with_feature_at("clarify", "");
    ask(&sandbox, json!([{"question": "Limit?", "waits_for": "the largest account"}]));
    let next = sandbox.next();
    assert_eq!(
        next["argv"],
        json!(["harness", "clarify", "resolve", FEATURE, "Q1", "--fact", "<fact>"])
    );
    sandbox
        .harness(&["clarify", "resolve", FEATURE, "Q1", "--fact", "<fact>"])
        .exits(2)
        .says("placeholder");
    sandbox.json(&["clarify", "resolve", FEATURE, "Q1", "--fact", "48,000"], 0);
    assert_eq!(sandbox.next()["argv"][2], "show");
    assert_eq!(show(&sandbox)["next"]["argv"][2], "answer");
}

#[test]
fn an_open_round_is_finished_before_a_new_mode_applies() {
    let sandbox = Sandbox::with_feature_at("clarify", BATCH);
    let later = |key| question(key, &["a"]);
    ask(&sandbox, json!([question("a", &[]), question("b", &[]), later("c"), later("d")]));
    assert_eq!(round(&sandbox), "Q1 Q2");
    sandbox.write("harness.toml", CONFIG);
    assert_eq!(round(&sandbox), "Q1 Q2");
    answer(&sandbox, "Q1", "All");
    assert_eq!(round(&sandbox), "Q2");
    answer(&sandbox, "Q2", "All");
    assert_eq!(round(&sandbox), "Q3");
    assert_eq!(show(&sandbox)["open_questions"], 2);
}

#[test]
fn a_round_is_one_payload_or_wholly_text() {
    let sandbox = Sandbox::with_feature_at("clarify", BATCH);
    ask(&sandbox, ["a", "b", "c", "d"].map(|key| question(key, &[])).to_vec().into());
    let options = json!([{"label": "All", "description": "Recommended. a new route"}, {"label": "页", "description": "20 rows"}]);
    assert_eq!(
        show(&sandbox)["ask_user_question"]["questions"][3],
        json!({"question": "d?", "header": "Q4", "options": options, "multiSelect": false})
    );
    ask(&sandbox, json!([question("e", &[])]));
    assert_eq!(show(&sandbox).get("ask_user_question"), None);
    let text = "[blocking] Q5: e?\n  1. All (recommended): a new route\n  2. 页: 20 rows";
    assert!(show(&sandbox)["text"].as_str().unwrap().contains(text));
    sandbox.harness(&["clarify", "show", FEATURE]).says(text).says("[blocking] Q1");
}

#[test]
fn answers_are_kept_byte_for_byte_and_an_unclear_one_stays_open() {
    let sandbox = Sandbox::with_feature_at("clarify", "");
    ask(&sandbox, json!([question("a", &[]), {"module": "quality", "question": "Red lines?"}]));
    sandbox.json(&["clarify", "answer", FEATURE, "Q1", "--words", "随便", "--unclear"], 0);
    let words = "- 不要截断 \r\n## Q9\r\n``` <b>\"x\"\\ ";
    answer(&sandbox, "Q2", words);
    let questions = sandbox.read(file("clarification/questions.md"));
    assert!(questions.contains("[blocking] Q1") && !questions.contains("[blocking] Q2"));
    let answers = sandbox.read(file("clarification/answers.md"));
    assert!(answers.split_once("## Q2").unwrap().1.contains(words) && answers.contains("随便"));
    let quality = sandbox.read(file("clarification/quality-expectations.md"));
    assert!(quality.contains(words) && !quality.contains("随便"));
}

#[test]
fn bad_questions_name_their_cause_and_add_nothing() {
    let sandbox = Sandbox::with_feature_at("clarify", "");
    for (source, cause) in [
        (json!([question("a", &["b"]), question("b", &["a"])]).to_string(), "cycle: a -> b -> a"),
        (json!([question("a", &["a"])]).to_string(), "cycle: a -> a"),
        (json!([question("a", &["Q7"])]).to_string(), "`Q7`, which is no question"),
        (json!([question("a", &[]), question("a", &[])]).to_string(), "`a` is taken"),
        (r#"[{"module": "gaols", "question": "x"}]"#.into(), "the nearest is `goals`"),
        ("[\n{\"question\": \"x\", \"depend_on\": []}]".into(), "line 2: unknown key `depend_on`"),
        ("[]".into(), "no question"),
        (String::new(), "empty"),
    ] {
        let arguments = ["clarify", "ask", FEATURE, "--file", "-"];
        sandbox.harness_with_stdin(&arguments, source).exits(2).says(cause);
    }
    assert_eq!(show(&sandbox)["open_questions"], 0);
}

#[test]
fn questions_saved_on_windows_are_read() {
    let sandbox = Sandbox::with_feature_at("clarify", "");
    let source = "\u{feff}[{\"module\": \"data\",\r\n\"question\": \"导出哪些列？\"}]\r\n";
    let utf16: Vec<u8> = source.encode_utf16().flat_map(u16::to_le_bytes).collect();
    sandbox.harness_with_stdin(&["clarify", "ask", FEATURE, "--file", "-"], utf16).exits(0);
    assert_eq!(show(&sandbox)["round"][0]["question"], "导出哪些列？");
}

#[test]
fn the_stack_is_never_covered() {
    let sandbox = Sandbox::with_feature_at("clarify", "");
    sandbox.refuses(
        &["clarify", "cover", FEATURE, "stack", "--source", "package.json"],
        "must-ask",
        &[],
    );
}

#[test]
fn confirm_lists_all_that_is_missing() {
    let sandbox = Sandbox::with_feature_at("clarify", "");
    ask(&sandbox, json!([question("a", &[])]));
    sandbox.write(file("clarification/summary.md"), "# Non-goals\n# Scope\n");
    sandbox.write(file("e2e-cases.json"), "[]");
    let missing =
        ["Q1 is open", "users", "stack", "heading Goals", "heading Decisions", "e2e-cases.json"];
    sandbox.refuses(&CONFIRM, "not-clarified", &missing);
}

#[test]
fn confirmation_binds_the_text_until_an_edit_or_a_new_question() {
    let sandbox = Sandbox::with_feature_at("clarify", "");
    settle_modules(&sandbox);
    let path = file("clarification/summary.md");
    let summary =
        "## 一、目标\r\n导出\r\n### 范围\r\n## 关键决定\r\n#### ACCEPTANCE\r\n## 非目标\r\n";
    sandbox.write(&path, summary);
    sandbox.json(&CONFIRM, 0);
    let confirmed = sandbox.read(&path);
    assert!(confirmed.starts_with(&format!("{summary}\r\nconfirmed-by-user: yes (20")));
    assert!(confirmed.ends_with(", \"对, go on\")\r\nopen-questions: 0\r\n"));
    assert_eq!(sandbox.next()["action"], "write-contract");

    sandbox.write(&path, confirmed.replace("导出", "导入"));
    sandbox.harness(&["next", FEATURE]).says("next: clarify").says("the summary changed after");
    sandbox.json(&CONFIRM, 0);
    assert_eq!(sandbox.read(&path).matches("confirmed-by-user").count(), 1);

    ask(&sandbox, json!([question("more", &[])]));
    answer(&sandbox, "more", "no");
    assert!(!sandbox.read(&path).contains("confirmed-by-user"));
    sandbox.refuses(&["clarify-done", FEATURE], "incomplete", &["not confirmed"]);
}

#[test]
fn a_confirmation_typed_into_the_summary_counts_for_nothing() {
    let sandbox = Sandbox::with_feature_at("clarify", "");
    settle_modules(&sandbox);
    let typed =
        format!("{SUMMARY}\nconfirmed-by-user: yes (2026-01-01, \"ok\")\nopen-questions: 0\n");
    sandbox.write(file("clarification/summary.md"), typed);
    assert_eq!(sandbox.next()["action"], "clarify");
}

#[test]
fn a_name_must_be_new_and_fit_a_folder() {
    let sandbox = Sandbox::with_feature_at("clarify", "");
    sandbox.refuses(&["new", "Export"], "exists", &[]);
    for name in ["../out", "a/b", ".", "", "a\nb"] {
        assert_eq!(sandbox.json(&["new", name], 2)["error"]["code"], "bad-name");
    }
    sandbox.harness(&["next", "exprot"]).exits(2).says("the nearest is \"export\"");
    sandbox.json(&["new", "订单 导出"], 0);
    sandbox.harness(&["report"]).says("订单 导出: clarify").says("export: clarify");
}

#[test]
fn the_planner_reads_the_request_and_the_answers_as_the_user_gave_them() {
    let sandbox = Sandbox::with_config(CONFIG);
    sandbox.harness(&["new", FEATURE, "--words", " "]).exits(2).says("--words is empty");
    sandbox.json(&["new", FEATURE, "--words", "加个导出"], 0);
    ask(&sandbox, json!([question("a", &[])]));
    answer(&sandbox, "Q1", "2, as CSV");
    let answers = file("clarification/answers.md");
    sandbox.write(&answers, sandbox.read(&answers).replace("CSV", "Excel"));
    let packet = sandbox.harness(&["packet", FEATURE, "--role", "planner"]).exits(0);
    packet.says("加个导出").says("option 2: 页").says("2, as CSV").says("next: clarify");
}

#[test]
fn a_fault_in_a_file_is_named_by_its_line_and_cause() {
    let sandbox = Sandbox::with_feature_at("clarify", "");
    for (command, text, cause) in [
        ("answer", "[\n{\"question\": 1, \"words\": \" \"}]", "line 2: this text is empty"),
        ("cover", "[{\"module\": \"users\", \"source\": \"\"}]", "line 1: this text is empty"),
        ("ask", "[{'question': 'Why?'}]", "double quotes"),
        ("ask", "[\n\u{a0}{\"question\": \"Why?\"}]", "non-breaking space"),
        ("ask", "[{\"question\": \"Why?\", \"multi\": \"yes\"}]", "expected true or false"),
    ] {
        let arguments = ["clarify", command, FEATURE, "--file", "-"];
        sandbox.harness_with_stdin(&arguments, text).exits(2).says(cause);
    }
}
