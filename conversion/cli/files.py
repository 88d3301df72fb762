"""Reading the input and writing the output, with a clear word for what goes wrong."""

import os
import re
import stat
import sys
from collections.abc import Iterable

from conversion.ir.diagnostics import IRError
from conversion.ir.locations import FileLocation, Origin, Source

CHUNK_MARKER = "// -----"

_NOT_TEXT = (
    (
        ("ML\udcefR",),
        "this is MLIR bytecode",
        "turn it into text first: mlir-opt FILE -o FILE.mlir",
    ),
    (("\udcff\udcfe", "\udcfe\udcff"), "this file is UTF-16", "save it as UTF-8"),
)


def _at_start(name: str) -> Origin:
    return Origin(stated=FileLocation(name, 1, 1))


def read_source(path: str) -> Source:
    """The text of a file, or of standard input for `-`."""
    name = "<stdin>" if path == "-" else path
    try:
        file = sys.stdin.fileno() if path == "-" else path
        with open(
            file, encoding="utf-8-sig", errors="surrogateescape", closefd=path != "-"
        ) as stream:
            text = stream.read()
    except OSError as error:
        help = "name a file in it" if isinstance(error, IsADirectoryError) else "check the path"
        raise IRError(f"cannot read '{name}': {error.strerror}", help=help) from None
    for starts, problem, help in _NOT_TEXT:
        if text.startswith(starts):
            raise IRError(problem, _at_start(name), help=help)
    if "\0" in text[:2]:
        raise IRError("this file is UTF-16, or not text", _at_start(name), help="save it as UTF-8")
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
            _write(sys.stdout.fileno(), pieces)
        elif os.path.exists(path) and not os.path.isfile(path):
            _write(path, pieces)
        else:
            _replace(os.path.realpath(path), pieces)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise IRError(f"cannot write '{path}': {error.strerror}") from None


def _write(file: int | str, pieces: Iterable[str], mode: str = "w") -> None:
    is_path = isinstance(file, str)
    with open(
        file, mode, encoding="utf-8", errors="surrogateescape", newline="", closefd=is_path
    ) as stream:
        stream.writelines(pieces)


def _replace(path: str, pieces: Iterable[str]) -> None:
    draft = os.path.join(os.path.dirname(path), f".conversion-{os.urandom(6).hex()}")
    try:
        _write(draft, pieces, "x")
        if os.path.exists(path):
            os.chmod(draft, stat.S_IMODE(os.stat(path).st_mode))
        os.replace(draft, path)
    finally:
        if os.path.exists(draft):
            os.unlink(draft)
