//! Adding questions: their input format, their numbers and their dependencies.

use std::collections::HashMap;

use serde::Deserialize;

use super::settle::{module_named, require_clarifying};
use crate::{
    feature::{
        clarification::{Clarification, MODULES, position_of},
        event::{AskedQuestion, Choice, FeatureEvent},
        files::InputFile,
        free_text,
        json::{self, Name, NameList},
        store::Feature,
    },
    model::{Digest, ErrorCode, Result},
};

const MAX_QUESTIONS: usize = 500;

/// A question for the user.
#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, expecting = "a question, as an object")]
#[cfg_attr(test, schemars(rename = "Question"))]
pub struct QuestionInput {
    /// A name that `depends_on` and the commands can use in place of its number.
    key: Option<Name>,
    /// The module that its answer settles.
    #[cfg_attr(test, schemars(extend("enum" = MODULES)))]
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
    depends_on: NameList,
    /// A fact to look up first. `harness clarify resolve` clears it.
    waits_for: Option<String>,
}

#[derive(Clone, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, expecting = "an option like {\"label\": …, \"impact\": …}")]
#[cfg_attr(test, schemars(rename = "Option"))]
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

/// Takes a list, `{"questions": [...]}`, or one question.
fn parse(source: &str) -> Result<Vec<QuestionInput>, String> {
    match json::parse::<serde_json::Value>(source)? {
        list if list.is_array() => json::parse(source),
        it if it.get("questions").is_some() => {
            json::parse::<Wrapped>(source).map(|it| it.questions)
        }
        _ => json::parse(source).map(|single| vec![single]),
    }
}

#[derive(serde::Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct QuestionName {
    pub id: String,
    key: Option<String>,
}

/// A question that was asked before, with the same key and words, keeps its id.
pub fn ask(feature: &mut Feature, file: &InputFile) -> Result<Vec<QuestionName>> {
    let invalid = |causes: Vec<String>| {
        let message = format!("{}: {}", file.path.display(), causes.join("\n  "));
        ErrorCode::Input.error(message, "correct the file and ask again; nothing was added")
    };
    let source = free_text::of_json(feature.project(), &file.text);
    let inputs = parse(&source).map_err(|cause| invalid(vec![cause]))?;
    require_clarifying(feature)?;
    let (names, questions) = number(&feature.state.clarification, &inputs).map_err(invalid)?;
    if !questions.is_empty() {
        feature.record(FeatureEvent::Asked { questions })?;
    }
    Ok(names)
}

/// Gives the name of every input, and the questions that are new.
fn number(
    known: &Clarification,
    inputs: &[QuestionInput],
) -> Result<(Vec<QuestionName>, Vec<AskedQuestion>), Vec<String>> {
    if inputs.is_empty() {
        return Err(vec!["it holds no question".to_owned()]);
    }
    if known.questions.len() + inputs.len() > MAX_QUESTIONS {
        return Err(vec![format!("a feature takes at most {MAX_QUESTIONS} questions")]);
    }
    let (mut names, mut faults, mut new) = (Vec::new(), Vec::new(), Vec::new());
    for (index, input) in inputs.iter().enumerate() {
        let mut fault = |cause| faults.push(format!("question {}: {cause}", index + 1));
        let asked = input.numbered(known.next_number() + new.len() as u32, &mut fault);
        let standing = known.questions.iter().filter(|question| question.withdrawn.is_none());
        let same_key = |other: &&AskedQuestion| asked.key.is_some() && other.key == asked.key;
        let earlier = standing.map(|question| &question.asked).find(same_key);
        let id = format!("Q{}", earlier.unwrap_or(&asked).number);
        names.push(QuestionName { id: id.clone(), key: input.key.clone().map(|key| key.0) });
        match (earlier, new.iter().find(same_key)) {
            (Some(earlier), _) if earlier.question == asked.question => {}
            (None, None) => new.push(asked),
            _ => {
                let by = if earlier.is_some() { &id } else { "another in this file" };
                fault(format!("the key `{}` is taken by {by}", asked.key.unwrap_or_default()));
            }
        }
    }
    // Only now that all have their numbers can the names in `depends_on` become uids.
    let all: Vec<_> = known.questions.iter().map(|q| &q.asked).chain(&new).collect();
    let (mut linked, mut places) = (new.clone(), HashMap::new());
    for name in linked.iter_mut().flat_map(|question| &mut question.depends_on) {
        match *places.entry(name.clone()).or_insert_with(|| position_of(name, &all)) {
            Some(index) => name.clone_from(&all[index].uid),
            None => faults.push(format!("`depends_on` names `{name}`, which is no question")),
        }
    }
    faults.extend(cycle(&linked));
    if faults.is_empty() { Ok((names, linked)) } else { Err(faults) }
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
        let choice = |OptionInput { label, impact }| Choice { label: label.0, impact };
        AskedQuestion {
            uid: Digest::of(format!("{number} {}", self.question).as_bytes())[..16].to_owned(),
            number,
            key: given(self.key.as_ref().map(|key| &key.0)),
            module: module.map(str::to_owned),
            question: self.question.clone(),
            options: self.options.iter().cloned().map(choice).collect(),
            multi: self.multi,
            depends_on: self.depends_on.0.clone(),
            waits_for: given(self.waits_for.as_ref()),
        }
    }
}

/// Earlier questions can't depend on new ones, so a cycle lies among the new.
fn cycle(new: &[AskedQuestion]) -> Option<String> {
    let places: HashMap<&str, usize> = new.iter().map(|it| &*it.uid).zip(0..).collect();
    let blockers =
        |place: usize| new[place].depends_on.iter().filter_map(|uid| places.get(&**uid).copied());
    let (mut is_seen, mut is_free) = (vec![false; new.len()], vec![false; new.len()]);
    let (mut path, mut untried) = (Vec::new(), Vec::new());
    let start = loop {
        let next: Option<usize> = match untried.last_mut() {
            Some(rest) => Iterator::next(rest),
            None => Some(is_seen.iter().position(|seen| !seen)?),
        };
        match next {
            None => {
                untried.pop();
                is_free[path.pop()?] = true;
            }
            Some(next) if is_free[next] => {}
            Some(next) => {
                path.push(next);
                if std::mem::replace(&mut is_seen[next], true) {
                    break path.iter().position(|&place: &usize| place == next)?;
                }
                untried.push(blockers(next));
            }
        }
    };
    let name = |q: &AskedQuestion| q.key.clone().unwrap_or(format!("Q{}", q.number));
    let names: Vec<String> = path[start..].iter().map(|&index| name(&new[index])).collect();
    Some(format!("the dependencies form a cycle: {}", names.join(" -> ")))
}
