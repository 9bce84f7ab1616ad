//! Installs the skills, the evaluator and the hooks for a coding agent.

use std::path::Path;

use itertools::Itertools;
use serde_json::Value;

use super::{
    agent_files::{self, AgentFile, skill_files, skill_folders},
    edits::{EditKind, FileEdits, Overwrite, left_alone},
    ignore_file,
    init::Plan,
    originals,
    settings::SettingsFile,
    templates::broken_template,
};
use crate::{
    model::{Error, Result},
    worktree::{self, Repository},
};

const HOOKS: &str = include_str!("../../config/templates/hooks.json");
const ADDED: &str = "added harness's hooks";
const SHARED_SKILLS: &str = ".agents/skills";
/// These belong to tools that would hold the skills to the project's own Markdown style, and fail its gates.
const MARKDOWN_IGNORES: [&str; 2] = [".prettierignore", ".markdownlintignore"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Agent {
    pub name: &'static str,
    settings: &'static str,
    skills: &'static str,
    /// The path of the evaluator subagent.
    evaluator: &'static str,
}

impl Agent {
    pub const CLAUDE_CODE: Self = Self {
        name: "claude-code",
        settings: ".claude/settings.json",
        skills: ".claude/skills",
        evaluator: ".claude/agents/harness-evaluator.md",
    };
    pub const CODEX: Self = Self {
        name: "codex",
        settings: ".codex/hooks.json",
        skills: SHARED_SKILLS,
        evaluator: ".codex/agents/harness-evaluator.toml",
    };
    pub const CURSOR: Self = Self {
        name: "cursor",
        settings: ".cursor/hooks.json",
        skills: SHARED_SKILLS,
        evaluator: ".cursor/agents/harness-evaluator.md",
    };
    pub const GEMINI: Self = Self {
        name: "gemini",
        settings: ".gemini/settings.json",
        skills: SHARED_SKILLS,
        evaluator: ".gemini/agents/harness-evaluator.md",
    };

    const ALL: [Self; 4] = [Self::CLAUDE_CODE, Self::CODEX, Self::CURSOR, Self::GEMINI];

    /// Gives those whose settings in this folder hold our hooks.
    pub fn installed(folder: &Path) -> Vec<Self> {
        let files = FileEdits::new(folder);
        let has_ours = |agent: &Self| {
            read_settings(&files, agent.settings).is_ok_and(|found| found.has_ours())
        };
        Self::ALL.into_iter().filter(has_ours).collect()
    }

    /// Gives the fault of each settings file that names our hooks and can't be read.
    pub fn unreadable_settings(root: &Path) -> Vec<(Self, Error)> {
        let files = FileEdits::new(root);
        let fault = |agent: Self| {
            let bytes = files.read_bytes(agent.settings).ok()??;
            memchr::memmem::find(&bytes, b"harness hook ")?;
            Some((agent, read_settings(&files, agent.settings).err()?))
        };
        Self::ALL.into_iter().filter_map(fault).collect()
    }

    /// Gives the cause and the next step, if a setting keeps the host from running any hook.
    pub fn switched_off(self, root: &Path) -> Option<(String, String)> {
        let (key, off, local) = match self {
            Self::CLAUDE_CODE => ("disableAllHooks", true, Some(".claude/settings.local.json")),
            Self::GEMINI => ("hooksConfig.enabled", false, None),
            _ => return None,
        };
        let users = std::env::home_dir().map(|home| home.join(self.settings).display().to_string());
        let files = FileEdits::new(root);
        self.settings_paths(root).into_iter().find_map(|shared| {
            let local = local.map(|local| shared.replace(self.settings, local));
            // The first of these that has the key decides.
            let mut paths = [local, Some(shared), users.clone()].into_iter().flatten();
            let (value, path) = paths
                .find_map(|path| Some((read_settings(&files, &path).ok()?.flag(key)?, path)))?;
            let cause = format!("{} runs no hook, because {path} sets `{key}` to {off}", self.name);
            (value == off).then(|| (cause, format!("set it to {}, or remove it", !off)))
        })
    }

    /// Gives the settings files that `install` would add hooks to, or upgrade.
    pub fn lacking_hooks(self, root: &Path) -> Vec<String> {
        let files = FileEdits::new(root);
        let lacks = |path: &String| self.with_hooks(&files, path).is_ok_and(|text| text.is_some());
        self.settings_paths(root).into_iter().filter(lacks).collect()
    }

    pub fn install(self, root: &Path, overwrite: Overwrite) -> Result<FileEdits> {
        let mut changes = FileEdits::new(root);
        let paths = self.settings_paths(root);
        let texts: Vec<_> =
            paths.iter().map(|path| self.with_hooks(&changes, path)).try_collect()?;
        for (path, text) in paths.iter().zip(texts) {
            let Some(text) = text else { continue };
            if read_settings(&changes, path)?.has_ours() {
                changes.write(path, text.as_bytes(), ADDED)?;
            } else {
                let installed = SettingsFile::parse(&text).map_err(|it| unreadable(path, &it))?;
                let undone = self.without_hooks(&installed, &root.join(path))?;
                let texts = (text.as_bytes(), undone.as_deref());
                originals::write_first(&mut changes, path, texts, ADDED)?;
            }
        }
        changes
            .notes
            .extend(self.switched_off(root).map(|(cause, hint)| format!("{cause}; {hint}")));
        if self == Self::CODEX && !changes.changes.is_empty() {
            changes.notes.push("Codex runs a new hook only once you trust it in /hooks".into());
        }
        for file in skill_files(self.skills).into_iter().chain([self.evaluator()]) {
            match changes.read_bytes(&file.path)? {
                Some(found) if file.is_copy(&found) => {}
                Some(found) if overwrite == Overwrite::Never && file.is_edited(&found) => {
                    changes.keep_edited(&file.path, "replace")
                }
                _ => changes.write(&file.path, file.text.as_bytes(), "")?,
            }
        }
        let ours = [skill_folders(self.skills), vec![self.evaluator.to_owned()]].concat();
        let plan = Plan::detect(root).unwrap_or_default();
        for file in MARKDOWN_IGNORES.into_iter().filter(|file| plan.uses_ignore_file(file)) {
            ignore_file::add(&mut changes, file, &ours, "install")?;
        }
        Ok(changes)
    }

    pub fn uninstall(self, root: &Path, overwrite: Overwrite) -> Result<FileEdits> {
        let mut changes = FileEdits::new(root);
        let mut paths = self.settings_paths(root);
        // The hooks at the top serve every project in the repository.
        let mut others =
            Repository::open(root).iter().flat_map(worktree::project_roots).collect_vec();
        others.retain(|other| other != root);
        if others.iter().any(|other| Self::installed(other).contains(&self)) {
            paths.truncate(1);
        }
        for path in &paths {
            let settings = read_settings(&changes, path)?;
            if settings.has_ours() {
                let undone = self.without_hooks(&settings, &root.join(path))?;
                let detail = "removed harness's hooks";
                originals::write_last(&mut changes, path, undone.as_deref(), detail)?;
            }
        }
        remove_file(&mut changes, &self.evaluator(), overwrite)?;
        let mut ours = vec![self.evaluator.to_owned()];
        // One skills folder is often a link to the other.
        let real = |agent: &Self| root.join(agent.skills).canonicalize().ok();
        let shares = |other: &Self| real(other).is_some() && real(other) == real(&self);
        if let Some(other) = Self::installed(root).into_iter().find(shares) {
            changes.record(
                EditKind::Kept,
                self.skills,
                format!("{} uses these skills", other.name),
            );
        } else {
            for file in skill_files(self.skills) {
                remove_file(&mut changes, &file, overwrite)?;
            }
            ours.extend(skill_folders(self.skills));
        }
        for file in MARKDOWN_IGNORES {
            ignore_file::remove(&mut changes, file, &ours)?;
        }
        Ok(changes)
    }

    /// Hosts read the settings of the folder where they start, which is often the repository's top.
    /// In the home folder they would hold for every project of the user's.
    fn settings_paths(self, root: &Path) -> Vec<String> {
        let repository = Repository::open(root).ok();
        let repository = repository.filter(|it| std::env::home_dir().as_ref() != Some(&it.top));
        let depth = repository.map_or(0, |it| it.root_prefix().matches('/').count());
        [0, depth].iter().dedup().map(|&levels| "../".repeat(levels) + self.settings).collect()
    }

    /// Gives the file's text with our hooks, if that is not its text already.
    fn with_hooks(self, files: &FileEdits, path: &str) -> Result<Option<String>> {
        let settings = read_settings(files, path)?;
        let before = settings.text();
        settings.add(&self.hooks()?).map_err(|cause| unreadable(path, &cause))?;
        Ok(Some(settings.text()).filter(|text| *text != before))
    }

    /// Gives `None` where nothing of the user's is left. A link is theirs.
    fn without_hooks(self, settings: &SettingsFile, file: &Path) -> Result<Option<Vec<u8>>> {
        settings.remove_ours();
        let stays = settings.has_more_than(&self.hooks()?) || file.is_symlink();
        Ok(stays.then(|| settings.text().into_bytes()))
    }

    fn hooks(self) -> Result<Value> {
        Ok(serde_json::from_str::<Value>(HOOKS).map_err(broken_template)?[self.name].take())
    }

    fn evaluator(self) -> AgentFile {
        agent_files::evaluator(self.evaluator, self.skills)
    }
}

fn remove_file(changes: &mut FileEdits, file: &AgentFile, overwrite: Overwrite) -> Result<()> {
    match changes.read_bytes(&file.path)? {
        None => {}
        Some(found) if overwrite == Overwrite::Never && file.is_edited(&found) => {
            changes.keep_edited(&file.path, "remove");
        }
        Some(_) => changes.remove(&file.path)?,
    }
    Ok(())
}

fn read_settings(files: &FileEdits, path: &str) -> Result<SettingsFile> {
    let text = files.read(path)?.unwrap_or_default();
    SettingsFile::parse(&text).map_err(|cause| unreadable(path, &cause))
}

fn unreadable(path: &str, cause: &str) -> Error {
    left_alone(path, cause, "correct its JSON")
}
