use serde_json::json;

use super::{clarify::settle_modules, file};
use crate::common::{
    Sandbox,
    feature::{CONFIG, FEATURE, PRD, SUMMARY, contract},
};

const LOCK: [&str; 2] = ["clarify-done", FEATURE];

#[test]
fn clarify_done_lists_all_that_is_missing() {
    let sandbox = Sandbox::with_feature_at("write-contract", "");
    sandbox.refuses(&LOCK, "incomplete", &contract().map(|(name, _)| name));

    sandbox.prepare_step(&sandbox.next());
    sandbox.write(file("prd.md"), "REQ-1 a\nREQ-2 b\n");
    sandbox.write(file("tech-design.md"), "One route.\n");
    let task = json!({"id": "T1", "requirements": ["REQ-1", "REQ-9"]});
    sandbox.write(
        file("tasks.json"),
        json!({"tasks": [task, task], "budget": {"max_cycles": 0}}).to_string(),
    );
    let items = json!([
        {"id": "R1", "requirement": "REQ-1", "level": "important", "check": "unti"},
        {"id": "R2", "requirement": "REQ-2", "level": "essential"},
        {"id": "R3", "requirement": "REQ-2", "level": "optional", "judge": "Looks right"},
    ]);
    sandbox.write(file("rubric.json"), json!({"items": items}).to_string());
    sandbox.write(file("e2e-cases.json"), "[\n,");
    sandbox.refuses(
        &LOCK,
        "incomplete",
        &[
            "prd.md lacks a section",
            "tech-design.md lacks a section",
            "T1 is used twice",
            "T1 names REQ-9",
            "REQ-2 is in no task",
            "`max_cycles` is 0",
            "REQ-1 is under no essential item",
            "the nearest is \"unit\"",
            "R2 must have either",
            "R3 lacks `evidence`",
            "e2e-cases.json, line 2",
        ],
    );
}

#[test]
fn a_locked_contract_changes_only_by_a_replan_which_reopens_what_changed() {
    let sandbox = Sandbox::with_feature_at("evaluate", "");
    sandbox.refuses(&["clarify", "answer", FEATURE, "Q1", "--words", "no"], "wrong-phase", &[]);
    sandbox.write(file("prd.md"), PRD.replace("an export button", "two export buttons"));
    assert_eq!(sandbox.next()["action"], "human-decision");
    for arguments in [&["task-done", "T1"][..], &["eval", "start", FEATURE, "--by", "a"]] {
        sandbox.refuses(arguments, "contract-changed", &["prd.md was changed"]);
    }
    let replanned = sandbox.json(&["replan", FEATURE, "--reason", "two formats"], 0);
    assert_eq!(replanned["next"]["action"], "write-contract");
    assert_eq!(sandbox.json(&LOCK, 0)["next"]["task"], "T2");
    sandbox.harness(&["report", FEATURE]).says("T1 [done]").says("replanned: two formats");
}

#[test]
fn a_formatter_does_not_change_the_contract() {
    let sandbox = Sandbox::with_feature_at("implement-task", "");
    for (name, text) in contract() {
        sandbox
            .write(file(name), text.replace("- ", "* ").replace("  ", "\t").replace('\n', "\r\n"));
    }
    assert_eq!(sandbox.next()["action"], "implement-task");
}

#[test]
fn an_imported_prd_may_only_gain_numbers() {
    let sandbox = Sandbox::with_config(CONFIG);
    let prd = "# 导出\r\n\r\n- REQ-1 导出全部订单\r\n- 手机号脱敏\r\n- REQ-3 Done in 2 s\r\n";
    sandbox.write("docs/需求.md", prd);
    let started = sandbox.json(&["new", FEATURE, "--prd", "docs/需求.md"], 0);
    assert_eq!(started["prd"]["gaps"], json!(["REQ-2"]));
    assert_eq!(sandbox.read(file("prd.md")), prd);
    settle_modules(&sandbox);

    let confirm = ["clarify", "confirm", FEATURE, "--words", "yes"];
    sandbox.write(file("clarification/summary.md"), SUMMARY);
    sandbox.write(file("prd.md"), prd.replace("REQ-3", "REQ-2"));
    sandbox.refuses(&confirm, "not-clarified", &["does not cite", "REQ-3 Done in 2 s"]);

    let numbered = prd.replace("- 手机", "- REQ-2 手机");
    sandbox.write(file("clarification/summary.md"), format!("{SUMMARY}\nSee prd.md.\n"));
    sandbox.write(file("prd.md"), &numbered);
    sandbox.json(&confirm, 0);
    sandbox.write(file("prd.md"), numbered.replace("全部", "部分"));
    sandbox.refuses(&LOCK, "incomplete", &["line 3 is reworded"]);
}

#[test]
fn clarify_done_before_the_confirmation_does_not_ask_for_files_that_would_block_it() {
    let sandbox = Sandbox::with_feature_at("clarify", "");
    let refused = sandbox.harness(&LOCK).exits(1).says("neither answered nor covered: goals");
    refused.says("confirmed before you write any contract file");
}

#[test]
fn a_number_that_starts_two_requirements_is_pointed_out() {
    let sandbox = Sandbox::with_feature_at("write-contract", "");
    sandbox.prepare_step(&sandbox.next());
    sandbox.write(file("prd.md"), format!("- REQ-2 Phones are masked.\n\n{PRD}"));
    sandbox.harness(&LOCK).exits(0).says("warning: REQ-2 starts several lines");
}

#[test]
fn an_edit_to_the_contract_of_a_finished_feature_is_reported() {
    let sandbox = Sandbox::with_feature_at("none", "");
    sandbox.write(file("prd.md"), format!("{PRD}- REQ-3 It prints too.\n"));
    let problem = "prd.md was changed after the contract was locked";
    sandbox.harness(&["report", FEATURE]).says(problem);
    sandbox.harness(&["audit"]).exits(1).says(problem);
}

#[test]
fn a_requirement_number_typed_another_way_is_read_or_named() {
    let sandbox = Sandbox::with_feature_at("write-contract", "");
    sandbox.prepare_step(&sandbox.next());
    sandbox.write(file("prd.md"), format!("- REQ 3 c\n- ＲＥＱ-４ d\n- REQ-AUTH-5 e\n{PRD}"));
    let faults = ["REQ-3 is in no task", "REQ-4 is in no task", "line 3: REQ-AUTH-5 counts as no"];
    sandbox.refuses(&LOCK, "incomplete", &faults);
    sandbox.write(file("prd.md"), format!("- FR-3 c\n{PRD}```\n- REQ-4 d\n"));
    sandbox.harness(&LOCK).exits(0).says("line 1: FR-3").says("REQ-4 counts as no requirement");
    let import = sandbox.harness_with_stdin(&["new", "other", "--prd", "-"], "REQ-UI-1 a\n");
    import.exits(0).says("warning: prd.md, line 1: REQ-UI-1");
}

#[test]
fn a_prd_that_is_no_text_is_named_as_what_it_is() {
    let sandbox = Sandbox::with_config(CONFIG);
    let large = [b"%PDF-1.7\n".to_vec(), vec![b'x'; 5 << 20]].concat();
    for (bytes, format) in [
        (&b"%PDF-1.4\n1 0 obj\n"[..], "a PDF"),
        (&large, "a PDF"),
        (b"PK\x03\x04\x14\0word/document.xml", "a Word document"),
        (b"{\\rtf1 REQ-1}", "(RTF)"),
        (b"\x89PNG\r\n", "a PNG picture"),
        (b"\x7fELF\x02\0\0\0\0", "binary data"),
    ] {
        sandbox.write("prd.md", bytes);
        sandbox.harness(&["new", FEATURE, "--prd", "prd.md"]).exits(2).says(format).says("export");
        assert!(!sandbox.path(file("events")).exists());
    }
}

#[test]
fn new_warns_when_git_would_ignore_the_feature() {
    let sandbox = Sandbox::with_config(CONFIG);
    assert!(sandbox.json(&["new", "first"], 0)["warnings"].is_null());
    sandbox.write(".gitignore", "*.jsonl\n");
    sandbox.harness(&["new", FEATURE]).exits(0).says("warning: git ignores");
}
