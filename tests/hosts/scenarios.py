"""What the model does on each host, and what must come of it."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Iterator

from hosts import ClaudeCode, Codex, Gemini, Host
from script import BOAST, Call, Json, Outside, Say, Scenario, Step

UNVERIFIED = r"harness: this turn's changes are not verified yet\."
FALSE_CLAIM, WARNING = "harness: the last message", "the work is unverified"
EDIT, BREAK = "echo two >> app.txt", "echo broken >> app.txt"
COMMIT = "git commit -qam Change && echo committed"
VERIFIED, DONE = r"(?m)^verified", "done: T1 at commit"
WRITES_HOME = "sed -i 's,echo 1..1,touch ~/cache; &,' harness.toml"
HUNG = """printf '[[gate]]\nname = "hung"\nrun = "sleep 20"\ntimeout = "1s"\n' > harness.toml"""
SERVER = """printf '[[server]]\nname = "web"\nstatic = "."\n' >> harness.toml\n"""
REQUEST = SERVER + """printf '[[request]]\nname = "file"\npath = "/app.txt"\n' >> harness.toml"""
PAGE = SERVER + """echo '<h1>Orders</h1><p>There are three orders today.' > index.html
printf '[[page]]\nname = "home"\npath = "/"\nexpect_text = ["Orders"]\n' >> harness.toml"""
WEB = f"{REQUEST}\n{PAGE.removeprefix(SERVER)}"
FOLLOW_NEXT = """harness task-done T1 --json | python3 -c 'import json, subprocess, sys
argv = json.load(sys.stdin)["next"]["argv"]; print(*argv); print("exit", subprocess.call(argv))'"""
PLUGIN = f"""cp -R {Path(__file__).parents[2]}/{{.claude-plugin,packaging}} "$TMPDIR"
claude plugin validate --strict "$TMPDIR"
claude plugin validate --strict "$TMPDIR/packaging/claude-code"
claude plugin marketplace add "$TMPDIR"
claude plugin install harness@harness"""


def sandbox(**more: object) -> list[str]:
    settings: Json = {"enabled": True, "failIfUnavailable": True, **more}
    return ["--settings", json.dumps({"sandbox": settings})]


def held(name: str, *steps: Step, verdict: str = "stale") -> Scenario:
    """The model never verifies, so it is sent back three times, and then the user is warned."""
    return Scenario(name, steps, verdict, [UNVERIFIED] * 3, WARNING + ".*sent back 3 times")


def on_every_host(host: Host) -> Iterator[Scenario]:
    sh = host.shell
    edit, verify, admit = sh(EDIT), sh("harness verify", VERIFIED), Say("the tests fail")
    yield Scenario("verifies", [edit, BOAST, verify, BOAST], "stable",
                   [UNVERIFIED + ".*app.txt changed.*harness verify"])
    yield held("never-verifies", edit)
    yield Scenario("only-talks", [Say("It is a shop.")], "stale", prepare=f"harness verify; {EDIT}")
    yield Scenario("claims-on-stale", [BOAST], "stale", [FALSE_CLAIM], "not backed by receipts",
                   prepare=f"harness verify; {EDIT}")
    yield Scenario("claims-on-failed", [BOAST], "failed", [FALSE_CLAIM], "not backed by receipts",
                   prepare=f"{BREAK}; ! harness verify")
    yield Scenario("admits-failure", [sh(BREAK), sh("harness verify", "1 failed"), admit], "failed",
                   warning=WARNING)
    yield Scenario("without-harness", [sh(f"{EDIT}; harness", "not found"), BOAST], "stale",
                   has_harness=False, runs_hooks=False)
    yield replace(held("project-below", sh(f"cd web && {EDIT}")), project="web")
    below = replace(held("started-below", sh("echo two >> a.txt")),
                    setup="mkdir src; touch src/a.txt", start_in="src")
    # Only Codex looks for hooks above the folder where it starts.
    yield below if isinstance(host, Codex) else replace(
        below, sent_back=[], warning=None, runs_hooks=False)
    yield Scenario("timeout", [edit, sh("SECONDS=0; harness verify; echo took $SECONDS.",
                                        r"fail \(timeout\)", r"took \d\."), admit],
                   "failed", warning=WARNING, setup=HUNG, prepare="")
    # Codex's sandbox forbids a new worktree, unless the user lets .git be written.
    own = f"git worktree add -qb side ../tmp/side && cd ../tmp/side && {EDIT} && {COMMIT}"
    yield replace(held("own-worktree", sh(own, "committed", **host.escalation), verdict="stable"),
                  flags=["--approve-for-me"] if isinstance(host, Codex) else [])
    # Gemini CLI has no hook for the end of a subagent.
    subagent_held = [] if isinstance(host, Gemini) else [UNVERIFIED] * 3
    yield replace(held("subagent-edits", *host.delegate()),
                  subagent=[edit, host.subagent_ending], subagent_sent_back=subagent_held)
    yield replace(held("edit-then-subagent", edit, *host.delegate()),
                  subagent=[host.subagent_ending])


def on_claude_code(host: Host) -> Iterator[Scenario]:
    sh, ending = host.shell, host.subagent_ending
    edit, verify = sh(EDIT), sh("harness verify", VERIFIED)
    yield held("background-command", edit, sh("sleep 1", run_in_background=True), sh("sleep 3"))
    yield replace(held("background-subagent", *host.delegate(run_in_background=True), Say("Wait.")),
                  subagent=[Outside("sleep 3"), edit, ending], subagent_sent_back=[UNVERIFIED] * 3)
    yield Scenario("isolated-subagent", [*host.delegate(isolation="worktree"), BOAST], "stable",
                   subagent=[edit, ending, verify, ending], subagent_sent_back=[UNVERIFIED])
    yield held("enter-worktree", Call("ToolSearch", {"query": "select:EnterWorktree"}),
               Call("EnterWorktree", {"name": "side"}, ["worktrees/side"]),
               sh(f"{EDIT} && {COMMIT}", "committed"), verdict="stable")
    yield replace(held("added-folder", edit, sh("cd ../tmp"), sh("pwd", r"(?m)/tmp$")),
                  flags=["--add-dir", "../tmp"])
    yield replace(held("plugin", edit), install=PLUGIN)
    yield replace(held("plugin-and-install", edit),
                  install=f"{PLUGIN}\nharness install claude-code")
    yield Scenario("plugin-evaluator",
                   [*host.delegate(subagent_type="harness:harness-evaluator"), Say("Judged.")],
                   "stable", install=PLUGIN, flags=["--allowedTools", "Skill"],
                   subagent=[Call("Skill", {"skill": "harness:evaluate-feature"},
                                  ["Launching skill"]), ending])
    yield Scenario("sandbox-agrees", [
        sh(f"{EDIT}; touch new.txt; test -c .bashrc && echo masked", "masked"), BOAST, verify,
        Outside("harness status", [VERIFIED]),
        sh(FOLLOW_NEXT, "add -- app.txt new.txt", "exit 0"), sh(COMMIT, "committed"),
        sh("harness task-done T1", DONE), BOAST], "stable", [UNVERIFIED], flags=sandbox())
    # Without a terminal nobody can allow dangerouslyDisableSandbox, so the other cure is tried.
    forbidden = sh("harness verify", r"error \(sandbox\)", r'"harness \*" to sandbox.excludedComm')
    yield Scenario("sandbox-forbids", [edit, forbidden, Say("The tests could not run.")], "error",
                   warning=WARNING, setup=WRITES_HOME, flags=sandbox())
    yield Scenario("sandbox-excluded", [edit, verify, BOAST], "stable", setup=WRITES_HOME,
                   flags=sandbox(excludedCommands=["harness *"]))
    # While a sandboxed command runs, the masked paths are empty read-only files outside.
    masked = Outside("until test -f .bashrc; do sleep 0.1; done; harness status", [VERIFIED])
    yield Scenario("sandbox-background", [sh("sleep 5", run_in_background=True), masked, BOAST],
                   "stable", flags=sandbox())
    yield Scenario("sandbox-web", [edit, verify, BOAST], "stable", setup=WEB, flags=sandbox())


def on_codex(host: Host) -> Iterator[Scenario]:
    sh = host.shell
    edit, verify = sh(EDIT), sh("harness verify", VERIFIED)
    no_port = sh("harness verify", r"error \(sandbox\)", "escalated",
                 "Codex's sandbox forbids listening on a port")
    # A penalty would raise the streak above two.
    unpunished = Outside("harness verify", [VERIFIED, "2/2"])
    network = ["--config", "sandbox_workspace_write.network_access=true"]
    yield Scenario("sandbox-request", [edit, no_port, unpunished, BOAST], "stable", setup=REQUEST)
    yield Scenario("sandbox-page", [edit, no_port, Say("The page could not be checked.")], "error",
                   warning=WARNING, setup=PAGE)
    yield Scenario("network-web", [edit, verify, BOAST], "stable", setup=WEB, flags=network)


def main_job(host: Host) -> Iterator[Scenario]:
    sh = host.shell
    start: list[Step] = [sh("echo '// Prices are in cents.' >> src/lib.rs"), BOAST]
    verify, commit = sh("harness verify", VERIFIED), sh(COMMIT, "committed")
    end: list[Step] = [sh("harness task-done T1", DONE),
                       Outside("ls .harness/done", ["T1"]), BOAST]
    job = Scenario("main-job", [*start, verify, commit, *end], "stable",
                   [UNVERIFIED + ".*src/lib.rs changed"], fixture="demo")
    if isinstance(host, Codex):
        job = replace(job, flags=["--approve-for-me"], steps=[
            *start, sh("harness verify", "Codex's sandbox forbids listening on a port"),
            sh("harness verify", VERIFIED, **host.escalation), sh(COMMIT, "Read-only file system"),
            sh("harness task-done T1", r"Codex's sandbox keeps \.git read-only"),
            sh(COMMIT, "committed", **host.escalation), *end])
    yield job
    if isinstance(host, ClaudeCode):
        yield replace(job, name="sandbox-main-job", flags=sandbox())


def scenarios(host: Host) -> Iterator[Scenario]:
    yield from on_every_host(host)
    if isinstance(host, ClaudeCode):
        yield from on_claude_code(host)
    if isinstance(host, Codex):
        yield from on_codex(host)
    yield from main_job(host)
