//! Tells whether a path lies in another checkout of this project. It starts no process.

use std::path::{Path, PathBuf};

use super::git_folders::GitFolders;
use crate::{model::CONFIG_FILE, sys::fs::read_limited};

/// What lies below these is installed, whichever checkout holds it.
const INSTALLED: [&str; 3] = ["node_modules", "site-packages", "dist-packages"];
const LARGEST_MANIFEST: u64 = 1 << 20;

pub struct Checkout {
    pub top: PathBuf,
}

impl Checkout {
    pub fn at(top: &Path) -> Self {
        Self { top: top.to_owned() }
    }

    /// Finds the checkout that holds a project's root.
    pub fn around(root: &Path) -> Self {
        Self::at(top_of(root).unwrap_or(root))
    }

    /// Gives this checkout's own version of a real path in another: a worktree, a clone or a copy.
    pub fn counterpart(&self, path: &Path) -> Option<PathBuf> {
        if path.iter().any(|name| INSTALLED.iter().any(|it| name == *it)) {
            return None;
        }
        let other = top_of(path).filter(|other| *other != self.top)?;
        let below = path.strip_prefix(other).ok()?;
        let own: PathBuf = self.top.join(below).components().collect();
        // What is only there, or is here through a link, is a dependency that git ignores.
        let is_twin = own.canonicalize().is_ok_and(|real| real != path)
            && (self.shares_history(other) || self.has_same_package(other, below));
        is_twin.then_some(own)
    }

    fn shares_history(&self, other: &Path) -> bool {
        match (GitFolders::of(&self.top), GitFolders::of(other)) {
            (Some(ours), Some(theirs)) => {
                ours.common == theirs.common || origin(&ours) == origin(&theirs)
            }
            _ => false,
        }
    }

    fn has_same_package(&self, other: &Path, below: &Path) -> bool {
        let named = |folder| Some((folder, package_name(&other.join(folder))?));
        // A submodule is content, whatever it is called.
        !other.starts_with(&self.top)
            && below.ancestors().find_map(named).is_some_and(|(folder, name)| {
                package_name(&self.top.join(folder)).is_some_and(|own| own == name)
            })
    }
}

fn top_of(path: &Path) -> Option<&Path> {
    let holding = |name| path.ancestors().find(|folder| folder.join(name).exists());
    holding(".git").or_else(|| holding(CONFIG_FILE))
}

/// Gives where a repository was cloned from, or else where it is.
fn origin(git: &GitFolders) -> String {
    let config = String::from_utf8_lossy(&git.config()).into_owned();
    let section = config.lines().map(str::trim).skip_while(|it| *it != "[remote \"origin\"]");
    let mut settings = section.skip(1).take_while(|line| !line.starts_with('['));
    let own = git.common.to_string_lossy();
    let url = settings.find_map(|line| line.strip_prefix("url = ")).unwrap_or(&own);
    url.trim_end_matches(".git").trim_end_matches(['/', '.']).to_owned()
}

fn package_name(folder: &Path) -> Option<String> {
    let text =
        |name| String::from_utf8(read_limited(&folder.join(name), LARGEST_MANIFEST).ok()?).ok();
    let python = || {
        let manifest: toml::Value = toml::from_str(&text("pyproject.toml")?).ok()?;
        let project = manifest.get("project").or_else(|| manifest.get("tool")?.get("poetry"))?;
        Some(project.get("name")?.as_str()?.to_owned())
    };
    let node = || {
        let manifest: serde_json::Value = serde_json::from_str(&text("package.json")?).ok()?;
        Some(manifest.get("name")?.as_str()?.to_owned())
    };
    python().or_else(node)
}
