//! The servers and the browser that pages and requests share.

use std::path::PathBuf;

use super::Context;
use crate::{
    config::{Check, Config},
    model::{Observation, Result, Status},
};

pub struct WebJob<'a> {
    /// A page or a request.
    pub check: Check<'a>,
    /// An existing, empty folder for its artifacts.
    pub artifacts: PathBuf,
}

/// Starts nothing until a job needs it. Dropping it ends whatever it started.
pub struct Web<'a> {
    _config: &'a Config,
}

impl<'a> Web<'a> {
    /// `server_urls` are the values of `--server-url`: `URL`, or `NAME=URL` for one of several servers.
    pub fn new(config: &'a Config, _context: Context, _server_urls: &[String]) -> Result<Self> {
        Ok(Self { _config: config })
    }

    /// One observation for each job, in the same order. Servers stay up for the next call.
    pub async fn run(&mut self, jobs: &[WebJob<'a>]) -> Result<Vec<Observation>> {
        let mut observation = Observation::pass();
        observation.reject(
            Status::Error,
            "unsupported",
            "this build captures no pages",
            "remove the check",
        );
        Ok(vec![observation; jobs.len()])
    }

    /// Ends the servers, and says whether any was running. The browser stays.
    pub async fn stop_servers(&mut self) -> bool {
        false
    }
}
