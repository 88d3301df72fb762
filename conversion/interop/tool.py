"""The user's own mlir-opt, or a tool that is built like it."""

import os
import re
import sys
from collections.abc import Callable, Sequence
from functools import cached_property
from subprocess import PIPE

from conversion.interop.answer import Answer, ToolError, describe_exit
from conversion.interop.catalog import Catalog, read_catalog
from conversion.interop.generic_form import read_generic, write_generic
from conversion.interop.payload import Original, Payload, decode, encode, spool
from conversion.interop.process import execute, run_batch
from conversion.interop.source_map import SourceMap
from conversion.ir.builtin import ModuleOp
from conversion.ir.core import Op
from conversion.ir.diagnostics import Diagnostic
from conversion.ir.file_info import NEWEST_RELEASE, OLDEST_RELEASE

UNREGISTERED = "--allow-unregistered-dialect"
GENERIC_FORM = ("--mlir-print-op-generic", "--mlir-print-debuginfo")
"""These make a tool write what `module_from` reads."""
_LAST_RELEASE_WITH_IMPLIED_ANCHOR = 15


def _to_standard_error(remark: Diagnostic) -> None:
    print(remark, file=sys.stderr)


class ExternalTool:
    """A program such as mlir-opt, iree-opt or torch-mlir-opt. Each run of it gets the `flags`."""

    def __init__(self, command: str | os.PathLike[str], *flags: str) -> None:
        self.command = os.fspath(command)
        self.flags = flags

    @cached_property
    def release(self) -> int:
        """The LLVM release that its `--version` names, or else the newest that is known."""
        found = re.search(r"LLVM version (\d+)", self._ask("--version"))
        return int(found[1]) if found else NEWEST_RELEASE

    @property
    def syntax(self) -> int:
        """The nearest release to its own that text can be written for."""
        return min(max(self.release, OLDEST_RELEASE), NEWEST_RELEASE)

    @property
    def has_implied_anchor(self) -> bool:
        """Whether its `--pass-pipeline` omits the outer module, and mixes with other passes."""
        return self.release <= _LAST_RELEASE_WITH_IMPLIED_ANCHOR

    @cached_property
    def catalog(self) -> Catalog:
        """The `dialects`, `passes` and `flags` that its help lists."""
        return read_catalog(self._ask("--help-hidden"))

    def may_have_pass(self, name: str) -> bool:
        """Whether its help lists the pass, or cannot tell, as for the passes of its plugins."""
        has_plugins = any(re.match(r"--?load-\w+-plugin", flag) for flag in self.flags)
        return name in self.catalog.passes or has_plugins or not self.catalog.passes

    def parse(
        self,
        given: str | bytes | os.PathLike[str],
        name: str = "<input>",
        *,
        allow_unregistered: bool = False,
    ) -> ModuleOp:
        """Like `parse`, for all that the tool reads: bytecode, and its dialects' custom forms."""
        if isinstance(given, os.PathLike):
            with open(given, "rb") as stream:
                original = Original.read_from(stream, os.fspath(given))
        else:
            original = Original(spool([encode(given) if isinstance(given, str) else given]), name)
        arguments = [*GENERIC_FORM, *([UNREGISTERED] if allow_unregistered else [])]
        [answer] = run_tool(self, arguments, [original])
        output = answer.accept(lambda: original.source_map, _to_standard_error)
        return module_from(self, output, original.source_map)

    def to_text(self, module: ModuleOp, *flags: str) -> str:
        """The module as the tool prints it with those flags, its own dialects in custom form."""
        return round_trip(self, module, flags).text()

    def to_bytecode(self, module: ModuleOp, *flags: str) -> bytes:
        """The module as MLIR bytecode."""
        return round_trip(self, module, ["--emit-bytecode", *flags]).read()

    def _ask(self, question: str) -> str:
        done = execute([self.command, question], stdout=PIPE)
        if done.returncode:
            said = decode(done.stderr or done.stdout).strip()
            ending = describe_exit(f"{self.command} {question}", done.returncode)
            raise ToolError(ending, notes=[Diagnostic("note", said)] if said else [])
        return decode(done.stdout)


def run_tool(
    tool: ExternalTool, arguments: Sequence[str], payloads: Sequence[Payload]
) -> list[Answer]:
    """Gives the payloads to the tool, in one process if that can be."""
    # What was written here has been verified, and may hold ops of plugins.
    allowed = [] if isinstance(payloads[0], Original) else [UNREGISTERED]
    flags = dict.fromkeys([*allowed, *tool.flags])  # older releases refuse a repeated flag
    return run_batch([tool.command, *flags, *arguments], tool.release, payloads)


def payload_for(tool: ExternalTool, root: Op, name: str = "", first_line: int = 1) -> Payload:
    """`root` as text for the tool."""
    return Payload(spool(map(encode, write_generic(root, tool.syntax))), name, first_line)


def module_from(
    tool: ExternalTool, output: Payload, source_map: SourceMap, verify: bool = True
) -> ModuleOp:
    """Reads what the tool wrote under the flags `GENERIC_FORM`."""
    return read_generic(output.text(), f"'{tool.command}'", tool.syntax, source_map, verify)


def round_trip(
    tool: ExternalTool,
    module: ModuleOp,
    arguments: Sequence[str],
    on_remark: Callable[[Diagnostic], None] = _to_standard_error,
) -> Payload:
    """What the tool makes of the module."""
    [answer] = run_tool(tool, arguments, [payload_for(tool, module)])
    return answer.accept(lambda: SourceMap.of(module), on_remark)
