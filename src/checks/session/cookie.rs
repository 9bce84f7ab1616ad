//! One cookie, as Chromium and Playwright spell it and as HTTP sets it.

use chromiumoxide::cdp::browser_protocol::network::{CookieParam, CookieSameSite};
use jiff::Timestamp;
use serde::Deserialize;
use url::Url;

use crate::checks::site;

#[derive(Clone, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Cookie {
    pub name: String,
    pub value: String,
    /// With a dot before it, it takes in its subdomains.
    domain: Option<String>,
    path: Option<String>,
    /// It is in seconds since 1970, or -1 for a session.
    expires: Option<f64>,
    pub http_only: Option<bool>,
    secure: Option<bool>,
    same_site: Option<CookieSameSite>,
}

fn now() -> f64 {
    Timestamp::now().as_second() as f64
}

impl Cookie {
    /// Reads a `Set-Cookie` header of the response from this address.
    pub fn parse(header: &str, url: &Url) -> Option<Self> {
        let mut parts = header.split(';');
        let (name, value) = parts.next()?.split_once('=')?;
        let folder = url.path().rsplit_once('/').map(|(folder, _)| folder);
        let mut cookie = Self {
            name: name.trim().to_owned(),
            value: value.trim().to_owned(),
            domain: url.host_str().map(str::to_owned),
            path: folder.filter(|folder| !folder.is_empty()).map(str::to_owned),
            ..Self::default()
        };
        let (mut by_age, mut by_date) = (None, None);
        for part in parts {
            let (key, value) = part.split_once('=').unwrap_or((part, ""));
            match (&*key.trim().to_lowercase(), value.trim()) {
                ("domain", domain) if !domain.is_empty() => {
                    cookie.domain =
                        Some(format!(".{}", domain.trim_start_matches('.').to_lowercase()));
                }
                ("path", path) if path.starts_with('/') => cookie.path = Some(path.to_owned()),
                ("max-age", seconds) => by_age = seconds.parse::<i64>().ok(),
                ("expires", date) => by_date = seconds_of(date),
                ("httponly", _) => cookie.http_only = Some(true),
                ("secure", _) => cookie.secure = Some(true),
                ("samesite", policy) => cookie.same_site = same_site(policy),
                _ => {}
            }
        }
        // A server deletes a cookie with the date 0, which must not read as a session's.
        cookie.expires = by_age.map(|age| now() + age as f64).or(by_date).map(|at| at.max(1.0));
        // A browser refuses a cookie for another domain too.
        cookie.suits_host(url).then_some(cookie)
    }

    pub fn is_current(&self) -> bool {
        self.expires.is_none_or(|at| at <= 0.0 || at > now())
    }

    pub fn path(&self) -> &str {
        self.path.as_deref().unwrap_or("/")
    }

    fn host(&self) -> Option<&str> {
        self.domain.as_deref().map(|domain| domain.trim_start_matches('.'))
    }

    pub fn was_set_by(&self, url: &Url) -> bool {
        self.host() == url.host_str()
    }

    /// What was saved for one loopback address holds for any, since servers differ in theirs.
    fn is_local(&self) -> bool {
        let url = self.host().and_then(|host| Url::parse(&format!("http://{host}")).ok());
        url.is_some_and(|url| site::is_loopback(&url))
    }

    fn suits_host(&self, url: &Url) -> bool {
        let Some(domain) = &self.domain else { return true };
        self.was_set_by(url)
            || domain.starts_with('.') && url.host_str().is_some_and(|host| host.ends_with(domain))
            || self.is_local() && site::is_loopback(url)
    }

    pub fn is_sent_to(&self, url: &Url) -> bool {
        let is_below = url.path().strip_prefix(self.path()).is_some_and(|rest| {
            rest.is_empty() || rest.starts_with('/') || self.path().ends_with('/')
        });
        let is_private = url.scheme() == "https" || site::is_loopback(url);
        is_below && self.suits_host(url) && (is_private || self.secure != Some(true))
    }

    pub fn replaces(&self, old: &Self) -> bool {
        (&self.name, self.path()) == (&old.name, old.path())
            && (self.host() == old.host() || self.is_local() && old.is_local())
    }

    /// Gives it as the browser takes it for a page of the server at `base`.
    pub fn for_browser(&self, base: &Url) -> CookieParam {
        let mut param = CookieParam::new(&self.name, &self.value);
        param.domain =
            self.domain.clone().filter(|_| !(self.is_local() && site::is_loopback(base)));
        param.url = param.domain.is_none().then(|| base.to_string());
        param.path = Some(self.path().to_owned());
        (param.http_only, param.secure, param.same_site) =
            (self.http_only, self.secure, self.same_site.clone());
        param
    }
}

/// PHP and older servers write dashes in the date, and not all get the weekday right.
fn seconds_of(date: &str) -> Option<f64> {
    let date = date.split_once(',').map_or(date, |(_, date)| date).trim().replace('-', " ");
    Some(jiff::fmt::rfc2822::DateTimeParser::new().parse_timestamp(date).ok()?.as_second() as f64)
}

fn same_site(policy: &str) -> Option<CookieSameSite> {
    match &*policy.to_lowercase() {
        "strict" => Some(CookieSameSite::Strict),
        "lax" => Some(CookieSameSite::Lax),
        "none" => Some(CookieSameSite::None),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cookie_goes_where_a_browser_would_send_it() {
        let (local, remote) = ("http://localhost:1/auth/login", "https://shop.test/login");
        for (from, attributes, to, is_sent) in [
            (local, "", "http://127.0.0.1:2/auth/me", true),
            (local, "", "http://localhost:1/authors", false),
            (local, "; path=/; Secure", "http://localhost:1/", true),
            (local, "; Path=/", "http://shop.test/", false),
            (remote, "", "https://shop.test/orders", true),
            (remote, "", "https://api.shop.test/", false),
            (remote, "; Domain=Shop.test", "https://api.shop.test/", true),
            (remote, "; Domain=shop.test", "https://myshop.test/", false),
            (remote, "; Domain=other.test", "https://other.test/", false),
            (remote, "; Secure", "http://shop.test/", false),
            (remote, "; Max-Age=0", remote, false),
            (remote, "; expires=Thu, 01-Jan-1970 00:00:00 GMT", remote, false),
            (remote, "; Expires=Fri, 01 Jan 2100 00:00:00 GMT", remote, true),
            (remote, "; Max-Age=600; Expires=Thu, 01 Jan 1970 00:00:00 GMT", remote, true),
        ] {
            let cookie = Cookie::parse(&format!("id=a=b{attributes}"), &from.parse().unwrap());
            let sent = cookie.filter(|it| it.is_current() && it.is_sent_to(&to.parse().unwrap()));
            assert_eq!(
                sent.map(|it| it.value).as_deref(),
                is_sent.then_some("a=b"),
                "{attributes} {to}"
            );
        }
    }
}
