//! Whether the programs that a gate or a server starts are there.

use std::path::{Path, PathBuf};

use super::item::DoctorItem;
use crate::sys::process::{self, output_of};

pub struct Commands<'a> {
    pub name: String,
    pub folder: PathBuf,
    pub shell: &'a [String],
    pub sets_path: bool,
    pub lines: Vec<&'a String>,
}

impl Commands<'_> {
    pub fn examine(&self) -> DoctorItem {
        let Self { name, folder, .. } = self;
        if !folder.is_dir() {
            let detail = format!("{} is not a folder", folder.display());
            return DoctorItem::lacking(name, true, detail, "create it, or correct `cwd`");
        }
        if let Err(error) = process::shell_argv(self.shell, "") {
            return DoctorItem::failed(name, true, &error);
        }
        let mut programs: Vec<String> =
            self.lines.iter().flat_map(|line| started_by(line)).collect();
        programs.dedup();
        // Another shell has another grammar.
        if programs.is_empty() || self.sets_path || !self.shell.is_empty() {
            return DoctorItem::ok(name, "found its shell; only a run can tell more");
        }
        let is_absent = |program: &&String| {
            output_of(folder, "bash", &["-c", "type -t -- \"$0\"", program]).is_none()
        };
        if let Some(program) = programs.iter().find(is_absent) {
            // A path may be the output of an earlier command.
            let is_path = program.contains('/');
            let hint = if is_path {
                "build it, or make it executable"
            } else {
                "install it, or add its folder to PATH"
            };
            return DoctorItem::lacking(name, !is_path, format!("`{program}` was not found"), hint);
        }
        match programs.iter().find(|program| ["npm", "pnpm", "bun"].contains(&program.as_str())) {
            Some(manager) if lacks_packages(folder) => {
                let hint = format!("run: {manager} install");
                DoctorItem::lacking(name, false, "there is no node_modules", &hint)
            }
            _ => DoctorItem::ok(name, format!("found {}", programs.join(", "))),
        }
    }
}

fn lacks_packages(folder: &Path) -> bool {
    let manifest = std::fs::read_to_string(folder.join("package.json")).unwrap_or_default();
    manifest.to_lowercase().contains("dependencies\"")
        && !folder.ancestors().any(|folder| folder.join("node_modules").exists())
}

/// Gives the programs that a command surely starts, up to the first thing that only a shell can tell.
pub fn started_by(command: &str) -> Vec<String> {
    let first_line = command.trim().lines().next().unwrap_or_default();
    let words = shlex::split(first_line).unwrap_or_default();
    let is_plain =
        |word: &&String| word.chars().all(|c| c.is_alphanumeric() || "_-+./".contains(c));
    let mut programs = Vec::new();
    if words.iter().any(|word| word == "||") {
        return programs;
    }
    for part in words.split(|word| word == "&&" || word == "|") {
        let mut own = part.iter().filter(|word| *word != "exec");
        let program = own.find(|word| !word.contains('=') || word.starts_with("PATH="));
        let Some(program) = program.filter(is_plain) else { break };
        programs.push(program.clone());
        let moves = ["cd", "pushd", "export", "source", ".", "eval", "if"].contains(&&**program);
        if moves || part.iter().any(|word| word.contains(';')) {
            break;
        }
    }
    programs
}
