//! What pages, requests and servers send, get and show.

use serde_json::json;

use super::{Planted, REPORTS};
use crate::common::{Sandbox, artifact, check, repository_path};

const CHECKS: &str = r#"
env = { SERVER_SECRET = "@server-env@" }
[[request]]
name = "login"
path = "/login?api_key=@declared-query@&as=${ACCOUNT}"
method = "POST"
headers = { Authorization = "Basic @header@", X-Tenant = "${TENANT}" }
body = { password = "@body@" }
[[request]]
name = "tokens"
path = "/tokens"
session = "login"
expect_json = { tokens = "none" }
[[request]]
name = "sent-away"
path = "/oauth"
[[page]]
name = "page-sent-away"
path = "/oauth"
[[page]]
name = "account"
path = "/account"
storage_state = "../state.json"
mask = ".private"
baseline = true
steps = [{ fill = "input[type=password]", value = "@typed-literal@" }, { fill = "[name=note]", value = "$NOTE" }]
[[page]]
name = "broken"
path = "/broken"
"#;

const ACCOUNT: &str = r#"<h1>Account</h1><p>Your server has @server-env@, and you @environment@.</p>
<pre>{"api_keys": ["@page-json@"]}</pre><p>Recovery: <b class=private>@under-mask@</b></p>
<input class=private aria-label=Code value=@field-under-mask@><p id=shown></p>
<input type=password aria-label=Password><input name=note aria-label=Note>
<script>
  shown.innerText = `${document.cookie} ${localStorage.user} @own-request@`;
  oninput = (event) => shown.append(" ", event.target.value);
  fetch("/tokens?X-Amz-Signature=@own-request@");
</script>"#;

const BROKEN: &str = r#"<h1>Orders</h1><p>Three are waiting.</p><img src="/gone.png?sig=@picture@">
<script>console.error('{"refresh_token": "@console@"}'); throw new Error("@environment@")</script>"#;

#[test]
fn nothing_that_a_page_or_a_request_sends_or_gets_is_kept() {
    let mut project = Planted::new(Sandbox::with_gate("true"));
    project.set_env("API_TOKEN", "@environment@");
    project.set_env("ACCOUNT", "@path-variable@");
    project.set_env("TENANT", "@header-variable@");
    project.set_env("NOTE", "@typed-variable@");
    let serve = repository_path("fixtures/pages/serve.mjs");
    let said = "echo $SERVER_SECRET '{\"token\": \"'$(cat ../token)'\"}'";
    let run = json!(format!("{said}; node '{}' ../routes.json", serve.display()));
    project.write("../token", "@server-output@");
    let server =
        format!("stable_passes = 1\n[[server]]\nname = 'web'\nrun = {run}\ntimeout = '2m'");
    project.write("harness.toml", &(server + CHECKS));
    let away =
        "/landing?code=@redirect@&next=%2Fa%3Ftoken%3D@nested-query@#access_token=@fragment@";
    let tokens = json!({"tokens": ["@json-list@"], "credentials": {"refresh": "@json-object@"}});
    let routes = json!([
        {"path": "/login", "echo": true, "headers": {"set-cookie": "sid=@set-cookie@; HttpOnly"}},
        {"path": "/tokens", "type": "application/json", "body": tokens.to_string()},
        {"path": "/oauth", "http": 302, "location": away},
        {"path": "/landing", "body": "<h1>Welcome</h1><p>You are signed in.</p>"},
        {"path": "/account", "body": ACCOUNT},
        {"path": "/broken", "body": BROKEN},
    ]);
    project.write("../routes.json", &routes.to_string());
    let state = json!({
        "cookies": [{"name": "sid", "value": "@stored-cookie@", "domain": "127.0.0.1", "path": "/"}],
        "origins": [{"origin": "http://127.0.0.1", "localStorage": [{"name": "user", "value": "@stored-item@"}]}],
    });
    project.write("../state.json", &state.to_string());
    project.sandbox.commit();

    let reply = project.run(&format!("verify --json {REPORTS}"), 1).json();
    for (name, reason) in [
        ("tokens", "expectation"),
        ("sent-away", "redirected"),
        ("page-sent-away", "redirected"),
        ("account", "no-baseline"),
    ] {
        assert_eq!(check(&reply, name)["reason"], reason, "{reply:#}");
    }
    let log = project.sandbox.read(artifact(check(&reply, "account"), "log").unwrap());
    for line in ["Recovery: [masked]", "sid=[masked] [masked] [masked] [masked] [masked]"] {
        assert!(log.contains(line), "{log}");
    }
    project.run("baseline approve account", 0);
    project.run("probe request /login?token=@probe-query@ -H 'X-Api-Key: @probe-header@' --body password=@probe-body@ -X POST", 0);
    let step = r#"'{ fill = "[type=password]", value = "@probe-step@" }'"#;
    project.run(&format!("probe page /account --mask .private --step {step}"), 0);
    project.show_everything();
    project.assert_nothing_leaked(&[]);
}
