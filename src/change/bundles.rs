//! Gathers the facts that bundles hold about a commit.

use std::collections::BTreeSet;

use itertools::Itertools;

use crate::{
    evidence::{
        bundle::{self, Bundle},
        stored::StoredFinding,
    },
    model::{CommitId, ContentHash, Finding, KeySource, Note, Notice, Result, Review, SignerInfo},
    project::{Project, Selection},
    rules::assess::{CheckFacts, EvidenceOrigin, Facts},
    worktree::Tree,
};

/// `project` has the commit's config. Each bundle comes with its file's name, and `problems` tells
/// of those that could not be opened.
pub fn gather(
    project: &Project,
    commit: CommitId,
    bundles: &[(String, Bundle)],
    problems: Vec<String>,
) -> Result<Facts> {
    let worktree = &project.worktree;
    let tree = Tree::of(worktree, &commit)?;
    let committed = tree.digest(&worktree.everything());
    let (matching, others): (Vec<_>, Vec<_>) =
        bundles.iter().partition(|(_, it)| it.manifest.origin.committed == committed);
    let (mut checks, mut keys) = (Vec::new(), BTreeSet::new());
    for selected in Selection::default().checks(project)? {
        let digest = tree.digest(&selected.scope);
        // Only a bundle of this very commit tells whether an edit to the config is a finding.
        let own = (!matching.is_empty()).then(|| tree.own_digest(&selected.scope));
        let all =
            bundles.iter().flat_map(|(_, it)| &it.lines).filter(|it| it.check == selected.name);
        let (current, stale): (Vec<_>, Vec<_>) =
            all.partition(|it| it.committed == digest || own.is_some() && it.own == own);
        let merged = bundle::merge(current, &selected.rule);
        keys.extend(merged.keys);
        let (declaration, ran_on_other_content) = (selected.declaration.clone(), !stale.is_empty());
        checks.push(CheckFacts {
            declaration,
            runs: merged.runs,
            streak: merged.streak,
            ran_on_other_content,
        });
    }
    let weak = matching.iter().filter(|(_, it)| it.manifest.key_source == KeySource::Workspace);
    let mut notes =
        weak.map(|(file, _)| Note::BundleWithWorkspaceKey { file: file.clone() }).collect_vec();
    for note in matching.iter().flat_map(|(_, it)| &it.manifest.unchecked).unique() {
        let with_note = matching.iter().filter(|(_, it)| it.manifest.unchecked.contains(note));
        let files = with_note.map(|(file, _)| file.clone()).collect();
        notes.push(Note::UncheckedInBundles { files, note: note.clone() });
    }
    let is_stale = checks.iter().any(|check| check.runs.is_empty() && check.ran_on_other_content);
    let mut changed = Vec::new();
    for (file, bundle) in others {
        let commit = bundle.manifest.origin.commit.clone();
        if is_stale && changed.is_empty() && worktree.repository.resolve_commit(&commit)?.is_some()
        {
            changed = Tree::of(worktree, &commit)?.differences(&tree, &worktree.repository);
        }
        notes.push(Note::BundleOfOtherCommit { file: file.clone(), commit });
    }
    let manifests = || matching.iter().map(|(_, bundle)| &bundle.manifest);
    let finding = |StoredFinding { id, message }| Finding::Bundled { id, message };
    let signer = |key_id| SignerInfo { key_id, source: KeySource::Trusted };
    Ok(Facts {
        origin: EvidenceOrigin::Bundles,
        // The hash of the work tree is known only from a bundle about these files.
        content: manifests().next().map_or(ContentHash(committed.0), |it| it.content.clone()),
        head: Some(commit),
        findings: manifests().flat_map(|it| it.findings.clone()).unique().map(finding).collect(),
        waivers: manifests().flat_map(|it| it.waivers.clone()).map_into().unique().collect(),
        review: manifests()
            .filter_map(|it| it.review.clone())
            .reduce(Review::join)
            .unwrap_or_default()
            .map_notices(Notice::Stored),
        signers: keys.into_iter().map(signer).collect(),
        checks,
        changed,
        problems,
        notes,
        ..Facts::default()
    })
}
