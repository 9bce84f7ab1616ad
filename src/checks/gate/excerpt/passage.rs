//! The lines about one failure, and which of them say the most.

use std::{cmp::Reverse, collections::VecDeque};

use itertools::Itertools;

use super::line_kinds::{is_noise, start_of_message, weight};

/// Of a longer passage, this many lines are kept from each end.
const KEPT_EACH_END: usize = 150;
const LONGEST_KEPT: usize = 1024;
/// Of the lines above the message, such as source code and frames, this many are shown.
const MOST_CONTEXT: usize = 6;

#[derive(Default)]
pub struct Passage {
    pub heading: String,
    lines: VecDeque<String>,
    /// The lines so far are each indented further, and may be the rest of the heading.
    may_be_titles: bool,
}

impl Passage {
    pub fn new(heading: &str) -> Self {
        Self { heading: kept(heading), ..Self::default() }
    }

    pub fn with_nested_titles(heading: &str) -> Self {
        Self { may_be_titles: !heading.ends_with(':'), ..Self::new(heading) }
    }

    pub fn set_heading(&mut self, heading: &str) {
        self.heading = kept(heading);
    }

    pub fn add(&mut self, line: &str) {
        let depth = |line: &str| line.len() - line.trim_start().len();
        self.may_be_titles &= depth(line) > depth(self.lines.back().map_or("  ", String::as_str));
        if self.may_be_titles && line.ends_with(':') {
            let above = std::mem::take(&mut self.lines);
            let titles = above.iter().map(String::as_str).chain([line]).map(str::trim_start);
            let heading = [self.heading.as_str()].into_iter().chain(titles).join(" › ");
            *self = Self::new(&heading);
        } else if !is_noise(line) {
            if self.lines.len() == 2 * KEPT_EACH_END {
                self.lines.remove(KEPT_EACH_END);
            }
            self.lines.push_back(kept(line));
        }
    }

    pub fn len(&self) -> usize {
        1 + self.lines.len()
    }

    pub fn has_a_cause(&self) -> bool {
        self.lines.iter().any(|line| weight(line) > 0)
    }

    /// Gives the heading and the most telling lines: the message first, and then what stood above it.
    pub fn best(self, most: usize) -> impl Iterator<Item = String> {
        let mut context = Vec::from(self.lines);
        let message = context.split_off(start_of_message(&context));
        let mut lines = weighed(message, 0);
        let mut context = weighed(context, lines.len());
        // The lines nearest to the message say the most about it.
        context.sort_by_key(|line| (line.weight, Reverse(line.index)));
        lines.extend(context.into_iter().take(MOST_CONTEXT));
        lines.sort_by_key(|line| (line.weight, line.index));
        lines.truncate(most - 1);
        lines.sort_by_key(|line| line.index);
        std::iter::once(self.heading).chain(lines.into_iter().map(|line| line.text))
    }
}

struct Weighed {
    weight: Reverse<u8>,
    index: usize,
    text: String,
}

/// The line at index 0 starts the message, and outweighs all others.
fn weighed(lines: Vec<String>, first_index: usize) -> Vec<Weighed> {
    let mut previous = 0;
    let weigh = |(index, text): (usize, String)| {
        let own = if index == 0 { 5 } else { weight(&text) };
        // A message often goes on below the line that announces it.
        let weight = Reverse(own.max(if previous >= 3 { 2 + u8::from(index == 1) } else { 0 }));
        previous = own;
        Weighed { weight, index, text }
    };
    (first_index..).zip(lines).map(weigh).collect()
}

fn kept(line: &str) -> String {
    line[..line.floor_char_boundary(LONGEST_KEPT)].to_owned()
}
