//! What an agent host sends to a hook, and what it reads back.

use std::path::PathBuf;

use serde_json::{Value, json};

/// Starts every reason, so that one which comes back as a prompt is known as ours.
pub(super) const LEAD: &str = "harness: this turn's changes are not verified yet.";

pub struct Payload(Value);

/// The strongest comes last.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub enum Answer {
    Allow,
    /// Lets the turn end, and shows this to the user.
    Warn(String),
    /// Sends the agent back to work with this reason.
    Block(String),
}

impl Payload {
    pub fn parse(text: &str) -> Result<Self, String> {
        match serde_json::from_str(text) {
            Ok(object @ Value::Object(_)) => Ok(Self(object)),
            Ok(_) => Err("it is not a JSON object".into()),
            Err(cause) => Err(cause.to_string()),
        }
    }

    /// Where the agent works. Cursor names its workspaces instead.
    pub fn folders(&self) -> Vec<PathBuf> {
        let named = |value: &Value| value.as_str().filter(|path| !path.is_empty()).map(Into::into);
        let workspaces = self.0["workspace_roots"].as_array().into_iter().flatten();
        named(&self.0["cwd"])
            .map_or_else(|| workspaces.filter_map(named).collect(), |cwd| vec![cwd])
    }

    pub(super) fn session(&self) -> &str {
        self.0["conversation_id"].as_str().or(self.0["session_id"].as_str()).unwrap_or_default()
    }

    /// The host says that a hook has already sent this turn back. It does not always say so.
    pub(super) fn is_repeat(&self) -> bool {
        self.0["stop_hook_active"] == true || self.0["loop_count"].as_u64().is_some_and(|n| n > 0)
    }

    /// Cursor and Gemini CLI submit a hook's reason as the next prompt.
    pub(super) fn prompt_is_ours(&self) -> bool {
        self.0["prompt"].as_str().is_some_and(|prompt| prompt.contains(LEAD))
    }

    /// The user cancelled the turn, or the host gave up on it.
    pub fn was_cut_short(&self) -> bool {
        self.0["status"] == "aborted" || self.0["status"] == "error"
    }

    fn is_from_cursor(&self) -> bool {
        ["conversation_id", "loop_count"].iter().any(|key| self.0.get(key).is_some())
    }
}

impl Answer {
    /// Codex refuses an answer with any key that it does not know.
    pub fn to_json(&self, payload: Option<&Payload>) -> Value {
        match self {
            Self::Allow => json!({}),
            Self::Warn(message) => json!({"systemMessage": message}),
            Self::Block(reason) if payload.is_some_and(Payload::is_from_cursor) => {
                json!({"followup_message": reason})
            }
            Self::Block(reason) => json!({"decision": "block", "reason": reason}),
        }
    }
}
