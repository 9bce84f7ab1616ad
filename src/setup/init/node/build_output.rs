//! Whether a package's tests load what its build writes. If git ignores that, no edit expires it, so
//! the tests must wait for the build.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::Path,
    sync::LazyLock,
};

use itertools::Itertools;
use regex::{Captures, Regex};
use serde_json::Value;

use crate::{model::paths::joined, setup::init::folder::Folder, worktree::Git};

const TESTS: [&str; 2] = [
    "**/*[._-]{test,spec}.{,c,m}{js,ts}{,x}",
    "{,**/}{test,tests,__tests__,spec,e2e}{,/**/*}.{,c,m}{js,ts}{,x}",
];
/// Bundlers write to these without being told to.
const USUAL_OUTPUTS: [&str; 8] = ["dist", "build", "lib", "out", "esm", "cjs", ".next", ".output"];
const ENDINGS: [&str; 8] = [".js", ".ts", ".mjs", ".cjs", ".jsx", ".tsx", "/index.js", "/index.ts"];
const MAX_FILES_READ: usize = 5000;

static PATTERNS: LazyLock<[Regex; 3]> = LazyLock::new(|| {
    [r#"['"`]([\w@./-]+)['"`]"#, r"\b(?:join|resolve)\([^()]*\)", r#"['"]\s*,\s*['"]"#]
        .map(|pattern| Regex::new(pattern).expect("the pattern is valid"))
});

/// Each package is its folder, from the top package, and its manifest.
pub fn is_used_by_tests(folder: &Folder, packages: &[(&str, &Value)]) -> bool {
    let mut outputs = Outputs::of(folder, packages);
    let tests = TESTS.iter().flat_map(|glob| folder.matching(glob));
    let mut pending = tests.map(|path| path.to_string_lossy().into_owned()).collect_vec();
    for (place, manifest) in packages {
        let scripts = scripts(manifest, "test").flat_map(words);
        if scripts.filter_map(|word| joined(place, word)).any(|path| outputs.hold(&path)) {
            return true;
        }
    }
    let mut read = BTreeSet::new();
    while let Some(file) = pending.pop().filter(|_| read.len() < MAX_FILES_READ) {
        if !read.insert(file.clone()) {
            continue;
        }
        for path in named_in(&folder.read(Path::new(&file)).unwrap_or_default(), &file, packages) {
            if outputs.hold(&path) {
                return true;
            }
            pending.extend(source_at(folder, &path));
        }
    }
    false
}

/// Lists the paths that a file's strings may mean. A package stands for its entry points.
fn named_in(source: &str, file: &str, packages: &[(&str, &Value)]) -> Vec<String> {
    let [string, call, comma] = &*PATTERNS;
    let source =
        call.replace_all(source, |it: &Captures| comma.replace_all(&it[0], "/").into_owned());
    let beside = file.rsplit_once('/').map_or("", |(folder, _)| folder);
    let own = packages.iter().map(|(place, _)| *place).filter(|it| Path::new(file).starts_with(it));
    let own = own.max_by_key(|place| place.len()).unwrap_or_default();
    let mut paths = Vec::new();
    for (_, [name]) in string.captures_iter(&source).map(|found| found.extract()) {
        let relative = joined(beside, name).filter(|_| name.starts_with('.'));
        for (place, manifest) in packages {
            let is_named =
                manifest["name"].as_str().is_some_and(|it| Path::new(name).starts_with(it));
            if is_named || relative.as_deref() == Some(place) {
                let entries =
                    ["main", "module", "exports", "bin"].map(|key| strings(&manifest[key]));
                paths.extend(entries.concat().iter().filter_map(|entry| joined(place, entry)));
            }
        }
        // A test's working folder is its package's.
        paths.extend(relative.into_iter().chain(joined(own, name).filter(|_| name.contains('/'))));
    }
    paths
}

fn source_at(folder: &Folder, path: &str) -> Option<String> {
    let stem = ENDINGS.iter().find_map(|ending| path.strip_suffix(ending)).unwrap_or(path);
    let mut candidates = ENDINGS.iter().map(|ending| format!("{stem}{ending}"));
    candidates.find(|it| !it.contains("node_modules/") && folder.path.join(it).is_file())
}

fn strings(value: &Value) -> Vec<&str> {
    match value {
        Value::Array(items) => items.iter().flat_map(strings).collect(),
        Value::Object(fields) => fields.values().flat_map(strings).collect(),
        other => other.as_str().into_iter().collect(),
    }
}

/// Gives the script of this name, and its variants such as `build:cjs`.
fn scripts<'a>(manifest: &'a Value, name: &'a str) -> impl Iterator<Item = &'a str> {
    let all = manifest["scripts"].as_object().into_iter().flatten();
    all.filter(move |(key, _)| key.split(':').next() == Some(name))
        .filter_map(|(_, it)| it.as_str())
}

/// Leaves out a script's name, as in `npm run build`.
fn words(script: &str) -> impl Iterator<Item = &str> {
    let all = script.split([' ', '=', '"', '\'', '>', ';', '&']).filter(|word| !word.is_empty());
    let is_manager = |word| ["run", "yarn", "pnpm"].contains(&word);
    all.tuple_windows().filter(move |(before, _)| !is_manager(*before)).map(|(_, word)| word)
}

struct Outputs<'a> {
    folder: &'a Folder,
    /// The build may write a file or folder of such a name, with any ending.
    names: BTreeSet<String>,
    known: BTreeMap<String, bool>,
}

impl<'a> Outputs<'a> {
    fn of(folder: &'a Folder, packages: &[(&str, &Value)]) -> Self {
        let mut told = Vec::from(USUAL_OUTPUTS.map(String::from));
        for (place, manifest) in packages {
            let builds = scripts(manifest, "build").chain(scripts(manifest, "compile"));
            told.extend(builds.flat_map(words).map(String::from));
            let configs = joined(place, "{tsconfig*.json,*.config.*}").unwrap_or_default();
            told.extend(folder.find(&configs, r#"outDir"?\s*:\s*['"]([^'"]+)"#));
        }
        let names = told.iter().flat_map(|path| path.split('/')).filter_map(stem);
        let names = names.filter(|name| name != "node_modules").collect();
        Self { folder, names, known: BTreeMap::new() }
    }

    fn hold(&mut self, path: &str) -> bool {
        let root = &self.folder.path;
        let git = Git { folder: root.clone() };
        let mut places = Path::new(path).ancestors().filter_map(Path::to_str);
        places.any(|place| {
            let is_ignored = || match place.rsplit('/').next() {
                // `init` is about to ignore this one, unless it holds tracked files.
                Some("dist") => !git.run(&["ls-files", "--", place]).is_ok_and(|it| !it.is_empty()),
                _ => {
                    ["/", ".js"].iter().any(|end| git.ignores(Path::new(&format!("{place}{end}"))))
                }
            };
            stem(place).is_some_and(|name| self.names.contains(&name))
                && !path.contains("node_modules/")
                && root.join(place).parent().is_some_and(Path::is_dir)
                && *self.known.entry(place.to_owned()).or_insert_with(is_ignored)
        })
    }
}

fn stem(path: &str) -> Option<String> {
    Some(Path::new(path).file_stem()?.to_str()?.to_owned())
}
