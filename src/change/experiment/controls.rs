//! The runs that vouch for a result. Each gate's serve all of its experiments.

use std::collections::HashMap;

use bstr::ByteSlice;
use itertools::Itertools;

use super::bench::{Bench, Trial};
use crate::{
    change::{
        diff::Diff,
        roles::{Parts, is_code},
    },
    config::Gate,
    model::Result,
    rules::experiment::Showing,
    run::Step,
    sys::stat::FileKind,
    worktree::{self, Replacement},
};

/// No language or data format reads this.
const BROKEN: &[u8] = b")]} harness broke this file on purpose, in a scratch copy ((( \" '\n";
const MAX_BROKEN: usize = 5000;

/// How the unmixed copy fared.
#[derive(Clone)]
pub(super) struct Unmixed {
    pub bare: Trial,
    /// It passed only with these ignored files.
    pub needs: Option<(Vec<Vec<u8>>, Trial)>,
}

pub(super) struct Controls<'a> {
    pub bench: Bench<'a>,
    unmixed: HashMap<String, Unmixed>,
    broken: HashMap<String, Option<Trial>>,
}

impl<'a> Controls<'a> {
    pub fn new(bench: Bench<'a>) -> Self {
        Self { bench, unmixed: HashMap::new(), broken: HashMap::new() }
    }

    pub fn has_unmixed(&self, gate: &Gate) -> bool {
        self.unmixed.contains_key(&gate.name)
    }

    pub fn unmixed(&mut self, gate: &Gate) -> Result<Unmixed> {
        if let Some(known) = self.unmixed.get(&gate.name) {
            return Ok(known.clone());
        }
        let mut control =
            Unmixed { bare: self.bench.run(gate, Step::Unmixed, &[], &[])?, needs: None };
        if control.bare.showing != Showing::Passes
            && let ignored @ [_, ..] = &worktree::ignored_paths(&self.bench.project.worktree)?[..]
        {
            let trial = self.bench.run(gate, Step::WithIgnored, &[], ignored)?;
            control.needs = (trial.showing == Showing::Passes).then(|| (ignored.to_vec(), trial));
        }
        self.unmixed.insert(gate.name.clone(), control.clone());
        Ok(control)
    }

    /// Gives a run that failed once the copy's source was broken, if there is one.
    pub fn broken(&mut self, diff: &Diff, gate: &Gate) -> Result<Option<Trial>> {
        if !self.broken.contains_key(&gate.name) {
            let failed = self.break_source(diff, gate)?;
            self.broken.insert(gate.name.clone(), failed);
        }
        Ok(self.broken[&gate.name].clone())
    }

    fn break_source(&mut self, diff: &Diff, gate: &Gate) -> Result<Option<Trial>> {
        for files in self.ways_to_break(diff) {
            let trial = self.run(gate, Step::Broken, &files)?;
            if trial.observation.outcome.cause().is_some() {
                return Ok(Some(trial));
            }
        }
        Ok(None)
    }

    /// The changed files go first, since they are the ones in question.
    /// A gate that does not load them must at least load others from the copy.
    pub fn ways_to_break(&self, diff: &Diff) -> Vec<Vec<Replacement>> {
        let changed = diff
            .files
            .iter()
            .filter(|it| it.parts.source && it.after.is_some() && is_code(&it.name));
        let changed = changed.map(|file| &file.path[..]).collect_vec();
        let all = |is_wanted: &dyn Fn(&str, Parts) -> bool| {
            let paths = self.bench.snapshot.paths();
            let wanted = paths.filter(|it| {
                is_wanted(&it.to_str_lossy(), diff.roles.possible(&it.to_str_lossy()))
            });
            wanted.take(MAX_BROKEN).collect_vec()
        };
        let mut others = all(&|path, parts| parts.source && is_code(path));
        if others.is_empty() {
            others = all(&|_, parts| (parts.source || parts.tests) && !parts.setup);
        }
        let broken = |path: &[u8]| Replacement {
            path: path.to_vec(),
            file: Some((FileKind::Executable, BROKEN.to_vec())),
        };
        let ways = [changed, others].into_iter().filter(|paths| !paths.is_empty()).dedup();
        ways.map(|paths| paths.into_iter().map(broken).collect()).collect()
    }

    /// Adds the ignored files, once the gate is known to need them.
    pub fn run(&mut self, gate: &Gate, step: Step, files: &[Replacement]) -> Result<Trial> {
        let needs = self.unmixed.get(&gate.name).and_then(|control| control.needs.as_ref());
        self.bench.run(gate, step, files, needs.map_or(&[], |(ignored, _)| ignored))
    }
}
