//! `harness init`.

use super::{Reply, Session};
use crate::{
    host,
    model::{Error, Next, Result},
};

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  harness init\n  harness init --run './run-tests.sh'")]
pub struct Args {
    /// Declare this one command instead of the checks that would be detected
    #[arg(long, value_name = "COMMAND")]
    run: Option<String>,
}

pub fn run(args: Args, session: &Session) -> Result<Reply> {
    if args.run.as_ref().is_some_and(|command| command.trim().is_empty()) {
        return Err(Error::usage("usage", "--run has no command", "write: --run 'make test'"));
    }
    let changes = host::init::run(&session.cwd()?, args.run.as_deref())?;
    let keyring = session.keyring();
    let verb = if keyring.existing()?.is_some() { "using" } else { "made" };
    let signer = keyring.signer()?.info();
    let key = format!("{verb} the signing key {} ({})", signer.key_id, signer.source);
    let reply = Reply::new(&changes, format!("{changes}{key}\nnext: harness verify"));
    Ok(reply
        .with_field("key_id", signer.key_id)
        .with_field("next", Next::run("verify", &["verify"])))
}
