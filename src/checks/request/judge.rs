//! Decides whether a response is the expected one. Nothing here does I/O.

use serde_json::value::RawValue;

use crate::{
    checks::{
        failure::Failure,
        http::{Incoming, Outgoing},
        site::Site,
    },
    config::Request,
    model::{Reason, json_subset},
};

/// Whether to ask for a path that does not exist, since dev servers answer those with the app.
pub fn may_be_app_shell(request: &Request, site: &Site, sent: &Outgoing, got: &Incoming) -> bool {
    got.status.is_success()
        && is_html(got)
        && !site.is_root(&sent.url)
        && !request.allows(Reason::CatchAll)
}

/// `probe` is the answer for a path that does not exist.
pub fn check_response(
    request: &Request,
    sent: &Outgoing,
    got: &Incoming,
    probe: Option<&Incoming>,
) -> Result<(), Failure> {
    let status = got.status.as_u16();
    if !request.expect_status.accepts(status) {
        let detail = format!("HTTP {status}, expected {}", request.expect_status);
        let hint =
            format!("see the server's log; if that status is right, add: expect_status = {status}");
        return Err(Failure::fail(Reason::HttpStatus, detail, hint));
    }
    let text = got.text();
    let missing = request.expect_text.iter().find(|expected| !text.contains(*expected));
    let is_proven = !request.expect_text.is_empty() && missing.is_none();
    if !is_proven && probe.is_some_and(|probe| is_app_shell(request, sent, got, probe)) {
        let detail = "the answer is the HTML page that a path that does not exist gets too";
        let hint = "check the path and its `server`; if that page is meant, say what it holds: expect_text = [\"…\"]";
        return Err(Failure::fallback(Reason::CatchAll, detail, hint));
    }
    let hint = "fix the server, or correct the expectation";
    let unexpected = |detail| Failure::fail(Reason::Expectation, detail, hint);
    if let Some(expected) = missing {
        return Err(unexpected(format!("the body lacks the text \"{expected}\"")));
    }
    let Some(expected) = request.expected_json() else { return Ok(()) };
    let found: &RawValue = serde_json::from_str(&text).map_err(|cause| {
        unexpected(format!("the body ({}) is not JSON: {cause}", got.header("content-type")))
    })?;
    json_subset::mismatch(&expected, found, "$").map(unexpected).map_or(Ok(()), Err)
}

fn is_html(response: &Incoming) -> bool {
    let start = response.body.trim_ascii_start().get(..14).unwrap_or_default();
    response.media_type().is_some_and(|kind| kind.subtype().as_str().contains("html"))
        || start.eq_ignore_ascii_case(b"<!doctype html")
}

/// A shell may differ each time, by a nonce or the path. Where data was asked for, any will do.
fn is_app_shell(request: &Request, sent: &Outgoing, got: &Incoming, probe: &Incoming) -> bool {
    let wants_data = request.expect_json.is_some()
        || sent.header("accept").is_some_and(|accept| accept.contains("json"))
        || sent.url.path().ends_with(".json")
        || sent.url.path().split('/').any(|segment| matches!(segment, "api" | "graphql"));
    probe.status.is_success() && is_html(probe) && (wants_data || got.body == probe.body)
}
