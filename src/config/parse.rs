//! Finds and parses `harness.toml`, giving every error its line.

use std::{
    fmt::Display,
    io::Read,
    path::{Path, PathBuf},
};

use serde::de::DeserializeOwned;
use toml::de::DeTable;

use super::{
    fault::{Fault, Validity},
    unknown_name::{UnknownName, in_plain_words, unknown_name},
};
use crate::model::{CONFIG_FILE, Error, ErrorCode, IoContext, Result, text};

const MAX_BYTES: u64 = 1024 * 1024;

/// Finds the nearest folder, from `start` upwards, that has a config.
pub fn find_root(start: &Path) -> Result<PathBuf> {
    let root = start.ancestors().find(|folder| folder.join(CONFIG_FILE).is_file());
    root.map(Path::to_path_buf).ok_or_else(|| {
        let message = format!("there is no {CONFIG_FILE} in {} or above it", start.display());
        ErrorCode::NoConfig.error(message, "create one with: harness init")
    })
}

/// Reads the config's bytes, or enough of them for parsing to refuse it as too large.
pub fn read(root: &Path) -> Result<Vec<u8>> {
    let path = root.join(CONFIG_FILE);
    let mut bytes = Vec::new();
    std::fs::File::open(&path)
        .and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut bytes))
        .at("read", &path)?;
    Ok(bytes)
}

pub fn from_bytes<T: DeserializeOwned>(bytes: &[u8], validate: fn(&T) -> Validity) -> Result<T> {
    if bytes.len() as u64 > MAX_BYTES {
        let hint = "move long commands into scripts";
        return Err(invalid(None, "it is larger than the limit of 1 MiB", hint));
    }
    let source = text::decode(bytes).map_err(|cause| invalid(None, &cause, cause.remedy()))?;
    // A CR left inside a multi-line command would reach the shell.
    let source = source.replace("\r\n", "\n").replace('\r', "\n");
    let table = DeTable::parse(&source).map_err(|error| explain(&source, &error))?.into_inner();
    // The version comes first, since a newer format's keys would be called typos.
    let version = table.get("version").and_then(|it| it.get_ref().as_integer());
    if let Some(version) = version.map(|it| it.as_str()).filter(|version| *version != "1") {
        let cause = format!("it has version {version}, and this harness reads version 1");
        return Err(invalid(None, cause, "upgrade harness, or write: version = 1"));
    }
    let config = toml::from_str(&source).map_err(|error| explain(&source, &error))?;
    validate(&config).map_err(|fault| {
        let line = locate(&table, &fault).map(|offset| line_at(&source, offset));
        invalid(line, fault.message, fault.hint)
    })?;
    Ok(config)
}

fn invalid(line: Option<usize>, message: impl Display, hint: impl Into<String>) -> Error {
    let place = line.map_or(CONFIG_FILE.to_owned(), |line| format!("{CONFIG_FILE}, line {line}"));
    ErrorCode::Config.error(format!("{place}: {message}"), hint)
}

fn line_at(source: &str, offset: usize) -> usize {
    source.bytes().take(offset).filter(|&byte| byte == b'\n').count() + 1
}

fn explain(source: &str, error: &toml::de::Error) -> Error {
    let line = error.span().map(|span| line_at(source, span.start));
    let written = line.and_then(|line| source.lines().nth(line - 1)).unwrap_or_default().trim();
    let message = error.message().trim();
    if let Some(UnknownName { kind, word, nearest, known }) = unknown_name(message) {
        let message = format!("unknown {kind} `{word}`; the nearest known {kind} is `{nearest}`");
        let hint = format!("write `{nearest}`, or one of: {}", known.join(", "));
        return invalid(line, message, hint);
    }
    if let Some(key) = message.strip_prefix("missing field `").and_then(|it| it.split('`').next()) {
        let hint = format!("add a line below it: {key} = \"…\"");
        return invalid(line, format!("{written} lacks the key `{key}`"), hint);
    }
    let hint = if written.contains(['“', '”', '‘', '’']) {
        "replace the curly quotes with straight ones (\")".to_owned()
    } else if written.contains(text::INVISIBLE) {
        "the line holds an invisible or non-breaking space: type it again".to_owned()
    } else if written.starts_with("```") {
        "remove the Markdown code fence around the text".to_owned()
    } else if written.starts_with('[') && message.contains("expected a sequence") {
        format!("this table takes double brackets: [{written}]")
    } else if written.contains('\\') && message.contains("escape") {
        "put text with backslashes in single quotes: '…'".to_owned()
    } else {
        format!("correct this line: {}", text::shorten(written, 120))
    };
    invalid(line, in_plain_words(message), hint)
}

/// Finds the offset of the fault's key, or of its table when the key is not written.
fn locate(top: &DeTable, fault: &Fault) -> Option<usize> {
    let Some((name, index)) = &fault.table else {
        return Some(top.get(fault.key)?.span().start);
    };
    let value = top.get(name.as_str())?;
    let table = value.get_ref().as_array().map_or(Some(value), |tables| tables.get(*index))?;
    Some(table.get_ref().get(fault.key).unwrap_or(table).span().start)
}
