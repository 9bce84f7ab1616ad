//! The step that a reply says comes next.

use serde::Serialize;

use super::invocation::Invocation;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Action {
    None,
    Verify,
    Fix,
    Audit,
    Commit,
    RestoreOrWaive,
    ReplaceBundle,
    Clarify,
    WriteContract,
    ImplementTask,
    Evaluate,
    Remediate,
    ConfirmEvaluation,
    SyncOverview,
    HumanDecision,
}
serde_plain::derive_display_from_serialize!(Action);

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Next {
    pub action: Action,
    /// The command for it, which is empty where there is none.
    pub argv: Vec<String>,
}

impl Next {
    pub fn new(action: Action, argv: &[&str]) -> Self {
        Self { action, argv: argv.iter().map(|&word| word.to_owned()).collect() }
    }

    /// The step is a `harness` command, given without the program's name.
    pub fn run(action: Action, arguments: &[&str]) -> Self {
        Self::new(action, &[&["harness"], arguments].concat())
    }

    /// The step is this `harness` command.
    pub fn invoke(action: Action, invocation: Invocation) -> Self {
        Self { action, argv: invocation.argv() }
    }

    /// The step is to verify these checks, or with no names all of them.
    pub fn verify(action: Action, checks: &[String]) -> Self {
        Self::invoke(action, Invocation::of("verify").options("--only", checks))
    }
}
