//! `harness task-done`.

use serde_json::json;

use super::{Reply, Session, input, step};
use crate::{
    done::{self, Request},
    evidence::done::DoneRecord,
    feature::{self, Feature},
    model::{Assessment, Result, TASKS_DIR, Verdict, text},
    report,
    verify::{self, Project, Question},
};

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  harness task-done TASK-1\n  harness task-done TASK-2 --waive fewer-tests:unit --reason 'removed the CSV export'"
)]
pub struct Args {
    /// The task's id or name
    task: String,
    /// The feature that it belongs to [default: the open feature that has this task, if any]
    #[arg(long, value_name = "FEATURE")]
    feature: Option<String>,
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

pub fn run(Args { task, feature, binding }: Args, session: &Session) -> Result<Reply> {
    let project = session.project()?;
    let owner =
        feature.map_or_else(|| feature::owner_of(&project, &task), |name| Ok(Some(name)))?;
    if let Some(name) = owner {
        return binding.claim(&project, &name, Some(&task));
    }
    let waive = done::pair_waivers(binding.waive, binding.reason)?;
    let mut judged =
        verify::status(&project, &Question { base: binding.base, ..Question::default() })?;
    let command = ["task-done", &task];
    let request = Request {
        task: &task,
        feature: None,
        command: &command,
        revision: &binding.sha,
        waive: &waive,
    };
    let signed = done::sign(&project, &mut judged, &request);
    Ok(reply(&judged.assessment, signed))
}

impl Binding {
    /// Calls a feature's task done, or with none its remediation.
    pub fn claim(self, project: &Project, name: &str, task: Option<&str>) -> Result<Reply> {
        let waive = done::pair_waivers(self.waive, self.reason)?;
        let mut feature = Feature::edit(project, name)?;
        let due = feature.due(task)?;
        let question = Question { base: self.base, stable: due.stable_passes, only: Vec::new() };
        let mut judged = verify::status(project, &question)?;
        let signed = feature.claim(due, &mut judged, &self.sha, &waive);
        let is_signed = signed.is_ok();
        let reply = reply(&judged.assessment, signed);
        if !is_signed {
            return Ok(reply);
        }
        Ok(step::append(step::warn(reply, &feature.claim_warnings()), &feature, feature.next()?))
    }
}

fn reply(assessment: &Assessment, signed: Result<DoneRecord>) -> Reply {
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
        // A feature's record counts only together with its event.
        record.feature.as_ref().map_or(record.path(), |name| format!("{TASKS_DIR}/{name}"))
    );
    Reply::new(assessment, format!("{}\n{last}", assessment.claim))
        .with_field("record", json!({"task": record.task, "feature": record.feature, "commit": record.commit, "path": record.path()}))
}
