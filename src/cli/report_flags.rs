//! `--junit`, `--html` and `--markdown`, and what GitHub Actions gets without a flag.

use std::{
    fs::OpenOptions,
    io::{self, Write},
    path::{Path, PathBuf},
};

use super::{
    Reply, Session,
    output::{self, is_stdout},
    reply::tell,
};
use crate::{
    fs,
    model::{ArtifactRef, Assessment, Error, IoContext, Result},
    report::{github, html, junit, markdown},
};

const MAX_PICTURE_BYTES: u64 = 32 << 20;

#[derive(clap::Args)]
#[command(next_help_heading = "Reports")]
pub struct Reports {
    /// Write JUnit XML, with a test case for each check
    #[arg(long, value_name = "FILE", value_parser = output::parse)]
    junit: Option<PathBuf>,
    /// Write one self-contained HTML page
    #[arg(long, value_name = "FILE", value_parser = output::parse)]
    html: Option<PathBuf>,
    /// Write Markdown for a pull request. As with the other two, - is stdout
    #[arg(long, value_name = "FILE", value_parser = output::parse, alias = "md")]
    markdown: Option<PathBuf>,
}

impl Reports {
    fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        [&self.junit, &self.html, &self.markdown].into_iter().flatten()
    }

    /// An old report must neither outlive a run that ends early, nor be verified as content and
    /// then replaced. One that can't be removed fails later, when it is written.
    pub fn remove_old(&self) {
        let is_file = |path: &&PathBuf| path.symlink_metadata().is_ok_and(|stat| stat.is_file());
        for path in self.paths().filter(|path| !is_stdout(path)).filter(is_file) {
            let _ = std::fs::remove_file(path);
        }
    }

    /// Called before any check runs.
    pub fn validate(&self, session: &Session) -> Result<()> {
        let paths: Vec<&PathBuf> = self.paths().collect();
        let is_taken = |(index, path): &(usize, &&PathBuf)| {
            paths[..*index].contains(path) || (session.json && is_stdout(path))
        };
        match paths.iter().enumerate().find(is_taken) {
            Some((_, path)) => Err(Error::usage(
                "usage",
                format!("two outputs would go to {}", path.display()),
                "give each report a file of its own",
            )),
            None => Ok(()),
        }
    }

    /// For evidence that is in the project's own folder.
    pub fn publish(
        &self,
        reply: Reply,
        assessment: &Assessment,
        root: &Path,
        session: &Session,
    ) -> Reply {
        let picture = |artifact: &ArtifactRef| {
            let bytes = fs::read_limited(&root.join(&artifact.path), MAX_PICTURE_BYTES).ok()?;
            (blake3::hash(&bytes).to_string() == artifact.blake3).then_some(bytes)
        };
        self.publish_with(&picture, reply, assessment, root, session)
    }

    /// A report that can't be written adds its error to the reply, and the others are still written.
    pub fn publish_with(
        &self,
        pictures: html::Pictures,
        mut reply: Reply,
        assessment: &Assessment,
        root: &Path,
        session: &Session,
    ) -> Reply {
        if session.in_github_actions {
            tell_github(assessment, session);
        }
        let reports = [
            self.junit.as_ref().map(|path| (path, junit::render(assessment, reply.error()))),
            self.html.as_ref().map(|path| (path, html::render(assessment, pictures))),
            self.markdown.as_ref().map(|path| (path, Ok(markdown::render(assessment)))),
        ];
        for (path, report) in reports.into_iter().flatten() {
            reply = match report {
                Ok(report) if is_stdout(path) => reply.with_verbatim(report),
                report => {
                    let write = |report: String| {
                        output::write(root, path, |file| {
                            file.write_all(report.as_bytes()).at("write", path)
                        })
                    };
                    match report.and_then(write) {
                        Ok(()) => reply,
                        Err(error) => reply.with_error(error),
                    }
                }
            };
        }
        reply
    }
}

/// Nobody asked for these, so a failure to write them changes no exit code.
fn tell_github(assessment: &Assessment, session: &Session) {
    let _ = io::stderr().write_all(github::annotations(assessment).as_bytes());
    let Some(path) = &session.github_summary else { return };
    let summary = format!("\n{}", markdown::render(assessment));
    let file = OpenOptions::new().create(true).append(true).open(path);
    if let Err(cause) = file.and_then(|mut file| file.write_all(summary.as_bytes())) {
        tell(&format!("warning: cannot write the job summary {}: {cause}", path.display()));
    }
}
