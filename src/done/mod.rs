//! Binds a stable verdict to a commit, and signs that a task is done.

mod waive;

pub use waive::pair_waivers;

use crate::{
    evidence::{
        self,
        done::{self, DoneCheck, DoneRecord},
    },
    model::{Error, Next, Result, Status, Verdict, Waiver, text},
    verdict,
    verify::{Judged, Project},
};

const MAX_TASK_CHARS: usize = 200;

pub struct Request<'a> {
    pub task: &'a str,
    pub feature: Option<&'a str>,
    /// The words that ask for this again, without the flags below.
    pub command: &'a [&'a str],
    pub revision: &'a str,
    /// Finding ids, each with its reason.
    pub waive: &'a [(String, String)],
}

/// Signs a record and adds its waivers to the assessment, or refuses and sets its next step.
/// Asking again for the same task, commit and content returns the record that is there.
pub fn sign(project: &Project, judged: &mut Judged, request: &Request) -> Result<DoneRecord> {
    require_task_name(request.task)?;
    let commit = bind(project, judged, request.revision)?;
    let waivers = waive::grant(project, &mut judged.assessment, request)?;
    let paths = done::list(&project.root)?;
    let newest = paths
        .first()
        .and_then(|path| done::read(&project.root, path).ok())
        .map(|signed| signed.predicate);
    let is_repeat = |record: &DoneRecord| {
        (&*record.task, record.feature.as_deref(), &record.commit, &record.content)
            == (request.task, request.feature, &commit, &judged.snapshot.content)
    };
    if let Some(record) = newest.filter(|record| waivers.is_empty() && is_repeat(record)) {
        return Ok(record);
    }
    judged.assessment.findings.clear();
    judged.assessment.waivers.extend(waivers.iter().cloned());
    verdict::conclude(&mut judged.assessment);
    let latest =
        paths.first().and_then(|path| done::order_in(path)).unwrap_or(0).max(judged.ledger.order());
    let record = describe(project, judged, request, commit, waivers, evidence::order_after(latest));
    record.write(&project.root, &project.keyring.signer()?)?;
    Ok(record)
}

/// The commit's full id, if the verdict is stable and the commit holds the verified content.
pub fn bind(project: &Project, judged: &mut Judged, revision: &str) -> Result<String> {
    let assessment = &mut judged.assessment;
    let Some(commit) = project.worktree.resolve_commit(revision)? else {
        let hint = match assessment.head {
            Some(_) => "leave out --sha to use HEAD, or give an id from: git log --oneline",
            None => "commit the work first: git init, git add -A, git commit",
        };
        assessment.next =
            Next { action: "commit", argv: ["git", "log", "--oneline"].map(String::from).into() };
        return Err(Error::refused(
            "bad-commit",
            format!("\"{}\" names no commit in this repository", text::shorten(revision, 80)),
            hint,
        ));
    };
    if assessment.verdict != Verdict::Stable {
        let hint = format!("run: {}", text::command_line(&assessment.next.argv));
        return Err(Error::refused(
            "not-verified",
            format!("the verdict is {}, and only stable work is done", assessment.verdict),
            hint,
        ));
    }
    let uncommitted = project.worktree.uncommitted(&judged.snapshot, &commit)?;
    if !uncommitted.is_empty() {
        let message = format!(
            "commit {} does not hold the verified content: it differs in {}",
            text::abbreviate(&commit, 7),
            text::some_of(&uncommitted, 10)
        );
        let hint = match assessment.dirty {
            true => {
                "commit all of it (git add -A, git commit), then try again; the evidence stays valid"
            }
            false => "HEAD holds it, so leave out --sha",
        };
        assessment.changed = uncommitted;
        assessment.next =
            Next { action: "commit", argv: ["git", "add", "-A"].map(String::from).into() };
        return Err(Error::refused("uncommitted", message, hint));
    }
    Ok(commit)
}

fn require_task_name(task: &str) -> Result<()> {
    if task.trim().is_empty()
        || task.chars().count() > MAX_TASK_CHARS
        || task.chars().any(char::is_control)
    {
        let message = format!("a task's name must be one line of 1 to {MAX_TASK_CHARS} characters");
        return Err(Error::usage("usage", message, "write it like: harness task-done TASK-1"));
    }
    Ok(())
}

fn describe(
    project: &Project,
    judged: &Judged,
    request: &Request,
    commit: String,
    waivers: Vec<Waiver>,
    order: u64,
) -> DoneRecord {
    let reports = &judged.assessment.checks;
    let checks = reports.iter().map(|check| DoneCheck {
        name: check.name.clone(),
        tests: check.latest.tests,
        skipped: judged
            .passing_run(&check.name)
            .map(|run| run.details.names.skipped.clone())
            .unwrap_or_default(),
        streak: check.streak,
        required: check.required,
    });
    let counted = reports.iter().flat_map(|check| {
        check
            .runs
            .iter()
            .rev()
            .filter(|run| run.status == Status::Pass)
            .take(check.required as usize)
    });
    DoneRecord {
        task: request.task.to_owned(),
        feature: request.feature.map(str::to_owned),
        commit,
        content: judged.snapshot.content.clone(),
        order,
        recorded: evidence::timestamp(),
        harness: env!("CARGO_PKG_VERSION").into(),
        policy: project.policy.clone(),
        config_blobs: project.config_blobs.clone(),
        checks: checks.collect(),
        waivers,
        cites: counted.filter_map(|run| Some(run.receipt.as_ref()?.id.clone())).collect(),
        claim: judged.assessment.claim.clone(),
    }
}
