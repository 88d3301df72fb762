"""The types and attributes that others hold, found through their fields, whatever their class."""

from collections.abc import Callable, Iterator, Sequence

from conversion.ir.attributes import DictAttr
from conversion.ir.base import Attribute, Type
from conversion.support.generics import TypeVar
from conversion.support.graphs import post_order

_Holder = TypeVar("_Holder", bound=Type | Attribute)


def children_of(holder: Type | Attribute) -> Iterator[Type | Attribute]:
    """The types and attributes directly inside `holder`."""
    fields = holder if isinstance(holder, DictAttr) else holder.field_values()
    return _held_by(tuple(fields.values()))


def _held_by(field: object) -> Iterator[Type | Attribute]:
    if isinstance(field, Type | Attribute):
        yield field
    elif isinstance(field, tuple):
        for item in field:
            yield from _held_by(item)


def walk_nested(holder: Type | Attribute) -> list[Type | Attribute]:
    """All that is inside `holder`, each once and after its own parts, and then `holder`."""
    return post_order([holder], children_of)


def map_children(
    holder: _Holder,
    one: Callable[[Type | Attribute], Type | Attribute],
    many: Callable[[Type | Attribute], Sequence[Type | Attribute]] | None = None,
) -> _Holder:
    """`holder` with each child replaced by `one(child)`, or in a list by all of `many(child)`."""

    def mapped(field: object) -> object:
        if type(field) is tuple:
            return tuple(new for item in field for new in spread(item))
        return one(field) if isinstance(field, Type | Attribute) else field

    def spread(item: object) -> Sequence[object]:
        return many(item) if many and isinstance(item, Type | Attribute) else (mapped(item),)

    if isinstance(holder, DictAttr):
        return type(holder)({key: mapped(value) for key, value in holder.items()})  # type: ignore[misc]  # attributes map to attributes
    return holder.replace(**{name: mapped(field) for name, field in holder.field_values().items()})  # type: ignore[return-value]  # of its own class
