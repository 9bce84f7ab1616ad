//! Which of a change's added lines no gate ran.

use crate::model::{Coverage, FileCoverage, Uncovered};

/// `added` has each changed source file with its added lines in order, as number and text.
pub fn uncovered(added: &[(String, Vec<(u32, String)>)], reports: &[Coverage]) -> Vec<Uncovered> {
    let of_file = |(path, lines): &(String, Vec<(u32, String)>)| {
        let known: Vec<_> = reports.iter().filter_map(|report| report.files.get(path)).collect();
        let mut comments = Comments::of(path);
        let mut ranges: Vec<[u32; 2]> = Vec::new();
        for (number, text) in lines {
            // Go and V8 report whole blocks, with the comments and blank lines in them.
            if comments.leave_no_code(*number, text.trim()) || !is_missed(*number, &known) {
                continue;
            }
            match ranges.last_mut() {
                Some([_, last]) if last.checked_add(1) == Some(*number) => *last = *number,
                _ => ranges.push([*number; 2]),
            }
        }
        (!ranges.is_empty()).then(|| Uncovered { path: path.clone(), lines: ranges })
    };
    added.iter().filter_map(of_file).collect()
}

/// Whether any of these lines of one file is more than a comment or blank.
pub fn has_code(path: &str, lines: &[(u32, String)]) -> bool {
    let mut comments = Comments::of(path);
    lines.iter().any(|(number, text)| !comments.leave_no_code(*number, text.trim()))
}

fn is_missed(line: u32, known: &[&FileCoverage]) -> bool {
    let holds = |ranges: &[[u32; 2]]| {
        let next = ranges.partition_point(|[_, last]| *last < line);
        ranges.get(next).is_some_and(|[first, _]| *first <= line)
    };
    let is_code = known.is_empty() || known.iter().any(|file| holds(&file.not_run));
    is_code && !known.iter().any(|file| holds(&file.run))
}

/// Tells comments from code, with only the added lines to go by.
struct Comments {
    markers: &'static [&'static str],
    /// A block comment was still open at the end of this line.
    open_after: Option<u32>,
}

impl Comments {
    fn of(path: &str) -> Self {
        let markers: &[_] = match path.rsplit('.').next().unwrap_or_default() {
            "py" | "pyi" | "pyx" | "rb" | "sh" | "bash" | "pl" | "pm" | "ex" | "exs" | "r"
            | "R" | "jl" | "nim" | "cr" | "ps1" => &["#"],
            "lua" | "sql" | "hs" | "elm" => &["--"],
            "clj" | "cljs" | "el" | "lisp" => &[";"],
            "erl" => &["%"],
            "php" => &["//", "#"],
            _ => &["//"],
        };
        Self { markers, open_after: None }
    }

    fn leave_no_code(&mut self, number: u32, text: &str) -> bool {
        let is_open =
            self.open_after.take().is_some_and(|line| line.checked_add(1) == Some(number));
        // The opening of a block may be on a line that the change left alone.
        let is_in_block = is_open
            || self.markers.contains(&"//")
                && (text == "*" || ["/*", "* ", "*/"].iter().any(|start| text.starts_with(start)));
        let rest = match text.split_once("*/") {
            _ if !is_in_block => text,
            Some((_, rest)) => rest.trim_start(),
            None => {
                self.open_after = (is_open || text.starts_with("/*")).then_some(number);
                ""
            }
        };
        rest.is_empty() || self.markers.iter().any(|marker| rest.starts_with(marker))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn missed(path: &str, source: &str, reports: &[Coverage]) -> Vec<[u32; 2]> {
        let lines = (1..).zip(source.lines().map(str::to_owned)).collect();
        uncovered(&[(path.into(), lines)], reports).into_iter().flat_map(|it| it.lines).collect()
    }

    fn report(path: &str, run: &[[u32; 2]], not_run: &[[u32; 2]]) -> Coverage {
        let file = FileCoverage { run: run.into(), not_run: not_run.into() };
        Coverage { files: [(path.into(), file)].into(), problem: None }
    }

    #[test]
    fn a_line_is_uncovered_if_some_report_could_run_it_and_none_did() {
        let unit = report("a.go", &[[1, 2]], &[[2, 4], [6, 6]]);
        let damaged = Coverage { problem: Some("it is cut off".into()), ..Coverage::default() };
        for (reports, expected) in [
            (vec![unit.clone()], &[[3, 4], [6, 6]][..]),
            (vec![unit.clone(), report("a.go", &[[4, 6]], &[[1, 1]])], &[[3, 3]]),
            (vec![unit, report("b.go", &[[1, 6]], &[])], &[[3, 4], [6, 6]]),
            (vec![report("a.go", &[], &[])], &[]),
            (vec![report("b.go", &[[1, 6]], &[])], &[[1, 6]]),
            (vec![damaged], &[[1, 6]]),
        ] {
            assert_eq!(missed("a.go", &"f()\n".repeat(6), &reports), expected, "{reports:?}");
        }
    }

    #[test]
    fn blank_lines_and_comments_are_never_uncovered() {
        for (path, source, expected) in [
            ("a.py", "# why\n\nx = 1\n  // 2\n  * 3", &[[3, 5]][..]),
            ("a.js", "// why\n#count = 0\n/* one\ntwo\n*/\n/* three */ f()", &[[2, 2], [6, 6]]),
            ("a.go", " * the end of a comment\n */\n*p = 1", &[[3, 3]]),
            ("a.lua", "-- why\nf()", &[[2, 2]]),
        ] {
            assert_eq!(missed(path, source, &[]), expected, "{path}");
            assert_eq!(missed(path, source, &[report(path, &[], &[[1, 9]])]), expected, "{path}");
        }
    }
}
