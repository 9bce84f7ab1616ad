//! Looks for secrets in files, through the encodings that harness and servers use.

use std::{collections::BTreeMap, io::Read, path::Path, sync::LazyLock};

use aho_corasick::AhoCorasick;
use base64::{Engine, engine::general_purpose::STANDARD_NO_PAD};
use itertools::Itertools;
use regex::bytes::Regex;

/// Any piece of this length counts as the secret.
const PIECE: usize = 12;
/// A bundle holds an envelope, whose payload holds a list, which is packed.
const DEEPEST: usize = 5;

/// Gives the path and the bytes of each file.
pub fn files(top: &Path) -> Vec<(String, Vec<u8>)> {
    let entries = ignore::WalkBuilder::new(top).standard_filters(false).build().map(Result::unwrap);
    let read = |entry: ignore::DirEntry| {
        let path = entry.path().display().to_string();
        Some((path, std::fs::read(entry.path()).ok()?))
    };
    entries.filter_map(read).collect()
}

/// Tells by which way each secret came that is in a text or in its name.
pub fn leaks(ways: &BTreeMap<String, String>, texts: &[(String, Vec<u8>)]) -> Vec<String> {
    let pieces = ways
        .iter()
        .flat_map(|(way, secret)| secret.as_bytes().windows(PIECE).map(move |piece| (way, piece)));
    let (ways, pieces): (Vec<_>, Vec<_>) = pieces.unzip();
    let finder = AhoCorasick::new(pieces).unwrap();
    let mut leaks = Vec::new();
    for (name, bytes) in texts {
        for text in readings(bytes, DEEPEST).iter().chain([&name.clone().into_bytes()]) {
            for found in finder.find_iter(text).unique_by(|found| ways[found.pattern()]) {
                let before =
                    String::from_utf8_lossy(&text[found.start().saturating_sub(60)..found.end()]);
                leaks.push(format!("{} in {name}: {before:?}", ways[found.pattern()]));
            }
        }
    }
    leaks
}

fn readings(bytes: &[u8], depth: usize) -> Vec<Vec<u8>> {
    static BASE64: LazyLock<Regex> = LazyLock::new(|| Regex::new("[A-Za-z0-9+/]{24,}").unwrap());
    let mut all = vec![percent_encoding::percent_decode(bytes).collect()];
    if depth > 0 {
        let runs = BASE64.find_iter(bytes).map(|run| run.as_bytes());
        let decode = |run: &[u8]| {
            let whole = &run[..run.len() / 4 * 4];
            STANDARD_NO_PAD.decode(run).or_else(|_| STANDARD_NO_PAD.decode(whole)).ok()
        };
        let inner = runs.filter_map(decode).chain(unzipped(bytes)).chain(text_of_picture(bytes));
        all.extend(inner.flat_map(|inner| readings(&inner, depth - 1)));
    }
    all
}

fn unzipped(bytes: &[u8]) -> Option<Vec<u8>> {
    let (packed, mut plain) = (bytes.starts_with(b"\x1f\x8b").then_some(bytes)?, Vec::new());
    flate2::read::GzDecoder::new(packed).read_to_end(&mut plain).ok().map(|_| plain)
}

fn text_of_picture(bytes: &[u8]) -> Option<Vec<u8>> {
    let png = bytes.starts_with(b"\x89PNG").then_some(bytes)?;
    let reader = png::Decoder::new(std::io::Cursor::new(png)).read_info().ok()?;
    Some(reader.info().utf8_text.iter().flat_map(|chunk| chunk.get_text()).join("\n").into())
}

#[test]
fn the_search_finds_what_is_signed_packed_and_bundled() {
    let planted = super::Planted::new(crate::common::Sandbox::with_gate("cat tap"));
    // Nothing marks this value as a secret, so harness keeps it.
    planted.write("tap", "1..1\nok 1 - @unknown@\n");
    planted.sandbox.commit();
    planted.run("verify", 0);
    planted.run("task-done T1", 0);
    planted.run("bundle export ../out/evidence.tgz", 0);
    for top in [".harness/done", "../out/evidence.tgz"] {
        let leaks = leaks(&planted.ways.borrow(), &files(&planted.sandbox.path(top)));
        assert!(!leaks.is_empty(), "{top}");
    }
}
