//! `harness schema`.

use schemars::generate::SchemaSettings;

use super::{Reply, Session};
use crate::config::Config;

pub fn run(session: &Session) -> Reply {
    // The newest draft that TOML editors read.
    let schema = SchemaSettings::draft07().into_generator().into_root_schema_for::<Config>();
    let schema = schema.to_value();
    if session.json {
        return Reply::new((), "").with_field("json_schema", schema);
    }
    Reply::verbatim(format!("{schema:#}"))
}
