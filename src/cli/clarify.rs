//! `harness clarify`.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::{Reply, Session, input, step};
use crate::{feature::Feature, model::Result, report};

#[derive(clap::Args)]
pub struct Target {
    /// The feature's name
    feature: String,
}

#[derive(clap::Args)]
pub struct Question {
    /// The feature's name
    feature: String,
    /// The question's number, like Q1, or its key
    #[arg(value_name = "Q")]
    question: String,
}

#[derive(clap::Subcommand)]
pub enum Command {
    /// Add questions for the user, and number them for good
    #[command(after_help = "Example:\n  harness clarify ask order-export --file questions.json")]
    Ask {
        #[command(flatten)]
        target: Target,
        /// A JSON list of questions, or - for stdin
        #[arg(long)]
        file: PathBuf,
    },
    /// Show this round's questions
    #[command(after_help = "Example:\n  harness clarify show order-export --json")]
    Show(Target),
    /// Store the user's answer word for word
    #[command(after_help = "Example:\n  harness clarify answer order-export Q1 --words 'All rows'")]
    Answer {
        #[command(flatten)]
        target: Question,
        /// Exactly what the user said
        #[arg(long, allow_hyphen_values = true)]
        words: String,
        /// Keep the question open
        #[arg(long)]
        unclear: bool,
    },
    /// Supply the fact that a question waits for
    #[command(
        after_help = "Example:\n  harness clarify resolve order-export Q2 --fact '48,000 orders'"
    )]
    Resolve {
        #[command(flatten)]
        target: Question,
        /// What you found out
        #[arg(long, allow_hyphen_values = true)]
        fact: String,
    },
    /// Drop a question that no longer matters
    #[command(
        after_help = "Example:\n  harness clarify withdraw order-export Q2 --reason 'Q1 settles it'"
    )]
    Withdraw {
        #[command(flatten)]
        target: Question,
        /// Why it no longer matters
        #[arg(long, allow_hyphen_values = true)]
        reason: String,
    },
    /// Record that the repository or the PRD already answers a module
    #[command(
        after_help = "Example:\n  harness clarify cover order-export users --source src/auth.js"
    )]
    Cover {
        #[command(flatten)]
        target: Target,
        /// Any module but `stack`
        module: String,
        /// Where the answer is
        #[arg(long, allow_hyphen_values = true)]
        source: String,
    },
    /// Bind the user's confirmation to the text of clarification/summary.md
    #[command(
        after_help = "Example:\n  harness clarify confirm order-export --words 'Yes, that is right'"
    )]
    Confirm {
        #[command(flatten)]
        target: Target,
        /// Exactly what the user said about the summary
        #[arg(long, allow_hyphen_values = true)]
        words: String,
    },
}

pub fn run(command: Command, session: &Session) -> Result<Reply> {
    let project = session.project()?;
    let change = |name: &str, act: &dyn Fn(&mut Feature) -> Result<(Value, String)>| {
        let mut feature = Feature::edit(&project, name)?;
        let (fields, text) = act(&mut feature)?;
        Ok(step::reply(&feature, fields, &text)?
            .with_field("open_questions", feature.open_questions()))
    };
    let settled = |id: String, what: &str| (json!({"id": id}), format!("{id} {what}"));
    match command {
        Command::Ask { target, file } => {
            let source = input::read_text(&file)?;
            change(&target.feature, &|feature| {
                let asked = feature.ask(&file.to_string_lossy(), &source)?;
                let ids: Vec<&str> = asked.iter().map(|(id, _)| id.as_str()).collect();
                let questions: Vec<Value> =
                    asked.iter().map(|(id, key)| json!({"id": id, "key": key})).collect();
                Ok((json!({"questions": questions}), format!("asked {}", ids.join(", "))))
            })
        }
        Command::Show(target) => {
            let mut feature = Feature::edit(&project, &target.feature)?;
            let round = feature.show_round()?;
            let reply = Reply::new(&round, report::feature::round(&round));
            Ok(step::append(reply, &feature, feature.after(&round)?))
        }
        Command::Answer { target, words, unclear } => change(&target.feature, &|feature| {
            let id = feature.answer(&target.question, &words, unclear)?;
            Ok(settled(id, if unclear { "stays open" } else { "is answered" }))
        }),
        Command::Resolve { target, fact } => change(&target.feature, &|feature| {
            Ok(settled(feature.resolve(&target.question, &fact)?, "has its fact"))
        }),
        Command::Withdraw { target, reason } => change(&target.feature, &|feature| {
            Ok(settled(feature.withdraw(&target.question, &reason)?, "is withdrawn"))
        }),
        Command::Cover { target, module, source } => change(&target.feature, &|feature| {
            let module = feature.cover(&module, &source)?;
            Ok((json!({"module": module}), format!("{module} is covered")))
        }),
        Command::Confirm { target, words } => change(&target.feature, &|feature| {
            feature.confirm(&words)?;
            Ok((json!({"confirmed": true}), "the summary is confirmed".to_owned()))
        }),
    }
}
