//! `harness flaky`.

use serde_json::json;

use super::{Reply, Session};
use crate::{
    model::{Result, text},
    verify,
};

pub fn run(session: &Session) -> Result<Reply> {
    let flakes = verify::flaky(&session.project()?)?;
    let lines = flakes.iter().map(|flake| {
        let what = flake.test.as_ref().map_or(flake.check.clone(), |test| {
            format!("{}: {}", flake.check, text::one_line(test))
        });
        let contents = text::plural(flake.contents, "content");
        format!(
            "{what}: failed {}, passed {} on {contents}. See: harness show {}",
            flake.failed, flake.passed, flake.receipt
        )
    });
    let text = if flakes.is_empty() {
        "nothing has both passed and failed on one content".into()
    } else {
        lines.collect::<Vec<_>>().join("\n")
    };
    Ok(Reply::new(json!({"flaky": flakes}), text))
}
