//! The commands and their flags. The doc comments are the help.

use std::{path::PathBuf, time::Duration};

use super::{
    feature::FeatureCommand, input, probe::ProbeCommand, reports::ReportArgs, schema::SchemaName,
};

/// Signed evidence that a project's checks passed on exactly the content that is called done
#[derive(clap::Parser)]
#[command(name = "harness", bin_name = "harness", version, max_term_width = 100)]
#[command(
    after_help = "Examples:\n  harness init\n  harness verify\n  git commit -am \"Add export\"\n  harness task-done TASK-1\n\n\
    Exit codes: 0 stable or done, 1 the evidence says no, 2 wrong usage or config, 3 could not run"
)]
pub struct Cli {
    /// Print exactly one JSON object on stdout, for errors too
    #[arg(long, global = true)]
    pub json: bool,
    #[command(subcommand)]
    pub command: Command,
}

#[derive(clap::Subcommand)]
pub enum Command {
    /// Write harness.toml from what this folder holds, and make the signing key
    #[command(after_help = "Examples:\n  harness init\n  harness init --run './run-tests.sh'")]
    Init {
        /// Declare this one command instead of the checks that would be detected
        #[arg(long, value_name = "COMMAND")]
        run: Option<String>,
    },
    /// Say what this machine lacks to verify this project
    #[command(after_help = "Example:\n  harness doctor")]
    Doctor,
    /// Run every check until it is stable, and sign a receipt for each run
    #[command(after_help = "Examples:\n  harness verify\n  harness verify --only unit --once\n  \
        harness verify --if-stale --jobs 4\n  harness verify --base origin/main --junit junit.xml")]
    Verify(VerifyArgs),
    /// Find out what green says about this change, by running the gates on a mix with its base
    #[command(
        after_help = "Examples:\n  harness prove\n  harness prove --base origin/main --markdown review.md"
    )]
    Prove(RunArgs),
    /// Give the verdict on the present content, running nothing
    #[command(after_help = "Examples:\n  harness status\n  harness status --only unit --json\n  \
        harness status --html report.html")]
    Status {
        #[command(flatten)]
        selection: SelectionArgs,
        #[command(flatten)]
        reports: ReportArgs,
    },
    /// Compare what a message says about the checks with the receipts, running nothing
    #[command(after_help = "Examples:\n  echo 'All 42 tests pass.' | harness check-claim\n  \
        harness check-claim --file pull-request.md --json")]
    CheckClaim {
        /// The message or pull request text, in English or Chinese, or - for stdin
        #[arg(long, value_name = "FILE", default_value = "-")]
        file: PathBuf,
    },
    /// Run one page, request or command that is not in the config, for evidence that counts towards nothing
    #[command(subcommand)]
    Probe(Box<ProbeCommand>),
    /// Clear the penalty of a failure that was not the code's fault, on the record
    #[command(after_help = "Example:\n  harness excuse e2e --reason 'the database was down'")]
    Excuse {
        /// The check that failed
        name: String,
        /// Why it was not the code's fault. It is signed and shown in the claim
        #[arg(long, value_parser = input::reason, allow_hyphen_values = true)]
        reason: String,
    },
    /// Let a gate pass over tests that fail without this change too, until a day
    #[command(
        after_help = "Examples:\n  harness quarantine unit tests/test_pay.py::test_rounding --reason 'red on main'\n  \
        harness quarantine e2e 'checkout › pays' --reason 'times out now and then' --tries 10 --for 14d"
    )]
    Quarantine {
        /// The gate that runs them
        gate: String,
        /// Each test's exact name, as `verify` prints it
        #[arg(required = true, value_name = "TEST")]
        tests: Vec<String>,
        /// Why they fail. It is written into harness.toml
        #[arg(long, value_parser = input::reason, allow_hyphen_values = true)]
        reason: String,
        /// How long the entries hold
        #[arg(long = "for", value_name = "TIME", default_value = "30d", value_parser = humantime::parse_duration)]
        span: Duration,
        /// Run the base up to N times, to catch a test that fails now and then
        #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..=1000))]
        tries: u32,
    },
    /// Approve the picture that a page must keep
    #[command(subcommand)]
    Baseline(BaselineCommand),
    /// List the receipts, newest first
    #[command(after_help = "Examples:\n  harness log\n  harness log --check unit --failed -n 5")]
    Log {
        /// Show at most N receipts. 0 shows all
        #[arg(long, short = 'n', value_name = "N", default_value_t = 50)]
        limit: usize,
        /// Only the receipts of this check
        #[arg(long, visible_alias = "only", value_name = "NAME")]
        check: Option<String>,
        /// Only failures
        #[arg(long)]
        failed: bool,
    },
    /// Show one receipt or done record
    #[command(after_help = "Examples:\n  harness show 12-9f3a1c7e05b2\n  harness show 12")]
    Show {
        /// A receipt's id, number or path, as `harness log` gives them, or a done record's path
        receipt: String,
    },
    /// List the checks and tests that both passed and failed on one content
    #[command(after_help = "Example:\n  harness flaky --json")]
    Flaky,
    /// Check every receipt, artifact and record for edits
    #[command(after_help = "Examples:\n  harness audit\n  harness audit --reset")]
    Audit {
        /// Set a broken ledger aside, deleting nothing, and start a new one that says so
        #[arg(long)]
        reset: bool,
    },
    /// Drop the artifacts of runs on other content that no record cites
    #[command(after_help = "Examples:\n  harness prune\n  harness prune --older-than 7d --dry-run")]
    Prune {
        /// Keep the artifacts of runs that are younger than this
        #[arg(long, value_name = "TIME", value_parser = humantime::parse_duration)]
        older_than: Option<Duration>,
        /// Say what would go, and drop nothing
        #[arg(long)]
        dry_run: bool,
    },
    #[command(flatten)]
    Feature(FeatureCommand),
    /// Add the skills and the stop hook for a coding agent, or the workflow for a CI system
    #[command(after_help = "Examples:\n  harness install claude-code\n  harness install github")]
    Install(InstallArgs),
    /// Remove what `install` added, and nothing else
    #[command(after_help = "Example:\n  harness uninstall cursor")]
    Uninstall(InstallArgs),
    /// Answer a coding agent's hook, with its JSON on stdin
    #[command(subcommand)]
    Hook(HookCommand),
    /// Carry evidence to another machine, and judge it there
    #[command(subcommand)]
    Bundle(BundleCommand),
    /// Print the JSON Schema of harness.toml, of a feature's input file, or of the replies
    #[command(after_help = "Examples:\n  harness schema > harness.schema.json\n  \
        harness schema rubric")]
    Schema {
        /// The file to describe
        #[arg(default_value = "config")]
        file: SchemaName,
    },
    /// Print the completion script for a shell
    #[command(after_help = "Examples:\n  source <(harness completions bash)\n  \
        harness completions fish > ~/.config/fish/completions/harness.fish")]
    Completions {
        /// The shell that will read the script
        shell: clap_complete::Shell,
    },
    /// Show the signing key, or trust another
    #[command(subcommand)]
    Key(KeyCommand),
}

#[derive(clap::Args)]
pub struct VerifyArgs {
    /// Run one round. Streaks carry over, so a later call can add the next
    #[arg(long)]
    pub once: bool,
    /// Run only what is lacking, and nothing if the verdict is already stable
    #[arg(long)]
    pub if_stale: bool,
    #[command(flatten)]
    pub run: RunArgs,
}

#[derive(clap::Args)]
pub struct RunArgs {
    #[command(flatten)]
    pub selection: SelectionArgs,
    /// Start no further check after one has not passed
    #[arg(long)]
    pub fail_fast: bool,
    /// Run up to N gates at a time, as far as `needs` allows
    #[arg(long, short, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u16).range(1..=256))]
    pub jobs: u16,
    /// Show the checks' output as it comes, on stderr
    #[arg(long, short)]
    pub verbose: bool,
    /// Use a server that is already running, marked as external. With several: NAME=URL
    #[arg(long, value_name = "URL")]
    pub server_url: Vec<String>,
    /// How long to wait for another verify in this work tree [default: 10m]
    #[arg(long, value_name = "TIME", value_parser = humantime::parse_duration)]
    pub wait: Option<Duration>,
    #[command(flatten)]
    pub reports: ReportArgs,
}

#[derive(clap::Args)]
pub struct SelectionArgs {
    /// Cover only this check. May be repeated, or a list with commas
    #[arg(long, value_name = "NAME")]
    pub only: Vec<String>,
    /// Require at least N consecutive passes, for this call
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    pub stable: Option<u32>,
    /// Exit 1 if the checks demand less than at the merge base with REV, unless that is waived
    #[arg(long, value_name = "REV")]
    pub base: Option<String>,
}

#[derive(clap::Args)]
pub struct InstallArgs {
    /// The coding agent or CI system
    #[arg(ignore_case = true)]
    pub host: HostName,
    /// Also replace or remove skills and workflows that differ from this version's own
    #[arg(long)]
    pub force: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum HostName {
    #[value(alias = "claude")]
    ClaudeCode,
    Codex,
    Cursor,
    #[value(alias = "gemini-cli")]
    Gemini,
    #[value(alias = "github-actions")]
    Github,
    Gitlab,
}

#[derive(clap::Subcommand)]
pub enum BaselineCommand {
    /// Make a page's latest good pictures the ones that later runs must match
    #[command(after_help = "Example:\n  harness baseline approve orders")]
    Approve {
        /// The page
        name: String,
    },
}

#[derive(clap::Subcommand)]
pub enum HookCommand {
    /// Note the content on which an agent's turn begins
    #[command(after_help = "Example:\n  echo '{\"session_id\": \"try\"}' | harness hook start")]
    Start,
    /// Send an agent back while its changes are unverified, at most 3 times in a row
    #[command(after_help = "Example:\n  echo '{\"session_id\": \"try\"}' | harness hook stop")]
    Stop,
}

#[derive(clap::Subcommand)]
pub enum BundleCommand {
    /// Pack the evidence for HEAD into one file, whatever the verdict
    #[command(after_help = "Example:\n  harness bundle export evidence.tar.gz")]
    Export {
        /// Where to write it. It is a gzipped tar
        #[arg(value_parser = input::output_path)]
        file: PathBuf,
    },
    /// Give the verdict of one or several bundles on a commit, offline
    #[command(after_help = "Examples:\n  harness bundle verify evidence.tar.gz --key ci.pem\n  \
        harness bundle verify jobs/*.tar.gz --key ci.pem --sha v1.2.0 --html report.html")]
    Verify {
        /// The bundles, such as one from each job of a matrix
        #[arg(required = true, value_name = "FILE")]
        files: Vec<PathBuf>,
        /// A public key whose bundles count: a file, - for stdin, or the PEM itself. May be repeated
        #[arg(long, required = true, value_name = "PEM", allow_hyphen_values = true)]
        key: Vec<String>,
        /// The commit whose files and config they are judged against
        #[arg(long, value_name = "REV", default_value = "HEAD", allow_hyphen_values = true)]
        sha: String,
        #[command(flatten)]
        reports: ReportArgs,
    },
}

#[derive(clap::Subcommand)]
pub enum KeyCommand {
    /// Show the signing key's id and the trusted keys, making the key if there is none
    #[command(after_help = "Example:\n  harness key show --pem > public.pem")]
    Show {
        /// Print only the public key, as the PEM that OpenSSL and cosign read
        #[arg(long)]
        pem: bool,
    },
    /// Let another key's receipts count on this machine
    #[command(after_help = "Example:\n  harness key trust ci.pem")]
    Trust {
        /// The public key: a file, - for stdin, or the PEM itself
        #[arg(value_name = "PEM", allow_hyphen_values = true)]
        key: String,
    },
}
