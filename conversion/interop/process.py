"""Running a tool on many programs in one process.

The programs are joined with `// -----` and sent with `--split-input-file`. If the output cannot be
told apart again, as after a crash, each half of them gets a process of its own.
"""

import gc
import os
import re
import subprocess
import sys
from bisect import bisect_right
from collections.abc import Sequence
from tempfile import TemporaryDirectory
from typing import IO

from conversion.interop.answer import Answer, ToolError
from conversion.interop.messages import Message, read_messages
from conversion.interop.payload import Original, Payload, decode, encode, spool, temporary_files
from conversion.ir.diagnostics import Diagnostic
from conversion.text.attribute_printer import quote

_MARKER = b"// -----\n"
_STANDARD_INPUT = r"(?:within split at <stdin>:(\d+) offset |<stdin>)"
"""Up to release 21, a chunk's lines are counted from its marker."""
_IN_A_LOCATION = re.compile(rf'"{_STANDARD_INPUT}":(\d+)'.encode())
_IN_A_MESSAGE = re.compile(rf"^{_STANDARD_INPUT}:(\d+)".encode(), re.MULTILINE)


def execute(
    command: Sequence[str], stdin: IO[bytes] | None = None, stdout: int | None = None
) -> subprocess.CompletedProcess[bytes]:
    """Runs the command, without a shell, and captures its standard error."""
    # A tool that turns out to be conversion-opt must not call itself without end.
    environment = os.environ | {"CONVERSION_OPT_WITH": ""}
    if sys.stdout:
        sys.stdout.flush()  # a pass of the tool may print there too
    try:
        return subprocess.run(
            command,
            stdin=stdin or subprocess.DEVNULL,
            stdout=stdout,
            stderr=subprocess.PIPE,
            env=environment,
        )
    except OSError as error:
        help = "name one program, by its path or by its name on the PATH"
        raise ToolError(f"cannot run '{command[0]}': {error.strerror}", help=help) from None


def run_batch(command: Sequence[str], release: int, payloads: Sequence[Payload]) -> list[Answer]:
    """An answer for each payload. They are in their file's order, and all `Original` or none."""
    if any(payload.is_large for payload in payloads):
        gc.collect()  # the IR that was written has cycles, and holds the weights until now
    status, output, messages = _run(command, payloads)
    if len(payloads) == 1:
        outputs = [output if status == 0 and output.head(1) else None]
    elif not (outputs := _split(output, status, release, len(payloads))):
        half = len(payloads) // 2
        halves = payloads[:half], payloads[half:]
        return [answer for part in halves for answer in run_batch(command, release, part)]
    answers = [Answer(command[0], status, output) for output in outputs]
    _distribute(messages, payloads, answers)
    return answers


def _run(command: Sequence[str], payloads: Sequence[Payload]) -> tuple[int, Payload, list[Message]]:
    first = payloads[0]
    path = first.path if isinstance(first, Original) else ""
    is_piped = isinstance(first, Original) and not path
    with temporary_files(), TemporaryDirectory(prefix="conversion-") as folder:
        given, written = os.path.join(folder, "input.mlir"), os.path.join(folder, "output")
        # A tool deletes its output if any chunk fails, so the file is opened before it runs.
        output = Payload(open(written, "w+b"))  # noqa: SIM115
        with open(given, "w+b") as stream:
            if not path:
                _join(payloads, stream)
            split = ["--split-input-file"] if len(payloads) > 1 else []
            arguments = [*split, "-o", written, "--", "-" if is_piped else path or given]
            done = execute([*command, *arguments], stream if is_piped else None)
    said = done.stderr
    if is_piped and (split or first.name != "<stdin>"):
        said = _renamed(said, _IN_A_MESSAGE, first.name)
        said = _renamed(said, _IN_A_LOCATION, quote(first.name))
        if not output.is_bytecode:
            output = Payload(spool([_renamed(output.read(), _IN_A_LOCATION, quote(first.name))]))
    text = re.sub(rf"within split at ({re.escape(given)}):\d+ offset ", r"\1", decode(said))
    return done.returncode, output, read_messages(text, given)


def _join(payloads: Sequence[Payload], stream: IO[bytes]) -> None:
    """Writes the chunks, each `Original` at the line that it has in its file."""
    line = 1
    for index, payload in enumerate(payloads):
        marker = _MARKER if index else b""
        gap = payload.first_line - line - bool(marker) if isinstance(payload, Original) else 0
        stream.write(b"\n" * gap + marker)
        line += gap + bool(marker)
        for piece in payload.pieces():
            stream.write(piece)
            line += piece.count(b"\n") if len(payloads) > 1 else 0
    stream.seek(0)


def _renamed(text: bytes, pattern: re.Pattern[bytes], name: str) -> bytes:
    """Gives the places in standard input the name and the lines of the user's file."""

    def place(found: re.Match[bytes]) -> bytes:
        marker_line, line = int(found[1] or 1), int(found[2])
        return encode(f"{name}:{line and marker_line + line - 1}")

    return pattern.sub(place, text)


def _split(output: Payload, status: int, release: int, count: int) -> list[Payload | None]:
    """The output for each chunk, None for one that failed; or nothing, if it does not add up."""
    # Release 13 ends each module with an empty line, 14 with the marker; later ones put it between.
    parts = output.read().split(b"\n\n" if release <= 13 else _MARKER)
    if release <= 14:
        parts.pop()
    if len(parts) != count or status != int(not all(part.strip() for part in parts)):
        return []
    end = b"\n\n" if release <= 13 else b""
    return [Payload(spool([part, end])) if part.strip() else None for part in parts]


def _distribute(
    messages: list[Message], payloads: Sequence[Payload], answers: list[Answer]
) -> None:
    """Hands each message to the chunk that it cites. Messages come in the order of the chunks."""
    first_lines = [payload.first_line for payload in payloads]
    failed = iter([index for index, answer in enumerate(answers) if answer.output is None])
    current = 0
    for message in messages:
        if isinstance(message, Diagnostic):
            at = message.origin.position
            if at and at.file == payloads[0].name and at.line:
                current = max(bisect_right(first_lines, at.line) - 1, 0)
            elif message.severity == "error":
                current = next((i for i in failed if not answers[i].first_error), current)
        answers[current].messages.append(message)
