use std::path::{Path, PathBuf};

use regex::{Captures, Regex};
use serde_json::{Value, json};

use super::{
    Change, NO_COMMIT, bash, check_out, copy_into, gates, install, list, packed, parse, runner,
    set_package,
};
use crate::common::Sandbox;

const FILE: &str = ".github/workflows/harness.yml";

/// One run of the workflow on the origin's HEAD. Whatever the model does not know is a panic.
struct Run<'a> {
    origin: &'a Sandbox,
    /// What expressions can name.
    context: Value,
    artifacts: Sandbox,
    /// Someone cancels the run when this job starts.
    cancel_at: Option<&'a str>,
    is_cancelled: bool,
    log: String,
}

impl<'a> Run<'a> {
    fn new(origin: &'a Sandbox, name: &str, mut event: Value) -> Self {
        event["repository"] = json!({"default_branch": "main"});
        let branch = origin.git(&["branch", "--show-current"]);
        let context = json!({
            "github": {"event_name": name, "event": event, "ref_name": branch, "run_attempt": 1},
        });
        let (artifacts, log) = (Sandbox::folder(), String::new());
        Self { origin, context, artifacts, cancel_at: None, is_cancelled: false, log }
    }

    /// Asserts whether branch protection takes `verdict` as passed, as it does a skipped job.
    #[track_caller]
    fn assert(mut self, passes: bool, word: &str) {
        let workflow = parse(&self.origin.read(FILE));
        let github = &self.context["github"];
        let trigger = workflow["on"].get(github["event_name"].as_str().unwrap()).unwrap();
        assert!(trigger.is_null() || list(&trigger["branches"]).contains(&&github["ref_name"]));
        for (name, job) in workflow["jobs"].as_object().unwrap() {
            let result = self.job(&workflow, name, job);
            self.context["needs"][name] = json!({"result": result});
        }
        let result = self.context["needs"]["verdict"]["result"].as_str().unwrap();
        assert_eq!(["success", "skipped"].contains(&result), passes, "{result}\n{}", self.log);
        assert!(self.log.contains(word), "no {word:?} in\n{}", self.log);
    }

    fn job(&mut self, workflow: &Value, name: &str, job: &Value) -> &'static str {
        let result = |need: &Value| &self.context["needs"][need.as_str().unwrap()]["result"];
        let is_green = list(&job["needs"]).iter().all(|need| result(need) == "success");
        let has_package = workflow["env"]["HARNESS_PACKAGE"] != "";
        if !Self::holds(&job["if"], is_green, self.is_cancelled, has_package) {
            return "skipped";
        }
        if self.cancel_at == Some(name) {
            self.is_cancelled = true;
            return "cancelled";
        }
        let mut result = "success";
        let matrix = job["strategy"]["matrix"]["checks"].as_array().cloned();
        for (index, checks) in matrix.unwrap_or(vec![Value::Null]).iter().enumerate() {
            let machine = runner();
            machine.write(machine.outside("path"), "");
            self.context["matrix"] = json!({"checks": checks});
            self.context["strategy"] = json!({"job-index": index});
            self.context["runner"] = json!({"temp": machine.outside("temp")});
            let mut is_green = true;
            for step in list(&job["steps"]) {
                if Self::holds(&step["if"], is_green, false, has_package) {
                    is_green &= match step["uses"].as_str() {
                        Some(action) => self.action(&machine, action, &step["with"]),
                        None => self.shell(&machine, [workflow, job, step]),
                    };
                }
            }
            result = if is_green { result } else { "failure" };
        }
        result
    }

    /// A step asks about its own job, which is not cancelled if it started after the run was.
    fn holds(condition: &Value, is_green: bool, is_cancelled: bool, has_package: bool) -> bool {
        let goes_on = is_green && !is_cancelled;
        match condition.as_str() {
            Some("${{ always() }}") => true,
            Some("${{ !cancelled() }}") => !is_cancelled,
            None => goes_on,
            Some("env.HARNESS_PACKAGE != ''") => goes_on && has_package,
            // The cache is always cold.
            Some(
                "env.HARNESS_PACKAGE == ''"
                | "env.HARNESS_PACKAGE == '' && steps.cache.outputs.cache-hit != 'true'",
            ) => goes_on && !has_package,
            Some(other) => panic!("unknown condition {other}"),
        }
    }

    fn expand(&self, text: &Value) -> String {
        let lookup = |name: &str| {
            let value = self.context.pointer(&format!("/{}", name.trim().replace('.', "/")))?;
            Some(value.as_str().map_or_else(|| value.to_string(), String::from))
        };
        let value = |found: &Captures| found[1].split("||").find_map(lookup).unwrap_or_default();
        let expression = Regex::new(r"\$\{\{(.*?)\}\}").unwrap();
        expression.replace_all(text.as_str().unwrap(), value).into()
    }

    fn shell(&mut self, machine: &Sandbox, levels @ [_, job, step]: [&Value; 3]) -> bool {
        let outside = |name| machine.outside(name).display().to_string();
        let added = machine.read(machine.outside("path")).replace('\n', ":");
        let mut variables = vec![
            ("PATH".into(), added + &machine.sh("printf %s \"$PATH\"")),
            ("GITHUB_ACTIONS".into(), "true".into()),
            ("GITHUB_REF_NAME".into(), self.expand(&self.context["github"]["ref_name"])),
            ("GITHUB_OUTPUT".into(), outside("output")),
            ("GITHUB_PATH".into(), outside("path")),
            ("GITHUB_STEP_SUMMARY".into(), outside("summary")),
            ("RUNNER_TEMP".into(), outside("temp")),
        ];
        let declared = levels.iter().filter_map(|level| level["env"].as_object()).flatten();
        variables.extend(declared.map(|(name, value)| (name.clone(), self.expand(value))));
        let folder = [step, &job["defaults"]["run"]].map(|it| it["working-directory"].as_str());
        let folder = folder[0].or(folder[1]).unwrap_or(".");
        let outcome = bash(machine, folder, &self.expand(&step["run"]), &variables);
        self.log += &outcome.to_string();
        outcome.code == Some(0)
    }

    fn action(&self, machine: &Sandbox, action: &str, with: &Value) -> bool {
        let path = || PathBuf::from(self.expand(&with["path"]));
        let stored = || self.artifacts.path(self.expand(&with["name"]));
        match action.split_once('@').unwrap().0 {
            "actions/cache" => {}
            "actions/checkout" => check_out(machine, self.origin, with["fetch-depth"] == 0),
            "actions/upload-artifact" => {
                assert!(!stored().exists(), "two artifacts have one name");
                copy_into(machine, &path(), &stored());
                // An artifact keeps no modes.
                self.artifacts.sh("find . -type f -exec chmod 644 {} +");
            }
            "actions/download-artifact" if with["merge-multiple"] == true => {
                let names =
                    self.artifacts.sh(&format!("ls -d {} || true", self.expand(&with["pattern"])));
                for name in names.lines().map(Path::new) {
                    copy_into(machine, &self.artifacts.path(name), &path());
                }
            }
            "actions/download-artifact" => return copy_into(machine, &stored(), &path()),
            other => panic!("unknown action {other}"),
        }
        true
    }
}

fn project() -> Sandbox {
    let origin = Sandbox::with_config(&gates());
    install(&origin, "github", FILE);
    origin
}

#[test]
fn only_a_green_change_passes_a_pull_request_the_merge_queue_and_a_push() {
    for change in Change::ALL {
        let origin = project();
        let base = change.commit(&origin);
        for (name, event) in [
            ("pull_request", json!({"pull_request": {"base": {"sha": base}}, "before": "HEAD"})),
            ("merge_group", json!({"merge_group": {"base_sha": base}})),
            ("push", json!({"before": base})),
        ] {
            Run::new(&origin, name, event).assert(change == Change::Green, change.word());
        }
    }
}

#[test]
fn first_push_of_a_branch_is_compared_with_the_default_branch() {
    for change in Change::ALL {
        let origin = project();
        origin.git(&["switch", "-qc", "develop"]);
        change.commit(&origin);
        let run = Run::new(&origin, "push", json!({"before": NO_COMMIT}));
        run.assert(change == Change::Green, change.word());
    }
}

#[test]
fn first_and_forced_pushes_of_the_default_branch_are_still_verified() {
    for change in [Change::Green, Change::Failing] {
        let origin = project();
        change.commit(&origin);
        for before in [NO_COMMIT, &"1".repeat(40)] {
            let run = Run::new(&origin, "push", json!({"before": before}));
            run.assert(change == Change::Green, change.word());
        }
    }
}

#[test]
fn run_that_verified_nothing_does_not_pass() {
    let origin = project();
    let push = || Run::new(&origin, "push", json!({"before": NO_COMMIT}));
    Run { cancel_at: Some("verify"), ..push() }.assert(false, "key.pem");
    let event = json!({"pull_request": {"base": {"sha": "1".repeat(40)}}});
    Run::new(&origin, "pull_request", event).assert(false, "names no commit");
    origin.write(FILE, origin.read(FILE).replace("--git URL --tag v1", ""));
    push().assert(false, "Set HARNESS_PACKAGE or HARNESS_SOURCE");
}

#[test]
fn package_is_taken_and_nothing_compiled() {
    let (origin, builder) = (project(), runner());
    set_package(&origin, FILE, &packed(&builder));
    origin.harness(&["install", "github"]).exits(0).says("nothing to change");
    let push = || Run::new(&origin, "push", json!({"before": NO_COMMIT}));
    push().assert(true, "verified");
    builder.write(builder.outside("harness.tar.gz"), "replaced");
    push().assert(false, "another checksum");
}

#[test]
fn matrix_in_a_subfolder_must_cover_every_check() {
    for (matrix, passes, word) in [
        (r#"["--only lint --only e2e", "--only unit"]"#, true, "verified"),
        (r#"["--only lint"]"#, false, "missing"),
    ] {
        let mut origin = Sandbox::with_config(&gates());
        origin.sh("mkdir 'my app'; mv harness.toml src 'my app'");
        origin.root.push("my app");
        install(&origin, "github", &format!("../{FILE}"));
        origin.root.pop();
        origin.write(FILE, origin.read(FILE).replace(r#"[""]"#, matrix));
        Run::new(&origin, "push", json!({"before": origin.commit()})).assert(passes, word);
    }
}
