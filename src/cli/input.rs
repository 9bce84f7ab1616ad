//! Reads what a command is given.

use std::{
    fs::File,
    io::{self, IsTerminal, Read},
    path::{Path, PathBuf},
};

use crate::{
    app::hook::Payload,
    evidence::PublicKey,
    model::{CONFIG_FILE, Error, ErrorCode, ErrorKind, Result, text},
};

const MAX_REASON_CHARS: usize = 2000;
const MAX_BYTES: u64 = 4 * 1024 * 1024;

/// Reads a file or a pipe, or stdin for `-`.
pub fn read_text(path: &Path) -> Result<String> {
    let error = |hint| ErrorCode::Input.error(format!("cannot read {}", path.display()), hint);
    let mut bytes = Vec::new();
    let read = if path == Path::new("-") {
        io::stdin().take(MAX_BYTES + 1).read_to_end(&mut bytes)
    } else {
        File::open(path).and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut bytes))
    };
    read.map_err(|cause| {
        error("give the path of a readable file, or - for stdin").caused_by(cause)
    })?;
    // A document is often past the limit, and a smaller one would be no better.
    if bytes.len() as u64 > MAX_BYTES && text::other_format(&bytes).is_none() {
        let cause = io::Error::other("it is larger than the limit of 4 MiB");
        return Err(error("give a smaller file").caused_by(cause));
    }
    text::decode(&bytes).map_err(|cause| error(cause.remedy()).caused_by(cause))
}

pub fn read_payload() -> Result<Payload> {
    if io::stdin().is_terminal() {
        return Err(Payload::unreadable(io::Error::other("stdin is a terminal")));
    }
    Payload::parse(&read_text(Path::new("-"))?)
}

/// `argument` is a file, `-`, or the PEM itself.
pub fn read_public_key(argument: &str) -> Result<PublicKey> {
    let (name, text) = match argument.trim_start().starts_with("-----") {
        true => ("the text given", argument.to_owned()),
        false => (argument, read_text(Path::new(argument))?),
    };
    let hint = "get it on the signer's machine with: harness key show --pem";
    let error = ErrorCode::Key.error(format!("{name} is not an Ed25519 public key"), hint);
    PublicKey::parse(&text).ok_or(Error { kind: ErrorKind::Usage, ..error })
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

/// Refuses a file to write before any work is done for it.
pub fn output_path(text: &str) -> Result<PathBuf, String> {
    let path = Path::new(text);
    if text.is_empty() || text.ends_with('/') || path.is_dir() {
        return Err("give the name of a file, not of a folder".into());
    }
    if path.ends_with(CONFIG_FILE) {
        return Err(format!("that would overwrite {CONFIG_FILE}"));
    }
    Ok(path.to_path_buf())
}

pub fn path_in(variable: &str) -> Option<PathBuf> {
    std::env::var_os(variable).filter(|value| !value.is_empty()).map(PathBuf::from)
}
