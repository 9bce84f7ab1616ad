//! What must hold for any bytes in `harness.toml`, in an env file or in a probe's steps.

use super::{
    env_file,
    globs::Globs,
    probe::{self, Probe},
    top_level::Config,
};
use crate::{
    model::{CheckKind, Policy, text},
    rules::weakening,
};

/// Panics if the reader does, if a refusal lacks its cause or its next step, or if a config that
/// was accepted can't be used or stored.
pub fn fuzz_config(bytes: &[u8]) {
    let config = match Config::parse(bytes) {
        Ok(config) => config,
        Err(error) => return assert!(!error.message.is_empty() && !error.hint.is_empty()),
    };
    assert!(config.checks().next().is_some());
    for check in config.checks() {
        assert!(!config.needs_of(check).contains(&check.name()));
        let _ = Globs::of_trees("apps/web/", check.inputs());
    }
    let policy = config.policy(&str::to_owned);
    assert!(policy.checks.iter().all(|check| check.stable_passes > 0));
    // A done record holds the policy, and must not find the same config weaker than itself.
    let stored: Policy = serde_json::from_slice(&serde_json::to_vec(&policy).unwrap()).unwrap();
    assert!(weakening::config_findings(&stored, &policy).is_empty());
}

/// Panics if the reader does, if it blames a line that is not there, or if it gives a variable that
/// no program could be started with.
pub fn fuzz_env_file(bytes: &[u8]) {
    let Ok(text) = text::decode(bytes) else { return };
    for assignment in env_file::assignments(&text) {
        let read = assignment.and_then(|it| Ok((it.value(&|name| Some(name.repeat(9)))?, it.name)));
        match read {
            Ok((value, name)) => assert!(!name.contains(['=', '\0']) && !value.contains('\0')),
            Err(bad) => assert!((1..=text.split(['\r', '\n']).count()).contains(&bad.line)),
        }
    }
}

/// Takes each line as one `--step`. Panics if the reader does, if a refusal lacks its cause or its
/// next step, or if a step that was accepted would be left out of the journey.
pub fn fuzz_steps(bytes: &[u8]) {
    let Ok(text) = str::from_utf8(bytes) else { return };
    let site = b"[[server]]\nname = 'web'\nurl = 'http://localhost:1'\n[[page]]\nname = 'home'\npath = '/'";
    let mut config = Config::parse(site).unwrap();
    let keys = toml::Table::from_iter([("path".into(), "/".into())]);
    let steps = text.lines().map(str::to_owned).collect();
    match (Probe { kind: CheckKind::Page, keys, steps }).join(&mut config) {
        Err(error) => assert!(!error.message.is_empty() && !error.hint.is_empty()),
        Ok(name) => {
            assert_eq!(config.pages[1].actions().count(), text.lines().count());
            assert!(probe::describe(config.check(&name).unwrap()).starts_with("page / at "));
        }
    }
}

#[test]
fn a_file_that_is_cut_off_anywhere_is_read_or_refused() {
    let env_file = include_bytes!("../../fixtures/env/shop.txt");
    (0..=env_file.len()).for_each(|length| fuzz_env_file(&env_file[..length]));
    let config = include_bytes!("../../fixtures/golden/config-v1/harness.toml");
    (0..=config.len()).for_each(|length| fuzz_config(&config[..length]));
    let steps = b"fill = '#a', value = 1\n{ \"mock\": \"/*\", \"status\": 500, \"body\": [{}] }\n{ scroll = -9 }";
    (0..=steps.len()).for_each(|length| fuzz_steps(&steps[..length]));
}
