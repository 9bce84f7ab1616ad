//! Runs a gate's commands and judges them.

mod console;
mod environment;
mod excerpt;
#[cfg(any(test, fuzzing))]
pub mod fuzz;
mod judge;
mod junit;
mod log;
mod names;
mod runners;
mod shell;
mod tally;
#[cfg(test)]
mod tests;

use std::path::Path;

use self::{
    console::Console,
    judge::{Facts, Rejection},
    junit::{Reports, Watch},
    log::Log,
    names::{Budget, Outcome},
    shell::Shell,
    tally::Tally,
};
use super::Context;
use crate::{
    config::Gate,
    model::{Observation, Produced, Result, role, text},
    process::Ending,
    redact::Redactor,
};

const LONGEST_DETAIL: usize = 600;

/// Blocks until the gate has ended. Its artifacts go into the existing, empty folder `artifacts`.
pub fn run(gate: &Gate, context: &Context, artifacts: &Path) -> Result<Observation> {
    let redactor = context.redactor.with_variables(gate.env.0.clone());
    let path = artifacts.join(format!("{}.log", text::file_stem(&gate.name)));
    let mut log = Log::create(&path, &redactor, context.echo.clone())?;
    let facts = match Shell::prepare(gate, context) {
        Ok(shell) => execute(gate, context, &shell, &mut log),
        Err(rejection) => Ok(Err(rejection)),
    };
    log.finish()?;

    let mut observation = Observation::pass();
    match facts? {
        Ok(facts) => observe(gate, facts, &path, &redactor, &mut observation),
        Err(rejection) => {
            observation.details.excerpt = excerpt::of_log(&path, &Tally::default());
            reject(&mut observation, &rejection, &redactor);
        }
    }
    observation.artifacts.push(Produced { role: role::LOG, path });
    Ok(observation)
}

/// The inner error is a gate that was not ready to run.
fn execute<'a>(
    gate: &'a Gate,
    context: &Context,
    shell: &Shell,
    log: &mut Log,
) -> Result<Result<Facts<'a>, Rejection>> {
    let mut run = |command: &str, read: &mut dyn FnMut(&[u8])| {
        if gate.precondition.len() + gate.run.len() > 1 {
            log.announce(command);
        }
        shell.run(command, &mut |output| {
            read(output);
            log.push(output);
        })
    };
    for command in gate.precondition.iter() {
        let ending = run(command, &mut |_| {})?;
        if ending != Ending::Exited(0) {
            return Ok(Err(judge::unmet_precondition(command, &ending)));
        }
    }

    let watch = Watch::begin(gate, &context.root);
    let budget = Budget::default();
    let mut facts = Facts::default();
    for command in gate.run.iter() {
        let mut console = Console::new(command, &budget);
        let ending = run(command, &mut |output| console.push(output))?;
        facts.add(command, ending, console.finish());
        if !facts.exited_zero() {
            break;
        }
    }
    if let Some(watch) = watch {
        facts.count_from(watch.read(&context.interrupt)?);
    }
    Ok(Ok(facts))
}

fn observe(gate: &Gate, facts: Facts, log: &Path, redactor: &Redactor, into: &mut Observation) {
    into.exit_code = if let Ending::Exited(code) = facts.ending { Some(code) } else { None };
    let rejection = judge::rejection(gate, &facts, || excerpt::last_words(log));
    if rejection.is_some() {
        let reported = facts.reports.as_ref().map_or(&[][..], |reports| &reports.failures);
        into.details.excerpt = excerpt::of_reports(reported, redactor)
            .or_else(|| excerpt::of_log(log, &facts.console));
    }

    let tally = facts.reports.map_or(facts.console, |Reports { tally, .. }| tally);
    into.tests = tally.counts();
    into.details.hint = tally.uncounted.or(tally.advice).map(str::to_owned);
    for (runner, version) in tally.runners {
        into.tools.insert(runner.to_owned(), version.unwrap_or_else(|| "unknown".to_owned()));
    }
    let named = tally.names.of(Outcome::Passed).len() as u64;
    let names = &mut into.details.names;
    *names = tally.names.into_masked(redactor);
    names.all_passed_named = into.tests.is_some_and(|tests| named >= tests.passed);
    names.failures_outside_tests =
        tally.failures_outside_tests.min(into.tests.map_or(0, |tests| tests.failed));
    if let Some(rejection) = rejection {
        reject(into, &rejection, redactor);
    }
}

fn reject(observation: &mut Observation, rejection: &Rejection, redactor: &Redactor) {
    let line = |line: &str| {
        text::one_line(&text::shorten(&redactor.text(line), LONGEST_DETAIL)).into_owned()
    };
    let Rejection { status, reason, detail, hint } = rejection;
    observation.reject(*status, reason, line(detail), line(hint));
}
