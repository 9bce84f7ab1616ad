//! Sends a declared request, judges the response, and keeps both.

mod judge;

mod transcript;

use std::{path::Path, time::Instant};

use serde_json::Value;
use transcript::Transcript;

use super::{
    attempt::Attempt,
    context::Context,
    failure::Failure,
    http::{Incoming, MAX_BODY_MIB, Outgoing, SendError},
    session::Storage,
    site::{self, Site},
    variables::Variables,
};
use crate::{
    config::Request,
    model::{ArtifactRole, Reason, Result},
};

const MAX_REDIRECTS: usize = 10;

/// Only a request that takes part in a session has one, and only then are cookies kept.
pub async fn run(
    request: &Request,
    site: &Site,
    mut session: Option<Storage>,
    artifacts: &Path,
    context: &Context,
) -> Result<Attempt> {
    let (mut variables, mut transcript) = (Variables::new(context), Transcript::default());
    let mut http_status = None;
    let checking = async {
        let outgoing = compose(request, site, &mut variables)?;
        let (outgoing, incoming) =
            exchange(request, site, outgoing, &mut session, &mut transcript).await?;
        http_status = Some(incoming.status.as_u16());
        let mut for_missing_path = None;
        if judge::may_be_app_shell(request, site, &outgoing, &incoming) {
            let probe = Outgoing::new("GET", site::missing_sibling_url(&outgoing.url));
            let probe = probe.with_header("Accept", outgoing.header("accept").unwrap_or("*/*"));
            let probe = with_cookies(probe, &session);
            for_missing_path = probe.send(site, request.timeout().0).await.ok();
        }
        judge::check_response(request, &outgoing, &incoming, for_missing_path.as_ref())
            .map_err(|failure| failure.with_excerpt(transcript::readable_body(&incoming)))
    };
    let result = checking.await;
    transcript.credentials.iter().for_each(|secret| variables.keep_secret(secret));
    session.iter().flat_map(Storage::secrets).for_each(|secret| variables.keep_secret(&secret));
    let redactor = variables.masking().with_credentials_in(&transcript.text);
    let mut attempt = Attempt { session, ..Attempt::new(result, redactor) };
    attempt.measured.http_status = http_status;
    if !transcript.text.is_empty() {
        let masked = attempt.redactor.text(&transcript.text);
        attempt.keep(ArtifactRole::Log, &artifacts.join("exchange.http"), masked.as_bytes())?;
    }
    Ok(attempt)
}

fn compose(request: &Request, site: &Site, variables: &mut Variables) -> Result<Outgoing, Failure> {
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

fn expand_texts(value: &mut Value, variables: &mut Variables) -> Result<(), Failure> {
    match value {
        Value::String(text) => variables.expand_braced(text).map(|expanded| *text = expanded),
        Value::Array(items) => items.iter_mut().try_for_each(|item| expand_texts(item, variables)),
        Value::Object(map) => map.values_mut().try_for_each(|item| expand_texts(item, variables)),
        _ => Ok(()),
    }
}

fn with_cookies(outgoing: Outgoing, session: &Option<Storage>) -> Outgoing {
    match session {
        Some(session) => session.add_cookies(outgoing),
        None => outgoing,
    }
}

/// Follows a redirect only on the same server: to the same place, or anywhere if that is allowed.
async fn exchange(
    request: &Request,
    site: &Site,
    mut outgoing: Outgoing,
    session: &mut Option<Storage>,
    transcript: &mut Transcript,
) -> Result<(Outgoing, Incoming), Failure> {
    let deadline = Instant::now() + request.timeout().0;
    for _ in 0..=MAX_REDIRECTS {
        let sent = with_cookies(outgoing.clone(), session);
        transcript.sent(&sent);
        let left = deadline.saturating_duration_since(Instant::now());
        let incoming = sent.send(site, left).await.map_err(|error| explain(request, error))?;
        transcript.received(&incoming);
        if let Some(session) = session {
            session.take_cookies(&outgoing.url, &incoming);
        }
        let (status, location) = (incoming.status.as_u16(), incoming.header("location"));
        let is_redirect = incoming.status.is_redirection() && !location.is_empty();
        let target = match outgoing.url.join(location) {
            Ok(target) if is_redirect && !request.expect_status.accepts(status) => target,
            _ => return Ok((outgoing, incoming)),
        };
        let keeps_method =
            matches!(status, 307 | 308) || matches!(outgoing.method.as_str(), "GET" | "HEAD");
        let is_harmless = keeps_method && site::same_place(&outgoing.url, &target);
        let is_near = site::same_server(&outgoing.url, &target);
        if !(is_harmless || is_near && request.allows(Reason::Redirected)) {
            let follow = if is_near { ", or follow it: allow = [\"redirected\"]" } else { "" };
            let detail = format!("HTTP {status} redirects to {}", site.show(&target));
            let hint = format!(
                "send credentials in `headers` or a `session`, or expect it: expect_status = {status}"
            );
            return Err(Failure::fallback(Reason::Redirected, detail, hint + follow));
        }
        outgoing.url = target;
        if !keeps_method {
            (outgoing.method, outgoing.body) = ("GET".into(), None);
        }
    }
    let detail = format!("it was redirected more than {MAX_REDIRECTS} times");
    Err(Failure::fallback(Reason::Redirected, detail, "fix the server's redirect loop"))
}

fn explain(request: &Request, error: SendError) -> Failure {
    match error {
        SendError::Timeout => {
            let detail = format!("no complete response within {}", request.timeout());
            let hint = "see the server's log; if it only needs longer, raise `timeout`";
            Failure::fail(Reason::Timeout, detail, hint)
        }
        SendError::TooLarge => {
            let detail = format!("the response is larger than the limit of {MAX_BODY_MIB} MiB");
            let hint = "ask for less, or check only the status: method = \"HEAD\"";
            Failure::error(Reason::TooLarge, detail, hint)
        }
        SendError::NoTls => {
            let detail = "this CPU lacks instructions that harness needs for HTTPS";
            Failure::error(Reason::Server, detail, "use plain HTTP, or another machine")
        }
        SendError::Untrusted(cause) | SendError::Broken(cause) => Failure::fail(
            Reason::NoResponse,
            format!("no response: {cause}"),
            "see the server's log",
        ),
    }
}
