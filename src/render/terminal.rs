//! Makes text safe for a terminal or a CI log, and colours the labels.

use console::Style;
use itertools::Itertools;

use super::text::Line;
use crate::model::{Error, text};

/// `style` says which stream this is for. `console` leaves colour out when that is no terminal or
/// `NO_COLOR` is set.
pub fn paint(lines: &[Line], style: &Style) -> String {
    let line = |Line { label, text }: &Line| {
        let safe = text::printable(&text.replace("\r\n", "\n")).split('\n').map(defuse).join("\n");
        let Some(label) = label else { return safe };
        let style = match label.trim_start() {
            "verified" | "done" => style.clone().green().bold(),
            "error" | "failed" | "untrusted" => style.clone().red().bold(),
            "stale" | "missing" | "unstable" | "void" => style.clone().yellow().bold(),
            "weakened" | "notice" | "waived" | "warning" | "hint" => style.clone().yellow().bold(),
            _ => style.clone(),
        };
        format!("{}: {safe}", style.apply_to(text::one_line(label)))
    };
    lines.iter().map(line).join("\n")
}

/// CI runners obey a line that starts with `::`, and `##[…]` or `##vso[…]` anywhere in one.
fn defuse(line: &str) -> String {
    let is_command = line.trim_start().starts_with("::");
    line.replacen("::", ": :", is_command.into())
        .replace("##[", "## [")
        .replace("##vso[", "## vso[")
}

/// An error's texts may span lines.
pub fn error(Error { message, hint, .. }: &Error) -> Vec<Line> {
    let line =
        |(label, text): (&str, &String)| Line { label: Some(label.into()), text: text.clone() };
    [("error", message), (" hint", hint)].map(line).into()
}
