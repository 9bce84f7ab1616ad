//! Playwright's storage state: the cookies and local storage of a user who has signed in.

use std::path::Path;

use chromiumoxide::cdp::browser_protocol::network::{CookieParam, CookieSameSite};
use serde::{Deserialize, Serialize};
use url::Url;

use crate::{
    checks::{refusal::Refusal, site},
    fs,
    model::text,
};

const MAX_FILE_BYTES: u64 = 16 << 20;
/// A shorter value is a setting, such as `dark`.
const SHORTEST_SECRET: usize = 12;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Storage {
    cookies: Vec<Cookie>,
    origins: Vec<Origin>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Cookie {
    name: String,
    value: String,
    domain: Option<String>,
    path: Option<String>,
    /// Seconds since 1970, or -1 for a session.
    expires: Option<f64>,
    http_only: Option<bool>,
    secure: Option<bool>,
    same_site: Option<CookieSameSite>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Origin {
    origin: String,
    #[serde(default)]
    local_storage: Vec<Item>,
}

#[derive(Deserialize, Serialize)]
pub struct Item {
    name: String,
    value: String,
}

impl Storage {
    pub fn read(root: &Path, file: &str) -> Result<Self, Refusal> {
        let bytes =
            fs::read_limited(&root.join(file), MAX_FILE_BYTES).map_err(|cause| cause.to_string());
        // The parser's own message could quote a cookie.
        let parse = |json: String| {
            serde_json::from_str(&json)
                .map_err(|cause| format!("it is no storage state, at line {}", cause.line()))
        };
        bytes.and_then(|bytes| text::decode(&bytes)).and_then(parse).map_err(|cause| {
            Refusal::error(
                "storage-state",
                format!("cannot use the storage state {file}: {cause}"),
                "write it with Playwright's context.storageState({ path }); if a gate does, add: needs = [\"NAME\"]",
            )
        })
    }

    pub fn secrets(&self) -> impl Iterator<Item = &String> {
        let items =
            self.origins.iter().flat_map(|origin| &origin.local_storage).map(|item| &item.value);
        self.cookies
            .iter()
            .map(|cookie| &cookie.value)
            .chain(items)
            .filter(|value| value.len() >= SHORTEST_SECRET)
    }

    /// What was saved for one loopback address holds for any, since the port changes with each run.
    pub fn cookies(&self, base: &Url) -> Vec<CookieParam> {
        let now = jiff::Timestamp::now().as_second() as f64;
        let current = self
            .cookies
            .iter()
            .filter(|cookie| cookie.expires.is_none_or(|at| at <= 0.0 || at > now));
        let convert = |cookie: &Cookie| {
            let is_local = |domain: &&String| {
                let url = Url::parse(&format!("http://{}", domain.trim_start_matches('.')));
                site::is_loopback(base) && url.is_ok_and(|url| site::is_loopback(&url))
            };
            let mut param = CookieParam::new(&cookie.name, &cookie.value);
            param.domain = cookie.domain.as_ref().filter(|domain| !is_local(domain)).cloned();
            param.url = param.domain.is_none().then(|| base.to_string());
            param.path = Some(cookie.path.clone().unwrap_or_else(|| "/".into()));
            (param.http_only, param.secure, param.same_site) =
                (cookie.http_only, cookie.secure, cookie.same_site.clone());
            param
        };
        current.map(convert).collect()
    }

    pub fn items(&self, base: &Url) -> Vec<&Item> {
        let saved_for = |matches: fn(&Url, &Url) -> bool| -> Vec<&Item> {
            let origins = self
                .origins
                .iter()
                .filter(|origin| origin.origin.parse().is_ok_and(|url| matches(&url, base)));
            origins.flat_map(|origin| &origin.local_storage).collect()
        };
        let exact = saved_for(site::same_server);
        if exact.is_empty() {
            saved_for(|a, b| site::is_loopback(a) && site::is_loopback(b))
        } else {
            exact
        }
    }
}
