//! `$NAME` and `${NAME}` in steps and requests.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::{context::Context, failure::Failure};
use crate::{model::Reason, redact::Redactor};

/// Masking a shorter value wherever it occurs would garble the rest.
const SHORTEST_SECRET: usize = 4;

/// A bare name is in capitals, so that prices and most passwords need no escape.
static ANY_FORM: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"\$\$|\$\{([A-Za-z_][A-Za-z0-9_]*)\}|\$([A-Z_][A-Z0-9_]*)(?-u:\b)"));
static BRACED: LazyLock<Regex> = LazyLock::new(|| pattern(r"\$\{([A-Za-z_][A-Za-z0-9_]*)\}"));

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is valid")
}

/// Fills in variables, and remembers their values so that they can be masked.
pub struct Variables {
    context: Context,
    secrets: Vec<String>,
}

impl Variables {
    pub fn new(context: &Context) -> Self {
        Self { context: context.clone(), secrets: Vec::new() }
    }

    /// Fills in both forms, and takes `$$` for a dollar sign.
    pub fn expand(&mut self, text: &str) -> Result<String, Failure> {
        self.replace(&ANY_FORM, text)
    }

    /// This suits bodies and paths, where GraphQL and OData have their own use for `$name`.
    pub fn expand_braced(&mut self, text: &str) -> Result<String, Failure> {
        self.replace(&BRACED, text)
    }

    pub fn keep_secret(&mut self, value: &str) {
        self.secrets.push(value.to_owned());
    }

    /// Gives the context's redactor, which now knows these values too.
    pub fn masking(&self) -> Redactor {
        let long = self.secrets.iter().filter(|secret| secret.chars().count() >= SHORTEST_SECRET);
        self.context.redactor.with_secrets(long.cloned())
    }

    fn replace(&mut self, pattern: &Regex, text: &str) -> Result<String, Failure> {
        let mut unset = None;
        let expanded = pattern.replace_all(text, |found: &Captures| {
            let Some(name) = found.get(1).or(found.get(2)).map(|name| name.as_str()) else {
                return "$".to_owned();
            };
            // CI passes an empty value where it withholds a secret.
            let value = self.context.variable(name).unwrap_or_default();
            if value.is_empty() {
                unset = Some(name.to_owned());
            }
            self.keep_secret(&value);
            value
        });
        let Some(name) = unset else { return Ok(expanded.into_owned()) };
        let detail = format!("the environment variable {name} is not set");
        let hint = format!(
            "export {name} before running harness, or put it in the `env_file`; in a step or a header, $$ is a dollar sign"
        );
        Err(Failure::error(Reason::Variable, detail, hint))
    }
}
