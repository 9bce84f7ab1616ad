//! Makes text safe for a terminal or a CI log, and colours the word that starts a line.

use std::borrow::Cow;

use console::{Color, Style};

use crate::model::text;

#[derive(Clone, Copy)]
pub enum Stream {
    Stdout,
    Stderr,
}

const LABELS: [(Color, &[&str]); 3] = [
    (Color::Green, &["verified", "done"]),
    (Color::Red, &["error", "failed", "untrusted"]),
    (
        Color::Yellow,
        &["stale", "missing", "unstable", "void", "weakened", "waived", "warning", "hint"],
    ),
];

/// Colour is added only here, after everything else has been made inert. `console` leaves it out
/// when the stream is no terminal or `NO_COLOR` is set.
pub fn paint(text: &str, stream: Stream) -> String {
    let safe = text::printable(&text.replace("\r\n", "\n")).into_owned();
    safe.split('\n').map(|line| colour(&defuse(line), stream)).collect::<Vec<_>>().join("\n")
}

/// CI runners obey a line that starts with `::`, and `##[…]` or `##vso[…]` anywhere in one.
fn defuse(line: &str) -> Cow<'_, str> {
    let line = if line.trim_start().starts_with("::") {
        Cow::Owned(line.replacen("::", ": :", 1))
    } else {
        Cow::Borrowed(line)
    };
    if line.contains("##") {
        line.replace("##[", "## [").replace("##vso[", "## vso[").into()
    } else {
        line
    }
}

fn colour(line: &str, stream: Stream) -> String {
    let labelled = line.split_once(": ").and_then(|(label, rest)| {
        let (colour, _) = LABELS.iter().find(|(_, words)| words.contains(&label.trim_start()))?;
        let style = Style::new().fg(*colour).bold();
        let style = match stream {
            Stream::Stdout => style.for_stdout(),
            Stream::Stderr => style.for_stderr(),
        };
        Some(format!("{}: {rest}", style.apply_to(label)))
    });
    labelled.unwrap_or_else(|| line.to_owned())
}
