//! The names that each stack gives to its tests, settings and documents.

use std::sync::LazyLock;

use globset::{GlobBuilder, GlobSet};
use serde::Deserialize;

/// `config/conventions.toml` explains each list.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Conventions {
    pub snapshots: Names,
    pub fixtures: Names,
    pub tests: Names,
    pub test_names: Names,
    pub doubtful_tests: Names,
    pub never_tests: Names,
    pub setup: Names,
    pub inert: Names,
    pub documents: Names,
    pub shipped: Names,
    pub dependency_lists: Names,
    pub entry_points: Names,
    pub tooling: Names,
    pub accessories: Names,
}

pub static CONVENTIONS: LazyLock<Conventions> = LazyLock::new(|| {
    toml::from_str(include_str!("../../../config/conventions.toml")).expect("the globs are valid")
});

#[derive(Deserialize)]
#[serde(try_from = "Vec<String>")]
pub struct Names(GlobSet);

impl TryFrom<Vec<String>> for Names {
    type Error = globset::Error;

    fn try_from(globs: Vec<String>) -> Result<Self, Self::Error> {
        let mut set = GlobSet::builder();
        for glob in globs {
            let glob = glob.strip_prefix('/').map_or_else(|| format!("**/{glob}"), str::to_owned);
            set.add(
                GlobBuilder::new(&glob).literal_separator(true).empty_alternates(true).build()?,
            );
        }
        set.build().map(Self)
    }
}

impl Names {
    pub fn has(&self, path: &str) -> bool {
        self.0.is_match(path)
    }
}

pub fn is_snapshot(path: &str) -> bool {
    CONVENTIONS.snapshots.has(path)
}

pub fn is_accessory(path: &str) -> bool {
    CONVENTIONS.accessories.has(path)
}

pub fn is_dependency_list(path: &str) -> bool {
    CONVENTIONS.dependency_lists.has(path)
}

pub fn is_setup(path: &str) -> bool {
    CONVENTIONS.setup.has(path)
}

/// Goes by the path alone, and takes in the tests' data.
pub fn is_test(path: &str) -> bool {
    let Conventions { tests, test_names, fixtures, snapshots, .. } = &*CONVENTIONS;
    [tests, test_names, fixtures, snapshots].iter().any(|names| names.has(path))
}
