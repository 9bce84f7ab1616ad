//! One integration-test binary, a file per topic. Every test drives the real `harness`.

mod bundle;
mod ci;
mod common;
mod doctor;
mod features;
mod gates;
mod hook;
mod init;
mod install;
mod keys;
mod reports;
