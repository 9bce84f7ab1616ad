//! `harness clarify-done`.

use serde_json::json;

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
    let text: String = warnings.iter().map(|warning| format!("warning: {warning}\n")).collect();
    step::reply(&feature, json!({"warnings": warnings}), &(text + "the contract is locked"))
}
