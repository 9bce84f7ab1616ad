//! The questions that a preset may ask about a folder.

use std::{
    path::{Path, PathBuf},
    sync::{Arc, OnceLock},
};

use globset::GlobBuilder;
use itertools::Itertools;
use minijinja::Environment;
use regex::Regex;

use crate::{
    model::text,
    sys::{fs, process::output_of},
};

const MAX_FILE_BYTES: u64 = 4 * 1024 * 1024;
/// These hold other people's code, in a project that may have no `.gitignore` yet.
const FOREIGN: [&str; 5] = ["node_modules", "target", "vendor", "venv", "site-packages"];
const TEST_FILES: [&str; 4] = [
    "**/{test_*,*_test,tests}.py",
    "**/*{_test.go,_test.rb,_spec.rb,_test.c,_test.cc,_test.cpp,.bats}",
    "**/{test,*.test,*.spec}.{,c,m}{js,ts}{,x}",
    "**/{test,tests,__tests__,spec}/**/*.{js,mjs,cjs,ts,jsx,tsx,rb,c,cc,cpp,java,kt,php}",
];
/// Tests in these are not the project's own.
const NOT_OWN: [&str; 12] = [
    "example",
    "examples",
    "doc",
    "docs",
    "fixtures",
    "testdata",
    "template",
    "templates",
    "third_party",
    "external",
    "deps",
    "subprojects",
];

pub struct Folder {
    pub path: PathBuf,
    sources: OnceLock<Vec<PathBuf>>,
}

impl Folder {
    pub fn new(path: &Path) -> Self {
        Self { path: path.to_path_buf(), sources: OnceLock::new() }
    }

    /// Gives templates `has`, `files`, `find`, `find_all`, `tested_children` and `succeeds`.
    pub fn answer_in(self: &Arc<Self>, environment: &mut Environment) {
        let folder = self.clone();
        environment.add_function("has", move |glob: &str| !folder.matching(glob).is_empty());
        let folder = self.clone();
        environment.add_function("find", move |glob: &str, pattern: &str| {
            folder.find(glob, pattern).unwrap_or_default()
        });
        let folder = self.clone();
        environment.add_function("find_all", move |glob: &str, pattern: &str| {
            folder.matches(glob, pattern).unique().collect_vec()
        });
        let folder = self.clone();
        environment.add_function("files", move |glob: &str| {
            folder
                .matching(glob)
                .iter()
                .map(|path| path.to_string_lossy().into_owned())
                .collect_vec()
        });
        let folder = self.clone();
        environment.add_function("tested_children", move |manifest: &str| {
            let has_manifest =
                |name: &String| !folder.matching(&format!("{name}/{manifest}")).is_empty();
            folder.tested_children().into_iter().filter(has_manifest).collect_vec()
        });
        let folder = self.clone();
        environment.add_function("succeeds", move |command: &str| {
            output_of(&folder.path, "sh", &["-c", command]).is_some()
        });
    }

    /// Gives relative paths. A glob that reaches into folders sees only files that git wouldn't ignore.
    pub fn matching(&self, glob: &str) -> Vec<PathBuf> {
        if !glob.contains(['*', '{']) {
            return self.path.join(glob).exists().then(|| glob.into()).into_iter().collect();
        }
        let parsed = GlobBuilder::new(glob).literal_separator(true).empty_alternates(true).build();
        let Ok(matcher) = parsed.map(|glob| glob.compile_matcher()) else {
            return Vec::new();
        };
        if glob.contains('/') {
            return self.sources().iter().filter(|path| matcher.is_match(path)).cloned().collect();
        }
        let names = fs::list(&self.path).unwrap_or_default();
        names.into_iter().map(PathBuf::from).filter(|name| matcher.is_match(name)).collect()
    }

    /// Gives the first match in any of the files, or its first group if it has one.
    pub fn find(&self, glob: &str, pattern: &str) -> Option<String> {
        self.matches(glob, pattern).next()
    }

    fn matches(&self, glob: &str, pattern: &str) -> impl Iterator<Item = String> {
        let pattern = Regex::new(pattern).ok();
        self.matching(glob).into_iter().flat_map(move |file| {
            let text = self.read(&file).unwrap_or_default();
            let found = pattern.iter().flat_map(|pattern| pattern.captures_iter(&text));
            found.filter_map(|it| Some(it.get(1).or(it.get(0))?.as_str().to_owned())).collect_vec()
        })
    }

    pub fn own_test_files(&self) -> Vec<PathBuf> {
        let is_own = |file: &PathBuf| !file.iter().any(|part| NOT_OWN.iter().any(|it| part == *it));
        TEST_FILES.iter().flat_map(|glob| self.matching(glob)).filter(is_own).collect()
    }

    /// Gives null for a file that is absent or broken. Its own tool will say which.
    pub fn toml(&self, file: &str) -> serde_json::Value {
        let text = self.read(Path::new(file)).unwrap_or_default();
        toml::from_str(&text).unwrap_or_default()
    }

    pub fn read(&self, file: &Path) -> std::io::Result<String> {
        let bytes = fs::read_limited(&self.path.join(file), MAX_FILE_BYTES)?;
        Ok(text::decode(&bytes).map_err(std::io::Error::other)?.replace("\r\n", "\n"))
    }

    /// Lists the folders directly below that hold sources.
    pub fn children(&self) -> Vec<String> {
        let nested = self.sources().iter().filter_map(|path| path.to_str()?.split_once('/'));
        let mut names: Vec<String> = nested.map(|(first, _)| first.to_owned()).collect();
        names.dedup();
        names
    }

    pub fn tested_children(&self) -> Vec<String> {
        let tests = self.own_test_files();
        let has_tests = |name: &String| tests.iter().any(|file| file.starts_with(name));
        self.children().into_iter().filter(has_tests).collect()
    }

    fn sources(&self) -> &[PathBuf] {
        self.sources.get_or_init(|| {
            let mut walk = ignore::WalkBuilder::new(&self.path);
            walk.require_git(false).sort_by_file_name(Ord::cmp);
            walk.filter_entry(|entry| !FOREIGN.iter().any(|name| entry.file_name() == *name));
            let relative = |entry: ignore::DirEntry| {
                Some(entry.path().strip_prefix(&self.path).ok()?.to_path_buf())
            };
            walk.build().flatten().filter_map(relative).collect()
        })
    }
}
