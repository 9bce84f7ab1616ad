//! Whether a line names a certain file, by its path or as a module. In doubt it does not.

use super::language::{Language, is_import};

/// These files stand for their folder.
const FOLDER_MODULES: [&str; 3] = ["index", "__init__", "mod"];
const COMMENTS: [&str; 5] = ["# ", "//", "/*", "* ", "-- "];
/// A longer line is generated.
const LONGEST_LINE: usize = 2000;

pub struct Target<'a> {
    pub is_code: bool,
    file: Vec<&'a str>,
    /// The same without the extension, or the folder that the file stands for.
    module: Vec<&'a str>,
    /// So many names at the end of `module` fit another file too.
    ambiguous: usize,
}

impl<'a> Target<'a> {
    pub fn new(path: &'a str) -> Self {
        let (is_code, file) = (Language::of(path).is_some(), Vec::from_iter(path.split('/')));
        let mut module = file.clone();
        if is_code && let Some(name) = module.pop() {
            let stem = stem(name);
            module.extend((module.is_empty() || !FOLDER_MODULES.contains(&stem)).then_some(stem));
        }
        Self { is_code, file, module, ambiguous: 0 }
    }

    /// Every line that names the file has this word.
    pub fn word(&self) -> &'a str {
        self.module.last().copied().unwrap_or_default()
    }

    /// Makes a name that also fits this other file count no longer.
    pub fn avoid(&mut self, other: &Target) {
        let pairs = self.module.iter().rev().zip(other.module.iter().rev());
        self.ambiguous = self.ambiguous.max(pairs.take_while(|(a, b)| a == b).count());
    }

    /// `from` is the path of the file that has the line.
    pub fn is_named(&self, from: &str, line: &str) -> bool {
        let line = line.trim();
        if line.len() > LONGEST_LINE || COMMENTS.iter().any(|mark| line.starts_with(mark)) {
            return false;
        }
        let is_in_path = |letter: char| letter.is_alphanumeric() || "_-./@~$".contains(letter);
        let mut words = line.split(|letter| !is_in_path(letter));
        words.any(|word| self.is_path(from, word, is_import(line)))
            || self.is_code && modules(from, line).iter().any(|it| self.is_module(from, it))
    }

    fn is_path(&self, from: &str, word: &str, is_imported: bool) -> bool {
        let is_name =
            |it: &&str| !matches!(*it, "" | "." | "..") && !it.starts_with(['@', '~', '$']);
        let mut names = Vec::from_iter(word.split('/').filter(is_name));
        let (has_folder, folder) = (word.contains('/'), &self.file[..self.file.len() - 1]);
        let is_beside = || from.split('/').rev().skip(1).eq(folder.iter().rev().copied());
        if !names.is_empty() && self.file.ends_with(&names) {
            let is_near = is_beside() || has_folder && self.is_below_its_folder(from, &self.file);
            return names.len() > self.ambiguous + self.file.len() - self.module.len()
                && (names.len() > 1 || !self.is_code || is_near);
        }
        // TypeScript imports a file by the name that it has once compiled.
        if let Some(last) = names.last_mut().filter(|it| it.ends_with(".js")) {
            *last = stem(last);
        }
        self.is_code && is_imported && has_folder && self.is_module(from, &names)
    }

    fn is_module(&self, from: &str, names: &[&str]) -> bool {
        self.module.ends_with(names)
            && names.len() > self.ambiguous
            && (names.len() > 1 || self.is_below_its_folder(from, &self.module))
    }

    /// Rust's `src/a.rs` also counts as lying in `src/a`.
    fn is_below_its_folder(&self, from: &str, names: &[&str]) -> bool {
        let from = Vec::from_iter(from.strip_suffix(".rs").unwrap_or(from).split('/'));
        from.starts_with(&names[..names.len() - 1])
    }
}

fn stem(name: &str) -> &str {
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}

/// Lists what a line imports without a path, each as its names.
fn modules<'a>(from: &str, line: &'a str) -> Vec<Vec<&'a str>> {
    let names = |dotted: &'a str| Vec::from_iter(dotted.split('.').filter(|it| !it.is_empty()));
    let words = line.split([' ', ',', ';', '(', ')', '"', '\'']).filter(|it| !it.is_empty());
    match (Language::of(from), &Vec::from_iter(words.take_while(|it| *it != "#"))[..]) {
        (Some(Language::Python), ["from", package, "import", members @ ..]) => {
            let member = |member: &&'a str| [names(package), vec![*member]].concat();
            members.iter().map(member).chain([names(package)]).collect()
        }
        (Some(Language::Python | Language::Jvm), ["import", imported @ ..]) => {
            imported.iter().take_while(|it| **it != "as").map(|it| names(it)).collect()
        }
        (Some(Language::Rust), [.., "mod", name]) if line.ends_with(';') => vec![vec![*name]],
        (Some(Language::Ruby), ["require_relative", name]) => vec![vec![*name]],
        _ => Vec::new(),
    }
}

#[cfg(test)]
mod tests {
    use super::Target;

    #[test]
    fn a_line_names_a_file_only_by_a_path_or_an_import_that_leads_to_it() {
        for (target, from, line, expected) in [
            ("lib/helper.sh", "harness.toml", "run = 'sh lib/helper.sh'", true),
            ("lib/helper.sh", "bin/all.sh", ". \"$ROOT/lib/helper.sh\"", true),
            ("helper.sh", "harness.toml", "run = 'sh helper.sh'", true),
            ("lib/helper.sh", "test.sh", "# see lib/helper.sh", false),
            ("lib/helper.sh", "test.sh", "sh tools/helper.sh", false),
            ("src/shop/tax.py", "tests/test_tax.py", "from shop.tax import rate", true),
            ("src/shop/tax.py", "tests/test_tax.py", "from shop import cart, tax", true),
            ("src/shop/tax.py", "src/shop/cart.py", "from . import tax", true),
            ("lib/__init__.py", "app.py", "import lib", true),
            ("test.py", "app.py", "from django import test", false),
            ("test.py", "tests/a.py", "run('test.py')", false),
            ("scratch.py", "app.py", "\"\"\"Build it from scratch\"\"\"", false),
            ("notes/json.py", "app.py", "import json", false),
            ("src/tax.ts", "src/cart.ts", "import { rate } from './tax.js'", true),
            ("src/lib/tax.ts", "src/ui/a.tsx", "} from '@/lib/tax';", true),
            ("lib/index.js", "test/a.js", "const lib = require('../lib')", true),
            ("debug.js", "app.js", "const debug = require('debug')", false),
            ("src/cart/tax.rs", "src/cart.rs", "pub mod tax;", true),
            ("notes/tax.rs", "src/lib.rs", "mod tax;", false),
            ("src/main/java/shop/Tax.java", "src/A.java", "import shop.Tax;", true),
            ("tests/data/a.csv", "tests/test_a.py", "open(DATA / 'a.csv')", true),
            ("tests/data/a.csv", "tests/test_a.py", "open('data.csv')", false),
        ] {
            assert_eq!(Target::new(target).is_named(from, line), expected, "{target}: {line}");
        }
    }

    #[test]
    fn a_name_that_fits_a_file_of_the_content_means_that_one() {
        for (target, other, line, expected) in [
            ("old/lib/tax.js", "lib/tax.js", "require('./lib/tax.js')", false),
            ("lib/tax.js", "lib/tax.ts", "import './lib/tax.js'", false),
            ("lib/tax.js", "src/tax.js", "require('./lib/tax')", true),
        ] {
            let mut target = Target::new(target);
            target.avoid(&Target::new(other));
            assert_eq!(target.is_named("app.js", line), expected, "{other}: {line}");
        }
    }
}
