//! The command line. Each command has a file that parses, calls and renders.

mod audit;
mod baseline;
mod bundle;
mod clarify;
mod clarify_done;
mod commands;
mod completions;
mod doctor;
mod eval;
mod excuse;
mod exit;
mod flaky;
mod hook;
mod init;
mod input;
mod install;
mod judge;
mod key;
mod log;
mod new;
mod next;
mod output;
mod overview;
mod packet;
mod progress;
mod prune;
#[cfg(test)]
mod quoted;
mod remediate_done;
mod replan;
mod reply;
mod report;
mod report_flags;
mod resume;
mod schema;
mod session;
mod show;
mod status;
mod step;
mod task_done;
mod verify;

use std::{ffi::OsString, process::ExitCode};

use clap::{Parser, error::ErrorKind};
use serde_json::json;

use self::{commands::Cli, reply::Reply, session::Session};
use crate::{model::Error, process};

/// # Safety
/// No other thread may be running.
pub unsafe fn main() -> ExitCode {
    let arguments: Vec<OsString> = std::env::args_os().collect();
    if arguments.get(1).is_some_and(|first| first == process::SUPERVISE) {
        return ExitCode::from(
            process::supervise(&arguments[2..]).map_or(exit::ERROR, |()| exit::OK),
        );
    }
    // SAFETY: passed on to the caller.
    let signing_key = unsafe { process::take_signing_key() };
    let parsed = Cli::try_parse_from(&arguments);
    let json = parsed
        .as_ref()
        .map_or_else(|_| arguments.iter().any(|word| word == "--json"), |cli| cli.json);
    let session = Session::new(json, signing_key);
    let reply = match parsed {
        Ok(cli) => cli.command.run(&session).unwrap_or_else(Reply::from),
        Err(error) => unparsed(&error),
    };
    let code = reply.emit(json, &session.redactor);
    // Agent hosts take exit 2 from a hook as an order to block.
    let is_hook =
        arguments.iter().skip(1).find(|word| *word != "--json").is_some_and(|word| word == "hook");
    ExitCode::from(if is_hook && code == exit::USAGE { exit::REFUSED } else { code })
}

/// Help, the version, or wrong usage.
fn unparsed(error: &clap::Error) -> Reply {
    let rendered = error.render().to_string();
    match error.kind() {
        ErrorKind::DisplayHelp => Reply::new(json!({"help": rendered}), rendered),
        ErrorKind::DisplayVersion => {
            Reply::new(json!({"version": env!("CARGO_PKG_VERSION")}), rendered)
        }
        ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand => {
            Reply::new((), rendered).with_error(Error::usage(
                "usage",
                "a command is missing",
                "add one of the commands that --help lists",
            ))
        }
        _ => {
            let (cause, advice) = rendered
                .trim_start_matches("error: ")
                .split_once("\n\n")
                .unwrap_or((&rendered, "try --help"));
            let advice: Vec<&str> =
                advice.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
            Error::usage("usage", cause, advice.join("\n       ")).into()
        }
    }
}
