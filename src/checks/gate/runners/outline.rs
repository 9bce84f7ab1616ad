//! The titles of the suites above a test, where indentation shows the nesting.

const DEEPEST: usize = 64;
const LONGEST_TITLE: usize = 512;

#[derive(Default)]
pub struct Outline(Vec<(usize, String)>);

impl Outline {
    pub fn enter(&mut self, indent: usize, title: &str) {
        self.leave(indent);
        if self.0.len() < DEEPEST && title.len() <= LONGEST_TITLE {
            self.0.push((indent, title.to_owned()));
        }
    }

    /// Closes the suites at this depth and below. Says whether `title` was one of them.
    pub fn closes(&mut self, indent: usize, title: &str) -> bool {
        let is_suite = self.0.iter().any(|(depth, suite)| *depth == indent && suite == title);
        self.leave(indent);
        is_suite
    }

    pub fn leave(&mut self, indent: usize) {
        self.0.truncate(self.0.partition_point(|(depth, _)| *depth < indent));
    }

    /// Gives the indentation of the innermost suite.
    pub fn depth(&self) -> usize {
        self.0.last().map_or(0, |(indent, _)| *indent)
    }

    pub fn name(&mut self, indent: usize, test: &str) -> String {
        self.joined(indent, test, " › ")
    }

    pub fn joined(&mut self, indent: usize, test: &str, separator: &str) -> String {
        self.leave(indent);
        self.0.iter().flat_map(|(_, title)| [title, separator]).chain([test]).collect()
    }
}
