//! The pure state of a feature's questions: which are open, and which go to the user next.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, HashMap},
};

use super::event::{AskedQuestion, FeatureEvent};
use crate::config::ClarifyMode;

pub const MODULES: [&str; 12] = [
    "goals",
    "users",
    "main-path",
    "edge-cases",
    "data",
    "integrations",
    "constraints",
    "out-of-scope",
    "acceptance",
    "budget",
    "quality",
    "stack",
];

pub struct UserAnswer {
    pub words: String,
    pub unclear: bool,
}

pub struct Question {
    pub asked: AskedQuestion,
    /// The last one counts.
    pub answers: Vec<UserAnswer>,
    pub fact: Option<String>,
    pub withdrawn: Option<String>,
}

impl Question {
    pub fn id(&self) -> String {
        format!("Q{}", self.asked.number)
    }

    fn is_answered(&self) -> bool {
        self.withdrawn.is_none() && self.answers.last().is_some_and(|answer| !answer.unclear)
    }

    pub fn is_open(&self) -> bool {
        self.withdrawn.is_none() && !self.is_answered()
    }

    pub fn awaited_fact(&self) -> Option<&str> {
        if self.fact.is_none() { self.asked.waits_for.as_deref() } else { None }
    }
}

#[derive(Default)]
pub struct Clarification {
    pub questions: Vec<Question>,
    /// This maps each uid to its place in `questions`.
    places: HashMap<String, usize>,
    /// This maps each covered module to the source that answers it.
    pub covered: BTreeMap<String, String>,
    /// These are the uids that were last put to the user.
    pub shown: Vec<String>,
    shown_as_batch: bool,
    /// This is the fingerprint of the summary that the user confirmed.
    pub confirmation: Option<String>,
}

impl Clarification {
    pub(super) fn apply(&mut self, event: &FeatureEvent) {
        match event {
            FeatureEvent::Asked { questions } => {
                self.confirmation = None;
                questions.iter().for_each(|asked| self.add(asked.clone()));
            }
            FeatureEvent::Shown { batch, questions } => {
                (self.shown, self.shown_as_batch) = (questions.clone(), *batch);
            }
            FeatureEvent::Answered { question, words, unclear } => {
                self.confirmation = None;
                let answer = UserAnswer { words: words.clone(), unclear: *unclear };
                self.change(question, |question| question.answers.push(answer));
            }
            FeatureEvent::Resolved { question, fact } => {
                self.change(question, |question| question.fact = Some(fact.clone()));
            }
            FeatureEvent::Withdrawn { question, reason } => {
                self.confirmation = None;
                self.change(question, |question| question.withdrawn = Some(reason.clone()));
            }
            FeatureEvent::Covered { module, source } => {
                self.covered.insert(module.clone(), source.clone());
            }
            FeatureEvent::Confirmed { summary, .. } => self.confirmation = Some(summary.clone()),
            _ => {}
        }
    }

    fn add(&mut self, mut asked: AskedQuestion) {
        if self.by_uid(&asked.uid).is_none() {
            // Only a merge finds the number taken.
            asked.number = asked.number.max(self.next_number());
            self.places.insert(asked.uid.clone(), self.questions.len());
            self.questions.push(Question { asked, answers: vec![], fact: None, withdrawn: None });
        }
    }

    fn change(&mut self, uid: &str, change: impl FnOnce(&mut Question)) {
        if let Some(&place) = self.places.get(uid) {
            change(&mut self.questions[place]);
        }
    }

    pub fn next_number(&self) -> u32 {
        self.questions.last().map_or(1, |last| last.asked.number.saturating_add(1))
    }

    fn by_uid(&self, uid: &str) -> Option<&Question> {
        self.places.get(uid).map(|&place| &self.questions[place])
    }

    pub fn open_questions(&self) -> Vec<&Question> {
        self.questions.iter().filter(|question| question.is_open()).collect()
    }

    pub fn module_gap(&self) -> Option<String> {
        let modules = self.missing_modules().join(", ");
        (!modules.is_empty()).then(|| format!("modules neither answered nor covered: {modules}"))
    }

    /// Lists the modules that are neither answered nor covered.
    pub fn missing_modules(&self) -> Vec<&'static str> {
        let answered = |module| {
            let of_module = |q: &&Question| q.asked.module.as_deref() == Some(module);
            self.questions.iter().filter(of_module).any(Question::is_answered)
        };
        MODULES.into_iter().filter(|m| !self.covered.contains_key(*m) && !answered(*m)).collect()
    }

    pub fn unsettled_dependencies(&self, question: &Question) -> Vec<String> {
        let dependencies = question.asked.depends_on.iter().filter_map(|uid| self.by_uid(uid));
        dependencies.filter(|other| other.is_open()).map(Question::id).collect()
    }

    /// Lists the open questions whose dependencies and facts are settled.
    pub fn ready(&self) -> Vec<&Question> {
        let mut ready = self.open_questions();
        ready.retain(|q| q.awaited_fact().is_none() && self.unsettled_dependencies(q).is_empty());
        ready
    }

    /// Picks the questions to put to the user. A round that was shown in another mode ends first.
    pub fn round(&self, mode: ClarifyMode) -> Vec<&Question> {
        let (ready, batch) = (self.ready(), mode == ClarifyMode::Batch);
        let was_shown = |question: &&Question| self.shown.contains(&question.asked.uid);
        let unfinished: Vec<&Question> = ready.iter().copied().filter(was_shown).collect();
        if !(unfinished.is_empty() || (batch && self.shown_as_batch)) {
            return unfinished;
        }
        if batch {
            return ready;
        }
        let waiting = self.direct_dependents();
        let count = |question: &&Question| reachable(&waiting, self.places[&question.asked.uid]);
        Vec::from_iter(ready.into_iter().min_by_key(|question| Reverse(count(question))))
    }

    /// Gives, for each place, the places of the open questions that wait for it.
    fn direct_dependents(&self) -> Vec<Vec<usize>> {
        let mut waiting = vec![Vec::new(); self.questions.len()];
        for (place, question) in self.questions.iter().enumerate().filter(|it| it.1.is_open()) {
            let earlier = question.asked.depends_on.iter().filter_map(|uid| self.places.get(uid));
            earlier.for_each(|&earlier| waiting[earlier].push(place));
        }
        waiting
    }
}

/// Counts the places that the edges lead to from one, directly or through others.
fn reachable(edges: &[Vec<usize>], start: usize) -> usize {
    let (mut found, mut pending, mut count) = (vec![false; edges.len()], vec![start], 0);
    while let Some(place) = pending.pop() {
        count += 1;
        let is_new = |next: &&usize| !std::mem::replace(&mut found[**next], true);
        pending.extend(edges[place].iter().filter(is_new));
    }
    count - 1
}

/// `Q1` always means the number. Otherwise a key comes first, then `q1` or `1`.
pub fn position_of(name: &str, questions: &[&AskedQuestion]) -> Option<usize> {
    let name = name.trim();
    let number = name.trim_start_matches(['Q', 'q']).parse::<u32>().ok();
    let by_number = questions.iter().position(|question| Some(question.number) == number);
    let by_key = questions.iter().rposition(|question| question.key.as_deref() == Some(name));
    if name.starts_with('Q') { by_number.or(by_key) } else { by_key.or(by_number) }
}
