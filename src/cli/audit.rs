//! `harness audit`.

use std::path::Path;

use super::{Reply, Session, progress};
use crate::{
    evidence::{
        Keyring, Recorder,
        audit::{self, Audit},
    },
    feature,
    model::{Error, Result, text},
    process::Interrupt,
    verify::{self, LOCK_WAIT},
};

const MAX_SHOWN: usize = 50;

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  harness audit\n  harness audit --reset")]
pub struct Args {
    /// Set a broken ledger aside, deleting nothing, and start a new one that says so
    #[arg(long)]
    reset: bool,
}

pub fn run(args: Args, session: &Session) -> Result<Reply> {
    let (root, keyring) = (session.root()?, session.keyring());
    let mut found = audit::run(&root, &keyring)?;
    let mut lines = Vec::new();
    let mut set_aside = None;
    if args.reset && found.of_ledger.is_empty() {
        lines.push("the ledger is whole, so nothing was set aside".to_owned());
    } else if args.reset {
        let folder = reset(&root, &keyring, &found)?;
        lines.push(format!(
            "the broken ledger is now in {folder}. Make new evidence with: harness verify"
        ));
        set_aside = Some(folder);
        found = audit::run(&root, &keyring)?;
    }
    // The ledger is audited even where the config can't be read, and features can't be.
    if let Ok(project) = session.project() {
        found.of_records.extend(feature::audit(&project)?);
    }
    let problems = [&found.of_ledger[..], &found.of_records].concat();
    lines.extend(
        problems
            .iter()
            .take(MAX_SHOWN)
            .map(|problem| format!("untrusted: {}", text::one_line(problem))),
    );
    lines.extend(found.untrusted_keys.iter().map(|key| {
        format!(
            "note: the receipts of key {} count only after: harness key trust PEM",
            text::one_line(key)
        )
    }));
    let counts = [
        (found.receipts, "receipt"),
        (found.artifacts, "artifact"),
        (found.done_records, "done record"),
    ]
    .map(|(count, noun)| text::plural(count, noun));
    lines.push(format!(
        "{} {}",
        if problems.is_empty() { "clean:" } else { "checked" },
        counts.join(", ")
    ));
    let reply = Reply::new(&found, lines.join("\n"))
        .with_field("verdict", if problems.is_empty() { "clean" } else { "untrusted" })
        .with_field("problems", &problems)
        .with_field("set_aside", set_aside);
    if problems.is_empty() {
        return Ok(reply);
    }
    let hint = if found.of_ledger.is_empty() {
        "restore the records from git: git checkout REV -- PATH"
    } else {
        "restore the files, or start anew with: harness audit --reset"
    };
    Ok(reply.with_error(Error::refused(
        "untrusted",
        format!("the audit found {}", text::plural(problems.len() as u64, "problem")),
        hint,
    )))
}

fn reset(root: &Path, keyring: &Keyring, found: &Audit) -> Result<String> {
    let lock = verify::lock(root, LOCK_WAIT, &Interrupt::default(), &progress::listener())?;
    let folder = audit::set_aside(root, &found.of_ledger, &lock)?;
    Recorder::open(root, keyring, lock)?.close();
    Ok(folder)
}
