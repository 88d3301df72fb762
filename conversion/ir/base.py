"""The roots of all types and attributes."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, ClassVar

from conversion.ir.format import Format
from conversion.support.generics import Self, dataclass_transform
from conversion.support.lazy import load
from conversion.support.records import REQUIRED, Interned

if TYPE_CHECKING:
    from conversion.ir.codecs import Codec
    from conversion.text.attribute_parser import AttributeParser
    from conversion.text.attribute_printer import AttributePrinter


class Parameter:
    """What `parameter` or `self_type` says about a field of a type or an attribute."""

    def __init__(
        self,
        default: object = REQUIRED,
        key: str = "",
        codec: Codec[Any] | None = None,  # Any: the field's annotation says what it holds
        is_self_type: bool = False,
    ) -> None:
        self.default, self.key, self.codec, self.is_self_type = default, key, codec, is_self_type


# The specifiers return Any, as those of `dataclasses` do: they stand in for any kind of field.


def parameter(
    *,
    default: object = REQUIRED,
    key: str = "",
    codec: Codec[Any] | None = None,
    kw_only: bool = False,
) -> Any:
    """Refines a field of a type or an attribute. `key` is its name in a `struct(...)`.

    `kw_only` lets a type checker accept a field without a default after one that has a default.
    """
    return Parameter(default, key, codec)


def self_type(*, default: object = REQUIRED, kw_only: bool = False) -> Any:
    """The field of an attribute that is written after it, as in `#demo.zero : i32`."""
    return Parameter(default, is_self_type=True)


class Parametric(Interned):
    """What types and attributes share: a dialect's own have a name and an assembly format.

    The class keywords are `name`, `format`, and `stripped`: whether to leave out the name, as MLIR
    does, where a format allows only this class. It is read with or without the name in any case.
    """

    mnemonic: ClassVar[str] = ""
    assembly_format: ClassVar[Format | None] = None
    """Without one, the fields stand between angle brackets."""
    prints_stripped: ClassVar[bool] = False
    parameter_specs: ClassVar[dict[str, Parameter]] = {}
    is_unread: ClassVar[bool] = False
    """Whether it is kept as text, because a directive in its format is not defined."""

    def __init_subclass__(
        cls, *, name: str = "", format: str = "", stripped: bool | None = None
    ) -> None:
        for field in cls.__annotations__:
            if isinstance(spec := vars(cls).get(field), Parameter):
                cls.parameter_specs = cls.parameter_specs | {field: spec}
                setattr(cls, field, spec.default)
        super().__init_subclass__()
        if stripped is not None:
            cls.prints_stripped = stripped
        if cls.verify is not Parametric.verify and callable(cls.verify):
            cls._intern = Parametric._intern_if_valid  # type: ignore[method-assign,assignment]  # builtins pay nothing
        if name:
            cls.mnemonic = name
            cls.assembly_format = Format(format) if format else None
            load("conversion.ir.format_checks:check_parametric")(cls)

    @classmethod
    def parse_parameters(cls, parser: AttributeParser) -> Self:
        """Override, in place of a format, to read what follows the name."""
        raise NotImplementedError

    def print_parameters(self, printer: AttributePrinter) -> str:
        """Override, in place of a format, to write what follows the name."""
        raise NotImplementedError

    def verify(self) -> None:
        """Override to check the fields with `require`. It runs when they are first put together."""

    def require(self, holds: object, message: str) -> None:
        """Raises a `VerifyError` unless `holds`. The parser adds the place in the text."""
        if not holds:
            name = f"{'!' if isinstance(self, Type) else '#'}{self.mnemonic}"
            raise load("conversion.ir.diagnostics:VerifyError")(f"'{name}' {message}")

    def _intern_if_valid(self, key: object) -> Interned:
        self.verify()
        return Interned._intern(self, key)

    def __str__(self) -> str:
        return str(load("conversion.text.attribute_printer:describe")(self))

    __repr__ = __str__


@dataclass_transform(frozen_default=True, eq_default=False, field_specifiers=(parameter,))
class Type(Parametric):
    """The type of a value. Types are immutable and interned: compare them with `is`."""


@dataclass_transform(frozen_default=True, eq_default=False, field_specifiers=(parameter, self_type))
class Attribute(Parametric):
    """A compile-time constant. Attributes are immutable and interned: compare them with `is`."""
