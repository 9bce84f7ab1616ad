//! `harness verify`.

use std::time::Duration;

use super::{Reply, Session, progress, report_flags::Reports, status::Asked};
use crate::{
    model::Result,
    verify::{self, LOCK_WAIT, Options},
};

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  harness verify\n  harness verify --only unit --once\n  harness verify --if-stale --jobs 4\n  harness verify --base origin/main --junit junit.xml"
)]
pub struct Args {
    /// Run one round. Streaks carry over, so a later call can add the next
    #[arg(long)]
    once: bool,
    /// Run only what is lacking, and nothing if the verdict is already stable
    #[arg(long)]
    if_stale: bool,
    #[command(flatten)]
    asked: Asked,
    /// Start no further check after one has not passed
    #[arg(long)]
    fail_fast: bool,
    /// Run up to N gates at a time, as far as `needs` allows
    #[arg(long, short, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u16).range(1..=256))]
    jobs: u16,
    /// Show the checks' output as it comes, on stderr
    #[arg(long, short)]
    verbose: bool,
    /// Use a server that is already running, marked as external. With several: NAME=URL
    #[arg(long, value_name = "URL")]
    server_url: Vec<String>,
    /// How long to wait for another verify in this work tree [default: 10m]
    #[arg(long, value_name = "TIME", value_parser = humantime::parse_duration)]
    wait: Option<Duration>,
    #[command(flatten)]
    reports: Reports,
}

pub fn run(args: Args, session: &Session) -> Result<Reply> {
    args.reports.validate(session)?;
    let options = Options {
        question: args.asked.question(),
        once: args.once,
        if_stale: args.if_stale,
        fresh: false,
        fail_fast: args.fail_fast,
        jobs: args.jobs.into(),
        verbose: args.verbose,
        server_urls: args.server_url,
        wait: args.wait.unwrap_or(LOCK_WAIT),
    };
    let project = session.project()?;
    args.reports.remove_old();
    let judged = verify::run(&project, &options, &progress::listener())?;
    Ok(args.reports.publish(args.asked.reply(&judged), &judged.assessment, &project.root, session))
}
