//! Annotations for GitHub Actions.

use itertools::Itertools;

use super::{outline, summary};
use crate::{
    app::verdict::{Reportable, VerdictReply},
    model::{CONFIG_FILE, Edit, Finding, Review, Uncovered, Verdict, paths, text},
    rules::verdict::is_stable,
};

/// GitHub shows this many of each level for a step.
const MAX_PER_LEVEL: usize = 10;

#[derive(Default)]
struct Annotation<'a> {
    title: String,
    lines: Vec<String>,
    /// The path starts at the root.
    file: Option<&'a str>,
    /// These are a first and a last line.
    span: Option<[u32; 2]>,
}

/// Gives workflow commands, one a line.
pub fn annotations(source @ Reportable { reply, .. }: &Reportable) -> String {
    let prefix = source.root_prefix();
    let levels =
        [("error", errors(reply)), ("warning", warnings(reply)), ("notice", notices(reply))];
    let mut commands = String::new();
    for (level, mut all) in levels {
        if all.len() > MAX_PER_LEVEL {
            let more = all.drain(MAX_PER_LEVEL - 1..).count();
            let lines = vec!["The job's summary has them all.".to_owned()];
            all.push(Annotation::new(format!("harness: {more} more"), lines));
        }
        commands.extend(all.iter().map(|it| it.command(level, &prefix)));
    }
    commands
}

fn errors(VerdictReply { assessment, .. }: &VerdictReply) -> Vec<Annotation<'_>> {
    let untrusted = (assessment.verdict == Verdict::Untrusted).then(|| {
        Annotation::new("harness: untrusted".to_owned(), summary::capped(&assessment.problems))
    });
    let checks = assessment.checks.iter().filter(|check| !is_stable(check)).map(|check| {
        let mut lines = vec![summary::cause(check)];
        lines.extend(summary::capped(&check.latest.failed_tests));
        lines.extend(check.latest.hint.as_ref().map(|hint| format!("hint: {hint}")));
        Annotation::new(format!("{}: {}", check.name, summary::state(check)), lines)
    });
    untrusted.into_iter().chain(checks).collect()
}

fn warnings(
    VerdictReply { assessment, findings, review, .. }: &VerdictReply,
) -> Vec<Annotation<'_>> {
    let all = assessment.findings.iter().zip(findings).map(|(finding, worded)| {
        let titled = |lead: &str| {
            Annotation::new(format!("{lead}: {}", worded.id), vec![worded.message.clone()])
        };
        match finding {
            Finding::CheckRemoved { .. } | Finding::KeyWeakened { .. } => {
                titled(&format!("{CONFIG_FILE} weakened")).at(Some(CONFIG_FILE), None)
            }
            Finding::Required(notice) => {
                let (path, line) = notice.place();
                titled("finding").at(path.map(String::as_str), line)
            }
            _ => titled("finding").on_edit(&worded.id, review),
        }
    });
    all.collect()
}

/// The uncovered lines come last, since there may be any number of them.
fn notices(VerdictReply { assessment, review, .. }: &VerdictReply) -> Vec<Annotation<'_>> {
    let waivers = assessment.waivers.iter().map(|waiver| {
        let lines = vec![waiver.message.clone(), waiver.reason.clone()];
        Annotation::new(format!("waived: {}", waiver.id), lines).on_edit(&waiver.id, review)
    });
    let notices = review.notices.iter();
    let notices = notices.filter(|it| outline::uncovered_in(&it.message, review).is_none());
    let notices = notices.map(|it| {
        let lines = vec![it.message.clone()];
        Annotation::new(format!("notice: {}", it.id), lines).at(it.path.as_deref(), it.line)
    });
    let uncovered = review.uncovered.iter().flatten().flat_map(|Uncovered { path, lines }| {
        lines.iter().map(move |span| Annotation {
            title: "notice: coverage".into(),
            lines: vec!["This changed, and no gate ran it. Test it".into()],
            file: Some(path),
            span: Some(*span),
        })
    });
    waivers.chain(notices).chain(uncovered).collect()
}

impl<'a> Annotation<'a> {
    fn new(title: String, lines: Vec<String>) -> Self {
        Self { title, lines, ..Self::default() }
    }

    fn at(self, file: Option<&'a str>, line: Option<u32>) -> Self {
        Self { file, span: line.map(|line| [line; 2]), ..self }
    }

    /// If `id` is about old tests that failed, this goes to the edit that they name, or the first.
    fn on_edit(self, id: &str, review: &'a Review) -> Self {
        let mut failed = review.experiments.iter().filter(|it| outline::rejects(it));
        let Some(report) = failed.find(|it| outline::told_under(it).as_deref() == Some(id)) else {
            return self;
        };
        let is_named = |edit: &&Edit| report.tests.iter().any(|it| it.name.contains(&edit.path));
        let shows_name = |edit: &&Edit| {
            let mut names = report.tests.iter().filter_map(|it| it.name.rsplit([':', '>']).next());
            names.any(|name| text::has_words(&edit.diff, name.trim()))
        };
        let edits = || review.edits.iter();
        let edit = edits().find(is_named).or_else(|| edits().find(shows_name)).or(edits().next());
        self.at(edit.map(|it| it.path.as_str()), edit.and_then(|it| first_changed_line(&it.diff)))
    }

    /// GitHub's paths start at the top of the repository, from which `prefix` leads to the root.
    fn command(&self, level: &str, prefix: &str) -> String {
        let data = |text: &str| text::one_line(text).replace('%', "%25");
        let property = |text: &str| data(text).replace(':', "%3A").replace(',', "%2C");
        let file = self.file.and_then(|path| paths::joined(prefix, path));
        let place = file.map(|file| {
            let span = self.span.map(|[first, last]| format!("line={first},endLine={last},"));
            format!("file={},{}", property(&file), span.unwrap_or_default())
        });
        let message = self.lines.iter().map(|line| data(line)).join("%0A");
        let (place, title) = (place.unwrap_or_default(), property(&self.title));
        format!("::{level} {place}title={title}::{message}\n")
    }
}

/// Counts in the present file. One that was deleted has no line.
fn first_changed_line(diff: &str) -> Option<u32> {
    let mut lines = diff.lines();
    let start: u32 = lines.next()?.split_once(" +")?.1.split([',', ' ']).next()?.parse().ok()?;
    let unchanged = lines.take_while(|line| line.starts_with(' ')).count();
    (start > 0).then(|| start.saturating_add(unchanged as u32))
}
