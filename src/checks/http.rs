//! One HTTP exchange. It follows no redirect, and reaches loopback without a proxy.

use std::{env, error::Error, io, iter, sync::Arc, time::Duration};

use encoding_rs::{Encoding, UTF_8};
use http::{HeaderMap, HeaderName, HeaderValue, Method, StatusCode, Version};
use mime::Mime;
use reqwest::{Client, NoProxy, Proxy, redirect};
use rustls::{ClientConfig, RootCertStore};
use url::Url;

use super::site::{self, Site};

pub const MAX_BODY_MIB: usize = 16;
/// The first of these that is set serves both HTTP and HTTPS.
const PROXY_VARIABLES: [&str; 6] =
    ["ALL_PROXY", "all_proxy", "HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "http_proxy"];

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

#[derive(Debug)]
pub enum SendError {
    Timeout,
    TooLarge,
    /// The CPU lacks instructions that the TLS provider needs.
    NoTls,
    /// The server's certificate was refused.
    Untrusted(String),
    Broken(String),
}

impl Outgoing {
    pub fn new(method: &str, url: Url) -> Self {
        Self { method: method.into(), url, headers: Vec::new(), body: None }
    }

    /// Adds the header unless there is one of that name.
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

    pub async fn send(&self, site: &Site, timeout: Duration) -> Result<Incoming, SendError> {
        // The provider would panic in the handshake. Plain HTTP runs none of its code.
        if self.url.scheme() == "https" && !graviola::util::is_cpu_supported() {
            return Err(SendError::NoTls);
        }
        let roots = RootCertStore { roots: webpki_roots::TLS_SERVER_ROOTS.into() };
        let exchange = self.exchange(self.client(site, roots)?);
        tokio::time::timeout(timeout, exchange).await.unwrap_or(Err(SendError::Timeout))
    }

    fn client(&self, site: &Site, roots: RootCertStore) -> Result<Client, SendError> {
        let tls =
            ClientConfig::builder_with_provider(Arc::new(rustls_graviola::default_provider()));
        let tls = tls.with_safe_default_protocol_versions()?.with_root_certificates(roots);
        let mut client = Client::builder()
            .tls_backend_preconfigured(tls.with_no_client_auth())
            .redirect(redirect::Policy::none())
            .user_agent(concat!("harness/", env!("CARGO_PKG_VERSION")))
            .no_proxy();
        if let (Some(name), Some(address)) = (self.url.domain(), site.loopback) {
            client = client.resolve(name, (address, 0).into());
        }
        let proxy = PROXY_VARIABLES.iter().find_map(|name| {
            let address = env::var(name).ok()?;
            Some((address.starts_with("socks"), Proxy::all(address).ok()?))
        });
        // This client does not speak SOCKS, so it goes past such a proxy.
        if let (Some((false, proxy)), false) = (proxy, site::is_loopback(&self.url)) {
            client = client.proxy(proxy.no_proxy(NoProxy::from_env()));
        }
        Ok(client.build()?)
    }

    async fn exchange(&self, client: Client) -> Result<Incoming, SendError> {
        let mut headers = HeaderMap::new();
        for (name, value) in &self.headers {
            headers.append(HeaderName::try_from(name)?, HeaderValue::try_from(value)?);
        }
        let body = self.body.clone().unwrap_or_default();
        // Small servers refuse these without a length, even when there is no body.
        if matches!(self.method.as_str(), "POST" | "PUT" | "PATCH") {
            headers.entry("content-length").or_insert(body.len().into());
        }
        let request = client.request(self.method.parse::<Method>()?, self.url.clone());
        let mut response = request.headers(headers).body(body).send().await?;
        let mut body = Vec::new();
        while let Some(chunk) = response.chunk().await? {
            body.extend_from_slice(&chunk);
            if body.len() > MAX_BODY_MIB << 20 {
                return Err(SendError::TooLarge);
            }
        }
        let headers = response.headers().clone();
        Ok(Incoming { version: response.version(), status: response.status(), headers, body })
    }
}

impl Incoming {
    pub fn header(&self, name: &str) -> &str {
        self.headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default()
    }

    pub fn media_type(&self) -> Option<Mime> {
        // HTTP allows white space before a semicolon, and the parser does not.
        self.header("content-type").replace([' ', '\t'], "").parse().ok()
    }

    /// Decodes the body in the charset that it declares, or else as UTF-8.
    pub fn text(&self) -> String {
        let named =
            |kind: Mime| Encoding::for_label(kind.get_param("charset")?.as_ref().as_bytes());
        self.media_type().and_then(named).unwrap_or(UTF_8).decode(&self.body).0.into_owned()
    }
}

/// Only the innermost error says what happened. The outer ones quote the address and its secrets.
impl<E: Error + 'static> From<E> for SendError {
    fn from(error: E) -> Self {
        let chain = iter::successors(Some(&error as &dyn Error), |&error| error.source());
        let root = chain.last().unwrap_or(&error);
        let cause = format!("{}{root}", if root.is::<io::Error>() { "io: " } else { "" });
        if cause.contains("certificate") { Self::Untrusted(cause) } else { Self::Broken(cause) }
    }
}

#[cfg(test)]
mod tests {
    use std::{
        io::{BufRead, BufReader, Read, Write},
        net::{Ipv4Addr, TcpListener},
        thread::{self, JoinHandle},
    };

    use rustls::{ServerConfig, ServerConnection, StreamOwned, pki_types::PrivateKeyDer};

    use super::*;

    /// It is self-signed, names only `localhost`, and is trusted by nothing but these tests.
    const CERTIFICATE: &[u8] = include_bytes!("../../fixtures/pages/tls/certificate.der");
    const KEY: &[u8] = include_bytes!("../../fixtures/pages/tls/key.der");
    const TIMEOUT: Duration = Duration::from_secs(30);

    /// Answers one request on loopback. The thread gives the head of that request.
    fn serve(scheme: &str, headers: &str, body: &[u8]) -> (Site, JoinHandle<io::Result<String>>) {
        fn answer(mut stream: impl Read + Write, response: &[u8]) -> io::Result<String> {
            let (mut reader, mut head) = (BufReader::new(&mut stream), String::new());
            while reader.read_line(&mut head)? > 2 {}
            stream.write_all(response).and_then(|()| stream.flush()).map(|()| head)
        }
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
        let base = format!("{scheme}://localhost:{}", listener.local_addr().unwrap().port());
        let head = format!("HTTP/1.1 200 OK\r\ncontent-length: {}\r\n{headers}\r\n", body.len());
        let (response, is_plain) = ([head.as_bytes(), body].concat(), scheme == "http");
        let server = thread::spawn(move || {
            let (stream, _) = listener.accept()?;
            if is_plain {
                return answer(stream, &response);
            }
            let tls =
                ServerConfig::builder_with_provider(rustls_graviola::default_provider().into())
                    .with_safe_default_protocol_versions()
                    .unwrap()
                    .with_no_client_auth()
                    .with_single_cert(vec![CERTIFICATE.into()], PrivateKeyDer::Pkcs8(KEY.into()));
            let connection = ServerConnection::new(tls.unwrap().into()).unwrap();
            answer(StreamOwned::new(connection, stream), &response)
        });
        let loopback = Some(Ipv4Addr::LOCALHOST.into());
        (Site { loopback, ..Site::new(base.parse().unwrap()) }, server)
    }

    async fn send(method: &str, site: &Site) -> Result<Incoming, SendError> {
        Outgoing::new(method, site.url("/a#b")).send(site, TIMEOUT).await
    }

    fn gzip(bytes: &[u8]) -> Vec<u8> {
        let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
        encoder.write_all(bytes).unwrap();
        encoder.finish().unwrap()
    }

    #[tokio::test]
    async fn https_needs_a_trusted_certificate_for_that_name() {
        let (site, _) = serve("https", "", b"hello");
        let refused = send("GET", &site).await;
        if !graviola::util::is_cpu_supported() {
            return assert!(matches!(refused, Err(SendError::NoTls)));
        }
        assert!(matches!(refused, Err(SendError::Untrusted(_))));
        for (host, expected) in [("localhost", Some("hello")), ("127.0.0.1", None)] {
            let (mut site, _) = serve("https", "", b"hello");
            site.base.set_host(Some(host)).unwrap();
            let mut roots = RootCertStore::empty();
            roots.add(CERTIFICATE.into()).unwrap();
            let request = Outgoing::new("GET", site.url("/"));
            match request.exchange(request.client(&site, roots).unwrap()).await {
                Ok(response) => assert_eq!(Some(&*response.text()), expected),
                Err(error) => assert!(matches!((error, expected), (SendError::Untrusted(_), None))),
            }
        }
    }

    #[tokio::test]
    async fn a_post_without_a_body_has_a_length_and_names_its_host() {
        let (site, server) = serve("http", "", b"");
        send("POST", &site).await.unwrap();
        let head = server.join().unwrap().unwrap();
        for line in ["POST /a HTTP", "content-length: 0", "host: localhost:", "encoding: gzip"] {
            assert!(head.contains(line), "{head}");
        }
    }

    #[tokio::test]
    async fn gzip_is_unpacked_up_to_the_limit() {
        let packed = |body: &[u8]| serve("http", "content-encoding: gzip\r\n", &gzip(body)).0;
        assert_eq!(send("GET", &packed(b"hello")).await.unwrap().text(), "hello");
        assert_eq!(send("HEAD", &packed(b"hello")).await.unwrap().text(), "");
        let huge = packed(&vec![0; (MAX_BODY_MIB << 20) + 1]);
        assert!(matches!(send("GET", &huge).await, Err(SendError::TooLarge)));
    }

    #[tokio::test]
    async fn a_body_is_read_in_the_charset_that_it_declares() {
        for (kind, body) in [
            ("text/plain", "é".as_bytes()),
            ("text/plain;", "é".as_bytes()),
            ("text/plain ;charset=latin1", b"\xe9"),
            ("text/plain; Charset=\"ISO-8859-1\"; format=flowed", b"\xe9"),
        ] {
            let (site, _) = serve("http", &format!("content-type: {kind}\r\n"), body);
            let response = send("GET", &site).await.unwrap();
            assert_eq!(response.text(), "é", "{kind}");
            assert_eq!(response.media_type().unwrap().subtype(), "plain");
        }
    }
}
