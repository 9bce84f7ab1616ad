//! Whole applications: gates with servers, env files, and evidence that outlives other edits.

mod binding;
mod databases;
mod env_files;
mod gate_servers;

use serde_json::Value;

fn gate(name: &str, run: &str, more: &str) -> String {
    format!("[[gate]]\nname = '{name}'\nrun = {}\n{more}\n", Value::from(run))
}

fn server(name: &str, run: &str, more: &str) -> String {
    format!("[[server]]\nname = '{name}'\nrun = {}\n{more}\n", Value::from(run))
}

/// Gives each check's status, with spaces between.
fn statuses(reply: &Value) -> String {
    let checks = reply["checks"].as_array().unwrap().iter();
    Vec::from_iter(checks.map(|check| check["status"].as_str().unwrap())).join(" ")
}
