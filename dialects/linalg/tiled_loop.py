"""The loop over tiles of releases 13 and 14."""

from collections.abc import Sequence

from conversion import (
    INDEX,
    Attr,
    Effect,
    IndexType,
    Operands,
    OpState,
    OwnedRegion,
    Parser,
    Printer,
    RegionArgument,
    Results,
    ShapedType,
    SingleBlock,
    TensorType,
    Type,
    Value,
    attr,
    check_types,
    operand,
    quote,
)
from dialects.common.checks import check_body
from dialects.common.directives import parse_ranges, print_ranges
from dialects.linalg.structured import YieldOp

RELEASES = 13, 14


class TiledLoopOp(
    SingleBlock,
    name="linalg.tiled_loop",
    effects=Effect.NONE,
    format="custom<loop>($lower_bounds, $upper_bounds, $steps, $inputs, $outputs, $tensors,"
    " $iterator_types, $distribution_types, $body) attr-dict",
):
    """A loop nest whose body takes the induction variables, the inputs and the outputs.

    It yields the next value of each output that is a tensor, and those are the results.
    """

    terminator = YieldOp
    has_recursive_effects = True

    lower_bounds: Operands[IndexType]
    upper_bounds: Operands[IndexType]
    steps: Operands[IndexType]
    inputs: Operands[Type] = operand(effects=Effect.READ)
    outputs: Operands[ShapedType] = operand(effects=Effect.READ | Effect.WRITE)
    tensors: Results[TensorType]
    iterator_types: Attr[tuple[str, ...]]
    body: OwnedRegion
    distribution_types: Attr[tuple[str, ...] | None] = attr(default=None)

    @property
    def input_arguments(self) -> Sequence[Value]:
        """The block arguments that stand for the inputs."""
        return self.body.entry.arguments[len(self.steps) :][: len(self.inputs)]

    @property
    def output_arguments(self) -> Sequence[Value]:
        """The block arguments that stand for the outputs."""
        return self.body.entry.arguments[len(self.steps) + len(self.inputs) :]

    def verify(self) -> None:
        lists = self.lower_bounds, self.upper_bounds, self.steps, self.iterator_types
        self.require(len(set(map(len, lists))) == 1, "needs bounds, a step and a kind per loop")
        carried = [value.type for value in (*self.inputs, *self.outputs)]
        check_body(self, self.body, [INDEX] * len(self.steps) + carried)
        tensors = [value.type for value in self.outputs if isinstance(value.type, TensorType)]
        check_types(self, "returns", self.results, tensors, "writes")
        check_types(self, "yields", self.body.entry.terminator.operands, tensors, "writes")

    @classmethod
    def parse_loop(cls, parser: Parser, state: OpState) -> None:
        arguments: list[RegionArgument] = parse_ranges(parser, state)
        loops = len(arguments)
        parser.file.spelled_in(*RELEASES)

        def binding() -> tuple[str, Type]:
            name = parser.argument_name()
            parser.expect("=")
            value = parser.operand()
            parser.expect(":")
            arguments.append((name, parser.type(), None))
            return value, arguments[-1][1]

        for keyword, field in ("ins", "inputs"), ("outs", "outputs"):
            pairs = parser.delimited("(", binding, ")") if parser.accept(keyword) else []
            state.set_operands(field, [name for name, _ in pairs], [type_ for _, type_ in pairs])
        state.types["tensors"] = [t for t in state.types["outputs"] if isinstance(t, TensorType)]
        state.set_attribute("iterator_types", ["parallel"] * loops)
        for keyword, field in (
            ("iterators", "iterator_types"),
            ("distribution", "distribution_types"),
        ):
            if parser.accept(keyword):
                state.set_attribute(field, parser.delimited("[", parser.string, "]"))
        state.regions["body"] = [parser.region(state, arguments)]

    def print_loop(self, printer: Printer) -> str:
        text = print_ranges(printer, self.body.entry.arguments, self.operands, len(self.steps))
        for keyword, arguments, values in (
            ("ins", self.input_arguments, self.inputs),
            ("outs", self.output_arguments, self.outputs),
        ):
            pairs = zip(arguments, values, strict=True)
            listed = ", ".join(
                f"{printer.value(a)} = {printer.value(v)}: {printer.type(v.type)}" for a, v in pairs
            )
            text += f" {keyword} ({listed})" if values else ""
        if set(self.iterator_types) - {"parallel"}:
            text += f" iterators[{', '.join(map(quote, self.iterator_types))}]"
        if self.distribution_types is not None:
            text += f" distribution[{', '.join(map(quote, self.distribution_types))}]"
        return f"{text} {printer.region(self.body, arguments=False)}"
