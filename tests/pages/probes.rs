//! `harness probe`.

use serde_json::json;

use super::{assert_kept_nowhere, assert_says, log, outcome, page, pictures, site};
use crate::common::Sandbox;

fn shop() -> Sandbox {
    let routes = json!([
        {"path": "/login", "body": "<h1>Welcome</h1><script>document.cookie = 'session=ada'</script>"},
        {"path": "/orders", "cookie": "session=ada", "body": "<h1>Orders</h1><button onclick=\"this.innerText='1 order'\">Paid</button>"},
        {"path": "/api/echo", "cookie": "session=ada", "echo": true},
    ]);
    site(routes, &page("login", "/login", ""))
}

#[test]
fn a_probe_is_judged_and_signed_and_counts_towards_nothing() {
    let sandbox = shop();
    sandbox.commit();
    let before = sandbox.json(&["verify"], 0);
    let arguments = ["probe", "page", "/orders", "--viewport", "mobile", "--session", "login"];
    for step in ["{ click = \"text=Paid\" }", "click = 'text=Paid'", "{\"click\": \"text=Paid\"}"] {
        let reply = sandbox
            .json(&[&arguments[..], &["--step", step, "--expect-text", "1 order"]].concat(), 0);
        assert_eq!(pictures(&sandbox, &reply["probe"])[0].dimensions(), (375, 667));
        assert_eq!(reply["content"], before["content"]);
    }
    let refused = sandbox.json(&["probe", "page", "/orders"], 1);
    assert_eq!(outcome(&refused["probe"]), "fallback redirected");
    let id = refused["probe"]["receipt"]["id"].as_str().unwrap();
    sandbox.harness(&["show", id]).exits(0).says("probe: page /orders at desktop");

    assert_eq!(sandbox.json(&["status"], 0)["checks"], before["checks"]);
    assert_eq!(sandbox.git(&["status", "--porcelain"]), "");
    assert_eq!(sandbox.json(&["flaky"], 0)["flaky"], json!([]));
    sandbox.json(&["audit"], 0);
}

#[test]
fn a_request_is_sent_as_given_and_its_token_is_kept_nowhere() {
    let mut sandbox = shop();
    sandbox.set_env("SHOP_WORD", "correct-horse-7");
    let header = "Authorization: Bearer ${SHOP_WORD}";
    let request = ["probe", "request", "/api/echo?a=1", "--session", "login", "--method", "put"];
    let reply =
        sandbox.json(&[&request[..], &["--header", header, "--body", "{\"n\": -1}"]].concat(), 0);
    let exchange = log(&sandbox, &reply["probe"]);
    assert!(exchange.contains("\"PUT\"") && exchange.contains("application/json"), "{exchange}");
    assert_kept_nowhere(&sandbox, &reply, "correct-horse-7");
    sandbox.json(&["probe", "request", "/none"], 1);
    sandbox
        .harness(&["probe", "request", "/none", "--expect-status", "404"])
        .exits(0)
        .says("| HTTP/1.1 404 Not Found");
}

#[test]
fn a_command_keeps_its_arguments_and_runs_after_its_needs() {
    let sandbox =
        Sandbox::with_gate("test ! -e \"$OUTSIDE/broken\" && echo built > \"$OUTSIDE/built\"");
    sandbox
        .harness(&["probe", "run", "--", "printf", "%s|", "a b", "$HOME"])
        .exits(0)
        .says("| a b|$HOME|");
    let read = ["probe", "run", "--needs", "unit", "--", "cat \"$OUTSIDE/built\" | tr a-z A-Z"];
    sandbox.harness(&read).exits(0).says("| BUILT");
    assert_eq!(sandbox.json(&["probe", "run", "--", "false"], 1)["probe"]["exit_code"], 1);
    assert_eq!(
        outcome(&sandbox.json(&["probe", "run", "--", "touch", "new"], 1)["probe"]),
        "void content-changed"
    );

    sandbox.write(sandbox.outside("broken"), "");
    assert_says(
        &sandbox.json(&read, 3)["probe"],
        "detail",
        "it needs \"unit\", which did not pass",
    );
    assert_eq!(sandbox.verdict(), "missing");
    assert!(!sandbox.path(".harness/evidence/failure-log.md").exists());
}

#[test]
fn a_mistyped_probe_is_named_and_nothing_runs() {
    let sandbox = shop();
    for (flags, said) in [
        (
            ["--step", "{ clik = 'a' }"],
            "step 1 ({ clik = 'a' }) has the unknown key `clik`; the nearest is `click`",
        ),
        (["--step", "{ click = a b"], "step 1 ({ click = a b) can't be read"),
        (["--step", "{ drag = 'a' }"], "lacks its `to`"),
        (["--step", "{ click = 'a', value = 1 }"], "`value`, which `click` does not take"),
        (["--viewport", "phone"], "\"phone\" is not a viewport"),
        (["--viewport", "5x5"], "5x5 is outside the limit"),
        (["--session", "logn"], "the nearest name is \"login\""),
        (["--forbid", "ugly"], "\"ugly\" is not a warning"),
    ] {
        sandbox.harness(&[&["probe", "page", "/"], &flags[..]].concat()).exits(2).says(said);
    }
    Sandbox::with_gate("true").harness(&["probe", "page", "/"]).exits(2).says("add a [[server]]");
    assert_eq!(sandbox.json(&["log"], 0)["receipts"], json!([]));
}
