//! Whether the browser got the document that was asked for.

use super::{Demands, Facts};
use crate::{
    checks::{
        browser::Traffic,
        refusal::Refusal,
        site::{self, Site},
    },
    config::Page,
    model::reason,
};

pub fn judge(facts: &Facts, demands: &Demands) -> Result<(), Refusal> {
    let Demands { page, site, route, is_end } = *demands;
    let (traffic, survey) = (&facts.traffic, &facts.survey);
    // A click on a download leaves the page as it was; opening one gives no page.
    let abandoned = traffic.uncommitted().filter(|_| {
        !route.has_acted
            && (traffic.loader.is_empty()
                || survey.address().is_none_or(|at| !site::same_place(&route.opened, &at)))
    });
    let document = abandoned.or(traffic.document());
    let status = document.and_then(|document| document.status);
    let at = traffic
        .unreachable
        .clone()
        .or(abandoned.map(|exchange| exchange.url.clone()))
        .or(survey.address());
    let redirected = at.as_ref().filter(|_| is_end).and_then(|at| {
        Some(Refusal::fallback(
            reason::REDIRECTED,
            format!("{} led to {}", site.show(route.missed(at)?), site.show(at)),
            "sign in with `steps` or `storage_state`, or correct `path`; if that is the page: allow = [\"redirected\"]",
        ))
    });
    let is_wrong = |status: &u16| {
        !page.expect_status.accepts(*status) && (is_end || *status >= 400) && *status != 304
    };
    let wrong_status = status.filter(is_wrong).map(|status| {
        let detail = format!("HTTP {status}, expected {}", page.expect_status);
        let hint = match status {
            401 | 403 => "sign in with `steps` or `storage_state`".to_owned(),
            500.. => "fix the error; the server's log is among the artifacts".to_owned(),
            _ => format!("correct `path`; if that status is right: expect_status = {status}"),
        };
        Refusal::fallback(reason::HTTP_STATUS, detail, hint)
    });

    let failure = document.and_then(|document| document.failure());
    if traffic.unreachable.is_some() || failure.is_some() {
        // The browser also shows its own page for an error status with no body.
        demands.enforce(wrong_status.filter(|_| status.is_some_and(|status| status >= 400)))?;
        demands.enforce(redirected.filter(|_| at.as_ref().is_some_and(|at| !site.owns(at))))?;
        let detail = format!(
            "the browser could not load it: {}",
            failure.unwrap_or("it shows its own error page")
        );
        return Err(Refusal::fallback(reason::BROWSER_ERROR, detail, "see the server's log"));
    }
    demands.enforce(wrong_status)?;
    demands.enforce(redirected)?;
    let as_request = "check it with a [[request]] instead";
    if let Some(exchange) = abandoned {
        let detail = format!("the answer ({}) is a download or has no content", exchange.mime);
        return Err(Refusal::fallback(reason::NOT_A_PAGE, detail, as_request));
    }
    let is_json = matches!(&survey.passages[..], [only] if only.text.starts_with(['{', '[']) && serde_json::from_str::<serde_json::Value>(&only.text).is_ok());
    let kind = if is_json { "JSON" } else { &survey.content_type };
    demands.enforce((!kind.contains("html")).then(|| {
        let hint = format!("{as_request}; to keep its picture: allow = [\"not-a-page\"]");
        Refusal::fallback(reason::NOT_A_PAGE, format!("the answer is {kind}, not a page"), hint)
    }))
}

pub fn timed_out(traffic: &Traffic, page: &Page, site: &Site) -> Refusal {
    let blocks = |kind: &str| matches!(kind, "Document" | "Script" | "Stylesheet");
    let open =
        traffic.exchanges.values().filter(|exchange| exchange.is_open && blocks(&exchange.kind));
    let (cause, hint) = match open.max_by_key(|exchange| exchange.order) {
        Some(exchange) => {
            let how = if exchange.status.is_some() { "did not finish" } else { "got no answer" };
            (
                format!("{} {how}", site.show(&exchange.url)),
                "see that server's log; if it only needs longer, raise `timeout`",
            )
        }
        None => (
            "the page did not come to rest".into(),
            "look for a script that never returns or that reloads; else raise `timeout`",
        ),
    };
    Refusal::fail(reason::TIMEOUT, format!("{cause} within {}", page.timeout()), hint)
}
