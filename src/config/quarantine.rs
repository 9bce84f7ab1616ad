//! A gate's `quarantine`: how it is read, and how an entry is written into the user's file.

use serde::{Deserialize, Deserializer, de};
use toml_edit::{Array, DocumentMut, InlineTable, Item, TableLike, Value};

use super::{
    fault::{Validity, refuse},
    values::Scalar,
};
use crate::model::{CONFIG_FILE, ErrorCode, QuarantineEntry, Result, text};

const KEY: &str = "quarantine";
const MAX_ENTRIES: usize = 1000;
const UTF8_MARK: &str = "\u{feff}";

/// TOML has dates of its own, so `until` may come with or without quotes.
pub(super) fn entries<'de, D: Deserializer<'de>>(
    from: D,
) -> Result<Vec<QuarantineEntry>, D::Error> {
    #[derive(Deserialize)]
    #[serde(
        deny_unknown_fields,
        expecting = "{ test = \"…\", reason = \"…\", until = \"2027-01-31\" }"
    )]
    struct Written {
        test: String,
        reason: String,
        until: Scalar,
    }
    let entry = |Written { test, reason, until: Scalar(until) }| {
        let no_day =
            |_| de::Error::custom(format!("\"{until}\" is not a day, such as \"2027-01-31\""));
        Ok(QuarantineEntry { test, reason, until: until.trim().parse().map_err(no_day)? })
    };
    Vec::<Written>::deserialize(from)?.into_iter().map(entry).collect()
}

pub(super) fn validate(entries: &[QuarantineEntry]) -> Validity {
    if entries.len() > MAX_ENTRIES {
        let message = format!("`{KEY}` has more than the limit of {MAX_ENTRIES} entries");
        return refuse(KEY, message, "fix some of those tests, or take them out of the gate");
    }
    if entries.iter().any(|it| it.test.trim().is_empty() || it.reason.trim().is_empty()) {
        let hint = "let harness write it: harness quarantine GATE TEST --reason R";
        return refuse(KEY, format!("an entry of `{KEY}` has an empty `test` or `reason`"), hint);
    }
    Ok(())
}

/// Gives the config with these entries in the gate, each in place of any for the same test.
/// Comments, layout and line ends are kept.
pub fn with_quarantine(config: &[u8], gate: &str, added: &[QuarantineEntry]) -> Result<Vec<u8>> {
    let unedited = || {
        let hint = format!("add the entry to the gate's `{KEY}` yourself, then run this again");
        ErrorCode::Config.error(format!("{CONFIG_FILE} could not be edited"), hint)
    };
    let source = text::decode(config).map_err(|cause| unedited().caused_by(cause))?;
    let line_end = ["\r\n", "\r"].into_iter().find(|it| source.contains(it)).unwrap_or("\n");
    let parsed = source.replace("\r\n", "\n").replace('\r', "\n").parse::<DocumentMut>();
    let mut document = parsed.map_err(|cause| unedited().caused_by(cause))?;
    let table = document.get_mut("gate").and_then(|it| named(it, gate)).ok_or_else(unedited)?;
    let list = table.entry(KEY).or_insert(Item::Value(Array::new().into()));
    added.iter().try_for_each(|entry| put(list, entry)).ok_or_else(unedited)?;
    let mark = if config.starts_with(UTF8_MARK.as_bytes()) { UTF8_MARK } else { "" };
    Ok(format!("{mark}{}", document.to_string().replace('\n', line_end)).into_bytes())
}

/// A list of tables is written either as `[[key]]` or as `key = [{ … }]`.
fn tables(list: &mut Item) -> Vec<&mut dyn TableLike> {
    match list {
        Item::ArrayOfTables(tables) => tables.iter_mut().map(|it| it as _).collect(),
        Item::Value(Value::Array(items)) => {
            items.iter_mut().filter_map(|it| Some(it.as_inline_table_mut()? as _)).collect()
        }
        _ => Vec::new(),
    }
}

fn has_text(table: &dyn TableLike, key: &str, text: &str) -> bool {
    table.get(key).and_then(Item::as_str) == Some(text)
}

fn named<'a>(gates: &'a mut Item, name: &str) -> Option<&'a mut dyn TableLike> {
    tables(gates).into_iter().find(|gate| has_text(*gate, "name", name))
}

fn put(list: &mut Item, QuarantineEntry { test, reason, until }: &QuarantineEntry) -> Option<()> {
    let fields = [("test", test.clone()), ("reason", reason.clone()), ("until", until.to_string())];
    if let Some(known) = tables(list).into_iter().find(|it| has_text(*it, "test", test)) {
        for (key, text) in fields {
            let value = known.get_mut(key)?.as_value_mut()?;
            let decor = value.decor().clone();
            *value = text.into();
            *value.decor_mut() = decor;
        }
        return Some(());
    }
    let entry = InlineTable::from_iter(fields);
    match list {
        Item::ArrayOfTables(tables) => tables.push(entry.into_table()),
        Item::Value(Value::Array(items)) => {
            // With a line for each entry, two branches that add one merge more easily.
            let before = items.trailing().as_str().unwrap_or_default().trim_end().to_owned();
            items.push_formatted(Value::from(entry).decorated(before + "\n  ", ""));
            items.set_trailing_comma(true);
            items.set_trailing("\n");
        }
        _ => return None,
    }
    Some(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_entry_is_added_or_renewed_and_the_rest_of_the_file_stays() {
        let until = "2027-01-31".parse().unwrap();
        let added = [QuarantineEntry { test: "t".into(), reason: "red".into(), until }];
        let entry = r#"{ test = "t", reason = "red", until = "2027-01-31" }"#;
        let other = "{ test = 'o', reason = 'r', until = 2027-01-01 }";
        for (before, after) in [
            (
                "\u{feff}[[gate]] # mine\r\nname = 'a'\r\n\r\n[[gate]]\r\nname = 'b'\r\n".to_owned(),
                format!("\u{feff}[[gate]] # mine\r\nname = 'a'\r\nquarantine = [\r\n  {entry},\r\n]\r\n\r\n[[gate]]\r\nname = 'b'\r\n"),
            ),
            (
                format!("[[gate]]\nname = 'a'\nquarantine = [\n  {other}, # why\n]\n"),
                format!("[[gate]]\nname = 'a'\nquarantine = [\n  {other}, # why\n  {entry},\n]\n"),
            ),
            (
                "[[gate]]\nname = 'a'\n[[gate.quarantine]]\ntest = 't'\nreason = 'old' # why\nuntil = 2020-01-01\n".into(),
                "[[gate]]\nname = 'a'\n[[gate.quarantine]]\ntest = \"t\"\nreason = \"red\" # why\nuntil = \"2027-01-31\"\n".into(),
            ),
            (
                "gate = [{ name = 'a' }]\n".into(),
                format!("gate = [{{ name = 'a' , quarantine = [\n  {entry},\n] }}]\n"),
            ),
        ] {
            let edited = with_quarantine(before.as_bytes(), "a", &added).unwrap();
            assert_eq!(String::from_utf8(edited).unwrap(), after);
        }
    }
}
