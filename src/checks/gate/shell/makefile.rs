//! The rules and variables of a Makefile or a justfile, as far as they can be read without running it.

use std::{collections::BTreeSet, sync::LazyLock};

use regex::Regex;

pub const MAKEFILES: [&str; 3] = ["Makefile", "makefile", "GNUmakefile"];
pub const JUSTFILES: [&str; 3] = ["justfile", "Justfile", ".justfile"];

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}

static VARIABLE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?s)^(?:(?:export|override) +)?([\w.-]+)\s*(?::{1,3}|[?+!])?=(.*)|^define +([\w.-]+)")
});
static RULE: LazyLock<Regex> = LazyLock::new(|| pattern(r"^@?([^\s:#][^:#]*)::?([^;#]*);?(.*)"));
static REFERENCE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?:\$[({]|\{\{ *)([\w.-]+)(?: *[)}]+)?"));

/// A rule, a variable or any other line, with the comments and blank lines above it.
#[derive(Default)]
pub struct Entry {
    pub text: String,
    pub targets: Vec<String>,
    pub prerequisites: Vec<String>,
    pub recipe: Vec<String>,
    /// Its name and its value.
    pub variable: Option<(String, String)>,
    /// How many conditionals it is in.
    pub depth: usize,
}

impl Entry {
    /// Says whether the entry is one of `names`, which holds targets, and variables after a `$`.
    pub fn is_among(&self, names: &BTreeSet<String>) -> bool {
        match &self.variable {
            Some((name, _)) => names.contains(&format!("${name}")),
            None => self.targets.iter().any(|target| names.contains(target)),
        }
    }

    /// Lists the variables that its text refers to.
    pub fn references(&self) -> impl Iterator<Item = &str> {
        REFERENCE.captures_iter(&self.text).map(|found| found.extract::<1>().1[0])
    }
}

pub fn parse(text: &str, is_just: bool) -> Vec<Entry> {
    let (mut entries, mut above, mut depth) = (Vec::<Entry>::new(), String::new(), 0usize);
    let mut lines = text.split_inclusive('\n').peekable();
    while let Some(first) = lines.next() {
        let mut raw = first.to_owned();
        let is_open = |raw: &str| match first.starts_with("define ") {
            true => !raw.trim_end().ends_with("endef"),
            false => raw.trim_end().ends_with('\\'),
        };
        while let Some(next) = lines.next_if(|_| is_open(&raw)) {
            raw += next;
        }
        let line = raw.replace("\\\r\n", " ").replace("\\\n", " ");
        let line = line.trim();
        above += &raw;
        if line.is_empty() || line.starts_with('#') || is_just && raw.starts_with('[') {
            continue;
        }
        let word = line.split([' ', '(']).next().unwrap_or_default();
        let is_indented = raw.starts_with('\t') || is_just && raw.starts_with(' ');
        let opens = !is_indented && ["ifeq", "ifneq", "ifdef", "ifndef"].contains(&word);
        let closes = !is_indented && word == "endif";
        let outer = depth;
        depth = (depth + usize::from(opens)).saturating_sub(usize::from(closes));
        let rule = entries.last_mut().filter(|it| !it.targets.is_empty());
        // A conditional among a recipe's lines belongs to the rule.
        let is_in_recipe = |rule: &&mut Entry| {
            let is_branch = (closes || word == "else") && outer > rule.depth;
            is_indented || is_branch || opens && lines.peek().is_some_and(|it| it.starts_with('\t'))
        };
        if let Some(rule) = rule.into_iter().find(is_in_recipe) {
            rule.text += &std::mem::take(&mut above);
            rule.recipe.extend(is_indented.then(|| line.to_owned()));
            continue;
        }
        let text = std::mem::take(&mut above);
        entries.push(Entry { text, depth: outer, ..heading(line, is_just) });
    }
    entries.push(Entry { text: above, ..Entry::default() });
    entries
}

fn heading(line: &str, is_just: bool) -> Entry {
    let words = |text: &str| text.split_whitespace().map(str::to_owned).collect::<Vec<_>>();
    let mut entry = Entry::default();
    if let Some(found) = VARIABLE.captures(line) {
        let group = |index| found.get(index).map_or("", |it| it.as_str().trim());
        entry.variable = Some(([group(1), group(3)].concat(), group(2).to_owned()));
    } else if let Some(found) = RULE.captures(line).filter(|_| !line.starts_with("if")) {
        entry.targets = words(&found[1]);
        // In a justfile the words after the name are parameters.
        entry.targets.truncate(if is_just { 1 } else { usize::MAX });
        entry.prerequisites = words(&found[2].replace(|it| is_just && "()".contains(it), " "));
        entry.recipe.extend((!found[3].starts_with('#')).then(|| found[3].to_owned()));
    }
    entry
}

/// Puts in the values of the file's variables, and leaves unknown ones.
pub fn expand(line: &str, entries: &[Entry]) -> String {
    let value = |found: &regex::Captures| {
        let mut variables = entries.iter().filter_map(|it| it.variable.as_ref());
        match variables.find(|(name, _)| *name == found[1]) {
            Some((_, value)) if value.len() < 500 => value.trim_matches('"').to_owned(),
            _ if &found[1] == "MAKE" => "make".to_owned(),
            _ => found[0].to_owned(),
        }
    };
    let line = line.trim_start_matches(['@', '-', '+']).to_owned();
    (0..2).fold(line, |line, _| REFERENCE.replace_all(&line, value).into_owned())
}
