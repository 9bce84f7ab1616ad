//! The files that one check's evidence is about.

use crate::{config::Globs, sys::fs::path_from_bytes};

/// The paths start at the top.
pub struct Scope {
    /// Without these, the scope is every file.
    pub(super) inputs: Option<Globs>,
    pub(super) config: Vec<u8>,
    /// Under `inputs`, this digest of the check's own part of the config stands for that file.
    pub(super) binding: [u8; 32],
    /// They count under any `inputs`, where they are content.
    pub(super) env_files: Vec<Vec<u8>>,
    pub(super) baselines: Vec<u8>,
    /// Of the pictures in `baselines`, those below this path count.
    pub(super) own_pictures: Option<Vec<u8>>,
}

impl Scope {
    /// Whether a change to this file may concern the check.
    pub fn covers(&self, path: &[u8]) -> bool {
        path == self.config || self.counts_whole(path)
    }

    /// `inputs` that match no file would make evidence that never expires.
    pub fn has_inputs_among<'a>(&self, mut paths: impl Iterator<Item = &'a [u8]>) -> bool {
        let inputs = self.inputs.as_ref();
        inputs.is_none_or(|it| paths.any(|path| it.matches(path_from_bytes(path).as_os_str())))
    }

    /// Whether every byte of this file counts.
    pub(super) fn counts_whole(&self, path: &[u8]) -> bool {
        self.own_pictures.as_ref().is_some_and(|folder| path.starts_with(folder))
            || if self.inputs.is_some() { self.is_input(path) } else { !self.is_picture(path) }
    }

    /// This adds all of the config and every baseline, as the first release did for every check.
    pub(super) fn covers_broadly(&self, path: &[u8]) -> bool {
        self.is_input(path) || path == self.config || path.starts_with(&self.baselines)
    }

    fn is_input(&self, path: &[u8]) -> bool {
        self.inputs.as_ref().is_none_or(|inputs| inputs.matches(path_from_bytes(path).as_os_str()))
            || self.env_files.iter().any(|file| file == path)
    }

    /// Whether `harness baseline approve` could have written it.
    pub(super) fn is_picture(&self, path: &[u8]) -> bool {
        path.strip_prefix(&self.baselines[..]).is_some_and(|rest| {
            rest.starts_with(b"/")
                && rest.ends_with(b".png")
                && rest.split(|&b| b == b'/').count() == 3
        })
    }

    /// Two roots in one repository may declare the same check, so the config's path counts too.
    pub(super) fn binding_record(&self) -> Vec<u8> {
        [&self.config[..], b"\0", &self.binding].concat()
    }
}
