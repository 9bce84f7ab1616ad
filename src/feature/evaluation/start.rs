//! Opening a round. The checks run between its two steps, while the feature is not locked.

use super::{Evidence, PHASES, receipts};
use crate::{
    feature::{
        Feature,
        event::{Event, OpenedRound, Run},
        refusal::require_text,
        state::judge_identity,
    },
    model::{Assessment, Error, Result, Verdict, text},
};

const MAX_JUDGE_CHARS: usize = 200;

/// A round that may open once every check has run.
pub struct Opening {
    judge: String,
    since: u64,
    /// The contract's own number of passes.
    pub stable_passes: Option<u32>,
}

pub struct Opened {
    /// Each check's run.
    pub runs: Vec<Run>,
    /// The ids of the items that take a judgement.
    pub to_judge: Vec<String>,
    pub warnings: Vec<String>,
}

impl Feature<'_> {
    pub fn prepare_round(&self, judge: &str) -> Result<Opening> {
        require_text("--by", judge)?;
        let judge = text::one_line(judge.trim()).into_owned();
        if judge_identity(&judge).is_empty() || judge.chars().count() > MAX_JUDGE_CHARS {
            let message = format!(
                "--by takes a name with a letter or a digit, of up to {MAX_JUDGE_CHARS} characters"
            );
            return Err(Error::usage("usage", message, "write: --by reviewer-1"));
        }
        let project = self.project();
        self.admit(&judge, &project.worktree.scan()?.content)?;
        let since = project.ledger()?.order();
        Ok(Opening { judge, since, stable_passes: self.contract()?.stable_passes })
    }

    fn admit(&self, judge: &str, content: &str) -> Result<()> {
        self.require_phase(&PHASES, "it can't be evaluated now")?;
        self.contract()?;
        let earlier = self.state.streak.judges_on(content);
        if earlier.iter().any(|other| judge_identity(other) == judge_identity(judge)) {
            return Err(Error::refused(
                "same-judge",
                format!(
                    "{judge} has already passed this content, and each round takes a different judge"
                ),
                format!("have a fresh context run: {}", self.command("eval start", "--by NAME")),
            ));
        }
        match self.live_round()? {
            Some(round) if round.found_a_fault() => Err(Error::refused(
                "round-open",
                format!(
                    "the round of {} is open and has found a fault, so it can't be replaced",
                    round.opened.judge
                ),
                format!("complete it, then run: {}", self.command("eval finish", "")),
            )),
            _ => Ok(()),
        }
    }

    /// A failed check is evidence too.
    pub fn open_round(&mut self, opening: Opening, found: &Assessment) -> Result<Opened> {
        if !matches!(found.verdict, Verdict::Stable | Verdict::Failed) {
            let message = format!("no round was opened, because the verdict is {}", found.verdict);
            let hint = format!("settle that, then {}", self.start_hint());
            let error =
                if found.verdict == Verdict::Error { Error::runtime } else { Error::refused };
            return Err(error("not-verified", message, hint));
        }
        let Opening { judge, since, .. } = opening;
        self.admit(&judge, &found.content)?;
        let evidence = Evidence::gather(self.project(), since, &found.content)?;
        let runs: Vec<Run> = evidence.latest().into_iter().cloned().collect();
        let (content, cites) = (found.content.clone(), receipts(&runs));
        let replaced = self.state.round.iter().map(|round| &round.opened.judge);
        let warnings = replaced
            .map(|judge| format!("this replaces the unfinished round of {judge}"))
            .collect();
        self.record(Event::RoundOpened(OpenedRound {
            judge,
            content,
            since,
            runs: runs.clone(),
            cites,
        }))?;
        let items = self.contract()?.items;
        let unjudged = self.state.round.iter().flat_map(|round| round.unjudged(&items));
        Ok(Opened { runs, to_judge: unjudged.map(str::to_owned).collect(), warnings })
    }
}
