//! tox's environments, in its INI and its TOML format.

use std::{collections::BTreeMap, path::Path, sync::LazyLock};

use regex::{Captures, Regex};
use serde_json::Value;

use super::block::{Block, UNKNOWN};
use crate::setup::init::folder::Folder;

/// Substitutions nest, and may refer to each other in a circle.
const MAX_DEPTH: usize = 4;
const MAX_BYTES: usize = 1 << 16;

static PATTERNS: LazyLock<[Regex; 3]> = LazyLock::new(|| {
    [
        r"\{([^{}]*)\}",
        r"^([\w.,{}!-]+):\s+(.*)",
        r"^testenv(:(tests?|unit\w*|py(test|3)?|(py3?)?\{.*))?$",
    ]
    .map(|pattern| Regex::new(pattern).expect("the pattern is valid"))
});

/// The values, by section and key.
type Ini = BTreeMap<String, BTreeMap<String, String>>;

pub fn blocks(folder: &Folder) -> Vec<Block> {
    let text = |file| folder.read(Path::new(file)).unwrap_or_default();
    let pyproject = folder.toml("pyproject.toml");
    let tox = &pyproject["tool"]["tox"];
    let mut blocks = of_ini("tox.ini", &text("tox.ini"));
    blocks.extend(of_ini("setup.cfg", &text("setup.cfg")));
    blocks.extend(of_ini("pyproject.toml", tox["legacy_tox_ini"].as_str().unwrap_or_default()));
    blocks.push(of_toml("pyproject.toml", &tox["env_run_base"]));
    blocks.push(of_toml("tox.toml", &folder.toml("tox.toml")["env_run_base"]));
    blocks
}

fn of_ini(file: &str, text: &str) -> Vec<Block> {
    let ([_, factor, for_tests], ini) = (&*PATTERNS, parse_ini(text));
    let mut blocks = Vec::new();
    for (name, keys) in ini.iter().filter(|(name, _)| name.starts_with("testenv")) {
        let value = |key: &str| keys.get(key).map_or("", String::as_str).replace("\\\n", " ");
        let is_conditional = !for_tests.is_match(name);
        let mut always = Block { is_conditional, ..Block::new(file) };
        for line in substituted(&(value("setenv") + &value("set_env")), &ini).lines() {
            let setting = line.split_once('=');
            always.env.extend(setting.map(|(name, it)| (name.trim().into(), it.trim().into())));
        }
        let start = substituted(&(value("changedir") + &value("change_dir")), &ini);
        for line in value("commands").lines() {
            let (block, line) = match factor.captures(line).map(|found| found.extract().1) {
                Some([factors, rest]) if factors.starts_with('!') => (&mut always, rest),
                Some([_, rest]) => {
                    let env = always.env.clone();
                    (blocks.push_mut(Block { is_conditional: true, env, ..Block::new(file) }), rest)
                }
                None => (&mut always, line),
            };
            let script = substituted(line.trim_start_matches(['-', ' ']), &ini);
            block.add_script(&script, start.trim(), "");
        }
        blocks.push(always);
    }
    blocks
}

fn parse_ini(text: &str) -> Ini {
    let (mut ini, mut section, mut key) = (Ini::new(), "", "");
    for line in text.lines().filter(|line| !line.trim_start().starts_with(['#', ';'])) {
        let mut value = line.trim();
        if let Some(name) = line.trim_end().strip_prefix('[').and_then(|it| it.strip_suffix(']')) {
            (section, key, value) = (name, "", "");
        } else if !line.starts_with([' ', '\t'])
            && let Some((name, rest)) = line.split_once(['=', ':'])
        {
            (key, value) = (name.trim(), rest.trim());
        }
        let known = ini.entry(section.into()).or_default().entry(key.into()).or_default();
        known.push_str(value);
        known.push('\n');
    }
    ini
}

fn of_toml(file: &str, environment: &Value) -> Block {
    let (mut block, ini) = (Block::new(file), Ini::new());
    let text = |value: &Value| Some(substituted(value.as_str()?, &ini));
    for (name, value) in environment["set_env"].as_object().into_iter().flatten() {
        block.env.extend(text(value).map(|value| (name.clone(), value)));
    }
    for command in environment["commands"].as_array().into_iter().flatten() {
        // A table stands for other words, mostly the user's own, and gives a default.
        let words = command.as_array().into_iter().flatten().flat_map(|word| {
            word["default"].as_array().map_or(std::slice::from_ref(word), Vec::as_slice)
        });
        let words: Vec<String> = words.filter_map(text).filter(|word| !word.is_empty()).collect();
        block.add_words(&words);
    }
    block
}

fn substituted(text: &str, ini: &Ini) -> String {
    let meaning = |found: &Captures| {
        if let Some((section, key)) = found[1].strip_prefix('[').and_then(|it| it.split_once(']')) {
            let value = ini.get(section).and_then(|keys| keys.get(key));
            return value.map_or(UNKNOWN, |value| value.trim()).to_owned();
        }
        let (name, rest) = found[1].split_once(':').unwrap_or((&found[1], ""));
        let meant = match name.replace('_', "").as_str() {
            "posargs" => rest,
            "env" => rest.split_once(':').map_or(UNKNOWN, |(_, default)| default),
            "toxinidir" | "toxroot" => ".",
            "envpython" => "python",
            "envbindir" => "bin",
            "/" => "/",
            "" => ":",
            _ => UNKNOWN,
        };
        meant.to_owned()
    };
    let mut text = text.replace(" []", "");
    for _ in 0..MAX_DEPTH {
        if text.len() < MAX_BYTES {
            text = PATTERNS[0].replace_all(&text, meaning).into_owned();
        }
    }
    text
}
