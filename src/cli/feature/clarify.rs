//! `harness clarify`.

use std::path::PathBuf;

use super::shared::read_file;
use crate::{
    app::{
        feature::clarify::{self, ClarifyRequest},
        session::Session,
    },
    cli::output::Output,
    feature::{
        clarify::{AnswerInput, SourceInput},
        json::Name,
    },
    model::Result,
};

#[derive(clap::Args)]
pub struct QuestionArgs {
    /// The feature's name
    feature: String,
    /// The question's number, like Q1, or its key
    #[arg(value_name = "Q")]
    question: String,
}

#[derive(clap::Subcommand)]
pub enum ClarifyCommand {
    /// Add questions for the user, and number them for good
    #[command(after_help = "Example:\n  harness clarify ask order-export --file questions.json")]
    Ask {
        /// The feature's name
        feature: String,
        /// A JSON list of questions, or - for stdin
        #[arg(long)]
        file: PathBuf,
    },
    /// Show this round's questions
    #[command(after_help = "Example:\n  harness clarify show order-export --json")]
    Show {
        /// The feature's name
        feature: String,
    },
    /// Store the user's answers word for word
    #[command(
        after_help = "Examples:\n  harness clarify answer order-export Q1 --words 'All rows'\n  \
        harness clarify answer order-export --file answers.json"
    )]
    Answer {
        /// The feature's name
        feature: String,
        /// The question's number, like Q1, or its key
        #[arg(value_name = "Q", required_unless_present = "file")]
        question: Option<String>,
        /// Exactly what the user said
        #[arg(long, allow_hyphen_values = true, required_unless_present = "file")]
        words: Option<String>,
        /// Keep the question open
        #[arg(long)]
        unclear: bool,
        /// Several at once, as a JSON list of {"question", "words", "unclear"}, or - for stdin
        #[arg(long, conflicts_with_all = ["question", "words", "unclear"])]
        file: Option<PathBuf>,
    },
    /// Supply the fact that a question waits for
    #[command(after_help = "Example:
  harness clarify resolve order-export Q2 --fact '48,000 orders'")]
    Resolve {
        #[command(flatten)]
        of: QuestionArgs,
        /// What you found out
        #[arg(long, allow_hyphen_values = true)]
        fact: String,
    },
    /// Drop a question that no longer matters
    #[command(after_help = "Example:
  harness clarify withdraw order-export Q2 --reason 'Q1 settles it'")]
    Withdraw {
        #[command(flatten)]
        of: QuestionArgs,
        /// Why it no longer matters
        #[arg(long, allow_hyphen_values = true)]
        reason: String,
    },
    /// Record that the repository or the PRD already answers a module
    #[command(after_help = "Examples:
  harness clarify cover order-export users --source src/auth.js
  harness clarify cover order-export --file sources.json")]
    Cover {
        /// The feature's name
        feature: String,
        /// Any module but `stack`
        #[arg(required_unless_present = "file")]
        module: Option<String>,
        /// Where the answer is
        #[arg(long, allow_hyphen_values = true, required_unless_present = "file")]
        source: Option<String>,
        /// Several at once, as a JSON list of {"module", "source"}, or - for stdin
        #[arg(long, conflicts_with_all = ["module", "source"])]
        file: Option<PathBuf>,
    },
    /// Bind the user's confirmation to the text of clarification/summary.md
    #[command(after_help = "Example:
  harness clarify confirm order-export --words 'Yes, that is right'")]
    Confirm {
        /// The feature's name
        feature: String,
        /// Exactly what the user said about the summary
        #[arg(long, allow_hyphen_values = true)]
        words: String,
    },
}

impl ClarifyCommand {
    pub fn run(self, session: &Session) -> Result<Output> {
        use ClarifyRequest::*;
        let (feature, request) = match self {
            Self::Show { feature } => return Output::from_reply(clarify::show(session, &feature)),
            Self::Ask { feature, file } => (feature, Ask(read_file(file)?)),
            Self::Answer { feature, file: Some(file), .. } => (feature, Answers(read_file(file)?)),
            Self::Answer { feature, question, words, unclear, .. } => {
                let (question, words) =
                    (Name(question.unwrap_or_default()), words.unwrap_or_default());
                (feature, Answer(AnswerInput { question, words, unclear }))
            }
            Self::Resolve { of, fact } => (of.feature, Resolve { question: of.question, fact }),
            Self::Withdraw { of, reason } => {
                (of.feature, Withdraw { question: of.question, reason })
            }
            Self::Cover { feature, file: Some(file), .. } => (feature, Covers(read_file(file)?)),
            Self::Cover { feature, module, source, .. } => {
                let (module, source) = (module.unwrap_or_default(), source.unwrap_or_default());
                (feature, Cover(SourceInput { module, source }))
            }
            Self::Confirm { feature, words } => (feature, Confirm { words }),
        };
        Output::from_reply(clarify::change(session, &feature, request))
    }
}
