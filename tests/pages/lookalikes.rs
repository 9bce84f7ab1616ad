//! `duplicate` and `catch-all`.

use serde_json::json;

use super::{assert_outcomes, page, site};

#[test]
fn a_path_that_an_app_does_not_know_is_a_catch_all() {
    let app = "<div id=a></div><script>const at = location.pathname + location.hash;\
               a.innerHTML = /orders$/.test(at) ? '<h1>Orders</h1>' + at.length : '<h1>Welcome</h1>'</script>";
    let routes = json!([{"path": "*", "body": app}]);
    let pages = [
        page("home", "/", ""),
        page("orders", "/orders", ""),
        page("typo", "/ordrs", ""),
        page("hash", "/#/ordrs", ""),
    ];
    let reply = site(routes.clone(), &pages.concat()).json(&["verify"], 1);
    assert_outcomes(&reply, &["pass", "pass", "fallback catch-all", "fallback catch-all"]);
    for way_out in ["expect_text = 'Welcome'", "allow = ['catch-all']"] {
        site(routes.clone(), &page("welcome", "/welcome", way_out)).json(&["verify"], 0);
    }
}

#[test]
fn the_page_that_unknown_paths_lead_to_is_real() {
    let routes = json!([{"path": "/start", "body": "<h1>Start</h1>"}, {"path": "*", "http": 302, "location": "/start"}]);
    let pages = [
        page("start", "/start", ""),
        page("again", "/start?tab=1", ""),
        page("old", "/old", "allow = 'redirected'"),
    ];
    site(routes, &pages.concat()).json(&["verify"], 0);
}

#[test]
fn twins_are_found_also_when_they_run_apart() {
    let routes =
        |b: &str| json!([{"path": "/a", "body": "<h1>Menu</h1>"}, {"path": "/b", "body": b}]);
    let sandbox = site(routes("<h1>Menu</h1>"), &(page("a", "/a", "") + &page("b", "/b", "")));
    sandbox.json(&["verify", "--only", "a"], 0);
    assert_outcomes(&sandbox.json(&["verify", "--only", "b"], 1), &["fallback duplicate"]);
    assert_outcomes(&sandbox.json(&["verify", "--only", "a"], 1), &["fallback duplicate"]);
    sandbox.write("routes.json", routes("<h1>Basket</h1>").to_string());
    sandbox.json(&["verify", "--only", "a"], 0);
}
