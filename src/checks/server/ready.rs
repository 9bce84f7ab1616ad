//! Asks a server once whether it is ready.

use std::time::Duration;

use bstr::ByteSlice;
use percent_encoding::percent_decode_str;
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::TcpStream,
};
use url::Url;

use super::port;
use crate::checks::{
    http::{Outgoing, SendError},
    site::Site,
};

/// These listen on a port at once, and hang up for as long as the server behind them does not.
const FORWARDERS: [&str; 4] = ["docker", "docker-compose", "podman", "ssh"];
/// A server of an unknown protocol that has not hung up by then is waiting for its client.
const SILENCE: Duration = Duration::from_millis(200);
const LONGEST_REPLY: Duration = Duration::from_secs(2);

pub enum NotReady {
    /// Nothing listens there.
    Absent(String),
    Starting(String),
}

/// Without a `path`, any answer will do.
pub async fn over_http(site: &Site, path: Option<&str>, limit: Duration) -> Result<(), NotReady> {
    let probe = match path {
        Some(path) => Outgoing::new("GET", site.url(path)),
        None => Outgoing::new("HEAD", site.url("/")),
    };
    let cause = match probe.send(site, limit).await {
        Ok(answer) if path.is_some() && !answer.status.is_success() => {
            format!("{} gives HTTP {}", probe.url.path(), answer.status.as_u16())
        }
        Ok(_) | Err(SendError::TooLarge) => return Ok(()),
        Err(SendError::Timeout) => "no reply came".to_owned(),
        // The browser may trust a local certificate that this client does not.
        Err(SendError::Untrusted(_)) => return Ok(()),
        // Where this client has no HTTPS, an open port is all that it can see.
        Err(SendError::NoTls) if port::connect(&site.base).await.is_some() => return Ok(()),
        Err(SendError::NoTls) => "its port is closed".to_owned(),
        Err(SendError::Broken(cause)) => return Err(NotReady::Absent(cause)),
    };
    Err(NotReady::Starting(cause))
}

/// An open port is enough, except for the servers that are known to open it before they can serve.
/// The address, the command or the log tells them.
pub async fn over_tcp(url: &Url, command: &str, log: &str) -> Result<(), NotReady> {
    let closed = || NotReady::Absent("its port is closed".into());
    let stream = port::connect(url).await.ok_or_else(closed)?;
    let protocol = Protocol::of(url, command, log);
    let is_forwarded = starts_any(command, &FORWARDERS);
    let (greeting, limit) = match protocol {
        Some(protocol) => (protocol.greeting(url), LONGEST_REPLY),
        None if is_forwarded => (Vec::new(), SILENCE),
        None => return Ok(()),
    };
    let cause = match tokio::time::timeout(limit, reply(stream, &greeting)).await {
        Ok(None) if is_forwarded => "its port is open, and hangs up at once",
        Ok(Some(reply)) if protocol.is_some_and(|it| it.means_not_yet(&reply)) => {
            "its port is open, and it says that it is still starting"
        }
        _ => return Ok(()),
    };
    Err(NotReady::Starting(cause.into()))
}

/// Gives `None` if the server hangs up.
async fn reply(mut stream: TcpStream, greeting: &[u8]) -> Option<Vec<u8>> {
    stream.write_all(greeting).await.ok()?;
    let mut reply = Vec::with_capacity(4096);
    (stream.read_buf(&mut reply).await.ok()? > 0).then_some(reply)
}

fn starts_any(command: &str, programs: &[&str]) -> bool {
    command.split_whitespace().any(|word| {
        programs.contains(&word.trim_matches(['"', '\'']).rsplit('/').next().unwrap_or(word))
    })
}

#[derive(Clone, Copy)]
enum Protocol {
    Postgres,
    Redis,
}

impl Protocol {
    fn of(url: &Url, command: &str, log: &str) -> Option<Self> {
        let is_logged = |lines: &[&str]| lines.iter().any(|line| log.contains(line));
        if url.scheme().starts_with("postgres")
            || starts_any(command, &["postgres", "postmaster"])
            || is_logged(&["starting PostgreSQL", "the database system is"])
        {
            return Some(Self::Postgres);
        }
        let is_redis = url.scheme() == "redis"
            || starts_any(command, &["redis-server", "valkey-server"])
            || is_logged(&["Redis is starting", "Valkey is starting"]);
        is_redis.then_some(Self::Redis)
    }

    /// Neither holds a password: a refusal to sign in also shows that the server is up.
    fn greeting(self, url: &Url) -> Vec<u8> {
        match self {
            Self::Redis => b"PING\r\n".to_vec(),
            Self::Postgres => {
                let user = Some(url.username()).filter(|user| !user.is_empty());
                let user = percent_decode_str(user.unwrap_or("postgres")).decode_utf8_lossy();
                // This is the start-up message of protocol 3.0, which `pg_isready` sends too.
                let body = format!("\0\x03\0\0user\0{user}\0database\0postgres\0\0");
                [&(body.len() as u32 + 4).to_be_bytes(), body.as_bytes()].concat()
            }
        }
    }

    fn means_not_yet(self, reply: &[u8]) -> bool {
        match self {
            // The code is `cannot_connect_now`.
            Self::Postgres => reply.starts_with(b"E") && reply.contains_str("\0C57P03\0"),
            Self::Redis => reply.starts_with(b"-LOADING"),
        }
    }
}

#[cfg(test)]
mod tests {
    use tokio::net::TcpListener;

    use super::*;

    #[tokio::test]
    async fn an_open_port_is_ready_unless_its_server_says_otherwise() {
        for (scheme, command, answer, is_ready) in [
            ("tcp", "./queue", "", true),
            ("tcp", "docker run -p $PORT:3306 mysql", "", false),
            ("tcp", "docker run -p $PORT:3306 mysql", "hello", true),
            ("redis", "", "-LOADING Redis is loading the dataset in memory\r\n", false),
            ("tcp", "/opt/bin/redis-server", "-LOADING\r\n", false),
            ("redis", "", "-NOAUTH Authentication required.\r\n", true),
            ("postgres", "", "E\0\0\0\x20SFATAL\0C57P03\0", false),
            ("postgres", "", "E\0\0\0\x20SFATAL\0C28000\0", true),
        ] {
            let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
            let url = format!("{scheme}://{}", listener.local_addr().unwrap()).parse().unwrap();
            let serve = async {
                let (mut stream, _) = listener.accept().await.unwrap();
                stream.write_all(answer.as_bytes()).await.unwrap();
                stream.shutdown().await.unwrap();
                let _ = stream.read_to_end(&mut Vec::new()).await;
            };
            let (asked, ()) = tokio::join!(over_tcp(&url, command, ""), serve);
            assert_eq!(asked.is_ok(), is_ready, "{scheme} {command} {answer}");
        }
    }
}
