//! What a step's program is: a test runner, or a package's script.

use std::path::Path;

use super::steps::Step;
use crate::{model::text, sys::fs};

const LARGEST_MANIFEST: u64 = 1 << 20;
const RUNNERS: [&str; 10] = [
    "pytest", "unittest", "jest", "vitest", "mocha", "nextest", "rspec", "phpunit", "bats", "ctest",
];
const PACKAGE_MANAGERS: [&str; 4] = ["npm", "pnpm", "yarn", "bun"];
/// These run tests when `test` or `--test` follows.
const TOOLS: [&str; 11] = [
    "cargo",
    "go",
    "node",
    "deno",
    "dotnet",
    "mvn",
    "mvnw",
    "gradle",
    "gradlew",
    "playwright",
    "make",
];
/// These start the program that follows.
const STARTERS: [&str; 12] = [
    "npx", "bunx", "pnpm", "yarn", "exec", "uv", "poetry", "bundle", "run", "env", "python",
    "python3",
];

/// Whether its program is a known test runner.
pub fn runs_tests(step: &Step) -> bool {
    let words = step.words();
    let names = words.iter().map(|word| word.rsplit('/').next().unwrap_or(word));
    let mut names = names.skip_while(|name| name.starts_with('-') || STARTERS.contains(name));
    let Some(program) = names.next() else { return false };
    let is_tool = TOOLS.contains(&program) || PACKAGE_MANAGERS.contains(&program);
    let is_tests = |word: &str| matches!(word, "test" | "--test" | "nextest");
    RUNNERS.contains(&program)
        || (is_tool && names.take(3).any(is_tests))
        || (program == "test" && words[0] != "test")
}

/// What `npm test` or `pnpm run unit` stands for.
pub struct PackageScript {
    pub before: Option<String>,
    /// It ends with the arguments that the step passes on.
    pub own: String,
    pub after: Option<String>,
}

pub fn package_script(step: &Step, cwd: &Path) -> Option<PackageScript> {
    let words = step.words();
    let (_, rest) = words.split_first().filter(|it| PACKAGE_MANAGERS.contains(&it.0.as_str()))?;
    let is_verb = |word: &str| word == "run" || word == "run-script";
    let mut rest = rest.iter().skip_while(|word| is_verb(word) || word.starts_with('-'));
    let name = rest.next().map(|name| if name == "t" { "test" } else { name })?;
    let manifest = fs::read_limited(&cwd.join("package.json"), LARGEST_MANIFEST).ok()?;
    let manifest: serde_json::Value = serde_json::from_str(&text::decode(&manifest).ok()?).ok()?;
    let script =
        |prefix| manifest["scripts"][format!("{prefix}{name}")].as_str().map(str::to_owned);
    let arguments = text::command_line(&Vec::from_iter(rest.filter(|word| *word != "--")));
    let own = format!("{} {arguments}", script("")?).trim_end().to_owned();
    Some(PackageScript { before: script("pre"), own, after: script("post") })
}
