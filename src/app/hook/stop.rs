//! Gathers what is known when an agent wants to stop, and asks the rules in each project.

use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::{
    payload::Payload,
    record::TurnRecord,
    transcript::Bookmark,
    whereabouts::{Checkout, Whereabouts},
};
use crate::{
    app::{check_claim::check_in, session::Session, verdict::VerdictReply},
    change::{self, Assessed},
    model::{Assessment, Result},
    project::Project,
    rules::{
        authorship::Activity,
        claims::{self, CheckedClaim, ClaimResult, Evidence},
        turn::{Stop, TurnEnd},
    },
    worktree,
};

pub struct StopReply {
    pub end: TurnEnd,
    pub verdict: VerdictReply,
    pub wrong_claims: Vec<CheckedClaim>,
    /// The project's root, unless a plain `harness verify` finds it from where the agent stands.
    pub elsewhere: Option<PathBuf>,
}

/// One project, as the agent leaves it.
struct Visit<'a> {
    checkout: &'a Checkout,
    root: &'a Path,
    record: TurnRecord,
    assessment: Assessment,
    /// The turn changed files that are this project's to check.
    is_touched: bool,
    claims: Vec<CheckedClaim>,
}

/// Gives each project's answer. An error lets the turn end, unverified.
pub fn stop(session: &Session, payload: &Payload) -> Vec<Result<StopReply>> {
    if payload.needs_no_answer() {
        return Vec::new();
    }
    let mut whereabouts = Whereabouts::recall(session, payload);
    let checkouts = match payload.subagent() {
        Some(_) => whereabouts.visited(),
        None => whereabouts.visited_and_new(),
    };
    let roots = checkouts.iter().flat_map(|it| it.roots.iter().map(move |root| (it, root)));
    let (visits, errors): (Vec<Visit>, Vec<_>) = roots
        .filter(|(it, root)| !(it.is_unvisited && TurnRecord::has_other_session(root, payload)))
        .map(|(checkout, root)| visit(session, payload, checkout, root))
        .partition_result();
    for visit in visits.iter().filter(|it| it.checkout.is_unvisited && it.is_touched) {
        whereabouts.follow(&visit.checkout.top);
    }
    if !visits.is_empty() {
        whereabouts.save(session, payload);
    }
    let bookmark = visits.iter().find_map(|visit| visit.record.bookmark(payload));
    let wrong_claims = wrong_claims(&visits);
    let answers = visits.into_iter().zip(wrong_claims);
    let answers =
        answers.map(|(visit, wrong)| answer(session, payload, visit, wrong, bookmark.as_ref()));
    answers.chain(errors.into_iter().map(Err)).collect()
}

fn visit<'a>(
    session: &Session,
    payload: &Payload,
    checkout: &'a Checkout,
    root: &'a Path,
) -> Result<Visit<'a>> {
    // It is read first, so that two copies of the hook that run side by side count one block.
    let record = TurnRecord::read(root, payload);
    let project = session.project_in(root.to_path_buf())?;
    let assessed = change::status_for_hook(&project)?;
    let stop = Stop { has_new_commits: checkout.has_new_commits, ..Stop::default() };
    let is_touched = record.turn.has_changed(&assessed.assessment, stop)
        && (checkout.roots.len() == 1 || owns_a_change(&project, &assessed, &record, checkout)?);
    let mut claims =
        check_in(session, &project, record.last_message(payload), &assessed.assessment);
    // An agent can do nothing about a claim that no check bears on.
    claims.retain(|claim| !matches!(claim.evidence, Evidence::NoCheck));
    if payload.whole_response().is_some() {
        // Remarks on the way stand in it too, and only the last word on each subject counts.
        claims = claims.into_iter().rev().unique_by(|it| (it.subject, it.checks.clone())).collect();
    }
    Ok(Visit { checkout, root, record, assessment: assessed.assessment, is_touched, claims })
}

/// A file in no project's folder may matter to each of them.
fn owns_a_change(
    project: &Project,
    Assessed { snapshot, assessment, .. }: &Assessed,
    record: &TurnRecord,
    checkout: &Checkout,
) -> Result<bool> {
    let everything = project.worktree.everything();
    let since = match (&record.turn.began_on, &assessment.head) {
        (Some(content), _) => {
            worktree::changed_since(&project.worktree, content, snapshot, &everything)
        }
        (None, Some(head)) if !checkout.has_new_commits => {
            [worktree::uncommitted(&project.worktree, snapshot, head)?, assessment.changed.clone()]
                .concat()
        }
        _ => Vec::new(),
    };
    worktree::remember(&project.worktree, snapshot);
    let is_a_neighbours = |path: &String| {
        let below = path.trim_start_matches("../");
        let above = project.root.ancestors().nth((path.len() - below.len()) / 3);
        let file = above.unwrap_or(&checkout.top).join(below);
        !file.starts_with(&project.root) && checkout.roots.iter().any(|it| file.starts_with(it))
    };
    Ok(since.is_empty() || !since.iter().all(is_a_neighbours))
}

/// A message is about the projects that the turn touched, and a claim need hold for only one.
fn wrong_claims(visits: &[Visit]) -> Vec<Vec<CheckedClaim>> {
    let any_touched = visits.iter().any(|visit| visit.is_touched);
    let claims = |visit: &'_ Visit| -> Vec<CheckedClaim> {
        if visit.is_touched == any_touched { visit.claims.clone() } else { Vec::new() }
    };
    let all = visits.iter().flat_map(claims);
    let held = Vec::from_iter(all.filter(|it| it.result == ClaimResult::Supported));
    let is_wrong = |claim: &CheckedClaim| {
        !held.iter().any(|it| it.text == claim.text && it.subject == claim.subject)
    };
    visits.iter().map(|visit| claims(visit).into_iter().filter(is_wrong).collect()).collect()
}

fn answer(
    session: &Session,
    payload: &Payload,
    Visit { checkout, root, mut record, assessment, is_touched, .. }: Visit,
    wrong_claims: Vec<CheckedClaim>,
    bookmark: Option<&Bookmark>,
) -> Result<StopReply> {
    let message = record.last_message(payload);
    let is_others_work = || {
        let activity = bookmark.map(|it| it.activity(&checkout.top, Some(message)));
        let (activity, content) = (activity.unwrap_or(Activity::Unknown), &assessment.content);
        record.is_others_work(activity, (root, &checkout.top), content, payload)
    };
    let stop = Stop {
        is_repeat: payload.is_repeat(),
        awaits_subagent: payload.awaits_subagent(),
        has_new_commits: checkout.has_new_commits,
        is_others_work: is_touched && is_others_work(),
        admits_failure: claims::admits_failure(message),
        has_wrong_claims: !wrong_claims.is_empty(),
    };
    let is_twin = record.blocked_stop.take().is_some_and(|id| payload.stop_id() == Some(id));
    let mut end = TurnEnd::Blocked;
    if !is_twin {
        let mut turn = record.turn.clone();
        if !is_touched {
            turn.began_on = Some(assessment.content.clone());
        }
        (end, turn) = turn.end(&assessment, stop);
        record = record.after(end, turn, payload);
    }
    // Blocks that can't be counted would never end.
    record
        .save(root, payload)
        .or_else(|error| if end.sends_back() { Err(error) } else { Ok(()) })?;
    let elsewhere = (!payload.stands_in(root)).then(|| root.to_path_buf());
    Ok(StopReply { end, verdict: VerdictReply::new(session, assessment), wrong_claims, elsewhere })
}
