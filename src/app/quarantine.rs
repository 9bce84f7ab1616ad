//! Writes quarantine entries for tests that fail without the present change.

use std::time::Duration;

use itertools::Itertools;
use serde::Serialize;

use super::{flaky, runtime, session::Session};
use crate::{
    change::{
        QuarantineClaim,
        experiment::{BaseShowing, Laboratory},
    },
    config::{self, Check},
    evidence::{
        self, Ledger, done,
        receipt::{QuarantineEvidence, ReceiptEntry},
    },
    model::{
        Action, CONFIG_FILE, CommitId, Day, EVIDENCE_DIR, Error, ErrorCode, IoContext, Next,
        QuarantineEntry, ReceiptId, Result, text,
    },
    project::{Project, Selection, require_check},
    rules::base_runs::OnBase,
    run::RunOptions,
    sys::{fs, process::Interrupt},
    worktree::{Objects, ancestry},
};

const SECONDS_A_DAY: u64 = 24 * 3600;
const NAMED: usize = 5;

pub struct QuarantineRequest {
    pub gate: String,
    pub tests: Vec<String>,
    pub reason: String,
    pub span: Duration,
    pub tries: u32,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct QuarantineReply {
    pub check: String,
    pub base: CommitId,
    /// These are now in `harness.toml`.
    pub entries: Vec<QuarantinedTest>,
    pub next: Next,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct QuarantinedTest {
    #[serde(flatten)]
    pub entry: QuarantineEntry,
    /// Whether it was also seen passing there.
    pub is_flaky: bool,
    /// The run in which it failed.
    pub receipt: ReceiptId,
}

pub fn quarantine(session: &Session, request: QuarantineRequest) -> Result<QuarantineReply> {
    let project = session.project()?;
    let gate = &request.gate;
    if !matches!(require_check(&project.config, gate)?, Check::Gate(_)) {
        let hint = "only a gate's tests can be quarantined; for one bad run, use: harness excuse";
        return Err(ErrorCode::NotAGate.error(format!("\"{gate}\" is not a gate"), hint));
    }
    let (until, reason) = (last_day(request.span)?, project.masked(&request.reason));
    let entry = |test: &String| QuarantineEntry {
        test: project.masked(test.trim()),
        reason: reason.clone(),
        until,
    };
    let entries = request.tests.iter().map(entry).unique_by(|it| it.test.clone()).collect_vec();
    // A config that can't take the entries is found out before anything runs.
    let edited = config::with_quarantine(&config::read(&project.root)?, gate, &entries)?;
    config::Config::parse(&edited)?;

    let (base, evidence) = runtime::block_on(async |interrupt| {
        tokio::task::block_in_place(|| {
            gather_evidence(session, &project, &request, &entries, interrupt)
        })
    })?;
    project.require_same_config()?;
    let path = project.root.join(CONFIG_FILE);
    // A config that is a link stays one.
    let path = path.canonicalize().at("write", &path)?;
    fs::write_atomic_through(&project.root.join(EVIDENCE_DIR), &path, &edited)?;
    let written = |(entry, it): (_, QuarantineEvidence)| QuarantinedTest {
        entry,
        is_flaky: it.is_flaky,
        receipt: it.cites,
    };
    let entries = entries.into_iter().zip(evidence).map(written).collect();
    Ok(QuarantineReply {
        check: request.gate,
        base,
        entries,
        next: Next::verify(Action::Verify, &[]),
    })
}

fn last_day(span: Duration) -> Result<Day> {
    let days =
        Duration::from_secs(span.as_secs().div_ceil(SECONDS_A_DAY).saturating_mul(SECONDS_A_DAY));
    let too_long =
        |_| ErrorCode::Usage.error("--for is too long", "give a time such as: --for 30d");
    evidence::today().checked_add(days).map_err(too_long)
}

/// Gives the base, and the signed evidence of each entry.
fn gather_evidence(
    session: &Session,
    project: &Project,
    request: &QuarantineRequest,
    entries: &[QuarantineEntry],
    interrupt: &Interrupt,
) -> Result<(CommitId, Vec<QuarantineEvidence>)> {
    evidence::create_folder(&project.root)?;
    let (all, snapshot, ledger) =
        (Selection::default().checks(project)?, project.scan()?, project.state.ledger()?);
    ledger.ensure_undamaged()?;
    let mut claim = QuarantineClaim::new(project, &snapshot, &ledger, &request.gate)?;
    claim.tries = request.tries;
    let flakes = accepted_flakes(project, &ledger, &claim)?;

    let mut laboratory = Laboratory::open(
        project,
        &all,
        &snapshot,
        &RunOptions::default(),
        &session.listener,
        interrupt,
    )?;
    for entry in entries {
        match flakes.iter().find(|flake| flake.test.as_ref() == Some(&entry.test)) {
            Some(flake) => {
                let evidence = claim.evidence(entry, true, flake.receipt.clone());
                laboratory.recorder.append(ReceiptEntry::Quarantine(evidence))?;
            }
            None => claim.entries.push(entry.clone()),
        }
    }
    let showing = (!claim.entries.is_empty()).then(|| laboratory.try_claim(&claim)).transpose()?;
    let ledger = laboratory.close();
    if let Some(refusal) = showing.and_then(|showing| refusal(&claim, &showing)) {
        return Err(refusal);
    }
    let signed = entries.iter().filter_map(|it| ledger.quarantine_evidence(&claim.gate, &it.test));
    Ok((claim.base[0].clone(), signed.cloned().collect()))
}

/// Gives the gate's tests that both passed and failed on the files of an accepted commit.
fn accepted_flakes(
    project: &Project,
    ledger: &Ledger,
    claim: &QuarantineClaim,
) -> Result<Vec<flaky::Flake>> {
    let Some(objects) = Objects::of(&project.worktree) else { return Ok(Vec::new()) };
    let records =
        done::list(&project.root)?.into_iter().filter_map(|it| done::read(&project.root, &it).ok());
    let records = records.map(|it| (it.predicate.content, it.predicate.commit)).collect_vec();
    let mut flakes = Vec::new();
    for (_, runs) in
        flaky::by_content(ledger)?.into_iter().filter(|((check, _), _)| *check == claim.gate)
    {
        let found = flaky::on_one_content(&project.root, &runs)?;
        let starts = runs.iter().map(|(.., run)| &run.start).take_while(|_| !found.is_empty());
        let commits = starts.flat_map(|start| {
            let of_records = records.iter().filter(|(content, _)| *content == start.tree);
            of_records.map(|(_, commit)| commit).chain(start.head.iter().filter(|_| !start.dirty))
        });
        let commits = commits.unique().cloned().collect_vec();
        for tip in &claim.base {
            if !ancestry::ancestors_among(&objects, tip, &commits)?.is_empty() {
                flakes.extend(found);
                break;
            }
        }
    }
    Ok(flakes)
}

fn refusal(claim: &QuarantineClaim, showing: &BaseShowing) -> Option<Error> {
    let (gate, base) = (&claim.gate, text::abbreviate(&claim.base[0], 7));
    if let Some(doubt) = &showing.doubt {
        let message = format!("gate \"{gate}\" shows nothing at base {base}, as {doubt}");
        let hint = "only a named test that fails there can be quarantined. See that run with: harness log -n 1";
        return Some(ErrorCode::PassesOnBase.error(message, hint));
    }
    let seen = claim.entries.iter().zip(&showing.tests);
    let unproven = seen.filter(|(_, seen)| !matches!(seen, OnBase::Fails | OnBase::Flaky));
    let tests = unproven.map(|(entry, _)| &entry.test).collect_vec();
    tests.first()?;
    let others = showing.failing.iter().filter(|name| !tests.contains(name)).collect_vec();
    let mut message = format!(
        "not seen failing at base {base}, in {}: {}",
        text::plural(claim.tries.into(), "run"),
        text::join_truncated(&tests, NAMED)
    );
    if !others.is_empty() {
        message += &format!(". What fails there: {}", text::join_truncated(&others, NAMED));
    }
    let hint = format!(
        "a failure that this change brought must be fixed. Check the name too, and if the test fails only now and then, add: --tries {}",
        claim.tries.saturating_mul(4).max(10)
    );
    Some(ErrorCode::PassesOnBase.error(message, hint))
}
