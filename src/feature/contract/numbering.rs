//! Skipped and repeated numbers among a PRD's requirements.

use std::collections::BTreeSet;

use serde::Serialize;

use super::{PRD, prd};
use crate::feature::{Feature, markdown};

const MAX_GAPS_LISTED: usize = 100;

/// What is amiss with a PRD's numbers.
#[derive(Default, Serialize)]
pub struct Numbering {
    pub requirements: usize,
    /// Numbers that are skipped.
    pub gaps: Vec<String>,
    /// Numbers that start more than one line.
    pub duplicates: Vec<String>,
}

impl Feature<'_> {
    /// `None` unless the PRD was imported.
    pub fn numbering(&self) -> Option<Numbering> {
        self.state.prd.as_ref().map(|_| Numbering::of(&self.text_of(PRD)))
    }
}

impl Numbering {
    pub(super) fn of(text: &str) -> Self {
        let numbers: BTreeSet<u32> = prd::requirements(text).into_keys().collect();
        let skipped = (1..numbers.last().copied().unwrap_or(0)).filter(|n| !numbers.contains(n));
        let lines = markdown::lines(text);
        let leading = lines.iter().filter(|l| !l.quoted).filter_map(|l| prd::leading_label(l.text));
        let mut seen = BTreeSet::new();
        let repeated: BTreeSet<u32> = leading.filter(|number| !seen.insert(*number)).collect();
        Self {
            requirements: numbers.len(),
            gaps: skipped.take(MAX_GAPS_LISTED).map(prd::label).collect(),
            duplicates: repeated.into_iter().map(prd::label).collect(),
        }
    }
}
