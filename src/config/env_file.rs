//! Reads a `.env` file as the dotenv libraries and the shell do, where they agree.

use std::sync::LazyLock;

use regex::Regex;

/// No system passes a longer variable to a program.
const LONGEST_VALUE: usize = 128 * 1000;
/// These name a server's address, which is known only once it has started.
const FILLED_LATER: &str = "HARNESS_";

static ASSIGNMENT: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^(?:export[ \t]+)?([A-Za-z_][A-Za-z0-9_.-]*)[ \t]*(?:=|:[ \t])"));
static BARE_EXPORT: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^export(?:[ \t]+[A-Za-z_][A-Za-z0-9_]*)+[ \t]*$"));
static SPECIAL: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r#"\\(?<escaped>[nrt"\\$])"#,
        r"|\$\{(?<braced>[A-Za-z_][A-Za-z0-9_]*)(?::?-(?<default>[^}\n]*))?\}",
        r"|\$(?<bare>[A-Z][A-Z0-9_]*)(?-u:\b)",
    ))
});

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is valid")
}

pub struct Assignment {
    pub name: String,
    line: usize,
    written: String,
    quote: Option<char>,
}

/// Its texts are fixed, so it never repeats a secret.
#[derive(Debug, PartialEq)]
pub struct BadLine {
    pub line: usize,
    pub cause: &'static str,
    pub hint: &'static str,
}

type Problem = (&'static str, &'static str);

const NO_ASSIGNMENT: Problem =
    ("it is not NAME=value", "start a comment with #, and put a value of several lines in quotes");
const UNCLOSED: Problem = ("its quote is never closed", "end the value with the same quote");
const AFTER_QUOTE: Problem = (
    "text follows the value's closing quote",
    "close the quote where the value ends; around a value that holds quotes, use the other kind",
);
const CURLY: Problem = ("its value is in curly quotes", "replace them with straight ones");
const TOO_LONG: Problem = (
    "its value is longer than the limit of 128 kB",
    "keep it in a file, and give that file's path",
);

fn bad_line(line: usize, (cause, hint): Problem) -> BadLine {
    BadLine { line, cause, hint }
}

/// Gives the assignments in order. Reading goes on after a bad line.
pub fn assignments(text: &str) -> Vec<Result<Assignment, BadLine>> {
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let (mut rest, mut line, mut found) = (text.as_str(), 1, Vec::new());
    while !rest.is_empty() {
        let own_line = first_line(rest);
        let content = own_line.trim_start_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
        let mut length = own_line.len();
        if !(content.is_empty() || content.starts_with('#') || BARE_EXPORT.is_match(content)) {
            match assignment(&rest[own_line.len() - content.len()..], line) {
                Ok((assignment, after)) => {
                    length = rest.len() - after.len();
                    found.push(Ok(assignment));
                }
                Err(problem) => found.push(Err(bad_line(line, problem))),
            }
        }
        line += 1 + rest[..length].matches('\n').count();
        rest = rest.get(length + 1..).unwrap_or_default();
    }
    found
}

fn first_line(text: &str) -> &str {
    text.split('\n').next().unwrap_or_default()
}

/// Also gives the text from the end of the assignment's last line.
fn assignment(text: &str, line: usize) -> Result<(Assignment, &str), Problem> {
    let start = ASSIGNMENT.captures(text).ok_or(NO_ASSIGNMENT)?;
    let padded = &text[start[0].len()..];
    let value = padded.trim_start_matches(|c: char| c.is_whitespace() && c != '\n');
    let quote = value.chars().next().filter(|c| matches!(c, '"' | '\'' | '`'));
    let (written, after) = match quote {
        Some(quote) => quoted(&value[1..], quote)?,
        None if value.starts_with(['“', '‘']) => return Err(CURLY),
        None => (without_comment(first_line(padded)), &padded[first_line(padded).len()..]),
    };
    Ok((Assignment { name: start[1].to_owned(), line, written: written.to_owned(), quote }, after))
}

fn quoted(text: &str, quote: char) -> Result<(&str, &str), Problem> {
    let mut is_escaped = false;
    let end = text.find(|c| {
        let closes = c == quote && !is_escaped;
        is_escaped = quote == '"' && c == '\\' && !is_escaped;
        closes
    });
    let (value, after) = text.split_at(end.ok_or(UNCLOSED)?);
    let trailing = first_line(&after[1..]);
    let comment = trailing.trim_start_matches(|c: char| c.is_whitespace() || c == ';');
    if !comment.is_empty() && !comment.starts_with('#') {
        // A forgotten quote takes the opening one of a later line for its end.
        return Err(if value.contains('\n') { UNCLOSED } else { AFTER_QUOTE });
    }
    Ok((value, &after[1 + trailing.len()..]))
}

/// A `#` within a word belongs to the value, as in a password or a colour.
fn without_comment(value: &str) -> &str {
    let mut marks = value.match_indices('#').map(|(at, _)| at);
    let comment = marks.find(|&at| value[..at].ends_with(char::is_whitespace));
    value[..comment.unwrap_or(value.len())].trim()
}

impl Assignment {
    /// Undoes the escapes, and fills in the variables that `known` gives.
    pub fn value(&self, known: &dyn Fn(&str) -> Option<String>) -> Result<String, BadLine> {
        let is_literal = matches!(self.quote, Some('\'' | '`'));
        let (mut value, mut copied) = (String::new(), 0);
        for found in SPECIAL.captures_iter(&self.written).take_while(|_| !is_literal) {
            let (whole, part) = (found.get_match(), |name| found.name(name).map(|it| it.as_str()));
            let replacement = match (part("escaped"), part("braced"), part("bare")) {
                (Some(escaped), ..) => self.unescaped(escaped).map(str::to_owned),
                (_, Some(name), _) if name.starts_with(FILLED_LATER) => known(name),
                (_, Some(name), _) => known(name)
                    .filter(|value| !value.is_empty())
                    .or_else(|| Some(part("default").unwrap_or_default().to_owned())),
                // An unknown bare name is more likely part of a password.
                (.., name) => name.and_then(known),
            };
            value += &self.written[copied..whole.start()];
            value += replacement.as_deref().unwrap_or(whole.as_str());
            copied = whole.end();
            if value.len() > LONGEST_VALUE {
                break;
            }
        }
        value += &self.written[copied..];
        if value.len() > LONGEST_VALUE { Err(bad_line(self.line, TOO_LONG)) } else { Ok(value) }
    }

    /// Without quotes a backslash stands for itself, as in a Windows path.
    fn unescaped<'a>(&self, letter: &'a str) -> Option<&'a str> {
        match letter {
            "$" => Some(letter),
            _ if self.quote.is_none() => None,
            "n" => Some("\n"),
            "r" => Some("\r"),
            "t" => Some("\t"),
            _ => Some(letter),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> Result<Vec<String>, BadLine> {
        let known = |name: &str| (name == "HOST").then(|| "db".to_owned());
        let spell = |it: Assignment| Ok(format!("{}={}", it.name, it.value(&known)?));
        assignments(text).into_iter().map(|assignment| spell(assignment?)).collect()
    }

    #[test]
    fn values_are_read_as_people_write_them() {
        for (written, expected) in [
            ("A=b", "A=b"),
            ("  export\tA = b c  ", "A=b c"),
            ("A: b", "A=b"),
            ("export A\nA=", "A="),
            ("# A=1\n\nA= # none", "A="),
            ("A=#fff", "A=#fff"),
            ("A=a#b=c # why", "A=a#b=c"),
            (r"A=C:\new\table", r"A=C:\new\table"),
            (r#"A={"a": "it's"}"#, r#"A={"a": "it's"}"#),
            (r#"A=" b # c "; # why"#, "A= b # c "),
            (r#"A="1\n\"2\"\\\d""#, "A=1\n\"2\"\\\\d"),
            (r"A='1\n${HOST}\'", r"A=1\n${HOST}\"),
            ("A=`it's`", "A=it's"),
            ("A=\"1\r\nB=2\r\n\"\r\n", "A=1\nB=2\n"),
            (r"A=${HOST}:$HOST/\$HOST", "A=db:db/$HOST"),
            ("A=${NONE}${NONE:-x}${HOST-y}", "A=xdb"),
            ("A=$2b$10$ABC.pa$$word$HOSTx", "A=$2b$10$ABC.pa$$word$HOSTx"),
            ("A=:${HARNESS_DB_PORT}", "A=:${HARNESS_DB_PORT}"),
            ("a.b-c=订单", "a.b-c=订单"),
        ] {
            assert_eq!(read(written), Ok(vec![expected.to_owned()]), "{written}");
        }
    }

    #[test]
    fn a_bad_line_is_named_by_its_number() {
        let doubling = format!("A={}", "$HOST".repeat(LONGEST_VALUE));
        for (written, line, problem) in [
            ("A='1\n2'\nsecret", 3, NO_ASSIGNMENT),
            ("1A=b", 1, NO_ASSIGNMENT),
            ("\rA=\"b\nB=c", 2, UNCLOSED),
            ("A=\"b\nB=\"c\"", 1, UNCLOSED),
            ("A='it's'", 1, AFTER_QUOTE),
            ("A=“b”", 1, CURLY),
            (&doubling, 1, TOO_LONG),
        ] {
            assert_eq!(read(written), Err(bad_line(line, problem)));
        }
    }
}
