"""LLVM IR's text for each op in a function, but for the name of its result."""

from collections.abc import Callable, Sequence
from typing import Any, Protocol

from conversion import (
    I32,
    DictAttr,
    IntegerAttr,
    IRError,
    Op,
    Type,
    Value,
    first_parameter_classes,
    quote,
)
from dialects.llvm import control, instructions as ops, intrinsics, memory
from dialects.llvm.attributes import NoWrap, Overflow
from dialects.llvm.export.spelling import Spelling, symbol, words
from dialects.llvm.types import VOID

_FLAG_WORDS = {"isExact": "exact", "isDisjoint": "disjoint", "nonNeg": "nneg"}


class Context(Protocol):
    """What an instruction needs to know of the function around it."""

    spelling: Spelling

    def name(self, value: Value) -> str:
        """A value's name, or the constant that it is."""

    def typed(self, *values: Value) -> str:
        """Each value with its type, and commas between them."""

    def label(self, branch: Op, successor: int) -> str:
        """Where a branch goes."""

    def declare(self, name: str, result: Type, inputs: Sequence[Type]) -> None:
        """Notes that an intrinsic is called."""


def _flags(op: Op) -> str:
    """The promises that follow the opcode, such as `nsw` and `nnan`."""
    if not op.attributes:
        return ""
    overflow, fastmath = getattr(op, "overflow", Overflow.NONE), getattr(op, "fastmath", "none")
    return words(
        Overflow.NUW in overflow and "nuw",
        Overflow.NSW in overflow and "nsw",
        *(flag.strip() for flag in fastmath.split(",") if flag.strip() != "none"),
        *(word for key, word in _FLAG_WORDS.items() if key in op.attributes),
    )


def _opcode(op: Op) -> str:
    return words(op.name.removeprefix("llvm."), _flags(op))


def binary(op: ops.BinaryOp, at: Context) -> str:
    return f"{_opcode(op)} {at.typed(op.lhs)}, {at.name(op.rhs)}"


def plain(
    op: ops.FNegOp | ops.SelectOp | ops.ExtractElementOp | ops.InsertElementOp, at: Context
) -> str:
    return f"{_opcode(op)} {at.typed(*op.operands)}"


def cast(op: ops.CastOp, at: Context) -> str:
    return f"{_opcode(op)} {at.typed(op.input)} to {at.spelling.type(op.result.type)}"


def comparison(op: ops.ICmpOp | ops.FCmpOp, at: Context) -> str:
    return f"{_opcode(op)} {op.predicate.lstrip('_')} {at.typed(op.lhs)}, {at.name(op.rhs)}"


def member(op: ops.ExtractValueOp | ops.InsertValueOp, at: Context) -> str:
    position = ", ".join(map(str, op.position))
    return f"{op.name.removeprefix('llvm.')} {at.typed(*op.operands)}, {position}"


def shuffle(op: ops.ShuffleVectorOp, at: Context) -> str:
    lanes = ", ".join(f"i32 {'poison' if lane < 0 else lane}" for lane in op.mask)
    mask = f"<{lanes}>" if any(op.mask) else "zeroinitializer"
    type_ = at.spelling.type(op.result.type.replace(element=I32))
    return f"shufflevector {at.typed(*op.operands)}, {type_} {mask}"


def _aligned(text: str, alignment: int | None) -> str:
    return f"{text}, align {alignment}" if alignment else text


def alloca(op: memory.AllocaOp, at: Context) -> str:
    text = _aligned(f"alloca {at.spelling.type(op.elem_type)}, {at.typed(op.count)}", op.alignment)
    space = getattr(op.result.type, "address_space", 0)
    return f"{text}, addrspace({space})" if space else text


def address(op: memory.GEPOp, at: Context) -> str:
    no_wrap = op.no_wrap
    signed = "inbounds" if NoWrap.INBOUNDS in no_wrap else NoWrap.NUSW in no_wrap and "nusw"
    opcode = words("getelementptr", signed, NoWrap.NUW in no_wrap and "nuw")
    indices = (f"i32 {i}" if isinstance(i, int) else at.typed(i) for i in op.indices)
    return ", ".join([f"{opcode} {at.spelling.type(op.elem_type)}", at.typed(op.base), *indices])


def _scope(op: memory.Access) -> str:
    return "" if op.syncscope is None else f"syncscope({quote(op.syncscope)})"


def access(op: memory.LoadOp | memory.StoreOp, at: Context) -> str:
    ordering, operands = op.ordering, at.typed(*op.operands)
    is_atomic = ordering != "not_atomic"
    if isinstance(op, memory.LoadOp):
        operands = f"{at.spelling.type(op.result.type)}, {operands}"
    opcode = words(
        op.name.removeprefix("llvm."), is_atomic and "atomic", op.volatile and "volatile"
    )
    text = _aligned(
        words(opcode, operands, is_atomic and words(_scope(op), ordering)), op.alignment
    )
    return f"{text}, !nontemporal !{{i32 1}}" if op.nontemporal else text


def atomic_update(op: memory.AtomicRMWOp, at: Context) -> str:
    opcode = words("atomicrmw", op.volatile and "volatile", op.operation.lstrip("_"))
    return _aligned(words(opcode, at.typed(*op.operands), _scope(op), op.ordering), op.alignment)


def exchange(op: memory.AtomicCmpXchgOp, at: Context) -> str:
    opcode = words("cmpxchg", op.weak and "weak", op.volatile and "volatile")
    orderings = op.success_ordering, op.failure_ordering
    return _aligned(words(opcode, at.typed(*op.operands), _scope(op), *orderings), op.alignment)


def convention(op: control.LLVMFuncOp | control.CallOp) -> str:
    """The calling convention, unless it is C's."""
    return "" if op.convention == "ccc" else op.convention


def _arguments(
    values: Sequence[Value], given: tuple[DictAttr, ...] | None, at: Context
) -> list[str]:
    said = at.spelling.parameter_attributes
    return [
        words(at.spelling.type(value.type), said(given, position), at.name(value))
        for position, value in enumerate(values)
    ]


def call(op: control.CallOp, at: Context) -> str:
    if op.bundles:
        raise IRError("a call with operand bundles cannot be translated to LLVM IR")
    callee = at.name(op.operands[0]) if op.callee is None else symbol(op.callee)
    type_ = at.spelling.type(op.var_callee_type or (op.result.type if op.result else VOID))
    head = words(op.tail != "none" and op.tail, "call", _flags(op), convention(op))
    result = words(at.spelling.parameter_attributes(op.res_attrs, 0), type_)
    return f"{head} {result} {callee}({', '.join(_arguments(op.call_arguments, op.arg_attrs, at))})"


def intrinsic(op: intrinsics.Intrinsic, at: Context) -> str:
    spelling, result = at.spelling, op.results[0].type if op.results else VOID
    named = (op.operands[n].type if n >= 0 else result for n in op.overloads)
    name = ".".join([op.name.replace(".intr.", "."), *map(spelling.suffix, named)])
    operands = op.operands[:1] if isinstance(op, intrinsics.AssumeOp) else op.operands
    types, arguments = [value.type for value in operands], _arguments(operands, _said_of(op), at)
    if isinstance(op, intrinsics.MaskedRead) and op.pass_thru is None:
        types.append(result)
        arguments.append(f"{spelling.type(result)} poison")
    for field in op.declaration.attributes:
        if (
            isinstance(number := op.attributes.get(field.key), IntegerAttr)
            and field.key != "alignment"
        ):
            types.append(number.type)
            arguments.append(f"{number.type} {number.value}")
    at.declare(name, result, types)
    text = f"{words('call', _flags(op))} {spelling.type(result)} @{name}({', '.join(arguments)})"
    if isinstance(op, intrinsics.AssumeOp) and op.tags:
        pairs = zip(op.tags, op.bundles, strict=True)
        return (
            f"{text} [{', '.join(f'{quote(tag)}({at.typed(*values)})' for tag, values in pairs)}]"
        )
    return text


def _said_of(op: intrinsics.Intrinsic) -> tuple[DictAttr, ...] | None:
    """The attributes of the arguments. An alignment is one of the pointer."""
    if not isinstance(op, intrinsics.MaskedRead | intrinsics.MaskedWrite):
        return getattr(op, "arg_attrs", None)
    aligned = DictAttr({"llvm.align": IntegerAttr(op.alignment or 1)})
    return (aligned,) if isinstance(op, intrinsics.MaskedRead) else (DictAttr({}), aligned)


def branch(op: control.BrOp, at: Context) -> str:
    return f"br {at.label(op, 0)}"


def conditional_branch(op: control.CondBrOp, at: Context) -> str:
    text = f"br {at.typed(op.condition)}, {at.label(op, 0)}, {at.label(op, 1)}"
    weights = "".join(f", i32 {weight}" for weight in op.branch_weights or ())
    return f'{text}, !prof !{{!"branch_weights"{weights}}}' if weights else text


def switch(op: control.SwitchOp, at: Context) -> str:
    cases = (f"{op.flag.type} {case}, {at.label(op, n)}" for n, case in enumerate(op.cases, 1))
    return f"switch {at.typed(op.flag)}, {at.label(op, 0)} [ {' '.join(cases)} ]"


def leave(op: control.ReturnOp, at: Context) -> str:
    return f"ret {at.typed(*op.operands) or 'void'}"


def unreachable(op: control.UnreachableOp, at: Context) -> str:
    return "unreachable"


Writer = Callable[[Any, Context], str]  # Any: the class of its first parameter

# fmt: off
_WRITERS: tuple[Writer, ...] = (
    binary, plain, cast, comparison, member, shuffle, alloca, address, access, atomic_update,
    exchange, call, intrinsic, branch, conditional_branch, switch, leave, unreachable,
)
# fmt: on
_BY_CLASS = {kind: writer for writer in _WRITERS for kind in first_parameter_classes(writer)}


def writer_of(kind: type[Op]) -> Writer | None:
    """What writes the ops of a class, if they are instructions."""
    return next((_BY_CLASS[base] for base in kind.__mro__ if base in _BY_CLASS), None)
