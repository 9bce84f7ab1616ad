//! A table of the `harness.toml` that `init` writes, with the comments around it.

use std::fmt;

use toml::Value;

use crate::model::text;

/// These are written first, in this order.
const LEADING_KEYS: [&str; 5] = ["name", "run", "static", "path", "cwd"];

pub struct ConfigTable {
    pub kind: &'static str,
    keys: toml::Table,
    /// Why it is written as a comment, if it is.
    pub off: String,
    /// What its command was chosen from, where there was a choice.
    pub doubt: Vec<String>,
    /// It stays on only if it passes now.
    pub is_on_trial: bool,
    /// A line to write below it, as a comment.
    tip: String,
}

impl ConfigTable {
    /// Takes a preset's entry, with its texts filled in.
    pub fn new(kind: &'static str, mut keys: toml::Table) -> Self {
        let mut remark = |key| {
            let parts = keys.remove(key).as_ref().map(texts).unwrap_or_default();
            parts.iter().map(|part| text::one_line(part).into_owned()).collect::<Vec<_>>()
        };
        let (off, doubt, tip) = (remark("off").concat(), remark("doubt"), remark("tip").concat());
        let is_on_trial = keys.remove("trial").is_some();
        if let Some(run) = keys.get_mut("run")
            && let Some([only]) = run.as_array().map(Vec::as_slice)
        {
            *run = only.clone();
        }
        Self { kind, keys, off, doubt, is_on_trial, tip }
    }

    pub fn gate(name: &str, run: &str) -> Self {
        let keys = [("name".into(), name.into()), ("run".into(), run.into())];
        Self::new("gate", keys.into_iter().collect())
    }

    pub fn text(&self, key: &str) -> &str {
        self.keys.get(key).and_then(Value::as_str).unwrap_or_default()
    }

    pub fn name(&self) -> &str {
        self.text("name")
    }

    pub fn commands(&self) -> Vec<String> {
        self.keys.get("run").map(texts).unwrap_or_default()
    }

    pub fn is_on(&self) -> bool {
        self.off.is_empty()
    }

    pub fn runs_tests(&self) -> bool {
        self.is_on() && self.name().ends_with("test")
    }

    pub fn summary(&self) -> String {
        let subject = self.commands().join("; ") + self.text("static") + self.text("path");
        format!("{} {} ({})", self.kind, self.name(), text::one_line(&subject))
    }
}

/// Gives a text, or those of a list, without the empty ones.
pub fn texts(value: &Value) -> Vec<String> {
    match value {
        Value::Array(items) => items.iter().flat_map(texts).collect(),
        Value::String(text) if !text.is_empty() => vec![text.clone()],
        _ => Vec::new(),
    }
}

impl fmt::Display for ConfigTable {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut keys: Vec<_> = self.keys.iter().collect();
        let rank = |key: &str| LEADING_KEYS.iter().position(|leading| *leading == key);
        keys.sort_by_key(|(key, _)| rank(key).unwrap_or(LEADING_KEYS.len()));
        let lines: String = keys.iter().map(|(key, value)| format!("\n{key} = {value}")).collect();
        let table = format!("[[{}]]{lines}", self.kind);
        if !self.is_on() {
            return write!(out, "# Off, because {}.\n# {}", self.off, table.replace('\n', "\n# "));
        }
        self.doubt.iter().try_for_each(|doubt| writeln!(out, "# Note: {doubt}."))?;
        out.write_str(&table)?;
        if self.tip.is_empty() { Ok(()) } else { write!(out, "\n# {}", self.tip) }
    }
}
