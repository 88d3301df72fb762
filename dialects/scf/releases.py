"""How older releases wrote the scf dialect."""

from collections.abc import Sequence

from conversion import (
    INDEX,
    OLDEST_RELEASE,
    Attr,
    Attribute,
    IndexType,
    Op,
    Operand,
    Operands,
    OpState,
    OwnedRegion,
    Parser,
    Printer,
    Region,
    Results,
    SingleBlock,
    TensorType,
    Type,
    Value,
    attr,
    expect,
)
from conversion.releases import Editor, OlderForm, Spellings, Use
from dialects.arith.releases import as_values
from dialects.common.directives import parse_carried, print_carried
from dialects.common.windows import mix
from dialects.scf import ops as scf
from dialects.tensor.ops import ExtractSliceOp, ParallelInsertSliceOp

SPELLINGS = Spellings()

SPELLINGS.introduce(13, "scf", "execute_region")
SPELLINGS.introduce(16, "scf", "index_switch")


SPELLINGS.rename("scf.forall.in_parallel", "scf.foreach_thread.perform_concurrently", 16, since=15)

SPELLINGS.add_attribute(22, "no_inline", "scf.execute_region")
SPELLINGS.add_attribute(22, "unsignedCmp", "scf.for", promise=False)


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
        loop = _forall(self, self.counts, self.shared_outs, editor)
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
        variables = _parse_counts(parser, state)
        if parser.peek("->"):
            parser.expected("'shared_outs'")
        names, types = parse_carried(parser, state, "shared_outs", "shared_outs")
        arguments = parser.named_arguments(variables + names, state.types["counts"] + types)
        state.regions["body"] = [parser.region(state, arguments)]

    def print_loop(self, printer: Printer) -> str:
        text, shared = _print_counts(printer, self.body, self.counts), self.body.entry.arguments
        text += print_carried(printer, "shared_outs", shared[len(self.counts) :], self.shared_outs)
        return f"{text} {printer.region(self.body, arguments=False)}"


@SPELLINGS.form("scf.forall", 15, 15)
class FirstForeachThreadOp(
    SingleBlock,
    OlderForm,
    name="scf.foreach_thread",
    format="custom<loop>($counts, $outputs, $body) attr-dict",
):
    """It had no `shared_outs`. Each result came of one insertion into a tensor from outside."""

    terminator = scf.InParallelOp
    implicit_terminator = True

    counts: Operands[IndexType]
    outputs: Results[Type]
    body: OwnedRegion

    def upgrade(self, editor: Editor, today: type[Op]) -> None:
        insertions = _insertions(self)
        self.require(len(insertions) == len(self.results), "needs an insertion for each result")
        outs, entry = [insertion.operands[1] for insertion in insertions], self.body.entry
        for insertion, out in zip(insertions, outs, strict=True):
            editor.add_argument(entry, out.type)
            for user in list(out.users):
                if user is insertion or (user.ancestor_in(entry) and _same_window(user, insertion)):
                    operands = list(user.operands)
                    operands[user is insertion] = entry.arguments[-1]
                    user.assign_operands(tuple(operands))
        editor.set_attributes(self, {"thread_dim_mapping": None})
        editor.replace(self, _forall(self, self.counts, outs, editor))

    @classmethod
    def downgrade(cls, op: scf.ForallOp, editor: Editor) -> Op | None:
        shared = list(op.shared_arguments)
        if (
            not op.is_normalized
            or op.mapping
            or [each.operands[1] for each in _insertions(op)] != shared
        ):
            return None
        for argument, out in zip(shared, op.shared_outs, strict=True):
            editor.replace_uses(argument, out)
        editor.set_arguments(op.body.entry, op.body.entry.arguments[: len(op.static_steps)])
        counts = as_values(mix(op.static_upper_bounds, op.upper_bounds), editor)
        return cls(counts, [value.type for value in op.results], editor.take_region(op.body))

    @classmethod
    def parse_loop(cls, parser: Parser, state: OpState) -> None:
        variables = _parse_counts(parser, state)
        state.types["outputs"] = parser.arrow_types()
        arguments = parser.named_arguments(variables, state.types["counts"])
        state.regions["body"] = [parser.region(state, arguments)]

    def print_loop(self, printer: Printer) -> str:
        text = _print_counts(printer, self.body, self.counts) + printer.arrow_types(self.results)
        return f"{text} {printer.region(self.body, arguments=False)}"


def _insertions(loop: Op) -> list[ParallelInsertSliceOp]:
    end = loop.regions[0].entry.last if loop.regions[0].blocks else None
    return [op for op in end.find(ParallelInsertSliceOp) if op.operands[1:]] if end else []


def _same_window(op: Op, insertion: ParallelInsertSliceOp) -> bool:
    """Both may still have their older attributes, so those are compared as they are."""
    keys = (f"static_{part}" for part in ("offsets", "sizes", "strides"))
    is_alike = all(op.attributes.get(key) is insertion.attributes.get(key) for key in keys)
    return isinstance(op, ExtractSliceOp) and is_alike and op.operands[1:] == insertion.operands[2:]


def _forall(
    old: Op, counts: Sequence[Value[IndexType]], outs: Sequence[Value], editor: Editor
) -> scf.ForallOp:
    static = (0,) * len(counts), (None,) * len(counts), (1,) * len(counts)
    types, body = [value.type for value in old.results], editor.take_region(old.regions[0])
    old.require(all(isinstance(out.type, TensorType) for out in outs), "must write ranked tensors")
    tensors = [expect(out, TensorType) for out in outs]
    return scf.ForallOp((), counts, (), *static, tensors, types, body)


def _parse_counts(parser: Parser, state: OpState) -> list[str]:
    """Reads `(%i, %j) in (%m, %n)`, and returns the first two."""
    variables = parser.delimited("(", parser.argument_name, ")")
    parser.expect("in")
    state.set_operands(
        "counts", parser.delimited("(", parser.operand, ")"), [INDEX] * len(variables)
    )
    return variables


def _print_counts(printer: Printer, body: Region, counts: Sequence[Value]) -> str:
    variables = body.entry.arguments[: len(counts)]
    return f" ({printer.values(variables)}) in ({printer.values(counts)})"
