//! The list of commands.

use super::{Reply, Session};
use crate::model::Result;

/// Signed evidence that a project's checks passed on exactly the content that is called done
#[derive(clap::Parser)]
#[command(name = "harness", bin_name = "harness", version, max_term_width = 100)]
pub struct Cli {
    /// Print exactly one JSON object on stdout, for errors too
    #[arg(long, global = true)]
    pub json: bool,
    #[command(subcommand)]
    pub command: Command,
}

#[derive(clap::Subcommand)]
pub enum Command {
    /// Show the signing key, or trust another
    #[command(subcommand)]
    Key(super::key::Command),
}

impl Command {
    pub fn run(self, session: &Session) -> Result<Reply> {
        match self {
            Self::Key(command) => super::key::run(command, session),
        }
    }
}
