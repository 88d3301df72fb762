"""What all structured ops share: operands read and written through indexing maps."""

from collections.abc import Sequence
from functools import lru_cache
from typing import ClassVar

from conversion import (
    OLDEST_RELEASE,
    SEGMENTS,
    AffineConstant,
    AffineDim,
    AffineExpr,
    AffineMap,
    AnyLayout,
    Effect,
    Op,
    Operands,
    OpState,
    Parser,
    Printer,
    Region,
    Results,
    ReturnLike,
    ShapedType,
    SingleBlock,
    TensorType,
    Type,
    Value,
    cacheable,
    result,
)
from conversion.support import deferred
from dialects.linalg import rules

OPERANDS_FORMAT = "custom<operands>($inputs, $outputs)"
_WINDOW_LOOPS = {"D": ("z", "d"), "H": ("y", "h"), "W": ("x", "w")}
_READ_WRITE = Effect.READ | Effect.WRITE


class YieldOp(
    ReturnLike,
    name="linalg.yield",
    effects=Effect.NONE,
    format="($values^)? attr-dict custom<types>($values)",
):
    """Ends a structured op's body with the elements to write."""

    values: Operands[Type]

    def verify(self) -> None:
        parent = self.parent_op
        is_expected = isinstance(parent, SingleBlock) and parent.terminator is YieldOp
        self.require(is_expected, "expects a structured op around it")

    @classmethod
    def parse_types(cls, parser: Parser, state: OpState) -> None:
        if state.operands.get("values"):
            parser.expect(":")
        state.types["values"] = parser.types() if state.operands.get("values") else []

    @cacheable
    def print_types(self, printer: Printer) -> str:
        return f" : {printer.types_of(self.operands)}" if self.operands else ""


class StructuredOp(AnyLayout, effects=Effect.NONE):
    """A loop nest over its operands. It writes the last ones: in place, or as its results."""

    has_recursive_effects = True
    accumulates: ClassVar[bool] = False
    """For an op without a region, whether its body reads the output element."""

    @property
    def input_count(self) -> int:
        """How many of the operands are only read."""
        return len(self.operands) - 1

    @property
    def ins(self) -> Sequence[Value]:
        """The operands that are only read."""
        return self.operands[: self.input_count]

    @property
    def outs(self) -> Sequence[Value]:
        """The operands that are written."""
        return self.operands[self.input_count :]

    def maps(self) -> Sequence[AffineMap]:
        """For each operand, the element that an iteration accesses."""
        raise NotImplementedError

    def verify_signature(self) -> None:
        rules.check_structured(self)

    def scalar_body(self) -> Region:
        """What an iteration computes. A named op builds it anew for each call."""
        if self.regions:
            return self.regions[0]
        region: Region = deferred("dialects.linalg.bodies:build")(self)
        return region

    def uses_element(self, index: int) -> bool:
        """Whether the body uses the element of that operand."""
        if self.regions:
            return bool(self.regions[0].blocks[0].arguments[index].users)
        return self.accumulates or index < self.input_count

    def operand_effects(self) -> Sequence[Effect]:
        effects = [Effect.READ] * self.input_count
        for index in range(len(effects), len(self.operands)):
            effects.append(_READ_WRITE if self.uses_element(index) else Effect.WRITE)
        return effects

    def to_generic(self) -> Op:
        if self.regions:
            return self
        types = [value.type for value in self.results]
        return self.create(self.operands, types, self.attributes, [self.scalar_body()])

    def from_generic(self) -> None:
        if rules.CACHED_MAPS in self.attributes and self.name != "linalg.generic":
            self.attributes = self.attributes.updated({rules.CACHED_MAPS: None})
        if self.regions and not self.declaration.regions:
            self.require(len(self.regions) == 1, "expects one region")
            rules.check_scalar_body(self, written=1)
            for op in self.walk()[1:]:
                op.unlink_uses()
            self.regions = ()

    @classmethod
    def parse_operands(cls, parser: Parser, state: OpState) -> None:
        """Reads `ins(...) outs(...)`. The results have the types of the tensors in `outs`."""
        declaration = state.kind.declaration
        if parser.peek("("):
            parser.expected("'ins' or 'outs'")
        for keyword, field in zip(("ins", "outs"), declaration.operands, strict=True):
            state.set_operands(field.name, [], [])
            if parser.accept(keyword) or (keyword == "outs" and _accept_init(parser)):
                parser.expect("(")
                state.set_operands(field.name, *parser.typed_operands())
                parser.expect(")")
        written = state.types[declaration.operands[1].name]
        state.types["tensors"] = [type_ for type_ in written if isinstance(type_, TensorType)]

    @cacheable
    def print_operands(self, printer: Printer) -> str:
        has_init = printer.release == OLDEST_RELEASE and self.results
        lists = ("ins", self.ins), ("init" if has_init else "outs", self.outs)
        pieces = [f" {word}({printer.typed_values(values)})" for word, values in lists if values]
        return "".join(pieces)

    @classmethod
    def parse_results(cls, parser: Parser, state: OpState) -> None:
        state.types["tensors"] = parser.arrow_types()

    @cacheable
    def print_results(self, printer: Printer) -> str:
        return printer.arrow_types(self.results)


class SegmentedOp(StructuredOp):
    """A structured op with any number of inputs and outputs."""

    inputs: Operands[Type]
    outputs: Operands[ShapedType]
    tensors: Results[TensorType] = result(default=(), kw_only=True)

    @property
    def input_count(self) -> int:
        count: int = self.attributes[SEGMENTS].values[0]  # type: ignore[attr-defined]  # verified
        return count


def _accept_init(parser: Parser) -> bool:
    """Reads what the oldest release wrote for `outs` before tensors."""
    if found := parser.accept("init"):
        parser.file.spelled_in(OLDEST_RELEASE, OLDEST_RELEASE)
    return found


@lru_cache(maxsize=1 << 10)
def maps_from_letters(
    indexing: str, strides: tuple[int, ...] = (), dilations: tuple[int, ...] = ()
) -> tuple[AffineMap, ...]:
    """The maps that a row of `named_classes` spells."""
    order, _, indexing = indexing.rpartition(":")
    inputs, _, output = indexing.rpartition("->")
    operands = [*inputs.replace("-", "").split(","), output]
    windows = [letter for letter in _WINDOW_LOOPS if letter in inputs]
    loops = list(dict.fromkeys(c for c in order + output + inputs if c.islower()))

    def scaled(loop: str, factors: tuple[int, ...], window: str) -> AffineExpr:
        factor = factors[windows.index(window)] if factors else 1
        return AffineDim(loops.index(loop)) * AffineConstant(factor)

    def position(letter: str) -> AffineExpr:
        if letter.islower():
            return AffineDim(loops.index(letter))
        outer, inner = _WINDOW_LOOPS[letter]
        return scaled(outer, strides, letter) + scaled(inner, dilations, letter)

    return tuple(AffineMap(len(loops), 0, tuple(map(position, each))) for each in operands)


def yields_first_input(op: Op) -> bool:
    """Whether the op's body, if it has one, does nothing but yield its first argument."""
    bodies = (region.entry for region in op.regions)
    return all(b.first is b.last and b.terminator.operands == b.arguments[:1] for b in bodies)
