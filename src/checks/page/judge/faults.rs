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

pub fn fault(facts: &Facts, demands: &Demands) -> Result<(), Refusal> {
    demands.enforce(exception(facts).map(|text| {
        let detail = format!("its script threw {}", first_line(text));
        Refusal::fail(
            reason::PAGE_ERROR,
            detail,
            "fix that error; if it is harmless: allow = [\"page-error\"]",
        )
        .with_excerpt(text)
    }))?;
    let broken = broken(facts, demands.site);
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
    let logged = facts.traffic.logged.iter().find_map(|logged| logged.error.as_deref());
    let broken = broken(facts, demands.site);
    let said = scene
        .lead()
        .filter(|_| refusal.reason == reason::HTTP_STATUS)
        .map(|lead| format!("it says \"{}\"", first_line(&lead.text)));
    let cause =
        exception(facts).or(logged).or(broken.first().map(String::as_str)).or(said.as_deref());
    if let Some(line) = cause.map(first_line).filter(|line| !refusal.detail.contains(line)) {
        refusal.detail = format!("{}; {line}", refusal.detail);
    }
    let excerpt = facts
        .survey
        .overlay
        .as_deref()
        .or(exception(facts))
        .map(str::to_owned)
        .or(refusal.excerpt.take());
    refusal.with_excerpt(excerpt.unwrap_or_default())
}

/// What a pass should mention: others' servers are not the project's fault, but the picture may differ.
pub fn caveat(facts: &Facts, site: &Site) -> Option<String> {
    let failed = facts
        .traffic
        .exchanges
        .values()
        .filter(|exchange| !site.owns(&exchange.url) && has_failed(exchange, facts));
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
fn exception(facts: &Facts) -> Option<&str> {
    let caught =
        facts.traffic.logged.iter().find(|logged| wording::is_boundary_report(&logged.text));
    let uncaught = facts.traffic.exceptions.first().map(|(_, text)| text);
    uncaught
        .or(caught.map(|logged| logged.error.as_ref().unwrap_or(&logged.text)))
        .map(String::as_str)
}

fn broken(facts: &Facts, site: &Site) -> Vec<String> {
    let exchanges = || facts.traffic.exchanges.values();
    // Data from this machine is the project's too, though its server was not declared.
    let is_own = |exchange: &Exchange| {
        let is_data = matches!(&*exchange.kind, "Fetch" | "XHR")
            && exchange.failure() != Some("net::ERR_UNSAFE_PORT");
        site.owns(&exchange.url) || (is_data && site::is_loopback(&exchange.url))
    };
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
            is_own(exchange) && has_failed(exchange, facts) && !is_made_good(exchange)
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
