//! The stored form of a bundle's two statements. Fields may be added, with a default.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{
    evidence::{
        envelope::{Predicate, Subject},
        receipt::Link,
        stored::{StoredFinding, StoredWaiver},
    },
    model::{
        Assessment, BlobId, CONFIG_FILE, CheckReport, CommitId, ContentHash, Digest, KeySource,
        Review, Status, TreeDigest,
    },
    rules::verdict,
};

pub const MANIFEST: &str = "manifest.intoto.jsonl";
pub const TEST_RESULT: &str = "test-result.intoto.jsonl";

#[derive(Serialize, Deserialize)]
pub struct Manifest {
    #[serde(flatten)]
    pub origin: Origin,
    pub content: ContentHash,
    pub checks: Vec<PackedCheck>,
    pub findings: Vec<StoredFinding>,
    pub waivers: Vec<StoredWaiver>,
    #[serde(default)]
    pub review: Option<Review>,
    /// The receipts of the review's experiments.
    #[serde(default)]
    pub experiments: Vec<Link>,
    /// The claim's notes on files that the checks did not cover.
    #[serde(default)]
    pub unchecked: Vec<String>,
    pub key_source: KeySource,
    /// The BLAKE3 of every other file in the bundle.
    pub files: BTreeMap<String, Digest>,
    pub created: String,
    pub harness: String,
}

impl Predicate for Manifest {
    const TYPE: &'static str = "urn:harness:bundle:v1";
}

/// The commit that held the content.
#[derive(Clone, Serialize, Deserialize)]
pub struct Origin {
    pub commit: CommitId,
    /// Git's id of its tree.
    pub tree: String,
    /// The digest of its files that are content.
    pub committed: TreeDigest,
}

/// A check, and the files that its evidence is about.
#[derive(Serialize, Deserialize)]
pub struct CheckSubject {
    pub name: String,
    /// The content hash of the check's own files.
    pub content: ContentHash,
    /// The digest of its files as committed, with all of the config and every baseline.
    pub committed: TreeDigest,
    /// The same with only its own part of those two.
    #[serde(default)]
    pub own: Option<TreeDigest>,
}

/// One check's evidence.
#[derive(Serialize, Deserialize)]
pub struct PackedCheck {
    #[serde(flatten)]
    pub subject: CheckSubject,
    /// Every run and excuse on that content, oldest first.
    pub receipts: Vec<Link>,
    /// A later run was killed, and has no receipt yet.
    pub interrupted: bool,
    /// The failures that raise its requirement, also those carried over from earlier content.
    pub penalty: u32,
}

impl Manifest {
    pub fn subjects(&self) -> Vec<Subject> {
        let Origin { commit, tree, .. } = &self.origin;
        let tree = Subject::new("tree", "gitTree", tree);
        vec![Subject::commit(commit), tree, Subject::content(&self.content)]
    }
}

/// in-toto's own summary of a test run, for policy engines. Each check is one of its tests.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct TestResult {
    result: String,
    configuration: Vec<Subject>,
    passed_tests: Vec<String>,
    warned_tests: Vec<String>,
    failed_tests: Vec<String>,
}

impl Predicate for TestResult {
    const TYPE: &'static str = "https://in-toto.io/attestation/test-result/v0.1";
}

impl TestResult {
    /// A check that ran and is not stable has failed. One that was left to another job is in no
    /// list, because in-toto's warned tests are tests that passed.
    pub fn of(assessment: &Assessment, config_blob: &BlobId) -> Self {
        let names = |checks: Vec<&CheckReport>| checks.iter().map(|one| one.name.clone()).collect();
        let (elsewhere, ran): (Vec<_>, Vec<_>) = assessment
            .checks
            .iter()
            .partition(|check| matches!(check.latest.status, Status::Stale | Status::Missing));
        let (passed, failed): (Vec<_>, Vec<_>) =
            ran.into_iter().partition(|check| verdict::is_stable(check));
        let result = match (&failed[..], &elsewhere[..]) {
            ([], []) => "PASSED",
            ([], _) => "WARNED",
            _ => "FAILED",
        };
        Self {
            result: result.into(),
            configuration: vec![Subject::new(CONFIG_FILE, "gitBlob", config_blob)],
            passed_tests: names(passed),
            warned_tests: Vec::new(),
            failed_tests: names(failed),
        }
    }
}
