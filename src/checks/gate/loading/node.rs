//! A package in `node_modules` that is a link to another checkout. Nothing in the environment comes
//! before `node_modules` in Node's search, so such a gate can only be refused.

use std::path::{Path, PathBuf};

use bstr::ByteSlice;

use super::setting::Setting;
use crate::sys::{folders, fs::read_limited};

const PROGRAMS: [&str; 20] = [
    "node",
    "npm",
    "npx",
    "pnpm",
    "yarn",
    "bun",
    "bunx",
    "deno",
    "tsx",
    "ts-node",
    "tsc",
    "jest",
    "vitest",
    "mocha",
    "ava",
    "playwright",
    "vite",
    "next",
    "turbo",
    "nx",
];
const SOURCES: [&str; 11] =
    ["js", "mjs", "cjs", "jsx", "ts", "mts", "cts", "tsx", "vue", "svelte", "astro"];
const LARGEST_SOURCE: u64 = 1 << 20;

pub struct ForeignLink {
    name: String,
    link: PathBuf,
    target: PathBuf,
}

impl ForeignLink {
    pub fn explain(&self) -> (String, String) {
        let (name, link, target) = (&self.name, self.link.display(), self.target.display());
        let detail =
            format!("it would load \"{name}\" from {target}, in another checkout, through {link}");
        let hint = "give this checkout a node_modules of its own, not a link to one: run `npm install`, or your package manager's install, here";
        (detail, hint.to_owned())
    }
}

pub fn foreign_link(setting: &Setting) -> Option<ForeignLink> {
    let above = setting.cwd.ancestors().map(|folder| folder.join("node_modules"));
    let mut searched = Vec::from_iter(above.chain(setting.folders_in("NODE_PATH")));
    searched.retain(|folder| folder.is_dir());
    if searched.is_empty() || !setting.starts_any(&PROGRAMS) {
        return None;
    }
    let nested = of_workspaces(&setting.cwd);
    // A nearer package of the same name hides one further up.
    let folders = searched.iter().enumerate().map(|(at, folder)| (folder, &searched[..at]));
    let mut foreign = Vec::new();
    for (folder, nearer) in folders.chain(nested.iter().map(|folder| (folder, &[][..]))) {
        for (name, link) in links(folder, "") {
            if let Ok(target) = link.canonicalize()
                && setting.checkout.counterpart(&target).is_some()
                && !nearer.iter().any(|folder| folder.join(&name).exists())
            {
                foreign.push(ForeignLink { name, link, target });
            }
        }
    }
    first_imported(foreign, &setting.checkout.top)
}

/// pnpm links a workspace's packages into each package that needs them. Those lie one or two folders down.
fn of_workspaces(cwd: &Path) -> Vec<PathBuf> {
    let below = |folder: &Path| {
        let is_plain = |name: &[u8]| !name.starts_with(b".") && name != b"node_modules";
        let entries =
            folders::entries(folder).filter(move |it| is_plain(it.file_name().as_encoded_bytes()));
        entries.filter(|it| it.file_type().is_ok_and(|kind| kind.is_dir())).map(|it| it.path())
    };
    if !cwd.join("pnpm-workspace.yaml").exists() {
        return Vec::new();
    }
    let packages = below(cwd).flat_map(|folder| below(&folder).chain([folder]));
    packages.map(|it| it.join("node_modules")).filter(|it| it.is_symlink()).collect()
}

/// Lists the packages that are links, except pnpm's links into its store.
fn links(folder: &Path, scope: &str) -> Vec<(String, PathBuf)> {
    let mut found = Vec::new();
    for entry in folders::entries(folder) {
        let name = entry.file_name();
        let name = name.to_string_lossy();
        let is_stored = |target: PathBuf| target.iter().any(|it| it == ".pnpm");
        if scope.is_empty() && name.starts_with('@') {
            found.extend(links(&entry.path(), &format!("{name}/")));
        } else if entry.file_type().is_ok_and(|kind| kind.is_symlink())
            && !entry.path().read_link().is_ok_and(is_stored)
        {
            found.push((format!("{scope}{name}"), entry.path()));
        }
    }
    found
}

/// npm links every package of a workspace, also one that nothing loads by its name.
fn first_imported(mut links: Vec<ForeignLink>, top: &Path) -> Option<ForeignLink> {
    if links.is_empty() {
        return None;
    }
    let is_source =
        |path: &Path| path.extension().is_some_and(|it| SOURCES.iter().any(|own| it == *own));
    let mut walker = ignore::WalkBuilder::new(top);
    walker.parents(false).require_git(false).filter_entry(|it| it.file_name() != "node_modules");
    let mut files = walker.build().flatten().filter(|file| is_source(file.path()));
    let position = files.find_map(|file| {
        let text = read_limited(file.path(), LARGEST_SOURCE).ok()?;
        links.iter().position(|link| imports(&text, &link.name))
    })?;
    Some(links.swap_remove(position))
}

/// Whether the name is quoted right after `from`, `import` or `require`.
fn imports(text: &[u8], name: &str) -> bool {
    text.find_iter(name).any(|start| {
        let (before, after) = (&text[..start], &text[start + name.len()..]);
        let [before @ .., b'"' | b'\'' | b'`'] = before else { return false };
        let before = before.trim_end_with(|c| c.is_whitespace() || c == '(');
        matches!(after, [b'"' | b'\'' | b'`' | b'/', ..])
            && ["from", "import", "require", "resolve", "Actual"]
                .iter()
                .any(|it| before.ends_with_str(it))
    })
}
