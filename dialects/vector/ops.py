"""Moving vectors to and from tensors and buffers. The dialect's other ops load on demand."""

from conversion import (
    I1,
    AffineConstant,
    AffineMap,
    Attr,
    BufferLike,
    ChoiceLike,
    ComplexType,
    Dialect,
    DialectEnumCodec,
    Effect,
    FloatType,
    IndexType,
    IntegerType,
    MemRefType,
    Op,
    OpaqueType,
    Operand,
    Operands,
    OpState,
    OptionalOperand,
    OptionalResult,
    OwnedRegion,
    Parser,
    Printer,
    Result,
    Results,
    ReturnLike,
    SealedRegion,
    ShapedType,
    SingleBlock,
    TensorLike,
    TensorType,
    Terminator,
    Type,
    VectorType,
    attr,
    cacheable,
    check_types,
    operand,
    ops_in,
    product_of_sizes,
    result,
    width_of,
)
from dialects.common.checks import (
    check_alignment,
    check_body,
    check_indices,
    check_same_element,
    check_type,
    check_yield,
)
from dialects.common.later_rules import LaterRule
from dialects.vector.shapes import NOT_RANK_0, axes, vector_of

Storage = TensorType | MemRefType


def _transfer_rank(base: ShapedType, vector: VectorType) -> int:
    """How many dimensions of the vector are not those of the base's own elements."""
    return vector.rank - (base.element.rank if isinstance(base.element, VectorType) else 0)


def _minor_identity(base: ShapedType, vector: VectorType) -> AffineMap:
    """The map of a transfer along the last dimensions."""
    rank = _transfer_rank(base, vector)
    if base.rank == 0 and vector.shape == (1,) and rank:
        return AffineMap(0, 0, (AffineConstant(0),))
    return AffineMap.projection(base.rank, range(max(base.rank - rank, 0), base.rank))


def _mask_type(vector: VectorType, order: AffineMap) -> VectorType:
    """The mask of a transfer, whose dimensions are in the order of the memory's."""
    positions = enumerate(order.positions[: vector.rank])
    lanes = [lane for _, lane in sorted((d, lane) for lane, d in positions if d is not None)]
    scalable = tuple(i for i, lane in enumerate(lanes) if lane in vector.scalable)
    return VectorType(tuple(vector.shape[lane] for lane in lanes) or (1,), I1, scalable)


def _row_bits(type_: Type) -> int:
    """The width of a scalar, or of a vector's last dimension; 0 where it is not known."""
    lanes = type_.shape[-1:] if isinstance(type_, VectorType) else ()
    element = type_.element if isinstance(type_, VectorType) else type_
    if isinstance(element, ComplexType):
        return 2 * width_of(element.element)
    width = width_of(element) if isinstance(element, IntegerType | IndexType | FloatType) else 0
    return width * (product_of_sizes(lanes) or 0)


def _check_written(op: Op, base: Storage) -> None:
    check_types(op, "returns", op.results, [base] if isinstance(base, TensorType) else [], "writes")


def _check_lanes(op: "GatherOp | ScatterOp", data: VectorType) -> None:
    check_alignment(op, op.alignment)
    check_indices(op, op.base.type, op.offsets)
    check_same_element(op, op.base.type, data)
    check_type(op, "the mask", op.mask.type, data.replace(element=I1))
    positions = op.indices.type
    fits = positions.shape == data.shape and isinstance(positions.element, IntegerType | IndexType)
    op.require(fits, "needs an integer position for each lane")


class Maskable(Op):
    """An op that can stand in a `mask`."""

    def mask_type(self) -> VectorType:
        """The mask with a lane for each that the op works on. By default, the first operand's."""
        return vector_of(axes(self.operands[0].type), I1)


class TransferOp(Maskable):
    """Moves a vector between a tensor or buffer and registers. Out of bounds, lanes are skipped."""

    permutation_map: Attr[AffineMap] = attr(kw_only=True)
    in_bounds: Attr[tuple[bool, ...]] = attr(kw_only=True)

    def mask_type(self) -> VectorType:
        assert isinstance(self, TransferReadOp | TransferWriteOp)
        return _mask_type(self.vector.type, self.permutation_map)

    @classmethod
    def parse_tail(cls, parser: Parser, state: OpState) -> None:
        parser.attribute_dict(state)
        parser.expect(":")
        start, types = parser.position, parser.types()
        in_order = types if cls is TransferReadOp else types[::-1]
        base, vector = in_order if len(types) == 2 else (None, None)
        if not isinstance(base, Storage) or not isinstance(vector, VectorType):
            raise parser.error("expected a ranked tensor or memref type, and a vector type", start)
        order = state.attributes.setdefault("permutation_map", _minor_identity(base, vector))
        if not isinstance(order, AffineMap):
            raise parser.error("expected an affine map as the permutation_map", start)
        if "in_bounds" not in state.attributes:
            state.set_attribute("in_bounds", [False] * len(order.results))
        mask = _mask_type(vector, order)
        state.types |= {"base": [base], "vector": [vector], "padding": [base.element]}
        # The verifier judges the mask, whose type was another in older releases.
        state.types["mask"] = [parser.known_type(n) or mask for n in state.operands.get("mask", ())]
        state.types["result"] = [base] if isinstance(base, TensorType) else []

    @cacheable
    def print_tail(self, printer: Printer) -> str:
        assert isinstance(self, TransferReadOp | TransferWriteOp)
        base, vector = self.base.type, self.vector.type
        elided = [] if any(self.in_bounds) else ["in_bounds"]
        may_be_left_out = base.rank >= _transfer_rank(base, vector)
        if may_be_left_out and self.permutation_map is _minor_identity(base, vector):
            elided.append("permutation_map")
        types = [base, vector] if isinstance(self, TransferReadOp) else [vector, base]
        return f"{printer.attribute_dict(self, elided)} : {printer.types(types)}"

    def verify_signature(self) -> None:
        assert isinstance(self, TransferReadOp | TransferWriteOp)
        base, vector, order = self.base.type, self.vector.type, self.permutation_map
        check_indices(self, base, self.indices)
        rank = _transfer_rank(base, vector)
        fits = (order.dims, order.symbols, len(order.results)) == (base.rank, 0, rank)
        self.require(fits, "needs a permutation_map from the base's dimensions to the vector's")
        self.require(len(self.in_bounds) == rank, "needs an entry of in_bounds for each dimension")
        is_read = isinstance(self, TransferReadOp)
        picked = [each for each in order.results if not (is_read and each is AffineConstant(0))]
        is_projection = AffineMap(base.rank, 0, tuple(picked)).is_projection
        self.require(
            is_projection, "needs a permutation_map that picks each dimension at most once"
        )
        row, unit = _row_bits(vector), _row_bits(base.element)
        self.require(not unit or row % unit == 0, "needs rows of a whole number of elements")
        if self.mask is not None:
            self.require(not isinstance(base.element, VectorType), "cannot mask whole vectors")
            check_type(self, "the mask", self.mask.type, self.mask_type())


class TransferReadOp(
    TransferOp,
    name="vector.transfer_read",
    format="$base `[` $indices `]` `,` $padding (`,` $mask^)?"
    " custom<tail>($base, $padding, $mask, $vector)",
):
    """Reads a vector; skipped lanes get the padding."""

    base: Operand[Storage] = operand(effects=Effect.READ)
    indices: Operands[IndexType]
    padding: Operand[Type]
    vector: Result[VectorType]
    mask: OptionalOperand[VectorType] = operand(default=None)

    def verify_signature(self) -> None:
        super().verify_signature()
        check_type(self, "the padding", self.padding.type, self.base.type.element)


class TransferWriteOp(
    TransferOp,
    name="vector.transfer_write",
    format="$vector `,` $base `[` $indices `]` (`,` $mask^)?"
    " custom<tail>($vector, $base, $mask, $result)",
):
    """Writes a vector."""

    vector: Operand[VectorType]
    base: Operand[Storage] = operand(effects=Effect.WRITE)
    indices: Operands[IndexType]
    mask: OptionalOperand[VectorType] = operand(default=None)
    result: OptionalResult[TensorType] = result(default=None)

    def verify_signature(self) -> None:
        super().verify_signature()
        _check_written(self, self.base.type)


class GatherOp(
    Maskable,
    name="vector.gather",
    format="$base `[` $offsets `]` `[` $indices `]` `,` $mask `,` $pass_thru attr-dict `:`"
    " type($base) `,` type($indices) `,` type($mask) `,` type($pass_thru) `into` type($result)",
):
    """Reads each lane that the mask selects from its own position."""

    base: Operand[Storage] = operand(effects=Effect.READ)
    offsets: Operands[IndexType]
    indices: Operand[VectorType]
    mask: Operand[VectorType]
    pass_thru: Operand[VectorType]
    result: Result[VectorType]
    alignment: Attr[int | None] = attr(default=None)

    def verify_signature(self) -> None:
        _check_lanes(self, self.result.type)
        check_type(self, "pass_thru", self.pass_thru.type, self.result.type)

    def mask_type(self) -> VectorType:
        return self.mask.type


class ScatterOp(
    Op,
    name="vector.scatter",
    format="$base `[` $offsets `]` `[` $indices `]` `,` $mask `,` $vector attr-dict `:`"
    " type($base) `,` type($indices) `,` type($mask) `,` type($vector) (`->` type($result)^)?",
):
    """Writes each lane that the mask selects to its own position."""

    base: Operand[Storage] = operand(effects=Effect.WRITE)
    offsets: Operands[IndexType]
    indices: Operand[VectorType]
    mask: Operand[VectorType]
    vector: Operand[VectorType]
    result: OptionalResult[TensorType] = result(default=None)
    alignment: Attr[int | None] = attr(default=None)

    def verify_signature(self) -> None:
        _check_lanes(self, self.vector.type)
        _check_written(self, self.base.type)


class YieldOp(
    ReturnLike,
    name="vector.yield",
    effects=Effect.NONE,
    format="attr-dict ($values^ `:` type($values))?",
):
    """Ends a `mask` region with its results."""

    values: Operands[Type]

    def verify(self) -> None:
        check_yield(self, MaskOp.name)


class MaskOp(
    ChoiceLike,
    SealedRegion,
    SingleBlock,
    name="vector.mask",
    effects=Effect.NONE,
    format="$mask (`,` $passthru^)? custom<masked>($body, $mask, $passthru, $outputs)",
):
    """Runs one op on the lanes that the mask selects."""

    terminator = YieldOp
    has_recursive_effects = True

    mask: Operand[VectorType] = operand(where=NOT_RANK_0)
    outputs: Results[Type]
    body: OwnedRegion
    passthru: OptionalOperand[Type] = operand(default=None)

    @classmethod
    def parse_masked(cls, parser: Parser, state: OpState) -> None:
        body = parser.region(state)
        if not isinstance(last := body.entry.last, Terminator):
            body.entry.insert(end := YieldOp(last.results if last else ()))
            end.origin = parser.origin(state.start)
        parser.attribute_dict(state)
        parser.expect(":")
        state.regions["body"] = [body]
        state.types |= {"mask": [parser.type()], "outputs": parser.arrow_types()}
        state.types["passthru"] = state.types["outputs"][: len(state.operands.get("passthru", ()))]

    def print_masked(self, printer: Printer) -> str:
        text = f" {printer.region(self.body)}{printer.attribute_dict(self)}"
        return f"{text} : {printer.type(self.mask.type)}{printer.arrow_types(self.results)}"

    def verify(self) -> None:
        check_body(self, self.body, ())
        self.require(self.mask.type.element is I1, "needs a mask of i1")
        *masked, end = self.body.entry
        self.require(len(masked) <= 1, "masks at most one op")
        for op in masked:
            if not isinstance(op, Maskable):
                raise self.error(f"cannot mask '{op.name}'")
            check_type(self, "the mask", self.mask.type, op.mask_type())
            self.require(op.results == end.operands, "must yield its op's results")
            if self.passthru is not None:
                is_read = isinstance(op, TransferReadOp | GatherOp)
                self.require(is_read, f"takes no passthru for '{op.name}'")
                check_type(self, "the passthru", self.passthru.type, op.results[0].type)


class PrintOp(
    Op,
    name="vector.print",
    effects=Effect.WRITE,
    format="($source^ `:` type($source))? (`str` $text^)? (`punctuation` $punctuation^)? attr-dict",
):
    """Prints a value or a string."""

    source: OptionalOperand[Type]
    text: Attr[str | None] = attr(default=None, key="stringLiteral")
    punctuation: Attr[str] = attr(
        default="newline",
        codec=DialectEnumCodec("vector.punctuation", "no_punctuation newline comma open close"),
    )

    def verify_signature(self) -> None:
        is_stored = self.source and isinstance(self.source.type, TensorLike | BufferLike)
        self.require(not is_stored, "cannot print a tensor or a buffer")
        is_alone = not self.operands and self.punctuation == "newline"
        self.require(self.text is None or is_alone, "prints a string with nothing else")
        PRINTABLE.check(self)

    def has_custom_form(self) -> bool:
        """A bare `vector.print` would take the next op's result for its operand."""
        return bool(self.operands) or self.text is not None or self.punctuation != "newline"


def _is_unprintable(op: PrintOp) -> bool:
    numbers = IntegerType, IndexType, FloatType, VectorType, OpaqueType
    return any(not (isinstance(v.type, numbers) or v.type.mnemonic) for v in op.operands)


PRINTABLE = LaterRule(19, "prints only integers, floats and vectors", _is_unprintable)

VECTOR = Dialect(
    "vector",
    ops=ops_in(globals(), "vector"),
    on_demand=[f"dialects.vector.{name}" for name in ("lanes", "arithmetic", "memory")],
    interpret="dialects.vector.interpret",
    bufferize="vector-bufferize",
)
