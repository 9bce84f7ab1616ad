"""Plays one scenario in a home and a repository of its own, and names each miss."""

import os
import re
import shutil
import subprocess
from pathlib import Path
from threading import Thread
from typing import Iterator, Sequence

from hosts import Host, write
from model import Model
from script import Say, Scenario, Step, Transcript

FIXTURES = Path(__file__).parents[2] / "fixtures"
# Not every host shows what a hook answered, so this stands in front of harness and notes it.
TAP = """#!/bin/bash
[ "$1" = hook ] || exec harness-itself "$@"
set -o pipefail
tee -a {0}/payloads.txt | harness-itself "$@" | tee -a {0}/answers.txt
"""
ONE_GATE = """[[gate]]
name = "unit"
run = "echo 1..1; grep -q broken app.txt && echo not ok 1 - works && exit 1; echo ok 1 - works"
"""


def play(host: Host, scenario: Scenario, folder: Path) -> list[str]:
    home, repository, tap = folder / "home", folder / "repository", folder / "bin/harness"
    project = repository / scenario.project
    write(tap, TAP.format(folder))
    tap.chmod(0o755)
    write(home / ".gitconfig", "[user]\nname = Test\nemail = test@example.com\n")
    (folder / "tmp").mkdir()
    if scenario.fixture:
        shutil.copytree(FIXTURES / scenario.fixture, project, ignore=lambda *_: ["target"])
    else:
        write(project / "harness.toml", ONE_GATE)
        write(project / "app.txt", "one\n")
    user = {**os.environ, "HOME": str(home), "TMPDIR": str(folder / "tmp"), "SHELL": "/bin/bash",
            "LANG": "C.UTF-8", "TERM": "dumb", "PATH": f"{tap.parent}:{os.environ['PATH']}"}

    def run(argv: list[str], cwd: Path, env: dict[str, str]) -> str:
        done = subprocess.run(["timeout", "-k5", "180", *argv], cwd=cwd, env=env, text=True,
                              input="", stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        return f"{done.stdout}\nexit {done.returncode}"

    def outside(command: str) -> str:
        return run(["bash", "-ec", command], project, user)

    install = scenario.install or f"harness install {host.name}"
    prepared = outside(f"git init -qb main {repository}\n{install}\n"
                       f"{scenario.setup}\ngit add -A\ngit commit -qm Start\n{scenario.prepare}")
    if not prepared.endswith("exit 0"):
        return [f"the project could not be prepared: {prepared}"]
    with Model(scenario, outside) as model:
        Thread(target=model.serve_forever, args=[0.05], daemon=True).start()
        argv, variables = host.launch(f"http://127.0.0.1:{model.server_port}", home, repository)
        variables |= {} if scenario.has_harness else {"PATH": os.environ["PATH"]}
        shown = run([*argv, *scenario.flags], repository / scenario.start_in, user | variables)
        model.shutdown()
    write(folder / "host.txt", shown)
    write(folder / "transcript.txt", "".join(
        f">>> {step}\n{record.answers.get(at, '')}\n"
        for record in (model.agent, model.subagent) for at, step in enumerate(record.steps)))

    answers = folder / "answers.txt"
    answered = answers.read_text() if answers.exists() else ""
    warnings = re.findall(r'"systemMessage":"(.*)"', answered)
    misses = [*lacks("the host", shown[-300:], ["exit 0$"]),
              *judge("agent", model.agent, scenario.steps, scenario.sent_back),
              *judge("subagent", model.subagent, scenario.subagent, scenario.subagent_sent_back),
              *lacks("the verdict", outside("harness status --json"),
                     [f'"verdict": ?"{scenario.verdict}"'])]
    if answers.exists() != scenario.runs_hooks:
        misses.append("a hook ran" if answers.exists() else "no hook ran")
    if scenario.warning:
        misses += lacks("the warning", "".join(warnings), [scenario.warning])
        if warnings and (warnings[-1][:40] in shown) != host.shows_warnings:
            misses.append(f"the host {'hid' if host.shows_warnings else 'showed'} the warning")
    elif warnings:
        misses.append(f"there was a warning: {warnings[0]}")
    return misses


def judge(who: str, record: Transcript, script: Sequence[Step],
          expected: Sequence[str]) -> Iterator[str]:
    if len(record.steps) < len(script):
        yield f"the {who} took only {len(record.steps)} of {len(script)} steps"
    reasons = []
    for at, step in enumerate(record.steps):
        answer = record.answers.get(at, "")
        if not isinstance(step, Say):
            yield from lacks(f"the {who}'s step {at + 1}", answer, step.prints)
        elif "harness: " in answer:
            reasons.append(answer[answer.index("harness: "):])
    if len(reasons) != len(expected):
        yield f"the {who} was sent back {len(reasons)} times, not {len(expected)}"
    for reason, words in zip(reasons, expected):
        yield from lacks(f"the reason given to the {who}", reason, [words])


def lacks(what: str, text: str, patterns: Sequence[str]) -> Iterator[str]:
    for pattern in patterns:
        if not re.search(pattern, text, re.DOTALL):
            yield f"{what} lacks /{pattern}/: {' '.join(text.split())[:300]}"
