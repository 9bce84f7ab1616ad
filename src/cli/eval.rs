//! `harness eval`.

use super::{Reply, Session, progress, step};
use crate::{
    feature::Feature,
    model::{Error, Result, Verdict},
    report,
    verify::{self, Options, Project, Question},
};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Open a round for a judge, and run every check afresh
    #[command(after_help = "Example:\n  harness eval start order-export --by reviewer-1")]
    Start(Start),
    /// Score the rubric, append the report and move the feature on. Exits 1 if the round failed
    #[command(after_help = "Example:\n  harness eval finish order-export")]
    Finish {
        /// The feature's name
        feature: String,
    },
}

#[derive(clap::Args)]
pub struct Start {
    /// The feature's name
    feature: String,
    /// The judge's name. Each passing round takes a different one
    #[arg(long, value_name = "ID")]
    by: String,
    /// Use a server that is already running, marked as external. With several: NAME=URL
    #[arg(long, value_name = "URL")]
    server_url: Vec<String>,
}

pub fn run(command: Command, session: &Session) -> Result<Reply> {
    let project = session.project()?;
    match command {
        Command::Start(args) => start(args, &project),
        Command::Finish { feature } => finish(Feature::edit(&project, &feature)?),
    }
}

fn start(args: Start, project: &Project) -> Result<Reply> {
    let opening = Feature::edit(project, &args.feature)?.prepare_round(&args.by)?;
    let options = Options {
        question: Question { stable: opening.stable_passes, ..Question::default() },
        fresh: true,
        server_urls: args.server_url,
        ..Options::default()
    };
    let found = verify::run(project, &options, &progress::listener())?.assessment;
    let mut lines = Vec::new();
    if found.verdict != Verdict::Stable || !found.findings.is_empty() {
        lines.push(report::verdict::render(&found));
    }
    let mut feature = Feature::edit(project, &args.feature)?;
    let opened = match feature.open_round(opening, &found) {
        Ok(opened) => opened,
        Err(error) => return Ok(Reply::new(&found, lines.join("\n")).with_error(error)),
    };
    lines.push("the round is open, with this evidence:".to_owned());
    lines.extend(opened.runs.iter().map(|run| run.as_list().trim_end().to_owned()));
    let reply = Reply::new(&found, lines.join("\n")).with_field("to_judge", &opened.to_judge);
    Ok(step::append(step::warn(reply, &opened.warnings), &feature, feature.next()?))
}

fn finish(mut feature: Feature) -> Result<Reply> {
    let evaluation = feature.finish_round()?;
    let reply = step::reply(&feature, &evaluation, &report::feature::evaluation(&evaluation))?;
    if evaluation.passed {
        return Ok(reply);
    }
    let message = format!("the evaluation failed: {}", evaluation.causes.join("; "));
    let hint = format!("that is recorded, and the feature is now in phase {}", feature.phase());
    Ok(reply.with_error(Error::refused("evaluation-failed", message, hint)))
}
