"""Types and attributes that are kept as text, because a directive in their format is not defined.

They have no generic form to fall back on. An unread one is an instance of its declared class, so it
satisfies the constraints of ops, but it has no fields to look at.
"""

from collections.abc import Callable
from functools import cache
from typing import NoReturn

from conversion.ir.attributes import OpaqueAttr
from conversion.ir.base import Parametric
from conversion.ir.diagnostics import IRError
from conversion.ir.parameters import parameters_of
from conversion.ir.types import OpaqueType
from conversion.support.records import REQUIRED


class UnreadFieldError(IRError, AttributeError):
    """A field was asked of a type or an attribute that is kept as text."""


def unread(kind: type[Parametric], opaque: OpaqueType | OpaqueAttr) -> Parametric:
    """An instance of `kind` whose only field, `opaque`, holds its text."""
    return _unread_class(kind)(opaque)


def _subclass(kind: type[Parametric]) -> Callable[[object], Parametric]:
    def refuse(item: Parametric) -> NoReturn:
        raise UnreadFieldError(f"{item} is kept as text, since its syntax is not defined")

    members: dict[str, object] = dict.fromkeys(kind.field_defaults, property(refuse))
    if self_type := parameters_of(kind).self_type:
        members[self_type.name] = property(lambda item: item.opaque.type)
    members |= {
        "is_unread": True,
        "verify": Parametric.verify,
        "__reduce__": lambda item: (unread, (kind, item.opaque)),
    }
    subclass = type(kind.__name__, (kind,), members)
    subclass.field_defaults = {"opaque": REQUIRED}  # type: ignore[attr-defined]  # a Parametric
    return subclass


_unread_class: Callable[..., Callable[[object], Parametric]] = cache(_subclass)
