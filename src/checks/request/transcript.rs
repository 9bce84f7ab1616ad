//! The request and the response as text, and the credentials that occur in them.

use crate::{
    checks::http::{Incoming, Outgoing},
    redact::names_a_credential,
};

/// Masking a shorter value everywhere would garble the rest.
const SHORTEST_SECRET: usize = 6;

#[derive(Default)]
pub struct Transcript {
    pub text: String,
    /// These are of headers and forms, and are masked wherever they occur: a server may echo them.
    pub credentials: Vec<String>,
}

impl Transcript {
    pub fn sent(&mut self, outgoing: &Outgoing) {
        self.text += &format!("{} {}\n", outgoing.method, outgoing.url);
        for (name, value) in outgoing.url.query_pairs() {
            self.note(&name, &value);
        }
        for (name, value) in &outgoing.headers {
            self.header(name, value);
        }
        let body = outgoing.body.as_deref().unwrap_or_default();
        for (name, value) in url::form_urlencoded::parse(body.as_bytes()) {
            self.note(&name, &value);
        }
        self.body(body);
    }

    pub fn received(&mut self, incoming: &Incoming) {
        self.text += &format!("{:?} {}\n", incoming.version, incoming.status);
        for (name, value) in &incoming.headers {
            self.header(name.as_str(), &String::from_utf8_lossy(value.as_bytes()));
        }
        self.body(&readable_body(incoming));
    }

    fn header(&mut self, name: &str, value: &str) {
        self.text +=
            &format!("{name}: {}\n", if names_a_credential(name) { "[masked]" } else { value });
        let lower = name.to_lowercase();
        let count = if lower == "set-cookie" { 1 } else { usize::MAX };
        for part in value.split(';').take(count) {
            // The token comes after `Bearer ` or after a cookie's name.
            let separator = if lower.contains("cookie") { '=' } else { ' ' };
            self.note(name, part.trim().split_once(separator).map_or(part, |(_, token)| token));
        }
    }

    fn body(&mut self, body: &str) {
        self.text += &if body.is_empty() { "\n".to_owned() } else { format!("\n{body}\n\n") };
    }

    fn note(&mut self, name: &str, value: &str) {
        if value.len() >= SHORTEST_SECRET && names_a_credential(name) {
            self.credentials.push(value.to_owned());
        }
    }
}

pub fn readable_body(incoming: &Incoming) -> String {
    let text = incoming.text();
    if text.contains('\0') {
        return format!("[{} bytes, blake3:{}]", incoming.body.len(), blake3::hash(&incoming.body));
    }
    text
}
