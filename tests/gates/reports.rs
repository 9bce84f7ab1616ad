use super::*;

const JUNIT: &str = "junit = 'reports/*.xml'";
const GREEN: &str = "<testsuite><testcase name='a'/></testsuite>";

/// A command that writes this report.
fn write(path: &str, report: &str) -> String {
    format!("mkdir -p \"$(dirname {path})\"; echo \"{report}\" > {path}")
}

#[test]
fn a_report_from_an_earlier_run_does_not_count() {
    let sandbox = project("python", "pytest test_few.py", JUNIT);
    sandbox.sh("pytest test_few.py --junitxml reports/unit.xml");
    let unit = fails(&sandbox, "report");
    assert_eq!(unit["tests"], Value::Null);
    assert!(unit["detail"].as_str().unwrap().contains("reports/unit.xml"));
    assert!(sandbox.path("reports/unit.xml").exists());
}

#[test]
fn an_old_report_moved_into_place_does_not_count() {
    let sandbox = gate("mkdir reports; mv $OUTSIDE/old.xml reports", JUNIT);
    sandbox.sh(&format!(
        "{}; touch -t 202001010000 $OUTSIDE/old.xml",
        write("$OUTSIDE/old.xml", GREEN)
    ));
    fails(&sandbox, "report");
}

#[test]
fn a_report_whose_mode_changed_was_not_written() {
    let sandbox = gate("chmod 600 reports/a.xml", JUNIT);
    sandbox.write("reports/a.xml", GREEN);
    fails(&sandbox, "report");
}

#[test]
fn the_same_report_written_again_counts_and_older_ones_do_not() {
    let sandbox = gate(write("reports/new.xml", GREEN), JUNIT);
    sandbox.write("reports/old.xml", "<testcase name='gone'><failure/></testcase>");
    assert_eq!(
        check(&sandbox.json(&["verify", "--stable", "3"], 0), "unit")["tests"],
        counts(1, 0, 0)
    );
}

#[test]
fn every_declared_report_must_be_written() {
    fails(&gate(write("a.xml", GREEN), "junit = ['a.xml', 'b.xml']"), "report");
}

#[test]
fn a_report_is_found_from_the_root_or_cwd_and_counts_once() {
    for junit in ["'out/a.xml'", "'src/out/*.xml'", "['**/a.xml', './out/*.xml']"] {
        let sandbox = gate(write("out/a.xml", GREEN), &format!("cwd = 'src'\njunit = {junit}"));
        sandbox.write(".gitignore", "out\n");
        assert_eq!(passes(&sandbox)["tests"], counts(1, 0, 0), "{junit}");
    }
}

#[test]
fn a_truncated_report_is_refused_with_the_place() {
    let unit =
        fails(&gate(write("reports/a.xml", "<testsuite>\n<testcase name='a'/>"), JUNIT), "report");
    let detail = unit["detail"].as_str().unwrap();
    assert!(detail.contains("reports/a.xml") && detail.contains("line 3"), "{detail}");
}

#[test]
fn a_fifo_is_no_report() {
    fails(&gate("mkdir reports; mkfifo reports/a.xml", JUNIT), "report");
}

#[test]
fn the_exit_code_comes_before_a_missing_report() {
    fails(&gate("exit 2", JUNIT), "exit-code");
}

#[test]
fn a_report_explains_failures_that_the_console_hides() {
    let run = "pytest test_many.py --junitxml reports/unit.xml > /dev/null || true";
    let sandbox = project("python", run, JUNIT);
    assert_eq!(fails(&sandbox, "masked-failure")["tests"], counts(39, 1, 0));
    sandbox.harness(&["show", "1"]).says("test_totals").says("the total is wrong");
}

#[test]
fn a_report_is_the_way_out_for_tests_that_print_failures() {
    let run = "pytest -s test_noisy.py --junitxml reports/unit.xml";
    project("python", run, "").harness(&["verify"]).exits(1).says("junit = ");
    assert_eq!(passes(&project("python", run, JUNIT))["tests"], counts(1, 0, 0));
}

#[test]
fn what_a_report_leaves_out_is_taken_from_the_same_runs_console() {
    for (name, reason) in [("playwright--flaky", "flaky"), ("jest--import-error", "masked-failure")]
    {
        let (console, report) =
            (replay(&format!("console/{name}.txt")), replay(&format!("junit/{name}.xml")));
        fails(&gate(format!("{console}; {report} > a.xml"), "junit = 'a.xml'"), reason);
    }
}

#[test]
fn a_glob_takes_only_reports_out_of_the_content() {
    for junit in ["**/*.xml", "reports", "reports/", "reports/*"] {
        let changing = write("reports/out.xml", &GREEN.replace("'a'", "'a' time='$RANDOM'"));
        let sandbox = gate(changing, &format!("junit = '{junit}'"));
        sandbox.write("reports/input.xml", "<orders>good</orders>");
        sandbox.harness(&["verify", "--stable", "2"]).exits(0);
        sandbox.write("reports/input.xml", "<orders>bad</orders>");
        assert_eq!(
            sandbox.json(&["status"], 1)["changed"],
            json!(["reports/input.xml"]),
            "{junit}"
        );
    }
}

#[test]
fn a_report_speaks_only_for_the_command_that_wrote_it() {
    let report = write("reports/a.xml", GREEN);
    for hidden in ["pytest test_many.py || true", "pytest test_many.py >/dev/null || true"] {
        for run in [json!([hidden, report]), json!([report, hidden])] {
            let unit = fails(&project("python", run, JUNIT), "masked-failure");
            assert!(unit["detail"].as_str().unwrap().contains(hidden), "{unit}");
        }
    }
    let noisy = "pytest -s test_noisy.py --junitxml reports/unit.xml";
    passes(&project("python", json!(["true", noisy, "true"]), JUNIT));
}

#[test]
fn a_report_does_not_cover_for_another_runner_in_its_command() {
    let reporting = "pytest test_few.py --junitxml reports/unit.xml";
    let hidden = format!("pytest test_many.py || true; {reporting}");
    let unit = fails(&project("python", hidden, JUNIT), "masked-failure");
    assert!(unit["detail"].as_str().unwrap().contains("that no report has"), "{unit}");
    let scripted = project("python", "sh all.sh", JUNIT);
    scripted.write("all.sh", format!("pytest test_many.py\n{reporting}\n"));
    fails(&scripted, "masked-failure");
    let noisy = "rm reports/* || true; pytest -s test_noisy.py --junitxml reports/unit.xml";
    passes(&project("python", noisy, JUNIT));
}
