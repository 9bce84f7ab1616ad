//! Checks that start with the cookies and storage that another ended with.

use serde_json::json;

use super::{assert_kept_nowhere, assert_outcomes, page, pictures, site};
use crate::common::{Sandbox, check};

const TOKEN: &str = "fake-token-4f9a1c77";

fn request(name: &str, path: &str, more: &str) -> String {
    format!("[[request]]\nname = '{name}'\npath = '{path}'\n{more}\n")
}

/// Its sessions end with its server.
fn shop(checks: &str) -> Sandbox {
    let sandbox = Sandbox::with_config(&format!(
        "[[server]]\nname = 'web'\nrun = 'node server.mjs'\nenv = {{ SHOP_PASSWORD = 'pw' }}\n{checks}"
    ));
    sandbox.copy_fixture("recipes/login");
    sandbox
}

fn login(password: &str) -> String {
    request(
        "login",
        "/login",
        &format!(
            "method = 'POST'\nbody = 'password={password}'\nexpect_status = 302\nstable_passes = 1"
        ),
    )
}

#[test]
fn a_request_signs_in_for_a_page_in_every_round_and_whatever_is_selected() {
    let between = "[[gate]]\nname = 'between'\nrun = 'true'\nneeds = 'login'\n";
    let orders = page("orders", "/orders", "session = 'login'\nexpect_text = 'Orders'");
    let api = request("api", "/api/orders", "session = 'orders'");
    let stranger = request("stranger", "/api/orders", "expect_status = 302");
    let sandbox = shop(&[between, &orders, &api, &stranger, &login("pw")].concat());
    let reply = sandbox.json(&["verify"], 0);
    assert_kept_nowhere(&sandbox, &reply, "fake-session");
    sandbox.write("src/app.txt", "two");
    assert_outcomes(&sandbox.json(&["verify", "--only", "api", "--if-stale"], 0), &["pass"]);
}

#[test]
fn nothing_runs_on_a_login_that_failed() {
    let api = request("api", "/api/orders", "session = 'login'");
    let sandbox = shop(&(login("wrong") + &api));
    assert_outcomes(&sandbox.json(&["verify"], 1), &["fail http-status", "missing"]);
}

#[test]
fn storage_goes_from_page_to_page_and_its_secrets_are_painted_over() {
    let store = format!(
        "<h1>Signed in</h1><p id=t></p><script>t.innerText = {TOKEN:?}; sessionStorage.cart = 3; \
         localStorage.user = JSON.stringify({{accessToken: t.innerText}})</script>"
    );
    let show = "<h1 id=t></h1><script>t.innerText = \
                `${sessionStorage.cart} items for ${JSON.parse(localStorage.user).accessToken}`</script>";
    let checks = page("login", "/login", "expect_text = 'Signed in'")
        + &page("cart", "/cart", "session = 'login'\nexpect_text = '3 items for'");
    let sandbox =
        site(json!([{"path": "/login", "body": store}, {"path": "/cart", "body": show}]), &checks);
    let reply = sandbox.json(&["verify"], 0);
    assert_kept_nowhere(&sandbox, &reply, TOKEN);
    for name in ["login", "cart"] {
        let picture = &pictures(&sandbox, check(&reply, name))[0];
        assert!(picture.pixels().any(|pixel| pixel.0 == [255, 0, 255]), "{name}");
    }
}

#[test]
fn requests_keep_their_order_while_one_waits_for_its_session() {
    let routes = json!([{"path": "*", "type": "text/plain", "body": "ok"}]);
    let checks = [
        request("register", "/1", ""),
        request("login", "/2", ""),
        request("create", "/3", "session = 'login'"),
        request("list", "/4", ""),
    ];
    let sandbox = site(routes, &checks.concat());
    sandbox.json(&["verify"], 0);
    let order = sandbox.sh("grep -h GET .harness/evidence/runs/*/*list*/server-*.log | xargs");
    assert_eq!(order, "GET /1 GET /2 GET /3 GET /4\n");
}

#[test]
fn a_session_that_could_not_work_is_a_config_error() {
    let others = "[[gate]]\nname = 'unit'\nrun = 'true'\n".to_owned()
        + &request("login", "/", "needs = 'after'")
        + &request("after", "/", "session = 'home'");
    for (keys, says) in [
        ("session = 'logn'", "the nearest name is \"login\""),
        ("session = 'unit'", "a gate has no cookies"),
        ("session = 'home'", "`session` has a cycle"),
        ("session = 'login'", "`session` has a cycle"),
        ("session = 'login'\nstorage_state = 'auth.json'", "remove one of them"),
    ] {
        shop(&(page("home", "/", keys) + &others)).harness(&["status"]).exits(2).says(says);
    }
}
