//! `harness status`, and what it shares with `verify`.

use super::{Reply, Session, exit, report_flags::Reports};
use crate::{
    model::{Assessment, Error, Result, Verdict, text},
    report,
    verify::{self, Judged, Question},
};

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  harness status\n  harness status --only unit --json\n  harness status --html report.html"
)]
pub struct Args {
    #[command(flatten)]
    asked: Asked,
    #[command(flatten)]
    reports: Reports,
}

#[derive(clap::Args)]
pub struct Asked {
    /// Cover only this check. May be repeated, or a list with commas
    #[arg(long, value_name = "NAME")]
    only: Vec<String>,
    /// Require at least N consecutive passes, for this call
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    stable: Option<u32>,
    /// Exit 1 if the checks demand less than in this revision, unless that is waived
    #[arg(long, value_name = "REV")]
    base: Option<String>,
}

impl Asked {
    pub fn question(&self) -> Question {
        Question { only: self.only.clone(), stable: self.stable, base: self.base.clone() }
    }

    pub fn reply(&self, judged: &Judged) -> Reply {
        let assessment = &judged.assessment;
        let reply = verdict_reply(assessment);
        match &self.base {
            Some(base) if !judged.against_base.is_empty() && assessment.verdict != Verdict::Error => reply.with_error(Error::refused(
                "weakened",
                format!("the checks demand less than in {base}: {}", text::some_of(&judged.against_base, 10)),
                format!("restore what was lost, or commit the record of: harness task-done TASK --base {base} --waive ID --reason R"),
            )),
            _ => reply,
        }
    }
}

pub fn run(args: Args, session: &Session) -> Result<Reply> {
    args.reports.validate(session)?;
    let project = session.project()?;
    let judged = verify::status(&project, &args.asked.question())?;
    Ok(args.reports.publish(args.asked.reply(&judged), &judged.assessment, &project.root, session))
}

pub fn verdict_reply(assessment: &Assessment) -> Reply {
    Reply::new(assessment, report::verdict::render(assessment))
        .with_exit(exit::of_verdict(assessment.verdict))
}
