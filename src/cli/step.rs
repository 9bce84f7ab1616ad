//! How every feature command ends its reply: with the phase, and the step that is due.

use serde::Serialize;

use super::Reply;
use crate::{
    feature::{Feature, Step},
    model::{Result, text},
    report,
};

pub fn reply(feature: &Feature, fields: impl Serialize, text: &str) -> Result<Reply> {
    Ok(append(Reply::new(fields, text), feature, feature.next()?))
}

pub fn append(reply: Reply, feature: &Feature, step: Step) -> Reply {
    reply
        .with_line(&report::feature::step(&step))
        .with_field("feature", feature.name())
        .with_field("phase", feature.phase())
        .with_field("next", step)
}

pub fn warn(reply: Reply, warnings: &[String]) -> Reply {
    let add = |reply: Reply, warning: &String| {
        reply.with_line(&format!("warning: {}", text::one_line(warning)))
    };
    warnings.iter().fold(reply, add).with_field("warnings", warnings)
}
