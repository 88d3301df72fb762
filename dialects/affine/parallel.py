"""The parallel loop nest."""

from collections.abc import Sequence
from functools import partial
from itertools import islice

from conversion import (
    I32,
    INDEX,
    AffineExpr,
    AffineMap,
    ArrayAttr,
    ArrayCodec,
    Attr,
    DenseElementsAttr,
    Effect,
    IndexType,
    IntegerCodec,
    Operands,
    OpState,
    OwnedRegion,
    Parser,
    Printer,
    Results,
    SingleBlock,
    TensorType,
    Type,
    VectorType,
    attr,
)
from dialects.affine.ops import YieldOp
from dialects.affine.scopes import AffineLoop, Application, AppliesMaps
from dialects.affine.subscripts import Subscripts, print_expressions
from dialects.common.checks import check_body
from dialects.common.directives import HasResultList
from dialects.memref.hardware import ATOMIC_KINDS, combines


class ParallelOp(
    AppliesMaps,
    AffineLoop,
    SingleBlock,
    HasResultList,
    name="affine.parallel",
    effects=Effect.NONE,
    format="custom<loop>($lower_map, $lower_groups, $upper_map, $upper_groups, $bounds, $steps,"
    " $reductions, $outputs, $body) attr-dict",
):
    """A loop nest whose iterations may run at once; the results combine what they yield.

    Each loop's bound is the greatest or least of a group of results of a map.
    """

    terminator = YieldOp
    implicit_terminator = True
    has_recursive_effects = True
    kinds = ATOMIC_KINDS
    """How the reductions are spelled."""

    lower_map: Attr[AffineMap] = attr(key="lowerBoundsMap")
    lower_groups: Attr[DenseElementsAttr] = attr(key="lowerBoundsGroups")
    upper_map: Attr[AffineMap] = attr(key="upperBoundsMap")
    upper_groups: Attr[DenseElementsAttr] = attr(key="upperBoundsGroups")
    bounds: Operands[IndexType]
    """The operands of the lower map, then those of the upper."""
    steps: Attr[tuple[int, ...]] = attr(codec=ArrayCodec(IntegerCodec()))
    reductions: Attr[tuple[str, ...]] = attr(codec=ArrayCodec(ATOMIC_KINDS))
    outputs: Results[Type]
    body: OwnedRegion

    def applications(self) -> Sequence[Application]:
        split = self.lower_map.dims + self.lower_map.symbols
        return [(self.lower_map, self.bounds[:split]), (self.upper_map, self.bounds[split:])]

    def verify_signature(self) -> None:
        super().verify_signature()
        sides = (self.lower_map, self.lower_groups), (self.upper_map, self.upper_groups)
        for function, groups in sides:
            self.require(
                groups.type is TensorType((len(self.steps),), I32)
                and all(size > 0 for size in groups.integers())
                and sum(groups.integers()) == len(function.results),
                "needs a lower bound, an upper bound and a step for each loop",
            )
        self.require(len(self.reductions) == len(self.results), "needs a reduction per result")
        for kind, value in zip(self.reductions, self.results, strict=True):
            lane = value.type.element if isinstance(value.type, VectorType) else value.type
            if kind != "assign" and not combines(kind, lane):
                raise self.error(f"cannot apply '{kind}' to {value.type}")

    def verify(self) -> None:
        check_body(self, self.body, [INDEX] * len(self.steps))

    @classmethod
    def _parse_bounds(cls, parser: Parser, state: OpState, side: str, keyword: str) -> None:
        subscripts = Subscripts(parser)

        def group() -> list[AffineExpr]:
            if parser.accept(keyword):
                return parser.delimited("(", subscripts.expression, ")")
            return [subscripts.expression()]

        groups = parser.delimited("(", group, ")")
        function, names = subscripts.applied([bound for each in groups for bound in each])
        sizes = DenseElementsAttr.of(TensorType((len(groups),), I32), list(map(len, groups)))
        state.set_attribute(f"{side}_map", function)
        state.set_attribute(f"{side}_groups", sizes)
        state.operands.setdefault("bounds", []).extend(names)

    @classmethod
    def parse_loop(cls, parser: Parser, state: OpState) -> None:
        names = parser.delimited("(", parser.argument_name, ")")
        parser.expect("=")
        cls._parse_bounds(parser, state, "lower", "max")
        parser.expect("to")
        cls._parse_bounds(parser, state, "upper", "min")
        has_steps = parser.accept("step")
        steps = parser.delimited("(", parser.integer, ")") if has_steps else [1] * len(names)
        state.set_attribute("steps", steps)
        kind = partial(cls.kinds.parse, parser)
        kinds = parser.delimited("(", kind, ")") if parser.accept("reduce") else []
        state.attributes["reductions"] = ArrayAttr(tuple(kinds))
        cls.parse_results(parser, state)
        arguments = parser.named_arguments(names, [INDEX] * len(names))
        state.regions["body"] = [parser.region(state, arguments)]

    def print_loop(self, printer: Printer) -> str:
        def bounds(function: AffineMap, side: int, groups: DenseElementsAttr, keyword: str) -> str:
            results = iter(print_expressions(printer, function, self.applications()[side][1]))
            joined = ((", ".join(islice(results, size)), size) for size in groups.integers())
            return ", ".join(text if size == 1 else f"{keyword}({text})" for text, size in joined)

        text = f" ({printer.values(self.body.entry.arguments)})"
        text += f" = ({bounds(self.lower_map, 0, self.lower_groups, 'max')})"
        text += f" to ({bounds(self.upper_map, 1, self.upper_groups, 'min')})"
        if set(self.steps) - {1}:
            text += f" step ({', '.join(map(str, self.steps))})"
        if self.reductions:
            words = (self.kinds.words[self.kinds.encode(kind)] for kind in self.reductions)
            kinds = ", ".join(f'"{word}"' for word in words)
            text += f" reduce ({kinds}){self.print_results(printer)}"
        return f"{text} {printer.region(self.body, arguments=False)}"
