"""The ops with which the host manages a device and its memory."""

from conversion import (
    I32,
    Attr,
    BufferSource,
    Effect,
    IndexType,
    IntegerType,
    MemoryResource,
    MemRefType,
    Op,
    Operand,
    Operands,
    OptionalResult,
    Result,
    Type,
    UnrankedMemRefType,
    element_of,
    flag,
    operand,
    result,
)
from dialects.common.checks import check_same_element, check_same_shape, check_type
from dialects.gpu.attributes import TokenType
from dialects.gpu.tokens import ORDERING, DependentOp, StreamOp
from dialects.memref.rules import check_allocation


class WaitOp(StreamOp, name="gpu.wait", effects=Effect.WRITE, format=f"{ORDERING} attr-dict"):
    """Blocks until its dependencies are done, or gives one token for them all."""


class AllocOp(
    DependentOp,
    BufferSource,
    name="gpu.alloc",
    effects=Effect.ALLOCATE,
    format=f"{ORDERING} (`host_shared` $host_shared^)? ` ` `(` $dynamic_sizes `)`"
    " (`` `[` $symbols^ `]`)? attr-dict `:` type($memref)",
):
    """A new buffer on the device, which `gpu.dealloc` frees."""

    result_name = "memref"
    resource = MemoryResource.FOREIGN
    is_uninitialized = True

    memref: Result[MemRefType]
    dynamic_sizes: Operands[IndexType] = operand(default=())
    symbols: Operands[IndexType] = operand(default=())
    host_shared: Attr[bool] = flag(default=False, key="hostShared")
    token: OptionalResult[TokenType] = result(default=None, kw_only=True)

    def verify_signature(self) -> None:
        check_allocation(self, self.memref.type, self.dynamic_sizes, self.symbols)


class DeallocOp(
    StreamOp, name="gpu.dealloc", format=f"{ORDERING} $memref attr-dict `:` type($memref)"
):
    """Frees a buffer of `gpu.alloc`."""

    memref: Operand[MemRefType] = operand(effects=Effect.FREE)


class MemcpyOp(
    StreamOp,
    name="gpu.memcpy",
    format=f"{ORDERING} $target `,` $source `:` type($target) `,` type($source) attr-dict",
):
    """Copies all elements between any two memories. The target comes first."""

    target: Operand[MemRefType] = operand(effects=Effect.WRITE | Effect.CAPTURE)
    source: Operand[MemRefType] = operand(effects=Effect.READ | Effect.CAPTURE)

    def verify_signature(self) -> None:
        check_same_element(self, self.source.type, self.target.type)
        check_same_shape(self, self.source.type, self.target.type)


class MemsetOp(
    StreamOp,
    name="gpu.memset",
    format=f"{ORDERING} $target `,` $value `:` type($target) `,` type($value) attr-dict",
):
    """Writes one value to all elements."""

    target: Operand[MemRefType] = operand(effects=Effect.WRITE | Effect.CAPTURE)
    value: Operand[Type]

    def verify_signature(self) -> None:
        check_type(self, "the value", element_of(self.value.type), element_of(self.target.type))


class HostMappingOp(Op, effects=Effect.WRITE, format="$memref attr-dict `:` type($memref)"):
    """Changes whether the device can reach a buffer of the host."""

    # The driver keeps the address, so the buffer must keep its own allocation.
    memref: Operand[UnrankedMemRefType] = operand(effects=Effect.READ | Effect.CAPTURE)


# fmt: off
class HostRegisterOp(HostMappingOp, name="gpu.host_register"): "Lets the device reach it."
class HostUnregisterOp(HostMappingOp, name="gpu.host_unregister"): "Undoes `gpu.host_register`."
# fmt: on


class SetDefaultDeviceOp(
    Op, name="gpu.set_default_device", effects=Effect.WRITE, format="attr-dict $device"
):
    """Chooses the device for the ops that follow."""

    device: Operand[IntegerType] = operand(where=I32)
