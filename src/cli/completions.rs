//! `harness completions`.

use clap::CommandFactory;
use serde_json::json;

use super::{Cli, Reply, Session};

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  source <(harness completions bash)\n  \
    harness completions fish > ~/.config/fish/completions/harness.fish")]
pub struct Args {
    /// The shell that will read the script
    shell: clap_complete::Shell,
}

pub fn run(args: Args, session: &Session) -> Reply {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "harness", &mut script);
    let script = String::from_utf8_lossy(&script);
    if session.json { Reply::new(json!({"script": script}), "") } else { Reply::verbatim(script) }
}
