//! Packs the evidence for HEAD, and judges bundles against a commit.

use std::{
    fs::File,
    io::{self, BufRead, BufReader},
    path::{Path, PathBuf},
};

use serde::Serialize;

use super::{
    done::way_to_commit,
    output,
    session::Session,
    unseen,
    verdict::{FindingReply, Reportable, VerdictReply},
};
use crate::{
    change::{self, Assessed},
    evidence::{
        PublicKey,
        bundle::{self, CheckSubject, Origin, Packing},
        stored::StoredFinding,
    },
    model::{CONFIG_FILE, CommitId, ContentHash, Error, ErrorCode, KeyId, Result, Verdict, text},
    project::{Project, SelectedCheck, Selection},
    rules::assess::assess,
    sys::fs,
    worktree::{self, Tree},
};

const ZIP_START: &[u8] = b"PK\x03\x04";

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct ExportReply {
    pub path: String,
    pub verdict: Verdict,
    pub head: CommitId,
    pub content: ContentHash,
    /// The checks that have run on this content.
    pub covers: Vec<String>,
    pub receipts: usize,
    pub key_id: KeyId,
}

pub struct BundleVerifyRequest {
    pub files: Vec<PathBuf>,
    /// Only bundles that these keys signed count.
    pub keys: Vec<PublicKey>,
    pub revision: String,
}

pub fn export(session: &Session, path: &Path) -> Result<ExportReply> {
    if fs::is_stdout(path) {
        let hint = "name a file: harness bundle export evidence.tar.gz";
        return Err(ErrorCode::Usage.error("a bundle can't go to stdout", hint));
    }
    let project @ Project { worktree, .. } = &session.project()?;
    let Assessed { assessment, snapshot, mut ledger, .. } =
        change::status(project, &Selection::default())?;
    ledger.ensure_undamaged()?;
    let uncommitted = |cause: &str, paths: &[String]| {
        let (_, hint) = way_to_commit(project, &snapshot, paths);
        ErrorCode::Uncommitted.error(format!("a bundle is about a commit, and {cause}"), hint)
    };
    let head = assessment.head.clone().ok_or_else(|| uncommitted("there is none", &[]))?;
    if let paths @ [_, ..] = &worktree::uncommitted(worktree, &snapshot, &head)?[..] {
        let differing = text::join_truncated(paths, 10);
        return Err(uncommitted(&format!("HEAD differs in {differing}"), paths));
    }
    if let Some(refusal) = unseen::refusal(project, &snapshot)? {
        return Err(refusal.error);
    }
    let ran = assessment.checks.iter().filter(|check| !check.runs.is_empty());
    let covers: Vec<String> = ran.map(|check| check.name.clone()).collect();
    if covers.is_empty() {
        return Err(
            ErrorCode::NotVerified.error("no check has run on this content", "run: harness verify")
        );
    }
    let (tree, all) = (Tree::of(worktree, &head)?, Selection::default().checks(project)?);
    let subject = |it: &SelectedCheck| {
        Ok(CheckSubject {
            name: it.name.to_owned(),
            content: it.content(&snapshot, &mut ledger)?,
            committed: tree.digest(&it.scope),
            own: Some(tree.own_digest(&it.scope)),
        })
    };
    let checks = all.iter().map(subject).collect::<Result<_>>()?;
    let committed = tree.digest(&worktree.everything());
    let VerdictReply { findings, review, .. } = VerdictReply::new(session, assessment.clone());
    let unchecked = assessment.notes.iter().filter(|note| note.is_about_unchecked_files());
    let packing = Packing {
        checks,
        origin: Origin { commit: head.clone(), committed, tree: tree.id },
        assessment: &assessment,
        findings: findings
            .into_iter()
            .map(|FindingReply { id, message }| StoredFinding { id, message })
            .collect(),
        review,
        unchecked: unchecked.map(|note| session.wording.note(note)).collect(),
        config_blob: &worktree
            .repository
            .files_in(&head, &[CONFIG_FILE])?
            .pop()
            .unwrap_or_default()
            .1,
    };
    let signer = project.state.keyring.signer()?;
    let receipts = output::write(&project.root, path, |file| {
        bundle::pack(&mut ledger, &signer, packing, file)
    })?;
    let (path, key_id) = (path.display().to_string(), signer.public().id());
    Ok(ExportReply {
        path,
        verdict: assessment.verdict,
        head,
        content: assessment.content,
        covers,
        receipts,
        key_id,
    })
}

pub fn verify(session: &Session, request: BundleVerifyRequest) -> Result<Reportable> {
    let (keys, redactor) = (session.keys.clone(), session.redactor.clone());
    let (project, commit) =
        Project::at_commit(&session.root()?, &request.revision, keys, redactor)?;
    let (mut bundles, mut problems, mut refusal) = (Vec::new(), Vec::new(), None);
    for path in &request.files {
        let name = path.display().to_string();
        let file =
            if path.is_dir() { Err(io::ErrorKind::IsADirectory.into()) } else { File::open(path) };
        let hint = "name a file that `harness bundle export` wrote";
        let file = file.map_err(|cause| {
            ErrorCode::Input.error(format!("cannot read {name}"), hint).caused_by(cause)
        })?;
        let mut file = BufReader::new(file);
        if file.fill_buf().is_ok_and(|start| start.starts_with(ZIP_START)) {
            problems.push(format!("{name} is a zip archive, and no bundle"));
            refusal.get_or_insert_with(|| zipped(path));
            continue;
        }
        match bundle::open(file, &|signer| request.keys.contains(signer)) {
            Ok(bundle) => bundles.push((name, bundle)),
            Err(problem) => problems.push(format!("{name} {problem}")),
        }
    }
    let assessment = assess(change::bundles::gather(&project, commit, &bundles, problems)?);
    let bundled_pictures = Some(bundles.into_iter().flat_map(|(_, it)| it.pictures).collect());
    Ok(Reportable {
        reply: VerdictReply {
            is_refused: refusal.is_some(),
            ..VerdictReply::new(session, assessment)
        },
        refusal,
        root: project.root,
        worktree: project.worktree,
        bundled_pictures,
    })
}

/// CI systems hand out their artifacts in a zip archive.
fn zipped(path: &Path) -> Error {
    let folder = path.parent().filter(|it| !it.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let (name, folder) = (path.to_string_lossy(), folder.to_string_lossy());
    let unzip = text::command_line(&["unzip", &name, "-d", &folder]);
    let hint = format!("unpack it, and name the bundle inside: {unzip}");
    ErrorCode::Untrusted.error(format!("{name} is not unpacked"), hint)
}
