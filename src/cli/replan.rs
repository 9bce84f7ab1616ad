//! `harness replan`.

use std::path::PathBuf;

use serde_json::json;

use super::{Reply, Session, input, step};
use crate::{feature::Feature, model::Result, report};

#[derive(clap::Args)]
#[command(after_help = "Example:\n  harness replan order-export --reason 'Finance needs Excel'")]
pub struct Args {
    /// The feature's name
    feature: String,
    /// Why the contract must change
    #[arg(long, allow_hyphen_values = true)]
    reason: String,
    /// Modules or capabilities move, so the overview must be synced
    #[arg(long)]
    boundaries_changed: bool,
    /// Import the user's revised PRD
    #[arg(long, value_name = "FILE")]
    prd: Option<PathBuf>,
}

pub fn run(args: Args, session: &Session) -> Result<Reply> {
    let project = session.project()?;
    let prd = args.prd.as_deref().map(input::read_prd).transpose()?;
    let mut feature = Feature::edit(&project, &args.feature)?;
    feature.replan(&args.reason, args.boundaries_changed, prd)?;
    let numbering = feature.numbering();
    let mut lines = vec!["the contract is unlocked".to_owned()];
    lines.extend(numbering.iter().map(report::feature::numbering));
    let fields = json!({"boundaries_changed": args.boundaries_changed, "prd": numbering});
    step::reply(&feature, fields, &lines.join("\n"))
}
