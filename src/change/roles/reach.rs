//! Follows the gates' commands to the scripts, rules and files that they execute.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap, HashSet},
    rc::Rc,
    sync::LazyLock,
};

use regex::Regex;
use serde_json::Value;

use super::{
    commands::{self, Step},
    conventions::CONVENTIONS,
    make_rules,
};
use crate::{
    change::reading::is_code,
    checks::gate::makefile::{self, Entry, JUSTFILES, MAKEFILES},
    config::Gate,
    model::paths,
};

/// Each read may start git, and each level of commands takes stack.
const MAX_READS: usize = 100;
const MAX_DEPTH: usize = 30;

/// Gives every version of a file.
pub type Read<'a> = &'a dyn Fn(&str) -> Vec<Vec<u8>>;

#[derive(Default)]
pub struct Reach {
    pub executed: BTreeSet<String>,
    /// For each `package.json`, the scripts that are run.
    pub scripts: BTreeMap<String, BTreeSet<String>>,
    /// The scripts that are run in workspaces, which may be any package.
    pub workspace_scripts: BTreeSet<String>,
    /// For each Makefile or justfile, its targets and variables that are set-up.
    pub rules: BTreeMap<String, BTreeSet<String>>,
}

pub fn follow(root: &str, gates: &[Gate], read: Read) -> Reach {
    let mut walk =
        Walk { root, read, texts: HashMap::new(), seen: HashSet::new(), reach: Reach::default() };
    for gate in gates {
        let folder = join(root, gate.cwd.as_deref().unwrap_or_default()).unwrap_or_default();
        for command in gate.precondition.iter().chain(gate.run.iter()) {
            walk.shell(command, Place { folder: &folder, depth: 0, is_in_file: false });
        }
    }
    walk.reach
}

/// Gives `None` for a path that leaves the repository, or that only a shell can work out.
fn join(folder: &str, path: &str) -> Option<String> {
    if path.starts_with(['/', '~']) || path.contains(['$', '*', '{']) {
        return None;
    }
    paths::joined(folder, path)
}

#[derive(Clone, Copy)]
struct Place<'a> {
    folder: &'a str,
    depth: usize,
    /// The command stands in a shell script.
    is_in_file: bool,
}

struct Walk<'a> {
    root: &'a str,
    read: Read<'a>,
    texts: HashMap<String, Rc<[String]>>,
    seen: HashSet<(String, String)>,
    reach: Reach,
}

impl Walk<'_> {
    fn versions(&mut self, path: &str) -> Rc<[String]> {
        let may_read = self.texts.len() < MAX_READS;
        let text = |bytes: Vec<u8>| String::from_utf8_lossy(&bytes).replace('\u{feff}', "");
        let read = || may_read.then(|| (self.read)(path)).into_iter().flatten().map(text).collect();
        self.texts.entry(path.to_owned()).or_insert_with(read).clone()
    }

    fn first_of(&mut self, folder: &str, names: &[&str]) -> Option<String> {
        let mut paths = names.iter().filter_map(|name| join(folder, name));
        paths.find(|path| !self.versions(path).is_empty())
    }

    fn shell(&mut self, script: &str, place: Place) {
        if place.depth > MAX_DEPTH || !self.seen.insert((place.folder.into(), script.into())) {
            return;
        }
        let mut folder = place.folder.to_owned();
        for step in commands::steps(script) {
            if let Step::Enter(path) = &step {
                folder = join(&folder, path).unwrap_or(folder);
            }
            self.step(step, Place { folder: &folder, depth: place.depth + 1, ..place });
        }
    }

    fn step(&mut self, step: Step, place: Place) -> Option<()> {
        match step {
            Step::Enter(_) => {}
            Step::Shell(script) => self.shell(&script, place),
            Step::Execute(path) => self.execute(join(place.folder, &path)?, place),
            Step::Runner(name) => self.runner(&name, place.folder)?,
            Step::Script { folder, name, in_workspaces } => {
                let folder = &join(place.folder, &folder)?;
                if in_workspaces {
                    self.reach.workspace_scripts.extend(with_hooks(&name));
                } else {
                    self.script(&name, Place { folder, is_in_file: false, ..place })?;
                }
            }
            Step::Make { is_just, folder, file, targets } => {
                let folder = &join(place.folder, &folder)?;
                let usual = if is_just { JUSTFILES } else { MAKEFILES };
                let path =
                    self.first_of(folder, &file.as_deref().map_or(usual.to_vec(), |it| vec![it]))?;
                self.make(&path, is_just, &targets, Place { folder, is_in_file: false, ..place });
            }
        }
        Some(())
    }

    fn execute(&mut self, path: String, place: Place) {
        let own = path.strip_prefix(self.root).unwrap_or(&path);
        let is_tooling = CONVENTIONS.tooling.has(own);
        if CONVENTIONS.entry_points.has(own) || place.is_in_file && !is_tooling {
            return;
        }
        let is_shell = path.ends_with("sh");
        if is_shell || !is_code(&path) {
            for text in self.versions(&path).iter() {
                if is_shell || text.lines().next().is_some_and(|it| it.contains("sh")) {
                    self.shell(text, Place { is_in_file: true, ..place });
                }
            }
        }
        self.reach.executed.insert(path);
    }

    fn script(&mut self, name: &str, place: Place) -> Option<()> {
        let folders = std::iter::successors(Some(place.folder.to_owned()), |it| join(it, ".."));
        let path = folders.into_iter().find_map(|it| self.first_of(&it, &["package.json"]))?;
        let folder = path.trim_end_matches("package.json").trim_end_matches('/');
        let names = with_hooks(name);
        let matches = |script: &str| match name.split_once('*') {
            Some((start, _)) => script.starts_with(start),
            None => names.iter().any(|it| it == script),
        };
        for text in self.versions(&path).iter() {
            let manifest: Value = serde_json::from_str(text).unwrap_or_default();
            let scripts = manifest["scripts"].as_object().into_iter().flatten();
            for (script, command) in scripts.filter(|(script, _)| matches(script)) {
                self.reach.scripts.entry(path.clone()).or_default().insert(script.clone());
                self.shell(command.as_str().unwrap_or_default(), Place { folder, ..place });
            }
        }
        Some(())
    }

    fn make(&mut self, path: &str, is_just: bool, targets: &[String], place: Place) {
        let texts = self.versions(path);
        let versions: Vec<_> = texts.iter().map(|text| makefile::parse(text, is_just)).collect();
        let mut tasks = BTreeSet::new();
        for entries in &versions {
            let first = entries.iter().flat_map(|it| &it.targets).find(|it| !it.starts_with('.'));
            let mut due: Vec<String> = targets.to_vec();
            due.extend(first.filter(|_| targets.is_empty()).cloned());
            let mut done = HashSet::new();
            while let Some(target) = due.pop() {
                if !done.insert(target.clone()) {
                    continue;
                }
                for rule in entries.iter().filter(|it| it.targets.contains(&target)) {
                    let needed = makefile::expand(&rule.prerequisites.join(" "), entries);
                    due.extend(needed.split_whitespace().map(str::to_owned));
                    if make_rules::is_task(rule) {
                        tasks.insert(target.clone());
                        for line in &rule.recipe {
                            self.shell(&makefile::expand(line, entries), place);
                        }
                    }
                }
            }
        }
        let names = self.reach.rules.entry(path.to_owned()).or_default();
        names.extend(tasks);
        make_rules::add_variables(&versions.iter().flatten().collect::<Vec<&Entry>>(), names);
    }

    /// Adds the files that a runner's config has it load before the tests.
    fn runner(&mut self, name: &str, folder: &str) -> Option<()> {
        static LOADED: LazyLock<Regex> = LazyLock::new(|| {
            let keys = "setupFiles(?:AfterEnv)?|global(?:Setup|Teardown)|testEnvironment|require";
            Regex::new(&format!(r#"\b(?:{keys})["']?\s*:\s*(\[[^\]]*\]|[^,\n]*)"#))
                .expect("the pattern is valid")
        });
        let configs = match name {
            "jest" => {
                "jest.config.js jest.config.ts jest.config.cjs jest.config.mjs jest.config.json package.json"
            }
            "vitest" => {
                "vitest.config.ts vitest.config.js vitest.config.mts vitest.config.mjs vite.config.ts vite.config.js"
            }
            _ => ".mocharc.json .mocharc.js .mocharc.cjs .mocharc.yml",
        };
        let config = self.first_of(folder, &configs.split(' ').collect::<Vec<_>>())?;
        for text in self.versions(&config).iter() {
            // In a manifest, `require` is a condition of `exports`.
            let found = LOADED
                .captures_iter(text)
                .filter(|it| name == "mocha" || !it[0].starts_with("require"));
            for list in found.filter_map(|it| it.get(1)) {
                let files = list.as_str().split(['"', '\'', ' ']).filter(|it| is_code(it));
                let paths = files.filter_map(|it| join(folder, &it.replace("<rootDir>", ".")));
                self.reach.executed.extend(paths);
            }
        }
        Some(())
    }
}

fn with_hooks(script: &str) -> [String; 3] {
    ["pre", "", "post"].map(|hook| format!("{hook}{script}"))
}
