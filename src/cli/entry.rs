//! Where the program starts. The user's environment is read here, and handed down as values.

use std::{env, ffi::OsString, path::PathBuf, process::ExitCode};

use clap::Parser;

use super::{
    commands::Cli,
    debug_log, dispatch, exit, help,
    input::path_in,
    output::{Format, Output},
    progress,
};
use crate::{
    app::session::Session, evidence::KeyOptions, model::text, redact::Redactor, render::English,
    sys::process,
};

/// # Safety
/// No other thread may be running.
pub unsafe fn main() -> ExitCode {
    exit_on_panic();
    let arguments: Vec<OsString> = env::args_os().collect();
    if arguments.get(1).is_some_and(|first| first == process::SUPERVISE) {
        return process::supervise(&arguments[2..]).map_or(exit::ERROR, |()| exit::OK).into();
    }
    process::keep_exit_codes();
    let is_verbose = arguments.iter().any(|word| word == "--verbose" || word == "-v");
    // SAFETY: passed on to the caller.
    let session = session(unsafe { process::take_signing_key() }, is_verbose);
    // Only an error and the debug log need this, and a probe's command may hold secrets of its own.
    let redactor = || {
        let words = Vec::from_iter(arguments.iter().map(|word| word.to_string_lossy()));
        session.full_redactor().with_commands([&*text::command_line(&words)])
    };
    debug_log::start(redactor);
    let parsed = Cli::try_parse_from(&arguments);
    let json =
        parsed.as_ref().map_or_else(|_| arguments.contains(&"--json".into()), |cli| cli.json);
    let format = if json { Format::Json } else { Format::Text };
    let output = match parsed {
        Ok(cli) => dispatch::run(cli.command, &session, format).unwrap_or_else(Output::from),
        Err(_) => help::explain(&arguments),
    };
    let code = output.print(format, redactor);
    // Agent hosts take exit 2 from a hook as an order to block.
    let command = arguments.iter().skip(1).find(|word| *word != "--json");
    let is_hook = command.is_some_and(|word| word == "hook");
    ExitCode::from(if is_hook && code == exit::USAGE { exit::REFUSED } else { code })
}

/// A release would abort, and a core file would hold the signing key.
fn exit_on_panic() {
    let report = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        report(panic);
        std::process::exit(exit::ERROR.into());
    }));
}

fn session(signing_key: Option<String>, is_verbose: bool) -> Session {
    let text =
        |(name, value): (OsString, OsString)| name.into_string().ok().zip(value.into_string().ok());
    let redactor = Redactor::default().with_variables(env::vars_os().filter_map(text));
    Session {
        redactor: redactor.with_secrets(signing_key.clone()),
        keys: KeyOptions { home: home(), signing_key },
        wording: &English,
        listener: progress::listener(is_verbose),
    }
}

fn home() -> Option<PathBuf> {
    let config = || path_in("XDG_CONFIG_HOME").or_else(|| Some(env::home_dir()?.join(".config")));
    std::path::absolute(path_in("HARNESS_HOME").or_else(|| Some(config()?.join("harness")))?).ok()
}
