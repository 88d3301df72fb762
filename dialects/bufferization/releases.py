"""How older releases wrote the bufferization dialect."""

from conversion import (
    AnyMemRef,
    AnyTensor,
    ArrayAttr,
    Attribute,
    BufferLike,
    DictAttr,
    IndexType,
    Op,
    Operand,
    Operands,
    OptionalOperand,
    Result,
    StridedLayout,
    TensorLike,
    TensorType,
    Type,
    operand,
    result,
    same_type_as,
)
from conversion.releases import Editor, OlderForm, Spellings, Use
from dialects.bufferization.attributes import ESCAPE, NO_ESCAPE
from dialects.bufferization.ops import (
    AllocTensorOp,
    DeallocTensorOp,
    MaterializeInDestinationOp,
    ToBufferOp,
    ToTensorOp,
    WaitForBufferizationOp,
)
from dialects.common.releases import read_as_older
from dialects.func.ops import FuncOp
from dialects.tensor.ops import EmptyOp

SPELLINGS = Spellings()

_BUFFER_LAYOUT = "bufferization.buffer_layout"

SPELLINGS.introduce(14, "bufferization", "wait_for_bufferization")
SPELLINGS.introduce(15, "bufferization", "alloc_tensor dealloc_tensor")
SPELLINGS.introduce(17, "bufferization", "dealloc")


SPELLINGS.retire(15, "bufferization", "wait_for_bufferization")
SPELLINGS.rename("bufferization.clone", "memref.clone", 13, since=13)
SPELLINGS.rename("bufferization.to_buffer", "bufferization.to_memref", 20, since=20)

SPELLINGS.add_attribute(16, "size_hint", "bufferization.alloc_tensor")
SPELLINGS.add_attribute(17, "restrict", "bufferization.to_tensor")
SPELLINGS.add_attribute(17, "writable", "bufferization.to_tensor")
SPELLINGS.add_attribute(17, "read_only", "bufferization.to_buffer")


def _tensor_of(buffer: BufferLike) -> Type:
    return buffer.tensor_type()


@SPELLINGS.form("bufferization.to_tensor", 19, 14)
class OneTypeToTensorOp(
    ToTensorOp,
    OlderForm,
    name="bufferization.to_tensor",
    format="$buffer (`restrict` $restrict^)? (`writable` $writable^)? attr-dict `:` type($buffer)",
):
    """The tensor's type went without saying."""

    result: Result[TensorLike[Type]] = result(like="buffer", derive=_tensor_of)


@SPELLINGS.form("bufferization.to_buffer", 19, 14)
class ToMemrefOp(
    ToBufferOp,
    OlderForm,
    name="bufferization.to_memref",
    format="$tensor (`read_only` $read_only^)? attr-dict `:` type($result)",
):
    """The tensor's type went without saying."""

    tensor: Operand[TensorLike[Type]] = operand(like="result", derive=_tensor_of)


@SPELLINGS.form("bufferization.materialize_in_destination", 17, 13)
class TensorStoreOp(
    OlderForm,
    name="memref.tensor_store",
    format="$source `,` $dest attr-dict `:` type($dest)",
):
    """Copied a tensor to a buffer."""

    source: Operand[AnyTensor] = operand(like="dest", derive=_tensor_of)
    dest: Operand[AnyMemRef]

    def upgrade(self, editor: Editor, today: type[Op]) -> None:
        editor.replace(self, MaterializeInDestinationOp(self.source, self.dest, writable=True))

    @classmethod
    def downgrade(cls, op: MaterializeInDestinationOp, editor: Editor) -> Op | None:
        if op.results:
            return None
        editor.set_attributes(op, {"restrict": None, "writable": None})
        return op


@SPELLINGS.form("bufferization.materialize_in_destination", 17, 17)
class CopyTensorOp(
    OlderForm,
    name="bufferization.copy_tensor",
    format="$source `,` $dest attr-dict `:` type($source)",
):
    """Copied a tensor to another."""

    source: Operand[AnyTensor]
    dest: Operand[AnyTensor] = operand(like="source")
    result: Result[AnyTensor] = same_type_as("source")


# fmt: off
@SPELLINGS.form("bufferization.to_tensor", 13, 13)
class MemRefTensorLoadOp(OneTypeToTensorOp, name="memref.tensor_load"): pass
@SPELLINGS.form("bufferization.to_tensor", 12)
class TensorLoadOp(OneTypeToTensorOp, name="std.tensor_load"): pass
@SPELLINGS.form("bufferization.to_buffer", 13, 13)
class BufferCastOp(ToMemrefOp, name="memref.buffer_cast"): pass
@SPELLINGS.form("bufferization.to_buffer", 12)
class TensorToMemrefOp(ToMemrefOp, name="std.tensor_to_memref"): pass
@SPELLINGS.form("bufferization.materialize_in_destination", 12)
class StdTensorStoreOp(TensorStoreOp, name="std.tensor_store"): pass
# fmt: on


@SPELLINGS.form("bufferization.alloc_tensor", 15, 15, use=Use.LOOKALIKE)
class UnhintedAllocTensorOp(
    OlderForm,
    name="bufferization.alloc_tensor",
    format="`(` $dynamic_sizes `)` (`copy` `(` $copy^ `)`)? attr-dict `:` type($result)",
):
    """It had no operand for the size of a sparse tensor."""

    result: Result[TensorType]
    dynamic_sizes: Operands[IndexType]
    copy: OptionalOperand[TensorType] = operand(like="result")

    def upgrade(self, editor: Editor, today: type[Op]) -> None:
        editor.replace(self, AllocTensorOp(self.result.type, self.dynamic_sizes, self.copy))

    @classmethod
    def downgrade(cls, op: AllocTensorOp, editor: Editor) -> Op | None:
        return None if op.memory_space else cls(op.result.type, op.dynamic_sizes, op.copy)


@SPELLINGS.fallback(AllocTensorOp)
def _plain_tensor(op: AllocTensorOp, editor: Editor) -> None:
    if op.memory_space is None:
        editor.replace(op, [op.copy] if op.copy else EmptyOp(op.result.type, op.dynamic_sizes))


def _leave_out(op: Op, editor: Editor) -> None:
    editor.replace(op, ())


for hint in WaitForBufferizationOp, DeallocTensorOp:
    SPELLINGS.fallback(hint)(_leave_out)


@SPELLINGS.writing(FuncOp, 20)
def _state_layouts_as_maps(op: FuncOp, editor: Editor) -> None:
    """An argument's `buffer_layout` had to be an affine map."""

    def respelled(attributes: Attribute) -> Attribute:
        layout = attributes.get(_BUFFER_LAYOUT) if isinstance(attributes, DictAttr) else None
        if isinstance(attributes, DictAttr) and isinstance(layout, StridedLayout):
            return attributes.updated({_BUFFER_LAYOUT: layout.to_map()})
        return attributes

    if isinstance(arguments := op.attributes.get("arg_attrs"), ArrayAttr):
        editor.set_attributes(
            op, {"arg_attrs": ArrayAttr(tuple(map(respelled, arguments.elements)))}
        )


read_as_older(SPELLINGS, AllocTensorOp, NO_ESCAPE)


@SPELLINGS.writing(AllocTensorOp, since=NO_ESCAPE.since)
def _drop_escape(op: AllocTensorOp, editor: Editor) -> None:
    """It told the bufferizer whether to free the buffer, which deallocation now finds out."""
    editor.set_attributes(op, {ESCAPE: None})
