//! How one text differs from another, line by line.

use similar::{
    Change, DiffOp, DiffableStr,
    algorithms::{Capture, Compact, Replace, myers},
    udiff::UnifiedHunkHeader,
};

pub struct LineDiff<'a> {
    old: Vec<&'a str>,
    new: Vec<&'a str>,
    steps: Vec<DiffOp>,
}

impl<'a> LineDiff<'a> {
    /// This calls the one algorithm, since `similar::TextDiff` compiles each of its six several times.
    pub fn new(old: &'a str, new: &'a str) -> Self {
        let (old, new) = (old.tokenize_lines(), new.tokenize_lines());
        let mut found = Compact::new(Replace::new(Capture::new()), &old, &new);
        // The algorithm bounds its own search. A deadline would make the result depend on the load.
        let Ok(()) = myers::diff_deadline(&mut found, &old, 0..old.len(), &new, 0..new.len(), None);
        let steps = found.into_inner().into_inner().into_ops();
        Self { old, new, steps }
    }

    pub fn lines(&self) -> impl Iterator<Item = Change<&'a str>> {
        self.lines_of(&self.steps)
    }

    /// Gives hunks as git prints them, with this many lines around each change.
    pub fn unified(&self, context: usize) -> String {
        let mut text = String::new();
        for hunk in similar::group_diff_ops(self.steps.clone(), context) {
            text += &format!("{}\n", UnifiedHunkHeader::new(&hunk));
            text.extend(self.lines_of(&hunk).map(|line| format!("{}{line}", line.tag())));
        }
        text
    }

    fn lines_of(&self, steps: &[DiffOp]) -> impl Iterator<Item = Change<&'a str>> {
        steps.iter().flat_map(|step| step.iter_changes(&self.old, &self.new))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hunks_are_those_of_the_general_diff() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut text = || -> String {
            let piece = |_| ["a\n", "b\n", "c\n", "d\n", "\n", "e", "f\r"][random.usize(..7)];
            (0..12).map(piece).collect()
        };
        for _ in 0..500 {
            let shared = text();
            let (old, new) = (text() + &shared + &text(), text() + &shared);
            for (old, new) in [(&*old, &*new), (&old, &old), ("", &new), (&old, "")] {
                let general = similar::TextDiff::from_lines(old, new);
                let mut expected = general.unified_diff();
                expected.context_radius(2).missing_newline_hint(false);
                assert_eq!(LineDiff::new(old, new).unified(2), expected.to_string());
            }
        }
    }
}
