//! `harness log`.

use serde_json::{Value, json};

use super::{Reply, Session};
use crate::{
    evidence::{
        self,
        receipt::{Entry, Stored},
    },
    model::Result,
    report::receipt,
};

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  harness log\n  harness log --check unit --failed -n 5")]
pub struct Args {
    /// Show at most N receipts. 0 shows all
    #[arg(long, short = 'n', value_name = "N", default_value_t = 50)]
    limit: usize,
    /// Only the receipts of this check
    #[arg(long, visible_alias = "only", value_name = "NAME")]
    check: Option<String>,
    /// Only failures
    #[arg(long)]
    failed: bool,
}

pub fn run(args: Args, session: &Session) -> Result<Reply> {
    let ledger = session.ledger()?;
    let is_wanted = |stored: &Stored| {
        let has_failed = stored.receipt.run().is_some_and(|run| run.status.is_failure());
        (has_failed || !args.failed)
            && args.check.as_deref().is_none_or(|name| check_of(stored) == Some(name))
    };
    let mut problems = ledger.problems.clone();
    let mut shown = Vec::new();
    let limit = if args.limit == 0 { usize::MAX } else { args.limit };
    for stored in
        ledger.newest_first().filter(|stored| stored.as_ref().map_or(true, is_wanted)).take(limit)
    {
        shown.extend(evidence::tolerate(stored, &mut problems)?);
    }
    let mut lines: Vec<String> = shown.iter().map(receipt::line).collect();
    if lines.is_empty() && problems.is_empty() {
        lines.push("no receipts. Make some with: harness verify".into());
    }
    let reply = Reply::new(
        json!({"receipts": shown.iter().map(fields).collect::<Vec<_>>()}),
        lines.join("\n"),
    );
    Ok(match problems.into_iter().next() {
        Some(problem) => reply.with_error(evidence::damage(problem)),
        None => reply,
    })
}

fn check_of(stored: &Stored) -> Option<&str> {
    match &stored.receipt.entry {
        Entry::Run(run) => Some(&run.start.check.name),
        Entry::Excuse(excuse) => Some(&excuse.check),
        Entry::Prune(_) | Entry::Reset(_) => None,
    }
}

/// The receipt's predicate, led by what names it.
pub fn fields(stored: &Stored) -> Value {
    let mut fields = json!({"id": stored.link.id(), "path": stored.link.path(), "key_id": stored.link.key, "name": check_of(stored)});
    if let (Value::Object(fields), Value::Object(predicate)) = (&mut fields, json!(stored.receipt))
    {
        fields.extend(predicate);
    }
    fields
}
