//! `harness judge`.

use std::path::PathBuf;

use super::shared::read_file;
use crate::{
    app::{
        feature::evaluate::{self, JudgeInput},
        session::Session,
    },
    cli::output::Output,
    feature::{
        evaluation::{JudgeRequest, Score},
        json::{Name, NameList},
    },
    model::Result,
};

#[derive(clap::Args)]
pub struct JudgeArgs {
    /// The feature's name
    feature: String,
    /// The id of a rubric item
    #[arg(required_unless_present = "file")]
    item: Option<String>,
    /// 0, 0.5 or 1
    #[arg(long, allow_negative_numbers = true, required_unless_present = "file")]
    score: Option<Score>,
    /// A check's name, or a receipt of this round, such as a probe's. At least one
    #[arg(long, value_name = "CHECK-OR-RECEIPT", num_args = 1..)]
    cite: Vec<String>,
    /// What the evidence shows
    #[arg(long, allow_hyphen_values = true, required_unless_present = "file")]
    note: Option<String>,
    /// Several at once, as a JSON list of {"item", "score", "cite", "note"}, or - for stdin
    #[arg(long, conflicts_with_all = ["item", "score", "cite", "note"])]
    file: Option<PathBuf>,
}

impl JudgeArgs {
    pub fn run(self, session: &Session) -> Result<Output> {
        let input = match (self.item, self.score, self.note) {
            (Some(item), Some(score), Some(note)) => JudgeInput::One(JudgeRequest {
                item: Name(item),
                score,
                cite: NameList(self.cite),
                note,
            }),
            _ => JudgeInput::File(read_file(self.file.unwrap_or_default())?),
        };
        Output::from_reply(evaluate::judge(session, &self.feature, input))
    }
}
