//! The presets in `config/presets/`, and the filling of their templates. Their format is in
//! `CONTRIBUTING.md`.

use std::collections::BTreeMap;

use minijinja::Environment;
use serde::Deserialize;
use toml::Value;

use crate::{
    model::{Result, text},
    setup::templates::broken_template,
};

/// The order counts: a later preset can ask whether an earlier one found tests.
const PRESETS: [&str; 11] = [
    include_str!("../../../config/presets/node.toml"),
    include_str!("../../../config/presets/cargo.toml"),
    include_str!("../../../config/presets/python.toml"),
    include_str!("../../../config/presets/go.toml"),
    include_str!("../../../config/presets/maven.toml"),
    include_str!("../../../config/presets/gradle.toml"),
    include_str!("../../../config/presets/ruby.toml"),
    include_str!("../../../config/presets/cmake.toml"),
    include_str!("../../../config/presets/meson.toml"),
    include_str!("../../../config/presets/make.toml"),
    include_str!("../../../config/presets/static.toml"),
];
pub const NAMES: &str =
    "npm, pnpm, Yarn, Bun, Cargo, Python, Go, Maven, Gradle, Ruby, CMake, Meson, Make, plain HTML";

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Preset {
    pub name: String,
    when: String,
    passed_over: String,
    pub image: Option<String>,
    #[serde(rename = "let")]
    variables: BTreeMap<String, toml::Spanned<String>>,
    pub gate: Vec<toml::Table>,
    pub server: Vec<toml::Table>,
    pub page: Vec<toml::Table>,
    pub ignore: Vec<toml::Table>,
    pub setup: Vec<toml::Table>,
    pub toolchain: Vec<Toolchain>,
    pub note: Vec<toml::Table>,
}

/// A GitHub action that installs the version which a file of the project names.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Toolchain {
    pub uses: String,
    pub files: Vec<String>,
    /// The action's input that takes the file's path.
    pub input: String,
    /// The input takes the folder that holds the file.
    #[serde(default)]
    pub takes_folder: bool,
    #[serde(default)]
    pub with: BTreeMap<String, String>,
    /// The stack's folder, from the root.
    #[serde(skip)]
    pub folder: String,
}

impl Preset {
    pub fn all() -> Result<Vec<Self>> {
        PRESETS.iter().map(|source| toml::from_str(source).map_err(broken_template)).collect()
    }

    /// Names the tests that it would have run, had it applied.
    pub fn passed_over(&self, environment: &Environment) -> Result<Option<String>> {
        let named = environment.render_str(&self.passed_over, ()).map_err(broken_template)?;
        Ok(Some(text::one_line(&named).into_owned()).filter(|named| !named.is_empty()))
    }

    pub fn applies(&self, environment: &Environment) -> Result<bool> {
        holds(environment, &self.when)
    }

    /// Gives it with only the entries that apply, and their texts filled in.
    pub fn applied(mut self, environment: &mut Environment) -> Result<Self> {
        let mut variables: Vec<_> = std::mem::take(&mut self.variables).into_iter().collect();
        variables.sort_by_key(|(_, template)| template.span().start);
        for (name, template) in variables {
            let value = evaluate(environment, template.get_ref())?;
            environment.add_global(name, value);
        }
        let Self { gate, server, page, ignore, setup, note, .. } = &mut self;
        for entries in [gate, server, page, ignore, setup, note] {
            *entries = applicable(environment, std::mem::take(entries))?;
        }
        self.server.truncate(1);
        Ok(self)
    }
}

fn holds(environment: &Environment, condition: &str) -> Result<bool> {
    let value = environment.compile_expression(condition).and_then(|parsed| parsed.eval(()));
    Ok(value.map_err(broken_template)?.is_true())
}

/// A text that is one `{{ … }}` gives that value as it is, so it may be a list or a table.
fn evaluate(environment: &Environment, text: &str) -> Result<minijinja::Value> {
    let inner = text.strip_prefix("{{").and_then(|rest| rest.strip_suffix("}}"));
    let value = match inner.filter(|inner| !inner.contains("{{")) {
        Some(expression) => environment.compile_expression(expression).and_then(|it| it.eval(())),
        None => environment.render_str(text, ()).map(Into::into),
    };
    value.map_err(broken_template)
}

fn applicable(environment: &Environment, entries: Vec<toml::Table>) -> Result<Vec<toml::Table>> {
    let mut kept = Vec::new();
    for mut entry in entries {
        let condition = entry.remove("when");
        if holds(environment, condition.as_ref().and_then(Value::as_str).unwrap_or("true"))? {
            let mut table = toml::Table::new();
            for (key, value) in entry {
                table.extend(filled(environment, value)?.map(|value| (key, value)));
            }
            kept.push(table);
        }
    }
    Ok(kept)
}

/// Gives `None` for a value that comes out empty or false.
fn filled(environment: &Environment, value: Value) -> Result<Option<Value>> {
    match value {
        Value::String(text) => {
            let value = Some(evaluate(environment, &text)?).filter(minijinja::Value::is_true);
            value.map(Value::try_from).transpose().map_err(broken_template)
        }
        Value::Array(items) => {
            let items = items.into_iter().filter_map(|item| filled(environment, item).transpose());
            let items: Vec<Value> = items.collect::<Result<_>>()?;
            Ok((!items.is_empty()).then_some(Value::Array(items)))
        }
        other => Ok(Some(other)),
    }
}
