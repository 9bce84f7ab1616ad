//! Help, the version, and wrong usage.

use std::ffi::OsString;

use clap::{Command, CommandFactory, error::ErrorKind};

use super::{commands::Cli, output::Output};
use crate::{app::reply::Description, model::ErrorCode};

/// The commands, by who uses them.
pub const GROUPS: [(&str, &str); 6] = [
    ("For whoever sets a project up", "init doctor install uninstall key schema completions"),
    (
        "For developers and their agents",
        "verify prove status task-done check-claim quarantine excuse baseline",
    ),
    ("For whoever looks into the evidence", "log show flaky audit prune"),
    (
        "For a feature's planner",
        "new next clarify draft clarify-done packet replan resume report overview",
    ),
    ("For a feature's evaluator, and the fix that follows", "eval probe judge remediate-done"),
    ("For pipelines and agent hosts", "bundle hook"),
];

/// Answers arguments that do not name a command to run.
pub fn explain(arguments: &[OsString]) -> Output {
    let Err(error) = grouped(Cli::command()).try_get_matches_from(arguments) else {
        return Output::default();
    };
    let rendered = error.render().to_string();
    match error.kind() {
        ErrorKind::DisplayHelp => Output::of(&Description::Help(rendered)),
        ErrorKind::DisplayVersion => Output::of(&Description::Version(env!("CARGO_PKG_VERSION"))),
        ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand => {
            let hint = "add one of the commands that --help lists";
            let missing = ErrorCode::Usage.error("a command is missing", hint);
            Output { lines: vec![rendered.into()], ..missing.into() }
        }
        _ => {
            let rendered = rendered.trim_start_matches("error: ");
            let (cause, advice) = rendered.split_once("\n\n").unwrap_or((rendered, "try --help"));
            let advice = Vec::from_iter(advice.lines().map(str::trim).filter(|it| !it.is_empty()));
            ErrorCode::Usage.error(cause, advice.join("\n       ")).into()
        }
    }
}

/// clap has no headings for subcommands, so it lays out each group as a list of its own.
fn grouped(top: Command) -> Command {
    let list = |(heading, names): (&str, &str)| {
        let commands = names.split(' ').filter_map(|name| top.find_subcommand(name));
        let ordered = commands.enumerate().map(|(place, it)| it.clone().display_order(place));
        let group = Command::new("").subcommands(ordered).disable_help_subcommand(true);
        format!(
            "{heading}:\n{}\n",
            group.max_term_width(100).help_template("{subcommands}").render_help()
        )
    };
    let lists = GROUPS.map(list).concat();
    top.help_template(format!(
        "{{about}}\n\nUsage: {{usage}}\n\n{lists}Options:\n{{options}}{{after-help}}"
    ))
}
