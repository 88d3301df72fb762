"""The ops that stand between tensors and buffers."""

from collections.abc import Sequence

from conversion import (
    I1,
    AnyMemRef,
    AnyTensor,
    Attr,
    Attribute,
    BufferLike,
    BufferSource,
    CopyLike,
    Dialect,
    Effect,
    IndexType,
    IntegerType,
    MemoryResource,
    Op,
    Operand,
    Operands,
    OpState,
    OptionalOperand,
    OptionalResult,
    Parser,
    Printer,
    Result,
    Results,
    ShapedType,
    TensorLike,
    TensorType,
    Type,
    attr,
    check_types,
    element_of,
    flag,
    operand,
    ops_in,
    result,
)
from conversion.support import deferred
from dialects.bufferization.attributes import verify_attribute
from dialects.common.checks import check_dynamic, check_same_element, check_same_shape


def _check_counterparts(op: Op, tensor: Type, buffer: Type) -> None:
    if isinstance(tensor, AnyTensor) and isinstance(buffer, AnyMemRef):
        has_same_shape = getattr(tensor, "shape", None) == getattr(buffer, "shape", None)
        if not has_same_shape or element_of(tensor) is not element_of(buffer):
            raise op.error(f"needs the same shape and element type in {tensor} and {buffer}")


class ToTensorOp(
    Op,
    name="bufferization.to_tensor",
    effects=Effect.READ,
    format="$buffer (`restrict` $restrict^)? (`writable` $writable^)? attr-dict"
    " `:` type($buffer) `to` type($result)",
):
    """What a buffer holds now, as a tensor. Once called `tensor_load`.

    If nothing has written the buffer yet, each use of the tensor sees what it holds then.
    `restrict` promises that no other tensor comes from that memory, and `writable` that it may
    be overwritten.
    """

    buffer: Operand[BufferLike] = operand(effects=Effect.READ | Effect.CAPTURE)
    result: Result[TensorLike[Type]]
    restrict: Attr[bool] = flag(default=False)
    writable: Attr[bool] = flag(default=False)

    def operand_effects(self) -> Sequence[Effect] | None:
        return (Effect.CAPTURE,) if self.writable else super().operand_effects()

    def verify_signature(self) -> None:
        _check_counterparts(self, self.result.type, self.buffer.type)


class ToBufferOp(
    BufferSource,
    name="bufferization.to_buffer",
    effects=Effect.ALLOCATE,
    format="$tensor (`read_only` $read_only^)? attr-dict `:` type($tensor) `to` type($result)",
):
    """A copy of a tensor, in a buffer that nobody frees. Once called `tensor_to_memref`.

    `read_only` promises that the buffer is never written.
    """

    resource = MemoryResource.UNOWNED

    tensor: Operand[TensorLike[Type]]
    result: Result[BufferLike]
    read_only: Attr[bool] = flag(default=False)

    def verify_signature(self) -> None:
        _check_counterparts(self, self.tensor.type, self.result.type)


class AllocTensorOp(
    Op,
    name="bufferization.alloc_tensor",
    effects=Effect.ALLOCATE,
    format="`(` $dynamic_sizes `)` (`copy` `(` $copy^ `)`)? (`size_hint` `` `=` `` $size_hint^)?"
    " attr-dict `:` type($result)",
):
    """A tensor in a buffer of its own: undefined, or a copy of another."""

    result: Result[TensorType]
    dynamic_sizes: Operands[IndexType] = operand(default=())
    copy: OptionalOperand[TensorType] = operand(like="result", default=None)
    size_hint: OptionalOperand[IndexType] = operand(default=None)
    memory_space: Attr[Attribute | None] = attr(default=None)

    def verify_signature(self) -> None:
        open_sizes = () if self.copy else self.result.type.shape
        check_dynamic(self, "sizes", open_sizes, self.dynamic_sizes)


class DeallocTensorOp(
    Op,
    name="bufferization.dealloc_tensor",
    effects=Effect.FREE,
    format="$tensor attr-dict `:` type($tensor)",
):
    """Frees a tensor's buffer."""

    tensor: Operand[AnyTensor]


class MaterializeInDestinationOp(
    Op,
    name="bufferization.materialize_in_destination",
    effects=Effect.WRITE,
    format="$source `in` (`restrict` $restrict^)? (`writable` $writable^)? $dest attr-dict"
    " `:` functional-type(operands, results)",
):
    """Puts a tensor's elements in a buffer, or in the buffer of another tensor."""

    source: Operand[AnyTensor]
    dest: Operand[AnyTensor | AnyMemRef] = operand(effects=Effect.WRITE)
    result: OptionalResult[AnyTensor] = result(default=None)
    restrict: Attr[bool] = flag(default=False)
    writable: Attr[bool] = flag(default=False)

    def verify_signature(self) -> None:
        check_same_element(self, self.source.type, self.dest.type)
        check_same_shape(self, self.source.type, self.dest.type)
        is_ranked = {isinstance(value.type, ShapedType) for value in self.operands}
        self.require(len(is_ranked) == 1, "needs both operands ranked, or neither")
        is_buffer = isinstance(self.dest.type, BufferLike)
        check_types(self, "returns", self.results, [] if is_buffer else [self.dest.type], "writes")
        self.require(self.writable == is_buffer, "says `writable` of a buffer, and only of one")
        self.require(is_buffer or not self.restrict, "says `restrict` only of a buffer")


class CloneOp(
    CopyLike,
    name="bufferization.clone",
    effects=Effect.ALLOCATE,
    format="$input attr-dict `:` type($input) `to` type($result)",
):
    """A new buffer on the heap, with the same elements."""

    input: Operand[AnyMemRef] = operand(effects=Effect.READ)
    result: Result[AnyMemRef]


class DeallocOp(
    Op,
    name="bufferization.dealloc",
    format="(` ` `(` $memrefs^ `:` type($memrefs) `)` `if` ` ` `(` $conditions `)`)?"
    " (`retain` ` ` `(` $retained^ `:` type($retained) `)`)? custom<flags>($owned) attr-dict",
):
    """Frees each buffer whose condition holds, unless it is retained; says which those now own."""

    memrefs: Operands[AnyMemRef] = operand(effects=Effect.FREE)
    conditions: Operands[IntegerType] = operand(where=I1)
    retained: Operands[AnyMemRef]
    owned: Results[IntegerType] = result(where=I1)

    @classmethod
    def parse_flags(cls, parser: Parser, state: OpState) -> None:
        state.types["owned"] = [I1] * len(state.operands.get("retained", ()))

    def print_flags(self, printer: Printer) -> str:
        return ""

    def verify_signature(self) -> None:
        self.require(len(self.memrefs) == len(self.conditions), "needs a condition per buffer")
        self.require(len(self.retained) == len(self.results), "needs a result per retained buffer")


class WaitForBufferizationOp(
    Op, name="bufferization.wait_for_bufferization", format="$tensor attr-dict `:` type($tensor)"
):
    """Keeps the ops that compute a tensor alive until they are bufferized, and then goes."""

    tensor: Operand[AnyTensor]


BUFFERIZATION = Dialect(
    "bufferization",
    ops=ops_in(globals(), "bufferization"),
    canonicalize=deferred("dialects.bufferization.canonicalize:populate"),
    interpret="dialects.bufferization.interpret",
    bufferize="bufferization-bufferize",
    verify_attribute=verify_attribute,
)
