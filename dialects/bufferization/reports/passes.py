"""The reports as passes. They change nothing."""

from pathlib import Path

from conversion import BufferLike, Diagnostic, IRError, Op, Pass, emit, option
from dialects.bufferization.interface.tensors import holds_tensors
from dialects.bufferization.reports.explanations import explain_copies, summary_of
from dialects.bufferization.reports.page import memory_report


def _warn_unless_bufferized(root: Op, step: Pass) -> None:
    types = {value.type for op in root.walk() for value in (*op.operands, *op.results)}
    if any(map(holds_tensors, types)) and not any(isinstance(t, BufferLike) for t in types):
        help = Diagnostic("help", "add --bufferize, or another pass that makes buffers")
        emit(Diagnostic("warning", f"--{step.name} finds only tensors", notes=[help]))


class ExplainCopies(Pass, name="explain-copies"):
    """Say of each copy what forced it, how large it is, and what would remove it."""

    is_report = True

    def run(self, root: Op) -> None:
        _warn_unless_bufferized(root, self)
        copies = explain_copies(root)
        for copy in copies:
            emit(copy.remark)
        emit(Diagnostic("remark", summary_of(copies)))


class MemoryReport(Pass, name="memory-report"):
    """Write a web page that shows each buffer's life and offset, the peak and the copies."""

    is_report = True

    file: str = option(default="memory-report.html", help="Where the page goes.")

    def run(self, root: Op) -> None:
        _warn_unless_bufferized(root, self)
        try:
            Path(self.file).write_text(memory_report(root), encoding="utf-8", errors="replace")
        except OSError as error:
            raise IRError(f"cannot write '{self.file}': {error.strerror}") from None
