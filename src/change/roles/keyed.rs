//! JSON and TOML files of which some keys are set-up.

use std::collections::BTreeSet;

use jsonc_parser::{
    ParseOptions,
    cst::{CstInputValue, CstRootNode},
};
use serde_json::{Map, Value};
use toml_edit::{DocumentMut, Item};

const PACKAGE_TOOLS: &str = "jest jest-junit vitest mocha ava tap jasmine c8 nyc xo tsd standard \
    eslintConfig eslintIgnore prettier stylelint typeCoverage";
const PYTHON_TOOLS: &str = "pytest pytest_env coverage covdefaults diff_cover tox nox ruff black isort \
    flake8 pylint pycodestyle pydocstyle mypy pydantic-mypy pyright basedpyright ty pyrefly bandit \
    vulture deptry codespell interrogate importlinter inline-snapshot poe taskipy";
/// The other options say how to build, and new source may need them.
const STRICTNESS: &str = "strict noImplicit noUnused noUnchecked noFallthrough noProperty noCheck \
    alwaysStrict allowUn exactOptional useUnknown skipLibCheck checkJs suppress";

#[derive(Clone, Copy)]
pub enum Keyed<'a> {
    /// With the scripts that the gates reach.
    Package(&'a BTreeSet<String>),
    TsConfig,
    PyProject,
    Cargo,
}

impl Keyed<'_> {
    fn is_setup(self, keys: &[&str]) -> bool {
        let has = |list: &str, name: &str| list.split(' ').any(|it| it == name);
        match (self, keys) {
            (Self::Package(scripts), ["scripts", name]) => scripts.contains(*name),
            (Self::Package(_), [name]) => has(PACKAGE_TOOLS, name),
            (Self::TsConfig, ["include" | "exclude" | "files"]) => true,
            (Self::TsConfig, ["compilerOptions", name]) => {
                STRICTNESS.split(' ').any(|start| name.starts_with(start))
            }
            (Self::PyProject, ["tool", "pdm", "scripts"]) => true,
            (Self::PyProject, ["tool", name]) => has(PYTHON_TOOLS, name),
            // A member's `lints.workspace` needs the workspace's table, so both go together.
            (Self::Cargo, ["lints"] | ["workspace", "lints"]) => true,
            // These name files of tests, and so must come and go with them.
            (Self::Cargo, ["test"] | ["package", "autotests"] | ["lib", "test" | "doctest"]) => {
                true
            }
            _ => false,
        }
    }

    /// A hook, such as `pretest`, runs without being named.
    fn is_called_by_name(self, keys: &[String]) -> bool {
        let (Self::Package(scripts), [_, name]) = (self, keys) else { return false };
        let hooked = name.strip_prefix("pre").or(name.strip_prefix("post"));
        !hooked.is_some_and(|it| scripts.contains(it))
    }

    fn is_json(self) -> bool {
        matches!(self, Self::Package(_) | Self::TsConfig)
    }

    /// Gives the set-up by its keys, and the rest.
    pub fn split(self, text: &str) -> Option<(Settings, Map<String, Value>)> {
        let mut rest = match self.is_json() {
            true if text.trim().is_empty() => Map::new(),
            true => parse_json(text)?.object_value()?.to_serde_value()?.as_object()?.clone(),
            false => toml::from_str(text).ok()?,
        };
        let mut setup = Settings::new();
        self.take_setup(&mut rest, &[], &mut setup);
        setup.sort_by(|a, b| a.0.cmp(&b.0));
        Some((setup, rest))
    }

    fn take_setup(self, table: &mut Map<String, Value>, above: &[&str], setup: &mut Settings) {
        table.retain(|key, value| {
            let keys = [above, &[key.as_str()]].concat();
            if self.is_setup(&keys) {
                setup.push((keys.iter().map(|it| it.to_string()).collect(), value.take()));
                return false;
            }
            let Value::Object(inner) = value else { return true };
            self.take_setup(inner, &keys, setup);
            !inner.is_empty()
        });
    }

    /// Gives `text` with the set-up of `donor`. The rest keeps its layout.
    pub fn with_setup_of(self, text: &str, donor: &str) -> Option<String> {
        let (own, given) = (self.split(text)?.0, self.split(donor)?.0);
        let gone = own.iter().filter(|(keys, _)| given.iter().all(|it| it.0 != *keys));
        let gone = gone.filter(|(keys, _)| !self.is_called_by_name(keys));
        let set = given.iter().filter(|it| !own.contains(it));
        let edits =
            set.map(|(keys, value)| (keys, Some(value))).chain(gone.map(|it| (&it.0, None)));
        if self.is_json() {
            let root = parse_json(text)?;
            for (keys, value) in edits {
                set_json(&root, keys, value)?;
            }
            return Some(root.to_string());
        }
        let (mut document, donor): (DocumentMut, DocumentMut) =
            (text.parse().ok()?, donor.parse().ok()?);
        for (keys, _) in edits {
            let item = keys.iter().try_fold(donor.as_item(), |item, key| item.get(key));
            set_toml(document.as_item_mut(), keys, item)?;
        }
        Some(document.to_string())
    }
}

pub type Settings = Vec<(Vec<String>, Value)>;

fn parse_json(text: &str) -> Option<CstRootNode> {
    CstRootNode::parse(text, &ParseOptions::default()).ok()
}

fn set_json(root: &CstRootNode, keys: &[String], value: Option<&Value>) -> Option<()> {
    let (last, above) = keys.split_last()?;
    let top = root.object_value_or_create()?;
    let table = above.iter().try_fold(top, |table, key| table.object_value_or_create(key))?;
    match (table.get(last), value.map(json_input)) {
        (Some(entry), Some(value)) => entry.set_value(value),
        (Some(entry), None) => entry.remove(),
        (None, Some(value)) => drop(table.append(last, value)),
        (None, None) => {}
    }
    Some(())
}

fn json_input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(it) => CstInputValue::Bool(*it),
        Value::Number(it) => CstInputValue::Number(it.to_string()),
        Value::String(it) => CstInputValue::String(it.clone()),
        Value::Array(all) => CstInputValue::Array(all.iter().map(json_input).collect()),
        Value::Object(all) => CstInputValue::Object(
            all.iter().map(|(key, it)| (key.clone(), json_input(it))).collect(),
        ),
    }
}

fn set_toml(parent: &mut Item, keys: &[String], item: Option<&Item>) -> Option<()> {
    let is_inline = parent.is_inline_table();
    let table = parent.as_table_like_mut()?;
    match (keys, item) {
        ([key], None) => drop(table.remove(key)),
        ([key], Some(item)) if is_inline => {
            table.insert(key, Item::Value(item.clone().into_value().ok()?));
        }
        ([key], Some(item)) => drop(table.insert(key, item.clone())),
        _ => {
            let (key, below) = keys.split_first()?;
            let mut implicit = toml_edit::Table::new();
            implicit.set_implicit(true);
            set_toml(table.entry(key).or_insert(Item::Table(implicit)), below, item)?;
        }
    }
    Some(())
}
