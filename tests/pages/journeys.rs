//! `steps` and `storage_state`.

use serde_json::{Value, json};

use super::{
    SHORT_TIMEOUT, assert_kept_nowhere, assert_outcomes, assert_says, page, pictures, site,
};
use crate::common::check;

const PASSWORD: &str = "correct-horse-7";
const SIGN_IN: &str =
    "{ fill = '#user', value = 'ada' }, { fill = '#word', value = '${LOGIN_WORD}' }";

fn shop() -> Value {
    let login = "<h1>Sign in</h1><form id=f><input id=user><input id=word type=password><button>Sign in</button></form>\
                 <script>f.onsubmit = e => { e.preventDefault(); console.error('tried ' + word.value);\
                 if (word.value.length == 15) { document.cookie = 'session=' + user.value; location = '/home' } }</script>";
    json!([
        {"path": "/login", "body": login},
        {"path": "/home", "cookie": "session=ada", "body": "<h1>Hello</h1><a href=/orders>Orders</a>"},
        {"path": "/orders", "cookie": "session=ada", "body": "<h1>Orders</h1><script>document.write(localStorage.note ?? '')</script>"},
    ])
}

#[test]
fn a_page_behind_a_login_is_captured_and_the_password_kept_nowhere() {
    let pages = [
        page(
            "bounced",
            "/home",
            &format!("steps = [{SIGN_IN}, {{ press = 'Enter' }}]\nexpect_text = 'Hello'"),
        ),
        page(
            "by-way-of",
            "/orders",
            &format!(
                "steps = [{{ goto = '/login' }}, {SIGN_IN}, {{ click = 'text=Sign in' }}]\nexpect_selector = 'h1:has-text(\"Orders\")'"
            ),
        ),
        page(
            "onward",
            "/login",
            &format!(
                "steps = [{{ screenshot = 'form' }}, {SIGN_IN}, {{ click = 'button' }}, {{ wait_for = '/home' }}, \
                 {{ expect_text = 'Hello' }}, {{ click = 'Orders' }}, {{ wait_for = 'h1:has-text(\"Orders\")' }}]"
            ),
        ),
        page("stranger", "/orders", ""),
    ];
    let mut sandbox = site(shop(), &pages.concat());
    sandbox.set_env("LOGIN_WORD", PASSWORD);
    let reply = sandbox.json(&["verify"], 1);
    assert_outcomes(&reply, &["pass", "pass", "pass", "fallback redirected"]);
    assert_eq!(pictures(&sandbox, check(&reply, "onward")).len(), 2);
    assert_kept_nowhere(&sandbox, &reply, PASSWORD);
}

#[test]
fn a_login_that_fails_is_never_the_page() {
    let pages = [
        page("bounced", "/orders", &format!("steps = [{SIGN_IN}, {{ click = 'button' }}]")),
        page(
            "by-way-of",
            "/orders",
            &format!("steps = [{{ goto = '/login' }}, {SIGN_IN}, {{ click = 'button' }}]"),
        ),
        page(
            "stuck",
            "/login",
            &format!("steps = [{SIGN_IN}, {{ click = '#none' }}]\n{SHORT_TIMEOUT}"),
        ),
        page("gone", "/none", &format!("steps = [{SIGN_IN}]\n{SHORT_TIMEOUT}")),
        page("unset", "/login", "steps = [{ fill = '#word', value = '$NOT_SET' }]"),
    ];
    let mut sandbox = site(shop(), &pages.concat());
    sandbox.set_env("LOGIN_WORD", "wrong-horse");
    let reply = sandbox.json(&["verify"], 1);
    assert_outcomes(
        &reply,
        &[
            "fallback redirected",
            "fallback redirected",
            "fail step",
            "fallback http-status",
            "error variable",
        ],
    );
    assert_says(check(&reply, "stuck"), "detail", "step 3 (click \"#none\")");
    assert_says(check(&reply, "unset"), "detail", "NOT_SET");
}

#[test]
fn steps_reach_every_kind_of_control() {
    let form = "<label>Name <input id=n value=old></label><input id=d type=date><textarea id=t></textarea>\
        <select id=s><option value=1>Small<option value=2>Large</select><p id=e contenteditable>x</p>\
        <x-box><template shadowrootmode=open><input type=checkbox onchange='window.ticked=event.isTrusted'></template></x-box>\
        <button id=b disabled style='margin-top:2000px' onclick=\"if (confirm('Sure?')) \
        document.body.innerText = [n.value, d.value, t.value, s.value, e.innerText, ticked].join('/')\">Save</button>\
        <script>s.onchange = () => setTimeout(() => b.disabled = false, 300)</script>";
    let steps = "steps = [{ fill = 'text=Name', value = '王芳' }, { fill = '#d', value = '2026-01-31' }, { fill = '#t', value = 7 }, \
        { press = 'a', selector = '#t' }, { fill = '#e', value = 'it costs $$5' }, { click = '[type=checkbox]' }, \
        { select = '#s', value = 'Large' }, { click = '#b' }]\nexpect_text = '王芳/2026-01-31/7a/2/it costs $5/true'";
    site(json!([{"path": "/", "body": form}]), &page("form", "/", steps)).json(&["verify"], 0);
}

#[test]
fn a_secret_that_shows_on_the_page_is_painted_over() {
    let steps = "steps = [{ fill = 'input', value = '$LOGIN_WORD' }]";
    let mut sandbox = site(
        json!([{"path": "/", "body": "<body style='margin:0'><input><h1>Keys</h1>"}]),
        &page("keys", "/", steps),
    );
    sandbox.set_env("LOGIN_WORD", PASSWORD);
    let reply = sandbox.json(&["verify"], 0);
    assert_eq!(pictures(&sandbox, check(&reply, "keys"))[0][(20, 10)].0, [255, 0, 255]);
}

#[test]
fn a_known_secret_is_painted_over_wherever_the_page_draws_it() {
    let row =
        |html: &str| format!("<div style='height:40px;font:20px/40px monospace'>{html}</div>");
    let (front, back) = PASSWORD.split_at(5);
    let shadow = format!("<div><template shadowrootmode=open>{PASSWORD}</template></div>");
    let rows = [
        (PASSWORD.to_owned(), true),
        (format!("<b>{front}</b><i>{back}</i>"), true),
        (format!("<input value='{PASSWORD}' style='height:34px;vertical-align:top'>"), true),
        (shadow, true),
        ("Ünïcödé and 𝒶𝒷𝒸 stay readable".to_owned(), false),
        (format!("{PASSWORD} after wide letters"), true),
        ("Nothing to hide".to_owned(), false),
    ];
    let body = String::from_iter(rows.iter().map(|(html, _)| row(html)));
    let body = format!("<meta charset=utf-8><body style='margin:0'>{body}");
    let mut sandbox = site(json!([{"path": "/", "body": body}]), &page("keys", "/", ""));
    sandbox.set_env("API_TOKEN", PASSWORD);
    let reply = sandbox.json(&["verify"], 0);
    let picture = &pictures(&sandbox, check(&reply, "keys"))[0];
    for (y, (html, is_covered)) in (20..).step_by(40).zip(rows) {
        for x in [3, 12 * PASSWORD.len() as u32 - 20].into_iter().filter(|x| *x < 150) {
            assert_eq!(picture[(x, y)].0 == [255, 0, 255], is_covered, "{html} at {x}");
        }
        assert_ne!(picture[(12 * PASSWORD.len() as u32 + 200, y)].0, [255, 0, 255], "{html}");
    }
}

#[test]
fn a_storage_state_signs_in_whatever_port_it_was_saved_on() {
    let pages =
        page("orders", "/orders", "storage_state = 'state.json'\nexpect_text = 'Gold member'")
            + &page("lost", "/orders", "storage_state = 'none.json'");
    let sandbox = site(shop(), &pages);
    let cookie = json!({"name": "session", "value": "ada-0123456789", "domain": "127.0.0.1", "path": "/", "expires": -1,
                        "httpOnly": true, "secure": false, "sameSite": "Lax"});
    let origin = json!({"origin": "http://localhost:3000", "localStorage": [{"name": "note", "value": "Gold member"}]});
    sandbox.write("state.json", json!({"cookies": [cookie], "origins": [origin]}).to_string());
    let reply = sandbox.json(&["verify"], 3);
    assert_outcomes(&reply, &["pass", "error storage-state"]);
    assert_kept_nowhere(&sandbox, &reply, "ada-0123456789");
}
