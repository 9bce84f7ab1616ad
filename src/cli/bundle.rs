//! `harness bundle`.

use std::{
    fs::File,
    path::{Path, PathBuf},
};

use serde_json::json;

use super::{Reply, Session, input, output, report_flags::Reports, status};
use crate::{
    evidence::{PublicKey, bundle},
    model::{ArtifactRef, Error, Result, text},
    verify::{self, Project, Question, bundles},
};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Pack the evidence for HEAD into one file, whatever the verdict
    #[command(after_help = "Example:\n  harness bundle export evidence.tar.gz")]
    Export {
        /// Where to write it. It is a gzipped tar
        #[arg(value_parser = output::parse)]
        file: PathBuf,
    },
    /// Give the verdict of one or several bundles on a commit, offline
    #[command(after_help = "Examples:\n  harness bundle verify evidence.tar.gz --key ci.pem\n  \
        harness bundle verify jobs/*.tar.gz --key ci.pem --sha v1.2.0 --html report.html")]
    Verify(VerifyArgs),
}

#[derive(clap::Args)]
pub struct VerifyArgs {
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
    reports: Reports,
}

pub fn run(command: Command, session: &Session) -> Result<Reply> {
    match command {
        Command::Export { file } => export(&file, session),
        Command::Verify(args) => judge(&args, session),
    }
}

fn export(path: &Path, session: &Session) -> Result<Reply> {
    if output::is_stdout(path) {
        return Err(Error::usage(
            "usage",
            "a bundle can't go to stdout",
            "name a file: harness bundle export evidence.tar.gz",
        ));
    }
    let project = session.project()?;
    let mut judged = verify::status(&project, &Question::default())?;
    let commit = bundles::require_exportable(&project, &judged)?;
    let receipts = output::write(&project.root, path, |file| {
        bundles::export(&project, &mut judged, &commit, file)
    })?;
    let (assessment, key_id) = (&judged.assessment, project.keyring.signer()?.public().id());
    let ran = assessment.checks.iter().filter(|check| !check.runs.is_empty());
    let checks: Vec<&str> = ran.map(|check| check.name.as_str()).collect();
    let line = format!(
        "wrote {}: {} of {} for commit {}, signed by key {key_id}",
        path.display(),
        text::plural(receipts as u64, "receipt"),
        text::some_of(&checks, 10),
        text::abbreviate(&commit, 7),
    );
    let fields = json!({
        "path": path.to_string_lossy(), "verdict": assessment.verdict, "head": commit,
        "content": assessment.content, "covers": checks, "receipts": receipts, "key_id": key_id,
    });
    Ok(Reply::new(fields, line))
}

fn judge(args: &VerifyArgs, session: &Session) -> Result<Reply> {
    args.reports.validate(session)?;
    let keys: Vec<PublicKey> =
        args.key.iter().map(|key| input::read_public_key(key)).collect::<Result<_>>()?;
    let (project, commit) = Project::at_commit(
        &session.cwd()?,
        &args.sha,
        session.keys.clone(),
        session.redactor.clone(),
    )?;
    let mut given = Vec::new();
    for path in &args.files {
        let is_folder = || std::io::Error::from(std::io::ErrorKind::IsADirectory);
        let file =
            if path.is_dir() { Err(is_folder()) } else { File::open(path) }.map_err(|cause| {
                Error::usage(
                    "input",
                    format!("cannot read {}: {cause}", path.display()),
                    "name a file that `harness bundle export` wrote",
                )
            })?;
        given.push((
            path.display().to_string(),
            bundle::open(file, &|signer| keys.contains(signer)),
        ));
    }
    let assessment = bundles::judge(&project, &commit, &given)?;
    let picture = |artifact: &ArtifactRef| {
        given
            .iter()
            .find_map(|(_, opened)| opened.as_ref().ok()?.pictures.get(&artifact.blake3).cloned())
    };
    Ok(args.reports.publish_with(
        &picture,
        status::verdict_reply(&assessment),
        &assessment,
        &project.root,
        session,
    ))
}
