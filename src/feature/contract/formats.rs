//! `tasks.json` and `rubric.json`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::prd;
use crate::{
    feature::json::{self, Name, Names},
    model::CheckKind,
};

/// The steps in which a feature is built.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(title = "tasks.json")]
pub struct Tasks {
    #[serde(rename = "$schema")]
    _schema: Option<String>,
    pub tasks: Vec<Task>,
    #[serde(default, deserialize_with = "json::or_default")]
    pub budget: Budget,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a task, as an object")]
pub struct Task {
    /// What `harness task-done` is given.
    pub id: Name,
    #[serde(default, deserialize_with = "json::or_default")]
    pub title: String,
    #[serde(default, deserialize_with = "json::or_default")]
    pub description: String,
    /// The `REQ-n` that it delivers.
    #[serde(default, alias = "requirement")]
    pub requirements: Names,
}

/// This feature's counts and cycles, in place of those in `harness.toml`.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a budget, as an object")]
pub struct Budget {
    /// Passing evaluations in a row, on the same content, each by a different judge.
    #[schemars(range(min = 1))]
    pub stable_evaluations: Option<u32>,
    /// Failed evaluations after which the feature pauses.
    #[schemars(range(min = 1))]
    pub max_cycles: Option<u32>,
    /// The least score of a passing evaluation.
    #[schemars(range(min = 0, max = 1))]
    pub pass_score: Option<f64>,
    /// Consecutive passes of each check. It only raises the project's number.
    #[schemars(range(min = 1))]
    pub stable_passes: Option<u32>,
}

/// How a feature is scored.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(title = "rubric.json")]
pub struct Rubric {
    #[serde(rename = "$schema")]
    _schema: Option<String>,
    pub items: Vec<Item>,
}

/// Has either `check` or `judge`.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a rubric item, as an object")]
pub struct Item {
    /// What `harness judge` is given.
    pub id: Name,
    /// The `REQ-n` that it tests.
    #[serde(default, alias = "requirements")]
    pub requirement: Names,
    #[serde(default, deserialize_with = "json::or_default")]
    pub level: Level,
    /// The check of `harness.toml` whose result scores it.
    pub check: Option<String>,
    /// What a judge must see.
    pub judge: Option<String>,
    /// The kind of check that a judgement must cite.
    pub evidence: Option<Evidence>,
    /// For the evaluator to read.
    #[serde(rename = "description", alias = "title")]
    _description: Option<String>,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    /// A 0 fails the evaluation whatever the average.
    Essential,
    #[default]
    Important,
    Optional,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Evidence {
    Page,
    Request,
    Gate,
}

impl Level {
    pub fn word(self) -> &'static str {
        match self {
            Self::Essential => "essential",
            Self::Important => "important",
            Self::Optional => "optional",
        }
    }
}

impl Tasks {
    pub fn parse(source: &str) -> Result<Self, String> {
        if json::is_list(source) {
            return json::parse(source).map(|tasks| Self { tasks, ..Self::default() });
        }
        json::parse(source)
    }
}

impl Rubric {
    pub fn parse(source: &str) -> Result<Self, String> {
        if json::is_list(source) {
            return json::parse(source).map(|items| Self { items, ..Self::default() });
        }
        json::parse(source)
    }
}

fn numbers(names: &Names) -> Vec<u32> {
    names.0.iter().flat_map(|name| prd::numbers_named(name)).collect()
}

impl Task {
    pub fn requirement_numbers(&self) -> Vec<u32> {
        numbers(&self.requirements)
    }
}

impl Item {
    pub fn requirement_numbers(&self) -> Vec<u32> {
        numbers(&self.requirement)
    }

    pub fn requirement_labels(&self) -> Vec<String> {
        self.requirement_numbers().into_iter().map(prd::label).collect()
    }

    pub fn evidence_kind(&self) -> Option<CheckKind> {
        self.evidence.map(|evidence| match evidence {
            Evidence::Page => CheckKind::Page,
            Evidence::Request => CheckKind::Request,
            Evidence::Gate => CheckKind::Gate,
        })
    }
}
