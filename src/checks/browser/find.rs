//! Which browser to use.

use std::{
    env,
    path::{Path, PathBuf},
};

use crate::model::{Error, Result};

const VARIABLE: &str = "HARNESS_BROWSER";
/// Several times faster than a whole browser.
const SHELLS: [&str; 3] = ["chromium-headless-shell", "chrome-headless-shell", "headless_shell"];
const BROWSERS: [&str; 11] = [
    "chromium",
    "google-chrome",
    "google-chrome-stable",
    "chromium-browser",
    "chrome",
    "microsoft-edge",
    "/opt/google/chrome/chrome",
    "/snap/bin/chromium",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    "/Applications/Microsoft Edge.app/Contents/MacOS/Microsoft Edge",
];
const DOWNLOADS: [&str; 3] = [
    ".cache/ms-playwright",
    "Library/Caches/ms-playwright",
    ".cache/puppeteer/chrome-headless-shell",
];

/// `HARNESS_BROWSER`, else a headless shell, else Chrome or Chromium.
pub fn find_browser() -> Result<PathBuf> {
    if let Some(named) = env::var_os(VARIABLE).filter(|value| !value.is_empty()) {
        return which::which(&named).map_err(|_| {
            Error::runtime(
                super::REASON,
                format!("the browser {} that {VARIABLE} names is not a program", named.display()),
                format!("set {VARIABLE} to the path of Chrome or Chromium, or unset it"),
            )
        });
    }
    let installed = |names: &[&str]| names.iter().find_map(|name| which::which(name).ok());
    installed(&SHELLS).or_else(downloaded_shell).or_else(|| installed(&BROWSERS)).ok_or_else(|| {
        Error::runtime(
            super::REASON,
            "no browser was found: neither Chrome nor Chromium is on PATH",
            format!("install one (on Debian: apt-get install chromium-headless-shell), or set {VARIABLE} to its path"),
        )
    })
}

/// The newest that Playwright or Puppeteer has fetched: `RELEASE/PLATFORM/PROGRAM`.
fn downloaded_shell() -> Option<PathBuf> {
    let inside = |folder: &Path| -> Vec<PathBuf> {
        folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()).collect()
    };
    let home = env::home_dir()?;
    let releases = DOWNLOADS.iter().flat_map(|folder| inside(&home.join(folder)));
    let platforms = releases.flat_map(|release| inside(&release));
    let programs = platforms.flat_map(|platform| SHELLS.map(|name| platform.join(name)));
    programs.filter_map(|program| which::which(program).ok()).max()
}
