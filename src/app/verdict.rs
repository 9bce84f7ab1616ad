//! The reply that `verify`, `status`, `task-done` and `bundle verify` share.

use std::{collections::BTreeMap, path::PathBuf};

use serde::Serialize;

use super::session::Session;
use crate::{
    checks::page::baseline,
    model::{
        ArtifactRef, Assessment, ChangedPicture, Digest, Error, Finding, FindingId, Next, Notice,
        Review, WordedNotice,
    },
    sys::fs,
    worktree::{Objects, Worktree},
};

const MAX_PICTURE_BYTES: u64 = 32 << 20;

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct VerdictReply {
    #[serde(flatten)]
    pub assessment: Assessment,
    /// The paths behind `stale`, `void` or `uncommitted`.
    pub changed: Vec<String>,
    pub findings: Vec<FindingReply>,
    /// What changed in the tests, and what green shows about the change.
    pub review: Review,
    /// Caveats that belong to the claim.
    pub notes: Vec<String>,
    /// The text to quote.
    pub claim: String,
    pub next: Next,
    /// An earlier command showed how these checks fail, so the text only names their tests.
    #[serde(skip)]
    pub known_failures: Vec<String>,
    /// An error follows the text, and gives the next step.
    #[serde(skip)]
    pub is_refused: bool,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct FindingReply {
    pub id: FindingId,
    pub message: String,
}

impl VerdictReply {
    pub fn new(Session { wording, .. }: &Session, assessment: Assessment) -> Self {
        let finding = |it: &Finding| FindingReply { id: it.id(), message: wording.finding(it) };
        let notice = |it: Notice| {
            let (path, line) = it.place();
            WordedNotice {
                id: it.id().to_owned(),
                message: wording.notice(&it),
                path: path.cloned(),
                line,
            }
        };
        Self {
            review: assessment.review.clone().map_notices(notice),
            changed: assessment.changed.clone(),
            findings: assessment.findings.iter().map(finding).collect(),
            notes: assessment.notes.iter().map(|note| wording.note(note)).collect(),
            claim: wording.claim(&assessment),
            next: assessment.next.clone(),
            known_failures: Vec::new(),
            is_refused: false,
            assessment,
        }
    }
}

/// A verdict, with what its reports need.
pub struct Reportable {
    pub reply: VerdictReply,
    pub refusal: Option<Error>,
    pub root: PathBuf,
    pub(super) worktree: Worktree,
    /// Without these, the pictures are in the project.
    pub(super) bundled_pictures: Option<BTreeMap<Digest, Vec<u8>>>,
}

impl Reportable {
    /// Gives a picture's bytes, if they are still the ones that the receipt names.
    pub fn picture(&self, artifact: &ArtifactRef) -> Option<Vec<u8>> {
        if let Some(pictures) = &self.bundled_pictures {
            return pictures.get(&artifact.blake3).cloned();
        }
        let bytes = fs::read_limited(&self.root.join(&artifact.path), MAX_PICTURE_BYTES).ok()?;
        (Digest::of(&bytes) == artifact.blake3).then_some(bytes)
    }

    /// Gives the PNGs of a baseline before and after the change, and of their difference.
    pub fn changed_picture(&self, picture: &ChangedPicture) -> [Option<Vec<u8>>; 3] {
        let after = match (&self.bundled_pictures, &self.reply.assessment.head) {
            // A bundle is about a commit, whatever the work tree holds.
            (Some(_), Some(head)) => {
                self.blob(&format!("{head}:{}{}", self.root_prefix(), picture.path))
            }
            _ => fs::read_limited(&self.root.join(&picture.path), MAX_PICTURE_BYTES).ok(),
        };
        baseline::with_difference(self.blob(&picture.before), after)
    }

    /// Gives the root's path from the top of the repository: empty, or with a slash at its end.
    pub fn root_prefix(&self) -> String {
        self.worktree.repository.root_prefix()
    }

    fn blob(&self, id: &str) -> Option<Vec<u8>> {
        let objects = Objects::of(&self.worktree)?;
        objects.sizes(&[id]).ok()?.pop()?.filter(|size| *size <= MAX_PICTURE_BYTES)?;
        objects.blobs(&[id]).ok()?.pop()?
    }
}
