//! One tab in a context of its own: no cookie, storage or cache is shared with another.

use std::{
    path::{Path, PathBuf},
    sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError},
    time::Duration,
};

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

use super::{
    answers::{Answers, DialogAnswer, Mock},
    cdp::{CdpClient, CdpError, Untyped},
    traffic::Traffic,
};
use crate::config::{Page, Viewport};

/// The page may replace these globals with its own, so the scripts get them as they are at first.
const GLOBALS: &str = "Map, Set, Promise, Event, Reflect, Proxy, performance, getComputedStyle, \
                       setTimeout, clearTimeout, requestAnimationFrame, requestIdleCallback";

static SCRIPT: LazyLock<String> = LazyLock::new(|| {
    let files = concat!(
        include_str!("script/tree.js"),
        include_str!("script/watch.js"),
        include_str!("script/find.js"),
        include_str!("script/act.js"),
        include_str!("script/tabs.js"),
        include_str!("script/overlay.js"),
        include_str!("script/wall.js"),
        include_str!("script/setting.js"),
        include_str!("script/kinds.js"),
        include_str!("script/layout.js"),
        include_str!("script/styling.js"),
        include_str!("script/survey.js"),
        include_str!("script/main.js"),
    );
    format!("(({GLOBALS}) => {{ 'use strict';\n{files}}})({GLOBALS})")
});

/// Dropping it closes the tab, also one whose script never returns.
pub struct Tab {
    client: CdpClient,
    session: target::SessionId,
    traffic: Arc<Mutex<Traffic>>,
    answers: Arc<Mutex<Answers>>,
    crashed: watch::Receiver<bool>,
    context: OwnContext,
}

struct OwnContext(CdpClient, BrowserContextId);

impl Drop for OwnContext {
    fn drop(&mut self) {
        drop(self.0.call(None, target::DisposeBrowserContextParams::new(self.1.clone())));
    }
}

impl Tab {
    pub async fn open(client: CdpClient) -> Result<Self, CdpError> {
        let created = client.call(None, target::CreateBrowserContextParams::default()).await?;
        let id = created.browser_context_id;
        let context = OwnContext(client.clone(), id.clone());
        let mut downloads = SetDownloadBehaviorParams::new(SetDownloadBehaviorBehavior::Deny);
        downloads.browser_context_id = Some(id.clone());
        drop(client.call(None, downloads));
        let mut create = target::CreateTargetParams::new("about:blank");
        create.browser_context_id = Some(id);
        let target_id = client.call(None, create).await?.target_id;
        let traffic = Arc::new(Mutex::new(Traffic::new(target_id.inner().clone())));
        let attach = target::AttachToTargetParams { target_id, flatten: Some(true) };
        let session = client.call(None, attach).await?.session_id;
        let (crash, crashed) = watch::channel(false);
        let answers = Arc::new(Mutex::new(Answers::default()));
        client.listen(session.clone(), {
            let (client, session) = (client.clone(), session.clone());
            let (traffic, answers) = (traffic.clone(), answers.clone());
            move |event| {
                if event.method == "Inspector.targetCrashed" {
                    crash.send_replace(true);
                }
                let mut traffic = lock(&traffic);
                traffic.note(&event.method, &event.params);
                let answer = lock(&answers).to(&event.method, &event.params, &mut traffic);
                drop(answer.map(|answer| client.call(Some(&session), answer)));
            }
        });
        let tab = Self { client, session, traffic, answers, crashed, context };
        tokio::try_join!(
            tab.call(page::EnableParams::default()),
            tab.call(network::EnableParams::default()),
            tab.call(runtime::EnableParams::default()),
            tab.call(emulation::SetFocusEmulationEnabledParams::new(true)),
            tab.call(page::AddScriptToEvaluateOnNewDocumentParams::new(SCRIPT.as_str())),
        )?;
        Ok(tab)
    }

    pub async fn emulate(&self, page: &Page, size: &Viewport) -> Result<(), CdpError> {
        let scheme = if page.is_dark() { "dark" } else { "light" };
        let features = Some(vec![emulation::MediaFeature::new("prefers-color-scheme", scheme)]);
        let Viewport { width, height, .. } = *size;
        tokio::try_join!(
            self.call(emulation::SetDeviceMetricsOverrideParams::new(width, height, 1.0, false)),
            self.call(emulation::SetEmulatedMediaParams { media: None, features }),
        )
        .map(drop)
    }

    /// Gives the tab as good as new, which spares the next page a process of its own. That is sure
    /// only where one origin was shown, since storage is cleared by origin.
    pub async fn wipe(self) -> Option<Self> {
        let (origin, document) = {
            let traffic = self.traffic();
            (traffic.only_origin()?.to_owned(), traffic.loader.clone())
        };
        self.ask::<bool>("leave", json!([])).await.ok().filter(|has_left| *has_left)?;
        while self.traffic().loader == document {
            tokio::time::sleep(Duration::from_millis(2)).await;
        }
        let stored = json!({"origin": origin, "storageTypes": "all"});
        let cookies = json!({"browserContextId": self.context.1});
        tokio::try_join!(
            self.call(Untyped("Storage.clearDataForOrigin", stored)),
            self.client.call(None, Untyped("Storage.clearCookies", cookies)),
            self.call(network::ClearBrowserCacheParams::default()),
            self.call(page::ResetNavigationHistoryParams::default()),
        )
        .ok()?;
        self.traffic().start_afresh();
        Some(self)
    }

    pub fn traffic(&self) -> MutexGuard<'_, Traffic> {
        lock(&self.traffic)
    }

    pub(super) async fn call<C: Command>(&self, command: C) -> Result<C::Response, CdpError> {
        let mut crashed = self.crashed.clone();
        tokio::select! {
            biased;
            Ok(_) = crashed.wait_for(|crashed| *crashed) => Err(CdpError::Crashed),
            result = self.client.call(Some(&self.session), command) => result,
        }
    }

    pub async fn accept_any_certificate(&self) -> Result<(), CdpError> {
        self.call(security::SetIgnoreCertificateErrorsParams::new(true)).await.map(drop)
    }

    pub fn answer_a_dialog(&self, answer: DialogAnswer) {
        lock(&self.answers).dialogs.push_back(answer);
    }

    pub async fn mock(&self, mock: Mock) -> Result<(), CdpError> {
        lock(&self.answers).mocks.push(mock);
        self.call(Untyped("Fetch.enable", json!({}))).await.map(drop)
    }

    /// Without this, every download is called off as it begins.
    pub async fn download_into(&self, folder: &Path) -> Result<(), CdpError> {
        let mut downloads =
            SetDownloadBehaviorParams::new(SetDownloadBehaviorBehavior::AllowAndName);
        downloads.browser_context_id = Some(self.context.1.clone());
        downloads.download_path = Some(folder.to_string_lossy().into());
        self.client.call(None, downloads).await.map(drop)
    }

    /// Gives the files to the field that `findFileField` of `script/act.js` has found.
    pub async fn upload(&self, files: &[PathBuf]) -> Result<(), CdpError> {
        let field = runtime::EvaluateParams::new("window['harness:page'].foundFileField()");
        let field = self.call(field).await?.result.object_id;
        let files = Vec::from_iter(files.iter().map(|file| file.to_string_lossy()));
        let upload = Untyped("DOM.setFileInputFiles", json!({"objectId": field, "files": files}));
        self.call(upload).await.map(drop)
    }

    pub async fn reload(&self) -> Result<(), CdpError> {
        self.call(page::ReloadParams::default()).await.map(drop)
    }

    pub async fn set_cookies(&self, cookies: Vec<network::CookieParam>) -> Result<(), CdpError> {
        self.call(network::SetCookiesParams::new(cookies)).await.map(drop)
    }

    /// Gives the cookies of every site, also those that scripts can't see.
    pub async fn cookies<T: DeserializeOwned>(&self) -> Result<Vec<T>, CdpError> {
        let command = Untyped("Storage.getCookies", json!({"browserContextId": self.context.1}));
        let mut reply = self.client.call(None, command).await?;
        let cookies = reply.get_mut("cookies").map(Value::take).unwrap_or_default();
        serde_json::from_value(cookies).map_err(CdpError::rejected)
    }

    /// Navigates with these items in the storage of the address's origin.
    pub async fn navigate_with_storage(
        &self,
        url: &Url,
        items: &impl Serialize,
    ) -> Result<(), CdpError> {
        let (origin, items) = (json!(url.origin().ascii_serialization()), json!(items));
        let restore = include_str!("script/storage.js");
        let source = format!("(() => {{ {restore} restoreStorage({origin}, {items}) }})()");
        let script = self.call(page::AddScriptToEvaluateOnNewDocumentParams::new(source)).await?;
        self.navigate(url).await?;
        // It must run only once, or signing out would not last. The new document has had it by now.
        let remove = page::RemoveScriptToEvaluateOnNewDocumentParams::new(script.identifier);
        self.call(remove).await.map(drop)
    }

    /// Completes when the response begins, or when there will be none.
    pub async fn navigate(&self, url: &Url) -> Result<(), CdpError> {
        self.call(page::NavigateParams::new(url.as_str())).await.map(drop)
    }

    /// Calls a function of `script/main.js` in the top document.
    pub async fn ask<T: DeserializeOwned>(&self, name: &str, args: Value) -> Result<T, CdpError> {
        self.ask_in(None, name, args).await
    }

    pub async fn ask_in<T: DeserializeOwned>(
        &self,
        context: Option<i64>,
        function: &str,
        arguments: Value,
    ) -> Result<T, CdpError> {
        let call = format!("window['harness:page'].{function}(...{arguments})");
        let mut evaluate = runtime::EvaluateParams::new(call);
        evaluate.context_id = context.map(runtime::ExecutionContextId::new);
        (evaluate.await_promise, evaluate.return_by_value) = (Some(true), Some(true));
        let reply = self.call(evaluate).await?;
        if reply.exception_details.is_some() {
            return Err(CdpError::Rejected(reply.result.description.unwrap_or_default()));
        }
        serde_json::from_value(reply.result.value.unwrap_or_default()).map_err(CdpError::rejected)
    }

    /// Finds where a frame's content starts in the window.
    pub async fn frame_origin(&self, frame: &str) -> Result<(f64, f64), CdpError> {
        let owner = self.call(dom::GetFrameOwnerParams::new(frame.to_owned())).await?;
        let query = dom::GetBoxModelParams::builder().backend_node_id(owner.backend_node_id);
        match self.call(query.build()).await?.model.content.inner()[..] {
            [x, y, ..] => Ok((x, y)),
            _ => Err(CdpError::Rejected("the frame has no box".into())),
        }
    }

    /// Takes a PNG of the window, or of this much of the page from its top.
    pub async fn screenshot(&self, size: Option<(u32, u32)>) -> Result<Vec<u8>, CdpError> {
        let size = size.map(|(width, height)| (width.into(), height.into()));
        let clip = size.map(|(width, height)| page::Viewport {
            x: 0.0,
            y: 0.0,
            width,
            height,
            scale: 1.0,
        });
        let capture = page::CaptureScreenshotParams {
            capture_beyond_viewport: Some(clip.is_some()),
            optimize_for_speed: Some(true),
            clip,
            ..Default::default()
        };
        STANDARD.decode(self.call(capture).await?.data).map_err(CdpError::rejected)
    }
}

fn lock<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}
