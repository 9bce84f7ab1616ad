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

const GIBIBYTE: usize = 1 << 30;
/// A file holds this many copies of a text, so that starting `cat` costs next to nothing.
const COPIES: usize = 16;

pub fn gibibyte() {
    let lines = "head -c 1073741824 < <(yes 'compiling module 1234 of the project, step 56 of 78')";
    let one_line = r"head -c 1073741824 /dev/zero | tr '\0' x";
    for (work, run) in [("a gate that prints 1 GiB", lines), ("the same as one line", one_line)] {
        let project = project(run, "");
        let piped = || command(&project, "bash", &["-c", &format!("{run} | cat")]);
        in_turn(5, || verify(&project), piped).print(work, "the command piped to `cat`", 3.0);
    }
}

/// Unlike one line repeated, these hold the runners' keywords, and escapes to strip.
pub fn gibibyte_of_text() {
    let texts = [("source code", source_code as fn() -> String), ("coloured log", coloured_log)];
    for (kind, text) in texts {
        let text = text();
        let run = format!(
            "for _ in $(seq {}); do cat ../text; done",
            GIBIBYTE.div_ceil(text.len() * COPIES)
        );
        let project = project(&run, "");
        let mut file = File::create(project.outside("text")).unwrap();
        (0..COPIES).for_each(|_| file.write_all(text.as_bytes()).unwrap());
        let piped = || command(&project, "bash", &["-c", &format!("{run} | cat")]);
        let work = format!("a gate that prints 1 GiB of {kind}");
        in_turn(5, || verify(&project), piped).print(&work, "the command piped to `cat`", 2.5);
    }
}

fn source_code() -> String {
    let files = ignore::Walk::new(concat!(env!("CARGO_MANIFEST_DIR"), "/src"));
    let paths = files.map(|entry| entry.unwrap().into_path());
    let sources = paths.filter(|path| path.extension().is_some_and(|it| it == "rs"));
    sources.map(|path| std::fs::read_to_string(path).unwrap()).collect()
}

fn coloured_log() -> String {
    let mut random = fastrand::Rng::with_seed(1);
    let line = |index: u32| {
        let (id, time) = (random.u32(..100_000), random.u32(..1000));
        let (colour, level, message) = match random.u8(..20) {
            0 => (31, "ERROR", format!("Failed to reach http://db:5432/shop after {time}ms")),
            1..3 => (33, " WARN", format!("retrying request {id} ... attempt {}", time % 5)),
            3..7 => (34, "DEBUG", format!("cache miss for key user:{id}")),
            7..10 => (32, " INFO", format!("Started job {id} on worker {}", time % 8)),
            _ => (32, " INFO", format!("GET /api/orders/{id} 200 in {time}ms")),
        };
        let stamp = format!("2026-03-01T12:{:02}:{:02}.{time:03}Z", index / 60 % 60, index % 60);
        format!(
            "\x1b[2m{stamp}\x1b[0m \x1b[{colour}m{level}\x1b[0m \x1b[1mshop::orders\x1b[0m: {message}\n"
        )
    };
    (0..20_000).map(line).collect()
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
