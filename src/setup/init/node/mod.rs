//! What a preset may know of a `package.json`.

mod build_output;
mod chooser;
mod package;
mod scripts;

use std::{collections::BTreeSet, path::Path};

use chooser::{Chooser, LINT, Script};
use itertools::Itertools;
use package::{Manager, Package};
use scripts::Workspace;
use serde::Serialize;

use super::{arguments::Declared, folder::Folder};
use crate::model::Result;

const FORMAT: [&str; 4] = ["format:check", "fmt:check", "check:format", "prettier:check"];
const TYPECHECK: [&str; 4] = ["typecheck", "type-check", "check-types", "check:types"];

/// The `node` of a preset. A command is empty where the project has no script for it.
#[derive(Default, Serialize)]
pub struct NodeFacts {
    manager: String,
    install: String,
    /// Starts an installed package's program.
    exec: String,
    packages: BTreeSet<String>,
    workspaces: bool,
    lint: Script,
    format: Script,
    typecheck: Script,
    build: Script,
    test: Script,
    tests_use_build: bool,
    start: String,
    preview: String,
}

pub fn facts(folder: &Folder, declared: &Declared) -> Result<NodeFacts> {
    if !folder.path.join("package.json").is_file() {
        return Ok(NodeFacts::default());
    }
    let top = Package::read(folder, Path::new("package.json"))?;
    let (manager, members) = (Manager::of(folder, &top)?, package::members(folder, &top)?);
    let workspace = Workspace { manager, top, members };
    let Workspace { manager, top, members } = &workspace;
    let in_ci = declared.lines().flat_map(|words| workspace.calls(top, words));
    let in_ci = in_ci.flat_map(|call| workspace.reached(call)).map(|call| call.name).collect_vec();
    let chooser = Chooser { workspace: &workspace, in_ci, wants_tests: false };
    let served = |name, arguments| top.script(name).map(|_| manager.run(name, arguments));
    let listed = |key| top.manifest[key].as_object().into_iter().flatten();
    let packages = [top].into_iter().chain(members).map(|it| (it.folder.as_str(), &it.manifest));
    let uses_build = || build_output::is_used_by_tests(folder, &packages.clone().collect_vec());
    let mut build = chooser.script(&["build"]);
    if build.run.is_empty() {
        build = Some(chooser.script(&["compile"]))
            .filter(|it| !it.run.is_empty() && uses_build())
            .unwrap_or(build);
    }
    Ok(NodeFacts {
        tests_use_build: !build.run.is_empty() && uses_build(),
        packages: listed("dependencies")
            .chain(listed("devDependencies"))
            .map(|(name, _)| name.clone())
            .collect(),
        workspaces: !members.is_empty(),
        lint: chooser.script(&LINT),
        format: chooser.script(&FORMAT),
        typecheck: chooser.script(&TYPECHECK),
        build,
        test: Chooser { wants_tests: !folder.own_test_files().is_empty(), ..chooser }.test(),
        start: served("start", "--port $PORT").unwrap_or_default(),
        preview: served("preview", "--port $PORT --strictPort").unwrap_or_default(),
        manager: manager.name.clone(),
        install: manager.install.clone(),
        exec: manager.exec.clone(),
    })
}
