use super::{super::names::TestOutcome, corpus::sample, read};

#[test]
fn a_test_has_one_name_whether_it_passes_or_fails() {
    for (failing, passing, name) in [
        ("pytest--q-s-mixed", "pytest--q-ra-pass", "test_m.py::TestK::test_bad"),
        ("cargo--nocapture-mixed", "cargo--show-output-pass", "m › bad"),
        ("nextest--no-capture-mixed", "nextest--success-output-final-pass", "m › bad"),
        ("go--v-cover-mixed", "go--json-bench-benchtime-1x-pass", "example.com/m/a › TestBad"),
        ("jest--colors-mixed", "jest--coverage-pass", "m.test.js › cart › deep › bad"),
        ("bun--dots-mixed", "bun--gh-pass", "cart > deep > bad"),
        ("gradle--mixed", "gradle--ploud-pass", "CartTest > bad"),
        ("ava--mixed", "ava--two-files-pass", "cart › bad"),
        ("ava--mixed", "ava--two-files-pass", "cart › bad throws"),
        ("ava--3-mixed", "ava--3-pass", "bad rejects"),
        ("jasmine--nested-mixed", "jasmine--spec-pass", "cart deep bad"),
        ("jasmine--spec-mixed", "jasmine--spec-pass", "cart deep bad"),
        ("tape--several-mixed", "tape--several-pass", "bad"),
        ("tap-spec--several-mixed", "tap-spec--todo", "bad"),
        ("minitest--errors-mixed", "minitest--v-pass", "CartTest#test_raises"),
        ("minitest--errors-mixed", "minitest--v-pass", "Tax#rounds [up]"),
        ("minitest--spec-reporter-mixed", "minitest--v-pass", "CartTest#test_bad"),
        ("test-unit--mixed", "test-unit--v-pass", "test_raises(Shop::CartTest)"),
        ("test-unit--mixed", "test-unit--v-pass", "test: rounds (up)(Shop::CartTest::with tax)"),
        ("meson--mixed", "meson--v-pass", "shop:cart+slow / bad"),
        ("meson--new-mixed", "meson--new-pass", "cart+slow - shop:bad"),
    ] {
        for (file, outcome) in [(failing, TestOutcome::Failed), (passing, TestOutcome::Passed)] {
            let names = read(sample(&format!("{file}.txt")).bytes).names;
            assert!(names.of(outcome).contains(&name.to_owned()), "{file}: {names:?}");
        }
    }
}

#[test]
fn what_is_not_a_test_has_no_name() {
    for (file, outside) in [
        ("bun--import-error.txt", 1),
        ("rspec--import-error.txt", 1),
        ("jest--import-error.txt", 0),
    ] {
        let parsed = read(sample(file).bytes);
        assert_eq!(parsed.failures_outside_tests, outside, "{file}");
        assert!(parsed.names.of(TestOutcome::Failed).is_empty(), "{file}");
    }
    let suites = read(sample("node-test--mixed-tap.txt").bytes).names;
    assert_eq!(suites.of(TestOutcome::Failed), ["cart › totals", "cart › checkout › throws"]);
}

#[test]
fn a_failing_hook_is_counted_and_not_named() {
    for (file, outside, failed) in [
        ("ava--hook.txt", 2, &[][..]),
        ("jasmine--hook.txt", 2, &["db reads"]),
        ("jasmine--spec-hook.txt", 2, &["db reads"]),
        ("uvu--hook.txt", 1, &[]),
        ("uvu--suites-mixed.txt", 0, &["cart › bad"]),
        ("test-unit--hook.txt", 1, &["test_a(U)", "test_b(U)"]),
    ] {
        let parsed = read(sample(file).bytes);
        assert_eq!(parsed.failures_outside_tests, outside, "{file}");
        assert_eq!(parsed.names.of(TestOutcome::Failed), failed, "{file}");
    }
}
