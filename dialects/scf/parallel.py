"""The loops whose iterations may run at once, and the ops that end their bodies."""

from collections.abc import Sequence
from typing import ClassVar

from conversion import (
    INDEX,
    Attr,
    Attribute,
    DeviceMask,
    Effect,
    IndexType,
    Op,
    Operand,
    Operands,
    OpState,
    OwnedRegion,
    OwnedRegions,
    Parser,
    Printer,
    ReducingLoop,
    Results,
    ReturnLike,
    Rewriter,
    SealedRegion,
    Shape,
    SingleBlock,
    TensorType,
    Terminator,
    Type,
    Value,
    attr,
    check_types,
    constant_int,
)
from conversion.support import deferred
from dialects.common.checks import (
    check_body,
    check_carried,
    check_dynamic,
    check_parent,
    check_yield,
    is_of_a_dialect,
)
from dialects.common.directives import parse_carried, parse_ranges, print_carried, print_ranges
from dialects.common.windowed import ParallelInsertion
from dialects.common.windows import Index, mix

_PER_LOOP = "needs a lower bound, an upper bound and a step for each loop"


class LoopNest(SingleBlock, effects=Effect.NONE):
    """Loops whose iterations may all run at once."""

    implicit_terminator = True
    has_recursive_effects = True
    is_speculatable = False

    def ranges(self) -> tuple[Sequence[Index], Sequence[Index], Sequence[Index]]:
        """The lower bounds, the upper bounds and the steps."""
        raise NotImplementedError

    @property
    def counters(self) -> Sequence[Value]:
        """The induction variables."""
        return self.regions[0].entry.arguments[: len(self.ranges()[0])]

    @property
    def static_ranges(self) -> list[range] | None:
        """The values that each counter takes, if all are known."""
        found = []
        for loop in zip(*self.ranges(), strict=True):
            lower, upper, step = (n if isinstance(n, int) else constant_int(n) for n in loop)
            if lower is None or upper is None or not step:
                return None
            found.append(range(lower, upper, step))
        return found


class ReduceReturnOp(
    ReturnLike,
    name="scf.reduce.return",
    effects=Effect.NONE,
    format="$value attr-dict `:` type($value)",
):
    """Ends a reduction's region with the combined value."""

    value: Operand[Type]

    def verify(self) -> None:
        check_parent(self, ReduceOp.name)


class ReduceOp(
    Terminator,
    SingleBlock,
    name="scf.reduce",
    effects=Effect.NONE,
    format="(`(` $values^ `:` type($values) `)`)? $reductions attr-dict",
):
    """Ends a `parallel` loop's body; each region combines two values into one."""

    terminator = ReduceReturnOp
    has_recursive_effects = True

    values: Operands[Type]
    reductions: OwnedRegions

    def verify(self) -> None:
        check_yield(self, ParallelOp.name)
        self.require(len(self.regions) == len(self.operands), "needs a region for each value")
        for value, region in zip(self.operands, self.regions, strict=True):
            check_body(self, region, [value.type] * 2)
            check_types(self, "returns", region.entry.terminator.operands, [value.type], "reduces")


class ParallelOp(
    LoopNest,
    ReducingLoop,
    name="scf.parallel",
    format="custom<loop>($lower_bounds, $upper_bounds, $steps, $inits, $outputs, $body) attr-dict",
):
    """A loop nest whose iterations may run at once."""

    terminator: ClassVar[type[Op]] = ReduceOp

    lower_bounds: Operands[IndexType]
    upper_bounds: Operands[IndexType]
    steps: Operands[IndexType]
    inits: Operands[Type]
    outputs: Results[Type]
    body: OwnedRegion

    def ranges(self) -> tuple[Sequence[Index], Sequence[Index], Sequence[Index]]:
        return self.lower_bounds, self.upper_bounds, self.steps

    def make_sequential(self, rewriter: Rewriter) -> None:
        deferred("dialects.scf.sequential:make_sequential")(self, rewriter)

    @classmethod
    def parse_loop(cls, parser: Parser, state: OpState) -> None:
        variables = parse_ranges(parser, state)
        inits = parser.delimited("(", parser.operand, ")") if parser.accept("init") else []
        state.types["outputs"] = parser.arrow_types()
        state.set_operands("inits", inits, state.types["outputs"])
        state.regions["body"] = [parser.region(state, variables)]

    def print_loop(self, printer: Printer) -> str:
        text = print_ranges(printer, self.body.entry.arguments, self.operands, len(self.steps))
        if self.inits:
            text += f" init ({printer.values(self.inits)}){printer.arrow_types(self.results)}"
        return f"{text} {printer.region(self.body, arguments=False)}"

    def verify(self) -> None:
        self.require(
            len(self.lower_bounds) == len(self.upper_bounds) == len(self.steps) > 0, _PER_LOOP
        )
        steps = map(constant_int, self.steps)
        self.require(all(step is None or step > 0 for step in steps), "needs positive steps")
        check_body(self, self.body, [INDEX] * len(self.steps))
        check_types(
            self, "returns", self.results, [value.type for value in self.inits], "starts with"
        )


class InParallelOp(
    Terminator,
    SealedRegion,
    SingleBlock,
    name="scf.forall.in_parallel",
    effects=Effect.NONE,
    format="$body attr-dict",
):
    """Ends a `forall` body with the slices that the thread contributes."""

    has_graph_regions = True

    body: OwnedRegion

    def verify(self) -> None:
        check_body(self, self.body, ())
        loop = check_parent(self, ForallOp.name)
        assert isinstance(loop, ForallOp)
        for op in self.body.entry:
            op.require(isinstance(op, ParallelInsertion), f"cannot stand in '{self.name}'")
            is_shared = loop.body.entry is op.operands[1].owner
            op.require(is_shared, "must insert into one of the loop's shared_outs")


class ForallOp(
    LoopNest,
    name="scf.forall",
    format="custom<loop>($lower_bounds, $upper_bounds, $steps, $static_lower_bounds,"
    " $static_upper_bounds, $static_steps, $shared_outs, $outputs, $body) attr-dict",
):
    """A loop nest whose iterations may run at once, each filling its part of the results."""

    terminator = InParallelOp

    lower_bounds: Operands[IndexType]
    upper_bounds: Operands[IndexType]
    steps: Operands[IndexType]
    static_lower_bounds: Attr[Shape] = attr(key="staticLowerBound")
    static_upper_bounds: Attr[Shape] = attr(key="staticUpperBound")
    static_steps: Attr[Shape] = attr(key="staticStep")
    shared_outs: Operands[TensorType]
    outputs: Results[Type]
    body: OwnedRegion
    mapping: Attr[tuple[Attribute, ...] | None] = attr(default=None)

    def ranges(self) -> tuple[Sequence[Index], Sequence[Index], Sequence[Index]]:
        lower = mix(self.static_lower_bounds, self.lower_bounds)
        upper = mix(self.static_upper_bounds, self.upper_bounds)
        return lower, upper, mix(self.static_steps, self.steps)

    @property
    def shared_arguments(self) -> Sequence[Value]:
        """The block arguments that stand for the `shared_outs`."""
        return self.body.entry.arguments[len(self.static_steps) :]

    @property
    def is_normalized(self) -> bool:
        """Whether every loop starts at 0 and has a step of 1."""
        return set(self.static_lower_bounds) <= {0} and set(self.static_steps) <= {1}

    @classmethod
    def parse_loop(cls, parser: Parser, state: OpState) -> None:
        variables = parser.delimited("(", parser.argument_name, ")")
        state.set_attribute("static_lower_bounds", [0] * len(variables))
        state.set_attribute("static_steps", [1] * len(variables))
        parts = [("=", "lower_bounds"), ("to", "upper_bounds"), ("step", "steps")]
        for keyword, field in [("in", "upper_bounds")] if parser.peek("in") else parts:
            parser.expect(keyword)
            parser.mixed(state, field, f"static_{field}", "(", ")")
        names, types = parse_carried(parser, state, "shared_outs", "shared_outs")
        arguments = parser.named_arguments(variables + names, [INDEX] * len(variables) + types)
        state.regions["body"] = [parser.region(state, arguments)]

    def print_loop(self, printer: Printer) -> str:
        def bounds(field: str) -> str:
            return printer.mixed(getattr(self, field), getattr(self, f"static_{field}"), "(", ")")

        text = f" ({printer.values(self.body.entry.arguments[: len(self.static_steps)])})"
        if self.is_normalized:
            text += f" in {bounds('upper_bounds')}"
        else:
            text += f" = {bounds('lower_bounds')} to {bounds('upper_bounds')}"
            text += f" step {bounds('steps')}"
        text += print_carried(printer, "shared_outs", self.shared_arguments, self.shared_outs)
        return f"{text} {printer.region(self.body, arguments=False)}"

    def verify(self) -> None:
        loops = len(self.static_steps)
        for what, static, dynamic in (
            ("lower bounds", self.static_lower_bounds, self.lower_bounds),
            ("upper bounds", self.static_upper_bounds, self.upper_bounds),
            ("steps", self.static_steps, self.steps),
        ):
            self.require(len(static) == loops, _PER_LOOP)
            check_dynamic(self, what, static, dynamic)
        check_carried(self, self.body, [INDEX] * loops, self.shared_outs)

    def verify_signature(self) -> None:
        if mapping := self.mapping:
            is_mapping = all(map(is_of_a_dialect, mapping))
            self.require(is_mapping, "expects a mapping of attributes such as #gpu.thread<x>")
            masks = sum(isinstance(entry, DeviceMask) for entry in mapping)
            self.require(masks <= 1, "takes at most one mask in its mapping")
            self.require(len(mapping) - masks == len(self.static_steps), "must map each loop")
