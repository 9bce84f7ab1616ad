//! `harness schema`.

use schemars::generate::SchemaSettings;
use serde_json::Value;

use super::{Reply, Session};
use crate::config::Config;

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  harness schema > harness.schema.json\n  harness schema rubric"
)]
pub struct Args {
    /// The file to describe
    #[arg(default_value = "config")]
    file: File,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum File {
    #[value(alias = "harness.toml")]
    Config,
    Questions,
    Tasks,
    Rubric,
    OverviewSync,
}

pub fn run(args: Args, session: &Session) -> Reply {
    let stored = |text| serde_json::from_str::<Value>(text).expect("a test generates these");
    let schema = match args.file {
        // The newest draft that TOML editors read.
        File::Config => {
            SchemaSettings::draft07().into_generator().into_root_schema_for::<Config>().to_value()
        }
        File::Questions => stored(include_str!("../../config/schemas/questions.schema.json")),
        File::Tasks => stored(include_str!("../../config/schemas/tasks.schema.json")),
        File::Rubric => stored(include_str!("../../config/schemas/rubric.schema.json")),
        File::OverviewSync => {
            stored(include_str!("../../config/schemas/overview-sync.schema.json"))
        }
    };
    if session.json {
        return Reply::new((), "").with_field("json_schema", schema);
    }
    Reply::verbatim(format!("{schema:#}"))
}
