//! `harness packet`.

use serde_json::json;

use super::{Reply, Session};
use crate::{
    feature::{Feature, Role},
    model::Result,
    report,
};

#[derive(clap::Args)]
#[command(after_help = "Example:\n  harness packet order-export --role developer")]
pub struct Args {
    /// The feature's name
    feature: String,
    /// Whose packet
    #[arg(long, ignore_case = true)]
    role: Role,
}

pub fn run(args: Args, session: &Session) -> Result<Reply> {
    let project = session.project()?;
    let feature = Feature::read(&project, &args.feature)?;
    let sections = feature.packet(args.role)?;
    let (name, phase) = (feature.name(), feature.phase());
    let mut text = format!("The {}'s packet for {name}, in phase {phase}\n", args.role.word());
    for section in &sections {
        let title = section.path.as_ref().unwrap_or(&section.title);
        text += &format!("\n==> {title} <==\n\n{}\n", section.text.trim());
    }
    // Another role's step may name what this one must not see.
    let next = Some(feature.next()?).filter(|step| step.role == args.role);
    text.extend(next.iter().map(|step| format!("\n{}", report::feature::step(step))));
    let fields = json!({"feature": name, "phase": phase, "role": args.role, "sections": sections, "next": next});
    Ok(Reply::new(fields, text))
}
