//! The commands of the feature workflow, and `task-done`, with the use case that each one calls.

mod clarify;
mod judge;
mod shared;
mod subcommands;

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};

use self::{
    clarify::ClarifyCommand,
    judge::JudgeArgs,
    shared::{DoneArgs, read_file},
    subcommands::{EvalCommand, OverviewCommand},
};
use crate::{
    app::{
        feature::{lifecycle, next, report, task_done},
        session::Session,
    },
    cli::output::Output,
    feature::{
        Role,
        lifecycle::{NewRequest, ReplanRequest},
    },
    model::Result,
};

#[derive(clap::Subcommand)]
pub enum FeatureCommand {
    /// Sign that a task is done, if the verdict is stable and the commit holds the verified content
    #[command(after_help = "Examples:
  harness task-done TASK-1
  harness task-done TASK-2 --waive fewer-tests:unit --reason 'removed the CSV export'")]
    TaskDone {
        /// The task's id or name
        task: String,
        /// The feature that it belongs to [default: the open feature that has this task, if any]
        #[arg(long, value_name = "FEATURE")]
        feature: Option<String>,
        #[command(flatten)]
        args: DoneArgs,
    },
    /// Start a feature
    #[command(after_help = "Examples:
  harness new order-export --words 'Let clerks export the orders'
  harness new order-export --prd export.md")]
    New {
        /// A name for the feature and its folder
        feature: String,
        /// Exactly what the user asked for. The planner's packet starts with it
        #[arg(long, allow_hyphen_values = true)]
        words: Option<String>,
        /// Import the user's own PRD. Its wording stays as it is
        #[arg(long, value_name = "FILE")]
        prd: Option<PathBuf>,
    },
    /// Say which step of a feature is due, and whose it is
    #[command(after_help = "Example:\n  harness next order-export --json")]
    Next {
        /// The feature's name
        feature: String,
    },
    /// Ask the user about a feature, and record what they say
    #[command(subcommand)]
    Clarify(ClarifyCommand),
    /// Write a skeleton of each file that a feature's contract lacks
    #[command(after_help = "Example:\n  harness draft order-export")]
    Draft {
        /// The feature's name
        feature: String,
    },
    /// Check a feature's contract, and lock it
    #[command(after_help = "Example:\n  harness clarify-done order-export")]
    ClarifyDone {
        /// The feature's name
        feature: String,
    },
    /// Print what one role works from
    #[command(after_help = "Example:\n  harness packet order-export --role developer")]
    Packet {
        /// The feature's name
        feature: String,
        /// Whose packet
        #[arg(long, ignore_case = true, value_parser = role_parser())]
        role: Role,
    },
    /// Open or close a round of a feature's evaluation
    #[command(subcommand)]
    Eval(EvalCommand),
    /// Score rubric items on the evidence of the open round
    #[command(after_help = "Examples:
  harness judge order-export R2 --score 1 --cite orders --note 'The button is above the table'
  harness judge order-export --file judgements.json")]
    Judge(JudgeArgs),
    /// Sign that a failed evaluation's faults are fixed, on the same terms as task-done
    #[command(after_help = "Example:\n  harness remediate-done order-export")]
    RemediateDone {
        /// The feature's name
        feature: String,
        #[command(flatten)]
        args: DoneArgs,
    },
    /// Unlock a feature's contract
    #[command(after_help = "Example:
  harness replan order-export --reason 'Finance needs Excel'")]
    Replan {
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
    },
    /// Go on with a feature whose budget is spent
    #[command(after_help = "Example:
  harness resume order-export --reason 'The user wants another try'")]
    Resume {
        /// The feature's name
        feature: String,
        /// Why the work goes on
        #[arg(long, allow_hyphen_values = true)]
        reason: String,
    },
    /// Show a feature's phase, tasks, claims, waivers and evaluations, or list all features
    #[command(after_help = "Examples:\n  harness report\n  harness report order-export")]
    Report {
        /// The feature's name. Without one, every feature is listed
        feature: Option<String>,
        /// First put back the events, reports and logs that were edited or deleted
        #[arg(long, requires = "feature")]
        restore: bool,
    },
    /// Keep the project's overview in step with its features
    #[command(subcommand)]
    Overview(OverviewCommand),
}

fn role_parser() -> impl TypedValueParser<Value = Role> {
    let words = PossibleValuesParser::new(["planner", "developer", "evaluator", "human"]);
    words.try_map(|word| serde_plain::from_str(&word.to_lowercase()))
}

impl FeatureCommand {
    pub fn run(self, session: &Session) -> Result<Output> {
        match self {
            Self::TaskDone { task, feature, args } => {
                task_done::task_done(session, &task, feature, &args.terms()).map(Output::refusable)
            }
            Self::New { feature, words, prd } => {
                let request =
                    NewRequest { name: feature, words, prd: prd.map(read_file).transpose()? };
                Output::from_reply(lifecycle::new(session, request))
            }
            Self::Next { feature } => Output::from_reply(next::next(session, &feature)),
            Self::Clarify(command) => command.run(session),
            Self::Draft { feature } => Output::from_reply(lifecycle::draft(session, &feature)),
            Self::ClarifyDone { feature } => {
                Output::from_reply(lifecycle::clarify_done(session, &feature))
            }
            Self::Packet { feature, role } => {
                Output::from_reply(next::packet(session, &feature, role))
            }
            Self::Eval(command) => command.run(session),
            Self::Judge(args) => args.run(session),
            Self::RemediateDone { feature, args } => {
                task_done::remediate_done(session, &feature, &args.terms()).map(Output::refusable)
            }
            Self::Replan { feature, reason, boundaries_changed, prd } => {
                let prd = prd.map(read_file).transpose()?;
                let request = ReplanRequest { reason, boundaries_changed, prd };
                Output::from_reply(lifecycle::replan(session, &feature, request))
            }
            Self::Resume { feature, reason } => {
                Output::from_reply(lifecycle::resume(session, &feature, &reason))
            }
            Self::Report { feature: None, .. } => Output::from_reply(report::list(session)),
            Self::Report { feature: Some(name), restore } => {
                report::report(session, &name, restore).map(Output::refusable)
            }
            Self::Overview(command) => command.run(session),
        }
    }
}
