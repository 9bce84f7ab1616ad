mod review;

use serde_json::Value;

use crate::common::{Sandbox, check};

const ALL: [&str; 6] = ["--junit", "out/j.xml", "--html", "r.html", "--markdown", "r.md"];
const TEST_NAME: &str = "</li><img src=x onerror=alert(1)> & ]]> `a|b` @someone 100%";
const LOG_LINE: &str = "</pre><script>throw new Error('ran')</script> ```";

/// A gate that passes, and one whose test name and log are full of markup.
fn failing() -> Sandbox {
    let sandbox = Sandbox::with_config(
        "[[gate]]\nname = 'lint'\nrun = 'true'\nstable_passes = 1\n\
         [[gate]]\nname = '<b>unit</b>, a|b'\nrun = 'cat log; cp results junit.xml; exit 1'\njunit = 'junit.xml'",
    );
    let name = quick_xml::escape::escape(TEST_NAME);
    sandbox.write(
        "results",
        format!("<testsuite><testcase name=\"{name}\"><failure/></testcase></testsuite>"),
    );
    sandbox.write("log", format!("error: {LOG_LINE}\n::error::forged\n\x1b[31mred\x00\n"));
    sandbox
}

#[test]
fn reports_in_the_work_tree_leave_the_evidence_valid() {
    let sandbox = Sandbox::with_gate("true");
    sandbox.write("r.html", "<title>stale · harness report</title> left by another checkout");
    for command in ["verify", "status", "verify"] {
        sandbox.harness(&[&[command], &ALL[..]].concat()).exits(0);
        let status = sandbox.json(&["status"], 0);
        assert_eq!(status["dirty"], false);
    }
    assert!(sandbox.read("r.md").contains("harness: stable"));
    sandbox.commit();
    sandbox.harness(&["task-done", "T-1"]).exits(0);
}

#[test]
fn nothing_hides_behind_a_report() {
    let sandbox = Sandbox::with_gate("true");
    sandbox.harness(&["verify", "--html", "src/new.js"]).exits(0);
    sandbox.write("src/new.js", "real code");
    assert_eq!(sandbox.json(&["status"], 1)["changed"][0], "src/new.js");

    // The commit still holds the file whose place the report took.
    sandbox.commit();
    sandbox.sh("rm src/new.js");
    sandbox.harness(&["status", "--html", "src/new.js"]);
    sandbox.harness(&["verify"]).exits(0);
    assert_eq!(sandbox.json(&["task-done", "T-1"], 1)["error"]["code"], "uncommitted");
}

#[test]
fn junit_is_read_back_with_a_case_for_each_check() {
    let sandbox = failing();
    sandbox.harness(&["verify", "--junit", "../j.xml"]).exits(1);
    // GitLab shows a failure's body, and not its `message`.
    assert!(sandbox.read("../j.xml").contains(">exited 1 with 1 failing test\n"));
    let reader =
        Sandbox::with_config("[[gate]]\nname = 'read'\nrun = 'cp given j.xml'\njunit = 'j.xml'");
    reader.write("given", sandbox.read("../j.xml"));
    let reply = reader.json(&["verify"], 1);
    let read = check(&reply, "read");
    assert_eq!([&read["tests"]["passed"], &read["tests"]["failed"]], [1, 1]);
    assert!(read["failed_tests"][0].as_str().unwrap().contains("<b>unit</b>, a|b"));
}

#[test]
fn junit_is_never_green_unless_the_command_is() {
    let sandbox = Sandbox::with_gate("test -d src");
    sandbox.harness(&["status", "--junit", "-"]).exits(1).says("<failure");
    sandbox.harness(&["verify", "--once", "--junit", "-"]).says("<failure");
    assert!(!sandbox.harness(&["verify", "--junit", "-"]).exits(0).stdout.contains("<failure"));
    sandbox.write("harness.toml", "[[gate]]\nname = 'unit'\nrun = 'true'");
    sandbox.harness(&["verify", "--base", "HEAD", "--junit", "-"]).exits(1).says("<failure");
}

#[test]
fn markdown_keeps_markup_in_code() {
    let report = failing().harness(&["verify", "--markdown", "-"]).exits(1).stdout;
    assert!(report.starts_with("## ❌ harness: failed"), "{report}");
    assert!(report.contains("| `<b>unit</b>, a\\|b`<br>"), "{report}");
    assert!(report.contains(&format!("- `` {TEST_NAME} ``")), "{report}");
    assert!(report.contains("\n````text\n") && report.contains(LOG_LINE), "{report}");
}

#[test]
fn html_shows_markup_as_text_in_a_real_browser() {
    let sandbox = failing();
    sandbox.harness(&["verify", "--html", "../report.html"]).exits(1);
    let texts = Value::from(["1 of 2 checks failed", "<b>unit</b>, a|b", TEST_NAME, LOG_LINE]);
    let viewer = Sandbox::with_config(&format!(
        "stable_passes = 1\n[[server]]\nname = 'files'\nstatic = '.'\n[[page]]\nname = 'report'\npath = '/'\n\
         viewports = ['1280x800', '375x700']\nexpect_text = {texts}\nexpect_selector = ['.round.pass', '.round.fail']"
    ));
    viewer.write("index.html", sandbox.read("../report.html"));
    viewer.harness(&["verify", "--html", "../own.html"]).exits(0);
    assert_eq!(viewer.read("../own.html").matches("src=\"data:image/png;base64,iVBOR").count(), 2);

    // A bundle carries its pictures to a machine that has no evidence folder.
    viewer.commit();
    viewer.sh(
        "\"$HARNESS\" bundle export ../b; \"$HARNESS\" key show --pem > ../key; rm -r .harness",
    );
    let report =
        viewer.harness(&["bundle", "verify", "../b", "--key", "../key", "--html", "-"]).exits(0);
    assert_eq!(report.stdout.matches("data:image/png").count(), 2);
}

#[test]
fn github_actions_get_a_summary_and_annotations_and_no_forged_command() {
    let mut sandbox = failing();
    sandbox.set_env("GITHUB_ACTIONS", "true");
    sandbox.set_env("GITHUB_STEP_SUMMARY", sandbox.outside("summary"));
    sandbox.write("../summary", "earlier");
    sandbox.json(&["status"], 1);
    let outcome = sandbox.harness(&["verify", "--verbose"]).exits(1);
    let lines = outcome.stdout.lines().chain(outcome.stderr.lines());
    let commands: Vec<&str> = lines.filter(|line| line.trim_start().starts_with("::")).collect();
    assert_eq!(commands.len(), 1, "{outcome}");
    assert!(
        commands[0].starts_with("::error title=<b>unit</b>%2C a|b%3A fail::")
            && commands[0].contains("100%25"),
        "{outcome}"
    );
    let summary = sandbox.read("../summary");
    assert!(
        summary.starts_with("earlier\n## ") && summary.contains("harness: failed"),
        "{summary}"
    );
}

#[test]
fn bad_destination_is_named_and_loses_nothing() {
    let sandbox = Sandbox::with_gate("true");
    for flags in [
        &["--html", "src"][..],
        &["--html", "harness.toml"],
        &["--html", "a", "--junit", "a"],
        &["--json", "--html", "-"],
    ] {
        sandbox.harness(&[&["verify"], flags].concat()).exits(2);
    }
    assert_eq!(sandbox.verdict(), "missing");
    let reply = sandbox.json(&["verify", "--junit", "src/app.txt/j.xml", "--html", "r.html"], 3);
    assert_eq!(reply["verdict"], "stable");
    assert!(
        reply["error"]["message"].as_str().unwrap().contains("j.xml")
            && sandbox.path("r.html").is_file()
    );
}

#[test]
fn only_a_report_a_bundle_or_an_empty_file_is_replaced() {
    let sandbox = Sandbox::with_gate("true");
    sandbox.harness(&["verify"]).exits(0);
    sandbox.sh("echo '## notes' > ../notes; tar czf ../own.tgz src; touch ../out");
    let writers = [
        ["verify", "--junit"],
        ["status", "--html"],
        ["verify", "--markdown"],
        ["bundle", "export"],
    ];
    for [command, flag] in writers.repeat(2) {
        for file in ["../notes", "../own.tgz", "src/app.txt"] {
            let before = std::fs::read(sandbox.path(file)).unwrap();
            sandbox.harness(&[command, flag, file]).exits(2).says("is no report or bundle");
            assert_eq!(std::fs::read(sandbox.path(file)).unwrap(), before);
        }
        sandbox.harness(&[command, flag, "../out"]).exits(0);
    }
}
