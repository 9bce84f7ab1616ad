//! Walks the feature `export` through its phases, a process for each step.

use serde_json::{Value, json};

use super::Sandbox;

pub const FEATURE: &str = "export";
pub const FOLDER: &str = ".harness/tasks/export";
pub const MODULES: [&str; 12] = [
    "goals",
    "users",
    "main-path",
    "edge-cases",
    "data",
    "integrations",
    "constraints",
    "out-of-scope",
    "acceptance",
    "budget",
    "quality",
    "stack",
];

/// The gate fails while `$OUTSIDE/broken` exists.
pub const CONFIG: &str =
    "stable_passes = 1\n\n[[gate]]\nname = \"unit\"\nrun = 'test ! -e \"$OUTSIDE/broken\"'\n";
pub const SUMMARY: &str = "# Goals\nExport orders.\n\n# Scope\nThe list.\n\n# Decisions\nCSV.\n\n\
                           # Acceptance\nA file downloads.\n\n# Non-goals\nExcel.\n";
pub const PRD: &str = "# Export\n\n- REQ-1 A clerk downloads every order that matches the filter.\n\
                       - REQ-2 The list has an export button.\n\n## Overview delta\n\n\
                       - Orders can leave the application as a spreadsheet.\n";
pub const CRITERION: &str = "The button is easy to find";

/// Tasks `T1` and `T2`; the gate scores item `R1`, and a judge scores `R2`.
pub fn contract() -> [(&'static str, String); 5] {
    let tasks = json!({"tasks": [
        {"id": "T1", "title": "Serve the file", "requirements": ["REQ-1"]},
        {"id": "T2", "title": "Add the button", "requirements": ["REQ-2"]},
    ]});
    let rubric = json!({"items": [
        {"id": "R1", "requirement": "REQ-1", "level": "essential", "check": "unit"},
        {"id": "R2", "requirement": "REQ-2", "level": "essential", "judge": CRITERION, "evidence": "gate"},
    ]});
    [
        ("prd.md", PRD.into()),
        ("vision.md", "Polished. No text is cut off.\n".into()),
        ("tech-design.md", "# Design\n\nOne route.\n\n## Overview delta\n\nNone.\n".into()),
        ("tasks.json", format!("{tasks:#}\n")),
        ("rubric.json", format!("{rubric:#}\n")),
    ]
}

impl Sandbox {
    /// A repository with [`CONFIG`] and `more_config`, whose feature is due for this action.
    pub fn with_feature_at(action: &str, more_config: &str) -> Self {
        let sandbox = Self::with_config(&format!("{CONFIG}{more_config}"));
        sandbox.json(&["new", FEATURE], 0);
        sandbox.walk_to(action);
        sandbox
    }

    #[track_caller]
    pub fn next(&self) -> Value {
        self.json(&["next", FEATURE], 0)
    }

    /// Takes the steps that `next` gives, all of them successful, until it gives this action.
    #[track_caller]
    pub fn walk_to(&self, action: &str) {
        for _ in 0..60 {
            let next = self.next();
            if next["action"] == action {
                return;
            }
            self.run_words(&self.prepare_step(&next), 0);
        }
        panic!("never reached {action}: {:#}", self.next());
    }

    #[track_caller]
    pub fn run_words(&self, words: &[String], code: i32) -> Value {
        self.json(&words.iter().map(String::as_str).collect::<Vec<_>>(), code)
    }

    /// Does the work that a reply of `next` asks for, and returns the arguments that record it.
    #[track_caller]
    pub fn prepare_step(&self, next: &Value) -> Vec<String> {
        let argv: Vec<&str> =
            next["argv"].as_array().unwrap().iter().flat_map(Value::as_str).collect();
        let mut input = Value::Null;
        let mut judge = String::new();
        match argv.get(1..).unwrap_or_default() {
            ["clarify", "ask", ..] => {
                let question =
                    |module| json!({"module": module, "question": format!("What of {module}?")});
                input = MODULES.map(question).to_vec().into();
            }
            ["clarify", "show", name] => {
                let shown = self.json(&argv[1..], 0);
                let id = shown["round"][0]["id"].as_str().unwrap();
                return ["clarify", "answer", name, id, "--words", "照旧"].map(String::from).into();
            }
            ["clarify", "confirm", name, ..] => {
                self.write(format!(".harness/tasks/{name}/clarification/summary.md"), SUMMARY);
            }
            ["clarify-done", name] => {
                for (file, text) in contract() {
                    let path = format!(".harness/tasks/{name}/{file}");
                    if !self.path(&path).exists() {
                        self.write(path, text);
                    }
                }
            }
            ["task-done", task, ..] => self.build(task),
            ["remediate-done", ..] => self.build("remediation"),
            ["eval", "start", name, ..] => {
                judge = format!("judge-{}", self.json(&["report", name], 0)["streak"]);
            }
            ["overview", "sync", name, ..] => {
                let change =
                    json!({"section": "capabilities", "op": "add", "line": format!("Has {name}")});
                input = json!({"boundaries_changed": false, "changes": [change]});
            }
            [] => panic!("no step is left: {next:#}"),
            _ => {}
        }
        let fill = |word: &&str| match *word {
            "<file>" => self.input(&input),
            "<by>" => judge.clone(),
            "<score>" => "1".into(),
            "<cite>" => "unit".into(),
            "<words>" | "<note>" | "<reason>" => "是的, that is right".into(),
            word => word.to_owned(),
        };
        argv[1..].iter().map(fill).collect()
    }

    /// Changes a file of its own, verifies and commits.
    #[track_caller]
    pub fn build(&self, name: &str) {
        self.sh(&format!("mkdir -p src; echo built >> src/{name}.txt"));
        self.json(&["verify"], 0);
        self.commit();
    }

    /// Writes JSON beside the project, and returns its path.
    pub fn input(&self, value: &Value) -> String {
        let path = self.outside("input.json");
        self.write(&path, value.to_string());
        path.to_str().unwrap().to_owned()
    }

    /// A whole round in which `R2` gets this score. Returns the reply of `eval finish`.
    #[track_caller]
    pub fn evaluate(&self, judge: &str, score: &str) -> Value {
        self.json(&["eval", "start", FEATURE, "--by", judge], 0);
        self.json(
            &[
                "judge",
                FEATURE,
                "R2",
                "--score",
                score,
                "--cite",
                "unit",
                "--note",
                "按钮 is hidden",
            ],
            0,
        );
        self.json(&["eval", "finish", FEATURE], i32::from(score != "1"))
    }

    /// Asserts a refusal with this code, whose message holds each of these texts.
    #[track_caller]
    pub fn refuses(&self, arguments: &[&str], code: &str, texts: &[&str]) {
        let error = &self.json(arguments, 1)["error"];
        assert_eq!(error["code"], code, "{error:#}");
        for text in texts {
            assert!(error["message"].as_str().unwrap().contains(text), "no {text:?} in {error:#}");
        }
    }
}
