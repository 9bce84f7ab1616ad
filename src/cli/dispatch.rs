//! Turns each command's arguments into one call to `app`.

use clap::CommandFactory;

use super::{
    commands::*,
    exit, hook, input,
    output::{Format, Output},
    reports::ReportArgs,
};
use crate::{
    app::{
        audit::{self, AuditRequest},
        baseline,
        bundle::{self, BundleVerifyRequest},
        check_claim,
        excuse::{self, ExcuseRequest},
        flaky, key,
        prune::{self, PruneRequest},
        quarantine::{self, QuarantineRequest},
        receipts::{self, LogRequest},
        reply::Description,
        session::Session,
        setup::{self, Host, InstallRequest},
        verify::{self, VerifyRequest},
    },
    model::Result,
    project::Selection,
    run::RunOptions,
    setup::{Agent, Ci, Overwrite},
};

pub fn run(command: Command, session: &Session, format: Format) -> Result<Output> {
    Ok(match command {
        Command::Init { run } => Output::of(&setup::init(session, run.as_deref())?),
        Command::Doctor => Output::refusable(setup::doctor(session)?),
        Command::Install(args) => Output::of(&setup::install(session, args.into())?),
        Command::Uninstall(args) => Output::of(&setup::uninstall(session, args.into())?),
        Command::Verify(VerifyArgs { once, if_stale, run }) => {
            let (mut request, reports) = request_and_reports(run);
            (request.options.once, request.options.if_stale) = (once, if_stale);
            reports.publish(format, || verify::verify(session, request))?
        }
        Command::Prove(args) => {
            let (request, reports) = request_and_reports(args);
            reports.publish(format, || verify::prove(session, request))?
        }
        Command::Status { selection, reports } => {
            reports.publish(format, || verify::status(session, selection.into()))?
        }
        Command::CheckClaim { file } => {
            let reply = check_claim::check_claim(session, &input::read_text(&file)?)?;
            let exit = if reply.is_supported() { exit::OK } else { exit::REFUSED };
            Output { exit, ..Output::of(&reply) }
        }
        Command::Probe(command) => command.run(session)?,
        Command::Excuse { name: check, reason } => {
            Output::of(&excuse::excuse(session, ExcuseRequest { check, reason })?)
        }
        Command::Quarantine { gate, tests, reason, span, tries } => {
            let request = QuarantineRequest { gate, tests, reason, span, tries };
            Output::of(&quarantine::quarantine(session, request)?)
        }
        Command::Baseline(BaselineCommand::Approve { name }) => {
            Output::of(&baseline::approve(session, name)?)
        }
        Command::Log { limit, check, failed } => {
            Output::refusable(receipts::log(session, LogRequest { limit, check, failed })?)
        }
        Command::Show { receipt } => Output::of(&receipts::show(session, &receipt)?),
        Command::Flaky => Output::of(&flaky::flaky(session)?),
        Command::Audit { reset } => {
            Output::refusable(audit::audit(session, AuditRequest { reset })?)
        }
        Command::Prune { older_than, dry_run } => {
            Output::of(&prune::prune(session, PruneRequest { older_than, dry_run })?)
        }
        Command::Feature(command) => command.run(session)?,
        Command::Hook(HookCommand::Start) => hook::start(session),
        Command::Hook(HookCommand::Stop) => hook::stop(session),
        Command::Bundle(BundleCommand::Export { file }) => {
            Output::of(&bundle::export(session, &file)?)
        }
        Command::Bundle(BundleCommand::Verify { files, key, sha: revision, reports }) => {
            let keys = key.iter().map(|key| input::read_public_key(key)).collect::<Result<_>>()?;
            let request = BundleVerifyRequest { files, keys, revision };
            reports.publish(format, || bundle::verify(session, request))?
        }
        Command::Schema { file } => Output::of(&Description::JsonSchema(file.schema())),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "harness", &mut script);
            Output::of(&Description::Script(String::from_utf8_lossy(&script).into()))
        }
        Command::Key(KeyCommand::Show { pem }) => match key::show(session)? {
            reply if pem && format == Format::Text => Output::verbatim(reply.pem),
            reply => Output::of(&reply),
        },
        Command::Key(KeyCommand::Trust { key }) => {
            Output::of(&key::trust(session, input::read_public_key(&key)?)?)
        }
    })
}

fn request_and_reports(args: RunArgs) -> (VerifyRequest, ReportArgs) {
    let RunArgs { fail_fast, verbose, wait, reports, server_url: server_urls, .. } = args;
    let (selection, jobs) = (args.selection.into(), args.jobs.into());
    let options = RunOptions {
        selection,
        fail_fast,
        jobs,
        verbose,
        server_urls,
        wait,
        ..RunOptions::default()
    };
    (VerifyRequest { options, reports: reports.files() }, reports)
}

impl From<SelectionArgs> for Selection {
    fn from(SelectionArgs { only, stable, base }: SelectionArgs) -> Self {
        Self { only, stable, base, proves: false }
    }
}

impl From<InstallArgs> for InstallRequest {
    fn from(InstallArgs { host, force }: InstallArgs) -> Self {
        let host = match host {
            HostName::ClaudeCode => Host::Agent(Agent::CLAUDE_CODE),
            HostName::Codex => Host::Agent(Agent::CODEX),
            HostName::Cursor => Host::Agent(Agent::CURSOR),
            HostName::Gemini => Host::Agent(Agent::GEMINI),
            HostName::Github => Host::Ci(Ci::GITHUB),
            HostName::Gitlab => Host::Ci(Ci::GITLAB),
        };
        Self { host, overwrite: if force { Overwrite::Edits } else { Overwrite::Never } }
    }
}
