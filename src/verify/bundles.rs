//! Packs the evidence for HEAD, and judges bundles against a commit.

use std::{collections::BTreeMap, io::Write};

use super::{Judged, Project, Question};
use crate::{
    evidence::bundle::{self, Bundle, Line, Origin, Packing},
    model::{
        Assessment, CONFIG_FILE, CheckReport, Error, Next, Result, SignerInfo, Status, Verdict,
        text,
    },
    verdict,
};

/// HEAD's full id, if there is evidence to pack for it.
pub fn require_exportable(project: &Project, judged: &Judged) -> Result<String> {
    judged.ledger.require_whole()?;
    let hint =
        "commit all of it (git add -A, git commit), then try again; the evidence stays valid";
    let Some(commit) = judged.assessment.head.clone() else {
        return Err(Error::refused(
            "uncommitted",
            "a bundle is about a commit, and there is none",
            hint,
        ));
    };
    let uncommitted = project.worktree.uncommitted(&judged.snapshot, &commit)?;
    if !uncommitted.is_empty() {
        let message = format!(
            "a bundle is about a commit, and HEAD differs in {}",
            text::some_of(&uncommitted, 10)
        );
        return Err(Error::refused("uncommitted", message, hint));
    }
    if judged.assessment.checks.iter().all(|check| check.runs.is_empty()) {
        return Err(Error::refused(
            "not-verified",
            "no check has run on this content",
            "run: harness verify",
        ));
    }
    Ok(commit)
}

/// Returns the number of receipts packed.
pub fn export(
    project: &Project,
    judged: &mut Judged,
    commit: &str,
    out: impl Write,
) -> Result<usize> {
    let tree = project.worktree.tree_of(commit)?;
    let targets = project.targets(&Question::default())?;
    let checks = targets.iter().map(|target| {
        (target.name(), judged.snapshot.content_in(&target.scope), tree.digest(&target.scope))
    });
    let config = project.worktree.files_in(commit, &[CONFIG_FILE])?.pop().unwrap_or_default();
    let packing = Packing {
        checks: checks.collect(),
        origin: Origin {
            commit: commit.to_owned(),
            committed: tree.digest(&project.worktree.scope(&[])?),
            tree: tree.id,
        },
        assessment: &judged.assessment,
        config_blob: &config.1,
    };
    bundle::pack(&mut judged.ledger, &project.keyring.signer()?, packing, out)
}

/// `project` has the commit's config. Each bundle comes with its file's name, and as an error if it
/// can't be trusted.
pub fn judge(
    project: &Project,
    commit: &str,
    given: &[(String, Result<Bundle, String>)],
) -> Result<Assessment> {
    let bundles = || given.iter().filter_map(|(name, opened)| Some((name, opened.as_ref().ok()?)));
    let tree = project.worktree.tree_of(commit)?;
    let committed = tree.digest(&project.worktree.scope(&[])?);
    let (matching, others): (Vec<_>, Vec<_>) =
        bundles().partition(|(_, bundle)| bundle.manifest.origin.committed == committed);
    let mut assessment = Assessment::of(
        matching.first().map_or(committed.clone(), |(_, bundle)| bundle.manifest.content.clone()),
        Some(commit.to_owned()),
    );
    assessment.problems = given
        .iter()
        .filter_map(|(name, opened)| Some(format!("{name} {}", opened.as_ref().err()?)))
        .collect();

    let mut signers = BTreeMap::new();
    for target in project.targets(&Question::default())? {
        let digest = tree.digest(&target.scope);
        let lines = bundles()
            .flat_map(|(_, bundle)| &bundle.lines)
            .filter(|line| line.check == target.name());
        let (current, stale): (Vec<&Line>, Vec<&Line>) =
            lines.partition(|line| line.committed == digest);
        let merged = bundle::merge(current, target.stable_passes);
        signers.extend(
            merged
                .keys
                .into_iter()
                .map(|key_id| (key_id.clone(), SignerInfo { key_id, source: "trusted".into() })),
        );
        let outside = merged.runs.iter().find_map(|run| run.external.clone());
        let report = target
            .report(merged.runs, if stale.is_empty() { Status::Missing } else { Status::Stale });
        if let Some(address) = outside.filter(|_| report.latest.external.is_none()) {
            assessment
                .notes
                .push(format!("a run of {} used the external server {address}", report.name));
        }
        assessment.checks.push(CheckReport {
            streak: merged.streak,
            required: merged.required,
            failures: merged.failures,
            carries_penalty: merged.carries_penalty,
            excused: merged.excused,
            ..report
        });
    }
    assessment.signers = signers.into_values().collect();
    for (name, Bundle { manifest, .. }) in matching {
        add_new(&mut assessment.findings, &manifest.findings);
        add_new(&mut assessment.waivers, &manifest.waivers);
        if manifest.key_source == "workspace" {
            assessment.notes.push(format!("{name} is signed with a workspace key"));
        }
    }
    let is_stale = assessment.checks.iter().any(|check| check.latest.status == Status::Stale);
    for (name, Bundle { manifest, .. }) in others {
        assessment.notes.push(format!(
            "{name} is about other content, that of commit {}",
            text::abbreviate(&manifest.origin.commit, 7)
        ));
        if is_stale
            && assessment.changed.is_empty()
            && let Some(theirs) = project.worktree.resolve_commit(&manifest.origin.commit)?
        {
            assessment.changed =
                project.worktree.differences(&project.worktree.tree_of(&theirs)?, &tree);
        }
    }
    verdict::conclude(&mut assessment);
    if assessment.verdict == Verdict::Untrusted {
        redirect_untrusted(&mut assessment);
    }
    Ok(assessment)
}

/// The usual next step is an audit of this machine's ledger, which has no part in this verdict.
fn redirect_untrusted(assessment: &mut Assessment) {
    assessment.next = Next { action: "replace-bundle", argv: Vec::new() };
    assessment.claim = format!(
        "untrusted: {}. Fetch or export the bundle again, and give its signer's public key with --key",
        text::some_of(&assessment.problems, 3)
    );
}

fn add_new<T: Clone + PartialEq>(list: &mut Vec<T>, items: &[T]) {
    for item in items {
        if !list.contains(item) {
            list.push(item.clone());
        }
    }
}
