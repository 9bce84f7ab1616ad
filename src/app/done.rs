//! Binds a stable verdict to a commit, and signs that a task is done.

use serde::Serialize;

use super::{
    done_record::{describe, write_once},
    known_failures::{RunCounts, known_failures},
    session::Session,
    unseen,
    verdict::{FindingReply, VerdictReply},
};
use crate::{
    change::{self, Assessed},
    evidence::done::DoneRecord,
    model::{
        Action, Assessment, CommitId, Error, ErrorCode, FindingId, Invocation, Next, Notice,
        Result, Verdict, Waiver, text,
    },
    project::{Project, Selection},
    rules::{
        assess::{Facts, assess},
        done::{DoneRefusal, admit},
    },
    setup::ignored_records,
    sys::sandbox::{self, Sandbox},
    worktree::{self, Snapshot},
};

const MAX_TASK_CHARS: usize = 200;

pub struct DoneTerms {
    pub revision: String,
    pub waive: Vec<String>,
    /// One reason serves all ids. Otherwise they pair up in order.
    pub reasons: Vec<String>,
    pub base: Option<String>,
}

pub struct DoneSubject<'a> {
    pub task: &'a str,
    pub feature: Option<&'a str>,
    /// It asks for this again, without the terms.
    pub command: Invocation,
    /// A feature's contract may demand more passes than the config.
    pub stable_passes: Option<u32>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct DoneReply {
    #[serde(flatten)]
    pub verdict: VerdictReply,
    /// A refusal has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub record: Option<RecordRef>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct RecordRef {
    pub task: String,
    pub feature: Option<String>,
    pub commit: CommitId,
    pub path: String,
}

impl DoneTerms {
    pub fn validate(&self) -> Result<()> {
        if self.waive.len() == self.reasons.len()
            || self.reasons.len() == 1 && !self.waive.is_empty()
        {
            return Ok(());
        }
        let message = "each --waive needs a --reason, and each --reason a --waive";
        Err(ErrorCode::Usage.error(message, "write: --waive ID --reason 'why this is right'"))
    }

    fn reason_for(&self, id: &FindingId) -> Option<&String> {
        self.waive.iter().zip(self.reasons.iter().cycle()).find(|it| **it.0 == **id).map(|it| it.1)
    }
}

/// The inner error comes with the verdict that it is about.
pub fn sign(
    session: &Session,
    project: &Project,
    subject: &DoneSubject,
    terms: &DoneTerms,
) -> Result<(DoneReply, Result<DoneRecord>)> {
    let selection = Selection {
        stable: subject.stable_passes,
        base: terms.base.clone(),
        ..Selection::default()
    };
    let mut assessed = change::status(project, &selection)?;
    keep_earlier_notices(&mut assessed, subject);
    let is_found = |id: &&String| assessed.facts.findings.iter().any(|it| *it.id() == **id);
    let unused = terms.waive.iter().filter(|id| !is_found(id));
    let mut warnings: Vec<String> =
        unused.map(|id| format!("--waive {id} matches no finding, so it waives nothing")).collect();
    let mut verdict = VerdictReply::new(session, assessed.assessment.clone());
    // A plain `verify` stops at the project's number, and would not meet the contract's.
    if let (Some(passes), Action::Verify) = (subject.stable_passes, verdict.next.action) {
        verdict.next.argv.extend(["--stable".to_owned(), passes.to_string()]);
    }
    let signed = require_task_name(subject.task).and_then(|()| {
        let commit = project.worktree.repository.resolve_commit(&terms.revision)?;
        if commit.is_some()
            && assessed.assessment.verdict == Verdict::Stable
            && let Some(refusal) = unseen::refusal(project, &assessed.snapshot)?
        {
            (verdict.changed, verdict.next) = (refusal.paths, refusal.next);
            return Err(refusal.error);
        }
        let compare = |it| {
            worktree::uncommitted(&project.worktree, &assessed.snapshot, &it)
                .map(|paths| (it, paths))
        };
        let is_waived = |id: &FindingId| terms.reason_for(id).is_some();
        let commit = admit(&assessed.assessment, commit.map(compare).transpose()?, is_waived)
            .map_err(|refusal| {
                let checkout = (project, &assessed.snapshot);
                refuse(session, refusal, subject, terms, checkout, &mut verdict)
            })?;
        let waiver = |found: &FindingReply| {
            let reason = project.full_redactor().text(terms.reason_for(&found.id)?);
            Some(Waiver { id: found.id.clone(), message: found.message.clone(), reason })
        };
        let granted: Vec<Waiver> = verdict.findings.iter().filter_map(waiver).collect();
        // The claim is about the facts as they stand once the record has waived the findings.
        let waivers = [&assessed.facts.waivers[..], &granted].concat();
        verdict = VerdictReply::new(
            session,
            assess(Facts { findings: vec![], waivers, ..assessed.facts.clone() }),
        );
        write_once(
            project,
            describe(
                project,
                &assessed,
                (subject.task, subject.feature),
                commit,
                granted,
                &verdict,
            )?,
        )
    });
    verdict.known_failures = known_failures(project, &verdict.assessment, &RunCounts::default());
    let ignored = signed.as_ref().ok().and_then(|_| ignored_records::find(&project.root));
    warnings.extend(ignored.map(|(cause, hint)| format!("{cause}; {hint}")));
    verdict.is_refused = signed.is_err();
    let record = signed.as_ref().ok().map(|record| {
        let DoneRecord { task, feature, commit, .. } = record.clone();
        RecordRef { task, feature, commit, path: record.path() }
    });
    Ok((DoneReply { verdict, record, warnings }, signed))
}

/// A task that is signed again, as after a merge, still has the notices of its first record.
fn keep_earlier_notices(assessed: &mut Assessed, subject: &DoneSubject) {
    let is_own =
        |it: &&DoneRecord| it.task == subject.task && it.feature.as_deref() == subject.feature;
    let earlier = assessed.base_records.iter().filter(is_own).filter_map(|it| it.review.as_ref());
    let notices = &mut assessed.facts.review.notices;
    for notice in earlier.take(1).flat_map(|review| &review.notices) {
        if notices.iter().all(|it| it.id() != notice.id) {
            notices.push(Notice::Stored(notice.clone()));
        }
    }
    assessed.assessment.review = assessed.facts.review.clone();
}

fn require_task_name(task: &str) -> Result<()> {
    if task.trim().is_empty()
        || task.chars().count() > MAX_TASK_CHARS
        || task.contains(char::is_control)
    {
        let message = format!("a task's name must be one line of 1 to {MAX_TASK_CHARS} characters");
        return Err(ErrorCode::Usage.error(message, "write it like: harness task-done TASK-1"));
    }
    Ok(())
}

/// Also points the reply's `next` at the way past the refusal.
fn refuse(
    session: &Session,
    refusal: DoneRefusal,
    subject: &DoneSubject,
    terms: &DoneTerms,
    (project, snapshot): (&Project, &Snapshot),
    reply: &mut VerdictReply,
) -> Error {
    let Assessment { verdict, head, dirty, .. } = &reply.assessment;
    match refusal {
        DoneRefusal::BadCommit => {
            reply.next = Next::new(Action::Commit, &["git", "log", "--oneline"]);
            let hint = match head {
                Some(_) => "leave out --sha to use HEAD, or give an id from: git log --oneline",
                None => &worktree::way_to_first_commit(&project.worktree.repository),
            };
            let named = text::shorten(&terms.revision, 80);
            ErrorCode::BadCommit
                .error(format!("\"{named}\" names no commit in this repository"), hint)
        }
        DoneRefusal::NotVerified => {
            let message = format!("the verdict is {verdict}, and only stable work is done");
            let step =
                if reply.next.action == Action::Fix { "fix the cause, then run" } else { "run" };
            let hint = format!("{step}: {}", text::command_line(&reply.next.argv));
            ErrorCode::NotVerified.error(message, hint)
        }
        DoneRefusal::Uncommitted(commit, paths) => {
            let (commit, named) = (text::abbreviate(&commit, 7), text::join_truncated(&paths, 10));
            let message = format!(
                "commit {commit} does not hold the verified content: it differs in {named}"
            );
            let (next, hint) = way_to_commit(project, snapshot, &paths);
            (reply.changed, reply.next) = (paths, next);
            let hint = if *dirty { &hint } else { "HEAD holds it, so leave out --sha" };
            ErrorCode::Uncommitted.error(message, hint)
        }
        DoneRefusal::Unproved => {
            let lacking = Vec::from_iter(
                reply
                    .assessment
                    .unproved
                    .iter()
                    .map(|(kind, gate)| format!("{kind} of \"{gate}\"")),
            );
            let message = format!(
                "[proof] demands what has not run on this change: {}",
                text::join_truncated(&lacking, 10)
            );
            ErrorCode::Unproved
                .error(message, format!("run: {}", text::command_line(&reply.next.argv)))
        }
        DoneRefusal::Weakened(open) => {
            let again = (subject.command.clone())
                .options("--sha", Some(&terms.revision).filter(|it| *it != "HEAD"))
                .options("--base", &terms.base)
                .options("--waive", reply.findings.iter().map(|finding| &*finding.id));
            reply.next = Next::invoke(Action::RestoreOrWaive, again.option("--reason", "REASON"));
            let open =
                open.iter().map(|it| format!("{} [{}]", session.wording.finding(it), it.id()));
            let open = text::join_truncated(&Vec::from_iter(open), 10);
            let command = text::command_line(&reply.next.argv);
            let hint = format!("restore what was lost, or, if it is intended: {command}");
            ErrorCode::Weakened.error(format!("the checks demand less than before: {open}"), hint)
        }
    }
}

/// Gives the command that stages these paths, and the hint that goes with it.
pub(super) fn way_to_commit(
    project: &Project,
    snapshot: &Snapshot,
    paths: &[String],
) -> (Next, String) {
    let mut next = Next::new(Action::Commit, &["git", "add", "-A"]);
    if snapshot.has_placeholders && !paths.is_empty() {
        let root = project.root.to_string_lossy();
        next = Next::new(Action::Commit, &["git", "-C", &root, "--literal-pathspecs", "add", "--"]);
        next.argv.extend_from_slice(paths);
    }
    if snapshot.head.branch.is_none() && snapshot.head.commit.is_none() {
        return (next, worktree::way_to_first_commit(&project.worktree.repository));
    }
    let staging = text::command_line(&next.argv);
    let mut hint = format!(
        "commit all of it ({staging}, git commit), then try again; the evidence stays valid"
    );
    if project.worktree.repository.wrongly_ignores_case() {
        hint += ". If git does not add a file, run: git config core.ignorecase false";
    }
    if let Some(Sandbox { name, cure, .. }) = Sandbox::around(&project.root)
        && sandbox::denies_commits(&project.root)
    {
        hint += &format!(". {name} keeps .git read-only, so git fails in here: {cure}");
    }
    (next, hint)
}
