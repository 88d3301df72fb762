"""Parallel loops."""

from conversion.ir.base import Attribute, Type
from conversion.ir.builtin import OLDEST_RELEASE
from conversion.ir.core import Op
from conversion.ir.fields import Attr, Operand, Operands, OwnedRegion, Results, attr
from conversion.ir.traits import SingleBlock
from conversion.ir.types import INDEX, IndexType, TensorType
from conversion.releases.editor import Editor
from conversion.releases.table import OlderForm, Use
from conversion.text.parser import Parser
from conversion.text.printer import Printer
from conversion.text.state import OpState
from dialects.directives import parse_carried, print_carried
from dialects.memref.windows import mix
from dialects.releases.table import SPELLINGS
from dialects.releases.tensor import as_values
from dialects.scf import ops as scf


@SPELLINGS.form("scf.reduce", 17, use=Use.AS_READ)
class ReduceOp(
    OlderForm, name="scf.reduce", format="`(` $value `)` attr-dict `:` type($value) $body"
):
    """It reduced one value, and did not end the loop's body."""

    value: Operand[Type]
    body: OwnedRegion

    def upgrade(self, editor: Editor, today: type[Op]) -> None:
        raise self.error("expects parent op 'scf.parallel'")  # which has replaced those it holds


@SPELLINGS.reading(scf.ParallelOp)
def _join_reductions(op: scf.ParallelOp, editor: Editor) -> None:
    if len(op.regions) != 1 or not op.body.blocks or (end := op.body.entry.last) is None:
        return
    parts = [each for each in op.body.entry if each.name == ReduceOp.name and each is not end]
    if end.operands or not (isinstance(end, scf.YieldOp) or (parts and end.name == ReduceOp.name)):
        return
    editor.file.spelled_in(OLDEST_RELEASE, 17)
    values = [value for part in parts for value in part.operands]
    regions = [editor.take_region(region) for part in parts for region in part.regions]
    op.body.entry.insert(joined := scf.ReduceOp(values, regions))
    joined.origin = end.origin
    for part in *parts, end:
        editor.replace(part, ())


@SPELLINGS.form("scf.parallel", 17, use=Use.LOOKALIKE)
class ParallelOp(scf.ParallelOp, OlderForm, name="scf.parallel"):
    """Its body ended with `scf.yield`."""

    terminator = scf.YieldOp


@SPELLINGS.writing(scf.ReduceOp, 17)
def _split_reductions(op: scf.ReduceOp, editor: Editor) -> None:
    for value, region in zip(op.values, op.reductions, strict=True):
        editor.insert(ReduceOp(value, editor.take_region(region)))
    editor.replace(op, scf.YieldOp())


@SPELLINGS.writing(scf.ForOp, 16)
def _count_in_indices(op: scf.ForOp, editor: Editor) -> None:
    if op.step.type is not INDEX:
        raise editor.cannot(op, "it counted only in indices then")


@SPELLINGS.form("scf.forall", 16, 16)
class ForeachThreadOp(
    SingleBlock,
    OlderForm,
    name="scf.foreach_thread",
    format="custom<loop>($counts, $shared_outs, $outputs, $body) attr-dict",
):
    """Its loops started at 0, had a step of 1, and got their bounds from operands."""

    terminator = scf.InParallelOp
    implicit_terminator = True

    counts: Operands[IndexType]
    shared_outs: Operands[TensorType]
    outputs: Results[Type]
    body: OwnedRegion
    mapping: Attr[tuple[Attribute, ...] | None] = attr(default=None)

    def upgrade(self, editor: Editor, today: type[Op]) -> None:
        loops, types = len(self.counts), [value.type for value in self.results]
        static = (0,) * loops, (None,) * loops, (1,) * loops
        body = editor.take_region(self.body)
        loop = scf.ForallOp((), self.counts, (), *static, self.shared_outs, types, body)
        editor.set_attributes(loop, {"mapping": self.attributes.get("mapping")})
        editor.replace(self, loop)

    @classmethod
    def downgrade(cls, op: scf.ForallOp, editor: Editor) -> Op | None:
        if not op.is_normalized:
            return None
        counts = as_values(mix(op.static_upper_bounds, op.upper_bounds), editor)
        types, body = [value.type for value in op.results], editor.take_region(op.body)
        return cls(counts, op.shared_outs, types, body, op.mapping)

    @classmethod
    def parse_loop(cls, parser: Parser, state: OpState) -> None:
        variables = parser.delimited("(", parser.argument_name, ")")
        parser.expect("in")
        state.operands["counts"] = parser.delimited("(", parser.operand, ")")
        state.types["counts"] = [INDEX] * len(variables)
        names, types = parse_carried(parser, state, "shared_outs", "shared_outs")
        arguments = parser.named_arguments(variables + names, state.types["counts"] + types)
        state.regions["body"] = [parser.region(state, arguments)]

    def print_loop(self, printer: Printer) -> str:
        arguments, loops = self.body.entry.arguments, len(self.counts)
        text = f" ({printer.values(arguments[:loops])}) in ({printer.values(self.counts)})"
        text += print_carried(printer, "shared_outs", arguments[loops:], self.shared_outs)
        return f"{text} {printer.region(self.body, arguments=False)}"
