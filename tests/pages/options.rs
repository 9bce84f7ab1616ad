//! Viewports, `full_page`, dark mode, `allow`, and their limits.

use serde_json::json;

use super::{assert_outcomes, assert_says, page, pictures, site};
use crate::common::{Sandbox, check};

#[test]
fn each_viewport_and_scheme_gives_its_own_picture() {
    let body = "<style>@media (prefers-color-scheme: dark) { body { background: #000; color: #fff } }</style>\
                <body style='margin:0'><div style='height:3000px'>Top</div>\
                <img loading=lazy src=/red.svg width=100 height=100 style='display:block'>";
    let red =
        "<svg xmlns='http://www.w3.org/2000/svg'><rect width='100' height='100' fill='red'/></svg>";
    let pages = [
        page(
            "sizes",
            "/",
            "viewports = ['mobile', '800x600', { name = 'wide', width = 1600, height = 500 }]",
        ),
        page("whole", "/", "full_page = true"),
        page("dark", "/", "color_scheme = 'dark'"),
    ];
    let routes = json!([{"path": "/", "body": body}, {"path": "/red.svg", "type": "image/svg+xml", "body": red}]);
    let sandbox = site(routes, &pages.concat());
    let reply = sandbox.json(&["verify"], 0);
    let [sizes, whole, dark] =
        ["sizes", "whole", "dark"].map(|name| pictures(&sandbox, check(&reply, name)));
    let found: Vec<_> = sizes.iter().map(|picture| picture.dimensions()).collect();
    assert_eq!(found, [(375, 667), (800, 600), (1600, 500)]);
    assert_eq!((whole[0].dimensions(), whole[0][(50, 3050)].0), ((1280, 3100), [255, 0, 0]));
    assert_eq!((sizes[0][(200, 200)].0, dark[0][(200, 200)].0), ([255; 3], [0; 3]));
}

#[test]
fn a_page_that_fails_in_one_viewport_names_it() {
    let body =
        "<h1>Orders</h1><script>if (innerWidth < 500) throw new Error('too narrow')</script>";
    let sandbox = site(
        json!([{"path": "/", "body": body}]),
        &page("home", "/", "viewports = ['desktop', 'mobile']"),
    );
    let reply = sandbox.json(&["verify"], 1);
    assert_says(check(&reply, "home"), "detail", "mobile: its script threw Error: too narrow");
    assert!(pictures(&sandbox, check(&reply, "home")).is_empty());
}

#[test]
fn allow_switches_off_one_rule_only() {
    let routes = json!([
        {"path": "/old", "http": 302, "location": "/new"},
        {"path": "/new", "body": "<h1>New</h1>"},
        {"path": "/older", "http": 302, "location": "/none"},
        {"path": "/throws", "body": "<h1>Cart</h1><script>null.a</script>"},
        {"path": "/data", "type": "application/json", "body": "{\"orders\": 3}"},
        {"path": "/busy", "body": "<progress></progress>"},
        {"path": "/lost", "body": "<h1>Page not found</h1>"},
    ]);
    let allowed = [
        ("/old", "redirected"),
        ("/older", "redirected"),
        ("/throws", "page-error"),
        ("/data", "not-a-page"),
        ("/busy", "loading"),
        ("/lost", "error-page"),
    ];
    let pages = allowed.map(|(path, reason)| page(path, path, &format!("allow = ['{reason}']")));
    let reply = site(routes, &pages.concat()).json(&["verify"], 1);
    assert_outcomes(&reply, &["pass", "fallback http-status", "pass", "pass", "pass", "pass"]);
}

#[test]
fn a_page_past_a_limit_or_with_a_bad_selector_is_an_error() {
    let routes = json!([{"path": "/", "body": "<h1 style='height:900000px'>Long</h1>"}]);
    let pages = page("long", "/", "full_page = true") + &page("odd", "/", "mask = ['p[']");
    let reply = site(routes, &pages).json(&["verify"], 3);
    assert_outcomes(&reply, &["error too-large", "error selector"]);
    assert_says(check(&reply, "long"), "detail", "16384");
}

#[test]
fn wrong_keys_are_refused_with_their_cause() {
    for (line, cause) in [
        ("allow = ['blank']", "can't be allowed"),
        ("viewports = ['90000x10']", "outside the limit"),
        ("viewports = ['watch']", "is not a viewport"),
        ("steps = [{ fill = '#a' }]", "step 1"),
        ("steps = [{ goto = 'http://other.test/' }]", "path on the page's server"),
        ("expect_text = ['']", "empty text"),
        ("baseline_tolerance = 5", "share of the pixels"),
    ] {
        let config =
            format!("[[server]]\nname = 'web'\nstatic = 'src'\n{}", page("home", "/", line));
        Sandbox::with_config(&config).harness(&["verify"]).exits(2).says(cause);
    }
}

#[test]
fn a_tab_that_crashes_harms_no_other() {
    let hog = "<h1>Hog</h1><script>const all = []; for (;;) all.push(new Array(1e6).fill(all.length))</script>";
    let routes =
        json!([{"path": "/hog", "body": hog}, {"path": "/", "body": "<h1>Home</h1>", "delay": 1}]);
    let mut sandbox =
        site(routes, &(page("hog", "/hog", "timeout = '2m'") + &page("home", "/", "")));
    sandbox.set_env("HARNESS_BROWSER_ARGS", "--js-flags=--max-old-space-size=64");
    assert_outcomes(&sandbox.json(&["verify"], 1), &["fallback browser-error", "pass"]);
}

/// There are more pages than tabs, so most get a tab that another has used.
#[test]
fn no_page_sees_what_another_has_stored() {
    let body = r#"<h1 id=h></h1><script type=module>
        const found = [document.cookie, localStorage.a, sessionStorage.a, name, (await indexedDB.databases()).length,
          (await caches.keys()).length, (await navigator.serviceWorker.getRegistrations()).length];
        const store = () => { document.cookie = localStorage.a = sessionStorage.a = name = 'a=1' };
        store(); onpagehide = onunload = document.onvisibilitychange = store;
        await caches.open('a'); await new Promise(done => indexedDB.open('a').onsuccess = done);
        if (location.pathname == '/3') await navigator.serviceWorker.register('/worker.js');
        h.innerText = location.pathname + (found.some(Boolean) ? ' found ' + found : ' is clean');
        </script>"#;
    let routes =
        json!([{"path": "*", "body": body}, {"path": "/worker.js", "type": "text/javascript"}]);
    let pages = (0..20).map(|n| page(&n.to_string(), &format!("/{n}"), "expect_text = 'is clean'"));
    let reply = site(routes, &pages.collect::<String>()).harness(&["verify", "--json"]).json();
    assert_outcomes(&reply, &["pass"; 20]);
}
