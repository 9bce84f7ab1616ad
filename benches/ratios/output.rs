//! The cost of reading what a gate prints and reports.

use std::{
    fs::File,
    io::{BufWriter, Write},
};

use crate::{
    command,
    common::{Sandbox, check},
    project,
    support::in_turn,
    verify,
};

pub fn gibibyte() {
    let lines = "head -c 1073741824 < <(yes 'compiling module 1234 of the project, step 56 of 78')";
    let one_line = r"head -c 1073741824 /dev/zero | tr '\0' x";
    for (work, run) in [("a gate that prints 1 GiB", lines), ("the same as one line", one_line)] {
        let project = project(run, "");
        let piped = || command(&project, "bash", &["-c", &format!("{run} | cat")]);
        in_turn(5, || verify(&project), piped).print(work, "the command piped to `cat`", 3.0);
    }
}

pub fn many_tests() {
    for (kind, suite) in [("tests", printed as fn(usize) -> Sandbox), ("JUnit cases", reported)] {
        let [large, small] = [100_000, 10_000].map(|tests| {
            let project = suite(tests);
            assert_eq!(check(&project.json(&["verify"], 0), "unit")["tests"]["passed"], tests);
            project
        });
        in_turn(7, || verify(&large), || verify(&small)).print(
            &format!("`verify`, 100,000 {kind}"),
            &format!("10,000 {kind}"),
            12.0,
        );
    }
}

fn printed(tests: usize) -> Sandbox {
    let project = project("cat ../suite", "");
    let cases = (0..tests).map(|test| format!("test orders::exports_case_{test} ... ok"));
    let summary = format!(
        "\ntest result: ok. {tests} passed; 0 failed; 0 ignored; 0 measured; 0 filtered out; finished in 1.00s"
    );
    write_suite(&project, &format!("running {tests} tests"), cases, &summary);
    project
}

fn reported(tests: usize) -> Sandbox {
    let project = project("cp ../suite report.xml", "junit = \"report.xml\"");
    let cases = (0..tests)
        .map(|test| format!(r#"<testcase classname="orders" name="exports case {test}"/>"#));
    write_suite(&project, r#"<testsuite name="all">"#, cases, "</testsuite>");
    project
}

/// As a stream, because a child's peak memory starts at its parent's.
fn write_suite(project: &Sandbox, first: &str, cases: impl Iterator<Item = String>, last: &str) {
    let mut file = BufWriter::new(File::create(project.outside("suite")).unwrap());
    for line in [first.to_owned()].into_iter().chain(cases).chain([last.to_owned()]) {
        writeln!(file, "{line}").unwrap();
    }
    file.flush().unwrap();
}
