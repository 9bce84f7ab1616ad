//! Reads the files that a command is given.

use std::{
    fs::File,
    io::{self, Read},
    path::Path,
};

use crate::{
    evidence::PublicKey,
    feature::ImportedPrd,
    model::{Error, Result, text},
};

const MAX_REASON_CHARS: usize = 2000;
const MAX_BYTES: u64 = 4 * 1024 * 1024;

/// The text of a file or a pipe, or of stdin for `-`, in UTF-8 or UTF-16.
pub fn read_text(path: &Path) -> Result<String> {
    let unreadable = |cause: &dyn std::fmt::Display, hint: &str| {
        Error::usage("input", format!("cannot read {}: {cause}", path.display()), hint)
    };
    let mut bytes = Vec::new();
    let read = if path == Path::new("-") {
        io::stdin().take(MAX_BYTES + 1).read_to_end(&mut bytes)
    } else {
        File::open(path).and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut bytes))
    };
    if read
        .map_err(|cause| unreadable(&cause, "give the path of a readable file, or - for stdin"))?
        as u64
        > MAX_BYTES
    {
        return Err(unreadable(&"it is larger than the limit of 4 MiB", "give a smaller file"));
    }
    text::decode(&bytes).map_err(|cause| unreadable(&cause, "save it as UTF-8"))
}

pub fn read_prd(path: &Path) -> Result<ImportedPrd> {
    let name = path.file_name().filter(|name| *name != "-").map(|name| name.to_string_lossy());
    Ok(ImportedPrd { file_name: name.unwrap_or("prd.md".into()).into(), text: read_text(path)? })
}

/// `argument` is a file, `-`, or the PEM itself.
pub fn read_public_key(argument: &str) -> Result<PublicKey> {
    let inline = argument.trim_start().starts_with("-----");
    let text = if inline { argument.to_owned() } else { read_text(Path::new(argument))? };
    PublicKey::parse(&text).ok_or_else(|| {
        let message = format!(
            "{} is not an Ed25519 public key",
            if inline { "the text given" } else { argument }
        );
        Error::usage("key", message, "get it on the signer's machine with: harness key show --pem")
    })
}

/// Parses a `--reason`, which is signed and shown in every report.
pub fn reason(argument: &str) -> Result<String, String> {
    match argument.trim() {
        "" => Err("say why, in a few words".into()),
        reason if reason.chars().count() > MAX_REASON_CHARS => {
            Err(format!("the limit is {MAX_REASON_CHARS} characters"))
        }
        reason => Ok(reason.to_owned()),
    }
}
