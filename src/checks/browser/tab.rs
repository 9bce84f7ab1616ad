//! One tab in a context of its own: no cookie, storage or cache is shared with another.

use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};

use base64::{Engine, engine::general_purpose::STANDARD};
use chromiumoxide::{
    Command,
    cdp::{
        browser_protocol::{
            browser::{BrowserContextId, SetDownloadBehaviorBehavior, SetDownloadBehaviorParams},
            dom, emulation, network, page, security, target,
        },
        js_protocol::runtime,
    },
};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Value, json};
use tokio::sync::watch;
use url::Url;

use super::{Connected, Link, Traffic, Trouble};
use crate::config::Viewport;

/// The page may replace these globals with its own, so the scripts get them as they are at first.
const GLOBALS: &str = "Map, Set, Promise, Event, Reflect, Proxy, performance, getComputedStyle, \
                       setTimeout, clearTimeout, requestAnimationFrame, requestIdleCallback";

static SCRIPT: LazyLock<String> = LazyLock::new(|| {
    let files = concat!(
        include_str!("script/tree.js"),
        include_str!("script/watch.js"),
        include_str!("script/find.js"),
        include_str!("script/act.js"),
        include_str!("script/overlay.js"),
        include_str!("script/survey.js"),
        include_str!("script/main.js"),
    );
    format!("(({GLOBALS}) => {{ 'use strict';\n{files}}})({GLOBALS})")
});

/// Dropping it closes the tab, also one whose script never returns.
pub struct Tab {
    link: Link,
    session: target::SessionId,
    traffic: Arc<Mutex<Traffic>>,
    crashed: watch::Receiver<bool>,
    _context: OwnContext,
}

struct OwnContext(Link, BrowserContextId);

impl Drop for OwnContext {
    fn drop(&mut self) {
        drop(self.0.call(None, target::DisposeBrowserContextParams::new(self.1.clone())));
    }
}

impl Tab {
    pub async fn open(
        browser: &Connected,
        viewport: &Viewport,
        is_dark: bool,
    ) -> Result<Self, Trouble> {
        let link = browser.link.clone();
        let id = link
            .call(None, target::CreateBrowserContextParams::default())
            .await?
            .browser_context_id;
        let context = OwnContext(link.clone(), id.clone());
        let mut downloads = SetDownloadBehaviorParams::new(SetDownloadBehaviorBehavior::Deny);
        downloads.browser_context_id = Some(id.clone());
        drop(link.call(None, downloads));
        let mut create = target::CreateTargetParams::new("about:blank");
        create.browser_context_id = Some(id);
        let target_id = link.call(None, create).await?.target_id;
        let traffic = Arc::new(Mutex::new(Traffic::new(target_id.inner().clone())));
        let attach = target::AttachToTargetParams { target_id, flatten: Some(true) };
        let session = link.call(None, attach).await?.session_id;
        let (crash, crashed) = watch::channel(false);
        link.listen(session.clone(), {
            let traffic = traffic.clone();
            move |event| match &*event.method {
                "Inspector.targetCrashed" => drop(crash.send(true)),
                _ => traffic.lock().unwrap_or_else(PoisonError::into_inner).note(event),
            }
        });
        let tab = Self { link, session, traffic, crashed, _context: context };
        let scheme = emulation::MediaFeature::new(
            "prefers-color-scheme",
            if is_dark { "dark" } else { "light" },
        );
        tokio::try_join!(
            tab.call(page::EnableParams::default()),
            tab.call(network::EnableParams::default()),
            tab.call(runtime::EnableParams::default()),
            tab.call(emulation::SetDeviceMetricsOverrideParams::new(
                viewport.width,
                viewport.height,
                1.0,
                false
            )),
            tab.call(emulation::SetEmulatedMediaParams {
                media: None,
                features: Some(vec![scheme])
            }),
            tab.call(emulation::SetFocusEmulationEnabledParams::new(true)),
            tab.call(page::AddScriptToEvaluateOnNewDocumentParams::new(SCRIPT.as_str())),
        )?;
        Ok(tab)
    }

    pub fn traffic(&self) -> MutexGuard<'_, Traffic> {
        self.traffic.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) async fn call<C: Command>(&self, command: C) -> Result<C::Response, Trouble> {
        let mut crashed = self.crashed.clone();
        tokio::select! {
            biased;
            Ok(_) = crashed.wait_for(|crashed| *crashed) => Err(Trouble::Crashed),
            result = self.link.call(Some(&self.session), command) => result,
        }
    }

    pub async fn accept_any_certificate(&self) -> Result<(), Trouble> {
        self.call(security::SetIgnoreCertificateErrorsParams::new(true)).await.map(drop)
    }

    pub async fn set_cookies(&self, cookies: Vec<network::CookieParam>) -> Result<(), Trouble> {
        self.call(network::SetCookiesParams::new(cookies)).await.map(drop)
    }

    /// Navigates with these items in the local storage of the address's origin.
    pub async fn navigate_with_storage(
        &self,
        url: &Url,
        items: &impl Serialize,
    ) -> Result<(), Trouble> {
        let (restore, origin) =
            (include_str!("script/storage.js"), json!(url.origin().ascii_serialization()));
        let source =
            format!("(() => {{ {restore} restoreStorage({origin}, {}) }})()", json!(items));
        let script =
            self.call(page::AddScriptToEvaluateOnNewDocumentParams::new(source)).await?.identifier;
        self.navigate(url).await?;
        // Once only, or signing out would not last. Its reply comes after the new document's start.
        self.call(page::RemoveScriptToEvaluateOnNewDocumentParams::new(script)).await.map(drop)
    }

    /// Completes when the response begins, or when there will be none.
    pub async fn navigate(&self, url: &Url) -> Result<(), Trouble> {
        self.call(page::NavigateParams::new(url.as_str())).await.map(drop)
    }

    /// Calls a function of `script/main.js` in the top document.
    pub async fn ask<T: DeserializeOwned>(
        &self,
        function: &str,
        arguments: Value,
    ) -> Result<T, Trouble> {
        self.ask_in(None, function, arguments).await
    }

    pub async fn ask_in<T: DeserializeOwned>(
        &self,
        context: Option<i64>,
        function: &str,
        arguments: Value,
    ) -> Result<T, Trouble> {
        let mut evaluate = runtime::EvaluateParams::new(format!(
            "window['harness:page'].{function}(...{arguments})"
        ));
        evaluate.context_id = context.map(runtime::ExecutionContextId::new);
        (evaluate.await_promise, evaluate.return_by_value) = (Some(true), Some(true));
        let reply = self.call(evaluate).await?;
        if reply.exception_details.is_some() {
            return Err(Trouble::Rejected(reply.result.description.unwrap_or_default()));
        }
        serde_json::from_value(reply.result.value.unwrap_or_default())
            .map_err(|cause| Trouble::Rejected(cause.to_string()))
    }

    /// Where a frame's content starts in the window.
    pub async fn frame_origin(&self, frame: &str) -> Result<(f64, f64), Trouble> {
        let owner =
            self.call(dom::GetFrameOwnerParams::new(frame.to_owned())).await?.backend_node_id;
        let model = self
            .call(dom::GetBoxModelParams::builder().backend_node_id(owner).build())
            .await?
            .model;
        match model.content.inner()[..] {
            [x, y, ..] => Ok((x, y)),
            _ => Err(Trouble::Rejected("the frame has no box".into())),
        }
    }

    /// A PNG of the window, or of this much of the page from its top.
    pub async fn screenshot(&self, size: Option<(u32, u32)>) -> Result<Vec<u8>, Trouble> {
        let clip = size.map(|(width, height)| page::Viewport {
            x: 0.0,
            y: 0.0,
            width: width.into(),
            height: height.into(),
            scale: 1.0,
        });
        let capture = page::CaptureScreenshotParams {
            capture_beyond_viewport: Some(clip.is_some()),
            optimize_for_speed: Some(true),
            clip,
            ..Default::default()
        };
        STANDARD
            .decode(self.call(capture).await?.data)
            .map_err(|cause| Trouble::Rejected(cause.to_string()))
    }
}
