//! `expect_json`: the response may hold more than what is expected.

use std::{collections::HashMap, fmt};

use serde::de::{Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Value, value::RawValue};

/// A longer value is told by its size. Cutting it could leave a part of a secret unmasked.
const MAX_QUOTED_BYTES: usize = 2000;

/// The first difference, with its path. An object needs the expected keys; a list needs a
/// different item for each expected one, in the same order; an empty list must be empty.
///
/// `found` is walked as text, since a tree of it would take many times its size.
pub fn mismatch(expected: &Value, found: &RawValue, path: &str) -> Option<String> {
    Some(format!("{path}{}", difference(expected, found)?))
}

/// Most items of a list differ from the one that is sought, so words are made only at the end.
enum Difference<'a> {
    Below(&'a str, Box<Self>),
    Missing,
    NoItem(&'a Value, usize),
    Other(&'a Value, &'a str),
}

fn difference<'a>(expected: &'a Value, found: &'a RawValue) -> Option<Difference<'a>> {
    let text = found.get();
    let other = || Some(Difference::Other(expected, text));
    match (expected, text.as_bytes().first()) {
        (Value::Object(keys), Some(b'{')) => {
            let Ok(found) = found.deserialize_map(Entries(keys)) else { return other() };
            keys.iter().find_map(|(key, value)| {
                let below =
                    found.get(key).map_or(Some(Difference::Missing), |it| difference(value, it));
                Some(Difference::Below(key, Box::new(below?)))
            })
        }
        (Value::Array(items), Some(b'[')) => match found.deserialize_seq(Items(items)) {
            Ok((Some(lacking), count)) => Some(Difference::NoItem(lacking, count)),
            Ok((None, count)) if count == 0 || !items.is_empty() => None,
            _ => other(),
        },
        (_, Some(b'{' | b'[')) => other(),
        _ => match (expected, serde_json::from_str(text)) {
            (Value::Number(a), Ok(Value::Number(b)))
                if a.is_f64() != b.is_f64() && a.as_f64() == b.as_f64() =>
            {
                None
            }
            (_, Ok(found)) if *expected == found => None,
            _ => other(),
        },
    }
}

impl fmt::Display for Difference<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Below(key, below) => write!(out, ".{key}{below}"),
            Self::Missing => write!(out, " is missing"),
            Self::NoItem(item, count) => {
                write!(out, " has no item {item} in that order, among its {count}")
            }
            Self::Other(expected, found) => {
                write!(out, " should be {expected}, and is ")?;
                let short = Some(found).filter(|found| found.len() <= MAX_QUOTED_BYTES);
                let kind = match found.as_bytes().first() {
                    Some(b'{') => "an object",
                    Some(b'[') => "a list",
                    _ => "another value",
                };
                match short.and_then(|found| serde_json::from_str::<Value>(found).ok()) {
                    Some(value) => write!(out, "{value}"),
                    None => write!(out, "{kind} of {} bytes", found.len()),
                }
            }
        }
    }
}

/// Picks the expected keys out of an object. Of two namesakes the last counts, as in JavaScript.
struct Entries<'a>(&'a Map<String, Value>);

impl<'a> Visitor<'a> for Entries<'a> {
    type Value = HashMap<String, &'a RawValue>;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("an object")
    }

    fn visit_map<A: MapAccess<'a>>(self, mut object: A) -> Result<Self::Value, A::Error> {
        let mut picked = HashMap::new();
        while let Some((key, value)) = object.next_entry::<String, _>()? {
            if self.0.contains_key(&key) {
                picked.insert(key, value);
            }
        }
        Ok(picked)
    }
}

/// Gives the first expected item that a list lacks, and the list's length.
struct Items<'a>(&'a [Value]);

impl<'a> Visitor<'a> for Items<'a> {
    type Value = (Option<&'a Value>, usize);

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("a list")
    }

    fn visit_seq<A: SeqAccess<'a>>(self, mut list: A) -> Result<Self::Value, A::Error> {
        let (mut sought, mut count) = (self.0.iter().peekable(), 0);
        while let Some(found) = list.next_element()? {
            sought.next_if(|item| difference(item, found).is_none());
            count += 1;
        }
        Ok((sought.next(), count))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_response_may_hold_more_but_never_less() {
        let found = json!({"n": 42.0, "ok": true, "rows": [{"id": 1, "x": null}, {"id": 2}]});
        let found = serde_json::value::to_raw_value(&found).unwrap();
        let differs = |expected| mismatch(&expected, &found, "$");
        for expected in [
            json!({}),
            json!({"n": 42}),
            json!({"rows": [{"id": 2}]}),
            json!({"rows": [{"x": null}, {}]}),
        ] {
            assert_eq!(differs(expected), None);
        }
        for expected in [
            json!({"n": "42"}),
            json!({"gone": null}),
            json!({"rows": []}),
            json!({"rows": [{"id": 1}, {"id": 1}]}),
            json!({"rows": [{"id": 2}, {"id": 1}]}),
            json!([]),
        ] {
            assert!(differs(expected.clone()).is_some(), "{expected}");
        }
        assert_eq!(differs(json!({"ok": false})).unwrap(), "$.ok should be false, and is true");
    }

    #[test]
    fn text_is_compared_by_what_it_means_and_a_wide_value_is_not_quoted() {
        let wide = format!("[{}1]", "{},".repeat(1000));
        for (expected, found, difference) in [
            (json!({"é": "a"}), r#" { "\u00e9" : "\u0061" } "#, None),
            (json!({"a": 2, "b": []}), r#"{"a": 1, "b": [ ], "a": 2e0}"#, None),
            (json!([{}, 1]), &wide, None),
            (json!([2]), &wide, Some("$ has no item 2 in that order, among its 1001")),
            (json!({}), &wide, Some("$ should be {}, and is a list of 3003 bytes")),
            (json!({"a": {"b": 1}}), r#"{"a": {}}"#, Some("$.a.b is missing")),
        ] {
            let found = serde_json::from_str(found).unwrap();
            assert_eq!(mismatch(&expected, found, "$").as_deref(), difference);
        }
    }
}
