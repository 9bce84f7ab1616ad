//! The mouse, files, dialogs, tabs and mocks.

use serde_json::json;

use super::{SHORT_TIMEOUT, assert_outcomes, assert_says, log, page, site};
use crate::common::check;

/// Each page has a title, and a paragraph `o` for what its scripts report.
fn all_pass(cases: &[(&str, &str, &str)]) {
    let route = |(name, body, _): &(&str, &str, &str)| json!({"path": format!("/{name}"), "body": format!("<h1>{name}</h1><p id=o>idle</p>{body}")});
    let pages = cases.iter().map(|(name, _, config)| page(name, &format!("/{name}"), config));
    let sandbox = site(cases.iter().map(route).collect(), &pages.collect::<String>());
    sandbox.write("notes.txt", "twelve bytes");
    let reply = sandbox.harness(&["verify", "--json"]).json();
    assert_outcomes(&reply, &vec!["pass"; cases.len()]);
}

#[test]
fn the_mouse_hovers_drags_and_scrolls() {
    all_pass(&[
        (
            "hover",
            "<style>i{display:none} b:hover i{display:inline}</style><b>Help <i>Call us</i></b>",
            "steps = [{ expect_no_text = 'Call us' }, { hover = 'b' }]\nexpect_text = 'Call us'",
        ),
        (
            "dblclick",
            "<b ondblclick=\"o.innerText='renaming'\">File</b>",
            "steps = [{ dblclick = 'b' }]\nexpect_text = 'renaming'",
        ),
        (
            "native-drag",
            "<b draggable=true ondragstart=\"event.dataTransfer.setData('text', 'card 7')\">Card</b>\
             <h2 ondragover='return false' ondrop=\"o.innerText='got ' + event.dataTransfer.getData('text')\">Done</h2>",
            "steps = [{ drag = 'b', to = 'h2' }]\nexpect_text = 'got card 7'",
        ),
        (
            "scripted-drag",
            "<b onpointerdown='window.held=true'>Card</b><h2 onpointermove='window.over=event.buttons' \
             onpointerup=\"if (held && over) o.innerText='dropped'\">Done</h2>",
            "steps = [{ drag = 'b', to = 'h2' }]\nexpect_text = 'dropped'",
        ),
        (
            "scroll",
            "<p style='margin-top:3000px'>The last row</p><script>onscroll = () => o.innerText = 'at ' + Math.min(scrollY, 900)</script>",
            "steps = [{ scroll = 300 }, { expect_text = 'at 300' }, { scroll = 'top' }, { expect_text = 'at 0' }, \
             { scroll = 'text=The last row' }]\nexpect_text = 'at 900'",
        ),
    ]);
}

#[test]
fn files_dialogs_and_tabs_are_handled() {
    all_pass(&[
        (
            "upload",
            "<label>Attach <input type=file hidden onchange=\"o.innerText = files[0].name + ' ' + files[0].size\"></label>",
            "steps = [{ upload = 'text=Attach', file = 'notes.txt' }]\nexpect_text = 'notes.txt 12'",
        ),
        (
            "download",
            "<a href='data:text/csv,a' download=orders-7.csv>Export</a>",
            "steps = [{ click = 'a' }, { expect_download = 'orders-*.csv' }, { expect_download = true }]",
        ),
        (
            "dialogs",
            "<button id=a onclick=\"o.innerText = confirm('Sure?')\">Drop</button><button id=b onclick=\"o.innerText = prompt('Name?')\">Name</button>",
            "steps = [{ dialog = 'dismiss' }, { click = '#a' }, { expect_text = 'false' }, { click = '#b' }, \
             { dialog = 'accept', value = 'Ada' }, { expect_text = 'Ada' }, { click = '#a' }]\nexpect_text = 'true'",
        ),
        (
            "reload",
            "<script>o.innerText = 'visit ' + (sessionStorage.n = +(sessionStorage.n ?? 0) + 1)</script>",
            "steps = [{ reload = true }]\nexpect_text = 'visit 2'",
        ),
        (
            "gone",
            "<b id=b>Saving</b><script>setTimeout(() => { b.remove(); o.innerText = 'saved' }, 2500)</script>",
            "steps = [{ wait_gone = '#b' }, { expect_no_text = 'idle' }]",
        ),
        (
            "link",
            "<a href=/reload target=_blank>Open</a>",
            "steps = [{ click = 'a' }]\nexpect_text = 'visit 1'\nallow = 'duplicate'",
        ),
        (
            "popup",
            "<button onclick=\"window.open('/upload')\">Open</button>",
            "steps = [{ click = 'button' }]\nexpect_text = 'Attach'",
        ),
    ]);
}

#[test]
fn a_step_that_does_not_hold_says_why() {
    let routes = json!([{"path": "/", "body": "<h1>Orders</h1><a href='data:,a' download=a.txt>Export</a><input type=file>"}]);
    let pages = [
        ("text", "{ expect_no_text = 'Orders' }"),
        ("download", "{ click = 'a' }, { expect_download = '*.csv' }"),
        ("upload", "{ upload = 'input', file = 'none.txt' }"),
    ];
    let pages =
        pages.map(|(name, steps)| page(name, "/", &format!("steps = [{steps}]\n{SHORT_TIMEOUT}")));
    let reply = site(routes, &pages.concat()).json(&["verify"], 1);
    assert_outcomes(&reply, &["fail step", "fail step", "error step"]);
    assert_says(check(&reply, "text"), "detail", "\"Orders\" is visible");
    assert_says(check(&reply, "download"), "detail", "a.txt (completed)");
    assert_says(check(&reply, "upload"), "detail", "none.txt");
}

#[test]
fn a_mock_answers_the_first_load_and_the_claim_says_so() {
    let body = "<h1>Orders</h1><p id=o></p><script>fetch('/api/orders?all').then(r => r.json())\
                .then(j => o.innerText = j.count + ' orders', () => o.innerText = 'Something went wrong')</script>";
    let routes = json!([{"path": "/", "body": body}, {"path": "/api/orders", "type": "application/json", "body": "{\"count\": 3}"}]);
    let pages = [
        page(
            "full",
            "/",
            "steps = [{ mock = '/api/orders', body = { count = 99 } }]\nexpect_text = '99 orders'",
        ),
        page("down", "/", "steps = [{ mock = '/api/*', status = 503 }]"),
        page("typo", "/", "steps = [{ mock = '/api/odrers' }]\nexpect_text = '3 orders'"),
    ];
    let sandbox = site(routes, &pages.concat());
    let reply = sandbox.json(&["verify"], 0);
    assert_says(&reply, "claim", "mocked /api/orders");
    assert!(log(&sandbox, check(&reply, "down")).contains("HTTP 503, mocked"));
    assert_says(check(&reply, "typo"), "hint", "no request matched the mock");

    sandbox.commit();
    sandbox.json(&["task-done", "T1"], 0);
    let mocked =
        "steps = [{ mock = '/api/odrers' }, { mock = '/api/orders', body = '{\"count\": 3}' }]";
    sandbox.write(
        "harness.toml",
        sandbox.read("harness.toml").replace("steps = [{ mock = '/api/odrers' }]", mocked),
    );
    sandbox.harness(&["verify"]).exits(0).says("weakened").says("mocks");
}
