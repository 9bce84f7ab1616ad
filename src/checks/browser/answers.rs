//! What a tab answers by itself, since the page waits for it: dialogs and mocked requests.

use std::collections::VecDeque;

use base64::{Engine, engine::general_purpose::STANDARD};
use serde_json::{Value, json};
use url::{Position, Url};

use super::{cdp::Untyped, traffic::Traffic};
use crate::model::text;

pub struct DialogAnswer {
    pub accepts: bool,
    /// This is typed into a `prompt`.
    pub text: Option<String>,
}

pub struct Mock {
    /// A path on any server or a whole address, with or without a query. `*` stands for any text.
    pub pattern: String,
    pub status: u16,
    pub body: String,
}

#[derive(Default)]
pub struct Answers {
    /// Each answers one dialog. Without one, a dialog is accepted.
    pub dialogs: VecDeque<DialogAnswer>,
    /// The last one that matches answers.
    pub mocks: Vec<Mock>,
}

impl Answers {
    pub fn to(&mut self, event: &str, params: &Value, traffic: &mut Traffic) -> Option<Untyped> {
        match event {
            "Page.javascriptDialogOpening" => Some(self.for_dialog(params)),
            "Fetch.requestPaused" => Some(self.for_request(params, traffic)),
            _ => None,
        }
    }

    fn for_dialog(&mut self, dialog: &Value) -> Untyped {
        let DialogAnswer { accepts, text } =
            self.dialogs.pop_front().unwrap_or(DialogAnswer { accepts: true, text: None });
        let text = text.as_deref().or(dialog["defaultPrompt"].as_str()).unwrap_or_default();
        Untyped("Page.handleJavaScriptDialog", json!({"accept": accepts, "promptText": text}))
    }

    fn for_request(&self, paused: &Value, traffic: &mut Traffic) -> Untyped {
        let (id, request) = (&paused["requestId"], &paused["request"]);
        let url = request["url"].as_str().and_then(|url| url.parse::<Url>().ok());
        // The page itself always comes from its server.
        let url = url.filter(|_| paused["resourceType"] != "Document");
        let Some(mock) = url.and_then(|url| self.mocks.iter().rfind(|mock| mock.matches(&url)))
        else {
            return Untyped("Fetch.continueRequest", json!({"requestId": id}));
        };
        let header = |name: &str| {
            let mut headers = request["headers"].as_object().into_iter().flatten();
            headers.find(|(other, _)| other.eq_ignore_ascii_case(name))?.1.as_str()
        };
        let asked_method = header("Access-Control-Request-Method");
        let (status, body) =
            if asked_method.is_some() { (204, "") } else { (mock.status, &*mock.body) };
        let is_json = serde_json::from_str::<Value>(body).is_ok();
        let headers = [
            (
                "Content-Type",
                if is_json { "application/json" } else { "text/plain; charset=utf-8" },
            ),
            // A mock for another origin must get past the browser's own checks.
            ("Access-Control-Allow-Origin", header("Origin").unwrap_or("*")),
            ("Access-Control-Allow-Credentials", "true"),
            ("Access-Control-Allow-Methods", asked_method.unwrap_or("*")),
            (
                "Access-Control-Allow-Headers",
                header("Access-Control-Request-Headers").unwrap_or("*"),
            ),
        ];
        let headers = headers.map(|(name, value)| json!({"name": name, "value": value}));
        traffic.note_mock(paused["networkId"].as_str().unwrap_or_default(), &mock.pattern);
        let body = STANDARD.encode(body);
        let response = json!({"requestId": id, "responseCode": status, "responseHeaders": headers, "body": body});
        Untyped("Fetch.fulfillRequest", response)
    }
}

impl Mock {
    fn matches(&self, url: &Url) -> bool {
        let pattern = self.pattern.trim();
        let start =
            if pattern.contains("://") { Position::BeforeScheme } else { Position::BeforePath };
        let end = if pattern.contains('?') { Position::AfterQuery } else { Position::AfterPath };
        let asked = percent_encoding::percent_decode_str(&url[start..end]).decode_utf8_lossy();
        text::matches_wildcards(pattern, &asked)
            || text::matches_wildcards(&format!("/{pattern}"), &asked)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mock_matches_its_path_whatever_the_query() {
        let url = "http://localhost:3000/api/orders/7?full=1".parse().unwrap();
        for (pattern, matches) in [
            ("/api/orders/7", true),
            ("api/orders/7", true),
            ("/api/*", true),
            ("**/orders/*", true),
            ("/api/orders/7?full=*", true),
            ("http://localhost:*/api/orders/7", true),
            ("/api/orders", false),
            ("/api/orders/7?full=0", false),
        ] {
            let mock = Mock { pattern: pattern.into(), status: 200, body: String::new() };
            assert_eq!(mock.matches(&url), matches, "{pattern}");
        }
    }
}
