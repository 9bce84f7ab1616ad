//! The schema of each command's reply.

use schemars::{Schema, SchemaGenerator, json_schema};

use super::{clarify::*, evaluate::*, lifecycle::*, next::*, overview::*, report::*, views::*};
use crate::{app::done::DoneReply, feature::clarify::ShownQuestions};

pub fn schemas(generator: &mut SchemaGenerator) -> Vec<(&'static str, Schema)> {
    let done = generator.subschema_for::<MaybeNext<DoneReply>>();
    let clarified = generator.subschema_for::<WithNext<ClarifyReply>>();
    let reports =
        [generator.subschema_for::<ReportReply>(), generator.subschema_for::<FeatureList>()];
    vec![
        ("task-done", done.clone()),
        ("new", generator.subschema_for::<WithNext<NewReply>>()),
        ("next", generator.subschema_for::<NextReply>()),
        ("clarify ask", clarified.clone()),
        ("clarify show", generator.subschema_for::<WithNext<ShownQuestions>>()),
        ("clarify answer", clarified.clone()),
        ("clarify resolve", clarified.clone()),
        ("clarify withdraw", clarified.clone()),
        ("clarify cover", clarified.clone()),
        ("clarify confirm", clarified),
        ("draft", generator.subschema_for::<WithNext<DraftReply>>()),
        ("clarify-done", generator.subschema_for::<WithNext<ClarifyDoneReply>>()),
        ("packet", generator.subschema_for::<PacketReply>()),
        ("eval start", generator.subschema_for::<MaybeNext<EvalStartReply>>()),
        ("eval finish", generator.subschema_for::<WithNext<EvaluationView>>()),
        ("judge", generator.subschema_for::<WithNext<JudgeReply>>()),
        ("remediate-done", done),
        ("replan", generator.subschema_for::<WithNext<ReplanReply>>()),
        ("resume", generator.subschema_for::<WithNext<ResumeReply>>()),
        ("report", json_schema!({"anyOf": reports})),
        ("overview sync", generator.subschema_for::<WithNext<SyncReply>>()),
        ("overview check", generator.subschema_for::<OverviewCheckReply>()),
        ("overview adopt", generator.subschema_for::<AdoptReply>()),
    ]
}
