//! What a line of a failure's text says, told by its looks.

/// Says how much a line tells, from 0 to 4.
pub fn weight(line: &str) -> u8 {
    let text = line.trim_start();
    let compared = ["expected", "received", "actual", "left:", "right:", "got:", "want"];
    let lower = text.to_lowercase();
    match text {
        _ if is_source(line) => u8::from(text.starts_with(['>', '='])),
        _ if text.starts_with("E ") => 4,
        _ if text.starts_with("at ") => u8::from(has_place(text)),
        _ if tells_a_cause(text) || compared.iter().any(|word| lower.contains(word)) => 3,
        _ if text.starts_with("> ") || has_place(text) => 2,
        _ => u8::from(text.starts_with(['-', '+'])),
    }
}

pub fn tells_a_cause(line: &str) -> bool {
    let words = ["error", "exception", "panic", "fatal", "fail", "not found", "cannot "];
    let lower = line.to_lowercase();
    words.iter().any(|word| lower.contains(word))
}

/// Finds the assertion or the exception, which many runners put below source code, frames and the
/// test's own output.
pub fn start_of_message(lines: &[String]) -> usize {
    let find = |from: usize, is_it: fn(&str) -> bool| {
        lines[from..].iter().position(|line| is_it(line)).map(|index| from + index)
    };
    if let Some(first) = find(0, |line| line.starts_with("E   ")) {
        // pytest marks the statement that failed just above.
        return first - usize::from(first > 0 && lines[first - 1].starts_with("> "));
    }
    let traceback = find(0, |line| line == "Traceback (most recent call last):");
    let raised = traceback.and_then(|start| find(start + 1, |line| !line.starts_with(' ')));
    let panic = || find(0, |line| panicking_thread(line).is_some());
    raised.or_else(panic).or_else(|| find(0, |line| !is_context(line))).unwrap_or(0)
}

pub fn panicking_thread(line: &str) -> Option<&str> {
    let (thread, rest) = line.trim_start().strip_prefix("thread '")?.split_once('\'')?;
    rest.contains(" panicked at ").then_some(thread)
}

/// Matches what only says where a test is or how it was started.
fn is_context(line: &str) -> bool {
    let text = line.trim_start();
    let is_place = has_place(text) && (!text.contains(' ') || text.contains(":in "));
    let settings = ["location: ", "operator: ", "name: ", "assertion: t.", ">>> "];
    is_source(line) || is_place || settings.iter().any(|start| text.starts_with(start))
}

/// Matches a numbered line of source code: `7 | code`, `> 7 | code` or `  => 7: code`.
fn is_source(line: &str) -> bool {
    let text = line.trim_start_matches([' ', '>', '=']);
    let rest = text.trim_start_matches(|c: char| c.is_ascii_digit());
    let has_colon = line.starts_with(' ') && (rest == ":" || rest.starts_with(": "));
    rest.len() < text.len() && (has_colon || rest.trim_start().starts_with(['|', '│']))
}

/// Looks for `cart.rs:12` or `cart.py", line 12`.
fn has_place(text: &str) -> bool {
    let is_place = |(at, _): (usize, &str)| {
        text[at + 1..].starts_with(|c: char| c.is_ascii_digit())
            && text[..at].ends_with(|c: char| c.is_ascii_alphabetic())
    };
    text.match_indices(':').any(is_place) || text.contains(" line ")
}

/// These lines only give a runner's report its shape.
const SCAFFOLDING: [&str; 14] = [
    "Message:",
    "Stack:",
    "at <Jasmine>",
    "stack: |-",
    "error: |-",
    "error:",
    "details:",
    "type: 'test'",
    "generatedMessage: true,",
    "running 1 test",
    "failures:",
    "stdout ───",
    "stderr ───",
    "[INFO]",
];

/// Blank lines, rules, and the frames of runners and runtimes say nothing.
pub fn is_noise(line: &str) -> bool {
    let text = line.trim_start();
    let foreign = ["node_modules/", "node:", "org.junit.", "java.base/", "/rustc/", "ext:"];
    let is_frame = text.starts_with("at ") || text.starts_with("❯ ") || text.ends_with(')');
    let asides = ["note: run with `RUST_BACKTRACE", "duration_ms:", "failureType:"];
    text.chars().all(|mark| " -=_⎯─―✀│|^~*.".contains(mark))
        || (is_frame && foreign.iter().any(|place| text.contains(place)) && !text.contains(": "))
        || asides.iter().any(|start| text.starts_with(start))
        || SCAFFOLDING.contains(&text)
}
