"""Reading the input and writing the output, with a clear word for what goes wrong."""

import os
import re
import stat
import sys
from collections.abc import Iterable
from typing import Literal, TextIO

from conversion.ir.diagnostics import IRError
from conversion.ir.locations import FileLocation, Origin, Source

CHUNK_MARKER = "// -----"

_Mode = Literal["r", "w", "a", "x"]
_STANDARD_INPUT, _STANDARD_OUTPUT = 0, 1
_DESCRIPTORS = ("/dev/stdout", "/dev/stderr", "/dev/fd/")
"""These lead to whatever the shell opened, which is not ours to replace."""


def read_source(path: str) -> Source:
    """The text of a file, or of standard input for `-`."""
    # The name ends up in locations, so the locale must have no say in it.
    name = "<stdin>" if path == "-" else os.fsencode(path).decode(errors="surrogateescape")
    try:
        with _open(_STANDARD_INPUT if path == "-" else path, "r") as stream:
            text = stream.read()
    except OSError as error:
        help = "name a file in it" if isinstance(error, IsADirectoryError) else "check the path"
        raise IRError(f"cannot read '{name}': {error.strerror}", help=help) from None
    start = Origin(stated=FileLocation(name, 1, 1))
    if text.startswith("ML\udcefR"):
        help = "turn it into text first: mlir-opt FILE -o FILE.mlir"
        raise IRError("this is MLIR bytecode", start, help=help)
    if "\0" in text[:4]:
        raise IRError("this file is UTF-16, or not text", start, help="save it as UTF-8")
    return Source(text, name)


def split_source(source: Source) -> list[Source]:
    """The chunks between the lines that start with `// -----`."""
    chunks, line = [], source.first_line
    for text in re.split(rf"^[ \t]*{CHUNK_MARKER}.*\n?", source.text, flags=re.MULTILINE):
        chunks.append(Source(text, source.name, line))
        line += text.count("\n") + 1
    return chunks


def write_output(path: str, pieces: Iterable[str]) -> None:
    """Writes to standard output for `-`. A regular file is replaced in one step, or not at all."""
    try:
        if path == "-":
            if sys.stdout:
                sys.stdout.flush()  # what a plugin has printed comes first
            _write(_STANDARD_OUTPUT, "w", pieces)
        elif path.startswith(_DESCRIPTORS) or (os.path.exists(path) and not os.path.isfile(path)):
            _write(path, "a", pieces)
        else:
            _replace(os.path.realpath(path), pieces)
    except BrokenPipeError:
        raise
    except OSError as error:
        name = "<stdout>" if path == "-" else path
        raise IRError(f"cannot write '{name}': {error.strerror}") from None


def _open(file: int | str, mode: _Mode) -> TextIO:
    encoding, newline = ("utf-8-sig", None) if mode == "r" else ("utf-8", "")
    is_ours = isinstance(file, str)
    return open(file, mode, -1, encoding, "surrogateescape", newline, closefd=is_ours)


def _write(file: int | str, mode: _Mode, pieces: Iterable[str]) -> None:
    with _open(file, mode) as stream:
        stream.writelines(pieces)


def _replace(path: str, pieces: Iterable[str]) -> None:
    draft = os.path.join(os.path.dirname(path), f".conversion-{os.urandom(6).hex()}")
    try:
        _write(draft, "x", pieces)
        if os.path.exists(path):
            os.close(os.open(path, os.O_WRONLY))  # a rename would ignore that it is read-only
            os.chmod(draft, stat.S_IMODE(os.stat(path).st_mode))
        os.replace(draft, path)
    finally:
        if os.path.exists(draft):
            os.unlink(draft)
