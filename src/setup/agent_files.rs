//! The files that `install` gives a coding agent to read: the skills, and the evaluator subagent.

use include_dir::{Dir, include_dir};
use itertools::Itertools;
use sha2::{Digest, Sha256};

static SKILLS: Dir = include_dir!("$CARGO_MANIFEST_DIR/skills");
const EVALUATOR: &str = include_str!("../../config/templates/evaluator.md");
const RELEASED: &str = include_str!("../../config/released-skills.txt");

pub struct AgentFile {
    /// The path starts at the root.
    pub path: String,
    pub text: String,
    /// The list of released files knows it by this name.
    name: String,
}

impl AgentFile {
    pub fn is_copy(&self, found: &[u8]) -> bool {
        plain(found) == plain(self.text.as_bytes())
    }

    /// Whether it is neither this version's file nor an earlier release's.
    pub fn is_edited(&self, found: &[u8]) -> bool {
        let entry = format!("{}  {}", hex::encode(Sha256::digest(plain(found))), self.name);
        !self.is_copy(found) && !RELEASED.lines().contains(&entry.as_str())
    }
}

/// Git may have checked a file out with other line ends.
fn plain(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).replace("\r\n", "\n")
}

pub fn skill_folders(skills: &str) -> Vec<String> {
    SKILLS.dirs().map(|skill| format!("{skills}/{}/", skill.path().display())).collect()
}

pub fn skill_files(skills: &str) -> Vec<AgentFile> {
    let files = SKILLS.dirs().flat_map(Dir::files).sorted_by_key(|file| file.path());
    let placed = files.map(|file| {
        let name = file.path().display().to_string();
        AgentFile { path: format!("{skills}/{name}"), text: plain(file.contents()), name }
    });
    placed.collect()
}

/// It is Markdown with front matter, or the same as TOML where the path says so.
pub fn evaluator(path: &str, skills: &str) -> AgentFile {
    let mut text = EVALUATOR.replace("SKILLS", skills);
    if path.ends_with(".toml")
        && let Some((_, front, body)) = text.splitn(3, "---\n").collect_tuple()
    {
        let fields = front.lines().filter_map(|line| line.split_once(": "));
        let fields = fields.chain([("developer_instructions", body.trim_start())]);
        text = toml::Table::from_iter(fields.map(|(key, value)| (key.into(), value.into())))
            .to_string();
    }
    AgentFile { path: path.to_owned(), text, name: path.to_owned() }
}
