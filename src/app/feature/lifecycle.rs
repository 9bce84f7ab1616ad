//! `new`, `draft`, `clarify-done`, `replan` and `resume`: starting a feature, and its contract.

use super::next::WithNext;
use crate::{
    app::session::Session,
    feature::{
        Feature,
        contract::{self, imported_numbering, prd::Numbering},
        lifecycle::{self, NewRequest, ReplanRequest},
    },
    model::Result,
    setup::ignored_records,
};

#[derive(serde::Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct NewReply {
    pub path: String,
    pub prd: Option<Numbering>,
}

pub fn new(session: &Session, request: NewRequest) -> Result<WithNext<NewReply>> {
    let project = session.project()?;
    let feature = lifecycle::start(&project, request)?;
    let reply = NewReply { path: feature.dir().folder.clone(), prd: imported_numbering(&feature) };
    let mut warnings = contract::imported_warnings(&feature);
    let ignored = ignored_records::find(&project.root);
    warnings.extend(ignored.map(|(cause, hint)| format!("{cause}; {hint}")));
    Ok(WithNext::new(session, &feature, reply)?.warn_if_any(warnings))
}

#[derive(serde::Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct DraftReply {
    pub written: Vec<String>,
}

pub fn draft(session: &Session, name: &str) -> Result<WithNext<DraftReply>> {
    let project = session.project()?;
    let feature = Feature::edit(&project, name)?;
    WithNext::new(session, &feature, DraftReply { written: contract::draft(&feature)? })
}

#[derive(serde::Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct ClarifyDoneReply {}

pub fn clarify_done(session: &Session, name: &str) -> Result<WithNext<ClarifyDoneReply>> {
    let project = session.project()?;
    let mut feature = Feature::edit(&project, name)?;
    let warnings = contract::lock(&mut feature)?;
    Ok(WithNext::new(session, &feature, ClarifyDoneReply {})?.warn(warnings))
}

#[derive(serde::Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct ReplanReply {
    boundaries_changed: bool,
    pub prd: Option<Numbering>,
}

pub fn replan(
    session: &Session,
    name: &str,
    request: ReplanRequest,
) -> Result<WithNext<ReplanReply>> {
    let (project, boundaries_changed) = (session.project()?, request.boundaries_changed);
    let mut feature = Feature::edit(&project, name)?;
    lifecycle::replan(&mut feature, request)?;
    let prd = imported_numbering(&feature);
    let reply = WithNext::new(session, &feature, ReplanReply { boundaries_changed, prd })?;
    Ok(reply.warn_if_any(contract::imported_warnings(&feature)))
}

#[derive(serde::Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct ResumeReply {}

pub fn resume(session: &Session, name: &str, reason: &str) -> Result<WithNext<ResumeReply>> {
    let project = session.project()?;
    let mut feature = Feature::edit(&project, name)?;
    lifecycle::resume(&mut feature, reason)?;
    WithNext::new(session, &feature, ResumeReply {})
}
