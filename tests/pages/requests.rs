//! `[[request]]`.

use serde_json::json;

use super::{SHORT_TIMEOUT, assert_kept_nowhere, assert_outcomes, assert_says, log, site};
use crate::common::check;

fn request(path: &str, more: &str) -> String {
    format!("[[request]]\nname = '{path}'\npath = '{path}'\n{more}\n")
}

#[test]
fn the_exchange_is_kept_without_its_secrets_and_needs_no_browser() {
    let declared = "method = 'post'\nheaders = { Authorization = 'Bearer ${ACCESS}' }\nbody = { item = 7 }\n\
                    expect_json = { method = 'POST', body = '{\"item\":7}', headers = { content-type = 'application/json' } }";
    let routes = json!([{"path": "/api/orders", "echo": true, "headers": {"set-cookie": "sid=f00dfeedf00d; Path=/"}}]);
    let mut sandbox = site(routes, &request("/api/orders", declared));
    sandbox.set_env("ACCESS", "blue-giraffe-42");
    sandbox.set_env("HARNESS_BROWSER", "/no/browser");
    let reply = sandbox.json(&["verify"], 0);
    let exchange = log(&sandbox, check(&reply, "/api/orders"));
    assert!(
        ["POST http://", "{\"item\":7}", "200 OK", "[masked]"]
            .iter()
            .all(|part| exchange.contains(part)),
        "{exchange}"
    );
    assert_kept_nowhere(&sandbox, &reply, "blue-giraffe-42");
    assert_kept_nowhere(&sandbox, &reply, "f00dfeedf00d");
}

#[test]
fn each_wrong_answer_gets_its_reason() {
    let routes = json!([
        {"path": "*", "body": "<div id=root></div>"},
        {"path": "/count", "type": "application/json", "body": "{\"count\": 2}"},
        {"path": "/down", "http": 500},
        {"path": "/gone", "http": 410},
        {"path": "/private", "cookie": "session"},
        {"path": "/about", "body": "<h1>About</h1>"},
        {"path": "/drop", "reset": true},
        {"path": "/huge", "type": "text/plain", "body": "0123456789abcdef", "repeat": 1_100_000},
        {"path": "/endless", "type": "text/plain", "body": "a", "stall": true},
    ]);
    let cases = [
        ("/api/orders", "", "fallback catch-all"),
        ("/count", "expect_json = { count = 3 }", "fail expectation"),
        ("/down", "", "fail http-status"),
        ("/gone", "expect_status = [404, 410]", "pass"),
        ("/private", "", "fallback redirected"),
        ("/about", "", "pass"),
        ("/drop", "", "fail no-response"),
        ("/huge", "", "error too-large"),
        ("/endless", SHORT_TIMEOUT, "fail timeout"),
    ];
    let reply = site(routes, &cases.map(|(path, more, _)| request(path, more)).concat())
        .json(&["verify"], 1);
    assert_outcomes(&reply, &cases.map(|case| case.2));
    assert_says(check(&reply, "/count"), "detail", "$.count should be 3, and is 2");
}

#[cfg(target_os = "linux")]
#[test]
fn a_wide_json_body_is_judged_without_a_tree_of_it_in_memory() {
    let sandbox = crate::common::Sandbox::with_config(
        "[[server]]\nname = 'web'\nstatic = 'src'\n\
         [[request]]\nname = 'wide'\npath = '/wide.json'\nexpect_json = '[{\"last\": true}]'\n",
    );
    sandbox.write("src/wide.json", format!("[{}{{\"last\":true}}]", "{\"a\":0},".repeat(500_000)));
    let peak_kib = sandbox.sh("python3 -c 'import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=sys.stderr, check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)' \"$HARNESS\" verify");
    assert!(peak_kib.trim().parse::<u32>().unwrap() < 150_000, "{peak_kib} KiB for 4 MB");
}
