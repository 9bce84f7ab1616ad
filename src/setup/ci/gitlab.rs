//! Reads a project's own GitLab jobs, to find where ours must stand among them.
//!
//! Once a merge request has a pipeline of its own, GitLab ignores the branch's. So our jobs must be
//! in such a pipeline if the project has one, and must never be what creates it.

use std::{path::Path, sync::LazyLock};

use globset::GlobBuilder;
use regex::Regex;
use serde_json::{Map, Value};

use crate::{
    model::text,
    setup::yaml::{items, parse},
    sys::fs,
};

const MAX_FILE_BYTES: u64 = 4 * 1024 * 1024;
/// GitLab's own limit on includes.
const MAX_FILES: usize = 150;
/// GitLab's own limit on `extends`. It also ends a circle of references.
const MAX_DEPTH: usize = 11;

/// Finds a comparison that holds in merge request pipelines, and in no others.
static IN_MERGE_REQUEST: LazyLock<Regex> = LazyLock::new(|| {
    let source = r#"=[=~][^&$]*merge_request|merge_request_event["']\s*=="#;
    let variable =
        r#"(?:^|[(&|])\s*\$CI_MERGE_REQUEST_\w+\s*(?:$|[)&|]|=~|==\s*(?:\$|["'][^"'])|!=\s*null)"#;
    Regex::new(&format!("{source}|{variable}")).expect("the pattern is valid")
});

pub struct Pipeline {
    pub stage: String,
    /// Whether only rules would bring a job into the project's merge request pipelines.
    pub needs_rules: bool,
    /// The files that are elsewhere, or do not parse.
    unread: Vec<String>,
}

/// The top-level keys of a file and of all that it includes.
#[derive(Default)]
struct Merged {
    keys: Map<String, Value>,
    seen: Vec<String>,
    unread: Vec<String>,
}

impl Pipeline {
    /// `yaml` is the text of `file` without our jobs.
    pub fn read(top: &Path, file: &str, yaml: &str) -> Self {
        let mut merged = Merged::default();
        merged.add(top, file, Some(yaml));
        let mut jobs = merged.keys.keys().filter(|name| !name.starts_with('.'));
        // Under `workflow: rules`, a job without rules is in every pipeline.
        let needs_rules = merged.inherited("workflow", "rules", 0).is_none()
            && jobs.any(|job| merged.runs_in_merge_requests(job));
        Self { stage: merged.stage().into(), needs_rules, unread: merged.unread }
    }

    pub fn caveat(&self) -> Option<String> {
        (!self.unread.is_empty() && !self.needs_rules).then(|| {
            format!(
                "{} could not be read. Check that a merge request's pipeline has harness-verdict; \
                 if not, give `.harness` the rules of the jobs that are there",
                text::one_line(&text::join_truncated(&self.unread, 3))
            )
        })
    }
}

impl Merged {
    fn add(&mut self, top: &Path, file: &str, yaml: Option<&str>) {
        let Some(keys) = yaml.and_then(parse).filter(|_| self.seen.len() < MAX_FILES) else {
            return self.unread.push(file.into());
        };
        self.seen.push(file.into());
        for include in keys.get("include").map(items).unwrap_or_default() {
            let local = include.get("local").unwrap_or(include).as_str();
            let files = local.map(|glob| matching(top, glob)).unwrap_or_default();
            if files.is_empty() {
                self.unread.push(format!("the include {include}"));
            }
            for file in files {
                if !self.seen.contains(&file) {
                    let bytes = fs::read_limited(&top.join(&file), MAX_FILE_BYTES).ok();
                    self.add(top, &file, bytes.and_then(|it| text::decode(&it).ok()).as_deref());
                }
            }
        }
        for (name, value) in keys {
            match (self.keys.get_mut(&name), value) {
                (Some(Value::Object(earlier)), Value::Object(later)) => earlier.extend(later),
                (_, value) => drop(self.keys.insert(name, value)),
            }
        }
    }

    /// Our jobs wait for no stage, so in the last they hold up none of the project's.
    fn stage(&self) -> &str {
        let listed = self.keys.get("stages").map(items).unwrap_or_default();
        let listed = listed.into_iter().flat_map(items).filter_map(Value::as_str);
        let own: Vec<&str> = listed.filter(|stage| ![".pre", ".post"].contains(stage)).collect();
        match own.last() {
            Some(last) if !own.contains(&"test") => last,
            // An unread file may list stages. This one always exists, but makes no pipeline alone.
            None if !self.unread.is_empty() => ".post",
            _ => "test",
        }
    }

    fn runs_in_merge_requests(&self, job: &str) -> bool {
        if let Some(only) = self.inherited(job, "only", 0) {
            return items(only.get("refs").unwrap_or(only)).contains(&&"merge_requests".into());
        }
        let rules = self.inherited(job, "rules", 0).and_then(|rules| self.decide(rules, 0));
        rules.unwrap_or(false)
    }

    /// Gives the answer of the first rule that settles it for a merge request.
    fn decide(&self, rules: &Value, depth: usize) -> Option<bool> {
        if let Some(list) = rules.as_array().filter(|_| depth < MAX_DEPTH) {
            // A list of names is a `!reference`.
            return match list.iter().map(Value::as_str).collect::<Option<Vec<_>>>().as_deref() {
                Some([first, rest @ ..]) => {
                    let target =
                        rest.iter().try_fold(self.keys.get(*first)?, |it, key| it.get(key));
                    self.decide(target?, depth + 1)
                }
                _ => list.iter().find_map(|rule| self.decide(rule, depth + 1)),
            };
        }
        let rule = rules.as_object()?;
        let condition = rule.get("if").and_then(Value::as_str);
        if condition.is_some_and(|condition| !IN_MERGE_REQUEST.is_match(condition)) {
            return None;
        }
        let is_for_some = condition.is_some_and(|condition| condition.contains("&&"))
            || ["changes", "exists"].iter().any(|key| rule.contains_key(*key));
        match rules["when"] == "never" {
            true => (!is_for_some).then_some(false),
            false => Some(true),
        }
    }

    fn inherited(&self, job: &str, key: &str, depth: usize) -> Option<&Value> {
        let job = self.keys.get(job).filter(|_| depth < MAX_DEPTH)?;
        job.get(key).or_else(|| {
            let mut parents = items(job.get("extends")?).into_iter().rev();
            parents.find_map(|parent| self.inherited(parent.as_str()?, key, depth + 1))
        })
    }
}

/// In an include, `*` stays in one folder and `**` does not.
fn matching(top: &Path, glob: &str) -> Vec<String> {
    let glob = glob.trim_start_matches('/');
    let Some((fixed, _)) = glob.split_once('*') else {
        return top.join(glob).is_file().then(|| glob.into()).into_iter().collect();
    };
    let glob = GlobBuilder::new(&glob.replace("**.", "**/*.")).literal_separator(true).build();
    let Ok(matcher) = glob.map(|glob| glob.compile_matcher()) else { return Vec::new() };
    let mut walk = ignore::WalkBuilder::new(top.join(fixed.rsplit_once('/').unwrap_or_default().0));
    let found = walk.hidden(false).sort_by_file_name(Ord::cmp).build().flatten();
    let found = found.filter_map(|it| Some(it.path().strip_prefix(top).ok()?.to_str()?.to_owned()));
    found.filter(|path| matcher.is_match(path)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    const EVENT: &str = r#"if: $CI_PIPELINE_SOURCE == "merge_request_event""#;

    fn read(yaml: &str) -> Pipeline {
        let top = tempfile::tempdir().unwrap();
        let included =
            format!("stages: [make, ship]\nunit:\n  rules:\n    - {EVENT}\ninclude: /ci/a.yml");
        fs::write_cache(&top.path().join("ci/a.yml"), included.as_bytes()).unwrap();
        Pipeline::read(top.path(), ".gitlab-ci.yml", &yaml.replace("EVENT", EVENT))
    }

    #[test]
    fn rules_are_needed_only_beside_a_job_that_makes_a_merge_request_pipeline() {
        for (yaml, expected) in [
            ("", false),
            ("# EVENT\n", false),
            ("a: {script: [echo merge_request_event]}", false),
            ("a: {rules: [{EVENT}]}", true),
            ("a: {only: [merge_requests]}", true),
            ("a: {only: {refs: [main, merge_requests]}}", true),
            ("a: {except: [merge_requests]}", false),
            ("a: {rules: [{if: $CI_MERGE_REQUEST_IID}]}", true),
            ("a: {rules: [{if: $CI_MERGE_REQUEST_TARGET_BRANCH_NAME == 'main'}]}", true),
            ("a: {rules: [{if: $CI_MERGE_REQUEST_IID == null}]}", false),
            ("a: {rules: [{if: $CI_PIPELINE_SOURCE != 'merge_request_event'}]}", false),
            ("a: {rules: [{if: $CI_COMMIT_BRANCH}]}", false),
            ("a: {rules: [{changes: [src]}]}", true),
            ("a: {rules: [{EVENT, when: never}, {when: always}]}", false),
            ("a: {rules: [{EVENT && $DRAFT, when: never}, {when: always}]}", true),
            (".a: {rules: [{EVENT}]}", false),
            (".a: {rules: [{EVENT}]}\nb: {extends: .a}", true),
            (".a: &a {rules: [{EVENT}]}\nb:\n  <<: *a", true),
            (".a: {rules: [{EVENT}]}\nb: {rules: [!reference [.a, rules]]}", true),
            ("a: {extends: a}\nb: {rules: !reference [b, rules]}", false),
            ("a: {}\na: {rules: [{EVENT}]}", true),
            ("spec: {inputs: {}}\n---\na: {rules: [{EVENT}]}", true),
            ("workflow: {rules: [{EVENT}]}\na: {rules: [{EVENT}]}", false),
            ("include: [{local: 'ci/**.yml'}]", true),
        ] {
            let pipeline = read(yaml);
            assert_eq!((pipeline.needs_rules, pipeline.caveat()), (expected, None), "{yaml}");
        }
    }

    #[test]
    fn stage_is_one_that_exists() {
        for (yaml, stage, is_unsure) in [
            ("", "test", false),
            ("stages: [build, test, deploy]", "test", false),
            ("stages: [build, unit test, .post]", "unit test", false),
            ("include: ci/a.yml", "ship", false),
            ("include: ci/a.yml\nstages: [own]", "own", false),
            ("include: [{project: a/b, file: c.yml}]", ".post", true),
            ("include: [{template: a.yml}]\nstages: [own]", "own", true),
            ("a: [", ".post", true),
        ] {
            let pipeline = read(yaml);
            assert_eq!(
                (&*pipeline.stage, pipeline.caveat().is_some()),
                (stage, is_unsure),
                "{yaml}"
            );
        }
    }
}
