//! Where the signing key lives, and which other keys this machine trusts.

use std::{
    fs::OpenOptions,
    io::{self, Write},
    path::{Path, PathBuf},
};

use super::{
    folder::create_folder,
    key::{PublicKey, Signer},
};
use crate::{
    model::{ErrorCode, IoContext, KeySource, Result, paths::WORKSPACE_KEYS_DIR},
    sys::{fs, process::SIGNING_KEY_VARIABLE},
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

    /// Gives the key, if there is one yet.
    pub fn existing(&self) -> Result<Option<Signer>> {
        if let Some(text) = &self.options.signing_key {
            let message =
                format!("{SIGNING_KEY_VARIABLE} is not an Ed25519 private key in PEM form");
            let hint = "set it to the output of: openssl genpkey -algorithm ed25519";
            let signer = Signer::parse(text, KeySource::Environment);
            return signer.map(Some).ok_or_else(|| ErrorCode::Key.error(message, hint));
        }
        if let Some(home) = &self.options.home
            && let Some(signer) = read_key(home, KeySource::Home)?
        {
            return Ok(Some(signer));
        }
        // A stop hook runs outside the sandbox in which the agent made its workspace key. But anyone
        // who can commit could plant one, which the usual umask checks out as readable by all.
        let is_own =
            |key: &Path| key.exists() && (fs::is_private(key) || self.writable_home().is_none());
        let workspace = self.workspace().filter(|workspace| is_own(&workspace.join(KEY_FILE)));
        workspace.map_or(Ok(None), |workspace| read_key(&workspace, KeySource::Workspace))
    }

    /// Gives the key, which is made on first use.
    pub fn signer(&self) -> Result<Signer> {
        if let Some(signer) = self.existing()? {
            return Ok(signer);
        }
        let (folder, source) = self.writable_folder()?;
        let path = folder.join(KEY_FILE);
        hide_from_git(&folder)?;
        let signer = Signer::generate(source)?;
        match fs::create_private(&path, signer.pem().as_bytes()) {
            // Another process made one first.
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {
                read_key(&folder, source)?.ok_or(error).at("create", &path)
            }
            result => result.map(|()| signer).at("create", &path),
        }
    }

    /// Lists the keys given to `harness key trust`.
    pub fn trusted(&self) -> Result<Vec<PublicKey>> {
        let workspace = self.workspace().filter(|folder| {
            folder.join(TRUSTED_FOLDER).exists() && self.writable_home().is_none()
        });
        let mut keys = Vec::new();
        let folders = self.options.home.iter().chain(&workspace).map(|it| it.join(TRUSTED_FOLDER));
        let hint = "delete that file, then run `harness key trust` with the key again";
        for folder in folders.filter(|folder| folder.exists()) {
            for name in fs::list(&folder)?.iter().filter(|name| name.ends_with(".pem")) {
                let path = folder.join(name);
                let bytes = fs::read_limited(&path, MAX_KEY_BYTES).at("read", &path)?;
                let message = format!("the trusted key {} is damaged", path.display());
                let key = PublicKey::parse(&String::from_utf8_lossy(&bytes));
                keys.push(key.ok_or_else(|| ErrorCode::Key.error(message, hint))?);
            }
        }
        Ok(keys)
    }

    pub fn trust(&self, key: &PublicKey) -> Result<PathBuf> {
        let path = self.writable_folder()?.0.join(TRUSTED_FOLDER).join(format!("{}.pem", key.id()));
        fs::write_atomic(&path, key.pem().as_bytes()).map(|()| path)
    }

    fn workspace(&self) -> Option<PathBuf> {
        self.root.as_ref().map(|root| root.join(WORKSPACE_KEYS_DIR))
    }

    fn writable_home(&self) -> Option<&Path> {
        let can_write = |home: &&Path| {
            std::fs::create_dir_all(home).and_then(|()| tempfile::tempfile_in(home)).is_ok()
        };
        self.options.home.as_deref().filter(can_write)
    }

    fn writable_folder(&self) -> Result<(PathBuf, KeySource)> {
        if let Some(home) = self.writable_home() {
            return Ok((home.to_path_buf(), KeySource::Home));
        }
        let (Some(root), Some(workspace)) = (&self.root, self.workspace()) else {
            let message = "there is no writable folder for keys";
            return Err(ErrorCode::Key.error(message, "set HARNESS_HOME to one"));
        };
        create_folder(root)?;
        Ok((workspace, KeySource::Workspace))
    }
}

/// The folder may lie in a work tree, as a home folder of dotfiles does.
fn hide_from_git(folder: &Path) -> Result<()> {
    if !folder.canonicalize().is_ok_and(|it| it.ancestors().any(|it| it.join(".git").exists())) {
        return Ok(());
    }
    // In a folder of its own, the rule hides itself too, and so adds nothing to commit.
    let rule = if fs::list(folder)?.is_empty() { "*\n" } else { &format!("\n/{KEY_FILE}\n") };
    let path = folder.join(".gitignore");
    let file = OpenOptions::new().create(true).append(true).open(&path);
    file.and_then(|mut file| file.write_all(rule.as_bytes())).at("write", &path)
}

fn read_key(folder: &Path, source: KeySource) -> Result<Option<Signer>> {
    let path = folder.join(KEY_FILE);
    // This also holds under a home that this user may not enter.
    if !path.exists() {
        return Ok(None);
    }
    let bytes = fs::read_limited(&path, MAX_KEY_BYTES).at("read the signing key", &path)?;
    let message = format!("the signing key {} is damaged", path.display());
    let hint = "restore it from a backup, or move it aside to get a new key and run `harness verify` again";
    let signer = Signer::parse(&String::from_utf8_lossy(&bytes), source);
    signer.map(Some).ok_or_else(|| ErrorCode::Key.error(message, hint))
}
