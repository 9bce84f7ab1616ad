//! Reads serde's messages about an unknown name or a wrong type, which it gives only as text.

use crate::model::text;

pub struct UnknownName<'a> {
    /// This is "key" or "value".
    pub kind: &'static str,
    pub word: &'a str,
    pub nearest: &'a str,
    pub known: Vec<&'a str>,
}

/// Takes a message such as "unknown field `x`, expected one of `a`, `b`".
pub fn unknown_name(message: &str) -> Option<UnknownName<'_>> {
    let kinds = [("unknown field", "key"), ("unknown variant", "value")];
    let (_, kind) = kinds.into_iter().find(|(start, _)| message.starts_with(start))?;
    let mut quoted = message.split('`').skip(1).step_by(2);
    let word = quoted.next()?;
    // Keys such as `$schema` are for editors, and never what a person meant to write.
    let known: Vec<&str> = quoted.filter(|key| !key.starts_with('$')).collect();
    let nearest = text::nearest(word, known.iter().copied())?;
    Some(UnknownName { kind, word, nearest, known })
}

/// Says what a message expects without the names of Rust's types.
pub fn in_plain_words(message: &str) -> String {
    let Some((found, expected)) = message.rsplit_once("expected ") else { return message.into() };
    let expected = match expected {
        "u8" | "u16" | "u32" | "u64" | "usize" | "i32" | "i64" => "a whole number like 3",
        "f32" | "f64" => "a number",
        "a boolean" => "true or false",
        "a sequence" => "a list",
        other => other,
    };
    format!("{found}expected {expected}")
}
