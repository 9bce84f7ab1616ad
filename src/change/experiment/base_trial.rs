//! Runs a gate on the base, to see whether the tests of a quarantine fail there too.

use std::path::Path;

use itertools::Itertools;

use super::{bench::Trial, controls::Controls, mixture, protocol::Conclusion};
use crate::{
    change::{
        diff::Diff,
        quarantine::QuarantineClaim,
        roles::{Parts, is_code},
    },
    config::Gate,
    model::{ExperimentResult, Result},
    rules::{
        base_runs::{OnBase, on_base},
        suite::Suite,
    },
    run::Step,
    worktree::{self, Objects, Replacement},
};

/// A failure in one kind of copy gets this many runs past its tries, to be confirmed.
const CONFIRMING_RUNS: usize = 3;

pub struct BaseShowing {
    /// Each entry of the claim has one, in its order.
    pub tests: Vec<OnBase>,
    /// Every test that was seen failing.
    pub failing: Vec<String>,
    /// Why the runs say nothing, if so.
    pub doubt: Option<String>,
}

/// Also gives a conclusion for each run that is evidence, or else for the last.
pub(super) fn conduct(
    controls: &mut Controls,
    objects: &Objects,
    claim: &QuarantineClaim,
    gate: &Gate,
) -> Result<(BaseShowing, Vec<Conclusion>)> {
    let project = controls.bench.project;
    let gate = &Gate { quarantine: Vec::new(), ..gate.clone() };
    let mut showing = BaseShowing {
        tests: vec![OnBase::NeverFailed; claim.entries.len()],
        failing: Vec::new(),
        doubt: None,
    };
    // A test may read a document too.
    let files = match mixture::from_base(project, objects, &claim.diff, Parts::ALL, |_| true)? {
        Ok(files) => files,
        Err(doubt) => return Ok((BaseShowing { doubt: Some(doubt), ..showing }, Vec::new())),
    };
    let kinds =
        [worktree::ignored_paths(&project.worktree)?, Vec::new()].into_iter().dedup().collect_vec();
    let tests = claim.entries.iter().map(|it| project.full_redactor().text(&it.test)).collect_vec();
    let (mut copies, mut kept, mut count) =
        (vec![Vec::new(); kinds.len()], Vec::<(Trial, usize)>::new(), 0);
    let tries = claim.tries as usize;
    while showing.tests.contains(&OnBase::NeverFailed) && count < tries
        || showing.tests.contains(&OnBase::Unconfirmed) && count < tries + CONFIRMING_RUNS
    {
        let kind = count % kinds.len();
        let trial = controls.bench.run(gate, Step::Base, &files, &kinds[kind])?;
        let measured = &trial.observation.measured;
        let names = if trial.unmet_need.is_none() {
            measured.details.names.clone()
        } else {
            Default::default()
        };
        let is_news = |name: &String| tests.contains(name) && !showing.failing.contains(name);
        let is_evidence = names.failed.iter().any(is_news);
        showing.failing =
            showing.failing.into_iter().chain(names.failed.clone()).unique().collect();
        copies[kind]
            .push(Suite { counts: measured.tests.filter(|_| trial.unmet_need.is_none()), names });
        showing.tests = tests.iter().map(|test| on_base(test, &copies)).collect();
        count += 1;
        if is_evidence || kept.is_empty() && count == tries {
            kept.push((trial, kind));
        }
    }

    let (last, kind) = kept.last().expect("the last try is kept");
    if showing.failing.is_empty() && last.observation.outcome.cause().is_some() {
        showing.doubt = Some(format!("it names no failing test there: {}", last.ending()));
    } else if showing.tests.iter().any(|it| *it != OnBase::NeverFailed)
        && is_loaded_by_tests(controls, &claim.diff)
        && !runs_own_source(controls, &claim.diff, gate, &files, &kinds[*kind], last)?
    {
        showing.doubt = Some("it gives the same result in a copy whose source is broken on purpose, so it does not run that copy's source".into());
    }
    let conclusion = |(trial, _): (Trial, usize)| {
        let result = match (&showing.doubt, trial.failed_tests().is_empty()) {
            (Some(_), _) => ExperimentResult::Inconclusive,
            (None, true) => ExperimentResult::Passes,
            (None, false) => ExperimentResult::Fails,
        };
        Conclusion {
            result,
            trial: Some(trial),
            control: None,
            doubt: showing.doubt.clone(),
            suspects: Vec::new(),
        }
    };
    let conclusions = kept.into_iter().map(conclusion).collect();
    Ok((showing, conclusions))
}

/// Whether a test names a changed source file. If none does, breaking the source would show nothing.
fn is_loaded_by_tests(controls: &Controls, diff: &Diff) -> bool {
    let changed =
        diff.files.iter().filter(|it| it.parts.source && it.before.is_some() && is_code(&it.name));
    let stems = changed.filter_map(|it| Path::new(&it.name).file_stem()?.to_str()).collect_vec();
    !controls.bench.named_by_tests(&diff.roles, stems).is_empty()
}

/// A gate that reached back into the checkout would show the change's failure as the base's.
fn runs_own_source(
    controls: &mut Controls,
    diff: &Diff,
    gate: &Gate,
    of_base: &[Replacement],
    ignored: &[Vec<u8>],
    whole: &Trial,
) -> Result<bool> {
    for mut files in controls.ways_to_break(diff) {
        let unbroken =
            of_base.iter().filter(|it| files.iter().all(|broken| broken.path != it.path));
        files.extend(unbroken.cloned().collect_vec());
        let broken = controls.bench.run(gate, Step::Broken, &files, ignored)?;
        if broken.observation.measured.tests != whole.observation.measured.tests {
            return Ok(true);
        }
    }
    Ok(false)
}
