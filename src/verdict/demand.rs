//! How each config key may change without demanding less. `None` is a key that is not set.

use serde_json::Value;

use crate::model::text;

const DEFAULT_VIEWPORT: &str = "1280x800";

/// Says how the key demands less now, if it does.
pub(super) fn weakening(key: &str, before: Option<&Value>, now: Option<&Value>) -> Option<String> {
    let changed = |is_weaker: bool| {
        is_weaker.then(|| format!("changed from {} to {}", show(before), show(now)))
    };
    let lost = |covers| listed("lost", uncovered(items(before), items(now), covers));
    let gained = |covers| listed("gained", uncovered(items(now), items(before), covers));
    match key {
        // They decide whether and how long a check runs, never that it passes.
        "name" | "timeout" | "precondition" | "ready" => None,
        "run" => changed(lost(Value::eq).is_some()),
        "expect_selector" | "steps" | "junit" | "needs" => lost(Value::eq),
        "expect_text" => lost(text_covers),
        "viewports" => {
            let default = [Value::from(DEFAULT_VIEWPORT)];
            let [before, now] =
                [before, now].map(|value| if value.is_some() { items(value) } else { &default });
            listed("lost", uncovered(before, now, Value::eq))
        }
        "allow" | "mask" => gained(Value::eq),
        "ignore" | "rewrites" => gained(glob_covers),
        "inputs" => changed(now.is_some() && (before.is_none() || lost(glob_covers).is_some())),
        "stable_passes" | "baseline" | "full_page" => {
            changed(number(now, 0.0) < number(before, 0.0))
        }
        // Unset refuses a runner that ran nothing, which is more than 0 asks and less than 1.
        "min_tests" => changed(number(now, 0.5) < number(before, 0.5)),
        "allow_retries" | "baseline_tolerance" => changed(number(now, 0.0) > number(before, 0.0)),
        "expect_status" => {
            changed((100..600).any(|status| accepts(now, status) && !accepts(before, status)))
        }
        "expect_json" => {
            changed(before.is_some_and(|before| {
                !now.is_some_and(|now| includes(&parsed(now), &parsed(before)))
            }))
        }
        // So a new key is guarded from the start.
        _ => changed(before != now),
    }
}

type Covers = fn(&Value, &Value) -> bool;

fn uncovered(wanted: &[Value], present: &[Value], covers: Covers) -> Vec<String> {
    wanted
        .iter()
        .filter(|item| !present.iter().any(|other| covers(other, item)))
        .map(|item| show(Some(item)))
        .collect()
}

fn listed(verb: &str, items: Vec<String>) -> Option<String> {
    (!items.is_empty()).then(|| format!("{verb} {}", text::some_of(&items, 5)))
}

fn text_covers(longer: &Value, part: &Value) -> bool {
    longer.as_str().zip(part.as_str()).is_some_and(|(longer, part)| longer.contains(part))
}

/// Only what is plain to see: the same glob, or one below the other's folder.
fn glob_covers(wider: &Value, glob: &Value) -> bool {
    let is_below = |(wider, glob): (&str, &str)| {
        let folder = wider.trim_end_matches("/**").trim_end_matches('/');
        glob.strip_prefix(folder).is_some_and(|rest| rest.starts_with('/') && !rest.contains(".."))
    };
    wider == glob || wider.as_str().zip(glob.as_str()).is_some_and(is_below)
}

fn accepts(statuses: Option<&Value>, status: u16) -> bool {
    statuses.map_or((200..300).contains(&status), |_| items(statuses).contains(&status.into()))
}

/// The config may give JSON as text.
fn parsed(value: &Value) -> Value {
    value.as_str().and_then(|text| serde_json::from_str(text).ok()).unwrap_or_else(|| value.clone())
}

fn includes(whole: &Value, part: &Value) -> bool {
    match (whole, part) {
        (Value::Object(whole), Value::Object(part)) => {
            part.iter().all(|(key, part)| whole.get(key).is_some_and(|whole| includes(whole, part)))
        }
        _ => whole == part,
    }
}

fn items(value: Option<&Value>) -> &[Value] {
    value.map_or(&[], |value| value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice))
}

/// A switch that is set counts as 1.
fn number(value: Option<&Value>, unset: f64) -> f64 {
    value.map_or(unset, |value| value.as_f64().unwrap_or(1.0))
}

fn show(value: Option<&Value>) -> String {
    let shown = match items(value) {
        [] => return "unset".to_owned(),
        [only] => only.to_string(),
        many => Value::from(many).to_string(),
    };
    text::shorten(&shown, if shown.contains("\"blake3:") { 24 } else { 100 }).into_owned()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn each_key_may_tighten_and_not_loosen() {
        let unset = Value::Null;
        for (key, loose, strict) in [
            ("run", json!(["a"]), json!(["a", "b"])),
            ("expect_text", json!(["Orders"]), json!(["Orders (3)"])),
            ("expect_selector", unset.clone(), json!(["table"])),
            ("viewports", unset.clone(), json!(["375x667", DEFAULT_VIEWPORT])),
            ("allow", json!(["redirected"]), unset.clone()),
            ("ignore", json!(["notes/**"]), json!(["notes/old/**"])),
            ("inputs", json!(["src/a/*.rs"]), json!(["src"])),
            ("inputs", json!(["src"]), unset.clone()),
            ("min_tests", json!(0), unset.clone()),
            ("min_tests", unset.clone(), json!(1)),
            ("baseline", unset.clone(), json!(true)),
            ("baseline_tolerance", json!(0.01), unset.clone()),
            ("expect_status", unset.clone(), json!([200])),
            ("expect_status", json!([200, 500]), json!([200])),
            ("expect_json", json!({"a": 1}), json!("{\"a\": 1, \"b\": null}")),
        ] {
            let [loose, strict] =
                [&loose, &strict].map(|value| Some(value).filter(|value| !value.is_null()));
            assert_eq!(weakening(key, loose, strict), None, "{key}");
            assert!(weakening(key, strict, loose).is_some(), "{key}");
        }
    }
}
