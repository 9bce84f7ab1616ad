//! `harness task-done`.

use serde_json::json;

use super::{Reply, Session, input};
use crate::{
    done::{self, Request},
    evidence::done::DoneRecord,
    model::{Assessment, Result, Verdict, text},
    report,
    verify::{self, Question},
};

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  harness task-done TASK-1\n  harness task-done TASK-2 --waive fewer-tests:unit --reason 'removed the CSV export'"
)]
pub struct Args {
    /// The task's id or name
    task: String,
    #[command(flatten)]
    binding: Binding,
}

#[derive(clap::Args)]
pub struct Binding {
    /// The commit that holds the work
    #[arg(long, value_name = "REV", default_value = "HEAD", allow_hyphen_values = true)]
    sha: String,
    /// Accept the finding with this id. May be repeated
    #[arg(long, value_name = "ID")]
    waive: Vec<String>,
    /// Why the finding is acceptable: one for all, or one for each --waive
    #[arg(long, value_parser = input::reason, allow_hyphen_values = true)]
    reason: Vec<String>,
    /// Also find what is weakened against this revision, so that it can be waived
    #[arg(long, value_name = "REV")]
    base: Option<String>,
}

pub fn run(Args { task, binding }: Args, session: &Session) -> Result<Reply> {
    let waive = done::pair_waivers(binding.waive, binding.reason)?;
    let project = session.project()?;
    let mut judged =
        verify::status(&project, &Question { base: binding.base, ..Question::default() })?;
    let signed = done::sign(
        &project,
        &mut judged,
        &Request { task: &task, feature: None, revision: &binding.sha, waive: &waive },
    );
    Ok(reply(&judged.assessment, signed))
}

pub fn reply(assessment: &Assessment, signed: Result<DoneRecord>) -> Reply {
    let record = match signed {
        Ok(record) => record,
        // A stable claim beside a refusal would be quoted as if the task were done.
        Err(error) if assessment.verdict == Verdict::Stable => {
            return Reply::new(assessment, "").with_error(error);
        }
        Err(error) => {
            return Reply::new(assessment, report::verdict::render(assessment)).with_error(error);
        }
    };
    let last = format!(
        "done: {} at commit {}. Commit the record: {}",
        record.task,
        text::abbreviate(&record.commit, 7),
        record.path()
    );
    Reply::new(assessment, format!("{}\n{last}", assessment.claim))
        .with_field("record", json!({"task": record.task, "feature": record.feature, "commit": record.commit, "path": record.path()}))
}
