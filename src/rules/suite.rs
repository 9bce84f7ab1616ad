//! Compares the tests of two moments by name, across all gates.

use std::{
    collections::{BTreeMap, HashMap},
    hash::Hash,
};

use super::test_name::{own_name, source_name, unmasked_alike};
use crate::model::{Counts, TestNames, text::MASK};

/// What one run of one gate showed of its tests.
#[derive(Clone, Debug, Default)]
pub struct Suite {
    pub counts: Option<Counts>,
    pub names: TestNames,
}

/// The key is the gate's name.
pub type Suites = BTreeMap<String, Suite>;

/// How one gate's tests differ. A test that moved, to another file or gate, is in no list.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct SuiteDifference {
    /// This many tests ran before, apart from those that now run in another gate.
    pub executed_before: u64,
    pub executed: Option<u64>,
    /// These passed, and are known not to run now.
    pub gone: Vec<String>,
    /// These failed, and the present run does not name them.
    pub failing_unnamed: Vec<String>,
    pub newly_skipped: Vec<String>,
    /// The numbers of skips before and now, where it rose and names do not tell why.
    pub more_skipped: Option<(u64, u64)>,
    /// These are known not to have run before.
    pub added: Vec<String>,
    pub added_skipped: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Ending {
    Passed,
    Failed,
    Skipped,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Test<'a> {
    gate: &'a str,
    name: &'a str,
    ending: Ending,
}

impl Suite {
    pub fn executed(&self) -> Option<u64> {
        Some(self.counts?.executed().saturating_sub(self.names.failures_outside_tests))
    }

    /// Whether a test that it does not name was not run. One that did not load has no name.
    pub fn names_all_executed(&self) -> bool {
        self.names.all_passed_named && self.names.failures_outside_tests == 0
    }

    /// A run that failed may have stopped before it came to its skips.
    fn skips(&self) -> Option<u64> {
        self.counts.filter(|_| self.is_green()).map(|counts| counts.skipped)
    }

    /// Whether it has counts, and no failure outside a quarantine.
    pub fn is_green(&self) -> bool {
        self.counts.is_some_and(|counts| counts.failed == self.names.quarantined.len() as u64)
    }

    fn names_all_skipped(&self) -> bool {
        self.skips().is_some_and(|count| self.names.skipped.len() as u64 >= count)
    }
}

/// Gives a difference for each gate of `now`. `is_new` says whether the source declares a test only
/// now, which decides where a runner names its skips and not its passes.
pub fn compare(
    before: &Suites,
    now: &Suites,
    is_new: &dyn Fn(&str) -> bool,
) -> BTreeMap<String, SuiteDifference> {
    let start = |(gate, suite): (&String, &Suite)| {
        let executed_before = before.get(gate).and_then(Suite::executed).unwrap_or(0);
        let executed = suite.executed();
        (gate.clone(), SuiteDifference { executed_before, executed, ..SuiteDifference::default() })
    };
    let mut differences: BTreeMap<String, SuiteDifference> = now.iter().map(start).collect();
    let Pairing { pairs, old, new } = pair(before, now);
    for (old, new) in pairs.into_iter().filter(|(old, _)| old.ending != Ending::Skipped) {
        if new.ending == Ending::Skipped {
            differences.entry(new.gate.into()).or_default().newly_skipped.push(new.name.into());
        } else if let Some(left) = differences.get_mut(old.gate).filter(|_| old.gate != new.gate) {
            left.executed_before = left.executed_before.saturating_sub(1);
        }
    }
    for Test { gate, name, ending } in old {
        let (Some(difference), Some(now)) = (differences.get_mut(gate), now.get(gate)) else {
            continue;
        };
        match ending {
            Ending::Failed => difference.failing_unnamed.push(name.into()),
            Ending::Passed if now.names_all_executed() => difference.gone.push(name.into()),
            _ => {}
        }
    }
    for Test { gate, name, ending } in new {
        let (Some(difference), Some(before)) = (differences.get_mut(gate), before.get(gate)) else {
            continue;
        };
        let is_added = before.names_all_executed();
        match ending {
            Ending::Skipped if !before.names_all_skipped() => {}
            Ending::Skipped if is_added || is_new(name) => {
                difference.added_skipped.push(name.into())
            }
            Ending::Skipped => difference.newly_skipped.push(name.into()),
            _ if is_added => difference.added.push(name.into()),
            _ => {}
        }
    }
    for (gate, difference) in &mut differences {
        let (Some(before), now) = (before.get(gate), &now[gate]) else { continue };
        let are_named = before.names_all_skipped() && now.names_all_skipped();
        // With as many tests as ever passing under their old names, the further skips are new tests.
        let are_kept =
            before.names_all_executed() && now.names_all_executed() && difference.gone.is_empty();
        let skips = before.skips().zip(now.skips());
        difference.more_skipped =
            skips.filter(|(before, now)| before < now && !are_named && !are_kept);
    }
    differences
}

/// The tests that are one test at two moments, and those that are left on each side.
struct Pairing<'a> {
    pairs: Vec<(Test<'a>, Test<'a>)>,
    old: Vec<Test<'a>>,
    new: Vec<Test<'a>>,
}

/// The surest matches come first and use a test up, so no namesake stands in for another.
fn pair<'a>(before: &'a Suites, now: &'a Suites) -> Pairing<'a> {
    let mut pairing = Pairing { pairs: Vec::new(), old: tests(before), new: tests(now) };
    pairing.by(|test| Some(*test));
    pairing.by(|test| Some((test.gate, test.name)));
    pairing.by(|test| Some(test.name));
    pairing.by_masks();
    pairing.by(|test| Some((own_name(test.name), test.ending)));
    pairing.by(|test| Some(own_name(test.name)));
    // A test whose parameters changed is still there, unless it is the failing case that went.
    pairing.by(|test| (test.ending == Ending::Passed).then(|| (test.gate, source_name(test.name))));
    pairing
}

fn tests(suites: &Suites) -> Vec<Test<'_>> {
    let lists = suites.iter().flat_map(|(gate, Suite { names, .. })| {
        [
            (&names.failed, Ending::Failed),
            (&names.passed, Ending::Passed),
            (&names.skipped, Ending::Skipped),
        ]
        .map(|(names, ending)| names.iter().map(move |name| Test { gate, name, ending }))
    });
    lists.flatten().collect()
}

impl<'a> Pairing<'a> {
    fn by<K: Hash + Eq>(&mut self, key: impl Fn(&Test<'a>) -> Option<K>) {
        let mut free: HashMap<K, Vec<usize>> = HashMap::new();
        for (position, test) in self.new.iter().enumerate().rev() {
            key(test).into_iter().for_each(|key| free.entry(key).or_default().push(position));
        }
        self.with(|old| free.get_mut(&key(old)?)?.pop());
    }

    /// What is masked in a name depends on the variables that were set when it ran.
    fn by_masks(&mut self) {
        const MOST_TRIED: usize = 1000;
        let has_mask = |tests: &[Test]| tests.iter().any(|test| test.name.contains(MASK));
        if self.old.len().max(self.new.len()) <= MOST_TRIED
            && (has_mask(&self.old) || has_mask(&self.new))
        {
            let mut free = Vec::from_iter(self.new.iter().map(|test| Some(test.name)));
            self.with(|old| {
                let is_alike =
                    |new: &Option<&str>| new.is_some_and(|it| unmasked_alike(old.name, it));
                free.iter().position(is_alike).inspect(|position| free[*position] = None)
            });
        }
    }

    fn with(&mut self, mut partner: impl FnMut(&Test<'a>) -> Option<usize>) {
        let mut is_taken = vec![false; self.new.len()];
        self.old.retain(|old| {
            let Some(position) = partner(old) else { return true };
            is_taken[position] = true;
            self.pairs.push((*old, self.new[position]));
            false
        });
        let mut is_taken = is_taken.into_iter();
        self.new.retain(|_| is_taken.next() == Some(false));
    }
}

impl SuiteDifference {
    /// Keeps only what one change explains, where others' work lies between the two runs too.
    pub fn explained_by(
        mut self,
        took: &dyn Fn(&str) -> bool,
        altered: &dyn Fn(&str) -> bool,
        brought: &dyn Fn(&str) -> bool,
    ) -> Self {
        self.gone.retain(|name| took(name));
        self.failing_unnamed.retain(|name| took(name));
        self.newly_skipped.retain(|name| altered(name));
        self.added.retain(|name| brought(name));
        self.added_skipped.retain(|name| brought(name));
        let lost = self.gone.len() + self.failing_unnamed.len() + self.newly_skipped.len();
        let executed = self.executed.unwrap_or(0) + lost as u64;
        let executed_before = executed.saturating_sub(self.added.len() as u64);
        Self { executed_before, more_skipped: None, ..self }
    }
}
