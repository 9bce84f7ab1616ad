use super::*;

const SECRET: &str = "s3cr3t-Value/9f8e7d6c5b4a";
/// Parts that every spelling of the secret has.
const PARTS: [&str; 2] = ["s3cr3t", "9f8e7d6c5b4a"];

#[track_caller]
fn assert_nothing_leaks(run: &str, settings: &str) {
    let mut sandbox = gate(run, settings);
    sandbox.set_env("DEPLOY_TOKEN", SECRET);
    let reports = ["junit", "html", "markdown"]
        .map(|kind| format!("--{kind}={}", sandbox.outside(&format!("report.{kind}")).display()));
    let mut arguments = vec!["verify", "--verbose"];
    arguments.extend(reports.iter().map(String::as_str));
    let shown =
        [sandbox.harness(&arguments).exits(1), sandbox.harness(&["verify", "--json"]).exits(1)];
    let stored = sandbox.sh("find .harness $OUTSIDE/report.* -type f -exec cat {} +");
    assert!(stored.contains("[masked]"));
    for text in shown.iter().map(ToString::to_string).chain([stored]) {
        assert!(!PARTS.iter().any(|part| text.contains(part)), "{text}");
    }
}

#[test]
fn a_printed_secret_is_masked_in_any_form() {
    assert_nothing_leaks(
        "echo $DEPLOY_TOKEN; echo https://ci:${DEPLOY_TOKEN/\\//%2F}@example.com; \
         printf ${DEPLOY_TOKEN:0:9}; sleep 0.2; echo ${DEPLOY_TOKEN:9}; exit 1",
        "",
    );
}

#[test]
fn a_secret_in_a_tests_name_is_masked() {
    assert_nothing_leaks("echo 1..1; echo not ok 1 logs in with $DEPLOY_TOKEN", "");
}

#[test]
fn a_secret_in_a_report_is_masked() {
    assert_nothing_leaks(
        "echo \"<testcase name='$DEPLOY_TOKEN'><failure>got $DEPLOY_TOKEN</failure></testcase>\" > $OUTSIDE/a.xml",
        "junit = '../a.xml'",
    );
}

#[test]
fn a_secret_in_the_gates_own_variables_is_masked() {
    let sandbox = gate("echo $API_KEY", &format!("env = {{ API_KEY = '{SECRET}' }}"));
    assert_eq!(log(&sandbox, &passes(&sandbox)), "[masked]\n");
}

#[test]
fn a_secret_in_the_command_itself_is_masked() {
    assert_nothing_leaks("f() { echo got $2; exit 1; }; f --api-token s3cr3t-Literal", "");
}
