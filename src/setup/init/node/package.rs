//! A `package.json`, the workspace's other ones, and the manager that runs their scripts.

use std::path::Path;

use serde::Deserialize;
use serde_json::Value;

use crate::{
    model::{ErrorCode, Result},
    setup::{init::folder::Folder, templates::broken_template},
};

const MANAGERS: &str = include_str!("../../../../config/presets/package-managers.toml");

#[derive(Deserialize)]
pub struct Manager {
    pub name: String,
    files: Vec<String>,
    pub install: String,
    pub exec: String,
    #[serde(default)]
    before_arguments: String,
    pub in_all_workspaces: Option<String>,
}

pub struct Package {
    /// The path starts at the top package.
    pub folder: String,
    pub manifest: Value,
}

pub fn members(folder: &Folder, top: &Package) -> Result<Vec<Package>> {
    let declared = &top.manifest["workspaces"];
    let listed = declared.as_array().or(declared["packages"].as_array()).into_iter().flatten();
    let pnpm = folder
        .find("pnpm-workspace.yaml", r"(?m)^packages:((?:.*\n[\s#-])*.*)")
        .unwrap_or_default();
    let from_pnpm = pnpm.lines().filter_map(|line| line.split('#').next()).flat_map(|line| {
        line.split(',').map(|glob| glob.trim_matches([' ', '-', '"', '\'', '[', ']']))
    });
    let globs = listed.filter_map(Value::as_str).chain(from_pnpm).filter(|glob| !glob.is_empty());
    let mut files = Vec::new();
    for glob in globs {
        let inner = glob.trim_start_matches('!').trim_start_matches("./").trim_end_matches('/');
        let found = folder.matching(&format!("{inner}/package.json"));
        files.retain(|file| !found.contains(file));
        if !glob.starts_with('!') && inner != "." {
            files.extend(found);
        }
    }
    files.iter().map(|file| Package::read(folder, file)).collect()
}

impl Manager {
    pub fn of(folder: &Folder, top: &Package) -> Result<Self> {
        #[derive(Deserialize)]
        struct File {
            manager: Vec<Manager>,
        }
        let mut all = toml::from_str::<File>(MANAGERS).map_err(broken_template)?.manager;
        let named = top.manifest["packageManager"].as_str().and_then(|pin| pin.split('@').next());
        let locked = |one: &Self| one.files.iter().any(|file| folder.path.join(file).exists());
        let chosen = all.iter().position(|one| Some(one.name.as_str()) == named);
        let chosen = chosen.or_else(|| all.iter().position(locked)).unwrap_or(all.len() - 1);
        Ok(all.swap_remove(chosen))
    }

    pub fn run(&self, script: &str, arguments: &str) -> String {
        // `bun test` is Bun's own runner, not the script.
        let run = if script == "test" && self.name != "bun" { "" } else { " run" };
        let rest = match arguments {
            "" => String::new(),
            _ => format!("{} {arguments}", self.before_arguments),
        };
        format!("{}{run} {script}{rest}", self.name)
    }
}

impl Package {
    pub fn read(folder: &Folder, file: &Path) -> Result<Self> {
        let parse = |text: String| serde_json::from_str(&text).map_err(std::io::Error::from);
        let manifest = folder.read(file).and_then(parse).map_err(|cause| {
            let message = format!("cannot read {}", folder.path.join(file).display());
            ErrorCode::Input
                .error(message, "correct that file, then run this again")
                .caused_by(cause)
        })?;
        let folder = file.parent().unwrap_or(file).to_string_lossy().into_owned();
        Ok(Self { folder, manifest })
    }

    pub fn script(&self, name: &str) -> Option<&str> {
        self.manifest["scripts"][name].as_str().map(str::trim)
    }

    pub fn script_names(&self) -> impl Iterator<Item = &str> {
        self.manifest["scripts"].as_object().into_iter().flatten().map(|(name, _)| name.as_str())
    }
}
