//! The one connection to the browser, shared by all tabs.
//!
//! It uses chromiumoxide's transport and commands, but not its page handler: that drops events
//! which it can't parse, and blocks on dialogs.

use std::{collections::HashMap, sync::LazyLock};

use chromiumoxide::{
    Command, Connection, Method,
    cdp::browser_protocol::target::SessionId,
    error::CdpError::InvalidMessage,
    types::{EventMessage, Message, MethodId},
};
use futures::StreamExt;
use regex::Regex;
use serde::{Deserialize, Serialize, Serializer};
use serde_json::{Value, json};
use tokio::sync::{mpsc, oneshot};

use crate::{checks::failure::Failure, model::Reason};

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

impl Method for CdpEvent {
    fn identifier(&self) -> MethodId {
        self.method.clone()
    }
}

impl EventMessage for CdpEvent {
    fn session_id(&self) -> Option<&str> {
        self.session_id.as_deref()
    }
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
    pub async fn connect(address: &str) -> chromiumoxide::Result<Self> {
        let connection = Connection::connect(address).await?;
        let (sender, orders) = mpsc::unbounded_channel();
        tokio::spawn(relay(connection, orders));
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

async fn relay(
    mut connection: Connection<CdpEvent>,
    mut orders: mpsc::UnboundedReceiver<Order>,
) -> Option<()> {
    let mut waiting = HashMap::new();
    let mut listeners: HashMap<String, EventHandler> = HashMap::new();
    loop {
        let message = tokio::select! {
            order = orders.recv() => {
                match order? {
                    Order::Call { method, session, params, reply } => {
                        let id = connection.submit_command(method, session, params).ok()?;
                        waiting.insert(id, reply);
                    }
                    Order::Listen(id, listener) => drop(listeners.insert(id.into(), listener)),
                }
                continue;
            }
            message = connection.next() => match message? {
                Err(InvalidMessage(text, _)) => serde_json::from_str(&SURROGATE.replace_all(&text, r"\ufffd")).ok()?,
                message => message.ok()?,
            },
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
                let session = event.session_id().unwrap_or_default();
                if let Some(listener) = listeners.get_mut(session) {
                    listener(&event);
                }
            }
        }
    }
}
