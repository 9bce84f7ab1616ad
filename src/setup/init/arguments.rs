//! Chooses, of the commands that a project declares, the arguments that its gate gives to a tool.

use std::collections::BTreeMap;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::{
    command::{self, Pattern},
    declared::Block,
    folder::Folder,
};
use crate::{
    model::{Result, text},
    setup::templates::broken_template,
};

const TOOLS: &str = include_str!("../../../config/presets/arguments.toml");
const MAX_NAMED: usize = 3;

/// The file of these explains the keys.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Tool {
    start: Pattern,
    keep: Pattern,
    keep_if_known: Pattern,
    quiet: Pattern,
    special: Pattern,
    env: Pattern,
    takes_paths: bool,
    repeats: bool,
}

/// What `declared(…)` gives a preset. All is empty where the project names none of the tools.
#[derive(Default, Serialize)]
pub struct Choice {
    tool: String,
    /// The first word, as the project spells it.
    program: String,
    /// The arguments of each run. Each starts with a space, if it has any.
    runs: Vec<String>,
    env: BTreeMap<String, String>,
    /// Where the arguments come from, and what was passed over.
    doubt: String,
}

pub struct Declared {
    tools: BTreeMap<String, Tool>,
    sources: Vec<Vec<Block>>,
}

/// One command that starts a wanted tool.
struct Call<'a> {
    block: &'a Block,
    name: &'a str,
    words: &'a [String],
    kept: Vec<String>,
    left_out: Vec<String>,
    /// It is no special job, and the files that it names are here.
    is_usable: bool,
}

/// Tells whether the tool, as it is installed here, knows a flag.
pub type Help<'a> = &'a dyn Fn(&str) -> bool;

impl Declared {
    pub fn new(sources: Vec<Vec<Block>>) -> Result<Self> {
        Ok(Self { tools: toml::from_str(TOOLS).map_err(broken_template)?, sources })
    }

    pub fn lines(&self) -> impl Iterator<Item = &Vec<String>> {
        self.sources.iter().flatten().flat_map(|block| &block.commands)
    }

    /// Takes the first source that always runs one of these tools, and of its commands the first with
    /// no arguments to keep, or else the first.
    pub fn choose(&self, folder: &Folder, names: &[&str], help: Help) -> Choice {
        let calls = self.sources.iter().map(|blocks| {
            blocks.iter().flat_map(|block| self.calls(folder, block, names, help)).collect_vec()
        });
        let calls = calls.collect_vec();
        let best_of_each = calls.iter().filter_map(|calls| {
            let usable = calls.iter().filter(|call| call.is_usable);
            usable.min_by_key(|call| (call.block.is_conditional, !call.kept.is_empty()))
        });
        let best = best_of_each.min_by_key(|call| call.block.is_conditional);
        let all = || calls.iter().flatten();
        let Some(best) = best else {
            return Choice { doubt: doubt(&[], all()), ..Choice::default() };
        };
        let tool = &self.tools[best.name];
        let belongs = |call: &&Call| match tool.repeats {
            true => {
                std::ptr::eq(call.block, best.block) && call.name == best.name && call.is_usable
            }
            false => std::ptr::eq(*call, best),
        };
        let chosen = all().filter(belongs).unique_by(|call| &call.kept).collect_vec();
        let spelled = |call: &&Call| call.kept.iter().map(|it| format!(" {it}")).collect();
        let env = best.block.env.iter().filter(|(name, value)| {
            tool.env.matches(&format!("{name}={value}")) && !value.contains(['$', '{'])
        });
        Choice {
            tool: best.name.to_owned(),
            program: text::command_line(&best.words[..1]),
            runs: chosen.iter().map(spelled).collect(),
            env: env.map(|(name, value)| (name.clone(), value.clone())).collect(),
            doubt: doubt(&chosen, all()),
        }
    }

    fn calls<'a>(
        &'a self,
        folder: &Folder,
        block: &'a Block,
        names: &[&str],
        help: Help,
    ) -> Vec<Call<'a>> {
        let call = |line: &'a Vec<String>| {
            let words = command::without_launchers(line);
            let mut wanted = self.tools.iter().filter(|(name, _)| names.contains(&name.as_str()));
            wanted.find_map(|(name, tool)| {
                let arguments = &words[tool.start.starts(words)?..];
                let is_usable = !words[0].ends_with(".py") || folder.path.join(&words[0]).exists();
                let (kept, left_out) = Default::default();
                let mut call = Call { block, name, words, kept, left_out, is_usable };
                call.sort(tool, arguments, folder, help);
                Some(call)
            })
        };
        block.commands.iter().filter_map(call).collect()
    }
}

impl Call<'_> {
    fn sort(&mut self, tool: &Tool, arguments: &[String], folder: &Folder, help: Help) {
        let lists = [&tool.special, &tool.keep, &tool.keep_if_known, &tool.quiet];
        let ends = |word: &&String| {
            *word == "--" || word.trim_start_matches(['1', '2', '&']).starts_with('>')
        };
        let mut words = arguments.iter().take_while(|word| !ends(word)).peekable();
        while let Some(word) = words.next() {
            let is_flag = word.starts_with('-');
            let is_whole = word.contains('=') || lists.iter().any(|list| list.matches(word));
            let value = words.next_if(|next| is_flag && !is_whole && !next.starts_with('-'));
            let argument = [word].into_iter().chain(value).collect_vec();
            let (joined, spelled) = (argument.iter().join("="), spelled(&argument));
            let is_literal = !joined.contains(['$', '`']);
            let is_wanted = || {
                tool.keep.matches(&joined)
                    || (tool.takes_paths && !is_flag && names_a_file(folder, word))
                    || (tool.keep_if_known.matches(&joined)
                        && help(word.split('=').next().unwrap_or(word)))
            };
            if is_literal && tool.special.matches(&joined) {
                self.is_usable = false;
            } else if is_literal && is_wanted() {
                self.kept.push(spelled);
            } else if tool.quiet.matches(&joined) || (word.starts_with('$') && !word.contains('/'))
            {
                continue;
            } else if is_flag {
                self.left_out.push(spelled);
            } else {
                self.is_usable = false;
            }
        }
    }
}

/// A word that needs no quotes gets none, and the shell expands a glob as it did for the project.
fn spelled(words: &[&String]) -> String {
    let is_plain =
        |word: &str| word.chars().all(|c| c.is_alphanumeric() || "-_=./:,@+".contains(c));
    let is_glob =
        |word: &str| words.len() == 1 && !word.starts_with('-') && is_plain(&word.replace('*', ""));
    let spell = |word: &&String| match !word.is_empty() && (is_plain(word) || is_glob(word)) {
        true => word.to_string(),
        false => text::command_line(&[word]),
    };
    words.iter().map(spell).join(" ")
}

/// Takes a path below the folder, a glob, or a Python module's name.
fn names_a_file(folder: &Folder, word: &str) -> bool {
    let path = word.split("::").next().unwrap_or(word).trim_start_matches("./");
    let module = path.replace('.', "/");
    let forms = [path.to_owned(), format!("{module}.py"), format!("src/{module}"), module];
    !path.starts_with('/')
        && !path.contains("..")
        && forms.iter().any(|form| !folder.matching(form).is_empty())
}

fn doubt<'a>(chosen: &[&Call], all: impl Iterator<Item = &'a Call<'a>>) -> String {
    let is_covered = |call: &&Call| {
        call.is_usable && chosen.iter().any(|it| (it.name, &it.kept) == (call.name, &call.kept))
    };
    let shown = |call: &Call| {
        format!("`{}` in {}", text::shorten(&call.words.join(" "), 80), call.block.file)
    };
    let others = all.filter(|call| !is_covered(call)).map(shown).unique().collect_vec();
    let left_out = chosen.iter().flat_map(|call| &call.left_out).unique().collect_vec();
    let mut parts = Vec::new();
    if let Some(call) = chosen.iter().find(|it| !it.kept.is_empty() || !it.left_out.is_empty()) {
        let without = match left_out.is_empty() {
            true => String::new(),
            false => format!(", without {}", text::join_truncated(&left_out, 2 * MAX_NAMED)),
        };
        parts.push(format!("it follows {}{without}", call.block.file));
    }
    if !others.is_empty() {
        parts.push(format!("also seen: {}", text::join_truncated(&others, MAX_NAMED)));
    }
    parts.join("; ")
}
