//! Writes `harness.toml` and the ignore lines from what a folder holds.

mod arguments;
mod command;
mod declared;
mod facts;
mod folder;
mod makefile;
mod node;
mod plan;
mod preset;
mod rewriting;
mod table;
mod trial;
mod uv;

use std::path::Path;

use folder::Folder;
use minijinja::context;
pub use plan::Plan;
pub use preset::Toolchain;
use table::ConfigTable;

use super::{
    edits::{EditKind, FileEdits},
    idle_typecheck, ignore_file,
    templates::{broken_template, templates},
};
use crate::{
    checks,
    config::Config,
    model::{CONFIG_FILE, EVIDENCE_DIR, Error, ErrorCode, Result, text},
};

const TEMPLATE: &str = include_str!("../../../config/templates/harness.toml.jinja");

/// `command` takes the place of the checks that would be detected. An existing config is kept, and
/// then nothing else is touched either.
pub fn run(root: &Path, command: Option<&str>) -> Result<FileEdits> {
    let mut changes = FileEdits::new(root);
    if root.join(CONFIG_FILE).symlink_metadata().is_ok() {
        changes.record(EditKind::Kept, CONFIG_FILE, "it exists, and init never overwrites");
        return Ok(changes);
    }
    let mut plan = Plan::detect(root)?;
    if let Some(command) = command {
        plan.tables = vec![ConfigTable::gate("test", command)];
    }
    if checks::find_browsers().is_err() {
        for table in plan.tables.iter_mut().filter(|table| table.kind != "gate") {
            table.off = "no Chrome or Chromium was found (see `harness doctor`)".into();
        }
    }
    for gate in plan.tables.iter_mut().filter(|table| table.is_on_trial && table.is_on()) {
        trial::try_out(root, gate);
    }
    if !plan.tables.iter().any(ConfigTable::is_on) {
        return Err(nothing_to_check(root, &plan.tables));
    }
    if !plan.runs_tests()
        && let Some(file) = Folder::new(root).own_test_files().first()
    {
        plan.add_table(unknown_tests(file));
    }
    let (on, off): (Vec<_>, Vec<_>) = plan.tables.iter().partition(|table| table.is_on());
    let tables: Vec<String> = plan.tables.iter().map(ConfigTable::to_string).collect();
    let config = templates().render_str(TEMPLATE, context! {tables}).map_err(broken_template)?;
    let idle = idle_typecheck::find(root, &Config::parse(config.as_bytes())?);
    plan.notes.extend(idle.iter().map(|(cause, hint)| format!("{cause}. To mend that, {hint}")));

    plan.ignores.entry(".gitignore".into()).or_default().push(format!("{EVIDENCE_DIR}/"));
    // The config comes last: once it exists, a second attempt would change nothing.
    for (file, lines) in &plan.ignores {
        ignore_file::add(&mut changes, file, lines, "init")?;
    }
    let listed: String = on.iter().map(|table| format!("\n  {}", table.summary())).collect();
    let stacks = if command.is_some() { "your command".into() } else { plan.stacks.join(", ") };
    changes.write(CONFIG_FILE, config.as_bytes(), &format!("for {stacks}{listed}"))?;
    changes.changes.rotate_right(1);
    let doubted = on.iter().filter(|table| !table.doubt.is_empty());
    changes.notes.extend(
        doubted.map(|table| {
            format!("{} \"{}\": {}", table.kind, table.name(), table.doubt.join("; "))
        }),
    );
    let skipped = off.iter().filter(|table| table.kind != "server");
    changes.notes.extend(skipped.map(|table| {
        format!("{} \"{}\" is commented out: {}", table.kind, table.name(), table.off)
    }));
    changes.notes.extend(plan.notes);
    Ok(changes)
}

/// Without this gate the other checks would be green, and no test would have run.
fn unknown_tests(file: &Path) -> ConfigTable {
    let run = "echo 'Put the command that runs the tests here, in harness.toml.' >&2; false";
    let mut gate = ConfigTable::gate("test", run);
    let file = text::one_line(&file.to_string_lossy()).into_owned();
    gate.doubt.push(format!(
        "there are tests, such as {file}, but no known command runs them. It fails until you put one in its `run`"
    ));
    gate
}

fn nothing_to_check(root: &Path, off: &[ConfigTable]) -> Error {
    let cause = match off.first() {
        Some(table) => table.off.clone(),
        None => format!("it has no project of a known kind ({})", preset::NAMES),
    };
    let folder = text::one_line(&root.to_string_lossy()).into_owned();
    let hint = "name the command that tests this project, and harness.toml is written for it: \
                harness init --run './run-tests.sh'";
    ErrorCode::NoStack.error(format!("found nothing to check in {folder}: {cause}"), hint)
}
