//! Lends `app` the sentences that replies and signed records quote.

use super::{check_claim, claim, feature, finding, notice, text};
use crate::{
    app::session::Wording,
    feature::StepCause,
    model::{Assessment, Finding, Note, Notice},
    rules::claims::CheckedClaim,
};

pub struct English;

impl Wording for English {
    fn asides(&self, assessment: &Assessment) -> Vec<String> {
        claim::asides(assessment).iter().map(ToString::to_string).collect()
    }

    fn claim(&self, assessment: &Assessment) -> String {
        text::join(&claim::lines(assessment))
    }

    fn evidence(&self, claim: &CheckedClaim) -> String {
        check_claim::evidence(claim)
    }

    fn finding(&self, found: &Finding) -> String {
        finding::message(found)
    }

    fn note(&self, note: &Note) -> String {
        claim::note(note)
    }

    fn notice(&self, it: &Notice) -> String {
        notice::message(it)
    }

    fn step_cause(&self, cause: &StepCause) -> String {
        feature::step_cause(cause)
    }
}
