//! A round's answers or judgements in one call, and the contract's skeletons.

use serde_json::json;

use super::file;
use crate::common::{
    Sandbox,
    feature::{CONFIG, FEATURE, contract},
};

#[test]
fn a_file_of_answers_is_recorded_whole_or_not_at_all() {
    let sandbox = Sandbox::with_config(CONFIG);
    sandbox.json(&["new", FEATURE], 0);
    let questions = ["stack", "goals", "data"]
        .map(|it| json!({"key": it, "module": it, "question": format!("Which {it}?")}));
    sandbox.json(&["clarify", "ask", FEATURE, "--file", &sandbox.input(&json!(questions))], 0);
    let answer = |answers, code| {
        sandbox.json(&["clarify", "answer", FEATURE, "--file", &sandbox.input(&answers)], code)
    };

    let refused = answer(
        json!([{"question": "Q1", "words": "Rust"}, {"question": "Q8", "words": "a"}, {"question": "Q9", "words": "b"}]),
        2,
    );
    let message = refused["error"]["message"].as_str().unwrap();
    assert!(message.contains("Q8") && message.contains("Q9"), "{message}");
    assert_eq!(answer(json!([]), 2)["error"]["code"], "input");
    assert!(!sandbox.read(file("clarification/answers.md")).contains("Rust"));

    let reply = answer(
        json!([{"question": 1, "words": "照旧 \n"}, {"question": "goals", "words": "Hmm", "unclear": true}]),
        0,
    );
    assert_eq!((&reply["answered"], &reply["unclear"]), (&json!(["Q1"]), &json!(["Q2"])));
    assert_eq!(reply["open_questions"], 2);
    assert!(sandbox.read(file("clarification/answers.md")).contains("照旧 \n"));

    let sources =
        json!([{"module": "users", "source": "README"}, {"module": "stack", "source": "README"}]);
    sandbox.refuses(
        &["clarify", "cover", FEATURE, "--file", &sandbox.input(&sources)],
        "must-ask",
        &["nothing was recorded"],
    );
    sandbox.json(&["audit"], 0);
}

#[test]
fn skeletons_wait_for_the_confirmation_replace_nothing_and_do_not_lock() {
    let sandbox = Sandbox::with_config(CONFIG);
    sandbox.json(&["new", FEATURE], 0);
    sandbox.refuses(&["draft", FEATURE], "not-clarified", &["confirmed"]);
    sandbox.walk_to("write-contract");
    let [(name, prd), ..] = contract();
    sandbox.write(file(name), &prd);
    assert_eq!(sandbox.json(&["draft", FEATURE], 0)["written"].as_array().unwrap().len(), 4);
    assert_eq!(sandbox.read(file(name)), prd);
    sandbox.refuses(
        &["clarify-done", FEATURE],
        "incomplete",
        &["vision.md, line 5: replace", "rubric.json, line"],
    );

    // All but the words are right: each requirement has its task and its item.
    sandbox
        .sh(&format!("sed -i.old 's/TODO(contract)//' {0}*.md {0}*.json; rm {0}*.old", file("")));
    assert_eq!(sandbox.json(&["clarify-done", FEATURE], 0)["phase"], "implement");
}
