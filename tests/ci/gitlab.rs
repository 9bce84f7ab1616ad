use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::{
    Change, NO_COMMIT, bash, check_out, copy_into, gates, install, list, packed, parse, runner,
    set_package,
};
use crate::common::Sandbox;

const FILE: &str = ".gitlab-ci.yml";
const MINE: &str = "mine:\n  script: ['true']\n";
const OWN_STAGES: &str = "stages: [build, deploy]\nmine:\n  stage: build\n  script: ['true']\n";
const JOB_RULES: &str = "stages: [check]\nmine:\n  stage: check\n  script: ['true']\n  rules:\n    \
    - if: $CI_PIPELINE_SOURCE == \"merge_request_event\"\n";
const WORKFLOW_RULES: &str = "mine:\n  script: ['true']\nworkflow:\n  rules:\n    \
    - if: $CI_PIPELINE_SOURCE == \"merge_request_event\"\n    \
    - if: $CI_COMMIT_BRANCH && $CI_OPEN_MERGE_REQUESTS\n      when: never\n    - if: $CI_COMMIT_BRANCH\n";
const BRANCHES_ONLY: &str =
    "mine:\n  script: ['true']\nworkflow:\n  rules:\n    - if: $CI_COMMIT_BRANCH\n";

type Variables = BTreeMap<&'static str, String>;

struct Pipeline {
    /// Whether each job passed.
    jobs: BTreeMap<String, bool>,
    log: String,
}

impl Pipeline {
    /// Runs the origin's HEAD, unless GitLab would make no pipeline.
    fn run(origin: &Sandbox, variables: &Variables) -> Option<Self> {
        let file = parse(&origin.read(FILE));
        let jobs = jobs_of(&file, variables);
        let stages = file.get("stages").cloned().unwrap_or(json!(["build", "test", "deploy"]));
        for (_, job) in &jobs {
            assert!(job["stage"] == ".post" || list(&stages).contains(&&job["stage"]), "{job}");
        }
        if jobs.iter().all(|(_, job)| job["stage"] == ".post") {
            return None;
        }
        let mut pipeline = Self { jobs: BTreeMap::new(), log: String::new() };
        let artifacts = Sandbox::folder();
        for (name, job) in jobs {
            let is_due = job["when"] == "always"
                || list(&job["needs"]).iter().all(|need| pipeline.jobs[need.as_str().unwrap()]);
            let matrix = job["parallel"]["matrix"][0]["CHECKS"].as_array().cloned();
            let mut passed = is_due;
            for (id, checks) in matrix.unwrap_or(vec![json!("")]).iter().enumerate() {
                let mut variables = variables.clone();
                variables.insert("CHECKS", checks.as_str().unwrap().into());
                variables.insert("CI_JOB_ID", id.to_string());
                passed &= is_due && pipeline.job(origin, &artifacts, &name, &job, variables);
            }
            pipeline.jobs.insert(name, passed);
        }
        Some(pipeline)
    }

    fn job(
        &mut self,
        origin: &Sandbox,
        artifacts: &Sandbox,
        name: &str,
        job: &Value,
        mut variables: Variables,
    ) -> bool {
        let (machine, text) = (runner(), |value: &Value| value.as_str().unwrap().to_owned());
        check_out(&machine, origin, job["variables"]["GIT_DEPTH"] == "0");
        for need in list(&job["needs"]) {
            copy_into(&machine, &artifacts.path(text(need)), &machine.root);
        }
        variables.insert("CI_PROJECT_DIR", machine.root.display().to_string());
        // As on a shell executor, all jobs share one temporary folder.
        variables.insert("TMPDIR", artifacts.outside("home").display().to_string());
        let mut variables: Vec<_> = variables.into_iter().map(|(k, v)| (k.to_owned(), v)).collect();
        let declared = job["variables"].as_object().into_iter().flatten();
        variables.extend(declared.map(|(name, value)| (name.clone(), text(value))));
        let script: Vec<String> = list(&job["script"]).into_iter().map(text).collect();
        let outcome = bash(&machine, ".", &script.join("\n"), &variables);
        self.log += &outcome.to_string();
        let passed = outcome.code == Some(0);
        if passed || job["artifacts"]["when"] == "always" {
            for path in list(&job["artifacts"]["paths"]).into_iter().map(text) {
                let folder = path.rsplit_once('/').unwrap_or_default().0;
                copy_into(&machine, &machine.path(&path), &artifacts.path(name).join(folder));
            }
        }
        passed
    }

    #[track_caller]
    fn assert(&self, passes: bool, word: &str) {
        assert_eq!(self.jobs.get("harness-verdict"), Some(&passes), "{}", self.log);
        assert_eq!(self.jobs.values().all(|passed| *passed), passes, "{}", self.log);
        assert!(self.log.contains(word), "no {word:?} in\n{}", self.log);
    }
}

/// Gives the jobs that are in a pipeline with these variables, each with what it extends.
fn jobs_of(file: &Value, variables: &Variables) -> Vec<(String, Value)> {
    let workflow = file["workflow"].get("rules").map(|rules| allows(rules, variables));
    let by_default = workflow.is_some() || variables["CI_PIPELINE_SOURCE"] != "merge_request_event";
    let mut jobs = Vec::new();
    for (name, own) in file.as_object().unwrap().iter().filter(|(_, it)| it.get("script").is_some())
    {
        let mut job = json!({"stage": "test"});
        let layers = [&file[own["extends"].as_str().unwrap_or_default()], own];
        for (key, value) in layers.into_iter().filter_map(Value::as_object).flatten() {
            job[key] = value.clone();
        }
        let is_in = job.get("rules").map_or(by_default, |rules| allows(rules, variables));
        jobs.extend((is_in && workflow != Some(false)).then(|| (name.clone(), job)));
    }
    jobs
}

fn allows(rules: &Value, variables: &Variables) -> bool {
    let value = |word: &str| match word.strip_prefix('$') {
        Some(name) => variables.get(name).cloned(),
        None => Some(word.strip_prefix('"').unwrap().trim_end_matches('"').to_owned()),
    };
    let holds = |term: &str| match term.split_once(" == ") {
        Some((left, right)) => value(left) == value(right),
        None => value(term).is_some(),
    };
    let matches = |rule: &&Value| rule["if"].as_str().unwrap().split(" && ").all(holds);
    list(rules).into_iter().find(matches).is_some_and(|rule| rule["when"] != "never")
}

fn variables(source: &str, more: &[(&'static str, &str)]) -> Variables {
    let always = [("CI_PIPELINE_SOURCE", source), ("CI_DEFAULT_BRANCH", "main")];
    let all = [("CI_COMMIT_BEFORE_SHA", NO_COMMIT)].iter().chain(&always).chain(more);
    all.map(|(name, value)| (*name, value.to_string())).collect()
}

fn push(origin: &Sandbox, before: &str) -> Pipeline {
    let branch = origin.git(&["branch", "--show-current"]);
    let more = [("CI_COMMIT_BRANCH", &*branch), ("CI_COMMIT_BEFORE_SHA", before)];
    Pipeline::run(origin, &variables("push", &more)).unwrap()
}

fn project(theirs: &str) -> Sandbox {
    let origin = Sandbox::with_config(&gates());
    origin.write(FILE, theirs);
    install(&origin, "gitlab", FILE);
    origin
}

#[test]
fn pipeline_that_decides_a_merge_has_the_project_s_jobs_and_passes_only_a_green_change() {
    for theirs in [MINE, OWN_STAGES, JOB_RULES, WORKFLOW_RULES, BRANCHES_ONLY] {
        for change in Change::ALL {
            let origin = project(theirs);
            origin.git(&["switch", "-qc", "topic"]);
            let base = change.commit(&origin);
            // A later push must not hide the change.
            let before = origin.git(&["rev-parse", "HEAD"]);
            origin.commit();
            let of_request = [("CI_MERGE_REQUEST_DIFF_BASE_SHA", &*base)];
            let pipeline = Pipeline::run(&origin, &variables("merge_request_event", &of_request));
            assert_eq!(pipeline.is_some(), theirs.contains("merge_request_event"), "{theirs}");
            let pipeline = pipeline.unwrap_or_else(|| push(&origin, &before));
            assert!(pipeline.jobs.contains_key("mine"), "{theirs}");
            pipeline.assert(change == Change::Green, change.word());
        }
    }
}

#[test]
fn merge_train_is_compared_with_its_target() {
    for change in Change::ALL {
        let origin = project(JOB_RULES);
        let target = change.commit(&origin);
        let more = [
            ("CI_MERGE_REQUEST_TARGET_BRANCH_SHA", &*target),
            ("CI_MERGE_REQUEST_DIFF_BASE_SHA", "HEAD"),
        ];
        let pipeline = Pipeline::run(&origin, &variables("merge_request_event", &more));
        pipeline.unwrap().assert(change == Change::Green, change.word());
    }
}

#[test]
fn push_to_the_default_branch_is_compared_with_what_was_there() {
    for change in Change::ALL {
        let origin = project(JOB_RULES);
        let before = change.commit(&origin);
        push(&origin, &before).assert(change == Change::Green, change.word());
    }
}

#[test]
fn first_push_is_verified_and_a_new_branch_is_compared_with_the_default_one() {
    for change in Change::ALL {
        let origin = project("");
        origin.git(&["switch", "-qc", "topic"]);
        change.commit(&origin);
        push(&origin, NO_COMMIT).assert(change == Change::Green, change.word());
        if matches!(change, Change::Green | Change::Failing) {
            origin.git(&["branch", "-M", "main"]);
            push(&origin, NO_COMMIT).assert(change == Change::Green, change.word());
        }
    }
}

#[test]
fn matrix_in_a_subfolder_must_cover_every_check() {
    for (matrix, passes, word) in
        [("[lint e2e, unit]", true, "verified"), ("[lint]", false, "missing")]
    {
        let mut origin = Sandbox::with_config(&gates());
        origin.sh("mkdir 'my app'; mv harness.toml src 'my app'");
        origin.root.push("my app");
        install(&origin, "gitlab", &format!("../{FILE}"));
        origin.root.pop();
        origin.write(FILE, origin.read(FILE).replace("[all]", matrix));
        push(&origin, &origin.commit()).assert(passes, word);
    }
}

#[test]
fn package_is_taken_and_nothing_compiled() {
    let (origin, builder) = (project(""), runner());
    set_package(&origin, FILE, &packed(&builder));
    origin.harness(&["install", "gitlab"]).exits(0).says("nothing to change");
    push(&origin, NO_COMMIT).assert(true, "verified");
    builder.write(builder.outside("harness.tar.gz"), "replaced");
    push(&origin, NO_COMMIT).assert(false, "another checksum");
}
