use super::{super::excerpt, corpus::console_samples, read};

fn excerpt_of(output: &[u8]) -> String {
    let log = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&log, output).unwrap();
    excerpt::of_log(log.path(), &read(output)).unwrap_or_default()
}

#[test]
fn the_failing_test_and_its_message_are_found_in_a_long_log() {
    let filler = "Cleaning up\n".repeat(100);
    let mut samples = console_samples();
    samples.retain(|it| String::from_utf8_lossy(&it.bytes).contains("the total is wrong"));
    assert!(samples.len() > 30);
    for sample in samples {
        let excerpt = excerpt_of(&[filler.as_bytes(), &sample.bytes, filler.as_bytes()].concat());
        let says_all =
            excerpt.contains("the total is wrong") && excerpt.to_lowercase().contains("bad");
        assert!(says_all && excerpt.lines().count() <= 50, "{}:\n{excerpt}", sample.file);
    }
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
