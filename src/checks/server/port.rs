//! Picks a free port, and refuses a fixed one that already answers.

use std::{
    io,
    net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr},
    ops::Range,
    time::Duration,
};

use tokio::net::{TcpSocket, TcpStream, ToSocketAddrs};
use url::{Host, Url};

use crate::{
    checks::{failure::Failure, site},
    config::is_http,
    model::Reason,
};

const LOOPBACKS: [IpAddr; 2] = [IpAddr::V4(Ipv4Addr::LOCALHOST), IpAddr::V6(Ipv6Addr::LOCALHOST)];
/// These lie below the ports that the system hands out by itself, one of which the browser or any
/// other program could be given while the server is still starting.
const PORTS: Range<u16> = 20_000..32_768;

/// Only the server that is about to start may answer at its address.
pub async fn require_free(name: &str, url: &Url) -> Result<(), Failure> {
    if connect(url).await.is_none() {
        return Ok(());
    }
    let port = url.port_or_known_default().unwrap_or_default();
    let detail = format!(
        "port {port} already answers, so it would not be server \"{name}\" of this checkout"
    );
    let (cure, flag) = match is_http(url) {
        true => ("remove `url` and use $PORT in `run`", url.to_string()),
        false => ("use $PORT in `url` and in `run`", format!("{name}={url}")),
    };
    let hint = format!("{cure}; or check that server, on the record as external");
    Err(Failure::error(
        Reason::PortTaken,
        detail,
        format!("{hint}: harness verify --server-url {flag}"),
    ))
}

pub async fn connect(url: &Url) -> Option<TcpStream> {
    let (host, port) = url.host().zip(url.port_or_known_default())?;
    if !matches!(host, Host::Domain(_)) || !site::is_loopback(url) {
        return open(format!("{host}:{port}")).await;
    }
    for address in LOOPBACKS {
        if let Some(stream) = open((address, port)).await {
            return Some(stream);
        }
    }
    None
}

pub fn local_url(host: &str, port: u16) -> Url {
    Url::parse(&format!("http://{host}:{port}")).expect("a host and a port make an address")
}

pub fn cannot_listen(cause: io::Error) -> Failure {
    let hint = "run harness where it may open a local port";
    Failure::error(Reason::Server, format!("cannot listen on loopback: {cause}"), hint)
}

/// Finds which of the two loopbacks is behind `localhost`: a server may listen on either.
pub async fn answering_loopback(url: &Url) -> Option<IpAddr> {
    if url.domain().is_none() || !site::is_loopback(url) {
        return None;
    }
    Some(connect(url).await?.peer_addr().ok()?.ip())
}

async fn open(address: impl ToSocketAddrs) -> Option<TcpStream> {
    tokio::time::timeout(Duration::from_secs(2), TcpStream::connect(address)).await.ok()?.ok()
}

pub fn free() -> io::Result<u16> {
    let [v4, v6] = LOOPBACKS;
    let is_taken = |tried: &io::Result<()>| {
        tried.as_ref().is_err_and(|cause| cause.kind() == io::ErrorKind::AddrInUse)
    };
    for _ in 0..100 {
        let random = getrandom::u32().map_err(|cause| io::Error::other(cause.to_string()))?;
        let port = PORTS.start + (random as usize % PORTS.len()) as u16;
        let tried = try_bind((v4, port).into());
        if !is_taken(&tried) && !is_taken(&try_bind((v6, port).into())) {
            return tried.map(|()| port);
        }
    }
    Err(io::ErrorKind::AddrInUse.into())
}

/// It does not listen, since a child that is starting holds a copy of the socket for a moment.
fn try_bind(address: SocketAddr) -> io::Result<()> {
    let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
    socket.set_reuseaddr(true)?;
    socket.bind(address)
}
