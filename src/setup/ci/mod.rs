//! Installs the workflow for a CI system.

mod checksum;
mod gitlab;
mod template;

use std::{ops::Range, path::Path};

use self::{gitlab::Pipeline, template::Values};
use super::{
    edits::{FileEdits, Overwrite, as_appendix, unless_blank},
    originals,
};
use crate::{model::Result, worktree::Repository};

const BEGIN: &str = "# harness: begin";
const END: &str = "# harness: end";

#[derive(Clone, Copy)]
pub struct Ci {
    file: &'static str,
    template: &'static str,
    /// The first release's template, which has no checksum.
    first_template: &'static str,
    /// The file is the user's, and our jobs stand in it between two marks.
    shared: bool,
}

/// The workflow file as it is.
struct Workflow {
    changes: FileEdits,
    text: String,
    ours: Option<Range<usize>>,
    values: Values,
}

impl Ci {
    pub const GITHUB: Self = Self {
        file: ".github/workflows/harness.yml",
        template: include_str!("../../../config/templates/github.yml.jinja"),
        first_template: include_str!("../../../config/templates/v1/github.yml.jinja"),
        shared: false,
    };
    pub const GITLAB: Self = Self {
        file: ".gitlab-ci.yml",
        template: include_str!("../../../config/templates/gitlab.yml.jinja"),
        first_template: include_str!("../../../config/templates/v1/gitlab.yml.jinja"),
        shared: true,
    };

    pub fn install(self, root: &Path, overwrite: Overwrite) -> Result<FileEdits> {
        let Workflow { mut changes, mut text, ours, values } = self.open(root)?;
        let theirs = without(&text, ours.clone().unwrap_or_default());
        let pipeline = Pipeline::read(&changes.root, self.file, &theirs);
        let wanted = values.render(self.template, &pipeline.stage, pipeline.needs_rules)?;
        let wanted = checksum::seal(&wanted, &values.folder);
        let is_first = ours.is_none();
        match ours {
            None => text += &as_appendix(text.as_bytes(), &wanted),
            Some(ours) if text[ours.clone()].lines().eq(wanted.lines()) => return Ok(changes),
            Some(ours) if self.must_keep(&text[ours.clone()], &values, overwrite)? => {
                changes.keep_edited(self.file, "replace");
                if !checksum::is_sealed(&text[ours]) {
                    let note = "jobs from an earlier release can let an unverified change merge. \
                                --force keeps HARNESS_SOURCE; make any other edits again after it";
                    changes.notes.push(note.into());
                }
                return Ok(changes);
            }
            Some(ours) => {
                let line_end = if text.contains("\r\n") { "\r\n" } else { "\n" };
                text.replace_range(ours, &wanted.replace('\n', line_end));
            }
        }
        let detail = "jobs that verify each change";
        if is_first {
            let undone = without(&text, self.our_part(&text).unwrap_or_default());
            let texts = (text.as_bytes(), unless_blank(undone.as_bytes()));
            originals::write_first(&mut changes, self.file, texts, detail)?;
        } else {
            changes.write(self.file, text.as_bytes(), detail)?;
        }
        if values.package.is_none() && values.source.is_none() {
            let note = format!(
                "set HARNESS_PACKAGE in {} to the URL of a built harness, or HARNESS_SOURCE to compile one",
                self.file
            );
            changes.notes.push(note);
        }
        changes.notes.extend(pipeline.caveat());
        Ok(changes)
    }

    pub fn uninstall(self, root: &Path, overwrite: Overwrite) -> Result<FileEdits> {
        let Workflow { mut changes, text, ours, values } = self.open(root)?;
        match ours {
            None => {}
            Some(ours) if self.must_keep(&text[ours.clone()], &values, overwrite)? => {
                changes.keep_edited(self.file, "remove");
            }
            Some(ours) => {
                let (rest, detail) = (without(&text, ours), "removed harness's jobs");
                let undone = unless_blank(rest.as_bytes());
                originals::write_last(&mut changes, self.file, undone, detail)?;
            }
        }
        Ok(changes)
    }

    fn open(self, root: &Path) -> Result<Workflow> {
        // CI systems read their files at the top of the repository only.
        let prefix = Repository::open(root).map(|it| it.root_prefix()).unwrap_or_default();
        let top = root.ancestors().nth(Path::new(&prefix).components().count()).unwrap_or(root);
        let changes = FileEdits::new(top);
        let text = changes.read(self.file)?.unwrap_or_default();
        let values = Values::detect(top, &prefix, &text)?;
        Ok(Workflow { changes, ours: self.our_part(&text), text, values })
    }

    fn our_part(self, text: &str) -> Option<Range<usize>> {
        let ours = if self.shared { marked(text) } else { Some(0..text.len()) };
        ours.filter(|range| !range.is_empty())
    }

    /// Whether replacing or removing our part would lose someone's edit.
    fn must_keep(self, ours: &str, values: &Values, overwrite: Overwrite) -> Result<bool> {
        if overwrite == Overwrite::Edits || checksum::holds(ours, &values.folder) {
            return Ok(false);
        }
        // The first release knew only these stages.
        for stage in ["test", ".post"] {
            if checksum::is_same(ours, &values.render(self.first_template, stage, true)?) {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

fn marked(text: &str) -> Option<Range<usize>> {
    let start = text.find(BEGIN)?;
    let last = text[start..].find(END).map_or(text.len(), |offset| start + offset);
    Some(start..text[last..].find('\n').map_or(text.len(), |offset| last + offset + 1))
}

/// Also drops the blank line that was put before our part.
fn without(text: &str, ours: Range<usize>) -> String {
    let before = &text[..ours.start];
    let gap = ["\r\n", "\n"].into_iter().find(|end| before.ends_with(&end.repeat(2)));
    [&before[..before.len() - gap.map_or(0, str::len)], &text[ours.end..]].concat()
}
