//! `harness new`.

use std::path::PathBuf;

use serde_json::json;

use super::{Reply, Session, input, step};
use crate::{
    feature::Feature,
    model::{Result, TASKS_DIR},
    report,
};

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  harness new order-export --words 'Let clerks export the orders'\n  harness new order-export --prd export.md"
)]
pub struct Args {
    /// A name for the feature and its folder
    feature: String,
    /// Exactly what the user asked for. The planner's packet starts with it
    #[arg(long, allow_hyphen_values = true)]
    words: Option<String>,
    /// Import the user's own PRD. Its wording stays as it is
    #[arg(long, value_name = "FILE")]
    prd: Option<PathBuf>,
}

pub fn run(args: Args, session: &Session) -> Result<Reply> {
    let project = session.project()?;
    let prd = args.prd.as_deref().map(input::read_prd).transpose()?;
    let feature = Feature::start(&project, &args.feature, args.words, prd)?;
    let (path, numbering) = (format!("{TASKS_DIR}/{}", feature.name()), feature.numbering());
    let mut lines = vec![format!("started {path}")];
    lines.extend(numbering.iter().map(report::feature::numbering));
    step::reply(&feature, json!({"path": path, "prd": numbering}), &lines.join("\n"))
}
