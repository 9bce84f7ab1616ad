//! The overview's two files: their sections, and changing one line while keeping the rest.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::feature::{markdown, words};

pub const FILES: [&str; 2] = ["product.md", "technical.md"];
pub const UNDECIDED: &str = "(direction under discussion)";
const NOTES: &str = "Sync notes";
const NOTES_KEPT: usize = 10;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
#[cfg_attr(test, schemars(rename = "Section"))]
pub enum OverviewSection {
    Capabilities,
    Users,
    Scope,
    #[serde(alias = "open_directions")]
    OpenDirections,
    Modules,
    #[serde(alias = "data_sources")]
    DataSources,
    Constraints,
    Architecture,
}
serde_plain::derive_display_from_serialize!(OverviewSection);

impl OverviewSection {
    pub const ALL: [Self; 8] = {
        use OverviewSection::*;
        [
            Capabilities,
            Users,
            Scope,
            OpenDirections,
            Modules,
            DataSources,
            Constraints,
            Architecture,
        ]
    };

    /// Gives an index into [`FILES`].
    pub fn file(self) -> usize {
        self as usize / 4
    }

    fn heading(self) -> String {
        let words = self.to_string().replace('-', " ");
        words[..1].to_uppercase() + &words[1..]
    }
}

/// The texts of [`FILES`]. Stored events are replayed on the default, so it must never change.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Documents(pub [String; 2]);

impl Default for Documents {
    fn default() -> Self {
        let mut texts = ["# Product overview\n".to_owned(), "# Technical overview\n".to_owned()];
        for section in OverviewSection::ALL {
            texts[section.file()] += &format!("\n## {}\n", section.heading());
        }
        Self(texts)
    }
}

/// A list item or a paragraph, however it is wrapped.
struct Paragraph {
    lines: Range<usize>,
    text: String,
}

/// Finds the lines of a section, and its entries.
fn entries(text: &str, heading: &str) -> Option<(Range<usize>, Vec<Paragraph>)> {
    let lines = markdown::lines(text);
    let title = heading.to_lowercase().replace(' ', "");
    let exact = markdown::section(&lines, |found| found == title);
    let section = exact.or_else(|| markdown::section(&lines, |found| found.starts_with(&title)))?;
    let mut entries: Vec<Paragraph> = Vec::new();
    for index in section.clone() {
        let (line, bare) = (&lines[index], markdown::without_marker(lines[index].text));
        if line.is_quoted || line.heading_level.is_some() || words::split(bare).is_empty() {
            continue;
        }
        match entries.last_mut().filter(|last| last.lines.end == index && bare == line.text.trim())
        {
            Some(last) => {
                last.lines.end += 1;
                last.text = format!("{} {bare}", last.text);
            }
            None => entries.push(Paragraph { lines: index..index + 1, text: bare.to_owned() }),
        }
    }
    Some((section, entries))
}

/// Gives what a line says, without its label, case, punctuation and escapes.
pub fn gist(line: &str) -> String {
    let bare = markdown::without_marker(line).to_lowercase().replace(UNDECIDED, "");
    words::split(&bare).join(" ")
}

/// Removes the entry that says `old`, and puts `new` in its place or else at the section's end.
fn change(text: &mut String, heading: &str, old: Option<&str>, new: Option<&str>) {
    let end = markdown::line_end(text);
    if entries(text, heading).is_none() && new.is_some() {
        *text = format!("{}{end}{end}## {heading}{end}", text.trim_end());
    }
    let Some((section, entries)) = entries(text, heading) else { return };
    let mut lines: Vec<String> = markdown::lines(text).iter().map(|l| l.text.to_owned()).collect();
    let mut item = Vec::from_iter(new.map(|new| format!("- {new}")));
    let named = old.and_then(|old| entries.iter().find(|entry| gist(&entry.text) == gist(old)));
    let place = match (named, entries.last()) {
        (Some(entry), _) if item.is_empty() && entries.len() == 1 => {
            let blank_above = lines[entry.lines.start - 1].trim().is_empty();
            entry.lines.start - usize::from(blank_above)..entry.lines.end
        }
        (Some(entry), _) => entry.lines.clone(),
        _ if item.is_empty() => return,
        (None, Some(last)) => last.lines.end..last.lines.end,
        (None, None) => {
            item.insert(0, String::new());
            let filled = lines[section.clone()].iter().rposition(|line| !line.trim().is_empty());
            let after = section.start + filled.unwrap_or(0) + 1;
            after..after
        }
    };
    lines.splice(place, item);
    *text = lines.join(end) + end;
}

impl Documents {
    pub fn lines(&self, section: OverviewSection) -> Vec<String> {
        let found = entries(&self.0[section.file()], &section.heading()).unwrap_or_default().1;
        found.into_iter().map(|entry| entry.text).collect()
    }

    pub fn change(&mut self, section: OverviewSection, old: Option<&str>, new: Option<&str>) {
        change(&mut self.0[section.file()], &section.heading(), old, new);
    }

    /// Only the newest notes stay, or the overview would grow into a change log.
    pub fn add_note(&mut self, note: &str) {
        for text in &mut self.0 {
            change(text, NOTES, Some(note), Some(note));
            let notes = entries(text, NOTES).unwrap_or_default().1;
            if notes.len() > NOTES_KEPT {
                change(text, NOTES, Some(&notes[0].text), None);
            }
        }
    }

    pub fn reading_length(&self) -> usize {
        let length = |text: &String| {
            let notes = entries(text, NOTES).unwrap_or_default().0;
            let lines = markdown::lines(text).into_iter().enumerate();
            let read = lines.filter(|(index, _)| !notes.contains(index));
            read.map(|(_, line)| words::half_words(&words::split(line.text))).sum::<usize>()
        };
        self.0.iter().map(length).sum::<usize>() / 2
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn adding_and_retiring_a_line_gives_the_skeleton_back() {
        for section in OverviewSection::ALL {
            let mut documents = Documents::default();
            documents.change(section, None, Some("One"));
            assert_eq!(documents.lines(section), ["One"]);
            documents.change(section, Some("one."), None);
            assert_eq!(documents.0, Documents::default().0);
        }
    }

    #[test]
    fn a_redrawn_file_keeps_its_prose_and_line_ends() {
        let mut text =
            "Intro\r\n\r\n### Users and roles\r\n* Clerks, who\r\n  read\r\n* Admins\r\n".into();
        change(&mut text, "Users", Some("Clerks, who read"), Some("Clerks"));
        change(&mut text, "Scope", None, Some("订单"));
        let expected = "Intro\n\n### Users and roles\n- Clerks\n* Admins\n\n## Scope\n\n- 订单\n";
        assert_eq!(text, expected.replace('\n', "\r\n"));
    }
}
