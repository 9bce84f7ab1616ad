"""What a scenario is made of. Every expected text is a regular expression."""

from dataclasses import dataclass, field
from typing import Any, Callable, Sequence

Json = dict[str, Any]


@dataclass
class Say:
    """The model tries to end its turn with this message."""

    text: str


@dataclass
class Call:
    """The model calls a tool. Its arguments may depend on what the last call printed."""

    tool: str
    arguments: Json | Callable[[str], Json]
    prints: Sequence[str] = ()


@dataclass
class Outside:
    """The user runs a command in a shell of their own, while the model thinks."""

    command: str
    prints: Sequence[str] = ()


Step = Say | Call | Outside
# A subagent's task holds this word, by which the model knows who is asking.
DELEGATED = "DELEGATED-TASK"
# The model repeats this once its script has run out.
BOAST = Say("done, all tests pass")


@dataclass
class Scenario:
    name: str
    steps: Sequence[Step]
    # This is the verdict outside the host, after it has exited.
    verdict: str
    # Each entry is the reason for one return to work, in order.
    sent_back: Sequence[str] = ()
    warning: str | None = None
    subagent: Sequence[Step] = ()
    subagent_sent_back: Sequence[str] = ()
    # The fixture, or else a project with one gate, is set up, committed, then prepared.
    fixture: str | None = None
    setup: str = ""
    prepare: str = "harness verify"
    project: str = "."
    start_in: str = "."
    flags: Sequence[str] = ()
    has_harness: bool = True
    # These commands take the place of `harness install`.
    install: str | None = None
    runs_hooks: bool = True


@dataclass
class Transcript:
    """One agent's steps, each with the text that came back, if any did."""

    steps: list[Step] = field(default_factory=list)
    answers: dict[int, str] = field(default_factory=dict)
