//! `harness report`.

use serde_json::json;

use super::{Reply, Session};
use crate::{
    feature::{self, Feature},
    model::Result,
    report::feature as render,
};

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  harness report\n  harness report order-export")]
pub struct Args {
    /// The feature's name. Without one, every feature is listed
    feature: Option<String>,
    /// First put back the events, reports and logs that were edited or deleted
    #[arg(long, requires = "feature")]
    restore: bool,
}

pub fn run(args: Args, session: &Session) -> Result<Reply> {
    let project = session.project()?;
    let Some(name) = args.feature else {
        let names = feature::names(&project)?;
        let reports = names.iter().map(|name| Feature::read(&project, name)?.report());
        let reports = reports.collect::<Result<Vec<_>>>()?;
        return Ok(Reply::new(json!({"features": reports}), render::list(&reports)));
    };
    let open = if args.restore { Feature::restore } else { Feature::read };
    let feature = open(&project, &name)?;
    let report = feature.report()?;
    let reply = Reply::new(&report, render::report(&report));
    Ok(match feature.require_unedited() {
        Ok(()) => reply,
        Err(error) => reply.with_error(error),
    })
}
