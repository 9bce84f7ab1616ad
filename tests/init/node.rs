//! Scripts of a `package.json` that would pass without checking the source, or would rewrite it.

use serde_json::{Value, json};

use super::{config_of, gates, passed_after_init, project};

const EXPORT: &str = "export PATH=\"$PWD/node_modules/.bin:$PATH\" && ";

#[test]
fn tests_need_the_build_only_where_they_use_its_ignored_output() {
    let lib = json!({"name": "shop", "exports": {".": {"require": "./lib/index.js"}}});
    let scripted = |build: &str, test: &str| json!({"scripts": {"build": build, "test": test}});
    let workspace = json!({"workspaces": ["packages/*"]});
    for (needs, mut manifest, test) in [
        (true, json!({}), "require('../dist/m')"),
        (true, json!({}), "fork(path.join(__dirname, '..', 'dist', 'cli.js'))"),
        (true, json!({}), "import '../bin/cli.js'"),
        (true, json!({"main": "dist/m.js"}), "require('..')"),
        (true, lib.clone(), "import shop from 'shop'"),
        (true, workspace.clone(), "import '@shop/core'"),
        (true, scripted("tsc --outDir made", "mocha"), "require('../made/m')"),
        (true, scripted("tsc", "node --test dist/"), ""),
        (false, lib, "import '../src/m.js'; it('build', () => {})"),
        (false, json!({"main": "src/m.js"}), "require('..')"),
        (false, workspace, "import 'other/dist/m'"),
        (false, json!({}), "require('../out/kept'); read('../tmp/log')"),
    ] {
        if manifest["scripts"].is_null() {
            manifest["scripts"] = scripted("tsc", "mocha")["scripts"].take();
        }
        let config = config_of(&project(&[
            ("package.json", &manifest.to_string()),
            ("packages/core/package.json", r#"{"name": "@shop/core", "main": "dist/index.js"}"#),
            (".gitignore", "lib/\nmade\ntmp\n"),
            ("bin/cli.js", "require('../dist/cli')"),
            ("src/m.js", ""),
            ("out/kept.js", ""),
            ("test/a.js", test),
        ]));
        assert_eq!(config["gate"][1].get("needs").is_some(), needs, "{manifest} {test}");
    }
}

#[test]
fn test_gate_alone_does_not_pass_on_an_old_build() {
    let scripts = json!({"build": "mkdir -p dist && cp src.js dist/m.js", "test": "node --test"});
    let sandbox = project(&[
        ("package.json", &json!({"scripts": scripts}).to_string()),
        ("src.js", "module.exports = 2"),
        (
            "m.test.js",
            "require('node:test')('two', () => require('assert').equal(require('./dist/m'), 2))",
        ),
    ]);
    config_of(&sandbox);
    sandbox.harness(&["verify", "--once"]).says("1 passed");
    sandbox.write("src.js", "module.exports = 3");
    assert_eq!(sandbox.json(&["verify", "--only", "test"], 1)["verdict"], "failed");
}

#[test]
fn init_and_doctor_warn_of_a_tsc_that_checks_no_file() {
    let solution =
        "{ // Vite writes this.\n\"files\": [], \"references\": [{\"path\": \"./app.json\"}], }";
    let inheriting = solution.replace("\"files\"", "\"extends\": \"./app\", \"files\"");
    for (warns, script, tsconfig) in [
        (true, "tsc --noEmit", solution),
        (true, "eslint . && npx vue-tsc -p .", solution),
        (true, "npm run inner", solution),
        (false, "tsc -b --noEmit", solution),
        (false, "tsc --noEmit -p app.json", solution),
        (false, "tsc && tsc -p app.json", solution),
        (false, "npm run typecheck", solution),
        (false, "tsc --noEmit", &inheriting),
        (false, "tsc --noEmit", r#"{"references": [{"path": "./app.json"}]}"#),
        (false, "tsc --noEmit", "{ broken"),
    ] {
        let manifest = json!({"scripts": {"typecheck": script, "inner": "tsc"}}).to_string();
        let app = ("app.json", r#"{"include": ["src"]}"#);
        let mut sandbox = project(&[("package.json", &manifest), ("tsconfig.json", tsconfig), app]);
        sandbox.set_env("HARNESS_BROWSER", sandbox.outside("absent"));
        for command in ["init", "doctor"] {
            let reply: Value = sandbox.json(&[command], 0);
            assert_eq!(reply.to_string().contains("checks no file"), warns, "{script}: {reply}");
        }
    }
}

#[test]
fn no_gate_runs_a_linter_that_rewrites_files() {
    for (scripts, expected) in [
        (json!({"lint": "biome lint --write --unsafe"}), "biome lint"),
        (
            json!({"lint": "eslint --fix 'a b' && prettier -w ."}),
            "eslint 'a b' && prettier --check .",
        ),
        (json!({"lint": "npx oxfmt ."}), "npx oxfmt --check ."),
        (json!({"lint": "dprint fmt"}), "dprint check"),
        (json!({"lint": "vue-cli-service lint"}), "vue-cli-service lint --no-fix"),
        (json!({"lint": "xo --fix", "lint:ci": "xo"}), "npm run lint:ci"),
        (json!({"lint": "npm run js -- --fix", "js": "eslint ."}), "eslint ."),
        (
            json!({"lint": "run-s lint:*", "lint:a": "xo --fix", "lint:b": "tsc"}),
            "xo && npm run lint:b",
        ),
        (
            json!({"test": "jest", "pretest": "yarn tidy", "tidy": "standard --fix"}),
            "standard && jest",
        ),
        (json!({"test": "jest -u", "posttest": "npm audit"}), "jest"),
        (json!({"test": "npm test && xo --fix && ava"}), "false && xo && ava"),
        (json!({"build": "node gen && prettier --write out"}), "npm run build"),
        (json!({"lint": "eslint . --fix-dry-run"}), "npm run lint"),
    ] {
        let found = gates(&[("package.json", &json!({"scripts": scripts}).to_string())]).remove(0);
        assert_eq!(found.replace(EXPORT, "").split_once(": ").unwrap().1, expected, "{scripts}");
    }
}

#[test]
fn linter_that_rewrites_is_found_in_a_workspace_s_members() {
    let member = ("packages/a/package.json", r#"{"scripts": {"lint": "eslint --fix ."}}"#);
    for scripts in [json!({}), json!({"lint": "turbo run lint"}), json!({"lint": "pnpm -r lint"})] {
        let top = json!({"workspaces": ["packages/*"], "scripts": scripts}).to_string();
        let expected = format!("lint: {EXPORT}(cd packages/a && {EXPORT}eslint .)");
        assert_eq!(gates(&[("package.json", &top), member]), [expected]);
    }
}

#[test]
fn spelled_out_script_runs_and_leaves_the_source_alone() {
    let scripts = json!({"pretest": "tidy --fix && echo {} > gen.json", "test": "node --test"});
    let sandbox = project(&[
        ("package.json", &json!({"scripts": scripts}).to_string()),
        ("node_modules/.bin/tidy", "#!/bin/sh\n[ $# = 0 ] || echo >> a.test.js\n"),
        ("a.test.js", "require('node:test')('adds', () => {});"),
        ("gen.json", "{}\n"),
    ]);
    sandbox.sh("chmod +x node_modules/.bin/tidy");
    assert_eq!(passed_after_init(&sandbox), 1);
}

#[test]
fn script_of_another_name_runs_the_tests_and_the_rest_are_named() {
    let scripts =
        json!({"test": "xo", "test:e2e": "cypress", "test:node": "ava", "test:watch": "ava -w"});
    let sandbox = project(&[
        ("package.json", &json!({"scripts": scripts}).to_string()),
        (".gitlab-ci.yml", "unit:\n  script: npm run test:node\n"),
        ("test.js", ""),
    ]);
    let said = sandbox.harness(&["init"]).exits(0).says("gate test (npm run test:node)");
    said.says("also seen in package.json: `test:e2e`\n");
}

#[test]
fn loop_over_members_without_a_test_script_is_no_test_gate() {
    let top = json!({"workspaces": ["packages/*"], "scripts": {"test": "turbo run test"}});
    let member = ("packages/a/package.json", "{}");
    let test = ("packages/a/a.test.js", "require('node:test')");
    assert_eq!(gates(&[("package.json", &top.to_string()), member, test]), ["test: node --test"]);
}
