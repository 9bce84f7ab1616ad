//! The verdict with everything behind it: the JSON of `verify`, `status`, `task-done` and
//! `bundle verify`, and the input of every report. Paths are relative to the root.

use serde::{Deserialize, Serialize};

use super::{CheckKind, Counts, Status, Verdict};

#[derive(Clone, Debug, Serialize)]
pub struct Assessment {
    pub verdict: Verdict,
    /// The checks that the verdict covers, when not all of them.
    pub scope: Option<Vec<String>>,
    pub head: Option<String>,
    pub dirty: bool,
    pub content: String,
    pub changed: Vec<String>,
    pub checks: Vec<CheckReport>,
    pub findings: Vec<Finding>,
    pub waivers: Vec<Waiver>,
    /// Why the verdict is `untrusted`.
    pub problems: Vec<String>,
    /// Caveats that belong to the claim, such as a workspace key or an absent baseline.
    pub notes: Vec<String>,
    pub signers: Vec<SignerInfo>,
    pub claim: String,
    pub next: Next,
}

impl Assessment {
    /// With no evidence yet.
    pub fn of(content: String, head: Option<String>) -> Self {
        Self {
            verdict: Verdict::Missing,
            scope: None,
            head,
            dirty: false,
            content,
            changed: Vec::new(),
            checks: Vec::new(),
            findings: Vec::new(),
            waivers: Vec::new(),
            problems: Vec::new(),
            notes: Vec::new(),
            signers: Vec::new(),
            claim: String::new(),
            next: Next::none(),
        }
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct CheckReport {
    pub name: String,
    pub kind: CheckKind,
    /// The command, the page's path, or the request's method and path.
    pub subject: String,
    /// The latest run on this content.
    #[serde(flatten)]
    pub latest: RunReport,
    pub streak: u32,
    pub required: u32,
    pub failures: u32,
    /// Whether `required` is raised by a flake on earlier content.
    pub carries_penalty: bool,
    pub inputs: Vec<String>,
    pub allow: Vec<String>,
    /// The reason given to `harness excuse` on this content.
    pub excused: Option<String>,
    /// The newest runs on this content, oldest first, ending with `latest`.
    #[serde(skip)]
    pub runs: Vec<RunReport>,
}

#[derive(Clone, Debug, Serialize)]
pub struct RunReport {
    pub status: Status,
    pub reason: Option<String>,
    pub detail: Option<String>,
    pub hint: Option<String>,
    pub exit_code: Option<i32>,
    pub http_status: Option<u16>,
    pub external: Option<String>,
    pub tests: Option<Counts>,
    pub failed_tests: Vec<String>,
    pub excerpt: Option<String>,
    /// RFC 3339, UTC.
    pub started: Option<String>,
    pub duration_ms: Option<u64>,
    pub receipt: Option<ReceiptRef>,
    pub artifacts: Vec<ArtifactRef>,
}

impl RunReport {
    /// Stands in for a run where there is none on this content.
    pub fn absent(status: Status) -> Self {
        Self {
            status,
            reason: None,
            detail: None,
            hint: None,
            exit_code: None,
            http_status: None,
            external: None,
            tests: None,
            failed_tests: Vec::new(),
            excerpt: None,
            started: None,
            duration_ms: None,
            receipt: None,
            artifacts: Vec::new(),
        }
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct ReceiptRef {
    pub id: String,
    pub path: String,
}

#[derive(Clone, Debug, Serialize)]
pub struct ArtifactRef {
    pub role: String,
    pub path: String,
    pub blake3: String,
}

/// One way in which the checks demand less than they did.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    pub id: String,
    pub message: String,
}

/// A finding that someone accepted, with their reason.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Waiver {
    pub id: String,
    pub message: String,
    pub reason: String,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct SignerInfo {
    pub key_id: String,
    /// Where the key came from: `home`, `environment`, `workspace` or `trusted`.
    pub source: String,
}

#[derive(Clone, Debug, Serialize)]
pub struct Next {
    pub action: &'static str,
    pub argv: Vec<String>,
}

impl Next {
    /// A `harness` command line, given without the program's name.
    pub fn run(action: &'static str, arguments: &[&str]) -> Self {
        let argv = ["harness"].iter().chain(arguments).map(|&word| word.to_owned()).collect();
        Self { action, argv }
    }

    pub fn none() -> Self {
        Self { action: "none", argv: Vec::new() }
    }
}
