//! `log` and `show`. They quote records as they were signed, so a reply wraps the stored form.

use serde::Serialize;

use super::{reply::Refusable, session::Session};
use crate::{
    evidence::{
        self, ArtifactCheck,
        done::{self, DoneRecord},
        receipt::{Receipt, StoredReceipt},
    },
    model::{ErrorCode, KeyId, ReceiptRef, Result, RunReport},
};

pub struct LogRequest {
    /// 0 means no limit.
    pub limit: usize,
    pub check: Option<String>,
    pub failed: bool,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct LogReply {
    pub receipts: Vec<ReceiptReply>,
    #[serde(skip)]
    pub is_damaged: bool,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct ReceiptReply {
    #[serde(flatten)]
    pub reference: ReceiptRef,
    pub key_id: KeyId,
    /// The check that it is about.
    pub name: Option<String>,
    #[serde(flatten)]
    pub signed: Receipt,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(untagged)]
pub enum ShowReply {
    Receipt {
        #[serde(flatten)]
        receipt: Box<ReceiptReply>,
        details: Option<RunDetails>,
        #[serde(skip)]
        run: Option<Box<RunReport>>,
    },
    Done {
        #[serde(flatten)]
        signed: Box<DoneRecord>,
        key_id: KeyId,
    },
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct RunDetails {
    detail: Option<String>,
    hint: Option<String>,
    failed_tests: Vec<String>,
    excerpt: Option<String>,
}

impl From<StoredReceipt> for ReceiptReply {
    fn from(StoredReceipt { link, receipt }: StoredReceipt) -> Self {
        let name = receipt.check().map(str::to_owned);
        Self { reference: link.reference(), key_id: link.key, name, signed: receipt }
    }
}

pub fn log(session: &Session, request: LogRequest) -> Result<Refusable<LogReply>> {
    let ledger = session.state()?.ledger()?;
    let is_wanted = |StoredReceipt { receipt, .. }: &StoredReceipt| {
        (!request.failed || receipt.run().is_some_and(|run| run.status.is_failure()))
            && request.check.as_deref().is_none_or(|name| receipt.check() == Some(name))
    };
    let (mut problems, mut receipts) = (ledger.problems().to_vec(), Vec::new());
    let wanted = ledger.newest_first().filter(|stored| stored.as_ref().map_or(true, is_wanted));
    for stored in wanted.take(if request.limit == 0 { usize::MAX } else { request.limit }) {
        receipts.extend(evidence::collect_damage(stored, &mut problems)?.map(ReceiptReply::from));
    }
    Ok((
        LogReply { receipts, is_damaged: !problems.is_empty() },
        problems.first().map(evidence::damage),
    ))
}

/// `name` is a receipt's id, number or path, or a done record's path.
pub fn show(session: &Session, name: &str) -> Result<ShowReply> {
    let state = session.state()?;
    let is_named = |path: &String| name.ends_with(path) || path.rsplit('/').next() == Some(name);
    if let Some(path) = done::list(&state.root)?.into_iter().find(is_named) {
        let record = done::read(&state.root, &path)?;
        return Ok(ShowReply::Done { signed: record.predicate.into(), key_id: record.signer.id() });
    }
    let ledger = state.ledger()?;
    let Some(stored) = ledger.find(name)? else {
        ledger.ensure_undamaged()?;
        let message = format!("no trusted receipt is named \"{name}\"");
        return Err(ErrorCode::UnknownReceipt.error(message, "list them with: harness log"));
    };
    let run = ledger.verify_run(stored.clone(), ArtifactCheck::Hash)?.map(|run| run.report());
    let details = run.clone().map(|RunReport { detail, hint, failed_tests, excerpt, .. }| {
        RunDetails { detail, hint, failed_tests, excerpt }
    });
    Ok(ShowReply::Receipt { receipt: Box::new(stored.into()), details, run: run.map(Box::new) })
}
