//! Sends a declared request, judges the response, and keeps both.

mod judge;
mod subset;
mod transcript;

use std::{path::Path, time::Instant};

use serde_json::Value;

use super::{
    http::{Failure, Incoming, MAX_BODY_MIB, Outgoing},
    refusal::{Refusal, TOO_LARGE},
    site::{self, Site},
    variables::Variables,
};
use crate::{
    config::Request,
    model::{IoContext, Observation, Produced, Result, reason, role},
    redact::Redactor,
};
use transcript::Transcript;

pub const NO_RESPONSE: &str = "no-response";
const MAX_REDIRECTS: usize = 10;

/// Also returns the redactor that knows this request's secrets.
pub async fn run(
    request: &Request,
    site: &Site,
    artifacts: &Path,
    redactor: &Redactor,
) -> Result<(Observation, Redactor)> {
    let mut variables = Variables::default();
    let mut transcript = Transcript::default();
    let mut observation = Observation::pass();
    let outcome = async {
        let outgoing = compose(request, site, &mut variables)?;
        let (outgoing, incoming) = exchange(request, site, outgoing, &mut transcript).await?;
        observation.http_status = Some(incoming.status.as_u16());
        let nowhere = if judge::may_be_app_shell(request, site, &outgoing, &incoming) {
            let probe = Outgoing::new("GET", site::nowhere_beside(&outgoing.url));
            let probe = probe.with_header("Accept", outgoing.header("accept").unwrap_or("*/*"));
            probe.send(site, request.timeout().0).await.ok()
        } else {
            None
        };
        judge::judge(request, &outgoing, &incoming, nowhere.as_ref())
            .map_err(|refusal| refusal.with_excerpt(transcript::readable_body(&incoming)))
    };
    let outcome = outcome.await;
    transcript.credentials.iter().for_each(|secret| variables.keep_secret(secret));
    let redactor = variables.masking(redactor);
    if let Err(refusal) = outcome {
        refusal.apply(&mut observation, &redactor);
    }
    if !transcript.text.is_empty() {
        let path = artifacts.join("exchange.http");
        std::fs::write(&path, redactor.text(&transcript.text)).at("write", &path)?;
        observation.artifacts.push(Produced { role: role::LOG, path });
    }
    Ok((observation, redactor))
}

fn compose(request: &Request, site: &Site, variables: &mut Variables) -> Result<Outgoing, Refusal> {
    let mut outgoing =
        Outgoing::new(&request.method(), site.url(&variables.expand_braced(&request.path)?));
    for (name, value) in request.headers.iter() {
        outgoing.headers.push((name.clone(), variables.expand(value)?));
    }
    if let Some(mut body) = request.body.clone() {
        expand_texts(&mut body, variables)?;
        let text = body.as_str().map_or_else(|| body.to_string(), str::to_owned);
        let is_json = text.trim_start().starts_with(['{', '[']);
        let kind = if is_json { "application/json" } else { "application/x-www-form-urlencoded" };
        outgoing = Outgoing { body: Some(text), ..outgoing }.with_header("Content-Type", kind);
    }
    Ok(outgoing.with_header("Accept", "*/*"))
}

fn expand_texts(value: &mut Value, variables: &mut Variables) -> Result<(), Refusal> {
    match value {
        Value::String(text) => variables.expand_braced(text).map(|expanded| *text = expanded),
        Value::Array(items) => items.iter_mut().try_for_each(|item| expand_texts(item, variables)),
        Value::Object(entries) => {
            entries.values_mut().try_for_each(|item| expand_texts(item, variables))
        }
        _ => Ok(()),
    }
}

/// Follows a redirect only on the same server: to the same place, or anywhere if that is allowed.
async fn exchange(
    request: &Request,
    site: &Site,
    mut outgoing: Outgoing,
    transcript: &mut Transcript,
) -> Result<(Outgoing, Incoming), Refusal> {
    let deadline = Instant::now() + request.timeout().0;
    for _ in 0..=MAX_REDIRECTS {
        transcript.sent(&outgoing);
        let left = deadline.saturating_duration_since(Instant::now());
        let incoming =
            outgoing.send(site, left).await.map_err(|failure| explain(request, failure))?;
        transcript.received(&incoming);
        let (status, location) = (incoming.status.as_u16(), incoming.header("location"));
        let is_redirect = incoming.status.is_redirection() && !location.is_empty();
        let target = outgoing.url.join(location).ok();
        let Some(target) = target.filter(|_| is_redirect && !request.expect_status.accepts(status))
        else {
            return Ok((outgoing, incoming));
        };
        let keeps_method =
            matches!(status, 307 | 308) || matches!(outgoing.method.as_str(), "GET" | "HEAD");
        let is_harmless = keeps_method && site::same_place(&outgoing.url, &target);
        let is_near = site::same_server(&outgoing.url, &target);
        if !(is_harmless || is_near && request.allows(reason::REDIRECTED)) {
            let follow = if is_near { ", or follow it: allow = [\"redirected\"]" } else { "" };
            return Err(Refusal::fallback(
                reason::REDIRECTED,
                format!("HTTP {status} redirects to {}", site.show(&target)),
                format!(
                    "send credentials in `headers`, or expect it: expect_status = {status}{follow}"
                ),
            ));
        }
        outgoing.url = target;
        if !keeps_method {
            (outgoing.method, outgoing.body) = ("GET".into(), None);
        }
    }
    let detail = format!("it was redirected more than {MAX_REDIRECTS} times");
    Err(Refusal::fallback(reason::REDIRECTED, detail, "fix the server's redirect loop"))
}

fn explain(request: &Request, failure: Failure) -> Refusal {
    match failure {
        Failure::Timeout => Refusal::fail(
            reason::TIMEOUT,
            format!("no complete response within {}", request.timeout()),
            "see the server's log; if it only needs longer, raise `timeout`",
        ),
        Failure::TooLarge => Refusal::error(
            TOO_LARGE,
            format!("the response is larger than the limit of {MAX_BODY_MIB} MiB"),
            "ask for less, or check only the status: method = \"HEAD\"",
        ),
        Failure::Broken(cause) => {
            Refusal::fail(NO_RESPONSE, format!("no response: {cause}"), "see the server's log")
        }
    }
}
