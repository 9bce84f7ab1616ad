//! `task-done` and `remediate-done`: signing that work is done, with or without a feature.

use super::next::{MaybeNext, WithNext};
use crate::{
    app::{
        done::{self, DoneReply, DoneSubject, DoneTerms},
        reply::Refusable,
        session::Session,
    },
    feature::{Feature, claims, contract},
    model::{Invocation, Result},
    project::Project,
};

/// A remediation's done record has this in place of a task.
const REMEDIATION: &str = "remediation";

pub type TaskDoneReply = Refusable<MaybeNext<DoneReply>>;

/// A task that an open feature has goes to that feature, even when none is named.
pub fn task_done(
    session: &Session,
    task: &str,
    feature: Option<String>,
    terms: &DoneTerms,
) -> Result<TaskDoneReply> {
    let project = session.project()?;
    let owner = if feature.is_some() { feature } else { claims::owner_of(&project, task)? };
    if let Some(name) = owner {
        return claim(session, &project, &name, Some(task), terms);
    }
    terms.validate()?;
    let task = &*project.masked(task);
    let command = Invocation::of("task-done").operands([task]);
    let subject = DoneSubject { task, feature: None, command, stable_passes: None };
    let (reply, signed) = done::sign(session, &project, &subject, terms)?;
    Ok((MaybeNext::Without(reply), signed.err()))
}

pub fn remediate_done(session: &Session, name: &str, terms: &DoneTerms) -> Result<TaskDoneReply> {
    claim(session, &session.project()?, name, None, terms)
}

/// Calls a feature's task done, or with none its remediation.
fn claim(
    session: &Session,
    project: &Project,
    name: &str,
    task: Option<&str>,
    terms: &DoneTerms,
) -> Result<TaskDoneReply> {
    terms.validate()?;
    let mut feature = Feature::edit(project, name)?;
    let (name, due) = (feature.name(), claims::due_task(&feature, task)?);
    let (task, command): (&str, _) = match &due {
        Some(task) => {
            (&task.id, Invocation::of("task-done").operands([&task.id]).option("--feature", name))
        }
        None => (REMEDIATION, Invocation::of("remediate-done").operands([name])),
    };
    let stable_passes = contract::locked(&feature)?.stable_passes;
    let subject = DoneSubject { task, feature: Some(name), command, stable_passes };
    // The record comes first: without its event it claims nothing, and the command is repeated.
    let (mut reply, signed) = done::sign(session, project, &subject, terms)?;
    Ok(match signed.and_then(|record| claims::record(&mut feature, due, record)) {
        Ok(mut warnings) => {
            warnings.append(&mut reply.warnings);
            (MaybeNext::With(WithNext::new(session, &feature, reply)?.warn(warnings)), None)
        }
        Err(error) => (MaybeNext::Without(DoneReply { record: None, ..reply }), Some(error)),
    })
}
