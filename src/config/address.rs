//! A server's address, as `url` and `--server-url` give it.

use url::Url;

const USUAL_PORTS: [(&str, u16); 8] = [
    ("postgres", 5432),
    ("postgresql", 5432),
    ("mysql", 3306),
    ("mariadb", 3306),
    ("redis", 6379),
    ("rediss", 6379),
    ("mongodb", 27017),
    ("amqp", 5672),
];

/// Reads an address as people write it: `localhost:3000` means HTTP. The result has a host and a port.
pub fn parse_address(text: &str) -> Option<Url> {
    let text = text.trim();
    let scheme = if text.contains("://") { "" } else { "http://" };
    let mut url = Url::parse(&format!("{scheme}{text}")).ok()?;
    if url.port_or_known_default().is_none() {
        // SQLAlchemy and its kin add a driver, as in `postgresql+psycopg`.
        let protocol = url.scheme().split('+').next()?;
        let (_, port) = USUAL_PORTS.iter().find(|(known, _)| *known == protocol)?;
        url.set_port(Some(*port)).ok()?;
    }
    (url.has_host() && !text.starts_with('/')).then_some(url)
}

pub fn is_http(url: &Url) -> bool {
    matches!(url.scheme(), "http" | "https")
}

/// Fills in `$PORT`. It gives `None` for an address without it.
pub fn with_port(text: &str, port: u16) -> Option<String> {
    let port = format!(":{port}");
    Some(text.replace(":${PORT}", &port).replace(":$PORT", &port)).filter(|filled| filled != text)
}

#[cfg(test)]
mod tests {
    #[test]
    fn an_address_needs_a_host_and_a_port() {
        for (written, expected) in [
            ("localhost:3000", Some("http://localhost:3000/")),
            ("postgresql+psycopg://u@localhost/a", Some("postgresql+psycopg://u@localhost:5432/a")),
            ("tcp://[::1]:9", Some("tcp://[::1]:9")),
            ("tcp://localhost", None),
            ("postgres:///app", None),
            ("file:///srv", None),
            ("/health", None),
        ] {
            assert_eq!(super::parse_address(written).map(String::from).as_deref(), expected);
        }
    }
}
