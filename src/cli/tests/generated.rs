//! Files that are generated from the types. `scripts/generate` writes them again.

use std::{collections::BTreeSet, path::Path};

use clap::{Command, CommandFactory};
use itertools::Itertools;
use schemars::{Schema, SchemaGenerator, generate::SchemaSettings};
use serde_json::{Map, Value, json};

use crate::{
    app::{
        self, audit, baseline, bundle, excuse, flaky, key, prune, receipts, reply::Description,
        setup, verdict::VerdictReply,
    },
    cli::{commands::Cli, exit, help::GROUPS},
    config::Config,
    model::{Error, ErrorCode},
    setup::FileEdits,
};

#[track_caller]
fn assert_current(file: &str, generated: &str) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(file);
    if std::env::var_os("UPDATE_GENERATED").is_some() {
        std::fs::write(&path, generated).unwrap();
    }
    let is_current = std::fs::read_to_string(&path).is_ok_and(|committed| committed == generated);
    assert!(is_current, "{file} is out of date. Run: scripts/generate");
}

/// The hooks are left out, since they answer in their host's protocol.
fn commands_with_a_reply(command: &Command, prefix: &str) -> BTreeSet<String> {
    let below = command.get_subcommands().filter(|below| below.get_name() != "hook");
    let names = below.flat_map(|below| match format!("{prefix}{}", below.get_name()) {
        name if below.has_subcommands() => commands_with_a_reply(below, &format!("{name} ")),
        name => BTreeSet::from([name]),
    });
    names.collect()
}

fn replies(generator: &mut SchemaGenerator) -> Vec<(&'static str, Schema)> {
    let mut replies = vec![
        ("init", generator.subschema_for::<setup::InitReply>()),
        ("doctor", generator.subschema_for::<setup::DoctorReply>()),
        ("install", generator.subschema_for::<FileEdits>()),
        ("uninstall", generator.subschema_for::<FileEdits>()),
        ("verify", generator.subschema_for::<VerdictReply>()),
        ("prove", generator.subschema_for::<VerdictReply>()),
        ("status", generator.subschema_for::<VerdictReply>()),
        ("check-claim", generator.subschema_for::<app::check_claim::CheckClaimReply>()),
        ("quarantine", generator.subschema_for::<app::quarantine::QuarantineReply>()),
        ("probe page", generator.subschema_for::<app::probe::ProbeReply>()),
        ("probe request", generator.subschema_for::<app::probe::ProbeReply>()),
        ("probe run", generator.subschema_for::<app::probe::ProbeReply>()),
        ("excuse", generator.subschema_for::<excuse::ExcuseReply>()),
        ("baseline approve", generator.subschema_for::<baseline::ApproveReply>()),
        ("log", generator.subschema_for::<receipts::LogReply>()),
        ("show", generator.subschema_for::<receipts::ShowReply>()),
        ("flaky", generator.subschema_for::<flaky::FlakyReply>()),
        ("audit", generator.subschema_for::<audit::AuditReply>()),
        ("prune", generator.subschema_for::<prune::PruneReply>()),
        ("bundle export", generator.subschema_for::<bundle::ExportReply>()),
        ("bundle verify", generator.subschema_for::<VerdictReply>()),
        ("key show", generator.subschema_for::<key::KeyReply>()),
        ("key trust", generator.subschema_for::<key::TrustReply>()),
        ("schema", generator.subschema_for::<Description>()),
        ("completions", generator.subschema_for::<Description>()),
    ];
    replies.extend(app::feature::schemas(generator));
    replies
}

#[test]
fn the_schema_of_every_reply_is_current() {
    // Later versions may add fields, so no object is closed.
    let open = |schema: &mut Schema| {
        // A feature's `next` takes the place of the verdict's, so both demand that field.
        if let Some(Value::Array(required)) = schema.get_mut("required") {
            *required = required.drain(..).unique().collect();
        }
        schema.remove("unevaluatedProperties");
        if schema.get("additionalProperties").is_some_and(|more| more == false) {
            schema.remove("additionalProperties");
        }
    };
    let settings = SchemaSettings::draft2020_12().for_serialize();
    let mut generator =
        settings.with_transform(schemars::transform::RecursiveTransform(open)).into_generator();
    let replies = replies(&mut generator);
    let described = replies.iter().map(|(command, _)| command.to_string()).collect();
    assert_eq!(commands_with_a_reply(&Cli::command(), ""), described);

    let error = generator.subschema_for::<Error>();
    let mut definitions: Map<_, _> = replies
        .into_iter()
        .map(|(command, reply)| {
            let failed_early = json!({"required": ["error"], "maxProperties": 2});
            (command.replace(' ', "-"), json!({"$ref": "#", "anyOf": [reply, failed_early]}))
        })
        .collect();
    definitions.extend(generator.take_definitions(true));
    let schema = json!({
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "The replies of harness --json",
        "description": "What all replies share. Each command's own is in $defs, under its words joined by dashes.",
        "type": "object",
        "properties": {"schema": {"const": 1}, "error": error},
        "required": ["schema"],
        "$defs": definitions,
    });
    assert_current("config/schemas/replies.schema.json", &format!("{schema:#}\n"));
}

#[test]
fn the_config_schema_is_current() {
    // This is the newest draft that TOML editors read.
    let schema = SchemaSettings::draft07().into_generator().into_root_schema_for::<Config>();
    assert_current("config/schemas/harness.schema.json", &format!("{:#}\n", schema.to_value()));
}

#[test]
fn the_table_of_error_codes_is_current() {
    let mut page = String::from(
        "# Error codes\n\nWith `--json`, an error or a refusal is the field `error`, with its `code`, a `message` that gives the cause\n\
         and a `hint` that gives the next step. Later versions may add codes. `scripts/generate` writes this page.\n\n\
         | Code | Exit | Cause |\n|---|---|---|\n",
    );
    for (code, cause) in ErrorCode::ALL {
        page += &format!("| `{code}` | {} | {cause} |\n", exit::of_error(code.error("", "").kind));
    }
    assert_current("docs/errors.md", &page);
}

#[test]
fn help_lists_every_command_in_one_group() {
    let mut listed: Vec<&str> = GROUPS.iter().flat_map(|(_, names)| names.split(' ')).collect();
    let top = Cli::command();
    let mut all: Vec<&str> = top.get_subcommands().map(Command::get_name).collect();
    listed.sort_unstable();
    all.sort_unstable();
    assert_eq!(listed, all);
}
