//! One HTTP exchange. It follows no redirect, and reaches loopback without a proxy.

use std::{io::Read, time::Duration};

use ureq::{
    Agent,
    http::{HeaderMap, Request, StatusCode, Version},
};
use url::Url;

use super::site::{self, Site};

pub const MAX_BODY_MIB: u64 = 16;

#[derive(Clone)]
pub struct Outgoing {
    pub method: String,
    pub url: Url,
    pub headers: Vec<(String, String)>,
    pub body: Option<String>,
}

pub struct Incoming {
    pub version: Version,
    pub status: StatusCode,
    pub headers: HeaderMap,
    pub body: Vec<u8>,
}

pub enum Failure {
    Timeout,
    TooLarge,
    Broken(String),
}

impl Outgoing {
    pub fn new(method: &str, url: Url) -> Self {
        Self { method: method.into(), url, headers: Vec::new(), body: None }
    }

    pub fn with_header(mut self, name: &str, value: &str) -> Self {
        if self.header(name).is_none() {
            self.headers.push((name.into(), value.into()));
        }
        self
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        let found = self.headers.iter().find(|(known, _)| known.eq_ignore_ascii_case(name));
        found.map(|(_, value)| value.as_str())
    }

    pub async fn send(&self, site: &Site, timeout: Duration) -> Result<Incoming, Failure> {
        let mut outgoing = self.clone();
        outgoing.url.set_fragment(None);
        if let Some(address) = site.loopback.filter(|_| self.url.scheme() == "http") {
            let host = &self.url[url::Position::BeforeHost..url::Position::AfterPort];
            outgoing = outgoing.with_header("Host", host);
            let _ = outgoing.url.set_ip_host(address);
        }
        let (sender, answer) = tokio::sync::oneshot::channel();
        // Not tokio's blocking pool: after a signal, the runtime would wait for a hung server.
        std::thread::spawn(move || sender.send(outgoing.exchange(timeout)));
        answer.await.unwrap_or_else(|_| Err(Failure::Broken("the client stopped".into())))
    }

    fn exchange(self, timeout: Duration) -> Result<Incoming, Failure> {
        let mut config = Agent::config_builder()
            .http_status_as_error(false)
            .max_redirects(0)
            .allow_non_standard_methods(true)
            .user_agent(concat!("harness/", env!("CARGO_PKG_VERSION")))
            .timeout_global(Some(timeout));
        if site::is_loopback(&self.url) {
            config = config.proxy(None);
        }
        let agent = config.build().new_agent();
        let mut request = Request::builder().method(self.method.as_str()).uri(self.url.as_str());
        for (name, value) in &self.headers {
            request = request.header(name, value);
        }
        // Without a length these would go out chunked, which small servers can't read.
        let needs_length = matches!(self.method.as_str(), "POST" | "PUT" | "PATCH");
        let response = match self.body.or(needs_length.then(String::new)) {
            Some(body) => agent.run(request.body(body).map_err(ureq::Error::from)?),
            None => agent.run(request.body(()).map_err(ureq::Error::from)?),
        };
        let (head, content) = response?.into_parts();
        let limit = MAX_BODY_MIB << 20;
        let mut body = Vec::new();
        content.into_reader().take(limit + 1).read_to_end(&mut body).map_err(ureq::Error::from)?;
        if body.len() as u64 > limit {
            return Err(Failure::TooLarge);
        }
        Ok(Incoming { version: head.version, status: head.status, headers: head.headers, body })
    }
}

impl Incoming {
    pub fn header(&self, name: &str) -> &str {
        self.headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default()
    }

    /// In the charset that it declares, else as UTF-8.
    pub fn text(&self) -> String {
        let label = self.header("content-type").split("charset=").nth(1).unwrap_or_default();
        let encoding = encoding_rs::Encoding::for_label(label.trim_matches('"').as_bytes());
        encoding.unwrap_or(encoding_rs::UTF_8).decode(&self.body).0.into_owned()
    }
}

impl From<ureq::Error> for Failure {
    fn from(error: ureq::Error) -> Self {
        match error {
            ureq::Error::Timeout(_) => Self::Timeout,
            other => Self::Broken(other.to_string()),
        }
    }
}
