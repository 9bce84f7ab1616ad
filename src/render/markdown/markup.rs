//! Keeps users' text inert in Markdown, and the whole within its size.

use crate::model::text;

/// The bytes that a report may still take.
pub struct Room {
    pub left: usize,
    pub is_cut: bool,
}

impl Room {
    /// Joins the parts up to the first that does not fit, or that would leave less than `spare`.
    pub fn take(&mut self, parts: impl IntoIterator<Item = String>, spare: usize) -> String {
        let mut taken = String::new();
        for part in parts {
            if part.len() + spare > self.left {
                self.is_cut = true;
                break;
            }
            self.left -= part.len();
            taken += &part;
        }
        taken
    }
}

/// A code span is the one place where markup, links, mentions and issue numbers all stay text.
pub fn code(text: &str) -> String {
    let text = text::one_line(text);
    let ticks = "`".repeat(text::longest_backticks(&text) + 1);
    let pad = if ticks.len() > 1 || text.is_empty() { " " } else { "" };
    format!("{ticks}{pad}{text}{pad}{ticks}")
}

/// In a table, a bar ends the cell even inside a code span.
pub fn cell(text: &str) -> String {
    code(text).replace('|', "\\|")
}

pub fn fenced(language: &str, lines: &str) -> String {
    let lines = text::printable(lines);
    let fence = "`".repeat(text::longest_backticks(&lines).max(2) + 1);
    format!("\n{fence}{language}\n{}\n{fence}\n", lines.trim_end())
}
