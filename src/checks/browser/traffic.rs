//! What a tab's events say: its document, requests, exceptions and logged errors.

use std::{collections::HashMap, time::Instant};

use serde_json::Value;
use url::Url;

use super::link::Event;

/// A page that fails in a loop must not fill the memory.
const MOST_MESSAGES: usize = 50;
const MOST_EXCHANGES: usize = 10_000;

#[derive(Clone, Debug)]
pub struct Exchange {
    pub method: String,
    pub url: Url,
    /// The browser's word: `Document`, `Script`, `Fetch` and so on.
    pub kind: String,
    /// The document of the tab itself, not of a frame.
    pub is_top: bool,
    pub status: Option<u16>,
    pub mime: String,
    /// Such as `net::ERR_CONNECTION_RESET`.
    pub error: Option<String>,
    pub is_open: bool,
    pub started: Instant,
    /// Counts up from 0.
    pub order: usize,
    loader: String,
}

impl Exchange {
    pub fn is_data(&self) -> bool {
        matches!(&*self.kind, "Fetch" | "XHR")
    }

    /// Its error, unless the page itself called it off.
    pub fn failure(&self) -> Option<&str> {
        self.error.as_deref().filter(|error| *error != "net::ERR_ABORTED")
    }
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
    /// Changes with each new document.
    pub loader: String,
    /// Set while the tab shows the browser's own error page.
    pub unreachable: Option<Url>,
    pub exchanges: HashMap<String, Exchange>,
    /// Uncaught, with the id by which a late handler takes one back.
    pub exceptions: Vec<(i64, String)>,
    pub logged: Vec<Logged>,
    /// The frames whose origin is not the document's, by the id of their script context.
    pub foreign_frames: HashMap<i64, String>,
    top_origin: String,
    is_reloading: bool,
    /// Rises whenever a request starts or ends.
    pub changes: usize,
}

impl Traffic {
    pub(super) fn new(top_frame: String) -> Self {
        Self { top_frame, ..Self::default() }
    }

    /// The newest navigation. It may have given no document: a download, or one still under way.
    fn navigation(&self) -> Option<&Exchange> {
        self.exchanges
            .values()
            .filter(|exchange| exchange.is_top)
            .max_by_key(|exchange| exchange.order)
    }

    /// The exchange behind the document that the tab shows.
    pub fn document(&self) -> Option<&Exchange> {
        let shown = self
            .exchanges
            .values()
            .find(|exchange| exchange.is_top && exchange.loader == self.loader);
        shown.or(self.navigation().filter(|_| self.unreachable.is_some()))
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

    pub(super) fn note(&mut self, event: &Event) {
        let params = &event.params;
        match &*event.method {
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
                for exchange in
                    self.exchanges.values_mut().filter(|exchange| exchange.loader != self.loader)
                {
                    exchange.is_open = false;
                }
            }
            // A dev server reloads the page when what it first served turns out to be out of date.
            "Page.frameRequestedNavigation" if params["frameId"] == *self.top_frame => {
                self.is_reloading = params["reason"] == "reload";
            }
            "Runtime.executionContextCreated" => self.add_context(&params["context"]),
            "Runtime.executionContextDestroyed" => {
                self.foreign_frames
                    .remove(&params["executionContextId"].as_i64().unwrap_or_default());
            }
            "Runtime.executionContextsCleared" => self.foreign_frames.clear(),
            "Runtime.exceptionThrown" => self.add_exception(&params["exceptionDetails"]),
            "Runtime.exceptionRevoked" => {
                self.exceptions.retain(|(id, _)| params["exceptionId"] != *id)
            }
            "Runtime.consoleAPICalled"
                if params["type"] == "error" && self.logged.len() < MOST_MESSAGES =>
            {
                let arguments = params["args"].as_array().map_or(&[][..], Vec::as_slice);
                let error = arguments.iter().find(|argument| argument["subtype"] == "error");
                self.logged.push(Logged {
                    text: arguments.iter().map(describe).collect::<Vec<_>>().join(" "),
                    error: error
                        .and_then(|error| describe(error).lines().next().map(str::to_owned)),
                });
            }
            _ => {}
        }
    }

    fn begin(&mut self, params: &Value) {
        let (request, loader) = (&params["request"], text(&params["loaderId"]));
        let Some(url) = text(&request["url"])
            .parse::<Url>()
            .ok()
            .filter(|url| url.scheme().starts_with("http"))
        else {
            return;
        };
        let kind = text(&params["type"]);
        let is_top = kind == "Document" && params["frameId"] == *self.top_frame;
        let mut headers = request["headers"].as_object().into_iter().flatten();
        let is_guess = headers
            .any(|(name, value)| format!("{name}{value}").to_lowercase().contains("prefetch"));
        // A worker's requests have no loader, and their ends are not reported here.
        if !is_top && (is_guess || loader.is_empty() || self.exchanges.len() >= MOST_EXCHANGES) {
            return;
        }
        let (status, mime, error, started) = (None, String::new(), None, Instant::now());
        let exchange = Exchange {
            method: text(&request["method"]),
            url,
            kind,
            is_top,
            status,
            mime,
            error,
            is_open: true,
            started,
            order: self.changes,
            loader,
        };
        self.exchanges.insert(text(&params["requestId"]), exchange);
        self.changes += 1;
    }

    fn advance(&mut self, params: &Value) {
        let Some(exchange) = params["requestId"].as_str().and_then(|id| self.exchanges.get_mut(id))
        else {
            return;
        };
        self.changes += 1;
        if let Some(status) = params["response"]["status"].as_u64() {
            exchange.status = u16::try_from(status).ok();
            exchange.mime = text(&params["response"]["mimeType"]);
            let is_endless = exchange.mime == "text/event-stream";
            exchange.is_open &= exchange.is_top || (status < 400 && !is_endless);
            return;
        }
        exchange.is_open = false;
        let causes = [
            &params["corsErrorStatus"]["corsError"],
            &params["blockedReason"],
            &params["errorText"],
        ];
        // The error page of a failed navigation finishes under the same id.
        exchange.error =
            exchange.error.take().or(causes.into_iter().map(text).find(|cause| !cause.is_empty()));
    }

    fn add_context(&mut self, context: &Value) {
        let (frame, origin) = (text(&context["auxData"]["frameId"]), text(&context["origin"]));
        if frame == self.top_frame {
            self.top_origin = origin;
        } else if origin != self.top_origin {
            self.foreign_frames.extend(context["id"].as_i64().map(|id| (id, frame)));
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
