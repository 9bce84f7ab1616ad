//! What is said while checks run.

use indicatif::HumanBytes;

use super::{receipt, summary, text::Line, verdict};
use crate::{
    model::{ExperimentKind, text},
    redact,
    run::{Progress, Step},
};

/// Only verbose lines give a run's counts, since the claim ends with them.
pub fn lines(progress: &Progress, is_verbose: bool) -> Vec<Line> {
    vec![Line::from(match progress {
        Progress::Output(output) => {
            return verdict::quote(&String::from_utf8_lossy(&redact::strip_escapes(
                output.as_bytes(),
            )));
        }
        Progress::Started { name, subject } => format!("{name} ({})", text::one_line(subject)),
        Progress::Finished { run, streak } if !is_verbose => {
            let time = run.duration_ms.map(|ms| format!(", {}", summary::duration(ms)));
            let (name, time) = (&run.start.check.name, time.unwrap_or_default());
            format!("ran {name}: {}{time}; {}/{}", run.status, streak.passes, streak.required)
        }
        Progress::Finished { run, streak } => {
            let (name, outcome) = (&run.start.check.name, receipt::outcome(run));
            format!("ran {name}: {outcome}; {}/{}", streak.passes, streak.required)
        }
        Progress::Probed { .. } => return Vec::new(),
        Progress::Paused => {
            "harness was paused during a run, which does not count; repeating it".into()
        }
        Progress::Waiting => "waiting for another `harness verify` in this work tree".into(),
        Progress::Skipped { name, need } => {
            format!("not run: {name} needs {need}, which has not passed")
        }
        Progress::Restarted { changed: [] } => {
            "files were rewritten during the run; starting over once".into()
        }
        Progress::Restarted { changed } => {
            let changed = text::join_truncated(changed, 5);
            format!("{changed} changed during the run; starting over once")
        }
        Progress::Trying { name, step, .. } => {
            let with = match step {
                Step::Mixed(ExperimentKind::OldTests) => "with the base's tests and set-up",
                Step::Mixed(_) => "with the base's source",
                Step::Again => "once more, in case that was a flake",
                Step::Unmixed => "unmixed",
                Step::WithIgnored => "with the ignored files",
                Step::Broken => "with its source broken on purpose",
                Step::Base => "as the base has it",
            };
            format!("trying {name} in a copy, {with}")
        }
        Progress::Tried { name, kind, result, duration } => {
            format!(
                "ran {kind} of {name}: {result}, {}",
                summary::duration(duration.as_millis() as u64)
            )
        }
        Progress::Pruned { bytes } => {
            let size = HumanBytes(*bytes);
            format!("pruned {size} of old artifacts, to stay within max_evidence_mib")
        }
    })]
}
