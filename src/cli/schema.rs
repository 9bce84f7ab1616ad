//! The JSON Schemas. Tests generate the files from the types.

use serde_json::Value;

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum SchemaName {
    #[value(alias = "harness.toml")]
    Config,
    Questions,
    Answers,
    Sources,
    Tasks,
    Rubric,
    Judgements,
    OverviewSync,
    Replies,
}

impl SchemaName {
    pub fn schema(self) -> Value {
        let text = match self {
            Self::Config => include_str!("../../config/schemas/harness.schema.json"),
            Self::Questions => include_str!("../../config/schemas/questions.schema.json"),
            Self::Answers => include_str!("../../config/schemas/answers.schema.json"),
            Self::Sources => include_str!("../../config/schemas/sources.schema.json"),
            Self::Judgements => include_str!("../../config/schemas/judgements.schema.json"),
            Self::Tasks => include_str!("../../config/schemas/tasks.schema.json"),
            Self::Rubric => include_str!("../../config/schemas/rubric.schema.json"),
            Self::OverviewSync => include_str!("../../config/schemas/overview-sync.schema.json"),
            Self::Replies => include_str!("../../config/schemas/replies.schema.json"),
        };
        serde_json::from_str(text).expect("a test generates these")
    }
}
