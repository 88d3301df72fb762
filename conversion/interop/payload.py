"""Text and bytecode on the way to or from a tool. Unless they are small, they wait in a file."""

import os
from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property, partial
from tempfile import SpooledTemporaryFile
from typing import IO

from conversion.interop.source_map import SourceMap
from conversion.ir.diagnostics import IRError
from conversion.ir.file_info import BYTECODE_MAGIC
from conversion.ir.origins import Source

PIECE_SIZE = 1 << 20
_LONGEST_EXCERPT = 1 << 12


@contextmanager
def temporary_files() -> Iterator[None]:
    """Turns a full disk, or the like, into an error with a message."""
    try:
        yield
    except OSError as error:
        help = "set TMPDIR to a folder with room"
        raise IRError(f"cannot write a temporary file: {error.strerror}", help=help) from None


def spool(pieces: Iterable[bytes]) -> IO[bytes]:
    """A stream that holds the pieces, in memory only if they are few."""
    stream = SpooledTemporaryFile(PIECE_SIZE)  # noqa: SIM115
    with temporary_files():
        for piece in pieces:
            stream.write(piece)
    return stream


class Payload:
    """One program. Its locations point into the user's file `name`, from `first_line` on."""

    def __init__(self, stream: IO[bytes], name: str = "<input>", first_line: int = 1) -> None:
        self.stream, self.name, self.first_line = stream, name, first_line

    def __del__(self) -> None:
        self.stream.close()

    def head(self, size: int) -> bytes:
        """The first bytes."""
        self.stream.seek(0)
        return self.stream.read(size)

    @property
    def is_bytecode(self) -> bool:
        """Whether it is MLIR bytecode."""
        return self.head(len(BYTECODE_MAGIC)) == BYTECODE_MAGIC

    @property
    def has_bom(self) -> bool:
        """Whether it starts with a byte order mark, which MLIR's parser rejects."""
        return self.head(len(BOM_UTF8)) == BOM_UTF8

    @property
    def is_large(self) -> bool:
        """Whether it is worth some time to avoid holding it twice."""
        return self.stream.seek(0, os.SEEK_END) > PIECE_SIZE

    def _rewound(self) -> IO[bytes]:
        self.stream.seek(len(BOM_UTF8) if self.has_bom else 0)
        return self.stream

    def pieces(self) -> Iterator[bytes]:
        """The content, in pieces of moderate size."""
        yield from iter(partial(self._rewound().read, PIECE_SIZE), b"")

    def read(self) -> bytes:
        """The content."""
        return self._rewound().read()

    def text(self) -> str:
        """The content as text."""
        text = decode(self.read())
        return text.replace("\r\n", "\n") if "\r" in text else text  # the search is far faster


class Original(Payload):
    """The user's file, or a chunk of it, as it was written."""

    path = ""
    """Where a tool can open it, if anywhere."""

    @staticmethod
    def of(source: Source) -> "Original":
        """A text that has been read already."""
        return Original(spool([encode(source.text)]), source.name, source.first_line)

    @staticmethod
    def read_from(stream: IO[bytes], name: str) -> "Original":
        """The content of an open file. One that can be opened again is not copied."""
        path = stream.name
        if not isinstance(path, str) or path.startswith("/dev/") or not os.path.isfile(path):
            return Original(spool(iter(partial(stream.read, PIECE_SIZE), b"")), name)
        original = Original(open(path, "rb"), name)  # noqa: SIM115
        original.path = "" if original.has_bom else path
        return original

    def source(self) -> Source:
        """The whole text."""
        return Source("" if self.is_bytecode else self.text(), self.name, self.first_line)

    @cached_property
    def source_map(self) -> SourceMap:
        """The lines that messages quote. Long ones are cut, so that this holds no weights."""
        if self.is_bytecode:
            return SourceMap([Source("", self.name)])
        stream, lines = self._rewound(), []
        while line := stream.readline(_LONGEST_EXCERPT):
            lines.append(line.rstrip(b"\r\n"))
            while line and not line.endswith(b"\n"):
                line = stream.readline(PIECE_SIZE)
        return SourceMap([Source(decode(b"\n".join(lines)), self.name, self.first_line)])


def encode(text: str) -> bytes:
    """UTF-8, with any bytes that `decode` could not read."""
    return text.encode(errors="surrogateescape")


def decode(data: bytes) -> str:
    """The reverse of `encode`."""
    return data.decode(errors="surrogateescape")
