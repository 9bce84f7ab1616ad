//! A pause runs out the timers of tests, servers and pages, so what follows one says nothing of the code.

use super::run_recorder::StartedRun;
use crate::{
    config::Check,
    model::{ArtifactRole, Measurements, Observation, Outcome, Status},
};

/// A pass stands, except a page's: its waits for late errors may have been cut short.
pub(super) fn allowing_for_pause(started: &StartedRun, observed: Observation) -> Observation {
    let is_page = matches!(started.selected.check, Check::Page(_));
    if !started.clock.was_paused() || observed.outcome.status() == Status::Pass && !is_page {
        return observed;
    }
    let mut measured =
        Measurements { artifacts: observed.measured.artifacts, ..Default::default() };
    // A picture that was taken too early must not become a baseline.
    for picture in measured.artifacts.iter_mut().filter(|it| it.role == ArtifactRole::Screenshot) {
        picture.role = ArtifactRole::Diagnostic;
    }
    measured.details.detail = Some("harness was paused while it ran".to_owned());
    Observation { outcome: Outcome::Interrupted, measured }
}
