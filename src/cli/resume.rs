//! `harness resume`.

use super::{Reply, Session, step};
use crate::{feature::Feature, model::Result};

#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  harness resume order-export --reason 'The user wants another try'"
)]
pub struct Args {
    /// The feature's name
    feature: String,
    /// Why the work goes on
    #[arg(long, allow_hyphen_values = true)]
    reason: String,
}

pub fn run(args: Args, session: &Session) -> Result<Reply> {
    let project = session.project()?;
    let mut feature = Feature::edit(&project, &args.feature)?;
    feature.resume(&args.reason)?;
    step::reply(&feature, (), "resumed, with a new budget")
}
