"""Reading the input and writing the output, with a clear word for what goes wrong."""

import os
import re
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from io import BytesIO, TextIOWrapper
from typing import IO, Literal

from conversion.ir.diagnostics import IRError
from conversion.ir.file_info import BYTECODE_MAGIC
from conversion.ir.locations import FileLocation
from conversion.ir.origins import Origin, Source

_Pieces = Iterable[str | bytes]
_STANDARD_INPUT, _STANDARD_OUTPUT = 0, 1
_DESCRIPTORS = ("/dev/stdout", "/dev/stderr", "/dev/fd/")
"""These lead to whatever the shell opened, which is not ours to replace."""


@contextmanager
def reading(path: str) -> Iterator[tuple[IO[bytes], str]]:
    """Opens a file, or standard input for `-`. Also gives the name that messages call it."""
    # The name ends up in locations, so the locale must have no say in it.
    name = "<stdin>" if path == "-" else os.fsencode(path).decode(errors="surrogateescape")
    try:
        with open(_STANDARD_INPUT if path == "-" else path, "rb", closefd=path != "-") as stream:
            yield stream, name
    except OSError as error:
        help = "name a file in it" if isinstance(error, IsADirectoryError) else "check the path"
        raise IRError(f"cannot read '{name}': {error.strerror}", help=help) from None


def read_source(path: str) -> Source:
    """The text of a file, or of standard input for `-`."""
    with reading(path) as (stream, name):
        data = stream.read()
    check_is_text(data[:4], name)
    return Source(TextIOWrapper(BytesIO(data), "utf-8-sig", "surrogateescape").read(), name)


def check_is_text(head: bytes, name: str) -> None:
    """Raises if the first four bytes of a file show that it is not UTF-8."""
    start = Origin(stated=FileLocation(name, 1, 1))
    if head == BYTECODE_MAGIC:
        help = "name a tool that reads it, as in --with=mlir-opt"
        raise IRError("this is MLIR bytecode", start, help=help)
    if 0 in head:
        raise IRError("this file is UTF-16, or not text", start, help="save it as UTF-8")


def split_source(source: Source, marker: str) -> list[Source]:
    """The chunks between the lines that start with `marker`, if there is one."""
    if not marker:
        return [source]
    chunks, line = [], source.first_line
    for text in re.split(rf"^[ \t]*{re.escape(marker)}.*\n?", source.text, flags=re.MULTILINE):
        chunks.append(Source(text, source.name, line))
        line += text.count("\n") + 1
    return chunks


def write_output(path: str, pieces: _Pieces) -> None:
    """Writes to standard output for `-`. A regular file is replaced in one step, or not at all."""
    try:
        if path == "-":
            if sys.stdout:
                sys.stdout.flush()  # what a plugin has printed comes first
            _write(_STANDARD_OUTPUT, "wb", pieces)
        elif path.startswith(_DESCRIPTORS) or (os.path.exists(path) and not os.path.isfile(path)):
            _write(path, "ab", pieces)
        else:
            _replace(os.path.realpath(path), pieces)
    except BrokenPipeError:
        raise
    except OSError as error:
        name = "<stdout>" if path == "-" else path
        raise IRError(f"cannot write '{name}': {error.strerror}") from None


def _write(file: int | str, mode: Literal["wb", "ab", "xb"], pieces: _Pieces) -> None:
    with open(file, mode, closefd=isinstance(file, str)) as stream:
        for piece in pieces:
            stream.write(
                piece.encode(errors="surrogateescape") if isinstance(piece, str) else piece
            )


def _replace(path: str, pieces: _Pieces) -> None:
    draft = os.path.join(os.path.dirname(path), f".conversion-{os.urandom(6).hex()}")
    try:
        _write(draft, "xb", pieces)
        if os.path.exists(path):
            os.close(os.open(path, os.O_WRONLY))  # a rename would ignore that it is read-only
            os.chmod(draft, stat.S_IMODE(os.stat(path).st_mode))
        os.replace(draft, path)
    finally:
        if os.path.exists(draft):
            os.unlink(draft)
