use serde_json::json;

use crate::common::{Sandbox, check};

fn project(files: &[(&str, &str)]) -> Sandbox {
    let sandbox = Sandbox::folder();
    sandbox.git(&["init", "-q"]);
    for (path, content) in files {
        sandbox.write(path, content);
    }
    sandbox
}

/// The config that `init` writes, after checking that harness reads it.
fn config_of(sandbox: &Sandbox) -> toml::Table {
    sandbox.harness(&["init"]).exits(0);
    sandbox.read("harness.toml").parse().unwrap()
}

/// "name: command" for each gate.
fn gates(files: &[(&str, &str)]) -> Vec<String> {
    let config = config_of(&project(files));
    let line = |gate: &toml::Value| {
        format!("{}: {}", gate["name"].as_str().unwrap(), gate["run"].as_str().unwrap())
    };
    config["gate"].as_array().unwrap().iter().map(line).collect()
}

fn with_test_script(script: &str) -> String {
    json!({"scripts": {"test": script}}).to_string()
}

#[test]
fn init_says_what_it_wrote_and_makes_the_key() {
    let scripts = json!({"scripts": {"test": "jest", "lint": "eslint .", "typecheck": "tsc"}});
    let sandbox = project(&[("package.json", &scripts.to_string())]);
    let said = sandbox.harness(&["init"]).exits(0).says("created harness.toml");
    said.says("gate test (npm test)").says("created .gitignore").says("made the signing key");
    assert!(sandbox.outside("home/harness/signing-key.pem").is_file());
    let config: toml::Table = sandbox.read("harness.toml").parse().unwrap();
    assert_eq!(config["clarify"]["mode"].as_str(), Some("batch"));
    let passes = |index: usize| config["gate"][index].get("stable_passes")?.as_integer();
    assert_eq!([passes(0), passes(1), passes(2)], [Some(1), Some(1), None]);
}

#[test]
fn init_never_overwrites() {
    let sandbox = project(&[("go.mod", "module m"), ("harness.toml", "# mine, unfinished")]);
    sandbox.harness(&["init"]).exits(0).says("kept harness.toml");
    assert_eq!(sandbox.read("harness.toml"), "# mine, unfinished");
    assert!(!sandbox.path(".gitignore").exists());
}

#[test]
fn unknown_project_gets_a_next_step_that_works() {
    let sandbox = project(&[("notes.txt", "")]);
    sandbox.harness(&["init"]).exits(2).says("harness init --run");
    assert!(!sandbox.path("harness.toml").exists());
    let command = "echo \"{{ a }}\" 'b\\c'";
    sandbox.harness(&["init", "--run", command]).exits(0);
    assert_eq!(config_of(&sandbox)["gate"][0]["run"].as_str(), Some(command));
}

#[test]
fn placeholder_test_script_is_no_gate() {
    let placeholder = "echo \"Error: no test specified\" && exit 1";
    let alone = project(&[("package.json", &with_test_script(placeholder))]);
    alone.harness(&["init"]).exits(2).says("no test script");
    let scripts = json!({"scripts": {"test": placeholder, "build": "tsc"}}).to_string();
    assert_eq!(gates(&[("package.json", &scripts)]), ["build: npm run build"]);
}

#[test]
fn watching_test_script_is_made_to_end() {
    for (script, command) in [
        ("vitest --watch", "npm test -- --run"),
        ("jest --watchAll", "npm test -- --watch=false --watchAll=false"),
        ("node --test --watch", "export PATH=\"$PWD/node_modules/.bin:$PATH\" && node --test"),
        ("mocha -w test", "export PATH=\"$PWD/node_modules/.bin:$PATH\" && mocha test"),
        ("jest --watchAll=false", "npm test"),
    ] {
        let found = gates(&[("package.json", &with_test_script(script))]);
        assert_eq!(found, [format!("test: {command}")]);
    }
    let both = json!({"scripts": {"test": "jest --watch", "test:ci": "jest"}}).to_string();
    assert_eq!(gates(&[("package.json", &both)]), ["test: npm run test:ci"]);
}

#[test]
fn lockfile_picks_the_package_manager() {
    for (lockfile, command) in
        [("pnpm-lock.yaml", "pnpm test"), ("yarn.lock", "yarn test"), ("bun.lock", "bun run test")]
    {
        let found = gates(&[("package.json", &with_test_script("jest")), (lockfile, "")]);
        assert_eq!(found, [format!("test: {command}")]);
    }
}

#[test]
fn workspaces_are_all_tested_without_their_placeholders() {
    let top = ("package.json", r#"{"workspaces": ["packages/*"]}"#);
    let real = with_test_script("jest");
    let a = ("packages/a b/package.json", real.as_str());
    assert_eq!(gates(&[top, a]), ["test: npm run test --workspaces --if-present"]);
    let placeholder = with_test_script("echo none && exit 1");
    let c = ("packages/c/package.json", placeholder.as_str());
    assert_eq!(gates(&[top, a, c]), ["test: (cd 'packages/a b' && npm test)"]);
    let pnpm = ("pnpm-workspace.yaml", "packages:\r\n  - 'packages/*'\r\n  - '!packages/c'\r\n");
    assert_eq!(
        gates(&[("package.json", "{}"), pnpm, a, c]),
        ["test: pnpm --recursive --no-bail --if-present run test"]
    );
}

#[test]
fn each_stack_gets_flags_that_count_and_defeat_caches() {
    let java = ("src/test/java/ATest.java", "");
    for (files, command) in [
        (&[("go.mod", ""), ("a_test.go", "")][..], "go test -v -count=1 ./..."),
        (&[("Cargo.toml", ""), ("src/lib.rs", "#[test]")], "cargo test --workspace --no-fail-fast"),
        (&[("uv.lock", "name = \"pytest\""), ("test_a.py", "")], "uv run python -m pytest -v"),
        (&[("pom.xml", ""), java], "mvn --batch-mode --fail-at-end test"),
        (
            &[("build.gradle.kts", ""), java],
            "gradle --no-daemon --console=plain --no-build-cache --continue cleanTest test",
        ),
        (&[("Makefile", "all:\ncheck: all\n")], "make check"),
    ] {
        assert_eq!(gates(files).pop(), Some(format!("test: {command}")));
    }
}

#[test]
fn project_with_no_tests_yet_has_its_test_gate_as_a_comment() {
    let sandbox = project(&[("Cargo.toml", ""), ("src/main.rs", "fn main() {}")]);
    sandbox.harness(&["init"]).exits(0).says("no Rust tests yet");
    assert!(sandbox.read("harness.toml").contains("# run = \"cargo test"));
}

#[test]
fn several_stacks_and_folders_get_names_of_their_own() {
    let script = with_test_script("jest");
    let mixed = [("package.json", script.as_str()), ("go.mod", ""), ("Makefile", "test:\n")];
    assert_eq!(gates(&mixed), ["test: npm test", "go-vet: go vet ./..."]);
    let config = config_of(&project(&[("web/package.json", &script), ("api/go.mod", "")]));
    assert_eq!(config["gate"][0]["name"].as_str(), Some("api-vet"));
    assert_eq!(config["gate"][1]["cwd"].as_str(), Some("web"));
}

#[test]
fn next_is_built_and_started_instead_of_run_as_a_dev_server() {
    let scripts = json!({"dev": "next dev", "build": "next build", "start": "next start"});
    let manifest = json!({"scripts": scripts, "dependencies": {"next": "16"}}).to_string();
    let next_config = ("next.config.ts", "export default {\n  basePath: '/shop',\n}");
    let config = config_of(&project(&[("package.json", &manifest), next_config]));
    assert_eq!(config["server"][0]["run"].as_str(), Some("npm run start -- --port $PORT"));
    assert_eq!(config["server"][0]["needs"][0].as_str(), Some("build"));
    assert_eq!(config["page"][0]["path"].as_str(), Some("/shop"));
}

#[test]
fn ignore_lines_are_appended_once_in_the_file_s_own_style() {
    let manifest =
        json!({"scripts": {"test": "jest"}, "devDependencies": {"jest": "1", "prettier": "3"}});
    let sandbox = project(&[
        ("package.json", &manifest.to_string()),
        (".gitignore", "node_modules\r\n*.log"),
    ]);
    config_of(&sandbox);
    assert_eq!(
        sandbox.read(".gitignore"),
        "node_modules\r\n*.log\r\n\r\n# Added by harness init\r\n/coverage/\r\n.harness/evidence/\r\n"
    );
    assert!(sandbox.read(".prettierignore").ends_with("\n.harness/\n"));
}

#[test]
fn folder_that_holds_tracked_files_is_not_ignored() {
    let manifest = json!({"scripts": {"test": "jest"}, "devDependencies": {"jest": "1"}});
    let sandbox = project(&[("package.json", &manifest.to_string()), ("coverage/plans.js", "")]);
    sandbox.commit();
    config_of(&sandbox);
    assert!(!sandbox.read(".gitignore").contains("coverage"));
}

#[test]
fn broken_package_json_is_named_and_nothing_is_written() {
    let sandbox = project(&[("package.json", "{\"scripts\": {,}}")]);
    sandbox.harness(&["init"]).exits(2).says("package.json").says("line 1");
    assert_eq!(sandbox.git(&["status", "--porcelain"]), "?? package.json");
}

#[test]
fn tests_without_a_script_are_run_by_their_runner() {
    let vitest = json!({"devDependencies": {"vitest": "4"}}).to_string();
    for (files, command) in [
        (
            &[("package.json", vitest.as_str()), ("src/a.spec.tsx", "")][..],
            "npx --no-install vitest run",
        ),
        (&[("package.json", "{}"), ("bun.lock", ""), ("a.test.ts", "")], "bun test"),
        (&[("package.json", "{}"), ("a.test.mjs", "import 'node:test'")], "node --test"),
    ] {
        assert_eq!(gates(files), [format!("test: {command}")]);
    }
}

#[test]
fn fresh_projects_verify_with_no_editing() {
    let node = project(&[
        ("package.json", &with_test_script("node --test --watch")),
        ("a.test.js", "require('node:test')('adds', () => {});"),
    ]);
    let cargo = project(&[]);
    cargo.sh("cargo init -q --lib --name fresh");
    for sandbox in [node, cargo] {
        sandbox.harness(&["init"]).exits(0);
        assert_eq!(check(&sandbox.json(&["verify"], 0), "test")["tests"]["passed"], 1);
        sandbox.commit();
        sandbox.harness(&["task-done", "first"]).exits(0);
    }
}

#[test]
fn page_is_checked_only_where_there_is_a_browser() {
    let files = [("index.html", "<h1>Orders</h1><p>None yet.</p>")];
    let sandbox = project(&files);
    sandbox.harness(&["init"]).exits(0);
    assert_eq!(check(&sandbox.json(&["verify"], 0), "home")["status"], "pass");
    let mut bare = project(&files);
    bare.set_env("HARNESS_BROWSER", bare.outside("absent"));
    bare.harness(&["init"]).exits(2).says("no Chrome or Chromium");
}
