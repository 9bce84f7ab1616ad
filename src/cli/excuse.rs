//! `harness excuse`.

use serde_json::json;

use super::{Reply, Session, input, progress};
use crate::{
    model::{Next, Result},
    verify,
};

#[derive(clap::Args)]
#[command(after_help = "Example:\n  harness excuse e2e --reason 'the database was down'")]
pub struct Args {
    /// The check that failed
    name: String,
    /// Why it was not the code's fault. It is signed and shown in the claim
    #[arg(long, value_parser = input::reason, allow_hyphen_values = true)]
    reason: String,
}

pub fn run(Args { name, reason }: Args, session: &Session) -> Result<Reply> {
    let link = verify::excuse(&session.project()?, &name, &reason, &progress::listener())?;
    let fields = json!({"check": name, "receipt": link.reference(), "next": Next::run("verify", &["verify"])});
    Ok(Reply::new(
        fields,
        format!(
            "excused the failures of {name} in receipt {}. It must still pass. Run: harness verify",
            link.id()
        ),
    ))
}
