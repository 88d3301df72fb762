"""The command's flags."""

import sys
from collections.abc import Sequence

from conversion.ir.builtin import ModuleOp
from conversion.ir.diagnostics import did_you_mean
from conversion.ir.file_info import NEWEST_RELEASE, OLDEST_RELEASE
from conversion.passes.base import Pass
from conversion.passes.manager import PassManager, make_pass, pass_named
from conversion.passes.options import OptionError, Options, option
from conversion.registry import REGISTRY, load_plugin

COMMAND = "conversion-opt"


class Flags(Options):
    """Everything on the command line but the input and the passes."""

    o: str = option(default="-", help="Write to this file, and only on success.")
    syntax: int | None = option(default=None, help="Write for this LLVM release, 12 to 22.")
    pass_pipeline: str = option(default="", help="Run passes given as builtin.module(a,b{x=1}).")
    load_plugin: str = option(default="", help="Load a Python file or module; may be repeated.")
    allow_unregistered_dialect: bool = option(default=False, help="Keep unknown generic ops.")
    split_input_file: bool = option(default=False, help="Treat each // ----- chunk apart.")
    verify_diagnostics: bool = option(
        default=False, help="Match messages with expected-* comments."
    )
    verify_each: bool = option(default=True, help="Verify after each pass; on by default.")
    run: str | None = option(
        default=None, help="Run @main, or this function, and write what it prints."
    )
    check_passes: bool = option(
        default=False, help="Run each function before and after each pass, and compare."
    )
    trace_conversion: bool = option(default=False, help="Print each conversion's decisions.")
    mlir_print_op_generic: bool = option(default=False, help="Write the generic form.")
    mlir_print_debuginfo: bool = option(default=False, help="Write locations.")
    mlir_print_local_scope: bool = option(default=False, help="Write attributes without aliases.")
    mlir_elide_elementsattrs_if_larger: int | None = option(
        default=None, help="Leave out constants with more elements."
    )
    mlir_print_ir_before: tuple[str, ...] = option(
        default=(), help="Dump the IR before these passes."
    )
    mlir_print_ir_after: tuple[str, ...] = option(
        default=(), help="Dump the IR after these passes."
    )
    mlir_print_ir_before_all: bool = option(default=False, help="Dump the IR before every pass.")
    mlir_print_ir_after_all: bool = option(default=False, help="Dump the IR after every pass.")
    mlir_timing: bool = option(default=False, help="Report the time of each stage.")
    mlir_disable_threading: bool = option(default=False, help="Accepted; there is one thread.")
    show_dialects: bool = option(default=False, help="List the dialects.")
    version: bool = option(default=False, help="Print the version.")
    help: str | None = option(default=None, help="Print this, or explain a pass.")


_REPEATABLE = {"mlir-print-ir-before", "mlir-print-ir-after"}
_VALUE_MAY_FOLLOW = {
    "o",
    "syntax",
    "pass-pipeline",
    "load-plugin",
    "mlir-elide-elementsattrs-if-larger",
    *_REPEATABLE,
}
_WHEN_ALONE = {"help": "", "run": "main"}
_OTHER_NAMES = {
    "h": "help",
    "p": "pass-pipeline",
    # As older releases of mlir-opt have them.
    "pass-timing": "mlir-timing",
    "print-ir-before": "mlir-print-ir-before",
    "print-ir-after": "mlir-print-ir-after",
    "print-ir-before-all": "mlir-print-ir-before-all",
    "print-ir-after-all": "mlir-print-ir-after-all",
}
_OLDER_ANCHORS = {"module": "builtin.module", "func": "func.func", "builtin.func": "func.func"}


class CommandLine:
    """The arguments, read. Flags take one dash or two; passes run in the order given."""

    def __init__(self, arguments: Sequence[str]) -> None:
        self._given: dict[str, str | None] = {}
        passes: list[tuple[str, str]] = []
        inputs: list[str] = []
        rest = iter(arguments)
        for argument in rest:
            name, equals, text = argument[1:].removeprefix("-").partition("=")
            name = _OTHER_NAMES.get(name, name)
            if argument == "--":
                inputs += rest
            elif argument == "-" or not argument.startswith("-"):
                inputs.append(argument)
            elif name.replace("-", "_") not in Flags.field_defaults:
                passes.append((name, text))
            elif equals:
                self._set(name, text)
            else:
                following = next(rest, None) if name in _VALUE_MAY_FOLLOW else None
                self._set(name, following or _WHEN_ALONE.get(name))
        if len(inputs) > 1:
            help = 'the options of a pass go in quotes: --pass="a=1 b"' if passes else ""
            raise OptionError(
                f"expected one input file, but got {' and '.join(inputs)}",
                help="name the function as --run=NAME" if "run" in self._given else help,
            )
        self.input = inputs[0] if inputs else "-"
        self.flags = Flags.from_strings(self._given, COMMAND)
        _check(self.flags)
        self.pipeline = _pipeline(self.flags, [_pass(name, text) for name, text in passes])

    def _set(self, name: str, value: str | None) -> None:
        if name == "load-plugin" and value:
            sys.path.append("")  # last, so that the current folder hides no package
            load_plugin(value)
        if name in _REPEATABLE and value and self._given.get(name):
            value = f"{self._given[name]},{value}"
        self._given[name] = value


def _check(flags: Flags) -> None:
    if flags.syntax is not None and not OLDEST_RELEASE <= flags.syntax <= NEWEST_RELEASE:
        raise OptionError(f"--syntax takes a release from {OLDEST_RELEASE} to {NEWEST_RELEASE}")
    if not flags.o:
        raise OptionError("-o needs the name of a file")
    for name in (*flags.mlir_print_ir_before, *flags.mlir_print_ir_after):
        pass_named(name)


def _pass(name: str, text: str) -> Pass:
    kind = REGISTRY.pass_(name)
    if kind is None:
        known = [*REGISTRY.pass_names(), *(flag.replace("_", "-") for flag in Flags.field_defaults)]
        nearest = did_you_mean(f"--{name}", (f"--{flag}" for flag in known))
        others = f"see {COMMAND} --help; for MLIR's other passes, pipe the output to mlir-opt"
        help = f"{nearest} If not, {others}" if nearest else others
        raise OptionError(f"unknown pass or flag '--{name}'", help=help)
    if kind.is_report and text and kind.field_defaults:
        return kind.from_strings({next(iter(kind.field_defaults)): text}, f"--{name}")
    return make_pass(name, text)


def _pipeline(flags: Flags, passes: list[Pass]) -> PassManager:
    pipeline = PassManager(verify_each=flags.verify_each)
    if flags.pass_pipeline:
        if not all(step.is_report for step in passes):
            raise OptionError("--pass-pipeline cannot be combined with flags for single passes")
        given = PassManager.parse(flags.pass_pipeline)
        _resolve_anchors(given)
        # Up to release 15, the module around the pipeline went without saying.
        pipeline.add(*(given.steps if given.anchor in ("any", ModuleOp.name) else [given]))
    pipeline.add(*sorted(passes, key=lambda step: step.is_report))
    return pipeline


def _resolve_anchors(pipeline: PassManager) -> None:
    """A pipeline for an op that cannot exist would silently do nothing."""
    name = pipeline.anchor = _OLDER_ANCHORS.get(pipeline.anchor, pipeline.anchor)
    dialect = None if name == "any" else REGISTRY.dialect(name.partition(".")[0])
    if dialect is not None and name not in dialect.ops:
        help = did_you_mean(name, dialect.ops)
        raise OptionError(f"the pipeline names the unknown op '{name}'", help=help)
    for step in pipeline.steps:
        if isinstance(step, PassManager):
            _resolve_anchors(step)
