//! `harness next`.

use super::{Reply, Session};
use crate::{feature::Feature, model::Result, report};

#[derive(clap::Args)]
#[command(after_help = "Example:\n  harness next order-export --json")]
pub struct Args {
    /// The feature's name
    feature: String,
}

pub fn run(args: Args, session: &Session) -> Result<Reply> {
    let project = session.project()?;
    let feature = Feature::read(&project, &args.feature)?;
    let step = feature.next()?;
    let text = format!("{}: {}\n{}", feature.name(), feature.phase(), report::feature::step(&step));
    Ok(Reply::new(step, text)
        .with_field("feature", feature.name())
        .with_field("phase", feature.phase()))
}
