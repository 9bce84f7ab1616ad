//! Divides a file that holds source and one other part, and joins the parts of two versions.

use std::collections::BTreeSet;

use super::{keyed::Keyed, segments::Segments};
use crate::change::reading::rust_items::{self, Item};
use crate::checks::gate::makefile;

const INI_TOOLS: &str = "tool pytest coverage flake8 mypy isort pylint pycodestyle pydocstyle pep8 \
    nosetests bandit codespell tox testenv";

#[derive(Clone, Copy)]
pub enum Format<'a> {
    Rust,
    Ini,
    /// With the names of the rules and variables that are set-up.
    Makefile {
        names: &'a BTreeSet<String>,
        is_just: bool,
    },
    Keyed(Keyed<'a>),
}

/// The two parts of one version, in a form that is only good for comparing.
#[derive(Default)]
pub struct Sides {
    pub source: String,
    pub other: String,
}

impl Format<'_> {
    /// Gives `None` for a text that can't be parsed.
    pub fn sides(self, text: &str) -> Option<Sides> {
        if let Self::Keyed(keyed) = self {
            let (setup, rest) = keyed.split(text)?;
            let source = if rest.is_empty() { String::new() } else { format!("{rest:?}") };
            return Some(Sides {
                source,
                other: setup.iter().map(|it| format!("{it:?}")).collect(),
            });
        }
        let segments = self.segments(text)?;
        Some(Sides { source: segments.side(true), other: segments.side(false) })
    }

    /// Gives the source of `text` with the other part of `donor`.
    pub fn join(self, text: &str, donor: &str) -> Option<String> {
        match self {
            Self::Keyed(keyed) => keyed.with_setup_of(text, donor),
            _ => {
                let keeps_new = matches!(self, Self::Makefile { .. });
                Some(self.segments(text)?.with_rest_of(&self.segments(donor)?, keeps_new))
            }
        }
    }

    fn segments(self, text: &str) -> Option<Segments> {
        // Without its line break, the last piece would run into one that is put after it.
        let text = &if text.ends_with('\n') { text.to_owned() } else { format!("{text}\n") };
        let mut segments = Segments::default();
        match self {
            Self::Rust => {
                push_items(
                    &mut segments,
                    "",
                    &rust_items::parse(text)?.items,
                    text,
                    0..text.len(),
                )?;
                return Some(segments);
            }
            Self::Ini => push_sections(&mut segments, text),
            Self::Makefile { names, is_just } => push_entries(&mut segments, names, is_just, text),
            Self::Keyed(_) => return None,
        }
        segments.push("", "", true, "");
        Some(segments)
    }
}

/// Each item takes the comments above it and the rest of its last line.
fn push_items(
    segments: &mut Segments,
    scope: &str,
    items: &[Item],
    text: &str,
    bytes: std::ops::Range<usize>,
) -> Option<()> {
    let line_end = |at: usize| {
        let rest = text.get(at..)?.split_inclusive('\n').next().unwrap_or_default();
        let is_last = rest.trim().is_empty() || rest.trim_start().starts_with("//");
        Some(if is_last { at + rest.len() } else { at })
    };
    let mut at = bytes.start;
    // Inner attributes and the module's doc comment stay at the top, whatever item comes first.
    let above = text.get(at..items.first().map_or(at, |it| it.bytes.start))?;
    let head = above.rfind("\n\n").or(above.rfind("\n\r\n")).map_or(0, |blank| blank + 1);
    let head = if above[head..].contains("#![") || above[head..].contains("//!") {
        above.len()
    } else {
        head
    };
    segments.push(&format!("{scope}/head"), "", true, &above[..head]);
    at += head;
    for item in items {
        let end = line_end(item.bytes.end)?;
        match &item.body {
            Some((start, inner)) => {
                let start = line_end(*start)?;
                segments.push(scope, &item.heading, true, text.get(at..start)?);
                push_items(
                    segments,
                    &format!("{scope}/{}", item.heading),
                    inner,
                    text,
                    start..end,
                )?;
            }
            None => segments.push(scope, &item.heading, !item.is_test, text.get(at..end)?),
        }
        at = end;
    }
    segments.push(scope, "", true, text.get(at..bytes.end)?);
    Some(())
}

fn push_sections(segments: &mut Segments, text: &str) {
    let mut sections = vec![("head", String::new())];
    for line in text.split_inclusive('\n') {
        if let Some((name, _)) = line.strip_prefix('[').and_then(|it| it.split_once(']')) {
            sections.push((name, String::new()));
        }
        sections.last_mut().into_iter().for_each(|(_, text)| *text += line);
    }
    for (name, text) in sections {
        let tool = name.split([':', '-', '.']).next();
        segments.push("", name, !INI_TOOLS.split(' ').any(|it| Some(it) == tool), &text);
    }
}

fn push_entries(segments: &mut Segments, names: &BTreeSet<String>, is_just: bool, text: &str) {
    for entry in makefile::parse(text, is_just) {
        let name = match &entry.variable {
            Some((name, _)) => format!("${name}"),
            None if entry.targets.is_empty() => format!(" {}", entry.text.trim()),
            None => entry.targets.join(" "),
        };
        segments.push("", &name, !entry.is_among(names), &entry.text);
    }
}
