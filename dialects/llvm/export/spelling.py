"""LLVM IR's text for names, types and constants."""

import math
import re
from collections.abc import Iterable, Iterator

from conversion import (
    ArrayAttr,
    Attribute,
    DictAttr,
    ElementsAttr,
    FloatAttr,
    FloatType,
    IntegerAttr,
    IntegerType,
    IRError,
    StringAttr,
    Type,
    TypeAttr,
    VectorType,
    byte_size,
    quote,
    width_of,
)
from dialects.llvm.export.data import bits_of, element_bytes, scalar_count, splat_bytes
from dialects.llvm.types import (
    FLOAT_NAMES,
    VOID,
    LLVMArrayType,
    LLVMFunctionType,
    LLVMPointerType,
    LLVMStructType,
    is_float,
)

_PARAMETER_ATTRIBUTES = """
    align byref byval dereferenceable dereferenceable_or_null inreg nest noalias nofree nonnull
    noundef readnone readonly returned signext sret writeonly zeroext
"""


def symbol(name: str) -> str:
    """`@name`, in quotes if it needs them."""
    return f"@{name}" if re.fullmatch(r"[A-Za-z_$.][\w$.]*", name, re.ASCII) else f"@{quote(name)}"


def words(*pieces: object) -> str:
    """The pieces that are not empty or false, with spaces between them."""
    return " ".join([str(piece) for piece in pieces if piece])


def scalar_of(type_: Type) -> Type:
    """The type of the first number in nested arrays, structs and vectors."""
    while True:
        if isinstance(type_, LLVMArrayType | VectorType):
            type_ = type_.element
        elif isinstance(type_, LLVMStructType) and type_.members:
            type_ = type_.members[0]
        else:
            return type_


class Spelling:
    """Spells each type once. Unless `is_scalable`, a scalable vector gets its least length."""

    def __init__(self, is_scalable: bool) -> None:
        self.is_scalable = is_scalable
        self._types: dict[Type, str] = {VOID: "void"}

    def type(self, type_: Type) -> str:
        """A type."""
        if type_ not in self._types:
            self._types[type_] = self._spell(type_)
        return self._types[type_]

    def _spell(self, type_: Type) -> str:
        if isinstance(type_, IntegerType) and type_.width:
            return f"i{type_.width}"
        if isinstance(type_, FloatType) and is_float(type_):
            return FLOAT_NAMES[type_.name]
        if isinstance(type_, LLVMPointerType):
            return f"ptr addrspace({type_.address_space})" if type_.address_space else "ptr"
        if isinstance(type_, VectorType) and type_.rank == 1:
            scale = "vscale x " if type_.scalable and self.is_scalable else ""
            return f"<{scale}{type_.count} x {self.type(type_.element)}>"
        if isinstance(type_, LLVMArrayType):
            return f"[{type_.size} x {self.type(type_.element)}]"
        if isinstance(type_, LLVMStructType) and type_.members is not None:
            return _braced(type_, map(self.type, type_.members))
        if isinstance(type_, LLVMFunctionType):
            inputs = [*map(self.type, type_.inputs), *["..."] * type_.is_variadic]
            return f"{self.type(type_.result)} ({', '.join(inputs)})"
        raise IRError(f"the type {type_} cannot be translated to LLVM IR")

    def suffix(self, type_: Type) -> str:
        """A type as it stands in the name of an intrinsic."""
        if isinstance(type_, VectorType):
            scale = "nx" if type_.scalable and self.is_scalable else ""
            return f"{scale}v{type_.count}{self.suffix(type_.element)}"
        return f"p{type_.address_space}" if isinstance(type_, LLVMPointerType) else str(type_)

    def parameter_attributes(self, given: tuple[DictAttr, ...] | None, position: int) -> str:
        """What is said of one argument or result, such as `signext` or `align 8`."""
        spelled = []
        for key, value in given[position].items() if position < len(given or ()) and given else ():
            name = key.removeprefix("llvm.")
            if name == key or name not in _PARAMETER_ATTRIBUTES.split():
                continue
            if isinstance(value, IntegerAttr):
                name += f" {value.value}" if name == "align" else f"({value.value})"
            spelled.append(
                f"{name}({self.type(value.value)})" if isinstance(value, TypeAttr) else name
            )
        return " ".join(spelled)

    def constant(self, value: Attribute, type_: Type) -> str:
        """The constant of that type which an attribute holds."""
        if isinstance(value, IntegerAttr | FloatAttr) and isinstance(
            type_, IntegerType | FloatType
        ):
            bits = value.value if isinstance(value, IntegerAttr) else bits_of(value)
            return self._number(bits, type_)
        if isinstance(value, StringAttr) and isinstance(type_, LLVMArrayType):
            return f"c{quote(value.value)}"
        if isinstance(value, ArrayAttr) and len(_members(type_) or ()) == len(value.elements) > 0:
            return self._aggregate(type_, map(self.constant, value.elements, _members(type_) or ()))
        if isinstance(value, ElementsAttr) and _count_scalars(type_) == scalar_count(value):
            return self._elements(value, type_)
        raise IRError(f"{value} cannot be translated to a constant of type {type_}")

    def _elements(self, elements: ElementsAttr, type_: Type) -> str:
        size = byte_size(scalar_of(type_)) or 1
        splat = splat_bytes(elements, size)
        if not scalar_count(elements) or (splat is not None and not any(splat)):
            return "zeroinitializer"
        data = b"".join(element_bytes(elements, size))
        numbers = (
            int.from_bytes(data[at : at + size], "little") for at in range(0, len(data), size)
        )
        return self._fill(type_, numbers)

    def _fill(self, type_: Type, numbers: Iterator[int]) -> str:
        if (members := _members(type_)) is None:
            return self._number(next(numbers), type_)
        parts = [self._fill(member, numbers) for member in members]
        if isinstance(type_, VectorType) and len(set(parts)) == 1:
            return f"splat ({self.type(type_.element)} {parts[0]})"
        return self._aggregate(type_, parts)

    def _aggregate(self, type_: Type, parts: Iterable[str]) -> str:
        pairs = zip(_members(type_) or (), parts, strict=True)
        typed = (f"{self.type(member)} {part}" for member, part in pairs)
        if isinstance(type_, LLVMStructType):
            return _braced(type_, typed)
        return f"<{', '.join(typed)}>" if isinstance(type_, VectorType) else f"[{', '.join(typed)}]"

    def _number(self, bits: int, type_: Type) -> str:
        """A float is written in decimal where that is exact, and else as its bits."""
        integer = IntegerAttr.wrapping(bits, IntegerType(width_of(type_)))
        if not isinstance(type_, FloatType):
            return str(integer.value)
        value = FloatAttr(f"0x{bits_of(integer):X}", type_).value
        if math.isfinite(value) and type_.width <= 64:
            digits, e, exponent = repr(value).partition("e")
            return f"{digits if '.' in digits else digits + '.0'}{e}{exponent}"
        return f"bitcast ({integer.type} {integer.value} to {self.type(type_)})"


def _braced(struct: LLVMStructType, members: Iterable[str]) -> str:
    text = f"{{ {', '.join(members)} }}"
    return f"<{text}>" if struct.is_packed else text


def _members(type_: Type) -> tuple[Type, ...] | None:
    if isinstance(type_, LLVMArrayType):
        return (type_.element,) * type_.size
    if isinstance(type_, VectorType):
        return (type_.element,) * (type_.count or 0)
    return type_.members if isinstance(type_, LLVMStructType) else None


def _count_scalars(type_: Type) -> int:
    if isinstance(type_, LLVMArrayType):
        return type_.size * _count_scalars(type_.element)
    members = _members(type_)
    return 1 if members is None else sum(map(_count_scalars, members))
