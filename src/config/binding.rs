//! The part of the config that one check's evidence is about.

use std::collections::BTreeMap;

use serde_json::json;

use super::{check::Check, declaration, top_level::Config};

/// This versions the scheme: a new one expires the evidence of every check with `inputs`.
const SCHEME: &str = "harness binding v1";

/// Digests the check's own table, those of all that runs for it, and the top-level keys that bear
/// on a run. Unset keys are left out, so one that a later version adds expires nothing.
pub fn binding(config: &Config, check: Check) -> [u8; 32] {
    let (mut checks, mut servers) = (BTreeMap::new(), BTreeMap::new());
    let mut pending = vec![check];
    while let Some(check) = pending.pop() {
        if checks.contains_key(check.name()) {
            continue;
        }
        checks.insert(check.name(), (check.kind(), declaration::settings(&check, &str::to_owned)));
        for server in config.servers_for(check) {
            servers.insert(&server.name, declaration::settings(server, &str::to_owned));
        }
        pending.extend(config.needs_of(check).into_iter().filter_map(|name| config.check(name)));
    }
    let top = json!({
        "ignore": config.ignore, "rewrites": config.rewrites, "env_file": config.env_file
    });
    let mut bound = json!([declaration::settings(&top, &str::to_owned), checks, servers]);
    bound.sort_all_objects();
    blake3::derive_key(SCHEME, bound.to_string().as_bytes())
}
