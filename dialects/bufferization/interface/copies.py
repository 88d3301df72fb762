"""Why each copy exists. The reason travels with the op that makes the copy."""

from typing import Literal, NamedTuple

from conversion import Origin

Reason = Literal[
    "read later",
    "written twice",
    "handed over",
    "constant",
    "argument",
    "unknown op",
    "outer",
    "memory",
    "overwritten",
    "repeated",
    "layout",
    "inserted",
    "assembled",
    "returned",
    "donated",
    "alternated",
    "state",
    "asked for",
    "no analysis",
]
"""`reports/explanations.py` has the sentence that each stands for."""


class Cause(NamedTuple):
    """What forced a copy: the kind of reason, and the op that caused it, if there is one."""

    reason: Reason
    culprit: str = ""
    """That op's name."""
    origin: Origin | None = None


ASKED_FOR = Cause("asked for")
UNANALYZED = Cause("no analysis")
WRONG_LAYOUT = Cause("layout")


class CopyNote(NamedTuple):
    """The `note` in the origin of a copy."""

    op_name: str
    """The op that the copy was made for."""
    cause: Cause
