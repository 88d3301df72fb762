"""Passes of an external tool, and how a pipeline is divided between that tool and this library.

A pipeline is flattened into its passes, each with the nested managers around it. `next_stage` then
takes the longest run of them that goes to one side, and nests it again.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from copy import copy
from itertools import groupby, takewhile
from typing import TYPE_CHECKING, NamedTuple

from conversion.interop.source_map import SourceMap
from conversion.interop.tool import GENERIC_FORM, ExternalTool, module_from, round_trip
from conversion.ir.builtin import ModuleOp, UnregisteredOp, VerbatimOp
from conversion.ir.core import Op
from conversion.passes.base import Pass, emit
from conversion.passes.options import OptionError, option_name, spell_options, split_options
from conversion.registry import REGISTRY
from conversion.rewrite.rewriter import Rewriter

if TYPE_CHECKING:
    from conversion.passes.manager import PassManager

_SHARED_PASSES = {
    "arith-expand",
    "canonicalize",
    "convert-elementwise-to-linalg",
    "convert-linalg-to-loops",
    "convert-scf-to-cf",
    "convert-tensor-to-linalg",
    "convert-vector-to-scf",
    "cse",
    "expand-strided-metadata",
    "inline",
    "lower-affine",
    "lower-vector-mask",
    "lower-vector-multi-reduction",
    "reconcile-unrealized-casts",
    "scf-forall-to-for",
    "symbol-dce",
}
"""MLIR's clean-ups and lowerings, which either side may run. Bufferization always runs here."""

_OLDER_ANCHORS = {
    12: {"builtin.module": "module", "func.func": "func"},
    13: {"builtin.module": "module", "func.func": "func"},
    14: {"func.func": "builtin.func"},
}


class Placed(NamedTuple):
    """A pass, and the nested managers that hold it, outermost first."""

    step: Pass
    around: tuple[PassManager, ...] = ()


class ToolPass(Pass):
    """A pass that only the tool has. Its options stay text."""

    tool: ExternalTool
    pass_name: str
    options: str = ""

    @property
    def label(self) -> str:
        return self.pass_name

    def run(self, root: Op) -> None:
        ToolStage(tool=self.tool, passes=[Placed(self)]).run(root)


class ToolStage(Pass):
    """Neighbouring passes that run in one process of the tool."""

    tool: ExternalTool
    passes: Sequence[Placed]

    @property
    def label(self) -> str:
        return ",".join(placed.step.label for placed in self.passes)

    def arguments(self, anchor: str = ModuleOp.name) -> list[str]:
        """What tells the tool to run these passes on an op called `anchor`.

        Flags are used where they will do, since the tool nests those on functions as needed.
        """
        steps = nested(self.passes)
        flags = [self._flag(step) for step in steps]
        if all(flags):
            return flags
        texts = [self._pipeline(step) for step in steps]
        if self.tool.has_implied_anchor:
            return [f or f"--pass-pipeline={text}" for f, text in zip(flags, texts, strict=True)]
        return [f"--pass-pipeline={anchor}({','.join(texts)})"]

    def _flag(self, step: Pass | PassManager) -> str:
        if not isinstance(step, Pass) or step.label not in self.tool.catalog.passes:
            return ""
        options = _options_of(step)
        return f"--{step.label}={options}" if options else f"--{step.label}"

    def _pipeline(self, step: Pass | PassManager) -> str:
        if isinstance(step, Pass):
            options = _options_of(step)
            return f"{step.label}{{{options}}}" if options else step.label
        anchor = _OLDER_ANCHORS.get(self.tool.release, {}).get(step.anchor, step.anchor)
        return f"{anchor}({','.join(map(self._pipeline, step.steps))})"

    def run(self, root: Op) -> None:
        if not isinstance(root, ModuleOp) or root.parent is not None:
            message = f"'{self.tool.command}' runs passes on a whole module, not on '{root.name}'"
            raise OptionError(message, root.origin, help="run the pipeline on the outermost module")
        output = round_trip(self.tool, root, [*self.arguments(), *GENERIC_FORM], emit)
        _replace_content(root, module_from(self.tool, output, SourceMap.of(root)))


def _options_of(step: Pass) -> str:
    return step.options if isinstance(step, ToolPass) else spell_options(step)


def _replace_content(module: ModuleOp, new: ModuleOp) -> None:
    """Edits `module` so that it equals `new`, in a way that can be undone."""
    rewriter = Rewriter()
    rewriter.move_block(module.body.entry, None)
    rewriter.inline_region(new.body, module.body)
    rewriter.set_attributes(module, {**dict.fromkeys(module.attributes), **new.attributes})
    rewriter.journal.append((setattr, module, "file", module.file))
    module.file = new.file


def flattened(manager: PassManager, around: tuple[PassManager, ...] = ()) -> Iterator[Placed]:
    """The passes of a pipeline, in order."""
    for step in manager.steps:
        if isinstance(step, Pass):
            yield Placed(step, around)
        else:
            yield from flattened(step, (*around, step))


def nested(passes: Sequence[Placed], depth: int = 0) -> list[Pass | PassManager]:
    """The reverse of `flattened`: steps, with copies of the managers that hold only `passes`."""
    steps: list[Pass | PassManager] = []
    for managers, group in groupby(passes, lambda placed: placed.around[depth : depth + 1]):
        if managers:
            steps.append(inner := copy(managers[0]))
            inner.steps = nested(list(group), depth + 1)
        else:
            steps += [placed.step for placed in group]
    return steps


def next_stage(
    passes: Sequence[Placed], tool: ExternalTool, root: Op | None
) -> tuple[list[Pass | PassManager], Sequence[Placed]]:
    """The steps to run next, which may be one `ToolStage`, and the passes after them.

    `root` is the IR as it is now, or None if it has not been read.
    """
    taken = list(takewhile(lambda placed: _either_or_tool(placed.step, tool), passes))
    if root is not None and not all(_is_tools(p.step) for p in taken) and has_plugin_ops(root):
        taken = list(takewhile(lambda placed: _is_tools(placed.step), taken))
    is_needed = any(_is_tools(placed.step) for placed in taken)
    if is_needed or (taken and root is not None and has_ops_of(tool, root)):
        return [ToolStage(tool=tool, passes=taken)], passes[len(taken) :]
    own = [*passes[:1], *takewhile(lambda p: not _either_or_tool(p.step, tool), passes[1:])]
    return nested(own), passes[len(own) :]


def end_of_own_passes(manager: PassManager, tool: ExternalTool) -> int:
    """Where a report goes: before the tool's last passes, which drop the reasons for copies."""
    end, has_tool_pass = len(manager.steps), False
    for index, step in reversed(list(enumerate(manager.steps))):
        passes = [step] if isinstance(step, Pass) else [placed.step for placed in flattened(step)]
        if not all(_either_or_tool(each, tool) for each in passes):
            return index + 1 if has_tool_pass else end
        has_tool_pass |= any(map(_is_tools, passes))
    return end


def _is_tools(step: Pass) -> bool:
    return isinstance(step, ToolPass)


def _either_or_tool(step: Pass, tool: ExternalTool) -> bool:
    if isinstance(step, ToolPass):
        return step.tool.command == tool.command
    return _is_shared(type(step)) and step.name in tool.catalog.passes


def _is_shared(kind: type[Pass]) -> bool:
    is_built_in = kind.__module__.startswith(("conversion.", "dialects."))  # not a plugin's
    return is_built_in and kind.name in _SHARED_PASSES


def needs_tool(kind: type[Pass] | None, options: str) -> bool:
    """Whether only a tool can run the pass: it is unknown, or both have it but not its options."""
    if kind is None:
        return True
    unknown = dict(split_options(options)).keys() - map(option_name, kind.field_defaults)
    return bool(unknown) and _is_shared(kind)


def has_ops_of(tool: ExternalTool, root: Op) -> bool:
    """Whether `root` holds an op that only the tool knows."""
    unknown = {op.dialect for op in root.find(UnregisteredOp) if not isinstance(op, VerbatimOp)}
    return bool(unknown) and not unknown.isdisjoint(tool.catalog.dialects)


def has_plugin_ops(root: Op) -> bool:
    """Whether `root` holds an op that a plugin declares, which the tool may not know."""
    dialects = {op.dialect for op in root.walk() if not isinstance(op, UnregisteredOp)}
    return not all(map(REGISTRY.is_built_in, dialects))
