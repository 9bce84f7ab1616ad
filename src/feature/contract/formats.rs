//! The formats of `tasks.json` and `rubric.json`. Their doc comments are the published schemas.

use serde::Deserialize;

use crate::{
    config::Viewport,
    feature::{
        event::Level,
        json::{self, Name, NameList},
    },
    model::CheckKind,
};

/// The steps in which a feature is built.
#[derive(Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[cfg_attr(test, schemars(title = "tasks.json"))]
pub struct Tasks {
    #[serde(rename = "$schema")]
    _schema: Option<String>,
    pub tasks: Vec<PlannedTask>,
    #[serde(default, deserialize_with = "json::or_default")]
    pub budget: FeatureBudget,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, expecting = "a task, as an object")]
#[cfg_attr(test, schemars(rename = "Task"))]
pub struct PlannedTask {
    /// What `harness task-done` is given.
    pub id: Name,
    #[serde(default, deserialize_with = "json::or_default")]
    pub title: String,
    #[serde(default, deserialize_with = "json::or_default")]
    pub description: String,
    /// The `REQ-n` that it delivers.
    #[serde(default, alias = "requirement")]
    pub requirements: NameList,
}

/// This feature's counts and cycles, in place of those in `harness.toml`.
#[derive(Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, expecting = "a budget, as an object")]
#[cfg_attr(test, schemars(rename = "Budget"))]
pub struct FeatureBudget {
    /// Passing evaluations in a row, on the same content, each by a different judge.
    #[cfg_attr(test, schemars(range(min = 1)))]
    pub stable_evaluations: Option<u32>,
    /// Failed evaluations after which the feature pauses.
    #[cfg_attr(test, schemars(range(min = 1)))]
    pub max_cycles: Option<u32>,
    /// The least score of a passing evaluation.
    #[cfg_attr(test, schemars(range(min = 0, max = 1)))]
    pub pass_score: Option<f64>,
    /// Consecutive passes of each check. It only raises the project's number.
    #[cfg_attr(test, schemars(range(min = 1)))]
    pub stable_passes: Option<u32>,
}

/// How a feature is scored.
#[derive(Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[cfg_attr(test, schemars(title = "rubric.json"))]
pub struct Rubric {
    #[serde(rename = "$schema")]
    _schema: Option<String>,
    pub items: Vec<RubricItem>,
}

/// Has either `check` or `judge`.
#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, expecting = "a rubric item, as an object")]
#[cfg_attr(test, schemars(rename = "Item"))]
pub struct RubricItem {
    /// What `harness judge` is given.
    pub id: Name,
    /// The `REQ-n` that it tests.
    #[serde(default, alias = "requirements")]
    pub requirement: NameList,
    #[serde(default, deserialize_with = "json::or_default")]
    pub level: Level,
    /// The check of `harness.toml` whose result scores it.
    pub check: Option<String>,
    /// What a judge must see.
    pub judge: Option<String>,
    /// The kind of check that a judgement must cite.
    pub evidence: Option<EvidenceKind>,
    /// A judgement must cite a picture of this size: `desktop`, `tablet`, `mobile` or like `375x667`.
    #[cfg_attr(test, schemars(with = "Option<String>"))]
    pub viewport: Option<RubricViewport>,
    /// For the evaluator to read.
    #[serde(rename = "description", alias = "title")]
    _description: Option<String>,
}

#[derive(Clone, Copy, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[cfg_attr(test, schemars(rename = "Evidence", extend("enum" = ["page", "request", "gate"])))]
pub struct EvidenceKind(#[cfg_attr(test, schemars(with = "String"))] pub CheckKind);

#[derive(Deserialize)]
#[serde(try_from = "String")]
pub struct RubricViewport(pub Viewport);

impl TryFrom<String> for RubricViewport {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        Viewport::from_text(&text).map(Self)
    }
}

impl Tasks {
    pub fn parse(source: &str) -> Result<Self, String> {
        let from_list = |tasks| Self { tasks, ..Self::default() };
        if json::is_list(source) { json::parse(source).map(from_list) } else { json::parse(source) }
    }
}

impl Rubric {
    pub fn parse(source: &str) -> Result<Self, String> {
        let from_list = |items| Self { items, ..Self::default() };
        if json::is_list(source) { json::parse(source).map(from_list) } else { json::parse(source) }
    }
}
