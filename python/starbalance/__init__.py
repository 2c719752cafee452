"""Balance a game by playing its rules over thousands of seeds.

Each function is the command of that name, and its keywords are the command's flags.
"""

from ._commands import check, compare, describe, merge, replay, run, sensitivity, tune
from ._folder import Folder, load
from ._native import VERSION, BadInput
from ._results import Answer, Replay, Run

__version__ = VERSION
__all__ = [
    "Answer",
    "BadInput",
    "Folder",
    "Replay",
    "Run",
    "check",
    "compare",
    "describe",
    "load",
    "merge",
    "replay",
    "run",
    "sensitivity",
    "tune",
]
