//! Reads the coverage reports that a run wrote. A bad one is a problem, and never fails the gate.

mod lines;
mod paths;
mod report;
mod table;
mod xml;

use std::{io, path::Path};

pub use report::CoverageReport;

use self::{paths::ProjectFiles, table::LineTable};
use super::reports::ReportWatch;
use crate::{
    config::Gate,
    model::{ArtifactFile, ArtifactRole, Coverage, IoContext, Result, text},
    redact::Redactor,
    sys::process::Interrupt,
};

/// A folder that is given as a glob stands for these files in it.
const IN_A_FOLDER: &str = "**/{*.lcov,*.info,*.out,coverage.xml,*cobertura*.xml,jacoco*.xml}";
const LONGEST_PROBLEM: usize = 600;
const NOT_WRITTEN: &str = "make the command write its coverage there, or correct `coverage`";
const UNREADABLE: &str =
    "make the command write a whole lcov, Cobertura, JaCoCo or Go report there";
const ELSEWHERE: &str = "measure this checkout's source, not an installed copy";

/// Gives `None` when the gate declares no coverage.
pub fn watch<'a>(gate: &'a Gate, root: &'a Path) -> Option<ReportWatch<'a>> {
    ReportWatch::begin(gate, &gate.coverage, IN_A_FOLDER, root)
}

pub fn read(watch: &ReportWatch, interrupt: &Interrupt) -> Result<Coverage> {
    let (written, lacking) = watch.written();
    let mut problem = lacking.map(|cause| format!("{cause}: {NOT_WRITTEN}"));
    let project = ProjectFiles::new(watch.root, &watch.gate.folder(watch.root));
    let mut table = LineTable::default();
    for path in written {
        interrupt.check()?;
        let report = watch.open(&path).and_then(CoverageReport::read);
        let added = report
            .map_err(|cause| format!("can't be read: {cause}; {UNREADABLE}"))
            .and_then(|report| add(report, &path, &project, &mut table));
        if let Err(cause) = added {
            problem.get_or_insert(format!("its coverage report {} {cause}", watch.shown(&path)));
        }
    }
    Ok(Coverage { files: table.into_files(), problem })
}

pub fn store(mut coverage: Coverage, redactor: &Redactor, folder: &Path) -> Result<ArtifactFile> {
    let line = |problem: String| {
        text::one_line(&text::shorten(&redactor.text(&problem), LONGEST_PROBLEM)).into_owned()
    };
    coverage.problem = coverage.problem.map(line);
    // Formatters would rewrite a `.json` file, and leave `.jsonl` alone.
    let path = folder.join("coverage.jsonl");
    let bytes = serde_json::to_vec(&coverage).map_err(io::Error::other);
    bytes.and_then(|bytes| std::fs::write(&path, bytes)).at("write", &path)?;
    Ok(ArtifactFile { role: ArtifactRole::Coverage, path })
}

fn add(
    report: CoverageReport,
    path: &Path,
    project: &ProjectFiles,
    table: &mut LineTable,
) -> Result<(), String> {
    let files = report.lines.into_files();
    let found = project.resolve(Vec::from_iter(files.keys()).as_slice(), &report.naming, path);
    if found.iter().all(Option::is_none) {
        let first = text::join_truncated(&Vec::from_iter(files.keys()), 1);
        return Err(format!("names no file of this project, only {first}: {ELSEWHERE}"));
    }
    for (name, file) in found.into_iter().zip(files.into_values()) {
        if let Some(name) = name {
            table.add_file(&name, &file).map_err(|cause| {
                // A file that was added in part would look as if its other lines held no code.
                *table = LineTable::default();
                format!("can't be added to the others: {cause}; measure fewer files")
            })?;
        }
    }
    Ok(())
}
