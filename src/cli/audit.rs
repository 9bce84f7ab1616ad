//! `harness audit`.

use std::path::Path;

use super::{Reply, Session, progress};
use crate::{
    evidence::{
        Keyring, Recorder,
        audit::{self, Audit},
    },
    feature,
    model::{Error, OVERVIEW_DIR, Result, TASKS_DIR, text},
    process::Interrupt,
    verify::{self, LOCK_WAIT, Project},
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
    let of_features = audit_features(&root, session);
    found.of_records.extend(of_features.iter().flatten().cloned());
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
    let unchecked = of_features.err().map(|error| Error {
        message: format!("the features were not audited: {}", error.message),
        ..error
    });
    let (verdict, word) = match (problems.is_empty(), &unchecked) {
        (true, None) => ("clean", "clean:"),
        (true, Some(_)) => ("error", "checked"),
        (false, _) => ("untrusted", "checked"),
    };
    let counts = [
        (found.receipts, "receipt"),
        (found.artifacts, "artifact"),
        (found.done_records, "done record"),
    ]
    .map(|(count, noun)| text::plural(count, noun));
    lines.push(format!("{word} {}", counts.join(", ")));
    let reply = Reply::new(&found, lines.join("\n"))
        .with_field("verdict", verdict)
        .with_field("problems", &problems)
        .with_field("set_aside", set_aside);
    if problems.is_empty() {
        return Ok(unchecked.into_iter().fold(reply, Reply::with_error));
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

/// Opening the project takes git, which a project without features is spared.
fn audit_features(root: &Path, session: &Session) -> Result<Vec<String>> {
    if [TASKS_DIR, OVERVIEW_DIR].iter().all(|folder| !root.join(folder).exists()) {
        return Ok(Vec::new());
    }
    let (keys, redactor) = (session.keys.clone(), session.redactor.clone());
    feature::audit(&Project::without_config(root.to_owned(), keys, redactor)?)
}

fn reset(root: &Path, keyring: &Keyring, found: &Audit) -> Result<String> {
    let lock = verify::lock(root, LOCK_WAIT, &Interrupt::default(), &progress::listener())?;
    let folder = audit::set_aside(root, &found.of_ledger, &lock)?;
    Recorder::open(root, keyring, lock)?.close();
    Ok(folder)
}
