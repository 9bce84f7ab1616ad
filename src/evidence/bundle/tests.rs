use std::io::Read;

use super::{archive, fuzz_bundle, open};

const GOLDEN: &[u8] = include_bytes!("../../../fixtures/golden/bundle-v1/bundle.tar.gz");

/// A tar whose one header says this, with no body.
fn header(name: &str, kind: tar::EntryType, size: u64) -> Vec<u8> {
    let mut header = tar::Header::new_gnu();
    header.as_old_mut().name[..name.len()].copy_from_slice(name.as_bytes());
    header.set_entry_type(kind);
    header.set_size(size);
    header.set_cksum();
    header.as_bytes().to_vec()
}

fn refusal(bytes: &[u8]) -> String {
    open(bytes, &|_| true).err().expect("it is refused")
}

#[test]
fn names_that_leave_the_bundle_are_refused() {
    for name in ["../outside", "/absolute", "a/../../outside"] {
        assert!(refusal(&header(name, tar::EntryType::Regular, 0)).contains("points outside"));
    }
}

#[test]
fn limits_are_applied_before_the_bytes_are_read() {
    assert!(
        refusal(&header("big.log", tar::EntryType::Regular, archive::MAX_BYTES + 1))
            .contains("limit of 2 GiB")
    );
    assert!(
        refusal(&header("name", tar::EntryType::GNULongName, 1 << 30)).contains("not a plain file")
    );
    let many = header("folder", tar::EntryType::Directory, 0).repeat(archive::MAX_FILES + 1);
    assert!(refusal(&many).contains("limit of 100000 files"));
}

#[test]
fn name_given_twice_is_refused() {
    assert!(refusal(&header("a", tar::EntryType::Regular, 0).repeat(2)).contains("twice"));
}

#[test]
fn cut_or_flipped_bundle_is_refused() {
    assert!(open(GOLDEN, &|_| true).is_ok());
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..100 {
        // gzip's first ten bytes hold a time and a system's name, which mean nothing.
        let place = random.usize(10..GOLDEN.len());
        refusal(&GOLDEN[..place]);
        let mut flipped = GOLDEN.to_vec();
        flipped[place] ^= 0xff;
        refusal(&flipped);
    }
    refusal(&[GOLDEN, GOLDEN].concat());
}

#[test]
fn damage_under_the_compression_never_changes_what_is_read() {
    let mut plain = Vec::new();
    flate2::read::GzDecoder::new(GOLDEN).read_to_end(&mut plain).unwrap();
    let files = open(GOLDEN, &|_| true).unwrap().manifest.files;
    let mut random = fastrand::Rng::with_seed(2);
    for _ in 0..100 {
        let mut damaged = plain.clone();
        damaged[random.usize(..plain.len())] = random.u8(..);
        fuzz_bundle(&damaged);
        assert!(
            open(&damaged[..], &|_| true).ok().is_none_or(|bundle| bundle.manifest.files == files)
        );
    }
}
