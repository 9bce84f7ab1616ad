//! Gives each file its role, and mixes two versions of it by role.

use bstr::ByteSlice;

use super::{
    conventions::CONVENTIONS,
    doubts::{checks_something, is_only_tests, shipped_package, test_block},
    keyed::Keyed,
    reach::{self, Reach, Read},
    splitting::{Format, Sides},
};
use crate::{
    config::{Gate, Globs},
    model::{ErrorCode, Result},
};

const BOM: &str = "\u{feff}";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Parts {
    pub tests: bool,
    pub setup: bool,
    pub source: bool,
}

impl Parts {
    pub const ALL: Self = Self { tests: true, setup: true, source: true };
    pub const NONE: Self = Self { tests: false, setup: false, source: false };
    pub const TESTS: Self = Self { tests: true, ..Self::NONE };
    pub const SETUP: Self = Self { setup: true, ..Self::NONE };
    pub const SOURCE: Self = Self { source: true, ..Self::NONE };

    pub fn overlaps(self, other: Self) -> bool {
        self.tests && other.tests || self.setup && other.setup || self.source && other.source
    }
}

#[derive(Clone, Copy)]
enum Role<'a> {
    Whole(Parts),
    /// The whole file has this role if the two texts pass the check, and else is source.
    ByText(Parts, fn(&[u8], &[u8]) -> bool),
    /// The file holds this part beside source.
    Shared(Parts, Format<'a>),
}

pub struct Roles {
    root: String,
    tests: Globs,
    setup: Globs,
    reach: Reach,
    /// A package of the product that is called `test`.
    shipped_package: Option<String>,
}

type Version<'a> = Option<&'a [u8]>;

impl Roles {
    /// `tests` replaces the conventions unless it is empty, and `setup` adds to them. `read` gives
    /// every version of a file.
    pub fn new(
        root_prefix: &str,
        gates: &[Gate],
        tests: &[String],
        setup: &[String],
        read: Read,
    ) -> Result<Self> {
        let root: String = root_prefix.split_terminator('/').map(|it| format!("{it}/")).collect();
        let globs = |list| {
            Globs::of_trees(&root, list).map_err(|cause| {
                let message = format!("a glob in [proof] is not valid: {cause}");
                ErrorCode::Config.error(message, "write it as in .gitignore, such as \"tests/**\"")
            })
        };
        let (tests, setup) = (globs(tests)?, globs(setup)?);
        let mut reach = reach::follow(&root, gates, read);
        for scripts in reach.scripts.values_mut() {
            scripts.extend(reach.workspace_scripts.iter().cloned());
        }
        let shipped_package = tests.is_empty().then(|| shipped_package(&root, read)).flatten();
        Ok(Self { root, tests, setup, reach, shipped_package })
    }

    /// Gives the parts that a file of this path may hold.
    pub fn possible(&self, path: &str) -> Parts {
        match self.role(path) {
            Role::Whole(parts) => parts,
            Role::ByText(parts, _) | Role::Shared(parts, _) => Parts { source: true, ..parts },
        }
    }

    /// Gives the parts that differ between two versions, of which `None` is an absent one.
    pub fn changed(&self, path: &str, before: Version, after: Version) -> Parts {
        let texts = [before, after].map(Option::unwrap_or_default);
        match self.role(path) {
            _ if before == after => Parts::NONE,
            Role::Whole(parts) => parts,
            Role::ByText(parts, check) if check(texts[0], texts[1]) => parts,
            Role::ByText(..) => Parts::SOURCE,
            Role::Shared(_, Format::Rust) if !texts.iter().any(|it| it.contains_str("test")) => {
                Parts::SOURCE
            }
            Role::Shared(parts, Format::Rust) if texts.into_iter().all(is_only_tests) => parts,
            Role::Shared(parts, format) => match (sides(format, before), sides(format, after)) {
                (Some(old), Some(new)) if old.other != new.other => {
                    Parts { source: old.source != new.source, ..parts }
                }
                _ => Parts::SOURCE,
            },
        }
    }

    /// Gives the file with the parts `from_before` as in `before`, and the rest as in `after`.
    /// A script, rule or file that a gate calls by name is kept if only the source's version has it,
    /// since its absence would fail the gate and say nothing about the change.
    pub fn mix(
        &self,
        path: &str,
        before: Version,
        after: Version,
        from_before: Parts,
    ) -> Option<Vec<u8>> {
        let pick = |parts: Parts| if from_before.overlaps(parts) { before } else { after };
        let changed = self.changed(path, before, after);
        let whole = match self.role(path) {
            Role::Shared(_, Format::Rust) if !changed.source => pick(changed),
            Role::Shared(parts, format) if changed.overlaps(parts) => {
                let (source, other) = (pick(Parts::SOURCE), pick(parts));
                let is_gone =
                    source.is_none() && changed.source && !self.stands_alone(path, format);
                let joined = (source != other && !is_gone).then(|| join(format, source, other));
                let other_side = |version: Version| sides(format, version).map(|it| it.other);
                match joined.flatten() {
                    Some(it) if changed.source || other_side(Some(&it)) != other_side(other) => {
                        return (source.is_some() || !it.trim_ascii().is_empty()).then_some(it);
                    }
                    _ if changed.source => source,
                    _ => other,
                }
            }
            _ if changed.setup && self.reach.executed.contains(path) => {
                pick(changed).or(pick(Parts::SOURCE))
            }
            _ => pick(changed),
        };
        whole.map(<[u8]>::to_vec)
    }

    /// Says whether a file's other part is of use without its source. Nothing declares a module or
    /// a workspace's package that has none.
    fn stands_alone(&self, path: &str, format: Format) -> bool {
        match format {
            Format::Rust | Format::Keyed(Keyed::Cargo | Keyed::TsConfig) => false,
            Format::Keyed(Keyed::Package(_)) => self.reach.scripts.contains_key(path),
            _ => true,
        }
    }

    fn role(&self, path: &str) -> Role<'_> {
        // The folders above the root say nothing about the project's own files.
        let own = path.strip_prefix(&self.root).unwrap_or(path);
        let (names, by_convention) = (&*CONVENTIONS, self.tests.is_empty());
        let is_declared = self.tests.matches(path.as_ref());
        let is_product = names.never_tests.has(own)
            || self.shipped_package.as_ref().is_some_and(|it| own.starts_with(it));
        let is_in_tests = names.tests.has(own) && !is_product;
        let is_data = names.fixtures.has(own) && (is_declared || by_convention && !is_product);
        let is_named = by_convention && names.test_names.has(own);
        let is_doubtful = by_convention && names.doubtful_tests.has(own);
        let is_route = is_doubtful
            && own.split('/').any(|it| ["app", "pages", "routes", "commands"].contains(&it));
        Role::Whole(match () {
            () if own.split('/').any(|it| it == ".harness") => Parts::NONE,
            () if self.setup.matches(path.as_ref()) => Parts::SETUP,
            () if is_data || names.snapshots.has(own) => Parts::TESTS,
            () if names.setup.has(own) => Parts::SETUP,
            () if is_declared || is_named => Parts::TESTS,
            () if names.inert.has(own) && !self.reach.executed.contains(path) => Parts::NONE,
            () if names.dependency_lists.has(own) => Parts::SOURCE,
            () if let Some(format) = self.shared_setup(path) => {
                return Role::Shared(Parts::SETUP, format);
            }
            () if by_convention && is_in_tests && !is_route => Parts::TESTS,
            () if self.reach.executed.contains(path) => {
                if is_doubtful {
                    Parts::TESTS
                } else {
                    Parts::SETUP
                }
            }
            () if is_doubtful => return Role::ByText(Parts::TESTS, checks_something),
            () if own.ends_with(".rs") => return Role::Shared(Parts::TESTS, Format::Rust),
            () if file_name(own).starts_with("vite.config.") => {
                return Role::ByText(Parts::SETUP, |old, new| test_block(old) != test_block(new));
            }
            () if names.documents.has(own) && !names.shipped.has(own) => Parts::NONE,
            () => Parts::SOURCE,
        })
    }

    fn shared_setup(&self, path: &str) -> Option<Format<'_>> {
        let name = file_name(path);
        Some(match name {
            "package.json" => {
                let own = self.reach.scripts.get(path);
                Format::Keyed(Keyed::Package(own.unwrap_or(&self.reach.workspace_scripts)))
            }
            "pyproject.toml" => Format::Keyed(Keyed::PyProject),
            "Cargo.toml" => Format::Keyed(Keyed::Cargo),
            "setup.cfg" | "tox.ini" => Format::Ini,
            _ if name.ends_with(".json")
                && (name.starts_with("tsconfig") || name == "jsconfig.json") =>
            {
                Format::Keyed(Keyed::TsConfig)
            }
            _ => Format::Makefile {
                names: self.reach.rules.get(path)?,
                is_just: name.to_lowercase().contains("just"),
            },
        })
    }
}

fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

fn text_of(version: Version<'_>) -> Option<&str> {
    Some(std::str::from_utf8(version.unwrap_or_default()).ok()?.trim_start_matches(BOM))
}

fn sides(format: Format, version: Version) -> Option<Sides> {
    version.map_or(Some(Sides::default()), |_| format.sides(text_of(version)?))
}

fn join(format: Format, source: Version, other: Version) -> Option<Vec<u8>> {
    let has_bom = source.is_some_and(|it| it.starts_with(BOM.as_bytes()));
    let joined = format.join(text_of(source)?, text_of(other)?)?;
    Some([if has_bom { BOM } else { "" }, &joined].concat().into_bytes())
}
