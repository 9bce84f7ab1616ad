//! `harness show`.

use serde_json::json;

use super::{Reply, Session, log};
use crate::{
    evidence::done,
    model::{Error, Result},
    report::receipt,
};

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  harness show 12-9f3a1c7e05b2\n  harness show 12")]
pub struct Args {
    /// A receipt's id, number or path, as `harness log` gives them, or a done record's path
    receipt: String,
}

pub fn run(Args { receipt: name }: Args, session: &Session) -> Result<Reply> {
    let root = session.root()?;
    if let Some(path) = done::list(&root)?
        .into_iter()
        .find(|path| name.ends_with(path) || path.rsplit('/').next() == Some(&name))
    {
        let signed = done::read(&root, &path)?;
        let key = signed.signer.id();
        return Ok(Reply::new(&signed.predicate, receipt::done_record(&signed.predicate, &key))
            .with_field("key_id", key));
    }
    let ledger = session.ledger()?;
    let Some(stored) = ledger.find(&name)? else {
        ledger.require_whole()?;
        return Err(Error::usage(
            "unknown-receipt",
            format!("no trusted receipt is named \"{name}\""),
            "list them with: harness log",
        ));
    };
    let report = ledger.load(stored.clone(), true)?.map(|loaded| loaded.report());
    let reply = Reply::new(log::fields(&stored), receipt::in_full(&stored, report.as_ref()));
    Ok(reply.with_field("details", report.map(|run| json!({"detail": run.detail, "hint": run.hint, "failed_tests": run.failed_tests, "excerpt": run.excerpt}))))
}
