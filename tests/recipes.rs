//! The configs of `docs/recipes.md`, read from that page and run.

use std::fs;

use crate::common::{Sandbox, check, repository_path};

pub fn recipe(heading: &str) -> String {
    block(heading, "toml")
}

/// Gives the first block in this language under this heading.
fn block(heading: &str, language: &str) -> String {
    let page = fs::read_to_string(repository_path("docs/recipes.md")).unwrap();
    let mut sections = page.split("\n## ");
    let section = sections.find(|section| section.lines().next() == Some(heading));
    let fence = format!("```{language}\n");
    let block = section.and_then(|section| section.split_once(&fence)?.1.split_once("```"));
    block.unwrap_or_else(|| panic!("no {language} under \"{heading}\"")).0.to_owned()
}

/// Runs the recipe's script on a branch of a main that has this test.
fn follow(heading: &str, test: &str) -> String {
    let project = Sandbox::with_config(&recipe(heading));
    project.write(".gitignore", "__pycache__\n");
    project.write(
        "test_pay.py",
        format!("import os\ndef test_pays(): pass\ndef test_rounding():\n{test}"),
    );
    project.commit();
    project.sh(r#"git checkout -qb task; echo two >>src/app.txt; mkdir "$OUTSIDE/runs""#);
    project.sh(&format!("harness() {{ \"$HARNESS\" \"$@\"; }}\n{}", block(heading, "sh")))
}

#[test]
fn a_red_main() {
    let printed = follow("A red main", "    assert False\n");
    assert!(
        printed.contains("1 passed, 1 failed") && printed.contains("done: TASK-1"),
        "{printed}"
    );
}

#[test]
fn a_flaky_test() {
    let one_in_four = "    runs = os.environ['OUTSIDE'] + '/runs/'\n    count = len(os.listdir(runs))\n    os.mkdir(runs + str(count))\n    assert count % 4 != 2\n";
    let printed = follow("A flaky test", one_in_four);
    assert!(printed.contains("is flaky at base") && printed.contains("stable 2/2"), "{printed}");
}

/// It fails in a database that has no schema, and in one that an earlier run has written to.
const DATABASE_TEST: &str = r#"set -e
psql "$DATABASE_URL" -v ON_ERROR_STOP=1 -c 'insert into orders values (1)'
test "$(redis-cli -u "$REDIS_URL" incr visits)" = 1
psql "$DATABASE_URL" -Atc 'show data_directory' >>"$OUTSIDE/folders"
printf '1..1\nok 1 - stores an order\n'
"#;

pub fn database_project() -> Sandbox {
    let mut project = Sandbox::with_config(&recipe("A database"));
    project.write("schema.sql", "create table orders (id int primary key);\n");
    project.write("test.sh", DATABASE_TEST);
    let path = project
        .sh(r#"printf %s "$PATH" /usr/lib/postgresql/*/bin | sed 's|/usr/lib/postgresql|:&|g'"#);
    project.set_env("PATH", path);
    project.commit();
    project
}

#[test]
fn a_database() {
    let project = database_project();
    let reply = project.json(&["verify", "--only", "integration"], 0);
    assert_eq!(check(&reply, "integration")["streak"], 2);
    let folders = project.read(project.outside("folders"));
    assert_eq!(folders.lines().count(), 2);
    assert!(folders.lines().all(|folder| !project.path(folder).exists()), "{folders}");
}

#[test]
fn a_login() {
    let project = Sandbox::with_config(&recipe("A login"));
    project.copy_fixture("recipes/login");
    project.write(".gitignore", ".env\n");
    project.write(".env", "SHOP_PASSWORD=Fake-Pw-7731x\n");
    project.json(&["verify"], 0);
    assert_eq!(project.sh("grep -rlE 'Fake-Pw|fake-session' .harness || true"), "");
}

#[test]
fn a_monorepo() {
    let project = Sandbox::with_config(&recipe("A monorepo"));
    project.write("package.json", r#"{"workspaces": ["packages/*"]}"#);
    for package in ["api", "web", "shared"] {
        let test = format!("echo {package} >>$OUTSIDE/ran; printf '1..1\\nok 1 - works\\n'");
        let manifest = serde_json::json!({"name": package, "scripts": {"test": test}});
        project.write(format!("packages/{package}/package.json"), manifest.to_string());
    }
    let ran_after = |edit: &str| {
        project.sh(&format!("{edit}; : >$OUTSIDE/ran"));
        project.json(&["verify", "--if-stale", "--jobs", "2"], 0);
        project.sh("sort -u $OUTSIDE/ran | xargs")
    };
    assert_eq!(ran_after(":"), "api web\n");
    assert_eq!(ran_after("echo 1 >packages/api/index.js"), "api\n");
    assert_eq!(ran_after("echo \"timeout = '5m'\" >>harness.toml"), "web\n");
}
