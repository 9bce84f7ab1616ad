use super::{
    super::excerpt,
    corpus::{console_samples, sample},
    read,
};

fn excerpt_of(output: &[u8]) -> String {
    let log = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&log, output).unwrap();
    excerpt::of_log(log.path(), &read(output), &[]).unwrap_or_default()
}

#[test]
fn the_failing_test_and_its_message_are_found_in_a_long_log() {
    let filler = "Cleaning up\n".repeat(100);
    let mut samples = console_samples();
    samples.retain(|it| String::from_utf8_lossy(&it.bytes).contains("the total is wrong"));
    // A pending test's report quotes the source around it.
    samples.retain(|it| !it.file.starts_with("test-unit--v-pass"));
    assert!(samples.len() > 30);
    for sample in samples {
        let excerpt = excerpt_of(&[filler.as_bytes(), &sample.bytes, filler.as_bytes()].concat());
        let says_all =
            excerpt.contains("the total is wrong") && excerpt.to_lowercase().contains("bad");
        assert!(says_all && excerpt.lines().count() <= 50, "{}:\n{excerpt}", sample.file);
    }
}

#[test]
fn an_excerpt_starts_with_the_failing_test_and_its_assertion() {
    // These show the command, the place or the difference before the test's own message.
    let has_a_preamble =
        |file: &str| ["ctest--v", "bats--", "ava--tap"].iter().any(|it| file.starts_with(it));
    for sample in console_samples().into_iter().filter(|it| !has_a_preamble(&it.file)) {
        let excerpt = excerpt_of(&sample.bytes);
        // Some runners list another failure first.
        let names_it = excerpt.lines().next().is_some_and(|line| line.contains("bad"));
        if names_it && excerpt.contains("the total is wrong") {
            let mut start = excerpt.lines().take(4);
            assert!(
                start.any(|line| line.contains("the total is wrong")),
                "{}:\n{excerpt}",
                sample.file
            );
        }
    }
    for (file, heading, message) in [
        ("ava--mixed.txt", "  cart › bad", "the total is wrong"),
        ("bun--color-mixed.txt", "✗ cart > deep > bad", "error: the total is wrong"),
        ("cargo--nocapture-mixed.txt", "thread 'bad'", "the total is wrong"),
        ("jasmine--mixed.txt", "1) divides", "Expected 2 to be 3."),
        ("minitest--mixed.txt", "MathTest#test_divides", "Expected: 3"),
        ("mocha--dot-mixed.txt", "  1) cart › deep › bad:", "Error: the total is wrong"),
        ("nextest--mixed.txt", "        FAIL [", "panicked at"),
        ("node-test--new-tap-mixed.txt", "        not ok 2 - bad", "the total is wrong"),
        ("pytest--fake-summary.txt", "____", ">       assert False"),
        ("tap-spec--mixed.txt", "  divides: ✖ should be", "expected: 3"),
        ("tape--mixed.txt", "# divides: not ok 4", "expected: 3"),
        ("test-unit--mixed.txt", "Failure: test_bad", "the total is wrong"),
        ("unittest--subtests.txt", "FAIL: test_many", "AssertionError: 1 != 0"),
    ] {
        let excerpt = excerpt_of(&sample(file).bytes);
        let lines: Vec<&str> = excerpt.lines().collect();
        assert!(lines[0].starts_with(heading) && lines[1].contains(message), "{file}:\n{excerpt}");
    }
}

#[test]
fn nested_titles_leave_room_for_each_assertion() {
    let failure = |n| {
        format!(
            "  {n}) outer\n       inner\n         title{n}:\n\n      AssertionError: not equal:\n\n\
             'got' !== 'want'\n\n      + expected - actual\n\n      -got\n      +want\n\n"
        )
    };
    let failures: String = (1..=8).map(failure).collect();
    let excerpt = excerpt_of(format!("\n  0 passing (9ms)\n  8 failing\n\n{failures}").as_bytes());
    assert!(excerpt.starts_with("  1) outer › inner › title1:\n      AssertionError"), "{excerpt}");
    assert_eq!(excerpt.matches("'got' !== 'want'").count(), 8, "{excerpt}");
}

#[test]
fn many_long_failures_share_the_lines() {
    let source = "    step()\n".repeat(500);
    let failure = |n| format!("____ test_{n} ____\n{source}E   ValueError: cause {n}\n\n");
    let failures: String = (0..30).map(failure).collect();
    let output = format!(
        "==== test session starts ====\n==== FAILURES ====\n{failures}==== 30 failed in 0.1s ====\n"
    );
    let excerpt = excerpt_of(output.as_bytes());
    assert!((0..10).all(|n| excerpt.contains(&format!("cause {n}\n"))), "{excerpt}");
    assert!(excerpt.contains("more failures") && excerpt.lines().count() <= 50, "{excerpt}");
}

#[test]
fn without_a_runner_the_first_error_and_the_end_are_shown() {
    let output = format!(
        "{0}a.c:3: error: no such type\n{0}\x1b[31mgave up\x07\n",
        "building\n".repeat(300)
    );
    let excerpt = excerpt_of(output.as_bytes());
    assert!(excerpt.starts_with("a.c:3: error") && excerpt.ends_with("gave up\\u{7}"), "{excerpt}");
}
