//! Whether a response is the expected one. Pure.

use serde_json::Value;

use super::subset;
use crate::{
    checks::{
        http::{Incoming, Outgoing},
        refusal::Refusal,
        site::Site,
    },
    config::Request,
    model::reason,
};

/// Whether to ask what a path that does not exist gets, since dev servers answer those with the app.
pub fn may_be_app_shell(request: &Request, site: &Site, sent: &Outgoing, got: &Incoming) -> bool {
    got.status.is_success()
        && is_html(got)
        && !site.is_root(&sent.url)
        && !request.allows(reason::CATCH_ALL)
}

/// `nowhere` is the answer for a path that does not exist.
pub fn judge(
    request: &Request,
    sent: &Outgoing,
    got: &Incoming,
    nowhere: Option<&Incoming>,
) -> Result<(), Refusal> {
    let status = got.status.as_u16();
    if !request.expect_status.accepts(status) {
        return Err(Refusal::fail(
            reason::HTTP_STATUS,
            format!("HTTP {status}, expected {}", request.expect_status),
            format!("see the server's log; if that status is right, add: expect_status = {status}"),
        ));
    }
    let text = got.text();
    let missing = request.expect_text.iter().find(|expected| !text.contains(*expected));
    let is_proven = !request.expect_text.is_empty() && missing.is_none();
    if !is_proven && nowhere.is_some_and(|nowhere| is_app_shell(request, sent, got, nowhere)) {
        return Err(Refusal::fallback(
            reason::CATCH_ALL,
            "the answer is the HTML page that a path that does not exist gets too",
            "check the path and its `server`; if that page is meant, say what it holds: expect_text = [\"…\"]",
        ));
    }
    let unexpected = |detail| {
        Refusal::fail(reason::EXPECTATION, detail, "fix the server, or correct the expectation")
    };
    if let Some(expected) = missing {
        return Err(unexpected(format!("the body lacks the text \"{expected}\"")));
    }
    let Some(expected) = request.expected_json() else {
        return Ok(());
    };
    let found: Value = serde_json::from_str(&text).map_err(|cause| {
        unexpected(format!("the body ({}) is not JSON: {cause}", got.header("content-type")))
    })?;
    subset::mismatch(&expected, &found, "$").map_or(Ok(()), |mismatch| Err(unexpected(mismatch)))
}

fn is_html(response: &Incoming) -> bool {
    let start = response.body.trim_ascii_start().get(..14).unwrap_or_default();
    response.header("content-type").contains("html")
        || start.eq_ignore_ascii_case(b"<!doctype html")
}

/// A shell may differ each time, by a nonce or the path. Where data was asked for, any will do.
fn is_app_shell(request: &Request, sent: &Outgoing, got: &Incoming, nowhere: &Incoming) -> bool {
    let wants_data = request.expect_json.is_some()
        || sent.header("accept").is_some_and(|accept| accept.contains("json"))
        || sent.url.path().ends_with(".json")
        || sent.url.path().split('/').any(|segment| matches!(segment, "api" | "graphql"));
    nowhere.status.is_success() && is_html(nowhere) && (wants_data || got.body == nowhere.body)
}
