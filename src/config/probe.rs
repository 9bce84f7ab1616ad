//! A check that is given on the command line, in place of a table of `harness.toml`.

use itertools::Itertools;
use serde::de::DeserializeOwned;
use toml::{Table, Value};

use super::{
    check::Check,
    page::Page,
    step::Step,
    top_level::Config,
    unknown_name::{UnknownName, unknown_name},
};
use crate::model::{CheckKind, Error, ErrorCode, Result, text};

const STEP_HINT: &str = "write it like: --step '{ click = \"text=Save\" }'";

pub struct Probe {
    pub kind: CheckKind,
    /// These are the keys that its table would have, but for `name` and `steps`.
    pub keys: Table,
    /// Each is as the user typed it.
    pub steps: Vec<String>,
}

impl Probe {
    /// Adds it to the config as a check, and gives that check's name.
    pub fn join(self, config: &mut Config) -> Result<String> {
        let Self { kind, mut keys, steps } = self;
        let mut name = "probe".to_owned();
        while config.check(&name).is_some() || config.servers.iter().any(|it| it.name == name) {
            name.push('+');
        }
        keys.insert("name".into(), name.clone().into());
        match kind {
            CheckKind::Gate => config.gates.push(read(keys)?),
            CheckKind::Request => config.requests.push(read(keys)?),
            CheckKind::Page => {
                let steps = (1..).zip(&steps).map(|(number, typed)| read_step(number, typed));
                config.pages.push(Page { steps: steps.try_collect()?, ..read(keys)? });
            }
        }
        config.validate().map_err(|fault| invalid(&fault.message, fault.hint))?;
        Ok(name)
    }
}

fn invalid(cause: &str, hint: impl Into<String>) -> Error {
    ErrorCode::Usage.error(format!("the probe can't run: {cause}"), hint)
}

fn read<T: DeserializeOwned>(keys: Table) -> Result<T> {
    let hint = "correct that flag; --help lists them";
    keys.try_into().map_err(|error: toml::de::Error| invalid(error.message().trim(), hint))
}

/// A step is TOML as in the config, with or without its braces, or the same in JSON.
fn read_step(number: usize, typed: &str) -> Result<Step> {
    let refuse = |cause: &str, hint: String| {
        invalid(&format!("step {number} ({}) {cause}", text::shorten(typed.trim(), 120)), hint)
    };
    let braced = match typed.trim() {
        table if table.starts_with('{') => table.to_owned(),
        keys => format!("{{ {keys} }}"),
    };
    let value = serde_json::from_str(&braced).or_else(|_| braced.parse::<Value>());
    let step = value.and_then(Value::try_into::<Step>).map_err(|error| {
        let message = error.message().trim();
        let Some(UnknownName { kind, word, nearest, known }) = unknown_name(message) else {
            return refuse(&format!("can't be read: {message}"), STEP_HINT.into());
        };
        let cause = format!("has the unknown {kind} `{word}`; the nearest is `{nearest}`");
        refuse(&cause, format!("write `{nearest}`, or one of: {}", known.join(", ")))
    })?;
    match step.fault() {
        Some((cause, hint)) => Err(refuse(&cause, hint.into())),
        None => Ok(step),
    }
}

/// Says what a check does, so that another person can do it again. Typed values, headers and bodies
/// are left out, since they may be secret.
pub fn describe(check: Check) -> String {
    let mut parts = match check {
        Check::Gate(gate) => vec![format!("run {}", gate.run.join(" && "))],
        Check::Request(request) => vec![format!("request {} {}", request.method(), request.path)],
        Check::Page(page) => {
            let sizes = page.viewports().into_iter().map(|viewport| viewport.name).join(" and ");
            let steps = page.actions().map(|step| step.to_string());
            [format!("page {} at {sizes}", page.path)].into_iter().chain(steps).collect()
        }
    };
    parts.extend(check.session().map(|name| format!("in the session of {name}")));
    parts.join(", ")
}
