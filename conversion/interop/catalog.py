"""What a tool offers, from its `--help-hidden`."""

import re
from typing import NamedTuple

_DIALECTS = re.compile(r"^Available Dialects: *(.*)", re.MULTILINE)
_PASS_SECTION = re.compile(r"^ {4}(?:Passes|Pass Pipelines):\n((?:(?: {4}.*)?\n)*)", re.MULTILINE)
_PASS = re.compile(r"^ {6}--([\w.-]+)", re.MULTILINE)
_FLAG = re.compile(r"^ {2}--?([\w.-]+)([= ]<)?", re.MULTILINE)


class Catalog(NamedTuple):
    """The names that a tool knows."""

    dialects: frozenset[str]
    passes: frozenset[str]
    """With the named pipelines."""
    flags: dict[str, bool]
    """For each flag, whether it needs a value."""


def read_catalog(help_text: str) -> Catalog:
    """Reads the layout of LLVM's command line library, in which the indentation gives the kind."""
    dialects = re.findall(r"\w+", " ".join(_DIALECTS.findall(help_text)))
    passes = _PASS.findall("".join(_PASS_SECTION.findall(help_text)))
    flags: dict[str, bool] = {}
    for name, value in _FLAG.findall(help_text):
        flags.setdefault(name, bool(value))  # one whose value is optional is listed bare first
    return Catalog(frozenset(dialects), frozenset(passes), flags)
