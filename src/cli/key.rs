//! `harness key`.

use serde_json::json;

use super::{Reply, Session, input};
use crate::model::Result;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Show the signing key's id and the trusted keys, making the key if there is none
    #[command(after_help = "Example:\n  harness key show --pem > public.pem")]
    Show {
        /// Print only the public key, as the PEM that OpenSSL and cosign read
        #[arg(long)]
        pem: bool,
    },
    /// Let another key's receipts count on this machine
    #[command(after_help = "Example:\n  harness key trust ci.pem")]
    Trust {
        /// The public key: a file, - for stdin, or the PEM itself
        #[arg(value_name = "PEM", allow_hyphen_values = true)]
        key: String,
    },
}

pub fn run(command: Command, session: &Session) -> Result<Reply> {
    let keyring = session.keyring();
    match command {
        Command::Show { pem } => {
            let signer = keyring.signer()?;
            let public = signer.public();
            let trusted: Vec<String> = keyring.trusted()?.iter().map(|key| key.id()).collect();
            let mut lines = vec![format!("key {} ({})", public.id(), signer.source)];
            lines.extend(trusted.iter().map(|id| format!("trusts {id}")));
            let fields = json!({"key_id": public.id(), "source": signer.source, "pem": public.pem(), "trusted": trusted});
            Ok(Reply::new(fields, if pem { public.pem() } else { lines.join("\n") }))
        }
        Command::Trust { key } => {
            let key = input::read_public_key(&key)?;
            let path = keyring.trust(&key)?;
            let text = format!(
                "receipts signed by key {} now count here. To undo that, delete {}",
                key.id(),
                path.display()
            );
            Ok(Reply::new(json!({"key_id": key.id(), "path": path.to_string_lossy()}), text))
        }
    }
}
