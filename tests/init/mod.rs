mod compiled;
mod declared;
mod node;
mod python;
mod ruby;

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
    let line =
        |gate: &toml::Value| format!("{}: {}", gate["name"].as_str().unwrap(), command_of(gate));
    config["gate"].as_array().unwrap().iter().map(line).collect()
}

fn command_of(gate: &toml::Value) -> String {
    let entries = gate["run"].as_array().map_or(std::slice::from_ref(&gate["run"]), Vec::as_slice);
    entries.iter().map(|entry| entry.as_str().unwrap()).collect::<Vec<_>>().join("; ")
}

/// Runs `init` and `verify`, and gives the number of tests that passed.
#[track_caller]
fn passed_after_init(sandbox: &Sandbox) -> u64 {
    sandbox.harness(&["init"]).exits(0);
    sandbox.commit();
    let reply = sandbox.json(&["verify"], 0);
    assert_eq!(sandbox.git(&["status", "--porcelain"]), "", "the run left files behind");
    check(&reply, "test")["tests"]["passed"].as_u64().unwrap_or_else(|| panic!("{reply}"))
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

#[test]
fn coverage_is_suggested_where_its_tool_is_at_hand_and_works_as_told() {
    let tip = |files: &[(&str, &str)]| {
        let sandbox = project(files);
        config_of(&sandbox);
        let config = sandbox.read("harness.toml");
        (config.lines().find(|line| line.starts_with("# coverage")).map(String::from), sandbox)
    };
    let test = ("test_a.py", "def test_a():\n    pass\n");
    assert_eq!(tip(&[test]).0, None);
    assert!(tip(&[test, ("requirements.txt", "pytest-cov")]).0.is_some());
    let (line, sandbox) = tip(&[
        ("go.mod", "module a\ngo 1.19\n"),
        ("a.go", "package a\nfunc A() int { return 1 }\n"),
        ("a_test.go", "package a\nimport \"testing\"\nfunc TestA(t *testing.T) { A() }\n"),
    ]);
    let line = line.unwrap();
    let flags = format!("-count=1{}", line.rsplit(':').next().unwrap());
    let config = sandbox.read("harness.toml").replace(&line, &line[2..]);
    sandbox.write("harness.toml", config.replace("-count=1", &flags));
    let reply = sandbox.json(&["verify"], 0);
    assert!(crate::common::artifact(check(&reply, "test"), "coverage").is_some(), "{reply}");
}

#[test]
fn tests_that_no_known_command_runs_keep_verify_from_passing() {
    let scripts = json!({"scripts": {"build": "node -e 0", "test": "eslint . && tsc"}}).to_string();
    for files in [
        [("package.json", scripts.as_str()), ("test/a.js", "")],
        [("Makefile", "all:\n\t@true\n"), ("tests/a.c", "")],
    ] {
        let sandbox = project(&files);
        sandbox.harness(&["init"]).exits(0).says(files[1].0).says("no known command runs them");
        sandbox.harness(&["verify"]).exits(1).says("Put the command that runs the tests here");
    }
}

#[test]
fn tests_in_a_folder_are_run_or_named() {
    let script = with_test_script("jest");
    let web = [("web/package.json", script.as_str()), ("web/a.test.js", "")];
    let linted = ("package.json", r#"{"scripts": {"lint": "eslint ."}}"#);
    assert_eq!(gates(&[linted, web[0], web[1]]), ["lint: npm run lint", "web-test: npm test"]);
    let tested = project(&[("test_a.py", ""), web[0], web[1]]);
    tested.harness(&["init"]).exits(0).says("not run: the tests in web/");
}

#[test]
fn linter_that_fails_already_is_written_as_a_comment() {
    for (recipe, is_on) in [("true", true), ("false", false)] {
        let makefile = format!("lint:\n\t{recipe}\ntest:\n\t./run\n");
        let sandbox = project(&[("Makefile", &makefile)]);
        let notes = sandbox.json(&["init"], 0)["notes"].to_string();
        assert_eq!(notes.contains("it fails here already"), !is_on, "{notes}");
        assert_eq!(sandbox.read("harness.toml").contains("\nrun = \"make lint\""), is_on);
    }
}

#[test]
fn ci_templates_prepare_each_stack() {
    let cmake = "project(a NONE)\nenable_testing()\n";
    for (files, image, setup) in [
        (&[("CMakeLists.txt", cmake)][..], "gcc:latest", "install -y cmake"),
        (&[("meson.build", "project('a')")], "gcc:latest", "install -y meson"),
        (&[("Gemfile", ""), ("Rakefile", "task :test")], "ruby:latest", "bundle install"),
        (&[("manage.py", ""), ("requirements.txt", "")], "python:3", "-r requirements.txt"),
    ] {
        let sandbox = project(files);
        sandbox.write("harness.toml", "[[gate]]\nname = 'test'\nrun = 'true'\n");
        sandbox.harness(&["install", "gitlab"]).exits(0);
        sandbox.harness(&["install", "github"]).exits(0);
        let gitlab = sandbox.read(".gitlab-ci.yml");
        let github = sandbox.read(".github/workflows/harness.yml");
        assert!(gitlab.contains(image) && gitlab.contains(setup), "{gitlab}");
        assert!(github.contains(setup), "{github}");
        assert_eq!(github.contains("ruby/setup-ruby"), image == "ruby:latest");
    }
}
