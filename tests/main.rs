//! One integration-test binary, a file per topic. Every test drives the real `harness`.

mod common;
mod init;
mod install;
mod keys;
