"""The constructor of an op class, generated from its fields.

Straight-line code builds an op three times faster than a loop over the fields does.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING

from conversion.ir.attributes import NO_ATTRIBUTES, DictAttr
from conversion.ir.declaration import (
    STORAGE,
    Declaration,
    Declared,
    flatten_groups,
    segment_sizes,
)
from conversion.support.lazy import deferred
from conversion.support.records import REQUIRED

if TYPE_CHECKING:
    from conversion.ir.core.ops import Op


def give_constructor(cls: type[Op]) -> None:
    """Generates the constructor when it is first called, which for most classes is never."""

    def first_call(self: Op, *args: object, **named: object) -> None:
        cls.__init__ = constructor = constructor_of(cls.declaration)  # type: ignore[method-assign]  # generated
        constructor(self, *args, **named)

    cls.__init__ = first_call  # type: ignore[method-assign]  # generated


def constructor_of(declaration: Declaration) -> Callable[..., None]:
    """The `__init__` that takes the declared fields."""
    scope: dict[str, object] = {
        "DictAttr": DictAttr,
        "NO_ATTRIBUTES": NO_ATTRIBUTES,
        "segments_": segment_sizes,
        "flatten_groups_": flatten_groups,
        "explain_": deferred("conversion.ir.core.mistakes:check_arguments"),
    }
    for name, field in declaration.fields.items():
        scope |= {f"{name}_default": field.spec.default, f"{name}_field": field}
    head = f"def __init__({_parameters(declaration)}):"
    body = (f"    {statement}" for statement in _statements(declaration))
    handler = ["except Exception:", "    explain_(self, locals())", "    raise"]
    exec("\n    ".join([head, "try:", *body, *handler]), scope)
    return scope["__init__"]  # type: ignore[return-value]  # defined just above


def _parameters(declaration: Declaration) -> str:
    positional, named = ["self"], []
    for name, field in declaration.fields.items():
        if field.spec.init:
            parameter = name if field.spec.default is REQUIRED else f"{name}={name}_default"
            if field.spec.kw_only:
                named.append(parameter)
            else:
                positional.append(parameter)
    return ", ".join([*positional, "*", *named] if named else positional)


def _statements(declaration: Declaration) -> Iterator[str]:
    yield "attributes_ = {}"
    for name, field in declaration.fields.items():
        if not field.spec.init:
            yield f"{name} = {_implied_type(declaration, field)}"
        if field.role == "attribute":
            condition = f"if {name} is not {field.absent}: " if field.optional else ""
            yield f"{condition}attributes_[{field.key!r}] = {name}_field.codec.encode({name})"
        elif field.arity == "optional":
            yield f"{name} = () if {name} is None else ({name},)"
        elif field.sizes_key:
            yield f"{name}, attributes_[{field.sizes_key!r}] = flatten_groups_({name})"
    for role, key in declaration.segment_keys.items():
        sizes = ("1," if f.arity == "one" else f"len({f.name})," for f in declaration.by_role[role])
        yield f"attributes_[{key!r}] = segments_(({''.join(sizes)}))"
    operands, results, regions, successors = (_tuple_of(declaration.by_role[r]) for r in STORAGE)
    attributes = "DictAttr(attributes_) if attributes_ else NO_ATTRIBUTES"
    yield f"self._fill({operands}, {results}, {attributes}, {regions}, {successors})"


def _implied_type(declaration: Declaration, result: Declared) -> str:
    """The expression for the type of a result that the constructor does not take."""
    if result.fixed_type:
        return f"{result.name}_field.fixed_type"
    like = result.spec.like
    source = like if declaration.fields[like].role == "result" else f"{like}.type"
    return f"{result.name}_field.spec.derive({source})" if result.spec.derive else source


def _tuple_of(fields: Sequence[Declared]) -> str:
    items = (f"{field.name}," if field.arity == "one" else f"*{field.name}," for field in fields)
    return f"({''.join(items)})"
