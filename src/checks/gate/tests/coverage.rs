use std::io::Read;

use super::super::coverage::CoverageReport;

pub const SAMPLES: [&str; 4] = [
    include_str!("../../../../fixtures/runners/coverage/go.out"),
    include_str!("../../../../fixtures/runners/coverage/jacoco.xml"),
    include_str!("../../../../fixtures/runners/coverage/node.lcov"),
    include_str!("../../../../fixtures/runners/coverage/pytest.xml"),
];

fn error(report: impl Read) -> String {
    CoverageReport::read(report).err().expect("the report is refused")
}

#[test]
fn a_report_that_is_cut_inside_a_record_is_refused() {
    for sample in SAMPLES {
        let whole = sample.trim_end();
        for (length, _) in whole.char_indices() {
            let cut = &whole[..length];
            let is_at_a_record = cut.trim_end().ends_with("end_of_record")
                || (cut.starts_with("mode") && cut.ends_with('\n'));
            assert!(is_at_a_record || CoverageReport::read(cut.as_bytes()).is_err(), "{cut}");
        }
    }
}

#[test]
fn damage_is_named() {
    for (report, cause) in [
        (" \n", "it is empty"),
        ("mode: set\n", "no line of code"),
        ("SF:a.py\nend_of_record\n", "no line of code"),
        ("SF:a.py\nDA:1,1\nSF:b.py\nDA:1,1\nend_of_record\n", "no end, at line 4"),
        ("SF:a.py\nDA:x,1\nend_of_record\n", "DA line is damaged"),
        ("SF:a.py\nDA:1,NaN\nend_of_record\n", "DA line is damaged"),
        ("mode: set\na.go:9.1,2.1 1 1\n", "block is damaged"),
        ("{\"a.js\": {}}", "no known format"),
        ("<coverage clover='3.2.0'/>", "no known format"),
        ("<testsuite/>", "no known format"),
        ("<coverage><class filename='a'><line number='1'/></class></coverage>", "lacks"),
    ] {
        let error = error(report.as_bytes());
        assert!(error.contains(cause), "{report}: {error}");
    }
}

#[test]
fn memory_is_bounded_and_repeats_take_none() {
    let long = "x".repeat(4000);
    let files: String = (0..9000).map(|n| format!("SF:{long}{n}\nend_of_record\n")).collect();
    assert!(error(files.as_bytes()).contains("limit of 32 MiB"));
    assert!(error(b"SF:".chain(std::io::repeat(b'x'))).contains("limit of 32 MiB"));
    let repeated = "mode: set\na.go:1.1,4000000000.1 1 0\na.go:3.1,4.1 1 1\n".repeat(1000);
    let files = CoverageReport::read(repeated.as_bytes()).unwrap().lines.into_files();
    assert_eq!(files["a.go"].run, [[3, 4]]);
    assert_eq!(files["a.go"].not_run, [[1, 4_000_000_000]]);
}
