"""The roots of all types and attributes."""

from typing import ClassVar

from conversion.ir.format import Format, check_parameters, parse_format
from conversion.support.generics import dataclass_transform
from conversion.support.lazy import load
from conversion.support.records import Interned


class Parametric(Interned):
    """What types and attributes share: a dialect's own have a name and an assembly format."""

    mnemonic: ClassVar[str] = ""
    assembly_format: ClassVar[Format] = ()

    def __init_subclass__(cls, *, name: str = "", format: str = "") -> None:
        super().__init_subclass__()
        if name:
            fields = " `,` ".join(f"${field}" for field in cls.field_defaults)
            cls.mnemonic = name
            cls.assembly_format = parse_format(format or (fields and f"`<` {fields} `>`"))
            check_parameters(name, cls.assembly_format, cls.field_defaults)

    def __str__(self) -> str:
        return str(load("conversion.text.attribute_printer:describe")(self))

    __repr__ = __str__


@dataclass_transform(frozen_default=True, eq_default=False)
class Type(Parametric):
    """The type of a value. Types are immutable and interned: compare them with `is`."""


@dataclass_transform(frozen_default=True, eq_default=False)
class Attribute(Parametric):
    """A compile-time constant. Attributes are immutable and interned: compare them with `is`."""
