//! Every page of `fixtures/pages` gets its status and reason.

use serde_json::Value;

use super::{SHORT_TIMEOUT, outcome, page, site, warning_ids};
use crate::common::{artifact, check, repository_path};

/// Gives the reply and the cases.
fn all_get_their_verdict(file: &str) -> (Value, Vec<Value>) {
    let text = std::fs::read_to_string(repository_path("fixtures/pages").join(file)).unwrap();
    let listed: Value = toml::from_str(&text).unwrap();
    let [cases, routes] = ["case", "route"].map(|key| listed[key].as_array().unwrap());
    let declare = |case: &Value| {
        let path = case["path"].as_str().unwrap();
        let waits = matches!(
            case["reason"].as_str(),
            Some("blank" | "loading" | "expectation" | "timeout")
        );
        let timeout = if waits { SHORT_TIMEOUT } else { "timeout = '2m'" };
        page(path, path, &format!("{timeout}\n{}", case["config"].as_str().unwrap_or_default()))
    };
    let sandbox =
        site([&cases[..], routes].concat().into(), &cases.iter().map(declare).collect::<String>());
    let reply = sandbox.harness(&["verify", "--once", "--json"]).json();
    let mut wrong = Vec::new();
    for case in cases {
        let found = check(&reply, case["path"].as_str().unwrap());
        let has_right_picture = artifact(found, "screenshot").is_some()
            == (case["status"] == "pass")
            && (case["status"] != "fallback" || artifact(found, "diagnostic").is_some());
        if outcome(found) != outcome(case) || !has_right_picture {
            wrong.push(format!(
                "{}: {}, not {}: {}",
                case["path"],
                outcome(found),
                outcome(case),
                found["detail"]
            ));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
    (reply, cases.clone())
}

#[test]
fn pages_as_frameworks_draw_them_get_their_verdict_and_their_warnings() {
    let (reply, cases) = all_get_their_verdict("hard.toml");
    for case in cases {
        let found = check(&reply, case["path"].as_str().unwrap());
        let expected = case["warnings"].as_array().cloned().unwrap_or_default();
        assert_eq!(warning_ids(found), expected, "{found:#}");
        assert_eq!(artifact(found, "marked").is_some(), !expected.is_empty(), "{found:#}");
    }
}

#[test]
fn one_page_of_each_kind_gets_its_verdict() {
    all_get_their_verdict("cases.toml");
}

#[test]
fn real_pages_that_resemble_fallbacks_pass() {
    all_get_their_verdict("real.toml");
}

#[test]
fn pages_whose_content_never_comes_are_refused() {
    all_get_their_verdict("empty.toml");
}

#[test]
fn wrong_and_broken_pages_are_refused() {
    all_get_their_verdict("wrong.toml");
}
