//! `env_file`, and the secrets in `.env` files.

use super::{gate, server};
use crate::common::{Sandbox, artifact, check, repository_path};

const SECRET: &str = "Fake-Pw-7731x";

fn project(top: &str, run: &str, more: &str) -> Sandbox {
    let project =
        Sandbox::with_config(&format!("stable_passes = 1\n{top}\n{}", gate("unit", run, more)));
    project.write(".gitignore", ".env\n.env.local\n");
    project
}

fn log(project: &Sandbox) -> String {
    project.read(artifact(check(&project.json(&["verify"], 0), "unit"), "log").unwrap())
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let plain = std::fs::read_to_string(repository_path("fixtures/env/shop.txt")).unwrap();
    let windows = format!("\u{feff}{}", plain.replace('\n', "\r\n"));
    let utf16 = Vec::from_iter(windows.encode_utf16().flat_map(u16::to_le_bytes));
    let print =
        r#"echo "$SHOP_NAME|$SHOP_URL|$SHOP_PASSWORD|${#SHOP_PASSWORD}|$GREETING|${EMPTY-unset}""#;
    let project = project("env_file = '.env'", print, "");
    for saved in [plain.as_bytes(), windows.as_bytes(), &utf16] {
        project.write(".env", saved);
        assert_eq!(
            log(&project),
            "Ada's shop|http://localhost:8000/#top|[masked]|14|订单\ncafé|\n"
        );
    }
}

#[test]
fn env_wins_over_the_environment_and_that_over_the_last_file() {
    let run = "echo $A $B $C $D $E $CI ${HARNESS_SIGNING_KEY-none}";
    let mut project = project("env_file = ['.env', '.env.local']", run, "env = { D = 'env' }");
    project
        .write(".env", "A=first\nB=first\nC=first\nD=first\nE=$C\nCI=false\nHARNESS_SIGNING_KEY=x");
    project.write(".env.local", "B=last\nC=last\n");
    for (name, value) in [("A", ""), ("C", "real"), ("D", "real")] {
        project.set_env(name, value);
    }
    assert_eq!(log(&project), "first last real env real true none\n");
}

#[test]
fn servers_and_requests_get_the_variables_and_a_server_keeps_its_port() {
    let web = server("web", "cd $SITE; python3 -m http.server --bind 127.0.0.1 $PORT", "");
    let request = "[[request]]\nname = 'file'\npath = '/${FILE}'\nexpect_text = 'one'";
    let project = project(
        &format!("env_file = '.env'\n{web}{request}"),
        "test $API = $HARNESS_WEB_URL/api",
        "needs = 'web'",
    );
    project.write(".env", "SITE=src\nFILE=app.txt\nPORT=1\nAPI=${HARNESS_WEB_URL}/api");
    project.json(&["verify"], 0);
}

#[test]
fn a_missing_or_bad_file_is_named_without_its_values_and_status_still_works() {
    let project = project("env_file = '.env'", "true", "");
    project.harness(&["verify"]).exits(2).says("the `env_file` .env does not exist");
    project.harness(&["doctor"]).exits(3).says(".env does not exist");
    assert_eq!(project.verdict(), "missing");
    project.write(".env", format!("A=1\nPASSWORD=\"{SECRET}\n"));
    let refused =
        project.harness(&["verify"]).exits(2).says(".env, line 2: its quote is never closed");
    assert!(!refused.to_string().contains(SECRET));
    project.write(".env", format!("A={}", "x".repeat(1 << 20)));
    project.harness(&["verify"]).exits(2).says("limit");
}

#[test]
fn secrets_are_masked_without_the_key_and_placeholders_are_not() {
    let project = project("", "cat .env .env.example apps/api/.env.local", "");
    project.write(".env", format!("not a variable\nDB_PASSWORD={SECRET}\nHOST=shop.internal\n"));
    project.write(".env.example", "API_KEY=your-key-here\n");
    project.write("apps/api/.env.local", format!("export API_TOKEN='{SECRET}-api' # mine\n"));
    let expected = "not a variable\nDB_PASSWORD=[masked]\nHOST=shop.internal\nAPI_KEY=your-key-here\n\
                    export API_TOKEN='[masked]' # mine\n";
    assert_eq!(log(&project), expected);
}

#[test]
fn no_stored_declaration_depends_on_an_env_file() {
    let project = project("", "echo testing-db", "");
    project.write(".env", "DB_PASSWORD=testing-db");
    project.commit();
    assert_eq!(log(&project), "[masked]\n");
    assert_eq!(check(&project.json(&["status"], 0), "unit")["subject"], "echo testing-db");
}

#[test]
fn scratch_copies_keep_the_file_and_dropping_the_key_is_a_finding() {
    let run = "grep -q MODE .env; test $MODE = test; sh src/app.sh; printf '1..1\\nok 1 - a\\n'";
    let project = project("env_file = '.env'", run, "");
    project.write(".env", "MODE=test");
    project.sh("echo true >src/app.sh; git add -A; git commit -qm base; git checkout -qb task; echo : >>src/app.sh");
    project.commit();
    let review = &project.json(&["prove"], 0)["review"];
    assert_eq!(
        [&review["experiments"][0]["kind"], &review["experiments"][0]["result"]],
        ["clean", "passes"]
    );
    project.sh("sed -i.old /env_file/d harness.toml");
    assert!(project.json(&["status"], 1)["findings"][0]["id"].to_string().contains("env_file"));
}
