//! What gates are given and print, and all that is made of their runs.

use serde_json::json;

use super::{Planted, REPORTS};
use crate::{common::Sandbox, proof::support::*};

const ENV_FILE: &str = "API_TOKEN=@env-file@\n";
/// Any 32 bytes are an Ed25519 key, so the planted secret can be most of one.
const SIGNING_KEY: &str = "-----BEGIN PRIVATE KEY-----
MC4CAQAwBQYDK2VwBCIEIA@signing-key@AAAAAAAAAA
-----END PRIVATE KEY-----";

#[test]
fn nothing_that_a_gate_is_given_or_prints_is_kept() {
    let mut project = Planted::new(Sandbox::with_gate("true"));
    project.set_env("DEPLOY_TOKEN", "@environment@");
    project.set_env("DATABASE_URL", "postgres://app:@url-variable@@db/app");
    project.set_env("CUT_TOKEN", "@shortened@");
    project.set_env("HARNESS_SIGNING_KEY", SIGNING_KEY);
    project.write("../key.pem", SIGNING_KEY);
    project.write(".gitignore", ".env\nvars\nreports\n");
    project.write(".env", "DB_PASSWORD=@dotenv@\n");
    project.write("vars", ENV_FILE);
    project.write(
        "harness.toml",
        r#"env_file = "vars"
        [[gate]]
        name = "console"
        run = "bash console.sh --api-key @argument@"
        env = { SIGNING_SECRET = "@gate-env@" }
        [[gate]]
        name = "reported"
        run = "bash reported.sh"
        junit = "reports/junit.xml"
        coverage = "reports/lcov.info"
        [[gate]]
        name = "flaky"
        run = 'test -e ../once || { touch ../once; exit 1; }'"#,
    );
    project.write(
        "console.sh",
        r#". ./.env; echo 1..2; echo "ok 1 - takes $API_TOKEN"; echo "not ok 2 - takes $DB_PASSWORD"
        echo "Error: $DEPLOY_TOKEN $DATABASE_URL $SIGNING_SECRET $2" >&2
        echo "assert '${CUT_TOKEN:0:13}...${CUT_TOKEN: -13}' == ''"; echo "$CUT_TOKEN" | fold -w 19
        printf %s "$DEPLOY_TOKEN" | base64; sed -n 2p ../key.pem; cat ../key.pem; echo
        echo ghp_@token-shape@ https://me:@url-password@@example.com "/a?token=@printed-query@""#,
    );
    project.write(
        "reported.sh",
        r#"mkdir -p reports; . ./.env
        echo "<testsuite name='$API_TOKEN'><testcase classname='$DB_PASSWORD' name='$DEPLOY_TOKEN'>
          <failure message='$API_TOKEN'>got ghp_@junit@</failure></testcase></testsuite>" >reports/junit.xml
        printf "TN:$API_TOKEN\nSF:/ghp_@coverage@/a.py\nDA:1,1\nend_of_record\n" >reports/lcov.info"#,
    );
    project.sandbox.commit();
    project.run(&format!("verify --verbose {REPORTS}"), 1).says("not ok 2 - takes [masked]");
    project.run("excuse flaky --reason 'lacked @dotenv@'", 0);
    project.run("probe run -- echo @dotenv@ --token @probe-argument@", 0).says("[masked] --token");
    project.run("verify --only @dotenv@", 2);
    let message =
        "All tests (@dotenv@) pass. All tests (ghp_@message@) pass. All tests (@gate-env@) pass.";
    project.run_with_stdin("check-claim --json", message, 1).says("([masked]) pass");
    let payload = |event| {
        let cwd = &project.sandbox.root;
        json!({"hook_event_name": event, "session_id": "a", "cwd": cwd, "prompt": "Use @prompt@", "last_assistant_message": message})
    };
    project.run_with_stdin("hook start", &payload("UserPromptSubmit").to_string(), 0);
    project.run_with_stdin("hook stop", &payload("Stop").to_string(), 0).says("([masked]) pass");
    project.show_everything();
    project.run("doctor", 0);
    project.assert_nothing_leaked(&[]);
}

#[test]
fn nothing_that_an_experiment_a_quarantine_or_a_waiver_meets_is_kept() {
    let red = "import os, pytest\n\n\n@pytest.mark.parametrize('key', [os.environ['API_TOKEN']])\n\
               def test_red(key):\n    assert key == ''\n";
    let config = format!("env_file = 'keys.local.env'\n[proof]\n{}", gate("unit", "pytest -v"));
    let files = [("shop.py", SHOP), ("test_shop.py", SHOP_TESTS), ("test_pay.py", red)];
    let project = Planted::new(on_branch(&config, &files));
    project.write("keys.local.env", ENV_FILE);
    story(&project.sandbox, BUG);
    let edited = SHOP_TESTS.replace("== 0", "== 5, 'ghp_@edited-test@'");
    project.write("test_shop.py", &edited);
    project.write("new.test.js", "it('signs in with ghp_@declared-test@', () => {});\n");
    project.run("quarantine unit test_pay.py::test_red[@env-file@] --reason 'ghp_@quarantine@'", 0);
    project.sandbox.commit();
    project.run(&format!("prove --verbose {REPORTS}"), 1).says("old-tests-fail:unit");
    let waiver = "--waive old-tests-fail:unit --reason 'needs @env-file@'";
    project.run(&format!("task-done 'rotate ghp_@task@' {waiver}"), 0).says("rotate [masked]");
    project.show_everything();
    project.sandbox.sh("cp harness.toml ../out");
    project.assert_nothing_leaked(&[]);
}
