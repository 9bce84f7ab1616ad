//! What a tab's events say: its document, requests, exceptions and logged errors.

use std::{
    collections::{HashMap, HashSet},
    time::Instant,
};

use itertools::Itertools;
use serde_json::Value;
use url::Url;

/// A page that fails in a loop must not fill the memory.
const MOST_MESSAGES: usize = 50;
const MOST_EXCHANGES: usize = 10_000;

#[derive(Clone, Debug)]
pub struct Exchange {
    pub method: String,
    pub url: Url,
    /// This is the browser's word: `Document`, `Script`, `Fetch` and so on.
    pub kind: String,
    /// It fetches the document of the tab itself, not of a frame.
    pub is_top: bool,
    pub status: Option<u16>,
    pub mime: String,
    /// It reads like `net::ERR_CONNECTION_RESET`.
    pub error: Option<String>,
    pub is_open: bool,
    pub started: Instant,
    /// A later request has a higher one.
    pub order: usize,
    /// A step answered it in place of a server.
    pub is_mocked: bool,
    loader: String,
}

impl Exchange {
    pub fn is_data(&self) -> bool {
        matches!(&*self.kind, "Fetch" | "XHR")
    }

    /// Gives its error, unless the page itself called it off.
    pub fn failure(&self) -> Option<&str> {
        self.error.as_deref().filter(|error| *error != "net::ERR_ABORTED")
    }

    pub fn outcome(&self) -> String {
        match (self.status, self.error.as_deref()) {
            (Some(status), _) if status >= 400 => format!("HTTP {status}"),
            (_, Some(error)) => error.to_owned(),
            (Some(status), None) => format!("HTTP {status}, {}", self.mime),
            (None, None) => "no answer".into(),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Download {
    pub name: String,
    /// This is the browser's word: `inProgress`, `completed` or `canceled`.
    pub state: String,
    id: String,
}

/// A `console.error`.
#[derive(Clone, Debug)]
pub struct Logged {
    pub text: String,
    /// The first line of the `Error` among its arguments.
    pub error: Option<String>,
}

#[derive(Clone, Debug, Default)]
pub struct Traffic {
    top_frame: String,
    /// This id changes with each new document.
    pub loader: String,
    /// This is set while the tab shows the browser's own error page.
    pub unreachable: Option<Url>,
    pub exchanges: HashMap<String, Exchange>,
    /// These were not caught. Each has the id by which a late handler takes one back.
    pub exceptions: Vec<(i64, String)>,
    pub logged: Vec<Logged>,
    /// The frames whose origin is not the document's, by the id of their script context.
    pub foreign_frames: HashMap<i64, String>,
    pub downloads: Vec<Download>,
    /// Each dialog's kind and message.
    pub dialogs: Vec<String>,
    /// The patterns of the mocks that have answered.
    pub used_mocks: HashSet<String>,
    mocked_requests: HashSet<String>,
    /// What the page has put into the drag that is under way.
    pub(super) dragged: Option<Value>,
    origins: HashSet<String>,
    top_origin: String,
    is_reloading: bool,
    /// This count rises whenever a request starts or ends.
    pub changes: usize,
}

impl Traffic {
    pub fn new(top_frame: String) -> Self {
        Self { top_frame, ..Self::default() }
    }

    pub(super) fn start_afresh(&mut self) {
        *self = Self::new(std::mem::take(&mut self.top_frame));
    }

    /// Gives the origin of every document and frame so far, if they have one.
    pub(super) fn only_origin(&self) -> Option<&str> {
        self.origins.iter().exactly_one().ok().map(String::as_str)
    }

    /// The newest navigation. It may have given no document: a download, or one still under way.
    fn navigation(&self) -> Option<&Exchange> {
        self.exchanges.values().filter(|it| it.is_top).max_by_key(|it| it.order)
    }

    /// The exchange behind the document that the tab shows.
    pub fn document(&self) -> Option<&Exchange> {
        let shown = self.exchanges.values().find(|it| it.is_top && it.loader == self.loader);
        // The browser's own error page stands for the navigation that failed.
        if self.unreachable.is_some() { shown.or(self.navigation()) } else { shown }
    }

    pub fn status(&self) -> Option<u16> {
        self.document()?.status
    }

    /// Whether the tab shows a document that a server sent.
    pub fn has_document(&self) -> bool {
        self.unreachable.is_none() && !self.loader.is_empty()
    }

    pub fn is_navigating(&self) -> bool {
        // After a failure, the browser's error page is still to come.
        self.uncommitted().is_some_and(|exchange| exchange.is_open || exchange.failure().is_some())
    }

    /// The newest navigation, unless the tab shows its document.
    pub fn uncommitted(&self) -> Option<&Exchange> {
        self.navigation().filter(|exchange| exchange.loader != self.loader)
    }

    /// Forgets what went wrong so far.
    pub fn clear_faults(&mut self) {
        self.exchanges.retain(|_, exchange| exchange.is_top);
        self.exceptions.clear();
        self.logged.clear();
    }

    pub fn note(&mut self, method: &str, params: &Value) {
        match method {
            "Network.requestWillBeSent" => self.begin(params),
            "Network.responseReceived" | "Network.loadingFinished" | "Network.loadingFailed" => {
                self.advance(params)
            }
            "Page.frameNavigated" if params["frame"]["id"] == *self.top_frame => {
                if std::mem::take(&mut self.is_reloading) {
                    self.clear_faults();
                }
                self.loader = text(&params["frame"]["loaderId"]);
                self.unreachable = text(&params["frame"]["unreachableUrl"]).parse().ok();
                let left_behind = self.exchanges.values_mut().filter(|it| it.loader != self.loader);
                left_behind.for_each(|exchange| exchange.is_open = false);
            }
            // A dev server reloads the page when what it first served turns out to be out of date.
            "Page.frameRequestedNavigation" if params["frameId"] == *self.top_frame => {
                self.is_reloading = params["reason"] == "reload";
            }
            "Runtime.executionContextCreated" => self.add_context(&params["context"]),
            "Runtime.executionContextDestroyed" => {
                let id = params["executionContextId"].as_i64().unwrap_or_default();
                self.foreign_frames.remove(&id);
            }
            "Runtime.executionContextsCleared" => self.foreign_frames.clear(),
            "Runtime.exceptionThrown" => self.add_exception(&params["exceptionDetails"]),
            "Runtime.exceptionRevoked" => {
                self.exceptions.retain(|(id, _)| params["exceptionId"] != *id)
            }
            "Runtime.consoleAPICalled" if params["type"] == "error" => self.add_logged(params),
            "Input.dragIntercepted" => self.dragged = Some(params["data"].clone()),
            "Page.javascriptDialogOpening" if self.dialogs.len() < MOST_MESSAGES => {
                self.dialogs.push(format!(
                    "{}: {}",
                    text(&params["type"]),
                    text(&params["message"])
                ));
            }
            "Page.downloadWillBegin" if self.downloads.len() < MOST_MESSAGES => {
                let (name, id) = (text(&params["suggestedFilename"]), text(&params["guid"]));
                self.downloads.push(Download { name, state: "inProgress".into(), id });
            }
            "Page.downloadProgress" => {
                let download = self.downloads.iter_mut().find(|it| params["guid"] == *it.id);
                download.into_iter().for_each(|it| it.state = text(&params["state"]));
            }
            _ => {}
        }
    }

    /// The browser may pause a request before or after it tells of its start.
    pub(super) fn note_mock(&mut self, request: &str, pattern: &str) {
        self.used_mocks.insert(pattern.to_owned());
        match self.exchanges.get_mut(request) {
            Some(exchange) => exchange.is_mocked = true,
            None => drop(self.mocked_requests.insert(request.to_owned())),
        }
    }

    fn begin(&mut self, params: &Value) {
        let (request, loader) = (&params["request"], text(&params["loaderId"]));
        let url = text(&request["url"]).parse::<Url>().ok();
        let Some(url) = url.filter(|url| url.scheme().starts_with("http")) else { return };
        let kind = text(&params["type"]);
        let is_top = kind == "Document" && params["frameId"] == *self.top_frame;
        let mut headers = request["headers"].as_object().into_iter().flatten();
        let is_prefetch = headers
            .any(|(name, value)| format!("{name}{value}").to_lowercase().contains("prefetch"));
        // A worker's requests have no loader, and their ends are not reported here.
        if !is_top && (is_prefetch || loader.is_empty() || self.exchanges.len() >= MOST_EXCHANGES) {
            return;
        }

        let exchange = Exchange {
            method: text(&request["method"]),
            url,
            kind,
            is_top,
            status: None,
            mime: String::new(),
            error: None,
            is_open: true,
            started: Instant::now(),
            order: self.changes,
            is_mocked: self.mocked_requests.remove(&text(&params["requestId"])),
            loader,
        };
        self.exchanges.insert(text(&params["requestId"]), exchange);
        self.changes += 1;
    }

    fn advance(&mut self, params: &Value) {
        let Some(exchange) = self.exchanges.get_mut(&text(&params["requestId"])) else { return };
        self.changes += 1;
        if let Some(status) = params["response"]["status"].as_u64() {
            exchange.status = u16::try_from(status).ok();
            exchange.mime = text(&params["response"]["mimeType"]);
            let is_endless = exchange.mime == "text/event-stream";
            exchange.is_open &= exchange.is_top || (status < 400 && !is_endless);
            return;
        }
        exchange.is_open = false;
        let cors = &params["corsErrorStatus"]["corsError"];
        let causes = [cors, &params["blockedReason"], &params["errorText"]].map(text);
        // The error page of a failed navigation finishes under the same id.
        exchange.error = exchange.error.take().or(causes.into_iter().find(|it| !it.is_empty()));
    }

    fn add_context(&mut self, context: &Value) {
        let (frame, origin) = (text(&context["auxData"]["frameId"]), text(&context["origin"]));
        if origin.starts_with("http") {
            self.origins.insert(origin.clone());
        }
        if frame == self.top_frame {
            self.top_origin = origin;
        } else if origin != self.top_origin {
            self.foreign_frames.extend(context["id"].as_i64().map(|id| (id, frame)));
        }
    }

    fn add_logged(&mut self, call: &Value) {
        if self.logged.len() < MOST_MESSAGES {
            let arguments = call["args"].as_array().map_or(&[][..], Vec::as_slice);
            let error = arguments.iter().find(|argument| argument["subtype"] == "error");
            let error = error.and_then(|error| describe(error).lines().next().map(str::to_owned));
            self.logged.push(Logged { text: arguments.iter().map(describe).join(" "), error });
        }
    }

    fn add_exception(&mut self, details: &Value) {
        let context = details["executionContextId"].as_i64().unwrap_or_default();
        let is_embedded =
            self.foreign_frames.contains_key(&context) && text(&details["url"]).starts_with("http");
        if !is_embedded && self.exceptions.len() < MOST_MESSAGES {
            let message = details.get("exception").map_or_else(|| text(&details["text"]), describe);
            self.exceptions.push((details["exceptionId"].as_i64().unwrap_or_default(), message));
        }
    }
}

fn text(value: &Value) -> String {
    value.as_str().unwrap_or_default().to_owned()
}

/// A JavaScript value as the console shows it.
fn describe(object: &Value) -> String {
    match object.get("description").or(object.get("value")) {
        Some(Value::String(text)) => text.clone(),
        Some(other) => other.to_string(),
        None => text(&object["type"]),
    }
}
