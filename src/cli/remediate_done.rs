//! `harness remediate-done`.

use super::{Reply, Session, task_done::Binding};
use crate::model::Result;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  harness remediate-done order-export")]
pub struct Args {
    /// The feature's name
    feature: String,
    #[command(flatten)]
    binding: Binding,
}

pub fn run(args: Args, session: &Session) -> Result<Reply> {
    args.binding.claim(&session.project()?, &args.feature, None)
}
