"""One run of the command: read, run the passes, write."""

import os
import sys
from collections.abc import Iterable, Sequence
from itertools import chain
from time import perf_counter

from conversion import __version__
from conversion.cli.files import CHUNK_MARKER, read_source, split_source, write_output
from conversion.cli.flags import COMMAND, CommandLine
from conversion.ir.core import Op
from conversion.ir.diagnostics import Diagnostic, IRError
from conversion.ir.file_info import NEWEST_RELEASE, OLDEST_RELEASE
from conversion.ir.locations import Source
from conversion.legalize.config import trace_conversions
from conversion.passes.base import Pass
from conversion.passes.manager import Hook
from conversion.registry import REGISTRY
from conversion.rewrite.patterns import PatternError
from conversion.support.lazy import load
from conversion.text.attribute_printer import PrintOptions
from conversion.text.parser import parse
from conversion.text.printer import render


def main(arguments: Sequence[str]) -> int:
    """Runs the command in this process, and returns its exit status."""
    try:
        line = CommandLine(arguments)
        if (answer := _answer(line)) is not None:
            write_output("-", [answer, "\n"])
            return 0
        return _Job(line).run()
    except IRError as error:
        _report(error.diagnostic, error)
        return 1


def _answer(line: CommandLine) -> str | None:
    if line.flags.help is not None:
        from conversion.cli.help import help_text

        return help_text(line.flags.help)
    if line.flags.version:
        return f"{COMMAND} {__version__}, for MLIR {OLDEST_RELEASE} to {NEWEST_RELEASE}"
    if line.flags.show_dialects:
        return f"Available Dialects: {','.join(REGISTRY.dialect_names())}"
    return None


def _report(diagnostic: Diagnostic, error: IRError | None = None) -> None:
    has_color = sys.stderr.isatty() and not os.environ.get("NO_COLOR")
    prefix = "" if diagnostic.origin.position else f"{COMMAND}: "
    print(prefix + diagnostic.render(has_color), file=sys.stderr)
    if isinstance(error, PatternError):
        load("traceback:print_exception")(error.__cause__)


class _Job:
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
        self.output: list[Iterable[str]] = []
        self.seconds: dict[str, float] = {}
        self.clock = perf_counter()
        before = self._dump("Before", flags.mlir_print_ir_before_all, flags.mlir_print_ir_before)
        after = self._dump("After", flags.mlir_print_ir_after_all, flags.mlir_print_ir_after)
        self.pipeline.before.append(before)
        self.pipeline.after += [self._finish_pass, after]

    def run(self) -> int:
        source = read_source(self.input)
        chunks = split_source(source) if self.flags.split_input_file else [source]
        with trace_conversions(sys.stderr if self.flags.trace_conversion else None):
            for index, chunk in enumerate(chunks):
                self.output.append([f"{CHUNK_MARKER}\n"] if index else [])
                self._process(chunk)
        if not self.failed or self.flags.o == "-":
            self._write()
        self._lap("Output")
        if self.flags.mlir_timing:
            self._report_timing()
        return int(self.failed)

    def _write(self) -> None:
        write_output(self.flags.o, chain.from_iterable(self.output))
        self.output.clear()

    def _process(self, chunk: Source) -> None:
        emitted: list[Diagnostic] = []
        self.pipeline.on_remark = emitted.append if self.flags.verify_diagnostics else _report
        try:
            self._transform(chunk)
        except IRError as error:
            emitted.append(error.diagnostic)
            if not self.flags.verify_diagnostics:
                _report(error.diagnostic, error)
                self.failed = True
        if self.flags.verify_diagnostics:
            for surprise in load("conversion.cli.expectations:surprises")(chunk, emitted):
                _report(surprise)
                self.failed = True

    def _transform(self, chunk: Source) -> None:
        module = parse(chunk, allow_unregistered=self.flags.allow_unregistered_dialect)
        module.file.release = self.flags.syntax or module.file.release
        self._lap("Parser")
        if self.flags.check_passes:
            self._run_checked_passes(module)
        else:
            self.pipeline.run(module)
        if self.flags.run is not None:
            self._run_program(module, self.flags.run)
        else:
            self.output.append(render(module, self.print_options))
            self._lap("Output")

    def _finish_pass(self, step: Pass, op: Op) -> None:
        self.frees_memory |= step.frees_memory
        self._lap(step.label)

    def _run_checked_passes(self, module: Op) -> None:
        from conversion.interpret.check import checking

        with checking(self.pipeline, module) as report:
            try:
                self.pipeline.run(module)
            finally:
                for warning in report.unchecked:
                    self.pipeline.on_remark(warning)
        _report(Diagnostic("remark", str(report)))

    def _run_program(self, module: Op, function: str) -> None:
        from conversion.interpret.calls import run_main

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

    def _dump(self, when: str, always: bool, names: Sequence[str]) -> Hook:
        def hook(step: Pass, op: Op) -> None:
            if always or set(step.label.split(",")) & set(names):
                print(f"// -----// IR Dump {when} {step.label} //----- //", file=sys.stderr)
                sys.stderr.writelines([*render(op, self.print_options), "\n"])

        return hook

    def _lap(self, stage: str) -> None:
        started, self.clock = self.clock, perf_counter()
        self.seconds[stage] = self.seconds.get(stage, 0) + self.clock - started

    def _report_timing(self) -> None:
        total = sum(self.seconds.values())
        print("Execution time report", file=sys.stderr)
        print(f"  Total Execution Time: {total:.4f} seconds", file=sys.stderr)
        for stage, seconds in self.seconds.items():
            print(f"  {seconds:8.4f} ({seconds / total:6.1%})  {stage}", file=sys.stderr)
