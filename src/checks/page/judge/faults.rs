//! `page-error` and `broken-resource`: the right page, and a part of it failed.

use itertools::Itertools;

use super::{super::facts::PageFacts, expectations::Expectations, scene::Scene, wording};
use crate::{
    checks::{
        browser::Exchange,
        failure::Failure,
        site::{self, Site},
    },
    config::Page,
    model::Reason,
};

/// Tools ask for these whether or not they exist: rustdoc's indexes, and what only a host serves.
const OPTIONAL: [&str; 4] = ["/trait.impl/", "/type.impl/", "/_vercel/", "/cdn-cgi/"];

pub fn check_faults(facts: &PageFacts, expected: &Expectations) -> Result<(), Failure> {
    let broken = broken(facts, expected.site);
    expected.enforce(exception(facts, expected.site).map(|text| {
        let cause = broken.first().map(|first| format!("; {first}")).unwrap_or_default();
        let detail = format!("its script threw {}{cause}", first_line(text));
        let hint = "fix that error; if it is harmless: allow = [\"page-error\"]";
        Failure::fail(Reason::PageError, detail, hint).with_excerpt(text)
    }))?;
    expected.enforce(broken.first().map(|first| {
        let hint = "fix the address or the server; if the page does without it: allow = [\"broken-resource\"]";
        Failure::fail(Reason::BrokenResource, first, hint).with_excerpt(broken[1..].join("\n"))
    }))
}

/// A picture that is not of the page is best explained by the app's own error.
pub fn with_cause(mut failure: Failure, scene: &Scene, expected: &Expectations) -> Failure {
    if matches!(failure.reason, Reason::ErrorOverlay | Reason::Redirected | Reason::BrowserError) {
        return failure;
    }
    let facts = scene.facts;
    let exception = exception(facts, expected.site);
    let logged = facts.traffic.logged.iter().find_map(|logged| logged.error.as_deref());
    let broken = broken(facts, expected.site);
    let lead = if failure.reason == Reason::HttpStatus { scene.lead() } else { None };
    let said = lead.map(|lead| format!("it says \"{}\"", first_line(&lead.text)));
    let cause = exception.or(logged).or(broken.first().map(String::as_str)).or(said.as_deref());
    if let Some(line) = cause.map(first_line).filter(|line| !failure.detail.contains(line)) {
        failure.detail = format!("{}; {line}", failure.detail);
    }
    if failure.reason == Reason::Blank && exception.is_some() {
        failure.hint = "fix that error".into();
    }
    match facts.survey.overlay.as_deref().or(exception) {
        Some(text) => failure.with_excerpt(text),
        None => failure,
    }
}

/// A failure of another's server is not the project's fault, but the picture may differ for it.
pub fn caveat(facts: &PageFacts, site: &Site) -> Option<String> {
    let all = facts.traffic.exchanges.values();
    let first =
        all.filter(|it| !is_own(it, site) && has_failed(it, facts)).min_by_key(|it| it.order)?;
    let origin = first.url.origin().ascii_serialization();
    Some(format!("captured without what {origin} should serve: {}", first.outcome()))
}

/// A mistyped path would leave the picture as the real server made it.
pub fn unused_mock(facts: &PageFacts, page: &Page) -> Option<String> {
    let unused = page.mocks().find(|path| !facts.traffic.used_mocks.contains(*path))?;
    Some(format!("no request matched the mock \"{unused}\"; page.log lists the requests"))
}

fn first_line(text: &str) -> &str {
    text.lines().next().unwrap_or_default()
}

/// Finds an uncaught one, or one that React caught in place of a component.
fn exception<'a>(facts: &'a PageFacts, site: &Site) -> Option<&'a str> {
    let is_out_of_reach =
        |it: &Exchange| it.is_data() && it.failure().is_some() && !is_own(it, site);
    let is_offline = facts.traffic.exchanges.values().any(is_out_of_reach);
    let mut uncaught = facts.traffic.exceptions.iter().map(|(_, text)| text);
    let uncaught =
        uncaught.find(|text| !(is_offline && text.starts_with("TypeError: Failed to fetch")));
    let caught = facts.traffic.logged.iter().find(|it| wording::is_boundary_report(&it.text));
    uncaught.or(caught.map(|it| it.error.as_ref().unwrap_or(&it.text))).map(String::as_str)
}

/// Data from this machine is the project's too, though its server was not declared.
fn is_own(exchange: &Exchange, site: &Site) -> bool {
    let could_be_served = exchange.failure() != Some("net::ERR_UNSAFE_PORT");
    site.owns(&exchange.url)
        || (exchange.is_data() && could_be_served && site::is_loopback(&exchange.url))
}

fn broken(facts: &PageFacts, site: &Site) -> Vec<String> {
    let exchanges = || facts.traffic.exchanges.values();
    let is_made_good = |failed: &Exchange| {
        let mut retries = exchanges().filter(|it| it.order > failed.order && is_retry(failed, it));
        retries.any(|retry| retry.status.is_some() && !has_failed(retry, facts))
    };
    let failed =
        exchanges().filter(|it| is_own(it, site) && has_failed(it, facts) && !is_made_good(it));
    let describe = |exchange: &Exchange| {
        let kind = match &*exchange.kind {
            "Fetch" | "XHR" => "request for".to_owned(),
            "Document" => "frame".to_owned(),
            other => other.to_lowercase(),
        };
        format!("the {kind} {} failed: {}", site.show(&exchange.url), exchange.outcome())
    };
    failed.sorted_by_key(|exchange| exchange.order).map(describe).collect()
}

/// A client that looks for its base path tries the same ending under another start.
fn is_retry(failed: &Exchange, later: &Exchange) -> bool {
    let (one, other) = (failed.url.path(), later.url.path());
    let is_search = failed.is_data()
        && failed.status == Some(404)
        && later.is_data()
        && later.mime != "text/html";
    let shares_ending = one != other
        && one.len().min(other.len()) > 1
        && (one.ends_with(other) || other.ends_with(one));
    failed.url == later.url || (is_search && shares_ending)
}

fn has_failed(exchange: &Exchange, facts: &PageFacts) -> bool {
    let status = exchange.status.unwrap_or_default();
    let is_lost = status >= 400 || exchange.failure().is_some();
    match &*exchange.kind {
        _ if exchange.is_mocked => false,
        _ if OPTIONAL.iter().any(|part| exchange.url.path().contains(part)) => false,
        // "Not signed in" and "not valid" are answers that a page asks for.
        "Fetch" | "XHR" => matches!(status, 404 | 405 | 410 | 500..) || (status < 400 && is_lost),
        // A dev server answers a missing file with the app's page.
        "Script" | "Stylesheet" | "Font" | "Media" => is_lost || exchange.mime == "text/html",
        "Image" => {
            (is_lost || exchange.mime == "text/html")
                && facts.survey.images.iter().any(|shown| *shown == exchange.url.as_str())
        }
        "Document" => is_lost && !exchange.is_top,
        _ => false,
    }
}
