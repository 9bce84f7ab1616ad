//! Starts Chromium and drives its tabs. Nothing here judges a page.

mod find;
mod input;
mod link;
mod tab;
mod traffic;

use std::{
    ffi::OsString,
    path::PathBuf,
    time::{Duration, Instant},
};

use chromiumoxide::cdp::browser_protocol::browser::GetVersionParams;
use tempfile::TempDir;

pub use find::find_browser;
pub use input::Chord;
use link::Link;
pub use link::Trouble;
pub use tab::Tab;
pub use traffic::{Exchange, Traffic};

use super::{
    output::{self, Output},
    refusal::Refusal,
};
use crate::{
    model::reason,
    process::{self, Background, Launch},
};

const REASON: &str = "browser";
const EXTRA_FLAGS: &str = "HARNESS_BROWSER_ARGS";
const START_LIMIT: Duration = Duration::from_secs(60);

const FLAGS: [&str; 28] = [
    "--headless",
    "--remote-debugging-port=0",
    // It contacts no host on its own.
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-default-apps",
    "--disable-extensions",
    "--disable-sync",
    "--disable-quic",
    "--disable-breakpad",
    "--disable-auto-reload",
    "--no-first-run",
    "--no-default-browser-check",
    "--password-store=basic",
    "--use-mock-keychain",
    // Every tab runs as if it were in front, with all its frames in one process.
    "--disable-background-timer-throttling",
    "--disable-backgrounding-occluded-windows",
    "--disable-renderer-backgrounding",
    "--disable-site-isolation-trials",
    "--disable-features=BackForwardCache,IsolateSandboxedIframes,PaintHolding,RenderDocument,SpareRendererForSitePerProcess,Translate,OptimizationHints,MediaRouter,HttpsUpgrades",
    // The same page gives the same pixels.
    "--disable-gpu",
    "--force-color-profile=srgb",
    "--font-render-hinting=none",
    "--disable-lcd-text",
    "--disable-partial-raster",
    "--hide-scrollbars",
    // WebGL still works, and so does a container with little shared memory.
    "--enable-unsafe-swiftshader",
    "--disable-dev-shm-usage",
    "--mute-audio",
];

/// A browser that may still be starting. Dropping it ends the browser.
pub struct Browser {
    process: Background,
    program: PathBuf,
    output: Output,
    connected: Option<Connected>,
    /// Last, so that it is removed once the browser has ended.
    _profile: TempDir,
}

#[derive(Clone)]
pub struct Connected {
    link: Link,
    pub version: String,
}

impl Browser {
    pub fn start() -> Result<Self, Refusal> {
        let program =
            find_browser().map_err(|error| Refusal::error(REASON, error.message, error.hint))?;
        let profile = TempDir::with_prefix("harness-browser-").map_err(|cause| {
            let detail = format!("cannot make a folder for the browser: {cause}");
            Refusal::error(REASON, detail, "set TMPDIR to a folder that this user can write")
        })?;
        let mut profile_flag = OsString::from("--user-data-dir=");
        profile_flag.push(profile.path());
        let mut argv = vec![program.clone().into_os_string(), profile_flag];
        argv.extend(FLAGS.map(OsString::from));
        argv.extend(process::is_root().then(|| "--no-sandbox".into()));
        let extra =
            shlex::split(&std::env::var(EXTRA_FLAGS).unwrap_or_default()).ok_or_else(|| {
                Refusal::error(
                    REASON,
                    format!("{EXTRA_FLAGS} has an unclosed quote"),
                    "correct it, or unset it",
                )
            })?;
        argv.extend(extra.into_iter().map(OsString::from));
        let (process, output) =
            Output::of(Launch { argv, cwd: profile.path().into(), env: Vec::new() });
        Ok(Self { process, program, output, connected: None, _profile: profile })
    }

    pub fn is_alive(&self) -> bool {
        self.process.ending().is_none()
            && self.connected.as_ref().is_none_or(|connected| connected.link.is_open())
    }

    pub async fn connect(&mut self) -> Result<Connected, Refusal> {
        if let Some(connected) = &self.connected {
            return Ok(connected.clone());
        }
        let address = self.address().await?;
        let greet = async {
            let link = Link::connect(&address).await.ok()?;
            let product = link.call(None, GetVersionParams {}).await.ok()?.product;
            Some(Connected { link, version: product.rsplit('/').next()?.to_owned() })
        };
        let connected = tokio::time::timeout(START_LIMIT, greet).await.ok().flatten();
        Ok(self
            .connected
            .insert(connected.ok_or_else(|| self.failed("did not take the connection"))?)
            .clone())
    }

    async fn address(&self) -> Result<String, Refusal> {
        let started = Instant::now();
        loop {
            let text = self.output.text();
            let announced = text
                .split_once("DevTools listening on ")
                .and_then(|(_, rest)| rest.split_once('\n'));
            match (announced, self.process.ending()) {
                (_, Some(ending)) => return Err(self.failed(&output::describe(ending))),
                (Some((address, _)), _) => return Ok(address.trim().to_owned()),
                _ if started.elapsed() > START_LIMIT => {
                    return Err(self.failed("did not start within a minute"));
                }
                _ => tokio::time::sleep(Duration::from_millis(2)).await,
            }
        }
    }

    fn failed(&self, how: &str) -> Refusal {
        let log = self.output.text();
        let hint = if log.to_lowercase().contains("sandbox") {
            format!(
                "this system does not let it use its sandbox; for pages that you trust, set {EXTRA_FLAGS}=--no-sandbox"
            )
        } else {
            "repair it, or set HARNESS_BROWSER to another Chrome or Chromium".to_owned()
        };
        let detail = format!("the browser {} {how}", self.program.display());
        Refusal::error(REASON, detail, hint).with_excerpt(output::last_lines(&log))
    }
}

impl From<Trouble> for Refusal {
    fn from(trouble: Trouble) -> Self {
        let again = "run it again; if this repeats, give it more memory or set HARNESS_BROWSER to a recent Chromium";
        match trouble {
            Trouble::Disconnected => {
                Self::error(REASON, "the browser ended during the capture", again)
            }
            Trouble::Rejected(cause) => {
                Self::error(REASON, format!("the browser turned a command down: {cause}"), again)
            }
            Trouble::Crashed => Self::fallback(
                reason::BROWSER_ERROR,
                "the page crashed its tab",
                "look for a script that takes memory without end",
            ),
        }
    }
}
