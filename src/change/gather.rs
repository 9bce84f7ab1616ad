//! Gathers the ledger's facts about one snapshot, and has them assessed.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;

use super::{
    base::NamedRevision, comparison::Present, experiment::Plan, ignored_lists,
    quarantine::QuarantineClaim, unseen, weakening,
};
use crate::{
    config::{Check, Proof},
    evidence::{self, Ledger, VerifiedRun, done::DoneRecord},
    model::{Assessment, CheckKind, Result, RunReport, Status},
    project::{Project, SelectedCheck, Selection},
    rules::assess::{CheckFacts, EvidenceOrigin, Facts, assess, report},
    run::RunsEnded,
    sys,
    worktree::{self, Objects, Snapshot},
};

/// An assessment, with what it was made from.
pub struct Assessed {
    pub assessment: Assessment,
    pub facts: Facts,
    pub snapshot: Snapshot,
    pub ledger: Ledger,
    /// The latest run of each check whose latest run passed.
    pub passing: Vec<VerifiedRun>,
    pub plans: Vec<Plan>,
    /// The quarantine entries that lack evidence.
    pub claims: Vec<QuarantineClaim>,
    /// The records that accept the base, newest first.
    pub base_records: Vec<DoneRecord>,
}

/// What a verdict is asked about, as far as it can be found wrong before anything runs.
pub struct Question<'a> {
    pub all: Vec<SelectedCheck<'a>>,
    named: Option<NamedRevision>,
    proof: Option<Proof>,
}

impl<'a> Question<'a> {
    pub fn new(project: &'a Project, selection: &Selection) -> Result<Self> {
        let named =
            selection.base.as_ref().map(|it| NamedRevision::resolve(project, it)).transpose()?;
        let proof = project.config.proof.clone().or(selection.proves.then(Proof::default));
        Ok(Self { all: selection.checks(project)?, named, proof })
    }
}

/// Gives the verdict on the present content. It runs nothing, never waits and makes no key.
pub fn status(project: &Project, selection: &Selection) -> Result<Assessed> {
    let question = Question::new(project, selection)?;
    let assessed = assess_present(project, &question)?;
    question.all.iter().try_for_each(|selected| selected.require_inputs(&assessed.snapshot))?;
    Ok(assessed)
}

/// An error would let the turn end, so a hook leaves bad `inputs` to the `verify` that it asks for.
pub fn status_for_hook(project: &Project) -> Result<Assessed> {
    assess_present(project, &Question::new(project, &Selection::default())?)
}

fn assess_present(project: &Project, question: &Question) -> Result<Assessed> {
    // The folder is only for the caches, so a checkout that can't be written to is no error.
    let _ = evidence::create_folder(&project.root);
    let (snapshot, ledger) = std::thread::scope(|scope| {
        let ledger = scope.spawn(|| project.state.ledger());
        (project.scan(), sys::joined(ledger))
    });
    let (snapshot, ledger, rejected_on) = (snapshot?, ledger?, BTreeMap::new());
    gather(project, question, RunsEnded { snapshot, ledger, rejected_on, note: None })
}

pub fn assess_after_runs(
    project: &Project,
    question: &Question,
    ended: RunsEnded,
) -> Result<Assessed> {
    ignored_lists::forget(project);
    gather(project, question, ended)
}

fn gather(project: &Project, question: &Question, ended: RunsEnded) -> Result<Assessed> {
    let RunsEnded { snapshot, mut ledger, rejected_on, note } = ended;
    let Question { all, named, proof } = question;
    let uncommitted = worktree::differences_from_head(&project.worktree, &snapshot)?;
    let root = project.worktree.repository.root_prefix();
    let (mut checks, mut signers, mut foreign, mut passing) = (vec![], vec![], vec![], vec![]);
    // Checks mostly share their last tree, and comparing it is slow where there are many files.
    let (mut changed, mut compared) = (BTreeSet::new(), BTreeSet::new());
    for selected in all.iter().filter(|it| it.is_wanted || rejected_on.contains_key(it.name)) {
        let SelectedCheck { name, check, declaration, scope, rule, .. } = selected;
        let content = match rejected_on.get(name) {
            Some(content) => content.clone(),
            None => selected.content(&snapshot, &mut ledger)?,
        };
        let state = ledger.check_state(name, &content)?;
        let streak = state.streak(rule);
        let mut verified = ledger.verify_runs(&state, streak.required)?;
        let mut runs = verified.iter().map(VerifiedRun::report).collect_vec();
        let started = state.abandoned.map(|start| start.started);
        if started.is_some() {
            runs.push(RunReport { status: Status::Interrupted, started, ..RunReport::default() });
        }
        match (runs.last().map(|run| run.status), &state.last_tree, verified.last()) {
            (None, Some(tree), _)
                if compared.insert((tree.clone(), check.inputs(), own_pictures(*check))) =>
            {
                changed.extend(worktree::changed_since(&project.worktree, tree, &snapshot, scope));
            }
            (Some(Status::Void), _, Some(run)) => changed.extend(run.details.changed.clone()),
            _ => {}
        }
        // Two projects in one repository share their content, and may share a check's name.
        if let Some(VerifiedRun { link, run, .. }) =
            verified.iter().find(|it| it.run.start.root != root)
        {
            foreign.push(format!(
                "{} was made for the project in ./{}",
                link.path(),
                run.start.root
            ));
        }
        signers.extend(verified.iter().map(|run| ledger.signer_of(&run.link)));
        passing.extend(verified.pop().filter(|latest| latest.run.status == Status::Pass));
        let (declaration, ran_on_other_content) =
            ((*declaration).clone(), state.last_tree.is_some());
        checks.push(CheckFacts { declaration, runs, streak, ran_on_other_content });
    }

    let mut experiments = Vec::new();
    for selected in all.iter().filter(|it| it.is_wanted) {
        let content = selected.content(&snapshot, &mut ledger)?;
        experiments.extend(ledger.experiments(selected.name, &content)?);
    }
    let mut weakened = weakening::of_records(project, &snapshot.content)?;
    if let (Some(objects), Some(head), Some(uncommitted)) =
        (&Objects::of(&project.worktree), &snapshot.head.commit, &uncommitted)
    {
        let gates = passing.iter().filter(|it| it.run.start.check.kind == CheckKind::Gate);
        let suites =
            &gates.map(|it| (it.run.start.check.name.clone(), it.suite(&project.root))).collect();
        let (snapshot, ledger, passing, experiments) =
            (&snapshot, &ledger, &passing[..], &experiments[..]);
        let checks = &checks.iter().map(report).collect_vec();
        let present = Present {
            project,
            objects,
            snapshot,
            head,
            uncommitted,
            ledger,
            all,
            checks,
            passing,
            suites,
            experiments,
        };
        weakened.compare(&present, named.as_ref(), proof.as_ref())?;
    } else if !ledger.history().configs.is_empty() {
        weakened.notes.push(crate::model::Note::NoLocalReference);
    }
    let wanted = all.iter().filter(|it| it.is_wanted).map(|it| it.name.to_owned()).collect_vec();
    let lacking = weakened.plans.iter().filter(|plan| plan.is_due && plan.recorded.is_none());
    let mut unchecked = worktree::absent_parts(&project.worktree, &snapshot);
    // The search walks the checkout, and only a pass needs the caveat.
    if !passing.is_empty() {
        unchecked.extend(unseen::notes(project, &snapshot)?);
    }
    let facts = Facts {
        origin: EvidenceOrigin::Ledger,
        content: snapshot.content.clone(),
        head: snapshot.head.commit.clone(),
        dirty: uncommitted.is_none_or(|files| !files.is_empty()),
        scope: (wanted.len() < all.len()).then_some(wanted),
        checks,
        changed: changed.into_iter().collect(),
        findings: weakened.findings,
        against_base: weakened.against_base,
        waivers: weakened.waivers,
        review: weakened.review,
        unproved: lacking.map(|plan| (plan.kind, plan.gate.clone())).unique().collect(),
        named_base: named.as_ref().map(|it| it.revision.clone()),
        problems: [ledger.problems(), &foreign].concat(),
        signers: signers.into_iter().unique().collect(),
        untrusted_keys: ledger.untrusted_keys.clone(),
        notes: note.into_iter().chain(unchecked).chain(weakened.notes).collect(),
    };
    let (plans, claims, base_records) = (weakened.plans, weakened.claims, weakened.base_records);
    Ok(Assessed {
        assessment: assess(facts.clone()),
        facts,
        snapshot,
        ledger,
        passing,
        plans,
        claims,
        base_records,
    })
}

/// Beside its `inputs`, only the baselines of a page set a check's files apart.
fn own_pictures(check: Check<'_>) -> Option<&str> {
    matches!(check, Check::Page(page) if page.baseline).then(|| check.name())
}
