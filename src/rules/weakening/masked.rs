//! What is masked in a stored setting depends on the version and the machine that stored it.

use regex::Regex;
use serde_json::Value;

use crate::model::text::MASK;

/// Gives `before`, with each text spelled as in `now` where only masking tells the two apart.
pub(super) fn respelled(before: &Value, now: &[Value]) -> Value {
    match before {
        Value::Array(items) => items.iter().map(|item| respelled(item, now)).collect(),
        Value::String(old) if !now.contains(before) => {
            let mut texts = now.iter().filter_map(Value::as_str);
            texts.find(|new| hides(new, old) || hides(old, new)).unwrap_or(old).into()
        }
        other => other.clone(),
    }
}

/// A mask stands for one word or one quoted text, so it can't hide a change to the rest.
fn hides(masked: &str, plain: &str) -> bool {
    let Some((rest, end)) = masked.rsplit_once(MASK) else { return false };
    let with_gap = |part: &str| {
        let gap = if part.ends_with(['\'', '"']) { r#"[^'"]+"# } else { r"[^\s;&|]+" };
        regex::escape(part) + gap
    };
    let start: String = rest.split(MASK).map(with_gap).collect();
    Regex::new(&format!("^{start}{}$", regex::escape(end))).is_ok_and(|it| it.is_match(plain))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::super::key_rules::weakening;

    #[test]
    fn masking_alone_weakens_nothing() {
        for (one, other, is_same) in [
            ("check --token a1B2c3D4 all", "check --token [masked] all", true),
            ("check --password 'a 1 B 2'", "check --password '[masked]'", true),
            ("check --token a1B2c3D4 all", "check --token [masked] few", false),
            ("check --token a1B2c3D4 && more", "check --token [masked]", false),
            ("check --token a1B2c3D4;more", "check --token [masked]", false),
        ] {
            for [before, now] in [[one, other], [other, one]].map(|it| it.map(|run| json!([run]))) {
                assert_eq!(weakening("run", Some(&before), Some(&now)).is_none(), is_same, "{now}");
            }
        }
    }
}
