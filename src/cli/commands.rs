//! The list of commands.

use super::{Reply, Session};
use crate::model::Result;

/// Signed evidence that a project's checks passed on exactly the content that is called done
#[derive(clap::Parser)]
#[command(name = "harness", bin_name = "harness", version, max_term_width = 100)]
#[command(
    after_help = "Examples:\n  harness init\n  harness verify\n  git commit -am \"Add export\"\n  harness task-done TASK-1\n\n\
    Exit codes: 0 stable or done, 1 the evidence says no, 2 wrong usage or config, 3 could not run"
)]
pub struct Cli {
    /// Print exactly one JSON object on stdout, for errors too
    #[arg(long, global = true)]
    pub json: bool,
    #[command(subcommand)]
    pub command: Command,
}

#[derive(clap::Subcommand)]
pub enum Command {
    /// Write harness.toml from what this folder holds, and make the signing key
    Init(super::init::Args),
    /// Say what this machine lacks to verify this project
    #[command(after_help = "Example:\n  harness doctor")]
    Doctor,
    /// Run every check until it is stable, and sign a receipt for each run
    Verify(super::verify::Args),
    /// Give the verdict on the present content, running nothing
    Status(super::status::Args),
    /// Sign that a task is done, if the verdict is stable and the commit holds the verified content
    TaskDone(super::task_done::Args),
    /// Clear the penalty of a failure that was not the code's fault, on the record
    Excuse(super::excuse::Args),
    /// Approve the picture that a page must keep
    #[command(subcommand)]
    Baseline(super::baseline::Command),
    /// List the receipts, newest first
    Log(super::log::Args),
    /// Show one receipt or done record
    Show(super::show::Args),
    /// List the checks and tests that both passed and failed on one content
    #[command(after_help = "Example:\n  harness flaky --json")]
    Flaky,
    /// Check every receipt, artifact and record for edits
    Audit(super::audit::Args),
    /// Drop the artifacts of runs on other content that no record cites
    Prune(super::prune::Args),
    /// Start a feature
    New(super::new::Args),
    /// Say which step of a feature is due, and whose it is
    Next(super::next::Args),
    /// Ask the user about a feature, and record what they say
    #[command(subcommand)]
    Clarify(super::clarify::Command),
    /// Check a feature's contract, and lock it
    ClarifyDone(super::clarify_done::Args),
    /// Print what one role works from
    Packet(super::packet::Args),
    /// Open or close a round of a feature's evaluation
    #[command(subcommand)]
    Eval(super::eval::Command),
    /// Score a rubric item on the evidence of the open round
    Judge(super::judge::Args),
    /// Sign that a failed evaluation's faults are fixed, on the same terms as task-done
    RemediateDone(super::remediate_done::Args),
    /// Unlock a feature's contract
    Replan(super::replan::Args),
    /// Go on with a feature whose budget is spent
    Resume(super::resume::Args),
    /// Show a feature's phase, tasks, claims, waivers and evaluations, or list all features
    Report(super::report::Args),
    /// Keep the project's overview in step with its features
    #[command(subcommand)]
    Overview(super::overview::Command),
    /// Add the skills and the stop hook for a coding agent, or the workflow for a CI system
    #[command(after_help = "Examples:\n  harness install claude-code\n  harness install github")]
    Install(super::install::Args),
    /// Remove what `install` added, and nothing else
    #[command(after_help = "Example:\n  harness uninstall cursor")]
    Uninstall(super::install::Args),
    /// Answer a coding agent's hook, with its JSON on stdin
    #[command(subcommand)]
    Hook(super::hook::Command),
    /// Carry evidence to another machine, and judge it there
    #[command(subcommand)]
    Bundle(super::bundle::Command),
    /// Print the JSON Schema of harness.toml, or of a feature's input file
    Schema(super::schema::Args),
    /// Print the completion script for a shell
    Completions(super::completions::Args),
    /// Show the signing key, or trust another
    #[command(subcommand)]
    Key(super::key::Command),
}

impl Command {
    pub fn run(self, session: &Session) -> Result<Reply> {
        match self {
            Self::Init(args) => super::init::run(args, session),
            Self::Doctor => super::doctor::run(session),
            Self::Verify(args) => super::verify::run(args, session),
            Self::Status(args) => super::status::run(args, session),
            Self::TaskDone(args) => super::task_done::run(args, session),
            Self::Excuse(args) => super::excuse::run(args, session),
            Self::Baseline(command) => super::baseline::run(command, session),
            Self::Log(args) => super::log::run(args, session),
            Self::Show(args) => super::show::run(args, session),
            Self::Flaky => super::flaky::run(session),
            Self::Audit(args) => super::audit::run(args, session),
            Self::Prune(args) => super::prune::run(args, session),
            Self::New(args) => super::new::run(args, session),
            Self::Next(args) => super::next::run(args, session),
            Self::Clarify(command) => super::clarify::run(command, session),
            Self::ClarifyDone(args) => super::clarify_done::run(args, session),
            Self::Packet(args) => super::packet::run(args, session),
            Self::Eval(command) => super::eval::run(command, session),
            Self::Judge(args) => super::judge::run(args, session),
            Self::RemediateDone(args) => super::remediate_done::run(args, session),
            Self::Replan(args) => super::replan::run(args, session),
            Self::Resume(args) => super::resume::run(args, session),
            Self::Report(args) => super::report::run(args, session),
            Self::Overview(command) => super::overview::run(command, session),
            Self::Install(args) => super::install::install(args, session),
            Self::Uninstall(args) => super::install::uninstall(args, session),
            Self::Hook(command) => Ok(super::hook::run(command, session)),
            Self::Bundle(command) => super::bundle::run(command, session),
            Self::Schema(args) => Ok(super::schema::run(args, session)),
            Self::Completions(args) => Ok(super::completions::run(args, session)),
            Self::Key(command) => super::key::run(command, session),
        }
    }
}
