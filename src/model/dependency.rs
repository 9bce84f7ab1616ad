//! Where a manifest, its lockfile and what is installed don't agree.

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Disagreement {
    /// The manifest's path from the repository's top.
    pub manifest: String,
    pub package: String,
    pub kind: DisagreementKind,
    /// What the manifest asks for or, where the installation is at fault, the locked version.
    pub wanted: String,
    /// What the lockfile has or, where the installation is at fault, the installed version.
    pub found: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum DisagreementKind {
    NotLocked,
    /// It is locked at a version that the manifest does not allow, or under another specifier.
    LockedOtherwise,
    NotInstalled,
    /// It is installed at another version than the locked one.
    InstalledOtherwise,
}
