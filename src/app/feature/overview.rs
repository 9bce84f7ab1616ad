//! `overview`: syncing it with a feature, and dealing with edits that no sync made.

use super::next::WithNext;
use crate::{
    app::{reply::Refusable, session::Session},
    feature::{
        Feature, InputFile,
        overview::{self, LineChange, Op, Overview, OverviewSection, Synced},
    },
    model::{Digest, Result},
};

#[derive(serde::Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct SyncReply {
    /// This is the id of the feature's event that called for the sync.
    cause: Digest,
    pub boundaries_changed: bool,
    pub changes: Vec<LineChangeView>,
    pub note: Option<String>,
    #[serde(skip)]
    pub feature: String,
}

#[derive(serde::Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct LineChangeView {
    pub section: OverviewSection,
    op: Op,
    pub line: Option<String>,
    pub replaces: Option<String>,
    undecided: bool,
}

/// Without a file, this records that nothing changed.
pub fn sync(session: &Session, name: &str, file: Option<InputFile>) -> Result<WithNext<SyncReply>> {
    let project = session.project()?;
    let opened = Feature::edit(&project, name)?;
    let Synced { feature, cause, boundaries_changed, changes, note } =
        overview::sync(&opened, file)?;
    let changes =
        changes.into_iter().map(|LineChange { section, op, line, replaces, undecided }| {
            LineChangeView { section, op, line, replaces, undecided }
        });
    let reply = SyncReply { cause, boundaries_changed, changes: changes.collect(), note, feature };
    WithNext::new(session, &opened, reply)
}

#[derive(serde::Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct OverviewCheckReply {
    pub edits: Vec<String>,
    /// `--restore` saved the edited texts at these paths.
    pub kept: Vec<String>,
}

pub fn check(session: &Session, restore: bool) -> Result<Refusable<OverviewCheckReply>> {
    let project = session.project()?;
    let kept = if restore { Overview::edit(&project)?.restore()? } else { Vec::new() };
    let overview = Overview::read(&project)?;
    Ok((OverviewCheckReply { edits: overview.edits(), kept }, overview.ensure_unedited().err()))
}

#[derive(serde::Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct AdoptReply {
    pub adopted: Vec<String>,
}

pub fn adopt(session: &Session) -> Result<AdoptReply> {
    Ok(AdoptReply { adopted: Overview::edit(&session.project()?)?.adopt()? })
}
