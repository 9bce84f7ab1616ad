//! One integration-test binary, a file per topic. Every test drives the real `harness`.

mod apps;
mod attestation;
mod brevity;
mod bundle;
mod check_claim;
mod ci;
mod common;
mod config;
mod content;
mod doctor;
#[cfg(target_os = "linux")]
mod faults;
mod features;
mod gates;
mod generated;
mod golden;
mod hints;
mod history;
mod hook;
mod init;
mod install;
mod keys;
mod layering;
mod ledger;
mod machines;
mod manual;
mod monorepo;
mod output;
mod pages;
mod proof;
mod quarantine;
mod recipes;
mod reports;
mod rounds;
#[cfg(target_os = "linux")]
mod sandboxes;
mod secrets;
mod snapshots;
mod stability;
#[cfg(target_os = "linux")]
mod surroundings;
mod task_done;
mod troubleshooting;
mod tutorials;
mod unseen;
mod upgrade;
mod weakened;
