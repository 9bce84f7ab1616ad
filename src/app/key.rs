//! Shows the signing key, and trusts others.

use serde::Serialize;

use super::session::Session;
use crate::{
    evidence::PublicKey,
    model::{KeyId, Result, SignerInfo},
};

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct KeyReply {
    #[serde(flatten)]
    pub signer: SignerInfo,
    /// The public key.
    pub pem: String,
    pub trusted: Vec<KeyId>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct TrustReply {
    pub key_id: KeyId,
    pub path: String,
}

pub fn show(session: &Session) -> Result<KeyReply> {
    let keyring = session.keyring();
    let signer = keyring.signer()?;
    let trusted = keyring.trusted()?.iter().map(PublicKey::id).collect();
    Ok(KeyReply { signer: signer.info(), pem: signer.public().pem(), trusted })
}

pub fn trust(session: &Session, key: PublicKey) -> Result<TrustReply> {
    Ok(TrustReply { key_id: key.id(), path: session.keyring().trust(&key)?.display().to_string() })
}
