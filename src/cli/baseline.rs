//! `harness baseline`.

use serde_json::json;

use super::{Reply, Session};
use crate::{
    model::{Next, Result, text},
    verify,
};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Make a page's latest good pictures the ones that later runs must match
    #[command(after_help = "Example:\n  harness baseline approve orders")]
    Approve {
        /// The page
        name: String,
    },
}

pub fn run(Command::Approve { name }: Command, session: &Session) -> Result<Reply> {
    let project = session.project()?;
    let approved = verify::approve(&project, &name)?;
    let mut lines = vec![format!(
        "approved {} from receipt {}",
        text::some_of(&approved.files, 8),
        approved.receipt.id()
    )];
    if approved.is_superseded {
        lines.push("note: a later run gave no good picture, so this is an earlier one".into());
    }
    if project.config.pages.iter().any(|page| page.name == name && !page.baseline) {
        lines
            .push("note: pictures are compared only once the [[page]] has: baseline = true".into());
    }
    lines.push("Baselines are content, so commit them. Run: harness verify".into());
    let fields = json!({
        "check": name,
        "baselines": approved.files,
        "receipt": approved.receipt.reference(),
        "next": Next::run("verify", &["verify"]),
    });
    Ok(Reply::new(fields, lines.join("\n")))
}
