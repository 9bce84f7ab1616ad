//! Adding questions: their input format, their numbers and their dependencies.

use schemars::JsonSchema;
use serde::Deserialize;

use super::{Clarification, MODULES, module_named, position_of};
use crate::{
    feature::{
        Feature,
        event::{AskedQuestion, Choice, Event},
        json::{self, Name, Names},
    },
    model::{Error, Result, text},
};

const MAX_QUESTIONS: usize = 500;

/// A question for the user.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a question, as an object")]
#[schemars(rename = "Question")]
pub struct QuestionInput {
    /// A name that `depends_on` and the commands can use in place of its number.
    key: Option<Name>,
    /// The module that its answer settles.
    #[schemars(extend("enum" = MODULES))]
    module: Option<String>,
    question: String,
    /// The first is the recommendation.
    #[serde(default, deserialize_with = "json::or_default")]
    options: Vec<OptionInput>,
    /// Whether several options may be chosen together.
    #[serde(default, deserialize_with = "json::or_default")]
    multi: bool,
    /// Keys or numbers of the questions to settle first.
    #[serde(default)]
    depends_on: Names,
    /// A fact to look up first. `harness clarify resolve` clears it.
    waits_for: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "an option like {\"label\": …, \"impact\": …}")]
#[schemars(rename = "Option")]
struct OptionInput {
    label: Name,
    /// What choosing it changes.
    #[serde(default, deserialize_with = "json::or_default", alias = "description")]
    impact: String,
}

#[derive(Deserialize)]
struct Wrapped {
    questions: Vec<QuestionInput>,
}

/// A list, `{"questions": [...]}`, or one question.
fn parse(source: &str) -> Result<Vec<QuestionInput>, String> {
    match json::parse::<serde_json::Value>(source)? {
        list if list.is_array() => json::parse(source),
        wrapped if wrapped.get("questions").is_some() => {
            json::parse(source).map(|Wrapped { questions }| questions)
        }
        _ => json::parse(source).map(|single| vec![single]),
    }
}

impl Feature<'_> {
    /// Returns each question's id and key. One that was asked before in the same words keeps its id.
    pub fn ask(&mut self, file: &str, source: &str) -> Result<Vec<(String, Option<String>)>> {
        let invalid = |causes: Vec<String>| {
            let message = format!("{file}: {}", causes.join("\n  "));
            Error::usage("input", message, "correct the file and ask again; nothing was added")
        };
        let inputs = parse(source).map_err(|cause| invalid(vec![cause]))?;
        self.require_clarifying()?;
        let (ids, questions) = self.state.clarification.number(&inputs).map_err(invalid)?;
        if !questions.is_empty() {
            self.record(Event::Asked { questions })?;
        }
        Ok(ids.into_iter().zip(inputs).map(|(id, q)| (id, q.key.map(|key| key.0))).collect())
    }
}

impl Clarification {
    /// The id of every input, and those that are new.
    fn number(
        &self,
        inputs: &[QuestionInput],
    ) -> Result<(Vec<String>, Vec<AskedQuestion>), Vec<String>> {
        if inputs.is_empty() {
            return Err(vec!["it holds no question".to_owned()]);
        }
        if self.questions.len() + inputs.len() > MAX_QUESTIONS {
            return Err(vec![format!("a feature takes at most {MAX_QUESTIONS} questions")]);
        }
        let (mut ids, mut faults, mut new) = (Vec::new(), Vec::new(), Vec::new());
        let mut dependencies = Vec::new();
        for (index, input) in inputs.iter().enumerate() {
            let asked = input.numbered(self.next_number() + new.len() as u32, &mut |cause| {
                faults.push(format!("question {}: {cause}", index + 1));
            });
            let standing = self.questions.iter().filter(|question| question.withdrawn.is_none());
            let same_key = |other: &&AskedQuestion| asked.key.is_some() && other.key == asked.key;
            let earlier = standing.map(|question| &question.asked).find(same_key);
            match (earlier, new.iter().find(same_key)) {
                (Some(earlier), _) if earlier.question == asked.question => {
                    ids.push(format!("Q{}", earlier.number));
                }
                (None, None) => {
                    ids.push(format!("Q{}", asked.number));
                    dependencies.push(&input.depends_on.0);
                    new.push(asked);
                }
                (earlier, _) => faults.push(format!(
                    "question {}: the key `{}` is taken by {}",
                    index + 1,
                    asked.key.as_deref().unwrap_or_default(),
                    earlier.map_or("another in this file".into(), |q| format!("Q{}", q.number))
                )),
            }
        }
        let all: Vec<&AskedQuestion> =
            self.questions.iter().map(|q| &q.asked).chain(&new).collect();
        let mut resolve = |name: &String| {
            let found = position_of(name, &all).map(|index| all[index].uid.clone());
            if found.is_none() {
                faults.push(format!("`depends_on` names `{name}`, which is no question"));
            }
            found
        };
        let resolved: Vec<Vec<String>> = dependencies
            .iter()
            .map(|names| names.iter().filter_map(&mut resolve).collect())
            .collect();
        new.iter_mut().zip(resolved).for_each(|(question, uids)| question.depends_on = uids);
        faults.extend(cycle(&new));
        if faults.is_empty() { Ok((ids, new)) } else { Err(faults) }
    }
}

impl QuestionInput {
    fn numbered(&self, number: u32, fault: &mut dyn FnMut(String)) -> AskedQuestion {
        let given = |text: Option<&String>| text.filter(|text| !text.trim().is_empty()).cloned();
        let module = self.module.as_deref().and_then(|name| {
            let listed = |cause| fault(format!("{cause} (all: {})", MODULES.join(", ")));
            module_named(name).map_err(listed).ok()
        });
        if self.question.trim().is_empty() {
            fault("`question` is empty".to_owned());
        }
        if self.options.iter().any(|option| option.label.0.is_empty()) {
            fault("an option's `label` is empty".to_owned());
        }
        let choice =
            |o: &OptionInput| Choice { label: o.label.0.clone(), impact: o.impact.clone() };
        let uid = blake3::hash(format!("{number} {}", self.question).as_bytes()).to_string();
        AskedQuestion {
            uid: text::abbreviate(&uid, 16).to_owned(),
            number,
            key: given(self.key.as_ref().map(|key| &key.0)),
            module: module.map(str::to_owned),
            question: self.question.clone(),
            options: self.options.iter().map(choice).collect(),
            multi: self.multi,
            depends_on: Vec::new(),
            waits_for: given(self.waits_for.as_ref()),
        }
    }
}

/// Earlier questions can't depend on new ones, so a cycle lies among the new.
fn cycle(new: &[AskedQuestion]) -> Option<String> {
    let mut stuck: Vec<&AskedQuestion> = new.iter().collect();
    let blocker = |question: &AskedQuestion, among: &[&AskedQuestion]| {
        among.iter().position(|other| question.depends_on.contains(&other.uid))
    };
    while let Some(free) = stuck.iter().position(|question| blocker(question, &stuck).is_none()) {
        stuck.remove(free);
    }
    let mut path = vec![0];
    let start = loop {
        let next = blocker(stuck.get(*path.last()?)?, &stuck)?;
        let seen = path.iter().position(|&index| index == next);
        path.push(next);
        if let Some(start) = seen {
            break start;
        }
    };
    let name = |q: &AskedQuestion| q.key.clone().unwrap_or(format!("Q{}", q.number));
    let names: Vec<String> = path[start..].iter().map(|&index| name(stuck[index])).collect();
    Some(format!("the dependencies form a cycle: {}", names.join(" -> ")))
}
