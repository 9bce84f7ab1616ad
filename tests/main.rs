//! One integration-test binary, a file per topic. Every test drives the real `harness`.

mod common;
mod features;
mod init;
mod install;
mod keys;
