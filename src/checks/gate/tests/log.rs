use bstr::ByteSlice;

use super::super::log::{END, GateLog, LIMIT};
use crate::redact::Redactor;

const SECRET: &str = "hunter2-0123456789-abcdefghij";

fn logged(output: &[u8]) -> Vec<u8> {
    let file = tempfile::NamedTempFile::new().unwrap();
    let redactor = Redactor::default().with_secrets([SECRET.to_owned()]);
    let mut log = GateLog::create(file.path(), &redactor, None).unwrap();
    output.chunks(250_000).for_each(|piece| log.push(piece.into()));
    log.finish().unwrap();
    std::fs::read(file).unwrap()
}

/// The secret lies across each of these offsets.
fn output(length: usize, seams: &[usize]) -> Vec<u8> {
    let mut output = vec![b'.'; length];
    for (at, text) in
        seams.iter().map(|seam| (seam - 10, SECRET)).chain([(0, "first"), (length - 4, "last")])
    {
        output[at..at + text.len()].copy_from_slice(text.as_bytes());
    }
    output
}

#[test]
fn output_at_the_limit_is_kept_whole() {
    let length = LIMIT as usize;
    let output = output(length, &[length - END]);
    assert!(logged(&output) == output.replace(SECRET, "[masked]"));
}

#[test]
fn longer_output_keeps_its_ends_and_no_part_of_a_secret() {
    let length = LIMIT as usize + 1000;
    let log = logged(&output(length, &[END, length - END]));
    assert!(log.starts_with(b"first") && log.ends_with(b"last") && log.contains_str("left out"));
    assert!(log.len() < 2 * END + 100 && !log.contains_str("hunter2") && !log.contains_str("ghij"));
}
