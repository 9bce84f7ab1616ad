//! The ways by which a gate would reach another checkout of the project.

use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::{
    cargo, node, python,
    setting::{SEARCH_PATHS, Setting},
};

/// A real path in another checkout, and this checkout's version of it.
type Move = (PathBuf, PathBuf);

#[derive(Default)]
pub struct Survey {
    pub(super) searched: Vec<Move>,
    pub(super) editable: Vec<Move>,
    pub(super) shared_target: Option<PathBuf>,
    link: Option<node::ForeignLink>,
}

impl Survey {
    pub(super) fn of(setting: &Setting) -> Self {
        let (shared_target, link) = (cargo::shared_target(setting), node::foreign_link(setting));
        Self { shared_target, link, ..Self::of_search_paths(setting) }
    }

    pub(super) fn of_search_paths(setting: &Setting) -> Self {
        let moves = |paths: Vec<PathBuf>| {
            let real = paths.iter().filter_map(|path| path.canonicalize().ok()).unique();
            real.filter_map(|path| Some((setting.checkout.counterpart(&path)?, path)))
                .map(|(own, foreign)| (foreign, own))
                .collect()
        };
        // The programs of an environment are dependencies, whichever checkout holds it.
        let searched = SEARCH_PATHS.iter().flat_map(|name| setting.folders_in(name));
        let searched = searched.filter(|folder| !folder.join("activate").exists());
        let editable = python::editable_paths(setting);
        Self { searched: moves(searched.collect()), editable: moves(editable), ..Self::default() }
    }

    pub(super) fn counterpart(&self, path: &Path) -> Option<PathBuf> {
        let is_same = |foreign: &Path| path.canonicalize().is_ok_and(|real| real == foreign);
        self.searched.iter().find(|(foreign, _)| is_same(foreign)).map(|(_, own)| own.clone())
    }

    /// Gives the cause and the cure, where the gate can't be led to this checkout.
    pub fn refusal(&self) -> Option<(String, String)> {
        self.link.as_ref().map(node::ForeignLink::explain)
    }

    /// Gives the same for what only a run outside harness would load from another checkout.
    pub fn warning(&self) -> Option<(String, String)> {
        let (what, paths, cure) = match (&self.editable[..], &self.searched[..]) {
            ([], []) => return None,
            ([], paths) => ("a search path names", paths, "point it at this checkout"),
            (paths, _) => ("an editable install leads to", paths, python::CURE),
        };
        let detail = format!(
            "{what} {}, in another checkout; harness makes gates load this one, but other commands load that",
            paths[0].0.display()
        );
        Some((detail, cure.to_owned()))
    }
}
