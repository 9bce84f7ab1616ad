//! Whether the installed hooks will run, and what each host keeps them from doing.

use std::path::Path;

use itertools::Itertools;

use super::item::{DoctorItem, Readiness};
use crate::setup::agent::Agent;

const LIMITS: [(Agent, &str); 4] = [
    (
        Agent::CLAUDE_CODE,
        "runs no hook if started in a folder below the project; `claude -p` shows the warning \
         about unverified work only with --output-format stream-json",
    ),
    (
        Agent::CODEX,
        "skips, without a word, hooks that you have not trusted in /hooks; `codex exec` does not \
         show the warning about unverified work",
    ),
    (
        Agent::CURSOR,
        "runs no hook with -p; shows the warning about unverified work only in the hook's log",
    ),
    (
        Agent::GEMINI,
        "runs no hook in an untrusted folder, or if started in a folder below the project",
    ),
];

pub(super) fn examine(root: &Path) -> Vec<DoctorItem> {
    let agents = Agent::installed(root);
    let names = || agents.iter().map(|agent| agent.name);
    let summary = if agents.is_empty() {
        DoctorItem::ok("hooks", "none; `harness install HOST` adds one for a coding agent")
    } else if which::which("harness").is_ok() {
        DoctorItem::ok("hooks", names().join(", "))
    } else {
        let detail = format!("{} will not find `harness` on PATH", names().join(" and "));
        DoctorItem::lacking("hooks", false, detail, "add this program's folder to PATH")
    };
    let off = agents.iter().filter_map(|agent| agent.switched_off(root));
    let mut items =
        off.map(|(cause, hint)| DoctorItem::lacking("hooks", false, cause, &hint)).collect_vec();
    // Hooks that are turned off must not also be called ok.
    if items.is_empty() || summary.status != Readiness::Ok {
        items.push(summary);
    }
    let unreadable = Agent::unreadable_settings(root).into_iter();
    items.extend(unreadable.map(|(agent, error)| DoctorItem::failed(agent.name, false, &error)));
    for (agent, limits) in LIMITS.iter().filter(|(agent, _)| agents.contains(agent)) {
        if let files @ [_, ..] = &agent.lacking_hooks(root)[..] {
            let detail = format!("its hooks are missing or outdated in {}", files.join(" and "));
            let hint = format!("run: harness install {}", agent.name);
            items.push(DoctorItem::lacking(agent.name, false, detail, &hint));
        }
        items.push(DoctorItem::ok(agent.name, *limits));
    }
    items
}
