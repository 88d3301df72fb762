"""Branches between blocks."""

from collections.abc import Sequence
from itertools import accumulate, pairwise

from conversion import (
    I1,
    I32,
    SEGMENTS,
    Attr,
    Block,
    BranchLike,
    DenseElementsAttr,
    Dialect,
    Effect,
    IntegerAttr,
    IntegerType,
    Op,
    Operand,
    Operands,
    OpState,
    Parser,
    Printer,
    SizesCodec,
    Successor,
    Successors,
    Type,
    Value,
    VectorType,
    attr,
    operand,
    ops_in,
    segment_sizes,
)
from conversion.support import Self

Edges = Sequence[Sequence[Value]]


def _edge(block: str, values: str) -> str:
    return f"${block} (`(` ${values}^ `:` type(${values}) `)`)?"


class AssertOp(Op, name="cf.assert", effects=Effect.WRITE, format="$condition `,` $msg attr-dict"):
    """Ends the program with a message unless the condition holds."""

    condition: Operand[IntegerType] = operand(where=I1)
    msg: Attr[str]


class UnconditionalBranch(
    BranchLike, effects=Effect.NONE, format=f"{_edge('dest', 'values')} attr-dict"
):
    """The base of `cf.br` and `llvm.br`."""

    dest: Successor
    values: Operands[Type] = operand(default=())

    def successor_operands(self) -> Edges:
        return [self.operands]

    def redirected(self, blocks: Sequence[Block], operands: Edges) -> Self:
        return self.create(operands[0], (), self.attributes, (), blocks)


class ConditionalBranch(
    BranchLike,
    effects=Effect.NONE,
    format="$condition custom<weights>($branch_weights) `,`"
    f" {_edge('true_dest', 'true_values')} `,` {_edge('false_dest', 'false_values')} attr-dict",
):
    """The base of `cf.cond_br` and `llvm.cond_br`."""

    control_operands = 1

    condition: Operand[IntegerType] = operand(where=I1)
    true_dest: Successor
    true_values: Operands[Type]
    false_dest: Successor
    false_values: Operands[Type]
    branch_weights: Attr[tuple[int, ...] | None] = attr(default=None, codec=SizesCodec(I32))

    def successor_operands(self) -> Edges:
        return [self.true_values, self.false_values]

    def redirected(self, blocks: Sequence[Block], operands: Edges) -> Self:
        attributes = self.attributes.updated({SEGMENTS: segment_sizes((1, *map(len, operands)))})
        return self.create([self.condition, *operands[0], *operands[1]], (), attributes, (), blocks)

    @classmethod
    def parse_weights(cls, parser: Parser, state: OpState) -> None:
        if parser.accept("weights"):
            parser.expect("(")
            weights = parser.delimited("[", lambda: parser.number(I32), "]")
            state.set_attribute("branch_weights", [weight.value for weight in weights])
            parser.expect(")")

    def print_weights(self, printer: Printer) -> str:
        return "" if self.branch_weights is None else f" weights({list(self.branch_weights)})"

    def verify_signature(self) -> None:
        if (weights := self.branch_weights) is not None:
            self.require(len(weights) == 2, "needs a weight for each branch")
            self.require(any(weights), "needs a weight that is not 0")


class MultiwayBranch(
    BranchLike,
    effects=Effect.NONE,
    format="$flag `:` type($flag) `,` custom<cases>($default_dest, $default_values, $case_dests,"
    " $case_operands, $case_values, $case_operand_segments) attr-dict",
):
    """The base of `cf.switch` and `llvm.switch`."""

    control_operands = 1
    lists_default = True
    """Whether the default is written as the first of the cases."""

    flag: Operand[IntegerType]
    default_dest: Successor
    default_values: Operands[Type]
    case_dests: Successors
    case_operands: Operands[Type]
    case_operand_segments: Attr[tuple[int, ...]] = attr(codec=SizesCodec(I32))
    case_values: Attr[DenseElementsAttr | None] = attr(default=None)

    @property
    def cases(self) -> list[int]:
        """The value of each case."""
        return self.case_values.integers() if self.case_values else []

    def successor_operands(self) -> Edges:
        operands, ends = self.case_operands, accumulate(self.case_operand_segments, initial=0)
        return [self.default_values, *(operands[start:end] for start, end in pairwise(ends))]

    def redirected(self, blocks: Sequence[Block], operands: Edges) -> Self:
        default, *cases = map(len, operands)
        sizes = {SEGMENTS: (1, default, sum(cases)), "case_operand_segments": tuple(cases)}
        attributes = self.attributes.updated({k: segment_sizes(n) for k, n in sizes.items()})
        flat = [self.flag, *(value for values in operands for value in values)]
        return self.create(flat, (), attributes, (), blocks)

    def verify_signature(self) -> None:
        sizes, given = self.case_operand_segments, self.case_values
        if given and given.type is not VectorType((len(sizes),), self.flag.type):
            raise self.error(f"needs one value of type {self.flag.type} for each case")
        values = self.case_values.type.count if self.case_values else 0
        if len(sizes) != values or sum(sizes) != len(self.case_operands):
            raise self.error("needs one value and one group of operands for each case")

    def verify(self) -> None:
        if len(self.case_dests) != len(self.cases):
            raise self.error("needs one block for each case")

    @classmethod
    def parse_cases(cls, parser: Parser, state: OpState) -> None:
        def edge() -> tuple[Block, list[str], list[Type]]:
            parser.expect(":")
            block, has_values = parser.successor(), parser.accept("(")
            names, types = parser.typed_operands() if has_values else ([], [])
            if has_values:
                parser.expect(")")
            return block, names, types

        if not isinstance(state.types["flag"][0], IntegerType):
            raise parser.error(f"'{cls.name}' needs a flag of an integer type", state.start)
        parser.expect("[")
        if cls.lists_default:
            parser.expect("default")
            default, names, types = edge()
            state.set_operands("default_values", names, types)
            state.successors["default_dest"] = [default]
        state.set_operands("case_operands", [], [])
        state.successors["case_dests"] = []
        flag_type, values, sizes = state.types["flag"][0], list[int](), []
        while parser.accept(",") if cls.lists_default or values else not parser.peek("]"):
            values.append(IntegerAttr.wrapping(parser.integer(), flag_type).value)
            block, names, types = edge()
            state.successors["case_dests"].append(block)
            state.operands["case_operands"] += names
            state.types["case_operands"] += types
            sizes.append(len(names))
        parser.expect("]")
        state.set_attribute("case_operand_segments", sizes)
        if values:
            vector = VectorType((len(values),), flag_type)
            state.set_attribute("case_values", DenseElementsAttr.of(vector, values))

    def print_cases(self, printer: Printer) -> str:
        labels = ["default", *self.cases]
        rows = zip(labels, self.successors, self.successor_operands(), strict=True)
        lines = (
            f"{printer.newline()}  {label}: {printer.successor(block)}"
            + (f"({printer.typed_values(values)})" if values else "")
            for label, block, values in list(rows)[not self.lists_default :]
        )
        return f" [{','.join(lines)}{printer.newline()}]"


class BranchOp(UnconditionalBranch, name="cf.br"):
    """Goes to a block."""


class CondBranchOp(ConditionalBranch, name="cf.cond_br"):
    """Goes to one of two blocks."""


class SwitchOp(MultiwayBranch, name="cf.switch"):
    """Goes to the block of the case that equals the flag, or to the default."""


CF = Dialect(
    "cf", ops=ops_in(globals(), "cf"), interpret="dialects.cf.interpret", bufferize="func-bufferize"
)
