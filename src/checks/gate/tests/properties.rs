use std::sync::LazyLock;

use bstr::ByteSlice;
use proptest::{collection::vec, prelude::*, sample::Index, test_runner::RngSeed};

use super::{
    super::fuzz::{fuzz_console, fuzz_coverage, fuzz_junit, read_in_pieces},
    corpus::{console_samples, samples},
    coverage::SAMPLES,
    read,
};

static OUTPUTS: LazyLock<Vec<Vec<u8>>> =
    LazyLock::new(|| console_samples().into_iter().map(|sample| sample.bytes).collect());
static REPORTS: LazyLock<Vec<Vec<u8>>> =
    LazyLock::new(|| samples("fixtures/runners/junit").into_iter().map(|it| it.bytes).collect());
static COVERAGE: LazyLock<[Vec<u8>; 4]> = LazyLock::new(|| SAMPLES.map(Vec::from));

/// Random bytes alone would never get past a parser's first word.
fn damaged(originals: &'static [Vec<u8>]) -> impl Strategy<Value = Vec<u8>> {
    let words = ["999999999999", "0", "\n", "\r", " ", "é", "\x1b[", "(", "<", "&", "\"", ": "];
    let word = proptest::sample::select(words.to_vec()).prop_map(|word| word.as_bytes().to_vec());
    let edit = (any::<Index>(), 0..12_usize, prop_oneof![word, vec(any::<u8>(), 0..4)]);
    (any::<Index>(), vec(edit, 0..30)).prop_map(|(original, edits)| {
        let mut bytes = original.get(originals).clone();
        for (at, removed, added) in edits {
            let at = at.index(bytes.len() + 1);
            bytes.splice(at..bytes.len().min(at + removed), added);
        }
        bytes
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn counts_do_not_depend_on_the_cuts(output in any::<Index>(), cuts in vec(any::<Index>(), 0..40)) {
        let output = output.get(&OUTPUTS);
        let mut cuts: Vec<usize> = cuts.iter().map(|cut| cut.index(output.len() + 1)).collect();
        cuts.extend([0, output.len()]);
        cuts.sort_unstable();
        let pieces = cuts.windows(2).map(|ends| &output[ends[0]..ends[1]]);
        prop_assert_eq!(read_in_pieces("", pieces), read(output));
    }

    #[test]
    fn damaged_output_is_read_without_a_panic(output in damaged(&OUTPUTS)) {
        fuzz_console(&output);
    }

    #[test]
    fn shuffled_lines_are_read_without_a_panic(lines in vec(any::<(Index, Index)>(), 0..80)) {
        let line = |(output, line): &(Index, Index)| {
            let lines: Vec<&[u8]> = output.get(&OUTPUTS).split_str("\n").collect();
            [*line.get(&lines), b"\n"].concat()
        };
        fuzz_console(&lines.iter().flat_map(line).collect::<Vec<u8>>());
    }

    #[test]
    fn damaged_reports_are_read_without_a_panic(report in damaged(&REPORTS)) {
        fuzz_junit(&report);
    }

    #[test]
    fn damaged_coverage_is_read_without_a_panic(report in damaged(&*COVERAGE)) {
        fuzz_coverage(&report);
    }

    #[test]
    fn any_bytes_are_read_without_a_panic(bytes in vec(any::<u8>(), 0..400)) {
        fuzz_console(&bytes);
        fuzz_coverage(&bytes);
        fuzz_junit(&bytes);
    }
}

#[test]
fn a_very_long_line_reads_the_same_however_it_is_cut() {
    let output = format!(
        "{}\n{} 3 passed in 0.1s\n2 passed in 0.1s\n",
        "x".repeat(300_000),
        "=".repeat(70_000)
    );
    for size in [1000, 40_000, 65_536, 100_001] {
        assert_eq!(read_in_pieces("", output.as_bytes().chunks(size)), read(&output));
    }
    assert_eq!(super::figures(&read(&output)), Some([2, 0, 0, 0]));
}
