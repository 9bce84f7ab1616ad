//! Where a server is: by its `url`, by `--server-url`, or at a free port.

use itertools::Itertools;
use url::Url;

use super::port;
use crate::{
    checks::{failure::Failure, variables::Variables},
    config::{Config, Server, is_http, parse_address, with_port},
    model::{ErrorCode, Reason, Result},
};

/// For a server that harness starts, nothing answers at this address yet.
pub async fn declared(server: &Server, variables: &mut Variables) -> Result<Url, Failure> {
    let free_port = || port::free().map_err(port::cannot_listen);
    let Some(written) = &server.url else {
        // It goes by name, since dev servers refuse their own scripts to a page at 127.0.0.1.
        return Ok(port::local_url("localhost", free_port()?));
    };
    let filled = match server.run {
        Some(_) => with_port(written, free_port()?),
        None => None,
    };
    let expanded = variables.expand_braced(filled.as_ref().unwrap_or(written))?;
    let url = parse_address(&expanded).ok_or_else(|| {
        let detail = format!(
            "the `url` of server \"{}\" is no address once its variables are filled in",
            server.name
        );
        Failure::error(Reason::Server, detail, "correct them: it needs a host and a port")
    })?;
    if server.run.is_some() {
        port::require_free(&server.name, &url).await?;
    }
    Ok(url)
}

/// Reads a `--server-url`, and gives the server that it stands in for.
pub fn replacement<'a>(config: &'a Config, value: &str) -> Result<(&'a Server, Url)> {
    let hint = match config.servers.len() {
        0 => "declare a [[server]], or leave the flag out".to_owned(),
        1 => "write it like: --server-url http://localhost:3000".to_owned(),
        _ => {
            let names = config.servers.iter().map(|server| &server.name).join(", ");
            format!("write NAME=http://localhost:3000, where NAME is one of: {names}")
        }
    };
    let wrong = |cause| ErrorCode::Usage.error(format!("--server-url {value} {cause}"), &hint);
    let named = value.split_once('=').filter(|(name, _)| !name.contains("://"));
    let url = parse_address(named.map_or(value, |(_, address)| address));
    let is_tcp = url.as_ref().is_some_and(|url| !is_http(url));
    let server = match (named, &config.servers[..]) {
        (Some((name, _)), servers) => servers.iter().find(|server| server.name == name),
        (None, [only]) => Some(only),
        (None, servers) => servers.iter().filter(|it| it.is_tcp() == is_tcp).exactly_one().ok(),
    };
    let server = server.ok_or_else(|| wrong("does not name a declared server"))?;
    match url {
        Some(url) if server.is_tcp() || !is_tcp => Ok((server, url)),
        _ if server.is_tcp() => Err(wrong("is not an address with a host and a port")),
        _ => Err(wrong("is not an HTTP address")),
    }
}

/// Quotes an address without its credentials.
pub fn shown(url: &Url) -> String {
    let place = &url[url::Position::BeforeHost..url::Position::AfterPath];
    format!("{}://{}", url.scheme(), place.trim_end_matches('/'))
}
