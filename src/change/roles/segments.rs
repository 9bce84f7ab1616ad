//! A text as a row of pieces, of which some are source and the others are tests or set-up.

use std::collections::{HashMap, HashSet};

use itertools::Itertools;

#[derive(Clone, PartialEq, Eq, Hash)]
struct Key {
    scope: String,
    name: String,
    /// Tells namesakes apart.
    nth: usize,
    is_source: bool,
}

#[derive(Default)]
pub struct Segments {
    row: Vec<(Key, String)>,
    seen: HashMap<(String, String, bool), usize>,
}

impl Segments {
    /// The last piece of each scope must be source, and have the empty name.
    pub fn push(&mut self, scope: &str, name: &str, is_source: bool, text: &str) {
        let (scope, name) = (scope.to_owned(), name.to_owned());
        let nth = self.seen.entry((scope.clone(), name.clone(), is_source)).or_default();
        self.row.push((Key { scope, name, nth: *nth, is_source }, text.to_owned()));
        *nth += 1;
    }

    /// Gives one side in a form that line ends and blank lines don't alter.
    pub fn side(&self, is_source: bool) -> String {
        let pieces = self.row.iter().filter(|(key, _)| key.is_source == is_source);
        pieces.flat_map(|(_, text)| text.lines()).filter(|line| !line.trim().is_empty()).join("\n")
    }

    /// Gives this source with the other pieces of `donor`. Each goes where its namesake was, or else
    /// before the piece that followed it, so that a formatter still accepts the result. A piece
    /// whose scope is gone is left out. With `keeps_new`, one whose name the donor lacks stays.
    pub fn with_rest_of(&self, donor: &Self, keeps_new: bool) -> String {
        let own: HashSet<&Key> = self.row.iter().map(|(key, _)| key).collect();
        let mut waiting: HashMap<&str, Vec<&str>> = HashMap::new();
        let mut placed: HashMap<&Key, Vec<&str>> = HashMap::new();
        for (key, text) in &donor.row {
            let pieces = waiting.entry(&key.scope).or_default();
            pieces.extend((!key.is_source).then_some(text.as_str()));
            if own.contains(key) {
                placed.insert(key, std::mem::take(pieces));
            }
        }
        let mut mixed = String::new();
        for (key, text) in &self.row {
            let is_new = || !donor.seen.contains_key(&(key.scope.clone(), key.name.clone(), false));
            let is_kept = key.is_source || keeps_new && is_new();
            let given = placed.remove(key).unwrap_or_default();
            for piece in given.into_iter().chain(is_kept.then_some(text.as_str())) {
                let is_first =
                    mixed.is_empty() || ["{\n", "{\r\n"].iter().any(|it| mixed.ends_with(it));
                mixed += if is_first { piece.trim_start_matches(['\r', '\n']) } else { piece };
            }
        }
        mixed
    }
}
