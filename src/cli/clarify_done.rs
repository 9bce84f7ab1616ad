//! `harness clarify-done`.

use super::{Reply, Session, step};
use crate::{feature::Feature, model::Result};

#[derive(clap::Args)]
#[command(after_help = "Example:\n  harness clarify-done order-export")]
pub struct Args {
    /// The feature's name
    feature: String,
}

pub fn run(args: Args, session: &Session) -> Result<Reply> {
    let project = session.project()?;
    let mut feature = Feature::edit(&project, &args.feature)?;
    let warnings = feature.lock_contract()?;
    let reply = step::warn(Reply::new((), "the contract is locked"), &warnings);
    Ok(step::append(reply, &feature, feature.next()?))
}
