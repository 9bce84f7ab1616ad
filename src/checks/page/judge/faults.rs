//! `page-error` and `broken-resource`: the right page, and a part of it failed.

use super::{Demands, Facts, scene::Scene, wording};
use crate::{
    checks::{
        browser::Exchange,
        refusal::Refusal,
        site::{self, Site},
    },
    model::reason,
};

/// Tools ask for these whether or not they exist: rustdoc's indexes, and what only a host serves.
const OPTIONAL: [&str; 4] = ["/trait.impl/", "/type.impl/", "/_vercel/", "/cdn-cgi/"];

pub fn fault(facts: &Facts, demands: &Demands) -> Result<(), Refusal> {
    let broken = broken(facts, demands.site);
    demands.enforce(exception(facts, demands.site).map(|text| {
        let cause = broken.first().map(|first| format!("; {first}")).unwrap_or_default();
        let detail = format!("its script threw {}{cause}", first_line(text));
        Refusal::fail(
            reason::PAGE_ERROR,
            detail,
            "fix that error; if it is harmless: allow = [\"page-error\"]",
        )
        .with_excerpt(text)
    }))?;
    demands.enforce(broken.first().map(|first| {
        let hint = "fix the address or the server; if the page does without it: allow = [\"broken-resource\"]";
        Refusal::fail(reason::BROKEN_RESOURCE, first, hint).with_excerpt(broken[1..].join("\n"))
    }))
}

/// A picture that is not of the page is best explained by the app's own error.
pub fn with_cause(mut refusal: Refusal, scene: &Scene, demands: &Demands) -> Refusal {
    if matches!(refusal.reason, reason::ERROR_OVERLAY | reason::REDIRECTED | reason::BROWSER_ERROR)
    {
        return refusal;
    }
    let facts = scene.facts;
    let exception = exception(facts, demands.site);
    let logged = facts.traffic.logged.iter().find_map(|logged| logged.error.as_deref());
    let broken = broken(facts, demands.site);
    let said = scene
        .lead()
        .filter(|_| refusal.reason == reason::HTTP_STATUS)
        .map(|lead| format!("it says \"{}\"", first_line(&lead.text)));
    let cause = exception.or(logged).or(broken.first().map(String::as_str)).or(said.as_deref());
    if let Some(line) = cause.map(first_line).filter(|line| !refusal.detail.contains(line)) {
        refusal.detail = format!("{}; {line}", refusal.detail);
    }
    if refusal.reason == reason::BLANK && exception.is_some() {
        refusal.hint = "fix that error".into();
    }
    let excerpt =
        facts.survey.overlay.as_deref().or(exception).map(str::to_owned).or(refusal.excerpt.take());
    refusal.with_excerpt(excerpt.unwrap_or_default())
}

/// What a pass should mention: others' servers are not the project's fault, but the picture may differ.
pub fn caveat(facts: &Facts, site: &Site) -> Option<String> {
    let failed = facts
        .traffic
        .exchanges
        .values()
        .filter(|exchange| !is_own(exchange, site) && has_failed(exchange, facts));
    let first = failed.min_by_key(|exchange| exchange.order)?;
    Some(format!(
        "captured without what {} should serve: {}",
        first.url.origin().ascii_serialization(),
        outcome(first)
    ))
}

pub fn outcome(exchange: &Exchange) -> String {
    match (exchange.status, exchange.error.as_deref()) {
        (Some(status), _) if status >= 400 => format!("HTTP {status}"),
        (_, Some(error)) => error.to_owned(),
        (Some(status), None) => format!("HTTP {status}, {}", exchange.mime),
        (None, None) => "no answer".into(),
    }
}

fn first_line(text: &str) -> &str {
    text.lines().next().unwrap_or_default()
}

/// An uncaught one, or one that React caught in place of a component.
fn exception<'a>(facts: &'a Facts, site: &Site) -> Option<&'a str> {
    let is_out_of_reach = |exchange: &Exchange| {
        exchange.is_data() && exchange.failure().is_some() && !is_own(exchange, site)
    };
    let is_offline = facts.traffic.exchanges.values().any(is_out_of_reach);
    let mut uncaught = facts.traffic.exceptions.iter().map(|(_, text)| text);
    let uncaught =
        uncaught.find(|text| !(is_offline && text.starts_with("TypeError: Failed to fetch")));
    let caught =
        facts.traffic.logged.iter().find(|logged| wording::is_boundary_report(&logged.text));
    uncaught
        .or(caught.map(|logged| logged.error.as_ref().unwrap_or(&logged.text)))
        .map(String::as_str)
}

/// Data from this machine is the project's too, though its server was not declared.
fn is_own(exchange: &Exchange, site: &Site) -> bool {
    let could_be_served = exchange.failure() != Some("net::ERR_UNSAFE_PORT");
    site.owns(&exchange.url)
        || (exchange.is_data() && could_be_served && site::is_loopback(&exchange.url))
}

fn broken(facts: &Facts, site: &Site) -> Vec<String> {
    let exchanges = || facts.traffic.exchanges.values();
    let is_made_good = |failed: &Exchange| {
        exchanges().any(|later| {
            later.order > failed.order
                && later.url == failed.url
                && later.status.is_some()
                && !has_failed(later, facts)
        })
    };
    let mut failed: Vec<_> = exchanges()
        .filter(|exchange| {
            is_own(exchange, site) && has_failed(exchange, facts) && !is_made_good(exchange)
        })
        .collect();
    failed.sort_by_key(|exchange| exchange.order);
    let describe = |exchange: &&Exchange| {
        let kind = match &*exchange.kind {
            "Fetch" | "XHR" => "request for".to_owned(),
            "Document" => "frame".to_owned(),
            other => other.to_lowercase(),
        };
        format!("the {kind} {} failed: {}", site.show(&exchange.url), outcome(exchange))
    };
    failed.iter().map(describe).collect()
}

fn has_failed(exchange: &Exchange, facts: &Facts) -> bool {
    let status = exchange.status.unwrap_or_default();
    let is_lost = status >= 400 || exchange.failure().is_some();
    match &*exchange.kind {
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
