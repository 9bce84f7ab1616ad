//! Starts Chromium and drives its tabs. Nothing here judges a page.

mod answers;
mod cdp;
mod find;
pub mod input;
mod outline;
mod tab;
mod traffic;

use std::{ffi::OsString, path::PathBuf, sync::Arc, time::Duration};

pub use answers::{DialogAnswer, Mock};
use cdp::CdpClient;
pub use cdp::CdpError;
use chromiumoxide::cdp::browser_protocol::browser::GetVersionParams;
pub use find::find_browsers;
pub use outline::outline;
pub use tab::Tab;
pub use traffic::{Exchange, Traffic};

use super::{
    failure::Failure,
    output::{self, RecentOutput},
};
use crate::{
    model::{self, ErrorCode, Reason},
    sys::{
        process::{self, Background, Channel, Grace, Launch},
        runtime,
        temporary::TemporaryFolder,
    },
};

const EXTRA_FLAGS: &str = "HARNESS_BROWSER_ARGS";
const START_LIMIT: Duration = Duration::from_secs(60);

const FLAGS: [&str; 28] = [
    "--headless",
    "--remote-debugging-pipe",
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
    /// These are tried in turn if this one does not start.
    others: Vec<PathBuf>,
    output: RecentOutput,
    /// The first greeting takes it.
    channel: Option<Channel>,
    connected: Option<Connected>,
    /// This comes last, so that it is removed once the browser has ended.
    _profile: TemporaryFolder,
}

#[derive(Clone)]
pub struct Connected {
    pub client: CdpClient,
    pub version: String,
}

/// Starts the browser that pages would get, and ends it. Gives its program and its version.
pub fn try_browser() -> model::Result<(PathBuf, String)> {
    let runtime = runtime::start(&mut tokio::runtime::Builder::new_current_thread())?;
    let started = runtime.block_on(async {
        let mut browser = Browser::start()?;
        let version = browser.connect().await?.version;
        Ok((browser.program.clone(), version))
    });
    started.map_err(|failure: Failure| ErrorCode::NotReady.error(failure.detail, failure.hint))
}

impl Browser {
    pub fn start() -> Result<Self, Failure> {
        let found = find_browsers();
        Self::start_first(found.map_err(|it| Failure::error(Reason::Browser, it.message, it.hint))?)
    }

    fn start_first(mut others: Vec<PathBuf>) -> Result<Self, Failure> {
        let program = others.remove(0);
        let profile = TemporaryFolder::new("browser").map_err(|cause| {
            let detail = format!("cannot make a folder for the browser: {cause}");
            Failure::error(
                Reason::Browser,
                detail,
                "set TMPDIR to a folder that this user can write",
            )
        })?;
        let mut profile_flag = OsString::from("--user-data-dir=");
        profile_flag.push(profile.path());
        let mut argv = vec![program.clone().into_os_string(), profile_flag];
        argv.extend(FLAGS.map(OsString::from));
        argv.extend(process::is_root().then(|| "--no-sandbox".into()));
        let Some(extra) = shlex::split(&std::env::var(EXTRA_FLAGS).unwrap_or_default()) else {
            let detail = format!("{EXTRA_FLAGS} has an unclosed quote");
            return Err(Failure::error(Reason::Browser, detail, "correct it, or unset it"));
        };
        argv.extend(extra.into_iter().map(OsString::from));
        let output = RecentOutput::default();
        let (channel, ends) = process::channel().map_err(|cause| {
            let detail = format!("cannot make the pipes to the browser: {cause}");
            Failure::error(Reason::Browser, detail, "raise the limit on open files")
        })?;
        let (cwd, channel) = (profile.path().into(), Some(channel));
        // Chromium's own temporary files then go with the profile. One is a socket, whose path
        // must be short, so the folder is named from the working folder.
        let env = vec![("TMPDIR".into(), ".".into())];
        let launch = Launch { argv, cwd, env, channel: Some(Arc::new(ends)) };
        let process = output.spawn(launch, Grace::Usual);
        Ok(Self { process, program, others, output, channel, connected: None, _profile: profile })
    }

    pub fn is_alive(&self) -> bool {
        self.process.ending().is_none()
            && self.connected.as_ref().is_none_or(|connected| connected.client.is_open())
    }

    /// A browser can be installed and yet unable to run, as when AppArmor denies it a sandbox.
    /// If none runs, the failure is that of the first.
    pub async fn connect(&mut self) -> Result<Connected, Failure> {
        let mut failure = match self.greet().await {
            Ok(connected) => return Ok(connected),
            Err(failure) => failure,
        };
        while !self.others.is_empty() {
            *self = Self::start_first(std::mem::take(&mut self.others))?;
            match self.greet().await {
                Ok(connected) => return Ok(connected),
                Err(next) => failure.detail += &format!("; {}", next.detail),
            }
        }
        Err(failure)
    }

    async fn greet(&mut self) -> Result<Connected, Failure> {
        if let Some(connected) = &self.connected {
            return Ok(connected.clone());
        }
        let channel = self.channel.take();
        let greet = async {
            let client = CdpClient::over(channel?).ok()?;
            let product = client.call(None, GetVersionParams {}).await.ok()?.product;
            Some(Connected { client, version: product.rsplit('/').next()?.to_owned() })
        };
        // The pipes close only once the browser's ending is known.
        match (tokio::time::timeout(START_LIMIT, greet).await, self.process.ending()) {
            (Ok(Some(connected)), _) => Ok(self.connected.insert(connected).clone()),
            (_, Some(ending)) => Err(self.failed(&output::describe_death(ending))),
            (Ok(None), None) => Err(self.failed("did not answer as Chromium does")),
            (Err(_), None) => Err(self.failed("did not start within a minute")),
        }
    }

    fn failed(&self, how: &str) -> Failure {
        let log = self.output.text();
        let hint = if log.contains("Remote debugging pipe") {
            "whatever starts it must pass on the file descriptors 3 and 4; set HARNESS_BROWSER to the browser's own program"
        } else if log.to_lowercase().contains("sandbox") {
            "this system does not let it use its sandbox; for pages that you trust, set HARNESS_BROWSER_ARGS=--no-sandbox"
        } else {
            "repair it, or set HARNESS_BROWSER to another Chrome or Chromium"
        };
        let detail = format!("the browser {} {how}", self.program.display());
        Failure::error(Reason::Browser, detail, hint).with_excerpt(output::last_lines(&log))
    }
}
