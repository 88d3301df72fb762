"""Products and reductions of vectors."""

from conversion import (
    FLOAT_LIKE,
    I1,
    AffineMap,
    ArrayCodec,
    Attr,
    DialectEnumCodec,
    Effect,
    Elementwise,
    FloatType,
    IndexType,
    IntegerType,
    Op,
    Operand,
    OpState,
    OptionalOperand,
    Parser,
    Printer,
    Result,
    Type,
    VectorType,
    attr,
    cacheable,
    element_of,
    operand,
    same_type_as,
)
from dialects.arith.ops import FASTMATH, FASTMATH_FORMAT
from dialects.common.checks import check_same_element, check_type
from dialects.common.directives import parse_traits, print_traits
from dialects.vector.ops import Maskable
from dialects.vector.shapes import NOT_RANK_0, Axis, axes, vector_of, vector_or_scalar

COMBINING_KINDS = DialectEnumCodec(
    "vector.kind", "add mul minui minsi minnumf maxui maxsi maxnumf and or xor minimumf maximumf"
)
_ITERATOR_TYPES = ArrayCodec(DialectEnumCodec("vector.iterator_type", "parallel reduction"))
_TRAIT_KEYS = ("indexing_maps", "iterator_types", "kind")


def _check_kind(op: Op, kind: str, element: Type) -> None:
    allowed: tuple[type, ...] = (IntegerType, IndexType, FloatType)
    if kind not in ("add", "mul"):
        allowed = allowed[2:] if kind.endswith("f") else allowed[:2]
    if not isinstance(element, allowed):
        raise op.error(f"cannot apply '{kind}' to {element}")


class FMAOp(
    Elementwise,
    name="vector.fma",
    effects=Effect.NONE,
    format="$lhs `,` $rhs `,` $acc attr-dict `:` type($lhs)",
):
    """`lhs * rhs + acc`, rounded once."""

    lhs: Operand[VectorType] = operand(where=FLOAT_LIKE)
    rhs: Operand[VectorType] = operand(like="lhs")
    acc: Operand[VectorType] = operand(like="lhs")
    result: Result[VectorType] = same_type_as("lhs")


class ContractionOp(
    Maskable,
    name="vector.contract",
    effects=Effect.NONE,
    format="custom<traits>($indexing_maps, $iterator_types, $kind) $lhs `,` $rhs `,` $acc attr-dict"
    " `:` type($lhs) `,` type($rhs) custom<spare_types>() `into` type($result)",
):
    """Combines products of two vectors into an accumulator, as its indexing maps say."""

    lhs: Operand[VectorType] = operand(where=NOT_RANK_0)
    rhs: Operand[VectorType] = operand(where=NOT_RANK_0)
    acc: Operand[Type]
    indexing_maps: Attr[tuple[AffineMap, ...]]
    iterator_types: Attr[tuple[str, ...]] = attr(codec=_ITERATOR_TYPES)
    result: Result[Type] = same_type_as("acc")
    kind: Attr[str] = attr(default="add", codec=COMBINING_KINDS)

    def verify_signature(self) -> None:
        check_same_element(self, self.lhs.type, self.rhs.type)
        element, loops = self.lhs.type.element, self.iterator_types
        self.require(not getattr(element, "signedness", ""), "needs signless integers")
        self.require(len(self.indexing_maps) == 3, "needs an indexing map for each operand")
        sizes = []
        for value, indexing in zip(self.operands, self.indexing_maps, strict=True):
            shape = [axis.size for axis in axes(value.type)]
            self.require(
                (indexing.dims, len(indexing.results)) == (len(loops), len(shape))
                and indexing.is_projection,
                "expects each map to pick one loop for each dimension of its operand",
            )
            sizes.append(dict(zip(indexing.positions, shape, strict=True)))
        left, right, kept = sizes
        shared, extents = left.keys() & right.keys(), right | left
        summed = {loop for loop in shared if loop is not None and loops[loop] == "reduction"}
        self.require(summed, "needs a reduction loop that both factors use")
        self.require(len(extents) == len(loops), "expects every loop to index a factor")
        agree = all(extents[loop] == size for loop, size in (right | kept).items())
        self.require(agree and all(left[d] == right[d] for d in shared), "has sizes that differ")
        is_scalar = not isinstance(self.acc.type, VectorType)
        self.require(is_scalar == (extents.keys() == summed), "must return what it does not reduce")
        _check_kind(self, self.kind, self.acc.type if is_scalar else element_of(self.acc.type))

    @classmethod
    def parse_traits(cls, parser: Parser, state: OpState) -> None:
        parse_traits(parser, state)

    @cacheable
    def print_traits(self, printer: Printer) -> str:
        return print_traits(printer, self, _TRAIT_KEYS, self.iterator_types)

    @classmethod
    def parse_spare_types(cls, parser: Parser, state: OpState) -> None:
        """MLIR reads any types after those of the factors, and ignores them."""
        if parser.accept(","):
            parser.types()

    @cacheable
    def print_spare_types(self, printer: Printer) -> str:
        return ""

    def mask_type(self) -> VectorType:
        loops: dict[int | None, Axis] = {}
        for factor, indexing in zip((self.lhs, self.rhs), self.indexing_maps, strict=False):
            loops |= zip(indexing.positions, axes(factor.type), strict=True)
        return vector_of([loops[loop] for loop in range(len(loops))], I1)


def _outer(lhs: VectorType, rhs: Type) -> VectorType:
    return vector_of(axes(lhs)[:1] + axes(rhs)[:1], lhs.element)


class OuterProductOp(
    Maskable,
    name="vector.outerproduct",
    effects=Effect.NONE,
    format="$lhs `,` $rhs (`,` $acc^)? attr-dict `:` custom<types>($lhs, $rhs, $result)",
):
    """Each lane of one vector times each of another, or a scalar, combined with an accumulator."""

    lhs: Operand[VectorType]
    rhs: Operand[Type]
    result: Result[VectorType]
    acc: OptionalOperand[VectorType] = operand(like="result", default=None)
    kind: Attr[str] = attr(default="add", codec=COMBINING_KINDS)

    def verify_signature(self) -> None:
        lhs, rhs = self.lhs.type, self.rhs.type
        is_row = len(axes(rhs)) == 1
        self.require(lhs.rank == 1 and (is_row or rhs is lhs.element), "needs vectors of rank 1")
        is_lopsided = is_row and lhs.scalable and not axes(rhs)[0].scalable
        self.require(not is_lopsided, "needs a scalable `rhs` if `lhs` is scalable")
        check_same_element(self, lhs, rhs)
        check_type(self, "the result", self.result.type, _outer(lhs, rhs))
        _check_kind(self, self.kind, lhs.element)

    @classmethod
    def parse_types(cls, parser: Parser, state: OpState) -> None:
        lhs = parser.type_of(VectorType)
        parser.expect(",")
        rhs = parser.type()
        state.types |= {"lhs": [lhs], "rhs": [rhs], "result": [_outer(lhs, rhs)]}

    @cacheable
    def print_types(self, printer: Printer) -> str:
        return f" {printer.types_of(self.operands[:2])}"

    def mask_type(self) -> VectorType:
        return self.result.type.replace(element=I1)


class ReductionOp(
    Maskable,
    name="vector.reduction",
    effects=Effect.NONE,
    format=f"$kind `,` $vector (`,` $acc^)? {FASTMATH_FORMAT} attr-dict"
    " `:` type($vector) `into` type($result)",
):
    """Combines all lanes into one value."""

    kind: Attr[str] = attr(codec=COMBINING_KINDS)
    vector: Operand[VectorType]
    result: Result[Type] = same_type_as("vector", element_of)
    acc: OptionalOperand[Type] = operand(like="result", default=None)
    fastmath: Attr[str] = attr(default="none", codec=FASTMATH)

    def verify_signature(self) -> None:
        self.require(self.vector.type.rank <= 1, "needs a vector of rank 0 or 1")
        _check_kind(self, self.kind, self.result.type)


class MultiDimReductionOp(
    Maskable,
    name="vector.multi_reduction",
    effects=Effect.NONE,
    format="$kind `,` $source `,` $acc attr-dict $reduction_dims"
    " `:` type($source) `to` type($result)",
):
    """Combines the lanes along some dimensions into an accumulator."""

    kind: Attr[str] = attr(codec=COMBINING_KINDS)
    source: Operand[VectorType] = operand(where=NOT_RANK_0)
    acc: Operand[Type]
    reduction_dims: Attr[tuple[int, ...]]
    result: Result[Type] = same_type_as("acc")

    def verify_signature(self) -> None:
        source = self.source.type
        kept = [axis for d, axis in enumerate(axes(source)) if d not in self.reduction_dims]
        check_type(self, "the result", self.result.type, vector_or_scalar(kept, source.element))


class ScanOp(
    Op,
    name="vector.scan",
    effects=Effect.NONE,
    format="$kind `,` $source `,` $initial_value attr-dict"
    " `:` type($source) `,` type($initial_value)",
):
    """The running combination along one dimension, and its last value."""

    kind: Attr[str] = attr(codec=COMBINING_KINDS)
    source: Operand[VectorType]
    initial_value: Operand[VectorType]
    reduction_dim: Attr[int]
    inclusive: Attr[bool]
    result: Result[VectorType] = same_type_as("source")
    accumulated: Result[VectorType] = same_type_as("initial_value")

    def verify_signature(self) -> None:
        shape, d = self.source.type.shape, self.reduction_dim
        self.require(0 <= d < len(shape), "needs a dimension that the source has")
        is_rest = self.initial_value.type.shape == shape[:d] + shape[d + 1 :]
        self.require(is_rest, "expects an initial value with the source's other dimensions")
        _check_kind(self, self.kind, self.source.type.element)
