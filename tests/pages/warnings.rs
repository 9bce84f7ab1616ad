//! Warnings, `forbid`, the outline, and what a visual difference says.

use serde_json::json;

use super::{assert_kept_nowhere, assert_outcomes, assert_says, page, site, warning_ids};
use crate::common::{artifact, check};

const NARROW: &str = "width:70px;overflow:hidden;white-space:nowrap";

#[test]
fn a_defect_is_told_from_what_only_looks_like_one() {
    let dialog = "<p style='margin:300px'>Three orders are open.</p><div role=dialog style='position:fixed;inset:8%;background:#eef'><h2>News</h2></div>";
    let cases = [
        (format!("<button style='{NARROW}'>Export all orders</button>"), Some("clipped-text")),
        ("<p style='height:9px;overflow:hidden'>Export all orders</p>".into(), Some("clipped-text")),
        (format!("<p style='{NARROW};text-overflow:ellipsis'>Export all orders</p>"), None),
        (format!("<p style='{NARROW};overflow:auto'>Export all orders</p>"), None),
        (format!("<div style='{NARROW}'><p style='transform:translateX(-9px)'>Export all orders</p></div>"), None),
        ("<p>Three orders are open.</p><p style='margin-top:-34px;background:#fff;position:relative'>A menu lies over them.</p>".into(), None),
        ("<p>Three orders are open.</p><p style='margin-top:-32px'>So is this sentence.</p>".into(), Some("overlap")),
        ("<input value=undefined>".into(), Some("leaked-value")),
        ("<p>CafÃ© MÃ¼ller</p>".into(), Some("garbled")),
        ("<p>Café Müller → ✓</p>".into(), None),
        ("<link rel=stylesheet href=/plain.css><p class=lead>Three are open.</p>".into(), Some("unstyled")),
        (dialog.into(), Some("covered")),
    ];
    let mut routes =
        vec![json!({"path": "/plain.css", "type": "text/plain", "body": "body { margin: 0 }"})];
    let mut pages = String::new();
    for (number, (body, _)) in cases.iter().enumerate() {
        routes.push(
            json!({"path": format!("/{number}"), "body": format!("<h1>Case {number}</h1>{body}")}),
        );
        pages += &page(&number.to_string(), &format!("/{number}"), "");
    }
    let reply = site(routes.into(), &pages).json(&["verify"], 0);
    for (number, (body, id)) in cases.iter().enumerate() {
        let found = check(&reply, &number.to_string());
        assert_eq!(warning_ids(found), Vec::from_iter(*id), "{body}: {found:#}");
    }
}

#[test]
fn a_warning_is_marked_and_fails_only_a_page_that_forbids_it() {
    let routes = json!([{"path": "/", "body": "<h1>Orders</h1><p id=total>Total: NaN</p>"}]);
    let pages = [("free", ""), ("other", "forbid = 'overflow'"), ("all", "forbid = 'all'")];
    let sandbox = site(routes, &pages.map(|(name, more)| page(name, "/", more)).concat());
    let reply = sandbox.json(&["verify"], 1);
    assert_outcomes(&reply, &["pass", "pass", "fail defect"]);
    assert_says(check(&reply, "all"), "detail", "<p#total> shows a raw value: \"Total: NaN\"");
    let marked = image::open(sandbox.path(artifact(check(&reply, "free"), "marked").unwrap()));
    assert!(marked.unwrap().into_rgb8().pixels().any(|pixel| pixel.0 == [230, 0, 0]));
    sandbox
        .harness(&["status"])
        .says("warning: page \"free\": <p#total>")
        .says("warnings: leaked-value");
    sandbox.harness(&["status", "--markdown", "-"]).says("Warnings of pages");

    sandbox.write("harness.toml", sandbox.read("harness.toml").replace("'overflow'", "'overflw'"));
    sandbox.harness(&["status"]).exits(2).says("\"overflw\" is not a warning");
}

#[test]
fn the_outline_has_roles_names_and_states_and_no_secret() {
    let body = "<main><h1>Keys</h1><div><label>Token <input id=t></label></div><button disabled>Save</button>\
                <input type=checkbox checked aria-label=Shared><p hidden>Unseen</p><p>Two are in use.</p></main>";
    let steps = "steps = [{ fill = '#t', value = '$TOKEN_WORD' }]";
    let mut sandbox = site(json!([{"path": "/", "body": body}]), &page("keys", "/", steps));
    sandbox.set_env("TOKEN_WORD", "correct-horse-7");
    let reply = sandbox.json(&["verify"], 0);
    let expected = "page \"Shop\"\n  main\n    heading \"Keys\" [level 1]\n    text \"Token\"\n    textbox \"Token\": [masked]\n    \
                    button \"Save\" [disabled]\n    checkbox \"Shared\" [checked]\n    paragraph\n      text \"Two are in use.\"\n";
    assert_eq!(sandbox.read(artifact(check(&reply, "keys"), "outline").unwrap()), expected);
    assert_kept_nowhere(&sandbox, &reply, "correct-horse-7");
}

#[test]
fn a_visual_difference_gives_its_place_and_the_text_that_changed() {
    let routes = json!([{"path": "/", "body": "<h1>Cart</h1><p>Total 10 euros</p><p class=code>Code 4711</p>"}]);
    let sandbox = site(routes, &page("cart", "/", "baseline = true\nmask = '.code'"));
    sandbox.json(&["verify"], 1);
    sandbox.json(&["baseline", "approve", "cart"], 0);
    assert_eq!(sandbox.sh("grep -rlF 'Code 4711' .harness/baselines || true"), "");
    sandbox.write("routes.json", sandbox.read("routes.json").replace("10 euros", "12 euros"));
    let reply = sandbox.json(&["verify"], 1);
    assert_says(check(&reply, "cart"), "detail", "pixels at x ");
    assert_says(check(&reply, "cart"), "detail", "\"Total 10 euros\" became \"Total 12 euros\"");

    // A picture that was saved again has lost its text.
    let baseline = sandbox.path(".harness/baselines/cart/desktop.png");
    image::open(&baseline).unwrap().save(&baseline).unwrap();
    assert_says(
        check(&sandbox.json(&["verify"], 1), "cart"),
        "detail",
        "it now reads \"Total 12 euros\" there",
    );
}
