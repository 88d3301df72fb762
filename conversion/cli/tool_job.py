"""A run of the command with `--with`.

Each chunk's way through the pipeline is a generator, which yields when it needs the tool. The
chunks advance in step, so that those with the same request share a process. While the tool works, a
chunk is only a temporary file.
"""

from collections import defaultdict
from collections.abc import Generator, Sequence
from typing import NamedTuple

from conversion.cli.command_line import CommandLine
from conversion.cli.files import check_is_text, reading, split_source
from conversion.cli.job import Job
from conversion.cli.tool_flags import ToolFlags
from conversion.interop.answer import Answer
from conversion.interop.payload import Original, Payload
from conversion.interop.tool import GENERIC_FORM, ExternalTool, module_from, payload_for, run_tool
from conversion.ir.builtin import ModuleOp
from conversion.ir.diagnostics import Diagnostic, IRError, ParseError
from conversion.ir.file_info import NEWEST_RELEASE
from conversion.passes.base import Session
from conversion.passes.external import (
    Placed,
    ToolStage,
    flattened,
    has_ops_of,
    has_plugin_ops,
    next_stage,
)
from conversion.passes.manager import run_steps


class _Request(NamedTuple):
    title: str
    """What `--mlir-timing` calls it."""
    arguments: tuple[str, ...]
    payload: Payload


_Steps = Generator[_Request, Answer, None]


class _Complaint(NamedTuple):
    """Why this parser refused an input."""

    error: Diagnostic
    is_syntax: bool

    def as_notes(self, answer: Answer) -> list[Diagnostic]:
        """What to add to the tool's error: nothing, if this parser got no further than the tool."""
        theirs = answer.first_error
        if self.is_syntax and not (theirs and (0, 0) < _place(theirs) < _place(self.error)):
            return []
        message = f"without the tool: {self.error.message}"
        return [self.error.replace(severity="note", message=message)]


class _Chunk:
    """One program, and how far it has come."""

    def __init__(self, original: Original, passes: Sequence[Placed]) -> None:
        self.original, self.passes = original, passes
        self.module: ModuleOp | None = None
        """The IR, unless the tool has it."""
        self.output: Payload | None = None
        """The result, if the tool wrote it."""
        self.error: IRError | None = None
        self.remarks: list[Diagnostic] = []
        self.has_freed_memory = False


class ToolJob(Job):
    """A job in which an external tool reads, transforms and writes what this library cannot."""

    def __init__(self, line: CommandLine, tool: ExternalTool) -> None:
        super().__init__(line)
        self.tool = tool
        self.tool_flags = ToolFlags(line.flags, tool)

    def _process_input(self) -> None:
        passes = list(flattened(self.pipeline))
        chunks = [_Chunk(original, passes) for original in self._originals()]
        self._advance_together(chunks)
        for chunk in chunks:
            with self._next_chunk(chunk.original.source):
                for remark in chunk.remarks:
                    self.pipeline.on_remark(remark)
                if chunk.error is not None:
                    raise chunk.error
                if chunk.output is not None:
                    self.output.append(chunk.output.pieces())
                elif chunk.module is not None:
                    self._finish(chunk.module)

    def _originals(self) -> list[Original]:
        with reading(self.input) as (stream, name):
            whole = Original.read_from(stream, name)
        if whole.is_bytecode:
            return [whole]
        check_is_text(whole.head(4), name)
        if not self.flags.split_input_file:
            return [whole]
        return list(map(Original.of, split_source(whole.source(), self.flags.split_input_file)))

    def _advance_together(self, chunks: list[_Chunk]) -> None:
        ways = [self._way_of(chunk) for chunk in chunks]
        requests = {index: next(way, None) for index, way in enumerate(ways)}
        while waiting := {index: request for index, request in requests.items() if request}:
            batches: dict[object, dict[int, _Request]] = defaultdict(dict)
            for index, request in waiting.items():
                batches[request.arguments, type(request.payload)][index] = request
            for batch in batches.values():
                title, arguments, _ = next(iter(batch.values()))
                answers = run_tool(self.tool, arguments, [r.payload for r in batch.values()])
                self._lap(title)
                for index, answer in zip(batch, answers, strict=True):
                    requests[index] = _resume(ways[index], answer)

    def _way_of(self, chunk: _Chunk) -> _Steps:
        try:
            yield from self._read(chunk)
            while chunk.passes:
                yield from self._run_next_stage(chunk)
            if chunk.module is not None and self._tool_writes(chunk.module):
                yield from self._visit_tool(chunk, None)
        except IRError as error:
            chunk.error = error

    def _read(self, chunk: _Chunk) -> _Steps:
        """The side that runs the first pass tries to read the input, and then the other side."""
        original = chunk.original
        stage, rest = self._leading_stage(chunk.passes)
        is_last = stage is not None and not rest and self.tool_flags.may_write
        request = self._request(original, stage, is_last)
        answer = (yield request) if stage or original.is_bytecode else None
        complaint = None
        if not original.is_bytecode and (answer is None or answer.output is None):
            try:
                chunk.module = self._parse(original.source())
            except IRError as error:
                complaint = _Complaint(error.diagnostic, isinstance(error, ParseError))
            else:
                if answer is None or not self._is_in_tools_syntax(chunk.module):
                    return  # all passes are still to run
        answer = answer or (yield request)
        chunk.passes = rest
        self._receive(chunk, answer, is_last, complaint.as_notes(answer) if complaint else [])

    def _leading_stage(self, passes: Sequence[Placed]) -> tuple[ToolStage | None, Sequence[Placed]]:
        """The passes that the tool can run as it reads the input, and the others."""
        steps, rest = next_stage(passes, self.tool, None)
        if steps and isinstance(steps[0], ToolStage) and not self.flags.check_passes:
            return steps[0], rest
        return None, passes

    def _is_in_tools_syntax(self, module: ModuleOp) -> bool:
        """Whether writing the module anew would give the tool nothing that it has not refused."""
        return module.file.read_as == self.tool.release and not has_plugin_ops(module)

    def _run_next_stage(self, chunk: _Chunk) -> _Steps:
        assert chunk.module is not None
        if self.flags.check_passes:  # it compares one module before and after each stage
            self.pipeline.on_remark, chunk.passes = chunk.remarks.append, []
            self._run_passes(chunk.module)
            return
        steps, chunk.passes = next_stage(chunk.passes, self.tool, self._root(chunk.module))
        if isinstance(steps[0], ToolStage):
            yield from self._visit_tool(chunk, steps[0])
            return
        session = Session(chunk.remarks.append)
        session.has_freed_memory = chunk.has_freed_memory
        self.pipeline.verify_symbols = self._root(chunk.module) is chunk.module
        run_steps(self.pipeline, steps, self._root(chunk.module), session)
        chunk.has_freed_memory = session.has_freed_memory

    def _visit_tool(self, chunk: _Chunk, stage: ToolStage | None) -> _Steps:
        """Has the tool run the stage on the chunk's module; without one, write it."""
        assert chunk.module is not None
        is_last = stage is None or (not chunk.passes and self._may_write(chunk.module))
        original = chunk.original
        payload = payload_for(
            self.tool, self._root(chunk.module), original.name, original.first_line
        )
        chunk.module = None
        self._receive(chunk, (yield self._request(payload, stage, is_last)), is_last)

    def _request(self, payload: Payload, stage: ToolStage | None, is_last: bool) -> _Request:
        anchor = self.pipeline.anchor if self.flags.no_implicit_module else ModuleOp.name
        arguments = [
            *(self.tool_flags.reading if isinstance(payload, Original) else ()),
            *(stage.arguments(anchor) if stage else ()),
            *self.tool_flags.running(stage),
            *(self.tool_flags.writing if is_last else GENERIC_FORM),
        ]
        title = stage.label if stage else "Output" if is_last else "Parser"
        return _Request(f"{title} ({self.tool.command})", tuple(arguments), payload)

    def _receive(
        self, chunk: _Chunk, answer: Answer, is_last: bool, notes: Sequence[Diagnostic] = ()
    ) -> None:
        output = answer.accept(lambda: chunk.original.source_map, chunk.remarks.append, notes)
        if is_last:
            chunk.module, chunk.output = None, output
        else:
            verifies = not self.flags.no_implicit_module
            module = module_from(self.tool, output, chunk.original.source_map, verifies)
            chunk.module = self._prepared(module)

    def _prepared(self, module: ModuleOp) -> ModuleOp:
        """Passes make only ops that the tool's release has, and that is the default syntax."""
        module = super()._prepared(module)
        module.file.release = min(module.file.release, self.tool.syntax)
        return module

    def _may_write(self, module: ModuleOp) -> bool:
        """Only this printer knows the custom forms of plugins."""
        flags = self.tool_flags
        return flags.must_write or (flags.may_write and not has_plugin_ops(module))

    def _tool_writes(self, module: ModuleOp) -> bool:
        is_newer = self.tool.release > NEWEST_RELEASE
        is_wanted = self.tool_flags.must_write or is_newer or has_ops_of(self.tool, module)
        return is_wanted and self._may_write(module)


def _resume(way: _Steps, answer: Answer) -> _Request | None:
    try:
        return way.send(answer)
    except StopIteration:
        return None


def _place(message: Diagnostic) -> tuple[int, int]:
    at = message.origin.position
    return (0, 0) if at is None else (at.line, at.column or 0)
