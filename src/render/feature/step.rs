//! The words for the step that is due, with which most replies end.

use itertools::Itertools;

use crate::{
    app::feature::next::{MaybeNext, NextStep, WithNext},
    feature::StepCause,
    model::text::{command_line, join_truncated, one_line, plural},
    render::text::{Line, Text, labelled},
};

pub fn step_cause(cause: &StepCause) -> String {
    use StepCause::*;
    match cause {
        HistoryDamaged(damage) => format!("the history is damaged: {damage}"),
        SyncOwed { feature, undecided } => {
            let event = if *undecided { "was replanned across boundaries" } else { "is done" };
            format!("\"{feature}\" {event}, and the overview does not say so yet")
        }
        Finished => "the feature is done and the overview is synced".into(),
        BudgetSpent { failures } => {
            let failed = plural((*failures).into(), "failed evaluation");
            format!("{failed} spent the budget; the user decides whether to go on")
        }
        ContractChanged(changes) => format!("{}; undo that, or replan", changes.join("; ")),
        SummaryConfirmed { folder } => format!(
            "write the contract in {folder} (`harness draft` gives skeletons), then lock it"
        ),
        QuestionsReady(ids) => {
            format!("questions are ready for the user: {}", join_truncated(ids, 20))
        }
        QuestionsShown => {
            "relay this round, and record the answers in the user's words, all at once with --file"
                .into()
        }
        FactAwaited { question, fact } => format!("find out what {question} waits for: {fact}"),
        ModulesMissing(all) => {
            format!("ask about these modules, or cover them: {}", all.join(", "))
        }
        Unconfirmed { was_confirmed, gaps } => {
            let changed =
                was_confirmed.then_some("the summary changed after the user confirmed it");
            let todo = changed.into_iter().chain(gaps.iter().map(String::as_str));
            todo.chain(["show the user the summary and record their reply"]).join("; ")
        }
        TaskOpen { id, title, stable_passes } => {
            let task = if title.is_empty() { id } else { &format!("{id} ({title})") };
            then_verify(&format!("build {task} from the developer's packet"), *stable_passes)
        }
        EvaluationFailed { stable_passes } => {
            then_verify("fix what the developer's packet lists", *stable_passes)
        }
        PassesLost => {
            let lost = "the content changed after the last pass, so the count starts again";
            format!("{lost}: a judge opens a round")
        }
        NoPassYet => "a judge who did not build the feature opens a round".into(),
        PassedBy(judges) => format!("a judge other than {} opens a round", judges.join(", ")),
        ItemsUnjudged { judge, items } => {
            let at_once = if items.len() > 1 { ", all at once with --file" } else { "" };
            let items = join_truncated(items, 20);
            format!("{judge} tries the product with `harness probe`, and judges {items}{at_once}")
        }
        AllJudged => "nothing is left to judge".into(),
    }
}

fn then_verify(work: &str, stable_passes: Option<u32>) -> String {
    let flag = stable_passes.map(|passes| format!(" --stable {passes}")).unwrap_or_default();
    format!("{work}, run `harness verify{flag}` and commit")
}

/// Makes a line in which the user's text can't pass for another line.
pub fn single(text: String) -> Line {
    one_line(&text).into()
}

impl Text for NextStep {
    fn text(&self) -> Vec<Line> {
        let Self { command, role, reason, skill, .. } = self;
        if command.argv.is_empty() {
            return vec![labelled("next", format!("none; {reason}"))];
        }
        let skill = skill.map(|skill| format!(", skill {skill}")).unwrap_or_default();
        let step = labelled("next", format!("{} ({role}{skill}): {reason}", command.action));
        vec![step, single(format!("  {}", command_line(&command.argv)))]
    }
}

impl<T: Text> Text for WithNext<T> {
    fn text(&self) -> Vec<Line> {
        let warnings = self.warnings.iter().flatten().map(|warning| labelled("warning", warning));
        self.body.text().into_iter().chain(warnings).chain(self.next.text()).collect()
    }
}

impl<T: Text> Text for MaybeNext<T> {
    fn text(&self) -> Vec<Line> {
        match self {
            Self::With(reply) => reply.text(),
            Self::Without(body) => body.text(),
        }
    }
}
