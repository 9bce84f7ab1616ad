//! The cookies and web storage of a user, from a storage state file, a tab or responses.

use std::{cmp::Reverse, collections::HashMap, fmt::Display, iter, path::Path};

use chromiumoxide::cdp::browser_protocol::network::CookieParam;
use itertools::Itertools;
use percent_encoding::percent_decode_str;
use serde::{Deserialize, Serialize, de::IgnoredAny};
use serde_json::{Value, json};
use url::Url;

use super::cookie::Cookie;
use crate::{
    checks::{
        browser::{CdpError, Tab},
        failure::Failure,
        http::{Incoming, Outgoing},
        site::{self, Site},
    },
    config::is_http,
    model::{Reason, text},
    sys::fs,
};

const MAX_FILE_BYTES: u64 = 16 << 20;
/// A shorter value is a setting, such as `dark`, unless its name says otherwise.
const SHORTEST_SECRET: usize = 12;
const SHORTEST_NAMED_SECRET: usize = 6;
const SECRET_NAMES: [&str; 7] = ["sess", "sid", "token", "auth", "jwt", "secret", "csrf"];

/// It has the form of Playwright's storage state.
#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct Storage {
    cookies: Vec<Cookie>,
    origins: Vec<StoredOrigin>,
}

#[derive(Clone, Deserialize)]
struct StoredOrigin {
    origin: String,
    #[serde(default, rename = "localStorage")]
    items: Vec<StoredItem>,
}

#[derive(Clone, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct StoredItem {
    name: String,
    value: String,
    /// It belongs in `sessionStorage`.
    #[serde(default)]
    is_of_tab: bool,
}

impl Storage {
    pub fn of_file(file: &str, root: &Path) -> Result<Self, Failure> {
        let unusable = |cause: &dyn Display| {
            let detail = format!("cannot use the storage state {file}: {cause}");
            let hint = "write it with Playwright's context.storageState({ path }); if a gate does, add: needs = [\"NAME\"]";
            Failure::error(Reason::StorageState, detail, hint)
        };
        let bytes =
            fs::read_limited(&root.join(file), MAX_FILE_BYTES).map_err(|it| unusable(&it))?;
        Self::parse(&text::decode(&bytes).map_err(|it| unusable(&it))?).map_err(|it| unusable(&it))
    }

    /// No error quotes the text, since that could be a cookie.
    fn parse(source: &str) -> Result<Self, String> {
        let keys = serde_json::from_str::<HashMap<String, IgnoredAny>>(source);
        let keys = keys.map_err(|cause| match cause.is_data() {
            true => {
                "it is no object, and a list of cookies goes under the key `cookies`".to_owned()
            }
            false => format!("it is not JSON: {cause}"),
        })?;
        // Any other JSON would pass for a user who is not signed in.
        if !keys.is_empty() && !keys.contains_key("cookies") && !keys.contains_key("origins") {
            return Err("it has neither `cookies` nor `origins`".to_owned());
        }
        let storage: Self =
            serde_json::from_str(source).map_err(|cause| match cause.to_string() {
                message if message.starts_with("missing field") => message,
                _ => format!(
                    "the value at line {} column {} is of the wrong kind",
                    cause.line(),
                    cause.column()
                ),
            })?;
        let is_unfit = |text: &str| {
            text.contains(|c: char| c.is_ascii_control() || c == ';')
                || text.trim_matches(' ') != text
        };
        match storage.cookies.iter().position(|it| is_unfit(&it.name) || is_unfit(&it.value)) {
            Some(index) => Err(format!(
                "cookie {} holds a semicolon, a control character or an outer space, which a browser refuses",
                index + 1
            )),
            None => Ok(storage),
        }
    }

    /// Gives what a tab that started with this holds now. Only its present origin can be read.
    pub async fn after_visit(&self, tab: &Tab) -> Result<Self, CdpError> {
        let present: StoredOrigin = tab.ask("storedItems", json!([])).await?;
        let is_local =
            |it: &StoredOrigin| it.origin.parse().is_ok_and(|url| site::is_loopback(&url));
        let mut origins = self.origins.clone();
        origins.retain(|it| it.origin != present.origin && !(is_local(it) && is_local(&present)));
        origins.push(present);
        Ok(Self { cookies: tab.cookies().await?, origins })
    }

    pub fn take_cookies(&mut self, url: &Url, response: &Incoming) {
        let headers = response.headers.get_all("set-cookie").into_iter();
        for cookie in
            headers.filter_map(|it| Cookie::parse(str::from_utf8(it.as_bytes()).ok()?, url))
        {
            self.cookies.retain(|old| !cookie.replaces(old));
            self.cookies.push(cookie);
        }
    }

    /// Adds the cookies for its address, except those that its own `Cookie` header names.
    pub fn add_cookies(&self, mut outgoing: Outgoing) -> Outgoing {
        let own = outgoing.header("cookie").unwrap_or_default().to_owned();
        let is_named =
            |name: &str| own.split(';').any(|it| it.trim().split('=').next() == Some(name));
        let pairs = self
            .current(&outgoing.url)
            .rev()
            .filter(|cookie| cookie.is_sent_to(&outgoing.url) && !is_named(&cookie.name))
            .unique_by(|cookie| (&cookie.name, cookie.path()))
            .sorted_by_key(|cookie| Reverse(cookie.path().len()))
            .map(|cookie| format!("{}={}", cookie.name, cookie.value));
        let header = iter::once(own.clone()).chain(pairs).filter(|it| !it.is_empty()).join("; ");
        if header != own {
            outgoing.headers.retain(|(name, _)| !name.eq_ignore_ascii_case("cookie"));
            outgoing.headers.push(("Cookie".into(), header));
        }
        outgoing
    }

    /// A cookie also stays with the server that set it, whose API the page may call.
    pub fn cookies_for_browser(&self, site: &Site) -> Vec<CookieParam> {
        let params = |cookie: &Cookie| {
            let setter = site.neighbours.iter().find(|url| is_http(url) && cookie.was_set_by(url));
            setter.into_iter().chain([&site.base]).map(|url| cookie.for_browser(url)).collect_vec()
        };
        self.current(&site.base).flat_map(params).collect()
    }

    /// Those that this very host set come last, and so win over another loopback's.
    fn current(&self, url: &Url) -> std::vec::IntoIter<&Cookie> {
        self.cookies.iter().filter(|it| it.is_current()).sorted_by_key(|it| it.was_set_by(url))
    }

    pub fn secrets(&self) -> Vec<String> {
        let mut secrets = Vec::new();
        for Cookie { name, value, http_only, .. } in &self.cookies {
            let is_credential = *http_only == Some(true) || names_a_secret(name);
            let decoded = percent_decode_str(value.trim_matches('"')).decode_utf8_lossy();
            let spellings = [value.clone(), decoded.into_owned()].into_iter().dedup();
            secrets.extend(spellings.filter(|value| is_secret(value, is_credential)));
        }
        for StoredItem { name, value, .. } in self.origins.iter().flat_map(|it| &it.items) {
            secrets.extend(is_secret(value, names_a_secret(name)).then(|| value.clone()));
            secrets_within(name, &serde_json::from_str(value).unwrap_or_default(), &mut secrets);
        }
        secrets
    }

    pub fn items(&self, base: &Url) -> Vec<&StoredItem> {
        let saved_for = |matches: &dyn Fn(&Url) -> bool| -> Vec<&StoredItem> {
            let is_for_base = |it: &&StoredOrigin| it.origin.parse().is_ok_and(|url| matches(&url));
            self.origins.iter().filter(is_for_base).flat_map(|it| &it.items).collect()
        };
        let exact = saved_for(&|url| site::same_server(url, base));
        if exact.is_empty() && site::is_loopback(base) {
            saved_for(&site::is_loopback)
        } else {
            exact
        }
    }
}

fn names_a_secret(name: &str) -> bool {
    SECRET_NAMES.iter().any(|part| name.to_lowercase().contains(part))
}

fn is_secret(value: &str, is_credential: bool) -> bool {
    // A name such as `sidebar` looks secret too, and its value is a word.
    let is_word = value.bytes().all(|byte| byte.is_ascii_lowercase());
    value.len() >= SHORTEST_SECRET
        || is_credential && !is_word && value.len() >= SHORTEST_NAMED_SECRET
}

/// Apps store their tokens inside JSON, and print them alone.
fn secrets_within(name: &str, json: &Value, secrets: &mut Vec<String>) {
    match json {
        Value::String(text) if names_a_secret(name) && is_secret(text, true) => {
            secrets.push(text.clone());
        }
        Value::Array(items) => items.iter().for_each(|item| secrets_within(name, item, secrets)),
        Value::Object(map) => map.iter().for_each(|(key, item)| secrets_within(key, item, secrets)),
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_that_is_no_storage_state_is_refused_with_its_cause_and_no_value() {
        for (source, cause) in [
            (r#"{"cookies": [],}"#, "not JSON: trailing comma at line 1"),
            (r#"[{"name": "sid", "value": "s3cret"}]"#, "under the key `cookies`"),
            (r#"{"Cookies": [{"name": "sid", "value": "s3cret"}]}"#, "neither `cookies`"),
            (r#"{"cookies": [{"value": "s3cret"}]}"#, "missing field `name`"),
            (r#"{"cookies": ["sid=s3cret"]}"#, "line 1 column 25 is of the wrong kind"),
            (r#"{"cookies": [{"name": "sid", "value": "s3cret\n"}]}"#, "cookie 1 holds"),
        ] {
            let said = Storage::parse(source).err().unwrap();
            assert!(said.contains(cause) && !said.contains("s3cret"), "{said}");
        }
        assert!(Storage::parse("{}").is_ok() && Storage::parse(r#"{"origins": []}"#).is_ok());
    }
}
