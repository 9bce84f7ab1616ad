//! The step that is due, which ends the reply of every change to a feature, and a role's packet.

use crate::{
    app::session::Session,
    feature::{
        Feature, Phase, Role, StepCause,
        next::{DueStep, OwedSyncs, due_step, role_and_skill},
        packet::{self, PacketSection},
    },
    model::{Next, Result},
};

#[derive(serde::Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct NextStep {
    /// A word of `argv` in angle brackets is for the caller to fill in.
    #[serde(flatten)]
    pub command: Next,
    pub role: Role,
    pub reason: String,
    /// This is the task to implement.
    task: Option<String>,
    /// This skill describes the step.
    pub skill: Option<&'static str>,
}

impl NextStep {
    pub fn due(session: &Session, feature: &Feature) -> Result<Self> {
        Self::among(session, feature, &mut OwedSyncs::of(feature.project())?)
    }

    /// The steps of many features share what is known of the others.
    pub fn among(session: &Session, feature: &Feature, syncs: &mut OwedSyncs) -> Result<Self> {
        Ok(Self::new(session, due_step(feature, syncs)?))
    }

    fn new(session: &Session, (command, cause): DueStep) -> Self {
        let (role, skill) = role_and_skill(command.action);
        let reason = session.wording.step_cause(&cause);
        let task = if let StepCause::TaskOpen { id, .. } = cause { Some(id) } else { None };
        Self { command, role, reason, task, skill }
    }
}

/// What a command did to a feature, and where that leaves it. The step here replaces any `next` of
/// the body.
#[derive(serde::Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[cfg_attr(test, schemars(rename = "{T}WithNext"))]
pub struct WithNext<T> {
    #[serde(flatten)]
    pub body: T,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub warnings: Option<Vec<String>>,
    pub feature: String,
    phase: Phase,
    pub next: NextStep,
}

impl<T> WithNext<T> {
    pub fn new(session: &Session, feature: &Feature, body: T) -> Result<Self> {
        let step = due_step(feature, &mut OwedSyncs::of(feature.project())?)?;
        Ok(Self::with_step(session, feature, body, step))
    }

    pub fn with_step(session: &Session, feature: &Feature, body: T, step: DueStep) -> Self {
        let (feature, phase) = (feature.name().to_owned(), feature.phase());
        Self { body, warnings: None, feature, phase, next: NextStep::new(session, step) }
    }

    pub fn warn(self, warnings: Vec<String>) -> Self {
        Self { warnings: Some(warnings), ..self }
    }

    pub fn warn_if_any(self, warnings: Vec<String>) -> Self {
        if warnings.is_empty() { self } else { self.warn(warnings) }
    }
}

/// The body stands alone where the command changed no feature.
#[derive(serde::Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(untagged)]
#[cfg_attr(test, schemars(rename = "{T}MaybeNext"))]
pub enum MaybeNext<T> {
    With(WithNext<T>),
    Without(T),
}

#[derive(serde::Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct NextReply {
    #[serde(flatten)]
    pub step: NextStep,
    pub feature: String,
    pub phase: Phase,
}

pub fn next(session: &Session, name: &str) -> Result<NextReply> {
    let project = session.project()?;
    let feature = Feature::read(&project, name)?;
    let step = NextStep::due(session, &feature)?;
    Ok(NextReply { step, feature: feature.name().to_owned(), phase: feature.phase() })
}

#[derive(serde::Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct PacketReply {
    pub feature: String,
    pub phase: Phase,
    pub role: Role,
    pub sections: Vec<PacketSection>,
    /// Another role's step is left out, since it may name what this one must not see.
    pub next: Option<NextStep>,
}

pub fn packet(session: &Session, name: &str, role: Role) -> Result<PacketReply> {
    let project = session.project()?;
    let feature = Feature::read(&project, name)?;
    let sections = packet::packet(&feature, role)?;
    let next = Some(NextStep::due(session, &feature)?).filter(|step| step.role == role);
    Ok(PacketReply { feature: feature.name().into(), phase: feature.phase(), role, sections, next })
}
