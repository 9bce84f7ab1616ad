//! Where the signing key lives, and which other keys this machine trusts.

use std::{
    io,
    path::{Path, PathBuf},
};

use super::{PublicKey, Signer};
use crate::{
    fs,
    model::{EVIDENCE_DIR, Error, IoContext, Result},
    process::SIGNING_KEY_VARIABLE,
};

const KEY_FILE: &str = "signing-key.pem";
const TRUSTED_FOLDER: &str = "trusted";
const MAX_KEY_BYTES: u64 = 64 * 1024;

/// What the user's environment says about keys.
#[derive(Clone, Default)]
pub struct KeyOptions {
    pub home: Option<PathBuf>,
    pub signing_key: Option<String>,
}

#[derive(Clone)]
pub struct Keyring {
    options: KeyOptions,
    root: Option<PathBuf>,
}

impl Keyring {
    /// `root` is the project, which holds the key when the home folder can't.
    pub fn new(options: KeyOptions, root: Option<&Path>) -> Self {
        Self { options, root: root.map(Path::to_path_buf) }
    }

    /// The key, if there is one yet.
    pub fn existing(&self) -> Result<Option<Signer>> {
        if let Some(text) = &self.options.signing_key {
            return Signer::parse(text, "environment").map(Some).ok_or_else(|| {
                let message =
                    format!("{SIGNING_KEY_VARIABLE} is not an Ed25519 private key in PEM form");
                Error::runtime(
                    "key",
                    message,
                    "set it to the output of: openssl genpkey -algorithm ed25519",
                )
            });
        }
        if let Some(home) = &self.options.home
            && let Some(signer) = read_key(home, "home")?
        {
            return Ok(Some(signer));
        }
        // A stop hook runs outside the sandbox in which the agent made its workspace key. But anyone
        // who can commit could plant one, which the usual umask checks out as readable by all.
        let is_own =
            |key: &Path| key.exists() && (fs::is_private(key) || self.writable_home().is_none());
        let workspace = self.workspace().filter(|workspace| is_own(&workspace.join(KEY_FILE)));
        workspace.map_or(Ok(None), |workspace| read_key(&workspace, "workspace"))
    }

    /// The key, made on first use.
    pub fn signer(&self) -> Result<Signer> {
        if let Some(signer) = self.existing()? {
            return Ok(signer);
        }
        let (folder, source) = self.writable_folder()?;
        let path = folder.join(KEY_FILE);
        let signer = Signer::generate(source)?;
        match fs::create_private(&path, signer.pem().as_bytes()) {
            // Another process made one first.
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {
                read_key(&folder, source)?.ok_or(error).at("create", &path)
            }
            result => result.map(|()| signer).at("create", &path),
        }
    }

    /// The keys given to `harness key trust`.
    pub fn trusted(&self) -> Result<Vec<PublicKey>> {
        let workspace = self.workspace().filter(|folder| {
            folder.join(TRUSTED_FOLDER).exists() && self.writable_home().is_none()
        });
        let mut keys = Vec::new();
        for folder in self
            .options
            .home
            .iter()
            .chain(&workspace)
            .map(|folder| folder.join(TRUSTED_FOLDER))
            .filter(|folder| folder.exists())
        {
            for name in fs::list(&folder)?.iter().filter(|name| name.ends_with(".pem")) {
                let path = folder.join(name);
                let bytes = fs::read_limited(&path, MAX_KEY_BYTES).at("read", &path)?;
                keys.push(PublicKey::parse(&String::from_utf8_lossy(&bytes)).ok_or_else(|| {
                    let message = format!("the trusted key {} is damaged", path.display());
                    Error::runtime(
                        "key",
                        message,
                        "delete that file, then run `harness key trust` with the key again",
                    )
                })?);
            }
        }
        Ok(keys)
    }

    pub fn trust(&self, key: &PublicKey) -> Result<PathBuf> {
        let path = self.writable_folder()?.0.join(TRUSTED_FOLDER).join(format!("{}.pem", key.id()));
        fs::write_atomic(&path, key.pem().as_bytes()).map(|()| path)
    }

    fn workspace(&self) -> Option<PathBuf> {
        self.root.as_ref().map(|root| root.join(EVIDENCE_DIR).join("workspace"))
    }

    fn writable_home(&self) -> Option<&Path> {
        let can_write = |home: &&Path| {
            std::fs::create_dir_all(home).and_then(|()| tempfile::tempfile_in(home)).is_ok()
        };
        self.options.home.as_deref().filter(can_write)
    }

    fn writable_folder(&self) -> Result<(PathBuf, &'static str)> {
        if let Some(home) = self.writable_home() {
            return Ok((home.to_path_buf(), "home"));
        }
        let (Some(root), Some(workspace)) = (&self.root, self.workspace()) else {
            return Err(Error::runtime(
                "key",
                "there is no writable folder for keys",
                "set HARNESS_HOME to one",
            ));
        };
        super::create_folder(root)?;
        Ok((workspace, "workspace"))
    }
}

fn read_key(folder: &Path, source: &'static str) -> Result<Option<Signer>> {
    let path = folder.join(KEY_FILE);
    // False also under a home that this user may not enter.
    if !path.exists() {
        return Ok(None);
    }
    let bytes = fs::read_limited(&path, MAX_KEY_BYTES).at("read the signing key", &path)?;
    Signer::parse(&String::from_utf8_lossy(&bytes), source).map(Some).ok_or_else(|| {
        Error::runtime(
            "key",
            format!("the signing key {} is damaged", path.display()),
            "restore it from a backup, or move it aside to get a new key and run `harness verify` again",
        )
    })
}
