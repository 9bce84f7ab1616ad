//! `harness overview`.

use std::path::PathBuf;

use serde_json::json;

use super::{Reply, Session, input, step};
use crate::{
    feature::{Feature, Overview},
    model::Result,
    report,
};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Fold what a finished or replanned feature changed into the overview
    #[command(
        after_help = "Examples:\n  harness overview sync order-export --file changes.json\n  harness overview sync order-export --no-change"
    )]
    Sync {
        /// The feature's name
        feature: String,
        /// The changes as JSON, or - for stdin
        #[arg(long, required_unless_present = "no_change", conflicts_with = "no_change")]
        file: Option<PathBuf>,
        /// Write a dated line that says that nothing changed
        #[arg(long)]
        no_change: bool,
    },
    /// Find edits to the overview that no sync made
    #[command(after_help = "Example:\n  harness overview check")]
    Check {
        /// Undo them, keeping a copy of each edited file
        #[arg(long)]
        restore: bool,
    },
    /// Accept a person's redraw of the overview
    #[command(after_help = "Example:\n  harness overview adopt")]
    Adopt,
}

pub fn run(command: Command, session: &Session) -> Result<Reply> {
    let project = session.project()?;
    match command {
        Command::Sync { feature, file, no_change: _ } => {
            let source = file.as_deref().map(input::read_text).transpose()?;
            let name = file.as_ref().map(|file| file.to_string_lossy());
            let feature = Feature::edit(&project, &feature)?;
            let input = name.as_deref().zip(source.as_deref());
            let synced = Overview::edit(&project)?.sync(&feature, input)?;
            step::reply(&feature, &synced, &report::feature::synced(&synced))
        }
        Command::Check { restore } => {
            let kept = if restore { Overview::edit(&project)?.restore()? } else { Vec::new() };
            let overview = Overview::read(&project)?;
            let fields = json!({"edits": overview.edits(), "kept": kept});
            let text: String =
                kept.iter().map(|path| format!("kept the edit in {path}\n")).collect();
            Ok(match overview.require_unedited() {
                Ok(()) => Reply::new(fields, text + "the overview is as it was last synced"),
                Err(error) => Reply::new(fields, text).with_error(error),
            })
        }
        Command::Adopt => {
            let edits = Overview::edit(&project)?.adopt()?;
            let text = if edits.is_empty() {
                "the overview has no edit to adopt".to_owned()
            } else {
                format!("adopted: {}", edits.join("; "))
            };
            Ok(Reply::new(json!({"adopted": edits}), text))
        }
    }
}
