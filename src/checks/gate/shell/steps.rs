//! A rough reading of a shell command.

use std::path::{Path, PathBuf};

/// A simple command, and the operator after it: `|`, `||`, `&&`, `;`, or none at the end.
#[derive(Debug)]
pub struct Step<'a> {
    pub text: &'a str,
    pub then: &'a str,
    /// Where `text` starts in the command.
    pub(super) start: usize,
}

impl Step<'_> {
    /// Gives the words from the program on, without brackets, keywords and variables before it.
    pub fn words(&self) -> Vec<String> {
        let text =
            self.text.rsplit("$(").next().filter(|open| !open.contains(')')).unwrap_or(self.text);
        let text = text.trim_start_matches(['(', '{', ' ']);
        let keywords = ["!", "if", "then", "else", "elif", "do", "while", "until", "time"];
        let leads = |word: &String| word.contains('=') || keywords.contains(&word.as_str());
        shlex::Shlex::new(text).skip_while(leads).collect()
    }
}

pub fn steps(command: &str) -> Vec<Step<'_>> {
    let (mut steps, mut start, mut quote) = (Vec::new(), 0, None);
    let step = |start: usize, end: usize, then| {
        let text = command[start..end].trim_start();
        Step { text: text.trim_end(), then, start: end - text.len() }
    };
    let mut bytes = command.bytes().enumerate().peekable();
    while let Some((at, byte)) = bytes.next() {
        let then = match (byte, quote) {
            (b'\\', None | Some(b'"')) => {
                bytes.next();
                continue;
            }
            (b'\'' | b'"', _) if quote.is_none_or(|open| open == byte) => {
                quote = quote.xor(Some(byte));
                continue;
            }
            (b'#', None) if at == 0 || command.as_bytes()[at - 1].is_ascii_whitespace() => {
                while bytes.next_if(|next| next.1 != b'\n').is_some() {}
                continue;
            }
            (b'|', None) => bytes.next_if(|next| next.1 == b'|').map_or("|", |_| "||"),
            (b'&', None) if bytes.next_if(|next| next.1 == b'&').is_some() => "&&",
            (b';' | b'\n', None) => ";",
            _ => continue,
        };
        steps.push(step(start, at, then));
        start = at + then.len();
    }
    steps.push(step(start, command.len(), ""));
    steps.retain(|step| !step.text.is_empty() && !step.text.starts_with('#'));
    steps
}

/// Lists the files that the commands name.
pub fn named_files(commands: &[String], cwd: &Path) -> Vec<PathBuf> {
    let words = commands.iter().flat_map(|command| steps(command)).flat_map(|step| step.words());
    words.map(|word| cwd.join(word)).filter(|path| path.is_file()).collect()
}
