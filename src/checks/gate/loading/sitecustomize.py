"""Makes this Python load the project from the checkout or the copy that harness is checking.

Python imports this after it has read every .pth file, so all editable installs are in place.
"""

from __future__ import annotations

import os
import sys

HERE = os.path.dirname(__file__)
INSTALLED = {"site-packages", "dist-packages"}

with open(os.path.join(HERE, "moves"), "rb") as file:
    TOP, COPY, *_paths = map(os.fsdecode, file.read().split(b"\0"))
MOVES = dict(zip(_paths[::2], _paths[1::2]))


def is_below(path: str, folder: str) -> bool:
    return bool(folder) and (path + os.sep).startswith(folder + os.sep)


def moved(value: object) -> object:
    """Gives the place to load from instead, for a path or a list of paths."""
    if isinstance(value, list):
        return [moved(item) for item in value]
    if not isinstance(value, str) or not os.path.isabs(value):
        return value
    real = os.path.realpath(value)
    if real + ".py" in MOVES:
        return MOVES[real + ".py"][:-3]
    if real in MOVES:
        return MOVES[real]
    is_python = is_below(real, os.path.realpath(os.path.join(sys.base_prefix, "lib")))
    if is_below(real, TOP) and not is_python and INSTALLED.isdisjoint(real.split(os.sep)):
        return COPY + real[len(TOP):]
    return value


def repoint() -> None:
    sys.path[:] = [str(moved(entry)) for entry in sys.path]
    # Build backends keep a table of packages on their finder, or in its module.
    modules = [module for name, module in sys.modules.items() if "editable" in name]
    finders = [it for it in sys.meta_path if "editable" in str(it.__module__)]
    for holder in [*modules, *finders]:
        for name, table in getattr(holder, "__dict__", {}).items():
            if isinstance(table, dict) and not name.startswith("__"):
                table.update({key: moved(value) for key, value in table.items()})


def would_change_dependencies() -> bool:
    """Whether this is pip or venv, about to write into an environment that the copy borrows."""
    command = getattr(sys, "orig_argv", [])
    arguments = getattr(sys, "argv", [""])
    program = os.path.basename(arguments[0])
    if program == "-m":
        program = command[-len(arguments)] if command else "pip"
    if program in ("venv", "virtualenv"):
        return any(os.path.islink(os.path.join(word, "lib")) for word in arguments[1:])
    if program.rstrip("0123456789.") != "pip" or {"install", "uninstall"}.isdisjoint(arguments):
        return False
    made = os.stat(os.path.join(sys.prefix, "lib")).st_mtime
    return made < os.stat(__file__).st_mtime


def run_hidden_hook() -> None:
    """Imports the sitecustomize that this one hides. Python ignores the error if there is none."""
    own = sys.modules.pop(__name__)
    try:
        __import__(__name__)
    finally:
        sys.modules.setdefault(__name__, own)


sys.path[:] = [entry for entry in sys.path if entry != HERE]
repoint()
if not COPY:
    open(os.path.join(HERE, "ran"), "w").close()
elif would_change_dependencies():
    print("harness: nothing is installed from a scratch copy", file=sys.stderr, flush=True)
    os._exit(0)
run_hidden_hook()
