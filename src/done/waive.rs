//! Matches `--waive` and `--reason` with the findings.

use super::Request;
use crate::{
    model::{Assessment, Error, Next, Result, Waiver, text},
    verify::Project,
};

/// One reason serves all ids; otherwise they pair up in order.
pub fn pair_waivers(ids: Vec<String>, reasons: Vec<String>) -> Result<Vec<(String, String)>> {
    if ids.len() != reasons.len() && (reasons.len() != 1 || ids.is_empty()) {
        return Err(Error::usage(
            "usage",
            "each --waive needs a --reason, and each --reason a --waive",
            "write: --waive ID --reason 'why this is right'",
        ));
    }
    Ok(ids.into_iter().zip(reasons.into_iter().cycle()).collect())
}

/// A waiver for each finding, or the refusal that names those without one.
pub(super) fn grant(
    project: &Project,
    assessment: &mut Assessment,
    request: &Request,
) -> Result<Vec<Waiver>> {
    let (mut waivers, mut open) = (Vec::new(), Vec::new());
    for finding in &assessment.findings {
        match request.waive.iter().find(|(id, _)| *id == finding.id) {
            Some((id, reason)) => waivers.push(Waiver {
                id: id.clone(),
                message: finding.message.clone(),
                reason: project.redactor.text(reason),
            }),
            None => open.push(finding),
        }
    }
    if open.is_empty() {
        return Ok(waivers);
    }
    let mut arguments = request.command.to_vec();
    arguments.extend(
        Some(request.revision)
            .filter(|revision| *revision != "HEAD")
            .into_iter()
            .flat_map(|revision| ["--sha", revision]),
    );
    arguments.extend(assessment.findings.iter().flat_map(|finding| ["--waive", &finding.id]));
    arguments.extend(["--reason", "REASON"]);
    let next = Next::run("restore-or-waive", &arguments);
    let messages: Vec<String> =
        open.iter().map(|finding| format!("{} [{}]", finding.message, finding.id)).collect();
    let hint =
        format!("restore what was lost, or, if it is intended: {}", text::command_line(&next.argv));
    assessment.next = next;
    Err(Error::refused(
        "weakened",
        format!("the checks demand less than before: {}", text::some_of(&messages, 10)),
        hint,
    ))
}
