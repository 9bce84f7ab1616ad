//! The one connection to the browser, shared by all tabs.
//!
//! It uses chromiumoxide's commands, but not its transport, which needs a port, nor its page
//! handler, which drops events that it can't parse and blocks on dialogs.

use std::{collections::HashMap, io, sync::LazyLock};

use chromiumoxide::{
    Command, Method,
    cdp::browser_protocol::target::SessionId,
    types::{CallId, Message, MethodCall, MethodId},
};
use regex::bytes::Regex;
use serde::{Deserialize, Serialize, Serializer};
use serde_json::{Value, json};
use tokio::{
    io::{AsyncBufReadExt, AsyncRead, AsyncWrite, AsyncWriteExt, BufReader},
    sync::{mpsc, oneshot},
};

use crate::{checks::failure::Failure, model::Reason, sys::process::Channel};

/// This byte ends each message, in both directions.
const END: u8 = 0;
/// A picture comes as one message of some megabytes.
const READ_BYTES: usize = 256 * 1024;

/// JavaScript's strings may hold half of a character, and JSON parsers refuse those.
static SURROGATE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\\u[dD][89a-fA-F][0-9a-fA-F]{2}").expect("the pattern is valid"));

#[derive(Clone, Debug, PartialEq)]
pub enum CdpError {
    /// The browser is gone, or a message of its was lost.
    Disconnected,
    /// The tab's process died.
    Crashed,
    /// The browser turned the command down, most often because the page has just navigated.
    Rejected(String),
}

impl CdpError {
    pub fn rejected(cause: impl ToString) -> Self {
        Self::Rejected(cause.to_string())
    }
}

impl From<CdpError> for Failure {
    fn from(error: CdpError) -> Self {
        let detail = match error {
            CdpError::Disconnected => "the browser ended during the capture".to_owned(),
            CdpError::Rejected(cause) => format!("the browser turned a command down: {cause}"),
            CdpError::Crashed => {
                let hint = "look for a script that takes memory without end";
                return Self::fallback(Reason::BrowserError, "the page crashed its tab", hint);
            }
        };
        let hint = "run it again; if this repeats, give it more memory or set HARNESS_BROWSER to a recent Chromium";
        Self::error(Reason::Browser, detail, hint)
    }
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct CdpEvent {
    pub method: MethodId,
    #[serde(default)]
    pub params: Value,
    session_id: Option<String>,
}

/// A command by its name. The crate's own types demand fields that some versions of Chromium leave
/// out of a reply.
pub struct Untyped(pub &'static str, pub Value);

impl Serialize for Untyped {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.1.serialize(serializer)
    }
}

impl Method for Untyped {
    fn identifier(&self) -> MethodId {
        self.0.into()
    }
}

impl Command for Untyped {
    type Response = Value;
}

type EventHandler = Box<dyn FnMut(&CdpEvent) + Send>;
type ReplySender = oneshot::Sender<Result<Value, CdpError>>;

enum Order {
    Call { method: MethodId, session: Option<SessionId>, params: Value, reply: ReplySender },
    Listen(SessionId, EventHandler),
}

#[derive(Clone)]
pub struct CdpClient(mpsc::UnboundedSender<Order>);

impl CdpClient {
    pub fn over(channel: Channel) -> io::Result<Self> {
        let (requests, replies) = channel.into_streams()?;
        let ((sender, orders), (outbox, calls)) =
            (mpsc::unbounded_channel(), mpsc::unbounded_channel());
        // A write that waits for room must not hold up the reading.
        tokio::spawn(send_calls(calls, requests));
        tokio::spawn(relay(orders, outbox, replies));
        Ok(Self(sender))
    }

    pub fn is_open(&self) -> bool {
        !self.0.is_closed()
    }

    /// The listener has had every event that precedes a reply by the time that reply is seen.
    pub fn listen(&self, session: SessionId, listener: impl FnMut(&CdpEvent) + Send + 'static) {
        let _ = self.0.send(Order::Listen(session, Box::new(listener)));
    }

    /// Sends the command at once, whether or not its reply is awaited.
    pub fn call<C: Command>(
        &self,
        session: Option<&SessionId>,
        command: C,
    ) -> impl Future<Output = Result<C::Response, CdpError>> + use<C> {
        let (reply, answer) = oneshot::channel();
        let (method, params) = (command.identifier(), json!(command));
        let _ = self.0.send(Order::Call { method, session: session.cloned(), params, reply });
        async {
            let value = answer.await.map_err(|_| CdpError::Disconnected)??;
            C::response_from_value(value).map_err(CdpError::rejected)
        }
    }
}

async fn send_calls(
    mut calls: mpsc::UnboundedReceiver<MethodCall>,
    mut requests: impl AsyncWrite + Unpin,
) -> io::Result<()> {
    while let Some(call) = calls.recv().await {
        let mut message = serde_json::to_vec(&call)?;
        message.push(END);
        requests.write_all(&message).await?;
    }
    Ok(())
}

fn parse(message: &[u8]) -> Option<Message<CdpEvent>> {
    serde_json::from_slice(message)
        .or_else(|_| serde_json::from_slice(&SURROGATE.replace_all(message, br"\ufffd")))
        .ok()
}

async fn relay(
    mut orders: mpsc::UnboundedReceiver<Order>,
    outbox: mpsc::UnboundedSender<MethodCall>,
    replies: impl AsyncRead + Unpin,
) -> Option<()> {
    let mut messages = BufReader::with_capacity(READ_BYTES, replies).split(END);
    let (mut ids, mut waiting) = ((1..).map(CallId::new), HashMap::new());
    let mut listeners: HashMap<String, EventHandler> = HashMap::new();
    loop {
        let message = tokio::select! {
            order = orders.recv() => {
                match order? {
                    Order::Call { method, session, params, reply } => {
                        let (id, session_id) = (ids.next()?, session.map(String::from));
                        outbox.send(MethodCall { id, method, session_id, params }).ok()?;
                        waiting.insert(id, reply);
                    }
                    Order::Listen(id, listener) => drop(listeners.insert(id.into(), listener)),
                }
                continue;
            }
            message = messages.next_segment() => parse(&message.ok()??)?,
        };
        match message {
            Message::Response(response) => {
                let result = match response.error {
                    Some(error) => Err(CdpError::Rejected(error.message)),
                    None => Ok(response.result.unwrap_or_default()),
                };
                if let Some(reply) = waiting.remove(&response.id) {
                    let _ = reply.send(result);
                }
            }
            Message::Event(event) if event.method == "Target.detachedFromTarget" => {
                listeners.remove(event.params["sessionId"].as_str().unwrap_or_default());
            }
            Message::Event(event) => {
                let session = event.session_id.as_deref().unwrap_or_default();
                if let Some(listener) = listeners.get_mut(session) {
                    listener(&event);
                }
            }
        }
    }
}
