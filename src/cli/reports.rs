//! `--junit`, `--html` and `--markdown`, and what GitHub Actions gets without a flag.

use std::{
    fs::{File, OpenOptions},
    io::{self, Write},
    path::PathBuf,
};

use itertools::Itertools;

use super::{
    exit,
    input::{output_path, path_in},
    output::{Format, Output, print_stderr},
};
use crate::{
    app::{self, verdict::Reportable},
    model::{ErrorCode, IoContext, Result},
    render::{github, html, junit, markdown, text::labelled},
    sys::fs::is_stdout,
};

#[derive(clap::Args)]
#[command(next_help_heading = "Reports")]
pub struct ReportArgs {
    /// Write JUnit XML, with a test case for each check
    #[arg(long, value_name = "FILE", value_parser = output_path)]
    junit: Option<PathBuf>,
    /// Write one self-contained HTML page
    #[arg(long, value_name = "FILE", value_parser = output_path)]
    html: Option<PathBuf>,
    /// Write Markdown for a pull request. As with the other two, - is stdout
    #[arg(long, value_name = "FILE", value_parser = output_path, alias = "md")]
    markdown: Option<PathBuf>,
}

impl ReportArgs {
    fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        [&self.junit, &self.html, &self.markdown].into_iter().flatten()
    }

    pub fn files(&self) -> Vec<PathBuf> {
        self.paths().filter(|path| !is_stdout(path)).cloned().collect()
    }

    /// The flags are checked before `judge` runs anything. A report that can't be written becomes
    /// the command's error, and the others are still written.
    pub fn publish(
        &self,
        format: Format,
        judge: impl FnOnce() -> Result<Reportable>,
    ) -> Result<Output> {
        let beside_json = self.paths().find(|path| format == Format::Json && is_stdout(path));
        if let Some(path) = beside_json.or(self.paths().duplicates().next()) {
            let message = format!("two outputs would go to {}", path.display());
            return Err(ErrorCode::Usage.error(message, "give each report a file of its own"));
        }
        self.files().iter().try_for_each(|path| app::output::require_replaceable(path))?;
        let source @ Reportable { reply, refusal, root, .. } = &judge()?;
        if std::env::var_os("GITHUB_ACTIONS").is_some_and(|value| value == "true") {
            tell_github(source);
        }
        let exit = exit::of_verdict(reply.assessment.verdict);
        let mut output = Output { exit, error: refusal.clone(), ..Output::of(reply) };
        let reports = [
            self.junit.as_ref().map(|path| (path, junit::render(reply, refusal.as_ref()))),
            self.html.as_ref().map(|path| (path, html::render(source))),
            self.markdown.as_ref().map(|path| (path, Ok(markdown::render(reply)))),
        ];
        for (path, report) in reports.into_iter().flatten() {
            match report {
                Ok(report) if is_stdout(path) => output.verbatim = Some(report),
                Ok(report) => {
                    let fill =
                        |file: &mut File| file.write_all(report.as_bytes()).at("write", path);
                    output.error = app::output::write(root, path, fill).err().or(output.error);
                }
                Err(error) => output.error = Some(error),
            }
        }
        Ok(output)
    }
}

/// Nobody asked for these, so a failure to write them changes no exit code.
fn tell_github(source @ Reportable { reply, .. }: &Reportable) {
    let _ = io::stderr().write_all(github::annotations(source).as_bytes());
    let Some(path) = path_in("GITHUB_STEP_SUMMARY") else { return };
    let summary = format!("\n{}", markdown::render(reply));
    let file = OpenOptions::new().create(true).append(true).open(&path);
    if let Err(cause) = file.and_then(|mut file| file.write_all(summary.as_bytes())) {
        let warning = format!("cannot write the job summary {}: {cause}", path.display());
        print_stderr(&[labelled("warning", warning)]);
    }
}
