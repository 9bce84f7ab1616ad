//! Keeps `config/schemas` in step with the types that read each input.

use std::path::Path;

use schemars::{Schema, schema_for};

use super::{
    clarify::{AnswerInput, QuestionInput, SourceInput},
    contract::{Rubric, Tasks},
    evaluation::JudgeRequest,
    overview::SyncInput,
};

#[test]
fn schemas_match_the_input_types() {
    let file_of = |command: &str, mut schema: Schema| {
        schema.insert("title".into(), format!("The file of `harness {command}`").into());
        schema
    };
    for (name, schema) in [
        ("questions", file_of("clarify ask", schema_for!(Vec<QuestionInput>))),
        ("answers", file_of("clarify answer", schema_for!(Vec<AnswerInput>))),
        ("sources", file_of("clarify cover", schema_for!(Vec<SourceInput>))),
        ("judgements", file_of("judge", schema_for!(Vec<JudgeRequest>))),
        ("tasks", schema_for!(Tasks)),
        ("rubric", schema_for!(Rubric)),
        ("overview-sync", schema_for!(SyncInput)),
    ] {
        let file = format!("config/schemas/{name}.schema.json");
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(&file);
        let expected = format!("{:#}\n", schema.to_value());
        if std::env::var_os("UPDATE_GENERATED").is_some() {
            crate::sys::fs::write_atomic(&path, expected.as_bytes()).unwrap();
        }
        let found = std::fs::read_to_string(&path).unwrap_or_default();
        assert!(found == expected, "{file} is out of date. Run: scripts/generate");
    }
}
