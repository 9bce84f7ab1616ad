//! `[[request]]`.

use std::borrow::Borrow;

use http::{HeaderName, Method};
use serde_json::Value;

use super::{
    fault::{Validity, refuse},
    macros::check_table,
    values::{TextMap, Texts, Timeout},
    web::{self, Statuses},
};
use crate::model::Reason;

check_table! {
    /// An HTTP request that must get the expected response.
    pub struct Request {
        /// The path on the server, such as `/api/orders`. `${NAME}` comes from the environment.
        pub path: String,
        /// The server's name, where there are several.
        pub server: Option<String>,
        /// The default is 30 seconds.
        pub timeout: Option<Timeout>,
        /// The default is `GET`.
        pub method: Option<String>,
        /// Headers to send. `$NAME` and `${NAME}` come from the environment and are masked.
        #[serde(default)]
        pub headers: TextMap,
        /// A page or request that runs first. This one starts with the cookies that it ended with.
        pub session: Option<String>,
        /// Text to send, or a table to send as JSON. `${NAME}` comes from the environment.
        pub body: Option<Value>,
        /// The HTTP status, or a list of those that pass. The default is any 2xx.
        #[serde(default)]
        pub expect_status: Statuses,
        /// What the JSON response must contain, as a table or as JSON text. It may hold more.
        pub expect_json: Option<Value>,
        /// Texts that the response's body must contain.
        #[serde(default)]
        pub expect_text: Texts,
        /// Reasons that do not refuse this request: `redirected` or `catch-all`.
        #[serde(default)]
        pub allow: Texts,
    }
}

impl Request {
    pub fn timeout(&self) -> Timeout {
        self.timeout.unwrap_or(web::DEFAULT_TIMEOUT)
    }

    pub fn method(&self) -> String {
        self.method.as_deref().unwrap_or("GET").trim().to_uppercase()
    }

    pub fn allows(&self, reason: impl Borrow<Reason>) -> bool {
        self.allow.contains(&reason.borrow().to_string())
    }

    /// TOML has no `null`, so the value may also be written as JSON text.
    pub fn expected_json(&self) -> Option<Value> {
        let written = self.expect_json.as_ref()?;
        let parsed = written.as_str().and_then(|text| serde_json::from_str(text).ok());
        Some(parsed.unwrap_or_else(|| written.clone()))
    }

    pub(super) fn validate(&self) -> Validity {
        web::validate_path(&self.path)?;
        web::validate_allow(&self.allow, &[Reason::Redirected, Reason::CatchAll])?;
        web::validate_filled("expect_text", &self.expect_text)?;
        if self.method().parse::<Method>().is_err() {
            let message = format!("\"{}\" is not an HTTP method", self.method());
            return refuse("method", message, "write one such as: method = \"POST\"");
        }
        let is_header = |name: &str, value: &str| {
            name.parse::<HeaderName>().is_ok() && !value.contains(['\r', '\n', '\0'])
        };
        if let Some((name, _)) = self.headers.iter().find(|(name, value)| !is_header(name, value)) {
            let message = format!("\"{name}\" is not a header's name with one line as its value");
            let hint = "write it like: headers = { Accept = \"application/json\" }";
            return refuse("headers", message, hint);
        }
        if let Some(Value::String(text)) = &self.expect_json
            && text.trim_start().starts_with(['{', '['])
            && let Err(cause) = serde_json::from_str::<Value>(text)
        {
            let hint = "correct it, or write a table: expect_json = { ok = true }";
            return refuse("expect_json", format!("`expect_json` is not JSON: {cause}"), hint);
        }
        Ok(())
    }
}
