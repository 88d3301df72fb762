"""Reading the command's arguments: the input, the flags, the passes and the external tool."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from conversion.cli.flags import CHUNK_MARKER, COMMAND, TOOL_VARIABLE, Flags
from conversion.ir.builtin import ModuleOp
from conversion.ir.diagnostics import did_you_mean
from conversion.ir.file_info import NEWEST_RELEASE, OLDEST_RELEASE
from conversion.passes.base import Pass
from conversion.passes.manager import PassManager, make_pass
from conversion.passes.options import OptionError, option_name
from conversion.registry import REGISTRY, load_plugin

if TYPE_CHECKING:
    from conversion.interop.tool import ExternalTool

_FLAG_NAMES = set(map(option_name, Flags.field_defaults))
_VALUE_MAY_FOLLOW = {
    "o",
    "syntax",
    "with",
    "pass-pipeline",
    "load-plugin",
    "output-split-marker",
    "mlir-elide-elementsattrs-if-larger",
    "mlir-print-ir-before",
    "mlir-print-ir-after",
}
_WHEN_ALONE = {
    "help": "",
    "run": "main",
    "jit": "main",
    "split-input-file": CHUNK_MARKER,
    "verify-diagnostics": "all",
}
_OTHER_NAMES = {
    "h": "help",
    "p": "pass-pipeline",
    # As older releases of mlir-opt have them.
    "pass-timing": "mlir-timing",
    **{name.removeprefix("mlir-"): name for name in _FLAG_NAMES if "print-ir-" in name},
}
_ONCE_BOOLEAN = ("split-input-file", "verify-diagnostics")
"""These took `=true` and `=false` before they took other values."""
_OLDER_ANCHORS = {"module": "builtin.module", "func": "func.func", "builtin.func": "func.func"}


class CommandLine:
    """The arguments, read. Flags take one dash or two; passes run in the order given."""

    def __init__(self, arguments: Sequence[str]) -> None:
        self.tool = _named_tool(arguments)
        self._given: list[tuple[str, str | None]] = []
        self._steps: list[tuple[str, str]] = []
        """The flags for single passes and for pipelines, each with its text."""
        inputs: list[str] = []
        rest = iter(arguments)
        for argument in rest:
            if argument == "--":
                inputs += rest
            elif argument == "-" or not argument.startswith("-"):
                inputs.append(argument)
            else:
                self._read_flag(argument, rest)
        if len(inputs) > 1:
            help = 'the options of a pass go in quotes: --pass="a=1 b"' if self._steps else ""
            raise OptionError(
                f"expected one input file, but got {' and '.join(inputs)}",
                help="name the function as --run=NAME" if "run" in dict(self._given) else help,
            )
        self.input = inputs[0] if inputs else "-"
        self.flags = Flags.from_strings(self._given, COMMAND)
        self._check()
        self.pipeline = self._pipeline()

    def _read_flag(self, argument: str, rest: Iterator[str]) -> None:
        name, text = _name_and_text(argument)
        if (own_name := _OTHER_NAMES.get(name, option_name(name))) in _FLAG_NAMES:
            if text is None and own_name in _VALUE_MAY_FOLLOW:
                text = next(rest, None)
            self._set(own_name, text)
        elif self.tool and not REGISTRY.pass_(name) and name in self.tool.catalog.flags:
            if text is None and self.tool.catalog.flags[name]:
                text = next(rest, None)
            self.tool.flags += (f"--{name}" if text is None else f"--{name}={text}",)
        else:
            self._steps.append((name, text or ""))

    def _set(self, name: str, text: str | None) -> None:
        if name in _ONCE_BOOLEAN and text in ("false", "0"):
            return
        if text is None or (name in _ONCE_BOOLEAN and text in ("true", "1")):
            text = _WHEN_ALONE.get(name)
        if name == "load-plugin" and text:
            sys.path.append("")  # last, so that the current folder hides no package
            load_plugin(text)
        if name == "pass-pipeline" and text:
            self._steps.append((name, text))
        self._given.append((name, text))

    def _check(self) -> None:
        flags = self.flags
        if flags.syntax is not None and not OLDEST_RELEASE <= flags.syntax <= NEWEST_RELEASE:
            raise OptionError(f"--syntax takes a release from {OLDEST_RELEASE} to {NEWEST_RELEASE}")
        if not flags.o:
            raise OptionError("-o needs the name of a file")
        outputs = flags.replacements + (["--emit-bytecode"] if flags.emit_bytecode else [])
        if len(outputs) > 1:
            raise OptionError(f"{' and '.join(outputs)} cannot be combined")
        if not 0 <= flags.check_tolerance < 1:
            raise OptionError("--check-tolerance takes a number from 0 up to 1, such as 1e-5")
        if flags.check_tolerance and not flags.check_passes:
            raise OptionError("--check-tolerance needs --check-passes")
        if flags.emit_bytecode and self.tool is None:
            help = "name one, as in --with=mlir-opt"
            raise OptionError("--emit-bytecode needs a tool that writes it", help=help)
        for name in (*flags.mlir_print_ir_before, *flags.mlir_print_ir_after):
            if REGISTRY.pass_(name) is None:
                make_pass(name, tool=self.tool)  # it raises unless the tool has the pass

    def _pipeline(self) -> PassManager:
        pipeline = PassManager(verify_each=self.flags.verify_each, tool=self.tool)
        is_alone = self.flags.pass_pipeline and not (self.tool and self.tool.has_implied_anchor)
        reports: list[Pass] = []
        for name, text in self._steps:
            if name == "pass-pipeline":
                if is_alone:
                    pipeline.steps.clear()  # the last one counts
                self._add_pipeline(pipeline, text)
            elif (step := self._pass(name, text)).is_report:
                reports.append(step)
            elif is_alone:
                raise OptionError("--pass-pipeline cannot be combined with flags for single passes")
            else:
                pipeline.add(step)
        end = len(pipeline.steps)
        if reports and self.tool:
            from conversion.passes.external import end_of_own_passes

            end = end_of_own_passes(pipeline, self.tool)
        pipeline.steps[end:end] = reports
        return pipeline

    def _add_pipeline(self, pipeline: PassManager, text: str) -> None:
        given = PassManager.parse(text, tool=self.tool)
        _resolve_anchors(given)
        if self.flags.no_implicit_module:
            pipeline.anchor = given.anchor
        # Up to release 15, the module around the pipeline went without saying.
        is_outer = given.anchor in (pipeline.anchor, ModuleOp.name)
        pipeline.add(*(given.steps if is_outer else [given]))

    def _pass(self, name: str, text: str) -> Pass:
        kind, tool = REGISTRY.pass_(name), self.tool
        if kind is None and not (tool and tool.may_have_pass(name)):
            known = [*REGISTRY.pass_names(), *_FLAG_NAMES, *(tool.catalog.passes if tool else ())]
            nearest = did_you_mean(f"--{name}", {f"--{flag}" for flag in known})
            tools = f"and {tool.command} --help" if tool else "or for MLIR's others --with=mlir-opt"
            others = f"see {COMMAND} --help, {tools}"
            help = f"{nearest} If not, {others}" if nearest else others
            raise OptionError(f"unknown pass or flag '--{name}'", help=help)
        if kind is not None and kind.is_report and text and kind.field_defaults:
            return kind.from_strings({next(iter(kind.field_defaults)): text}, f"--{name}")
        return make_pass(name, text, tool=tool)


def _name_and_text(argument: str) -> tuple[str, str | None]:
    name, equals, text = argument[1:].removeprefix("-").partition("=")
    return name, text if equals else None


def _named_tool(arguments: Sequence[str]) -> ExternalTool | None:
    """The tool is found first, since it decides how the other arguments are read."""
    command = os.environ.get(TOOL_VARIABLE, "")
    rest = iter(arguments)
    for argument in rest:
        if argument == "--":
            break
        name, text = _name_and_text(argument)
        if argument.startswith("-") and name == "with":
            command = next(rest, "") if text is None else text
    if not command:
        return None
    from conversion.interop.tool import ExternalTool

    return ExternalTool(command)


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
