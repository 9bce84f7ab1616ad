//! Compares a message's claims with the receipts. It runs nothing.

use std::collections::BTreeSet;

use serde::Serialize;

use super::session::Session;
use crate::{
    change,
    model::{Action, Assessment, Next, Result},
    project::{Project, Selection},
    rules::claims::{self, CheckedClaim, ClaimResult, Evidence},
};

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct CheckClaimReply {
    pub claims: Vec<ClaimReply>,
    /// The command that would make the lacking evidence. Correcting the message has none.
    pub next: Next,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct ClaimReply {
    /// The sentence or clause, as written.
    pub text: String,
    pub result: ClaimResult,
    /// The true figures, on one line.
    pub evidence: String,
    /// The configured checks that bear on it.
    pub checks: Vec<String>,
}

impl CheckClaimReply {
    pub fn is_supported(&self) -> bool {
        self.claims.iter().all(|claim| claim.result == ClaimResult::Supported)
    }
}

pub fn check_claim(session: &Session, message: &str) -> Result<CheckClaimReply> {
    let project = session.project()?;
    let assessment = change::status(&project, &Selection::default())?.assessment;
    let checked = check_in(session, &project, message, &assessment);
    let lacks_a_run = |claim: &CheckedClaim| {
        claim.result == ClaimResult::Unsupported && !matches!(claim.evidence, Evidence::NoCheck)
    };
    let next = match checked.iter().any(lacks_a_run) {
        true => assessment.next,
        false => Next::new(Action::None, &[]),
    };
    let reply = |claim: CheckedClaim| ClaimReply {
        evidence: session.wording.evidence(&claim),
        text: claim.text,
        result: claim.result,
        checks: claim.checks,
    };
    Ok(CheckClaimReply { claims: checked.into_iter().map(reply).collect(), next })
}

/// Checks a message, and asks git about any hash in it that is not HEAD. It is masked first, since
/// cutting a claim short could split a secret.
pub(super) fn check_in(
    session: &Session,
    project: &Project,
    message: &str,
    assessment: &Assessment,
) -> Vec<CheckedClaim> {
    // A quoted review speaks of red tests on other content, and claims nothing about this one.
    let asides = session.wording.asides(assessment);
    let message =
        asides.iter().fold(project.masked(message), |message, line| message.replace(line, ""));
    claims::check(&message, assessment, |hashes: &BTreeSet<String>| {
        let hashes = Vec::from_iter(hashes.iter().map(String::as_str));
        let known = project.worktree.repository.in_history(&hashes).ok()?;
        let existing = hashes.iter().zip(known).filter(|(_, known)| known.is_some());
        Some(existing.map(|(hash, _)| hash.to_string()).collect())
    })
}
