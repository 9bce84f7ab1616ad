//! The runs that make an experiment. No result stands without its control: blame needs the unmixed
//! copy to pass, and a pass needs the copy to fail once its source is broken.

use itertools::Itertools;

use super::{
    bench::{Bench, Trial},
    controls::{Controls, Unmixed},
    mixture::{self, Mixture},
    plan::Plan,
};
use crate::{
    change::{
        diff::{ChangedFile, Diff},
        reading::is_import,
        roles::{Parts, is_accessory, is_code, is_dependency_list},
    },
    config::Gate,
    model::{Counts, ExperimentKind, ExperimentResult, Result, text},
    rules::{experiment::Showing, test_name::is_spelled_in},
    run::Step,
    worktree::{Objects, Replacement},
};

pub(super) struct Conclusion {
    pub result: ExperimentResult,
    /// The run that the result is about, where it came to one.
    pub trial: Option<Trial>,
    /// The run that vouches for it.
    pub control: Option<Trial>,
    pub doubt: Option<String>,
    /// The ignored files that a gate may need, from the root.
    pub suspects: Vec<String>,
}

pub(super) struct Protocol<'a> {
    pub controls: Controls<'a>,
    pub objects: Objects<'a>,
}

impl<'a> Protocol<'a> {
    pub fn new(bench: Bench<'a>, objects: Objects<'a>) -> Self {
        Self { controls: Controls::new(bench), objects }
    }

    pub fn conduct(&mut self, plan: &Plan, gate: &Gate) -> Result<Conclusion> {
        self.controls.bench.usual = plan.usual;
        if plan.kind == ExperimentKind::Clean {
            return self.clean(plan, gate);
        }
        let mut files = match self.mixture(plan, plan.parts)? {
            Ok(files) => files,
            Err(doubt) => return Ok(Conclusion::doubtful(None, doubt)),
        };
        let step = Step::Mixed(plan.kind);
        let mut trial = self.controls.run(gate, step, &files)?;
        if trial.showing == Showing::BelowThreshold
            && plan.kind == ExperimentKind::OldTests
            && plan.diff.changes_setup()
        {
            // The old threshold is held to the present tests, which are what must reach it.
            files = self.mixture(plan, Parts::SETUP)?.unwrap_or(files);
            let with_old_setup = self.controls.run(gate, step, &files)?;
            if with_old_setup.showing != Showing::Passes {
                trial = Trial { showing: Showing::Fails, ..with_old_setup };
            }
        }
        // Tests inside a new file of source go with that file, so they can't pass without it.
        let total = |counts: Counts| counts.executed() + counts.skipped;
        let are_fewer = trial
            .observation
            .measured
            .tests
            .zip(plan.counts)
            .is_some_and(|(there, here)| total(there) < total(here));
        let lacks_tests = plan.kind == ExperimentKind::NewTests && are_fewer;
        if matches!(trial.showing, Showing::Passes | Showing::BelowThreshold) && !lacks_tests {
            return self.passes(plan, gate, trial);
        }
        let had_control = self.controls.has_unmixed(gate);
        let Unmixed { bare, needs } = self.controls.unmixed(gate)?;
        if needs.is_some() && !had_control {
            return self.conduct(plan, gate);
        }
        let control = needs.map_or(bare, |(_, with_ignored)| with_ignored);
        let doubt = match (control.showing, trial.showing) {
            (Showing::Passes, Showing::Nothing) => {
                Some(format!("it could not run in the mixed copy: {}", trial.ending()))
            }
            (Showing::Passes, _) if plan.kind == ExperimentKind::OldTests => {
                self.doubt_blame(plan, gate, &files, &trial)?
            }
            (Showing::Passes, _) => None,
            _ => Some(fails_unmixed(&control)),
        };
        let result =
            if doubt.is_some() { ExperimentResult::Inconclusive } else { ExperimentResult::Fails };
        Ok(Conclusion {
            result,
            trial: Some(trial),
            control: Some(control),
            doubt,
            suspects: Vec::new(),
        })
    }

    /// Looks for a cause of the old tests' failure that is not the change.
    fn doubt_blame(
        &mut self,
        plan: &Plan,
        gate: &Gate,
        files: &[Replacement],
        trial: &Trial,
    ) -> Result<Option<String>> {
        let diff = &plan.diff;
        if trial.unmet_need.is_some() && !trial.failed_tests().is_empty() {
            return Ok(Some(format!("it did not get to run: {}", trial.ending())));
        }
        if trial.failed_tests().is_empty() && follows_a_move(diff) {
            return Ok(Some("the base's tests do not load, since source files moved; only their imports were edited".into()));
        }
        let is_edited =
            |name: &String| diff.tests().any(|file| is_spelled_in(name, &file.old_text));
        if !trial.failed_tests().into_iter().any(is_edited)
            && self.controls.run(gate, Step::Again, files)?.showing == Showing::Passes
        {
            return Ok(Some(
                "the base's tests failed once and then passed, so one of them is flaky".into(),
            ));
        }
        let has_other_dependencies = diff.files.iter().any(|file| is_dependency_list(&file.name));
        if has_other_dependencies || !plan.is_gate_of_base && trial.failed_tests().is_empty() {
            let whole = self.mixture(plan, Parts::ALL)?;
            let base =
                whole.ok().map(|files| self.controls.run(gate, Step::Base, &files)).transpose()?;
            // Only a test that the base itself passes can have been broken by the change.
            let is_new = |base: &Trial| {
                !base.failed_tests().is_empty()
                    && trial.failed_tests().iter().any(|it| !base.failed_tests().contains(it))
            };
            if let Some(base) = base.filter(|base| base.showing != Showing::Passes && !is_new(base))
            {
                let beside = if has_other_dependencies {
                    "the dependencies installed now"
                } else {
                    "this command"
                };
                return Ok(Some(format!(
                    "the base itself does not pass with {beside}: {}",
                    base.ending()
                )));
            }
        }
        Ok(None)
    }

    fn clean(&mut self, plan: &Plan, gate: &Gate) -> Result<Conclusion> {
        let Unmixed { bare, needs } = self.controls.unmixed(gate)?;
        let Some((ignored, control)) = needs else {
            return match bare.showing {
                Showing::Passes => self.passes(plan, gate, bare),
                _ => Ok(Conclusion::doubtful(Some(bare.clone()), fails_unmixed(&bare))),
            };
        };
        let repository = &self.controls.bench.project.worktree.repository;
        let mut suspects = ignored.iter().map(|path| repository.display(path)).collect_vec();
        let is_named = |path: &String| {
            let own = path.trim_end_matches('/').rsplit('/').next().unwrap_or(path);
            let stem = own.rsplit_once('.').map_or(own, |(stem, _)| stem);
            !stem.is_empty() && text::has_words(&bare.log_tail, stem) || bare.log_tail.contains(own)
        };
        if suspects.iter().any(is_named) {
            suspects.retain(is_named);
        }
        suspects.truncate(100);
        Ok(Conclusion {
            result: ExperimentResult::Fails,
            trial: Some(bare),
            control: Some(control),
            doubt: None,
            suspects,
        })
    }

    fn passes(&mut self, plan: &Plan, gate: &Gate, trial: Trial) -> Result<Conclusion> {
        Ok(match self.controls.broken(&plan.diff, gate)? {
            None => Conclusion::doubtful(Some(trial), "it passes in a copy whose source is broken on purpose, so it does not run that copy's source".into()),
            control => Conclusion { result: ExperimentResult::Passes, trial: Some(trial), control, doubt: None, suspects: Vec::new() },
        })
    }

    fn mixture(&self, plan: &Plan, parts: Parts) -> Result<Mixture> {
        let (bench, diff) = (&self.controls.bench, &plan.diff);
        // Data that lies beside the scripts or examples, and that a test names, is that test's fixture.
        fn data_name(file: &ChangedFile) -> Option<&str> {
            let is_data = file.parts.source && is_accessory(&file.shown) && !is_code(&file.name);
            file.name.rsplit('/').next().filter(|_| is_data)
        }
        let data = diff.files.iter().filter_map(data_name).filter(|_| parts.tests).collect();
        let fixtures = bench.named_by_tests(&diff.roles, data);
        let is_fixture =
            |file: &ChangedFile| data_name(file).is_some_and(|it| fixtures.contains(&it));
        mixture::from_base(bench.project, &self.objects, diff, parts, is_fixture)
    }
}

impl Conclusion {
    fn doubtful(trial: Option<Trial>, doubt: String) -> Self {
        Self {
            result: ExperimentResult::Inconclusive,
            trial,
            control: None,
            doubt: Some(doubt),
            suspects: Vec::new(),
        }
    }
}

/// Whether source files went elsewhere, and the base's tests differ in nothing but imports.
fn follows_a_move(diff: &Diff) -> bool {
    let source = || diff.files.iter().filter(|file| file.parts.source && is_code(&file.name));
    let mut edited = diff.tests().filter(|file| file.before.is_some()).peekable();
    let only_imports = |file: &ChangedFile| {
        let mut lines = file.lines().added.iter().chain(&file.lines().removed).peekable();
        file.after.is_some()
            && lines.peek().is_some()
            && lines.all(|(_, line)| line.is_empty() || is_import(line))
    };
    source().any(|file| file.after.is_none())
        && source().any(|file| file.before.is_none())
        && edited.peek().is_some()
        && edited.all(only_imports)
}

fn fails_unmixed(control: &Trial) -> String {
    format!("it does not pass in a plain copy of this content: {}", control.ending())
}
