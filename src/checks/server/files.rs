//! The built-in file server.

use std::{
    net::Ipv4Addr,
    path::{Path, PathBuf},
};

use axum::{
    Router,
    body::{Body, to_bytes},
    extract::Request,
    http::{HeaderValue, StatusCode, header::CONTENT_TYPE},
    response::{IntoResponse, Response},
};
use percent_encoding::percent_decode_str;
use tokio::{net::TcpListener, task::JoinHandle};
use tower_http::services::ServeDir;
use url::Url;

use super::port;
use crate::{checks::refusal::Refusal, config::Server};

pub struct Serving(JoinHandle<std::io::Result<()>>);

impl Drop for Serving {
    fn drop(&mut self) {
        self.0.abort();
    }
}

pub async fn serve(server: &Server, folder: &str, root: &Path) -> Result<(Url, Serving), Refusal> {
    let files = Files { folder: root.join(folder), spa: server.spa };
    if !files.folder.is_dir() {
        return Err(Refusal::error(
            super::REASON,
            format!("the folder \"{folder}\" of server \"{}\" does not exist", server.name),
            "correct `static`; if a gate builds it, add to the [[server]]: needs = [\"build\"]",
        ));
    }
    let listener =
        TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await.map_err(port::cannot_listen)?;
    let url =
        port::local_url("127.0.0.1", listener.local_addr().map_err(port::cannot_listen)?.port());
    let app = Router::new().fallback(move |request| files.answer(request));
    Ok((url, Serving(tokio::spawn(axum::serve(listener, app).into_future()))))
}

#[derive(Clone)]
struct Files {
    folder: PathBuf,
    spa: bool,
}

impl Files {
    async fn answer(self, request: Request) -> Response {
        let (head, _) = request.into_parts();
        let path = head.uri.path();
        let decoded = percent_decode_str(path).decode_utf8_lossy();
        // Other users of the machine can reach this port, so `.git` and `.env` stay private.
        let is_private =
            decoded.split('/').any(|name| name.starts_with('.') && name != ".well-known");
        let is_route = Path::new(&*decoded).extension().is_none();
        let candidates = [
            Some(head.uri.to_string()),
            is_route.then(|| format!("{}.html", path.trim_end_matches('/'))),
            (is_route && self.spa).then(|| "/index.html".to_owned()),
        ];
        for uri in candidates
            .into_iter()
            .flatten()
            .filter(|_| !is_private)
            .filter_map(|uri| uri.parse().ok())
        {
            let mut request = Request::from_parts(head.clone(), Body::empty());
            *request.uri_mut() = uri;
            match ServeDir::new(&self.folder).try_call(request).await {
                Ok(response) if response.status() == StatusCode::NOT_FOUND => {}
                Ok(response) => return with_charset(response.map(Body::new)).await,
                Err(_) => {}
            }
        }
        (StatusCode::NOT_FOUND, "404 Not Found").into_response()
    }
}

/// Static hosts declare UTF-8, and pages rely on it. A file in another encoding keeps its own word.
async fn with_charset(response: Response) -> Response {
    if response.headers().get(CONTENT_TYPE).is_none_or(|kind| kind != "text/html") {
        return response;
    }
    let (mut head, body) = response.into_parts();
    let Ok(bytes) = to_bytes(body, usize::MAX).await else {
        return StatusCode::INTERNAL_SERVER_ERROR.into_response();
    };
    if str::from_utf8(&bytes).is_ok() {
        head.headers.insert(CONTENT_TYPE, HeaderValue::from_static("text/html; charset=utf-8"));
    }
    Response::from_parts(head, bytes.into())
}
