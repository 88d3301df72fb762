"""Loops, conditions and index arithmetic over affine maps."""

from collections.abc import Iterable, Iterator, Sequence

from conversion import (
    INDEX,
    SEGMENTS,
    AffineConstant,
    AffineMap,
    AffineSymbol,
    Attr,
    Attribute,
    ChoiceLike,
    Dialect,
    Effect,
    IndexType,
    IntegerAttr,
    IntegerCodec,
    IntegerSet,
    LoopLike,
    Operands,
    OpState,
    OwnedRegion,
    Parser,
    Printer,
    Region,
    Result,
    Results,
    ReturnLike,
    ScopeCache,
    SingleBlock,
    Type,
    Value,
    always,
    attr,
    constant_int,
    ops_in,
    segment_sizes,
)
from conversion.support import Self, deferred
from dialects.affine.scopes import (
    SYMBOL,
    AffineIndexing,
    AffineLoop,
    Application,
    AppliesMaps,
    varies_with_a_loop,
)
from dialects.arith.ops import materialize_constant
from dialects.common.checks import check_branches, check_carried, check_yield
from dialects.common.directives import VALUES_FORMAT, HasResultList, parse_carried, print_carried

_ONE_SYMBOL = AffineMap(0, 1, (AffineSymbol(0),))


def _parse_applied(parser: Parser, state: OpState, attribute: str, operands: str) -> None:
    """Reads `#map(dims)[symbols]`."""
    start, function = parser.position, parser.attribute()
    dims = parser.delimited("(", parser.operand, ")")
    symbols = parser.delimited("[", parser.operand, "]") if parser.peek("[") else []
    if not isinstance(function, AffineMap | IntegerSet):
        raise parser.error("expected an affine map or set", start)
    if (len(dims), len(symbols)) != (function.dims, function.symbols):
        raise parser.error("the operands do not match the dimensions and symbols", start)
    state.set_attribute(attribute, function)
    state.operands[operands] = dims + symbols


def _print_applied(
    printer: Printer, function: AffineMap | IntegerSet, values: Sequence[Value]
) -> str:
    text = f"{printer.attribute(function)}({printer.values(values[: function.dims])})"
    return text + (f"[{printer.values(values[function.dims :])}]" if function.symbols else "")


class _MapOp(AppliesMaps, effects=Effect.NONE, format="custom<applied>($map, $inputs) attr-dict"):
    map: Attr[AffineMap]
    inputs: Operands[IndexType]
    result: Result[IndexType] = always(INDEX)

    def applications(self) -> Sequence[Application]:
        return [(self.map, self.operands)]

    def verify_signature(self) -> None:
        super().verify_signature()
        self.require(self.map.results, "needs a map with a result")

    def roles(self) -> Iterator[tuple[Value, str]]:
        """None: the operands matter only where the result is used as a symbol or a dimension."""
        return iter(())

    def fold(self) -> Sequence[Value | Attribute] | None:
        values = [number for number in map(constant_int, self.operands) if number is not None]
        if len(values) != len(self.operands):
            return None
        try:
            results = self.map.evaluate(*values)
        except ZeroDivisionError:
            return None
        return [IntegerAttr.wrapping((max if isinstance(self, MaxOp) else min)(results), INDEX)]

    @classmethod
    def parse_applied(cls, parser: Parser, state: OpState) -> None:
        _parse_applied(parser, state, "map", "inputs")

    def print_applied(self, printer: Printer) -> str:
        return f" {_print_applied(printer, self.map, self.operands)}"


class ApplyOp(_MapOp, AffineIndexing, name="affine.apply"):
    """The one result of a map."""

    def verify_signature(self) -> None:
        super().verify_signature()
        self.require(len(self.map.results) == 1, "needs a map with one result")

    def violations(self, cache: ScopeCache) -> Iterator[tuple[Value, str]]:
        symbols = self.operands[self.map.dims :]
        return ((value, SYMBOL) for value in symbols if varies_with_a_loop(value, cache))


# fmt: off
class MinOp(_MapOp, name="affine.min"): "The least result of a map."
class MaxOp(_MapOp, name="affine.max"): "The greatest result of a map."
# fmt: on


class YieldOp(ReturnLike, name="affine.yield", effects=Effect.NONE, format=VALUES_FORMAT):
    """Ends a region with its values."""

    values: Operands[Type]

    def verify(self) -> None:
        check_yield(self, ForOp.name, IfOp.name, "affine.parallel")


class _Structured(AppliesMaps, SingleBlock, effects=Effect.NONE):
    terminator = YieldOp
    implicit_terminator = True


class IfOp(
    _Structured,
    ChoiceLike,
    HasResultList,
    name="affine.if",
    format="custom<applied>($condition, $inputs) custom<results>($outputs) $then_region"
    " (`else` $else_region^)? attr-dict",
):
    """Runs the first region if the inputs lie in a set, or else the second."""

    condition: Attr[IntegerSet]
    inputs: Operands[IndexType]
    outputs: Results[Type]
    then_region: OwnedRegion
    else_region: OwnedRegion

    @classmethod
    def parse_applied(cls, parser: Parser, state: OpState) -> None:
        _parse_applied(parser, state, "condition", "inputs")
        state.types["inputs"] = [INDEX] * len(state.operands["inputs"])

    def print_applied(self, printer: Printer) -> str:
        return f" {_print_applied(printer, self.condition, self.operands)}"

    def applications(self) -> Sequence[Application]:
        return [(self.condition, self.operands)]

    def verify(self) -> None:
        check_branches(self, self.then_region, self.else_region)


class ForOp(
    _Structured,
    LoopLike,
    AffineLoop,
    name="affine.for",
    format="custom<loop>($lower_operands, $upper_operands, $lower_map, $upper_map, $step, $inits,"
    " $outputs, $body) attr-dict",
):
    """A counted loop, from the greatest result of one map up to the least of another."""

    induction_variables = 1

    lower_operands: Operands[IndexType]
    upper_operands: Operands[IndexType]
    inits: Operands[Type]
    lower_map: Attr[AffineMap] = attr(key="lowerBoundMap")
    upper_map: Attr[AffineMap] = attr(key="upperBoundMap")
    step: Attr[int] = attr(codec=IntegerCodec(INDEX))
    outputs: Results[Type]
    body: OwnedRegion

    def carrying(
        self,
        controls: Sequence[Value],
        initial_values: Sequence[Value],
        result_types: Sequence[Type],
        regions: Iterable[Region],
    ) -> Self:
        loop = super().carrying(controls, initial_values, result_types, regions)
        sizes = len(self.lower_operands), len(self.upper_operands), len(initial_values)
        loop.attributes = loop.attributes.updated({SEGMENTS: segment_sizes(sizes)})
        return loop

    @classmethod
    def parse_loop(cls, parser: Parser, state: OpState) -> None:
        variable = parser.argument_name()
        for keyword, side, prefix in ("=", "lower", "max"), ("to", "upper", "min"):
            parser.expect(keyword)
            start, has_prefix = parser.position, parser.accept(prefix)
            if parser.peek(("#", "affine_map")):
                _parse_applied(parser, state, f"{side}_map", f"{side}_operands")
                function = state.attribute(f"{side}_map")
                if len(getattr(function, "results", ())) > 1 and not has_prefix:
                    raise parser.error(f"expected '{prefix}' before a map of several bounds", start)
            elif parser.peek("%"):
                state.operands[f"{side}_operands"] = [parser.operand()]
                state.set_attribute(f"{side}_map", _ONE_SYMBOL)
            else:
                bound: Attribute = AffineMap(0, 0, (AffineConstant(parser.integer()),))
                state.set_attribute(f"{side}_map", bound)
        state.set_attribute("step", parser.integer() if parser.accept("step") else 1)
        names, types = parse_carried(parser, state, "iter_args", "inits")
        arguments = parser.named_arguments([variable, *names], [INDEX, *types])
        state.regions["body"] = [parser.region(state, arguments)]

    def print_loop(self, printer: Printer) -> str:
        def bound(function: AffineMap, values: Sequence[Value], prefix: str) -> str:
            if function is _ONE_SYMBOL:
                return printer.values(values)
            if len(function.results) != 1:
                return f"{prefix} {_print_applied(printer, function, values)}"
            if not values and isinstance(only := function.results[0], AffineConstant):
                return str(only.value)
            return _print_applied(printer, function, values)

        variable, *carried = self.body.entry.arguments
        text = f" {printer.value(variable)} = {bound(self.lower_map, self.lower_operands, 'max')}"
        text += f" to {bound(self.upper_map, self.upper_operands, 'min')}"
        text += "" if self.step == 1 else f" step {self.step}"
        text += print_carried(printer, "iter_args", carried, self.inits)
        return f"{text} {printer.region(self.body, arguments=False)}"

    def applications(self) -> Sequence[Application]:
        return [(self.lower_map, self.lower_operands), (self.upper_map, self.upper_operands)]

    @property
    def is_speculatable(self) -> bool:
        """With a longer step, the counter may overflow and the loop never end."""
        return self.step == 1

    def verify(self) -> None:
        self.require(self.lower_map.results and self.upper_map.results, "needs two bounds")
        self.require(self.step > 0, "needs a positive step")
        check_carried(self, self.body, [INDEX], self.inits)


AFFINE = Dialect(
    "affine",
    ops=ops_in(globals(), "affine"),
    on_demand=[f"dialects.affine.{name}" for name in ("memory", "parallel", "linearize")],
    canonicalize=deferred("dialects.affine.canonicalize:populate"),
    materialize_constant=materialize_constant,
    interpret="dialects.affine.interpret",
    bufferize="affine-bufferize",
)
