//! `harness judge`.

use super::{Reply, Session, step};
use crate::{feature::Feature, model::Result};

#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  harness judge order-export R2 --score 1 --cite orders --note 'The button is above the table'"
)]
pub struct Args {
    /// The feature's name
    feature: String,
    /// The id of a rubric item
    item: String,
    /// 0, 0.5 or 1
    #[arg(long, value_parser = score, allow_negative_numbers = true)]
    score: f64,
    /// A check's name, or a receipt of this round. At least one
    #[arg(long, value_name = "CHECK-OR-RECEIPT", num_args = 1..)]
    cite: Vec<String>,
    /// What the evidence shows
    #[arg(long, allow_hyphen_values = true)]
    note: String,
}

fn score(text: &str) -> Result<f64, &'static str> {
    let given = text.trim().parse::<f64>().ok();
    [0.0, 0.5, 1.0].into_iter().find(|score| Some(*score) == given).ok_or("a score is 0, 0.5 or 1")
}

pub fn run(args: Args, session: &Session) -> Result<Reply> {
    let project = session.project()?;
    let mut feature = Feature::edit(&project, &args.feature)?;
    let judgement = feature.judge(&args.item, args.score, &args.cite, &args.note)?;
    let runs: Vec<String> = judgement.evidence.iter().map(|run| run.in_short()).collect();
    let text = format!("{} scores {}, on {}", judgement.item, judgement.score, runs.join("; "));
    step::reply(&feature, judgement, &text)
}
