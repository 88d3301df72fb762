"""Which of the command's flags an external tool is given, and when."""

import re

from conversion.cli.flags import Flags
from conversion.interop.tool import UNREGISTERED, ExternalTool
from conversion.passes.external import ToolStage
from conversion.passes.options import OptionError, changed_fields, option_name, spell_value

_OUTPUT_FLAG = re.compile(
    r"--(emit-bytecode|elide-|mlir-(elide-|pretty-|use-nameloc|print-(?!ir-|.*-on-diagnostic)))"
)
"""The tool's own flags that shape its output. Given to an earlier run, they would lose data."""
_OUTPUT_FIELDS = (
    "emit_bytecode",
    "mlir_print_op_generic",
    "mlir_print_debuginfo",
    "mlir_print_local_scope",
    "mlir_elide_elementsattrs_if_larger",
)
_FIRST_RELEASE_WITH_PREFIXED_DUMP_FLAGS = 15


class ToolFlags:
    """Sorts the flags. Those for every run stay with the tool; the others are taken from it."""

    def __init__(self, flags: Flags, tool: ExternalTool) -> None:
        self._flags, self._tool = flags, tool
        is_tools_syntax = flags.syntax in (None, tool.release)
        self.may_write = not flags.replacements and is_tools_syntax
        """Whether the tool can write the result as the flags ask."""
        self.must_write = self.may_write and (flags.emit_bytecode or bool(tool.flags))
        """Whether the flags ask for something that only the tool does."""
        own_output_flags = list(filter(_OUTPUT_FLAG.match, tool.flags))
        self.writing = [*self._given(*_OUTPUT_FIELDS), *own_output_flags]
        """For the run that writes the result."""
        self.reading = [UNREGISTERED] if flags.allow_unregistered_dialect else []
        """For the run that reads the user's text."""
        if flags.verify_roundtrip and "verify-roundtrip" in tool.catalog.flags:
            self.reading += self._given("verify_roundtrip")
        if not is_tools_syntax and (flags.emit_bytecode or own_output_flags):
            flag = own_output_flags[0] if own_output_flags else "--emit-bytecode"
            raise OptionError(
                f"with {flag}, '{tool.command}' writes the output, for release {tool.release}",
                help="leave out --syntax",
            )
        tool.flags = (
            *(flag for flag in tool.flags if flag not in own_output_flags),
            *self._given("no_implicit_module", "mlir_disable_threading"),
        )

    def running(self, stage: ToolStage | None) -> list[str]:
        """For a run with those passes."""
        if stage is None:
            return []
        flags, names = self._flags, stage.label.split(",")
        dumps = flags.replace(
            mlir_print_ir_before=tuple(n for n in flags.mlir_print_ir_before if n in names),
            mlir_print_ir_after=tuple(n for n in flags.mlir_print_ir_after if n in names),
        ).dumps
        given = [_spelled(field, value) for field, value in dumps.items()]
        if self._tool.release < _FIRST_RELEASE_WITH_PREFIXED_DUMP_FLAGS:
            given = [flag.replace("--mlir-", "--", 1) for flag in given]
        return [*given, *self._given("verify_each")]

    def _given(self, *fields: str) -> list[str]:
        changed = changed_fields(self._flags)
        return [_spelled(field, changed[field]) for field in fields if field in changed]


def _spelled(field: str, value: object) -> str:
    return f"--{option_name(field)}" + ("" if value is True else f"={spell_value(value)}")
