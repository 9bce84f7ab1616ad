//! Large features, and many of them. Work is counted, never timed.

use serde_json::{Value, json};

use super::file;
use crate::common::{
    Sandbox,
    feature::{CONFIG, FEATURE},
};

#[cfg(target_os = "linux")]
#[test]
fn report_opens_each_feature_a_fixed_number_of_times() {
    let sandbox = Sandbox::with_config(CONFIG);
    let opened_among = |first: usize, last: usize| {
        sandbox.sh(&format!("for n in $(seq {first} {last}); do \"$HARNESS\" new f$n; done"));
        sandbox.sh("strace -f -e trace=%file -o $OUTSIDE/calls \"$HARNESS\" report");
        sandbox.read(sandbox.outside("calls")).matches(".harness/tasks").count()
    };
    let (few, many) = (opened_among(1, 2), opened_among(3, 20));
    assert!(few > 0 && many <= few * 10, "{few} calls, then {many}");
}

#[test]
fn the_most_questions_are_ordered_and_one_more_is_refused() {
    let sandbox = Sandbox::with_feature_at("clarify", "");
    let chain = |count: usize, end: &[&str]| {
        let question = |n: usize| {
            let after = if n < count { json!([format!("k{}", n + 1)]) } else { json!(end) };
            json!({"key": format!("k{n}"), "question": format!("What of {n}?"), "depends_on": after})
        };
        let input = sandbox.input(&Value::from_iter((1..=count).map(question)));
        sandbox.harness(&["clarify", "ask", FEATURE, "--file", &input])
    };
    chain(501, &[]).exits(2).says("at most 500");
    chain(500, &["k498"]).exits(2).says("cycle: k498 -> k499 -> k500 -> k498");
    chain(500, &[]).exits(0);
    assert_eq!(sandbox.json(&["clarify", "show", FEATURE], 0)["round"][0]["id"], "Q500");
}

#[test]
fn thousands_of_requirements_are_all_read_and_unread_ones_are_counted() {
    let sandbox = Sandbox::with_config(CONFIG);
    let numbered = String::from_iter((1..=5000).map(|n| format!("REQ-{n} a thing; ")));
    let prd = format!("{numbered}\n{}", "- REQ-UI-1 another\n".repeat(1000));
    sandbox.write("prd.md", &prd);
    let started = sandbox.json(&["new", FEATURE, "--prd", "prd.md"], 0);
    assert_eq!(started["prd"]["requirements"], 5000);
    assert_eq!(started["warnings"][9], "prd.md has 991 more such lines");
    assert_eq!(sandbox.read(file("prd.md")), prd);
}
