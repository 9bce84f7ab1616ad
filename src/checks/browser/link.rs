//! The one connection to the browser, shared by all tabs.
//!
//! It uses chromiumoxide's transport and commands, but not its page handler: that drops events
//! which it can't parse, and blocks on dialogs.

use std::{collections::HashMap, sync::LazyLock};

use chromiumoxide::{
    Command, Connection, Method,
    cdp::browser_protocol::{page::HandleJavaScriptDialogParams, target::SessionId},
    error::CdpError,
    types::{EventMessage, Message, MethodId},
};
use futures::StreamExt;
use regex::Regex;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::{mpsc, oneshot};

/// JavaScript's strings may hold half of a character, and JSON parsers refuse those.
static SURROGATE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\\u[dD][89a-fA-F][0-9a-fA-F]{2}").expect("the pattern is valid"));

#[derive(Clone, Debug, PartialEq)]
pub enum Trouble {
    /// The browser is gone, or a message of its was lost.
    Disconnected,
    /// The tab's process died.
    Crashed,
    /// The browser turned the command down, most often because the page has just navigated.
    Rejected(String),
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Event {
    pub method: MethodId,
    #[serde(default)]
    pub params: Value,
    session_id: Option<String>,
}

impl Method for Event {
    fn identifier(&self) -> MethodId {
        self.method.clone()
    }
}

impl EventMessage for Event {
    fn session_id(&self) -> Option<&str> {
        self.session_id.as_deref()
    }
}

type Listener = Box<dyn FnMut(&Event) + Send>;
type Reply = oneshot::Sender<Result<Value, Trouble>>;

enum Order {
    Call { method: MethodId, session: Option<SessionId>, params: Value, reply: Reply },
    Listen(SessionId, Listener),
}

#[derive(Clone)]
pub struct Link(mpsc::UnboundedSender<Order>);

impl Link {
    pub async fn connect(address: &str) -> Result<Self, CdpError> {
        let connection = Connection::connect(address).await?;
        let (sender, orders) = mpsc::unbounded_channel();
        tokio::spawn(relay(connection, orders));
        Ok(Self(sender))
    }

    pub fn is_open(&self) -> bool {
        !self.0.is_closed()
    }

    /// The listener has had every event that precedes a reply by the time that reply is seen.
    pub fn listen(&self, session: SessionId, listener: impl FnMut(&Event) + Send + 'static) {
        let _ = self.0.send(Order::Listen(session, Box::new(listener)));
    }

    /// Sends the command at once, whether or not its reply is awaited.
    pub fn call<C: Command>(
        &self,
        session: Option<&SessionId>,
        command: C,
    ) -> impl Future<Output = Result<C::Response, Trouble>> + use<C> {
        let (reply, answer) = oneshot::channel();
        let (method, params) = (command.identifier(), json!(command));
        let _ = self.0.send(Order::Call { method, session: session.cloned(), params, reply });
        async {
            let value = answer.await.map_err(|_| Trouble::Disconnected)??;
            C::response_from_value(value).map_err(|cause| Trouble::Rejected(cause.to_string()))
        }
    }
}

async fn relay(
    mut connection: Connection<Event>,
    mut orders: mpsc::UnboundedReceiver<Order>,
) -> Option<()> {
    let mut waiting = HashMap::new();
    let mut listeners: HashMap<String, Listener> = HashMap::new();
    loop {
        let message = tokio::select! {
            order = orders.recv() => {
                match order? {
                    Order::Call { method, session, params, reply } => {
                        waiting.insert(connection.submit_command(method, session, params).ok()?, reply);
                    }
                    Order::Listen(session, listener) => drop(listeners.insert(session.into(), listener)),
                }
                continue;
            }
            message = connection.next() => match message? {
                Err(CdpError::InvalidMessage(text, _)) => serde_json::from_str(&SURROGATE.replace_all(&text, r"\ufffd")).ok()?,
                message => message.ok()?,
            },
        };
        match message {
            Message::Response(response) => {
                let result = match response.error {
                    Some(error) => Err(Trouble::Rejected(error.message)),
                    None => Ok(response.result.unwrap_or_default()),
                };
                if let Some(reply) = waiting.remove(&response.id) {
                    let _ = reply.send(result);
                }
            }
            Message::Event(event) if event.method == "Target.detachedFromTarget" => {
                listeners.remove(event.params["sessionId"].as_str().unwrap_or_default());
            }
            Message::Event(event) if event.method == "Page.javascriptDialogOpening" => {
                let accept = HandleJavaScriptDialogParams::new(true);
                let session = event.session_id.map(SessionId::from);
                connection.submit_command(accept.identifier(), session, json!(accept)).ok()?;
            }
            Message::Event(event) => {
                if let Some(listener) =
                    event.session_id().and_then(|session| listeners.get_mut(session))
                {
                    listener(&event);
                }
            }
        }
    }
}
