//! What the presets say about a project.

use std::{collections::BTreeMap, path::Path};

use toml::Value;

use super::{
    facts,
    folder::Folder,
    preset::{Preset, Toolchain},
    table::{ConfigTable, texts},
};
use crate::model::{Result, text};

#[derive(Default)]
pub struct Plan {
    pub(super) stacks: Vec<String>,
    pub(super) tables: Vec<ConfigTable>,
    /// Lines, by the file that they belong in.
    pub(super) ignores: BTreeMap<String, Vec<String>>,
    pub(super) notes: Vec<String>,
    /// Commands that prepare a fresh checkout in CI.
    pub setup: Vec<String>,
    pub toolchains: Vec<Toolchain>,
    /// A container image with the first stack's tools.
    pub image: Option<String>,
}

impl Plan {
    /// Looks at the root and, if that has no tests to run, at each folder directly in it.
    pub fn detect(root: &Path) -> Result<Self> {
        let mut plan = Self::of_folder(root, None)?;
        if plan.runs_tests() {
            return Ok(plan);
        }
        let (top, has_checks) = (Folder::new(root), plan.tables.iter().any(ConfigTable::is_on));
        if has_checks {
            // The root's own checks may well cover a folder, so only its tests are news.
            let children = top.tested_children().into_iter();
            let children = children.filter_map(|name| Self::of_folder(root, Some(&name)).ok());
            children.filter(Self::runs_tests).for_each(|child| plan.append(child));
        } else {
            for name in top.children() {
                plan.append(Self::of_folder(root, Some(&name))?);
            }
        }
        Ok(plan)
    }

    pub fn uses_ignore_file(&self, file: &str) -> bool {
        self.ignores.contains_key(file)
    }

    pub(super) fn runs_tests(&self) -> bool {
        self.tables.iter().any(ConfigTable::runs_tests)
    }

    /// A gate that runs takes the place of a comment of its name.
    pub(super) fn add_table(&mut self, table: ConfigTable) {
        self.tables.retain(|other| other.is_on() || other.name() != table.name());
        self.tables.push(table);
    }

    fn append(&mut self, other: Self) {
        self.stacks.extend(other.stacks);
        self.tables.extend(other.tables);
        self.ignores.extend(other.ignores);
        self.notes.extend(other.notes);
        self.setup.extend(other.setup);
        self.toolchains.extend(other.toolchains);
        self.image = self.image.take().or(other.image);
    }

    fn of_folder(root: &Path, child: Option<&str>) -> Result<Self> {
        let (mut plan, mut environment) = (Self::default(), facts::about(root, child)?);
        let mut passed_over = Vec::new();
        for preset in Preset::all()? {
            let stack = plan.tables.iter().any(ConfigTable::is_on).then_some(preset.name.as_str());
            let parts = [child, stack].into_iter().flatten();
            let prefix: String = parts.map(|part| text::file_stem(part) + "-").collect();
            environment.add_global("prefix", prefix);
            environment.add_global("tested", plan.runs_tests());
            environment.add_global("stacks", plan.stacks.clone());
            if preset.applies(&environment)? {
                plan.add_preset(preset.applied(&mut environment)?, child);
            } else {
                passed_over.extend(preset.passed_over(&environment)?);
            }
        }
        if let Some(gate) = plan.tables.iter_mut().find(|table| table.runs_tests())
            && !passed_over.is_empty()
        {
            gate.doubt.push(format!("not run: {}", passed_over.join(", ")));
        }
        let place = child.map(|child| format!(" in {child}")).unwrap_or_default();
        plan.stacks.iter_mut().for_each(|stack| stack.push_str(&place));
        Ok(plan)
    }

    fn add_preset(&mut self, mut preset: Preset, child: Option<&str>) {
        match preset.server.first().map(|server| text_of(server, "name")) {
            None => preset.page.clear(),
            Some(server) => {
                for page in preset.page.iter_mut().filter(|_| child.is_some()) {
                    page.insert("server".into(), server.into());
                }
            }
        }
        for (kind, all) in [("gate", preset.gate), ("server", preset.server), ("page", preset.page)]
        {
            for mut keys in all {
                if let Some(child) = child.filter(|_| keys.contains_key("run")) {
                    keys.insert("cwd".into(), child.into());
                }
                self.add_table(ConfigTable::new(kind, keys));
            }
        }
        for entry in preset.ignore {
            let name = entry.get("file").and_then(Value::as_str).unwrap_or(".gitignore");
            let file = child.map_or(name.to_owned(), |child| format!("{child}/{name}"));
            self.ignores
                .entry(file)
                .or_default()
                .extend(entry.get("lines").into_iter().flat_map(texts));
        }
        for entry in preset.setup {
            let run = text_of(&entry, "run");
            let within = |child| format!("(cd {} && {run})", text::command_line(&[child]));
            self.setup.push(child.map_or(run.to_owned(), within));
        }
        let placed =
            |toolchain| Toolchain { folder: child.unwrap_or_default().into(), ..toolchain };
        self.toolchains.extend(preset.toolchain.into_iter().map(placed));
        let lead = child.map(|child| format!("in {child}, ")).unwrap_or_default();
        self.notes
            .extend(preset.note.iter().map(|note| format!("{lead}{}", text_of(note, "text"))));
        self.stacks.push(preset.name);
        self.image = self.image.take().or(preset.image);
    }
}

fn text_of<'a>(table: &'a toml::Table, key: &str) -> &'a str {
    table.get(key).and_then(Value::as_str).unwrap_or_default()
}
