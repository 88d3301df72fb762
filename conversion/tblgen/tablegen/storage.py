"""How an attribute, a property or a parameter is held in Python: its annotation and codec."""

import re
from collections.abc import Callable
from typing import NamedTuple

from conversion.ir.types import IntegerType
from conversion.tblgen.python.classes import Field
from conversion.tblgen.python.conditions import ATTRIBUTE, TYPE, annotation, type_code
from conversion.tblgen.python.source import call, literal, tuple_of
from conversion.tblgen.tablegen import cpp
from conversion.tblgen.tablegen.builtins import BUILTINS, DENSE_ARRAYS
from conversion.tblgen.tablegen.enums import Enum
from conversion.tblgen.tablegen.scope import Definition


class Storage(NamedTuple):
    """One way to hold a value."""

    hint: str
    codec: str
    is_implied: bool = False
    """Whether the annotation alone gives that codec."""
    constant: Callable[[str], str | None] = lambda _: None
    """The Python for a constant in C++, or None if that is not recognized."""
    has_cpp_syntax: bool = False

    def give_to(self, field: Field, *, may_be_none: bool = False) -> None:
        """Sets the annotation, the key and the codec of a field."""
        is_open = may_be_none and not self.hint.endswith("| None")
        field.hint = f"{self.hint} | None" if is_open else self.hint
        field.has_cpp_syntax = self.has_cpp_syntax
        if field.key != field.name:
            field.options["key"] = literal(field.key)
        if not self.is_implied:
            field.options["codec"] = self.codec


BOOL = Storage("bool", "c.BoolCodec()", True, cpp.boolean)
STRING = Storage("str", "c.StringCodec()", True, cpp.string)
SYMBOL = Storage("str", "c.SymbolRefCodec()", False, cpp.string)

_CPP_INTEGERS = {
    "int": "int32_t",
    "unsigned": "uint32_t",
    "unsigned int": "uint32_t",
    "long": "int64_t",
    "size_t": "uint64_t",
}


def integer(type_: str, width: int = 64, signedness: str = "") -> Storage:
    """An integer of a type, which is given as code."""

    def constant(code: str) -> str | None:
        value = cpp.integer(code)
        lowest = 0 if signedness == "u" else -(1 << width >> 1)
        return None if value is None else str((value - lowest) % (1 << width) + lowest)

    return Storage("int", call("c.IntegerCodec", type_), type_ == "c.I64", constant)


def cpp_integer(cpp_type: str, *, is_signless: bool = False) -> Storage | None:
    """An integer of a C++ type such as `uint32_t`."""
    name = cpp.last_name(cpp_type)
    found = re.fullmatch(r"(u?)int(8|16|32|64)_t", _CPP_INTEGERS.get(name, name))
    if not found:
        return None
    width = int(found[2])
    signedness = "" if is_signless or found[0] == "int64_t" else found[1] or "s"
    return integer(type_code(IntegerType(width, signedness)), width, signedness)


def floating(type_: str) -> Storage:
    """A float of a type, which is given as code."""
    return Storage("float", call("c.FloatCodec", type_), type_ == "c.F64", cpp.number)


def array(item: Storage, codec: str = "c.ArrayCodec") -> Storage:
    """A tuple that is stored as an array."""

    def constant(code: str) -> str | None:
        listed = cpp.items(code)
        values = [item.constant(each) for each in listed or ()]
        return tuple_of(filter(None, values)) if listed is not None and all(values) else None

    is_implied = item.is_implied and item.hint != "int" and codec == "c.ArrayCodec"
    hint = f"tuple[{item.hint}, ...]"
    return Storage(hint, call(codec, item.codec), is_implied, constant, item.has_cpp_syntax)


def dense_array(cpp_class: str) -> Storage:
    """A tuple that is stored as one of the `DENSE_ARRAYS`."""
    element = DENSE_ARRAYS[cpp_class]
    if element == "c.I1" or element.startswith("c.F"):
        item, codec = BOOL if element == "c.I1" else floating(element), "c.DenseArrayCodec"
    else:
        item, codec = integer(element, int(element.removeprefix("c.I"))), "c.SizesCodec"
    return array(item)._replace(codec=call(codec, element), is_implied=element == "c.I64")


def enum_case(enum: Enum, quotes_lists: bool | None = None) -> Storage:
    """A case of an enum. `quotes_lists` overrides whether a list of flags is in quotes."""
    if enum.is_flag and quotes_lists is not None:
        return Storage(enum.name, f"{enum.codec}.quoting({quotes_lists})", False, enum.constant)
    return Storage(enum.name, enum.codec, enum.is_codec_implied, enum.constant)


def as_it_is(hint: str, root: str) -> Storage:
    """A type or an attribute of the classes in `hint`."""
    classes = re.sub(r"c\.Any(Tensor|MemRef)", r"c.\1Type | c.Unranked\1Type", hint).split(" | ")
    return Storage(
        hint, call("c.TypeCodec" if root == TYPE else "c.AttributeCodec", *classes), True
    )


def builtin(cpp_class: str) -> Storage | None:
    """A builtin type or attribute, as its Python value where that loses nothing."""
    name = cpp.qualified(cpp_class)
    if name in DENSE_ARRAYS:
        return dense_array(name)
    if name in BUILTINS or name == "ShapedType":
        root = TYPE if name.endswith("Type") else ATTRIBUTE
        plain = {"BoolAttr": BOOL, "StringAttr": STRING, "FlatSymbolRefAttr": SYMBOL}
        classes = BUILTINS[name].classes if name in BUILTINS else None
        return plain.get(name) or as_it_is(annotation(classes, root), root)
    return None


def declared(definition: Definition) -> Storage:
    """A dialect's type or attribute."""
    root = TYPE if definition.is_type else ATTRIBUTE
    if definition.python or definition.is_type:
        return as_it_is(definition.python.name if definition.python else root, root)
    format = definition.record.text("assemblyFormat")
    codec = call(
        "ods.Foreign",
        literal(definition.full_name),
        stripped="True" * definition.has_syntax,
        is_keyword="True" * (definition.record.has("enum") and format.strip() == "$value"),
    )
    return Storage(ATTRIBUTE, codec)
