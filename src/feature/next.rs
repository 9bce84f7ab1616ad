//! The one step that is due, and whose it is.

use serde::Serialize;

use super::{Feature, Overview, Phase, RoundView, names};
use crate::model::{Next, Result, text};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    Planner,
    Developer,
    Evaluator,
    Human,
}

impl Role {
    pub fn word(self) -> &'static str {
        match self {
            Self::Planner => "planner",
            Self::Developer => "developer",
            Self::Evaluator => "evaluator",
            Self::Human => "human",
        }
    }
}

#[derive(Serialize)]
pub struct Step {
    /// A word of `argv` in angle brackets is for the caller to fill in.
    #[serde(flatten)]
    pub next: Next,
    pub role: Role,
    pub reason: String,
    /// The task to implement.
    pub task: Option<String>,
    /// The skill that describes the step.
    pub skill: Option<&'static str>,
}

fn step(action: &'static str, reason: impl Into<String>, arguments: &[&str]) -> Step {
    let (role, skill) = match action {
        "clarify" => (Role::Planner, Some("clarify-requirements")),
        "write-contract" => (Role::Planner, Some("write-contract")),
        "sync-overview" => (Role::Planner, Some("sync-overview")),
        "implement-task" | "remediate" => (Role::Developer, Some("verification-before-completion")),
        "evaluate" | "confirm-evaluation" => (Role::Evaluator, Some("evaluate-feature")),
        _ => (Role::Human, None),
    };
    let next = if arguments.is_empty() { Next::none() } else { Next::run(action, arguments) };
    Step { next, role, reason: reason.into(), task: None, skill }
}

impl Feature<'_> {
    pub fn next(&self) -> Result<Step> {
        let name = self.name();
        if let Some(damage) = self.damage().first() {
            let reason = format!("the history is damaged: {damage}");
            return Ok(step("human-decision", reason, &["report", name, "--restore"]));
        }
        if let Some(sync) = self.owed_sync()? {
            return Ok(sync);
        }
        let changes = self.contract_changes();
        Ok(match self.phase() {
            Phase::Done => step("none", "the feature is done and the overview is synced", &[]),
            Phase::Paused => {
                let failed = text::plural(self.state.cycles.into(), "failed evaluation");
                let reason =
                    format!("{failed} spent the budget; the user decides whether to go on");
                step("human-decision", reason, &["resume", name, "--reason", "<reason>"])
            }
            _ if !changes.is_empty() => {
                let reason = format!("{}; undo that, or replan", changes.join("; "));
                step("human-decision", reason, &["replan", name, "--reason", "<reason>"])
            }
            Phase::Clarify => self.clarify_step(),
            Phase::Implement => self.implement_step()?,
            Phase::Remediate => {
                let reason = self.developer_work("fix what the developer's packet lists")?;
                step("remediate", reason, &["remediate-done", name])
            }
            Phase::Evaluate => self.evaluate_step("evaluate")?,
            Phase::Confirm => self.evaluate_step("confirm-evaluation")?,
        })
    }

    /// A plan must start from an overview that holds every finished feature.
    fn owed_sync(&self) -> Result<Option<Step>> {
        let overview = Overview::read(self.project())?;
        let sync = |feature: &Feature| {
            let (name, cause) = (feature.name(), overview.owed_by(feature)?);
            let event = if cause.undecided { "was replanned across boundaries" } else { "is done" };
            let reason = format!("\"{name}\" {event}, and the overview does not say so yet");
            Some(step("sync-overview", reason, &["overview", "sync", name, "--file", "<file>"]))
        };
        let mut owed = sync(self);
        if self.phase() == Phase::Clarify {
            for other in names(self.project())?.iter().filter(|other| *other != self.name()) {
                if owed.is_none() {
                    let other = Feature::read(self.project(), other)?;
                    owed = sync(&other).filter(|_| other.damage().is_empty());
                }
            }
        }
        Ok(owed)
    }

    fn clarify_step(&self) -> Step {
        let (name, clarification) = (self.name(), &self.state.clarification);
        if self.is_confirmed() {
            let reason = format!("write the contract in {}, then lock it", self.place().folder);
            return step("write-contract", reason, &["clarify-done", name]);
        }
        let ready: Vec<String> = clarification.ready().iter().map(|q| q.id()).collect();
        if !ready.is_empty() {
            let reason = format!("questions are ready for the user: {}", text::some_of(&ready, 20));
            return step("clarify", reason, &["clarify", "show", name]);
        }
        let open = clarification.open_questions();
        if let Some((id, fact)) = open.iter().find_map(|q| Some((q.id(), q.awaited_fact()?))) {
            let reason = format!("find out what {id} waits for: {fact}");
            return step("clarify", reason, &["clarify", "resolve", name, &id, "--fact", "<fact>"]);
        }
        let modules = clarification.missing_modules();
        if !modules.is_empty() {
            let reason = format!("ask about these modules, or cover them: {}", modules.join(", "));
            return step("clarify", reason, &["clarify", "ask", name, "--file", "<file>"]);
        }
        let mut todo = self.confirmation_gaps();
        if clarification.confirmation.is_some() {
            todo.insert(0, "the summary changed after the user confirmed it".to_owned());
        }
        todo.push("show the user the summary and record their reply".to_owned());
        step("clarify", todo.join("; "), &["clarify", "confirm", name, "--words", "<words>"])
    }

    /// What follows `clarify show`, where `next` would only ask to show the round again.
    pub fn after(&self, shown: &RoundView) -> Result<Step> {
        let Some(question) = shown.round.first() else { return self.next() };
        let arguments = ["clarify", "answer", self.name(), &question.id, "--words", "<words>"];
        Ok(step(
            "clarify",
            "relay this round, and record each answer in the user's words",
            &arguments,
        ))
    }

    fn developer_work(&self, work: &str) -> Result<String> {
        let passes = self.contract()?.stable_passes;
        let flag = passes.map(|passes| format!(" --stable {passes}")).unwrap_or_default();
        Ok(format!("{work}, run `harness verify{flag}` and commit"))
    }

    fn implement_step(&self) -> Result<Step> {
        let open = self.state.open_tasks();
        let (id, title) = open.first().map_or(("", ""), |task| (&*task.id, &*task.title));
        let task = if title.is_empty() { id.to_owned() } else { format!("{id} ({title})") };
        let reason = self.developer_work(&format!("build {task} from the developer's packet"))?;
        let step = step("implement-task", reason, &["task-done", id, "--feature", self.name()]);
        Ok(Step { task: Some(id.to_owned()), ..step })
    }

    fn evaluate_step(&self, action: &'static str) -> Result<Step> {
        let name = self.name();
        let Some(round) = self.live_round()? else {
            let reason = match self.standing_judges()? {
                [] if self.phase() == Phase::Confirm => "the content changed after the last pass, so the count starts again: a judge opens a round".to_owned(),
                [] => "a judge who did not build the feature opens a round".to_owned(),
                judges => format!("a judge other than {} opens a round", judges.join(", ")),
            };
            return Ok(step(action, reason, &["eval", "start", name, "--by", "<by>"]));
        };
        let contract = self.contract()?;
        Ok(match round.unjudged(&contract.items).first() {
            Some(item) => {
                let reason =
                    format!("{} judges {item} on this round's evidence", round.opened.judge);
                let flags = ["--score", "<score>", "--cite", "<cite>", "--note", "<note>"];
                step(action, reason, &[&["judge", name, item][..], &flags].concat())
            }
            None => step(action, "nothing is left to judge", &["eval", "finish", name]),
        })
    }
}
