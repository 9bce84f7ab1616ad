//! How each config key may change without demanding less.

use serde_json::Value;

use super::masked::respelled;
use crate::model::{KeyChange, json_subset};

const DEFAULT_VIEWPORT: &str = "1280x800";

/// Says whether one item of a list asks for all that another does.
type Covers = fn(&Value, &Value) -> bool;

/// What a change to a key must leave true.
enum KeyRule {
    Free,
    Same,
    KeepsItems(Covers),
    GainsNoItems(Covers),
    /// The number is what the key counts as when it is not set.
    NotLower(f64),
    NotHigher,
    Commands,
    Viewports,
    Inputs,
    Statuses,
    Json,
}

/// A test holds this to every key of the config.
fn rule_of(key: &str) -> Option<KeyRule> {
    Some(match key {
        // These decide whether and how long a check runs, never that it passes.
        "name" | "timeout" | "precondition" | "ready" => KeyRule::Free,
        // These are about no check. A feature's own numbers are locked with its contract.
        "version" | "max_evidence_mib" | "clarify" | "feature" => KeyRule::Free,
        // An entry is judged by its evidence.
        "quarantine" => KeyRule::Free,
        "cwd" | "env" | "shell" | "server" | "path" | "static" | "spa" | "url" => KeyRule::Same,
        "method" | "headers" | "body" | "storage_state" | "color_scheme" | "dark_mode" => {
            KeyRule::Same
        }
        // A variable can turn tests off, and a session can open a page that was meant to be public.
        "env_file" | "session" => KeyRule::Same,
        "expect_selector" | "steps" | "needs" => KeyRule::KeepsItems(Value::eq),
        "junit" | "coverage" => KeyRule::KeepsItems(Value::eq),
        "setup" | "require" => KeyRule::KeepsItems(Value::eq),
        "forbid" => KeyRule::KeepsItems(|now, before| now == before || now == "all"),
        "expect_text" => KeyRule::KeepsItems(text_covers),
        "allow" | "mask" | "mocks" => KeyRule::GainsNoItems(Value::eq),
        "ignore" | "rewrites" => KeyRule::GainsNoItems(glob_covers),
        "stable_passes" | "max_passes" | "baseline" | "full_page" | "proof" => {
            KeyRule::NotLower(0.0)
        }
        // Unset refuses a runner that ran nothing, which is more than 0 asks and less than 1.
        "min_tests" => KeyRule::NotLower(0.5),
        "allow_retries" | "baseline_tolerance" => KeyRule::NotHigher,
        "run" => KeyRule::Commands,
        "viewports" => KeyRule::Viewports,
        "inputs" | "tests" => KeyRule::Inputs,
        "expect_status" => KeyRule::Statuses,
        "expect_json" => KeyRule::Json,
        _ => return None,
    })
}

/// Says how the key demands less now, if it does. A value of `None` is a key that is not set.
pub(super) fn weakening(
    key: &str,
    before: Option<&Value>,
    now: Option<&Value>,
) -> Option<KeyChange> {
    let before = before.map(|before| respelled(before, items(now)));
    let before = before.as_ref();
    let (old, new) = (items(before), items(now));
    // A later version may have stored a key that this one does not know.
    let is_weaker = match rule_of(key).unwrap_or(KeyRule::Same) {
        KeyRule::KeepsItems(covers) => return uncovered(old, new, covers).map(KeyChange::Lost),
        KeyRule::GainsNoItems(covers) => return uncovered(new, old, covers).map(KeyChange::Gained),
        KeyRule::Viewports => {
            let default = Value::from(DEFAULT_VIEWPORT);
            let [old, new] = [before, now].map(|value| items(value.or(Some(&default))));
            return uncovered(old, new, Value::eq).map(KeyChange::Lost);
        }
        KeyRule::Free => false,
        KeyRule::Same => before != now,
        KeyRule::NotLower(unset) => number(now, unset) < number(before, unset),
        KeyRule::NotHigher => number(now, 0.0) > number(before, 0.0),
        KeyRule::Commands => uncovered(old, new, Value::eq).is_some(),
        KeyRule::Inputs => {
            now.is_some() && (before.is_none() || uncovered(old, new, glob_covers).is_some())
        }
        KeyRule::Statuses => (100..600).any(|code| accepts(now, code) && !accepts(before, code)),
        KeyRule::Json => before.is_some_and(|before| {
            let now = now.and_then(|now| serde_json::value::to_raw_value(&parsed(now)).ok());
            now.is_none_or(|now| json_subset::mismatch(&parsed(before), &now, "").is_some())
        }),
    };
    is_weaker.then(|| KeyChange::Changed(old.to_vec(), new.to_vec()))
}

fn uncovered(wanted: &[Value], present: &[Value], covers: Covers) -> Option<Vec<Value>> {
    let lacking = wanted.iter().filter(|item| !present.iter().any(|other| covers(other, item)));
    Some(Vec::from_iter(lacking.cloned())).filter(|lacking| !lacking.is_empty())
}

fn text_covers(longer: &Value, part: &Value) -> bool {
    longer.as_str().zip(part.as_str()).is_some_and(|(longer, part)| longer.contains(part))
}

/// Only what is plain to see counts: the same glob, or one below the other's folder.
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

fn items(value: Option<&Value>) -> &[Value] {
    value.map_or(&[], |value| value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice))
}

/// A switch that is set counts as 1.
fn number(value: Option<&Value>, unset: f64) -> f64 {
    value.map_or(unset, |value| value.as_f64().unwrap_or(1.0))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn every_key_of_the_config_has_a_rule() {
        let schema = schemars::schema_for!(crate::config::Config).to_value();
        let keys = |table: &Value| table["properties"].as_object().cloned().unwrap();
        let mut all = Vec::new();
        for (key, described) in keys(&schema) {
            // A list of tables holds checks or servers, whose own keys are compared.
            match described["items"]["$ref"].as_str() {
                Some(table) => {
                    all.extend(keys(schema.pointer(&table[1..]).unwrap()).keys().cloned())
                }
                None => all.push(key),
            }
        }
        all.extend(keys(&schema["$defs"]["Proof"]).keys().cloned());
        assert!(all.contains(&"min_tests".to_owned()), "{all:?}");
        all.retain(|key| rule_of(key).is_none());
        assert_eq!(all, [""; 0], "say in `rule_of` whether a change to these weakens a check");
    }

    #[test]
    fn each_key_may_tighten_and_not_loosen() {
        let unset = Value::Null;
        for (key, loose, strict) in [
            ("run", json!(["a"]), json!(["a", "b"])),
            ("expect_text", json!(["Orders"]), json!(["Orders (3)"])),
            ("expect_selector", unset.clone(), json!(["table"])),
            ("viewports", unset.clone(), json!(["375x667", DEFAULT_VIEWPORT])),
            ("allow", json!(["redirected"]), unset.clone()),
            ("forbid", json!(["overflow"]), json!(["all"])),
            ("mocks", json!(["/api/orders"]), unset.clone()),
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
