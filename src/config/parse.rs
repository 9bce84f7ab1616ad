//! Finds and parses `harness.toml`, giving every error its line.

use std::{
    io::Read,
    path::{Path, PathBuf},
};

use toml::de::{DeTable, DeValue};

use super::{Config, validate::Fault};
use crate::model::{CONFIG_FILE, Error, IoContext, Result, text};

const MAX_BYTES: u64 = 1024 * 1024;

/// The nearest folder, from `start` upwards, that has a config.
pub fn find_root(start: &Path) -> Result<PathBuf> {
    let root = start.ancestors().find(|folder| folder.join(CONFIG_FILE).is_file());
    root.map(Path::to_path_buf).ok_or_else(|| {
        let message = format!("there is no {CONFIG_FILE} in {} or above it", start.display());
        Error::usage("no-config", message, "create one with: harness init")
    })
}

/// The config's bytes, or enough of them for [`Config::parse`] to refuse it as too large.
pub fn read(root: &Path) -> Result<Vec<u8>> {
    let path = root.join(CONFIG_FILE);
    let mut bytes = Vec::new();
    std::fs::File::open(&path)
        .and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut bytes))
        .at("read", &path)?;
    Ok(bytes)
}

impl Config {
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        if bytes.len() as u64 > MAX_BYTES {
            return Err(invalid(
                None,
                "it is larger than the limit of 1 MiB",
                "move long commands into scripts",
            ));
        }
        let source =
            text::decode(bytes).map_err(|cause| invalid(None, &cause, "save it as UTF-8"))?;
        // A CR left inside a multi-line command would reach the shell.
        let source = source.replace("\r\n", "\n").replace('\r', "\n");
        let table = DeTable::parse(&source).map_err(|error| explain(&source, &error))?;
        refuse_newer_format(table.get_ref())?;
        let config: Self = toml::from_str(&source).map_err(|error| explain(&source, &error))?;
        config.validate().map_err(|fault| {
            let line = locate(table.get_ref(), &fault).map(|offset| line_at(&source, offset));
            invalid(line, &fault.message, &fault.hint)
        })?;
        Ok(config)
    }
}

fn invalid(line: Option<usize>, message: &str, hint: &str) -> Error {
    let place = line.map_or(CONFIG_FILE.to_owned(), |line| format!("{CONFIG_FILE}, line {line}"));
    Error::usage("config", format!("{place}: {message}"), hint)
}

/// Comes before the keys are read, since a newer format's keys would be called typos.
fn refuse_newer_format(table: &DeTable) -> Result<()> {
    match table.get("version").map(|version| version.get_ref()) {
        Some(DeValue::Integer(version)) if version.as_str() != "1" => Err(invalid(
            None,
            &format!("it has version {}, and this harness reads version 1", version.as_str()),
            "upgrade harness, or write: version = 1",
        )),
        _ => Ok(()),
    }
}

fn line_at(source: &str, offset: usize) -> usize {
    source.bytes().take(offset).filter(|&byte| byte == b'\n').count() + 1
}

fn explain(source: &str, error: &toml::de::Error) -> Error {
    let line = error.span().map(|span| line_at(source, span.start));
    let written = line.and_then(|line| source.lines().nth(line - 1)).unwrap_or_default().trim();
    let message = error.message().trim();
    // serde words these as "unknown field `x`, expected one of `a`, `b`".
    let mut quoted = message.split('`').skip(1).step_by(2);
    let word = quoted.next().unwrap_or_default();
    let known: Vec<&str> = quoted.collect();
    let what = [("unknown field", "key"), ("unknown variant", "value")]
        .into_iter()
        .find(|(start, _)| message.starts_with(start));
    if let (Some((_, what)), Some(nearest)) = (what, text::nearest(word, known.iter().copied())) {
        let message = format!("unknown {what} `{word}`; the nearest known {what} is `{nearest}`");
        return invalid(
            line,
            &message,
            &format!("write `{nearest}`, or one of: {}", known.join(", ")),
        );
    }
    if message.starts_with("missing field") {
        return invalid(
            line,
            &format!("{written} lacks the key `{word}`"),
            &format!("add a line below it: {word} = \"…\""),
        );
    }
    let hint = if written.contains(['“', '”', '‘', '’']) {
        "replace the curly quotes with straight ones (\")".to_owned()
    } else if written.contains(['\u{a0}', '\u{3000}', '\u{200b}', '\u{feff}']) {
        "the line holds an invisible or non-breaking space: type it again".to_owned()
    } else if written.starts_with('[') && message.contains("expected a sequence") {
        format!("this table takes double brackets: [{written}]")
    } else if written.contains('\\') && message.contains("escape") {
        "put text with backslashes in single quotes: '…'".to_owned()
    } else {
        format!("correct this line: {}", text::shorten(written, 120))
    };
    invalid(line, message, &hint)
}

/// The offset of the fault's key, or of its table when the key is not written.
fn locate(top: &DeTable, fault: &Fault) -> Option<usize> {
    let Some((name, index)) = fault.table else {
        return Some(top.get(fault.key)?.span().start);
    };
    let value = top.get(name)?;
    let table = value.get_ref().as_array().map_or(Some(value), |tables| tables.get(index))?;
    Some(table.get_ref().get(fault.key).unwrap_or(table).span().start)
}
