//! `harness prune`.

use std::time::Duration;

use super::{Reply, Session, progress};
use crate::{
    model::{Result, text},
    report::receipt,
    verify,
};

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  harness prune\n  harness prune --older-than 7d --dry-run")]
pub struct Args {
    /// Keep the artifacts of runs that are younger than this
    #[arg(long, value_name = "TIME", value_parser = humantime::parse_duration)]
    older_than: Option<Duration>,
    /// Say what would go, and drop nothing
    #[arg(long)]
    dry_run: bool,
}

pub fn run(args: Args, session: &Session) -> Result<Reply> {
    let pruned =
        verify::prune(&session.project()?, args.older_than, args.dry_run, &progress::listener())?;
    let verb = if args.dry_run { "would drop" } else { "dropped" };
    let text = format!(
        "{verb} {} of {} ({}). Receipts stay, as do the artifacts of this content and those that a record cites",
        text::plural(pruned.artifacts, "artifact"),
        text::plural(pruned.runs, "run"),
        receipt::size(pruned.freed_bytes)
    );
    Ok(Reply::new(pruned, text).with_field("dry_run", args.dry_run))
}
