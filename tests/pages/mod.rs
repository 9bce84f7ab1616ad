//! Pages, requests and servers, in a real browser.

mod baselines;
mod cases;
mod journeys;
mod lookalikes;
mod options;
mod probes;
mod requests;
mod servers;
mod sessions;
mod steps;
mod warnings;

use serde_json::{Value, json};

use crate::common::{Sandbox, artifact, repository_path};

/// Long enough for a loaded machine. Only a page that never becomes good takes it all.
const SHORT_TIMEOUT: &str = "timeout = '10s'";

fn serve_command() -> String {
    format!("node '{}' routes.json", repository_path("fixtures/pages/serve.mjs").display())
}

/// A project whose server `web` answers these routes. See `fixtures/pages/serve.mjs`.
fn site(routes: Value, checks: &str) -> Sandbox {
    let run = json!(serve_command());
    let mut sandbox = Sandbox::with_config(&format!(
        "stable_passes = 1\n[[server]]\nname = 'web'\nrun = {run}\ntimeout = '2m'\n{checks}"
    ));
    sandbox.write("routes.json", routes.to_string());
    // The cases' third parties fail without a look-up.
    sandbox.set_env("HARNESS_BROWSER_ARGS", "'--host-resolver-rules=MAP *.test ~NOTFOUND'");
    sandbox
}

fn page(name: &str, path: &str, more: &str) -> String {
    format!("[[page]]\nname = '{name}'\npath = '{path}'\n{more}\n")
}

/// "pass", or the status and the reason.
fn outcome(check: &Value) -> String {
    [&check["status"], &check["reason"]]
        .iter()
        .filter_map(|word| word.as_str())
        .collect::<Vec<_>>()
        .join(" ")
}

fn warning_ids(check: &Value) -> Vec<Value> {
    check["warnings"].as_array().unwrap().iter().map(|warning| warning["id"].clone()).collect()
}

#[track_caller]
fn assert_outcomes(reply: &Value, expected: &[&str]) {
    let found: Vec<String> = reply["checks"].as_array().unwrap().iter().map(outcome).collect();
    assert_eq!(found, expected, "{reply:#}");
}

#[track_caller]
fn assert_says(check: &Value, field: &str, text: &str) {
    assert!(
        check[field].as_str().is_some_and(|said| said.contains(text)),
        "no {text:?} in {field} of {check:#}"
    );
}

fn pictures(sandbox: &Sandbox, check: &Value) -> Vec<image::RgbImage> {
    let artifacts = check["artifacts"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|artifact| artifact["role"] == "screenshot");
    artifacts
        .map(|artifact| {
            image::open(sandbox.path(artifact["path"].as_str().unwrap())).unwrap().into_rgb8()
        })
        .collect()
}

fn log(sandbox: &Sandbox, check: &Value) -> String {
    sandbox.read(artifact(check, "log").unwrap())
}

#[track_caller]
fn assert_kept_nowhere(sandbox: &Sandbox, reply: &Value, secret: &str) {
    assert!(!reply.to_string().contains(secret), "{reply:#}");
    assert_eq!(sandbox.sh(&format!("grep -rlF -- '{secret}' .harness || true")), "");
}
