//! Runs a gate's commands and judges them.

mod console;
mod coverage;
mod daemons;
mod excerpt;
mod facts;
#[cfg(any(test, fuzzing))]
pub mod fuzz;
mod judge;
mod junit;
mod launch;
mod loading;
mod log;
mod names;
mod parsed;
mod quarantine;
mod relay;
mod reports;
mod runners;
mod shell;
#[cfg(test)]
mod tests;
mod unrun_files;

use std::path::Path;

pub(super) use launch::with_variables;
pub(super) use loading::Redirection;
pub use loading::survey;
pub use shell::{Step, makefile, steps};

use self::{
    console::Console,
    daemons::Daemons,
    facts::GateFacts,
    log::GateLog,
    names::{NameBudget, TestOutcome},
    parsed::ParsedTests,
    quarantine::Quarantine,
    shell::Silence,
};
use super::{
    context::Context,
    failure::{Failure, conclude},
};
use crate::{
    config::Gate,
    evidence,
    model::{ArtifactFile, ArtifactRole, Measurements, Observation, Result, text},
    redact::Redactor,
    sys::process::{Ending, Launch, Stopwatch},
};

/// Blocks until the gate has ended. Its artifacts go into the existing, empty folder `artifacts`.
pub fn run(gate: &Gate, context: &Context, artifacts: &Path) -> Result<Observation> {
    let redactor = context.redactor.with_variables(gate.env.0.clone());
    let path = artifacts.join(format!("{}.log", text::file_stem(&gate.name)));
    let mut log = GateLog::create(&path, &redactor, context.echo.clone())?;
    let mut daemons = Daemons::default();
    let facts = execute(gate, context, &redactor, &mut log, &mut daemons);
    daemons.release(context);
    log.finish()?;

    let mut measured = Measurements::default();
    measured.details.left_running = daemons.names(&redactor);
    let result = match facts? {
        Ok(mut facts) => {
            let is_stopped = facts.ending == Ending::Stopped;
            let log_tail = if is_stopped { excerpt::log_tail(&path) } else { String::new() };
            let result = judge::decide(gate, &facts, &log_tail);
            if result.is_err() {
                let reported = facts.reports.as_ref().map_or(&[][..], |it| &it.failures);
                measured.details.excerpt =
                    excerpt::of_reports(reported, &redactor, &facts.excusal.tests)
                        .or_else(|| excerpt::of_log(&path, &facts.console, &facts.excusal.tests));
            }
            if let Some(coverage) = facts.coverage.take() {
                measured.artifacts.push(coverage::store(coverage, &redactor, artifacts)?);
            }
            measure(facts, &redactor, &mut measured);
            result
        }
        Err(not_ready) => {
            measured.details.excerpt = excerpt::of_log(&path, &ParsedTests::default(), &[]);
            Err(not_ready)
        }
    };
    measured.artifacts.push(ArtifactFile { role: ArtifactRole::Log, path });
    Ok(conclude(result, measured, &redactor))
}

/// The failure says why the gate was not ready to run.
type Executed<'a> = Result<GateFacts<'a>, Failure>;

fn execute<'a>(
    gate: &'a Gate,
    context: &Context,
    redactor: &Redactor,
    log: &mut GateLog,
    daemons: &mut Daemons,
) -> Result<Executed<'a>> {
    let prepared = Redirection::of(gate, context).and_then(|redirection| {
        Ok((launch::prepare(gate, &context.root, &redirection)?, redirection))
    });
    let (launches, redirection) = match prepared {
        Ok(prepared) => prepared,
        Err(failure) => return Ok(Err(failure)),
    };
    let (clock, interrupt) = (Stopwatch::start(), &context.interrupt);
    let mut run = |command: &str, declared: &Launch, read: &mut dyn FnMut(&[u8])| {
        if launches.len() > 1 {
            log.announce(command);
        }
        let launch = &adjusted_for_bash(gate, command, declared.clone());
        let limit = gate.timeout().0.saturating_sub(clock.elapsed());
        // Only a signal is an error of harness. Any other is the gate's own ending.
        let ending = relay::run(launch, limit, interrupt, &mut daemons.running, log, read)
            .or_else(|error| interrupt.check().map(|()| Ending::NotStarted(error.message)));
        // A server may write its report only as it ends.
        if launches.last().is_some_and(|last| std::ptr::eq(last, declared)) {
            daemons.release(context);
        }
        ending
    };
    for (command, launch) in gate.precondition.iter().zip(&launches) {
        let ending = run(command, launch, &mut |_| {})?;
        if ending != Ending::Exited(0) {
            return Ok(Err(judge::unmet_precondition(command, &ending)));
        }
    }

    let cwd = gate.folder(&context.root);
    let junit_watch = junit::watch(gate, &context.root);
    let coverage_watch = coverage::watch(gate, &context.root);
    let (budget, mut facts) = (NameBudget::default(), GateFacts::default());
    let mut quarantine = Quarantine::of(gate, redactor, evidence::today());
    let read_reports = |facts: &mut GateFacts| -> Result<()> {
        if let Some(watch) = &junit_watch {
            facts.count_from(junit::read(watch, !facts.console.runners.is_empty(), interrupt)?);
        }
        Ok(())
    };
    for (command, launch) in gate.run.iter().zip(&launches[gate.precondition.len()..]) {
        let mut console = Console::new(command, &budget);
        let of_several = junit_watch.as_ref().filter(|_| gate.run.len() > 1);
        let before = of_several.map(|watch| (watch, watch.versions()));
        let ending = run(command, launch, &mut |output| {
            console.push(output);
            quarantine.iter_mut().for_each(|it| it.push(output));
        })?;
        let parsed = console.finish();
        // A later command may judge what an earlier one left behind.
        let silence = parsed.runners.is_empty().then(|| shell::silence(command, &cwd)).flatten();
        facts.silence = silence.or(facts.silence.map(|_| Silence::Possible));
        if before.is_some_and(|(watch, before)| watch.versions().is_subset(&before)) {
            facts.add_unreported(command, &ending, &parsed, silence);
        } else if junit_watch.is_some()
            && parsed.failed() > 0
            && shell::drops_one_of_several(command, &cwd)
        {
            facts.dropping.push((command, parsed.failed()));
        }
        facts.add(command, ending, parsed);
        if let Some(quarantine) = &mut quarantine {
            read_reports(&mut facts)?;
            quarantine.weigh(&mut facts, &cwd);
        }
        if !facts.has_ended_well() {
            break;
        }
    }
    if quarantine.is_none() {
        read_reports(&mut facts)?;
    }
    facts.unrun_file = unrun_files::first_unrun(&facts.parsed().empty_paths, gate, &cwd);
    facts.coverage = coverage_watch.map(|watch| coverage::read(&watch, interrupt)).transpose()?;
    let escaped = redirection.escaped(facts.console.runners.keys().copied());
    Ok(escaped.map_or(Ok(facts), Err))
}

/// Only the default shell is known to be bash. The command is its last argument.
fn adjusted_for_bash(gate: &Gate, command: &str, mut launch: Launch) -> Launch {
    if let Some(script) = launch.argv.last_mut().filter(|_| gate.shell.is_empty()) {
        let guarded = shell::with_guarded_lists(&script.to_string_lossy());
        *script = (shell::forgiving_prelude(command) + &guarded).into();
    }
    launch
}

fn measure(facts: GateFacts, redactor: &Redactor, into: &mut Measurements) {
    into.exit_code = if let Ending::Exited(code) = facts.ending { Some(code) } else { None };
    into.details.hint = facts.advice().map(|it| text::one_line(&redactor.text(&it)).into_owned());
    let parsed = facts.reports.map_or(facts.console, |reports| reports.parsed);
    into.tests = parsed.counts();
    for (runner, version) in parsed.runners {
        into.tools.insert(runner.to_owned(), version.unwrap_or_else(|| "unknown".to_owned()));
    }
    let named = parsed.names.of(TestOutcome::Passed).len() as u64;
    let failed = into.tests.map_or(0, |tests| tests.failed);
    let names = &mut into.details.names;
    let is_each_counted = into.tests.is_some_and(|tests| named == tests.passed && tests.flaky == 0);
    *names =
        parsed.names.into_masked(redactor, is_each_counted && parsed.failures_outside_tests == 0);
    names.quarantined = facts.excusal.tests;
    names.all_passed_named = into.tests.is_some_and(|tests| named >= tests.passed);
    if names.all_passed_named || parsed.has_unlisted_passes {
        names.passed_files.clear();
    }
    names.failures_outside_tests = parsed.failures_outside_tests.min(failed);
}
