"""Writing the module without losing what someone has typed into an earlier one."""

import os
import re
from collections.abc import Sequence
from zlib import crc32

from conversion.cli.files import read_source, write_output
from conversion.ir.diagnostics import IRError
from conversion.ir.origins import Origin

_STAMP = "# conversion-tblgen checksum: "


def _checksum(text: str) -> str:
    return f"{crc32(text.encode(errors='surrogateescape')):08x}"


def check_replaceable(path: str, inputs: Sequence[str], is_forced: bool) -> None:
    """Raises if `path` is an input, or a generated module that has been edited."""
    if path == "-" or not os.path.isfile(path):
        return
    if any(os.path.exists(each) and os.path.samefile(each, path) for each in inputs):
        raise IRError(f"'{path}' is an input, so it cannot be the output")
    old = read_source(path)
    stamp = re.search(rf"^{_STAMP}(\w*)\n", old.text, re.MULTILINE)
    if stamp and not is_forced and stamp[1] != _checksum(old.text.replace(stamp[0], "", 1)):
        raise IRError(
            "this module has been edited since it was written",
            Origin(old, stamp.start()),
            help="move the edits to a module that imports this one, then pass --force",
        )


def write_module(path: str, text: str) -> None:
    """Writes the text, under a line with its checksum."""
    write_output(path, [f"{_STAMP}{_checksum(text)}\n", text])
