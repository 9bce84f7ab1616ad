//! Notes the content on which a turn begins, so that what the user changed is not held against it.

use std::path::Path;

use super::{payload::Payload, record::TurnRecord, whereabouts::Whereabouts};
use crate::{app::session::Session, change, model::Result, worktree};

pub fn start(session: &Session, payload: &Payload) {
    let mut whereabouts = Whereabouts::recall(session, payload);
    let checkouts = whereabouts.visited();
    let records = checkouts.iter().flat_map(|checkout| {
        checkout.roots.iter().map(move |root| (checkout, root, TurnRecord::read(root, payload)))
    });
    let records = Vec::from_iter(records);
    if records.is_empty() || records.iter().any(|(.., record)| record.goes_on_with(payload)) {
        return;
    }
    whereabouts.note_heads();
    whereabouts.save(session, payload);
    for (checkout, root, record) in records {
        // The stop hook reports whatever is wrong.
        let _ = begin(session, payload, root, record, checkout.roots.len());
    }
}

fn begin(
    session: &Session,
    payload: &Payload,
    root: &Path,
    record: TurnRecord,
    projects: usize,
) -> Result<()> {
    let project = session.project_in(root.to_path_buf())?;
    let assessed = change::status_for_hook(&project)?;
    if projects > 1 {
        // The stop hook will ask which of them the changed files belong to.
        worktree::remember(&project.worktree, &assessed.snapshot);
    }
    record.begin(&assessed.assessment, payload).save(root, payload)?;
    // An agent's sandbox may be unable to make the key that the stop hook would look for.
    project.state.keyring.signer().map(drop)
}
