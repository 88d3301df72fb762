"""One run of the command: read, run the passes, write."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from time import perf_counter

from conversion.cli.command_line import CommandLine
from conversion.cli.files import read_source, split_source, write_output
from conversion.cli.flags import COMMAND
from conversion.ir.builtin import ModuleOp
from conversion.ir.core import Op
from conversion.ir.diagnostics import Diagnostic, IRError, ParseError
from conversion.ir.origins import Source
from conversion.legalize.config import trace_conversions
from conversion.passes.base import Pass
from conversion.rewrite.patterns import PatternError
from conversion.support.lazy import load
from conversion.text.options import PrintOptions
from conversion.text.parser import parse
from conversion.text.printer import render
from conversion.verifier import verify


def report(diagnostic: Diagnostic, error: IRError | None = None) -> None:
    """Prints a message, and for a pattern that crashed, its traceback."""
    has_color = sys.stderr.isatty() and not os.environ.get("NO_COLOR")
    prefix = "" if diagnostic.origin.position else f"{COMMAND}: "
    print(prefix + diagnostic.render(has_color), file=sys.stderr)
    if isinstance(error, PatternError):
        from traceback import print_exception

        print_exception(error.__cause__)


class Job:
    """Takes each chunk of the input through the pipeline."""

    def __init__(self, line: CommandLine) -> None:
        self.input, self.pipeline = line.input, line.pipeline
        self.flags = flags = line.flags
        self.print_options = PrintOptions(
            flags.syntax,
            flags.mlir_print_op_generic,
            flags.mlir_print_debuginfo,
            flags.mlir_print_local_scope,
            flags.mlir_elide_elementsattrs_if_larger,
        )
        self.failed = False
        self.frees_memory = False
        self.output: list[Iterable[str | bytes]] = []
        self.chunks_seen = 0
        self.seconds: dict[str, float] = {}
        self.clock = perf_counter()
        self.pipeline.after.append(self._finish_pass)
        if flags.dumps:
            from conversion.cli.dumps import Dumps

            Dumps(flags, self.print_options).attach(self.pipeline)

    def run(self) -> int:
        """Does the whole job, and returns the exit status."""
        with trace_conversions(sys.stderr if self.flags.trace_conversion else None):
            self._process_input()
        if not self.failed or self.flags.o == "-":
            self._write()
        self._lap("Output")
        if self.flags.mlir_timing:
            self._report_timing()
        return int(self.failed)

    def _process_input(self) -> None:
        for chunk in split_source(read_source(self.input), self.flags.split_input_file):
            with self._next_chunk(lambda: chunk):  # noqa: B023  # it is called in this iteration
                module = self._parse(chunk)
                self._run_passes(module)
                self._finish(module)

    @contextmanager
    def _next_chunk(self, source: Callable[[], Source]) -> Iterator[None]:
        """Reports the remarks and the error of the `with` block, or matches them with comments."""
        if self.chunks_seen and self.flags.output_split_marker:
            self.output.append([f"{self.flags.output_split_marker}\n"])
        self.chunks_seen += 1
        expects, emitted = self.flags.verify_diagnostics, list[Diagnostic]()
        self.pipeline.on_remark = emitted.append if expects else report
        try:
            yield
        except IRError as error:
            emitted.append(error.diagnostic)
            if not expects:
                report(error.diagnostic, error)
                self.failed = True
        if expects:
            from conversion.cli.expectations import surprises

            for surprise in surprises(source(), emitted, only_expected=expects == "only-expected"):
                report(surprise)
                self.failed = True

    def _parse(self, chunk: Source) -> ModuleOp:
        allows, is_bare = self.flags.allow_unregistered_dialect, self.flags.no_implicit_module
        return self._prepared(parse(chunk, allow_unregistered=allows, verify=not is_bare))

    def _prepared(self, module: ModuleOp) -> ModuleOp:
        """Does what the flags ask for once a module is read."""
        if self.flags.no_implicit_module:
            root = self._root(module)
            self.pipeline.verify_symbols = root is module  # other symbols are not in the input
            verify(root, self.pipeline.verify_symbols)
        if self.flags.verify_roundtrip:
            from conversion.cli.roundtrip import verify_roundtrip

            verify_roundtrip(module)
        module.file.release = self.flags.syntax or module.file.release
        self._lap("Parser")
        return module

    def _root(self, module: ModuleOp) -> Op:
        """The op that the passes run on, and that is written."""
        if not (self.flags.no_implicit_module and module.file.has_implicit_module):
            return module
        ops = list(module.body.entry)
        if len(ops) != 1:
            raise ParseError(
                f"--no-implicit-module needs a single top-level op, but there are {len(ops)}",
                ops[-1].origin if ops else module.origin,
                help="put the ops in a module, or leave the flag out",
            )
        return ops[0]

    def _run_passes(self, module: ModuleOp) -> None:
        if not self.flags.check_passes:
            self.pipeline.run(self._root(module))
            return
        from conversion.interpret.check import checking

        with checking(self.pipeline, module, tolerance=self.flags.check_tolerance) as checked:
            try:
                self.pipeline.run(self._root(module))
            finally:
                for warning in checked.unchecked:
                    self.pipeline.on_remark(warning)
        report(Diagnostic("remark", str(checked)))

    def _finish_pass(self, step: Pass, op: Op) -> None:
        self.frees_memory |= step.frees_memory
        self._lap(step.label)

    def _finish(self, module: ModuleOp) -> None:
        if self.flags.run is not None:
            self._run_program(module, self.flags.run)
        elif self.flags.jit is not None:
            self._run_program(module, self.flags.jit)
        elif self.flags.emit_llvm:
            self.output.append(load("dialects.llvm.export.module:emit_llvm")(module))
            self._lap("Output")
        else:
            self.output.append(render(self._root(module), self.print_options))
            self._lap("Output")

    def _run_program(self, module: Op, function: str) -> None:
        is_native = self.flags.jit is not None
        home = "dialects.llvm.native.command" if is_native else "conversion.interpret.calls"
        run_main = load(f"{home}:run_main")
        printed: list[str] = []
        self.output.append(printed)
        try:
            leak = run_main(module, function.removeprefix("@"), printed.append)
        finally:
            if self.flags.o == "-":
                self._write()  # so that a fault comes after what was printed before it
            self._lap("Run")
        if leak and self.frees_memory:
            raise leak
        if leak:
            self.pipeline.on_remark(leak.diagnostic.replace(severity="warning"))

    def _write(self) -> None:
        write_output(self.flags.o, chain.from_iterable(self.output))
        self.output.clear()

    def _lap(self, stage: str) -> None:
        started, self.clock = self.clock, perf_counter()
        self.seconds[stage] = self.seconds.get(stage, 0) + self.clock - started

    def _report_timing(self) -> None:
        total = sum(self.seconds.values())
        print("Execution time report", file=sys.stderr)
        print(f"  Total Execution Time: {total:.4f} seconds", file=sys.stderr)
        for stage, seconds in self.seconds.items():
            print(f"  {seconds:8.4f} ({seconds / total:6.1%})  {stage}", file=sys.stderr)
