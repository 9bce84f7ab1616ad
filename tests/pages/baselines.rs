//! `baseline`, `mask` and `harness baseline approve`.

use serde_json::{Value, json};

use super::{assert_outcomes, page, pictures, site};
use crate::common::{Sandbox, artifact, check};

const BASELINE: &str = ".harness/baselines/home/desktop.png";

fn invoice(total: &str, shift: f64) -> Value {
    let body = format!(
        "<style>@keyframes t {{ to {{ rotate: 1turn }} }}</style><h1>Invoice</h1><input autofocus>\
         <p style='font-size:13px;margin-left:{shift}px'>The total of this invoice is {total}, due in thirty days.</p>\
         <svg width=200 height=200><circle cx={} cy=100 r=60 fill=teal /></svg>\
         <b style='display:inline-block;animation:t 1s infinite'>New</b>\
         <p><span id=now></span></p><script>now.textContent = Math.random()</script>",
        100.0 + shift
    );
    json!([{"path": "/", "body": body}])
}

fn approved(more: &str) -> Sandbox {
    let sandbox = site(
        invoice("136.00", 0.0),
        &page("home", "/", &format!("baseline = true\nmask = ['#now']\n{more}")),
    );
    assert_outcomes(&sandbox.json(&["verify"], 1), &["fail no-baseline"]);
    assert_eq!(sandbox.json(&["baseline", "approve", "home"], 0)["baselines"], json!([BASELINE]));
    sandbox
}

#[test]
fn smoothing_and_masked_parts_match_and_one_changed_digit_does_not() {
    let sandbox = approved("");
    assert_eq!(sandbox.verdict(), "stale");
    sandbox.json(&["verify"], 0);
    sandbox.write("routes.json", invoice("136.00", 0.3).to_string());
    sandbox.json(&["verify"], 0);

    sandbox.write("routes.json", invoice("138.00", 0.0).to_string());
    let reply = sandbox.json(&["verify"], 1);
    assert_outcomes(&reply, &["fail visual-diff"]);
    let diff = image::open(sandbox.path(artifact(check(&reply, "home"), "diff").unwrap())).unwrap();
    assert!(diff.into_rgb8().pixels().any(|pixel| pixel.0 == [230, 0, 0]));
    sandbox.json(&["baseline", "approve", "home"], 0);
    sandbox.json(&["verify"], 0);

    sandbox.write(BASELINE, "version https://git-lfs.github.com/spec/v1");
    assert_outcomes(&sandbox.json(&["verify"], 1), &["fail no-baseline"]);
}

#[test]
fn a_canvas_is_pictured_once_it_has_stopped_moving() {
    let body = "<h1>Sales</h1><canvas id=c style='position:fixed;top:100px;left:0'></canvas><script>\
                (function grow(time) { c.getContext('2d').fillRect(0, 0, Math.min(time / 5, 300), 20);\
                requestAnimationFrame(grow) })(0)</script>";
    let sandbox = site(json!([{"path": "/", "body": body}]), &page("home", "/", "baseline = true"));
    let reply = sandbox.json(&["verify"], 1);
    assert_eq!(pictures(&sandbox, check(&reply, "home"))[0][(299, 110)].0, [0; 3]);
}

#[test]
fn a_tolerance_lets_a_small_change_pass() {
    let sandbox = approved("baseline_tolerance = 0.001");
    sandbox.write("routes.json", invoice("138.00", 0.0).to_string());
    sandbox.json(&["verify"], 0);
    sandbox.write("routes.json", invoice("136.00", 40.0).to_string());
    assert_outcomes(&sandbox.json(&["verify"], 1), &["fail visual-diff"]);
}

#[test]
fn a_rejected_or_swapped_picture_never_becomes_a_baseline() {
    let sandbox = site(
        json!([{"path": "/", "body": "<h1>Page not found</h1>"}]),
        &page("home", "/", "baseline = true"),
    );
    assert_outcomes(&sandbox.json(&["verify"], 1), &["fallback error-page"]);
    assert_eq!(sandbox.json(&["baseline", "approve", "home"], 1)["error"]["code"], "no-capture");
    sandbox.harness(&["baseline", "approve", "hom"]).exits(2).says("\"home\"");

    sandbox.write("routes.json", invoice("1", 0.0).to_string());
    let reply = sandbox.json(&["verify"], 1);
    sandbox.write(artifact(check(&reply, "home"), "screenshot").unwrap(), "another picture");
    sandbox.harness(&["baseline", "approve", "home"]).exits(1).says("changed after it was signed");
    assert!(!sandbox.path(BASELINE).exists());
}
