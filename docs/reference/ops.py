"""The reference of ops, from their declarations."""

from html import escape
from importlib import import_module
from inspect import signature

import conversion
from conversion import Op, Type
from conversion.ir.core.constructors import constructor_of
from conversion.registry import REGISTRY
from docs.reference.markup import about, code, table

_ARITIES = {"one": "", "optional": "optional ", "many": "variadic "}


def page():
    yield "# Ops"
    yield (
        "Each op as release 22 spells it, with its constructor and its fields. There a result"
        " stands for its type, an array is a tuple, and a string names an enum's case."
        " Older releases' spellings are in [Syntax](../syntax.md)."
    )
    for name in REGISTRY.dialect_names():
        yield f"## {name}"
        for _, kind in sorted(REGISTRY.dialect(name).ops.items()):
            yield from _op(kind)


def _op(kind):
    yield f"### `{kind.name}`"
    yield _description(kind)
    traits = (
        f"`{base.__name__}`"
        for base in kind.__mro__
        if base not in (kind, Op) and base.__name__ in conversion.__all__
    )
    yield "; ".join(filter(None, [_constructor(kind), ", ".join(traits)])) + "."
    if kind.assembly_format is not None:
        yield code(f"{kind.name} {' '.join(kind.assembly_format.text.split())}")
    yield table(["Field", "Is", "Holds"], map(_field, kind.declaration.fields.values()))


def _constructor(kind):
    _self, *parameters = signature(constructor_of(kind.declaration)).parameters.values()
    names = (each.name if each.default is each.empty else f"{each.name}=…" for each in parameters)
    return f"`{_import_path(kind)}({', '.join(names)})`"


def _description(kind):
    """A row of a family's table has only the family's docstring."""
    family = (
        base for base in kind.__mro__ if base is kind or base.__module__.startswith("dialects.")
    )
    return next(filter(None, map(about, family)), "")


def _import_path(kind):
    package = conversion if kind.name.startswith("builtin.") else None
    package = package or import_module(".".join(kind.__module__.split(".")[:2]))
    module = package.__name__ if kind.__name__ in package.__all__ else kind.__module__
    return f"{module}.{kind.__name__}"


def _field(field):
    if field.role == "attribute":
        role = "optional attribute" if field.optional else "attribute"
        return f"`{field.name}`", role, escape(field.codec.description)
    has_type = field.role in ("operand", "result")
    return f"`{field.name}`", _ARITIES[field.arity] + field.role, _types(field) if has_type else ""


def _types(field):
    spec = field.spec
    if field.fixed_type:
        return f"`{field.fixed_type}`"
    if spec.like:
        return f"{'a type that follows from' if spec.derive else 'the type of'} `{spec.like}`"
    kinds = " or ".join(f"`{kind.__name__}`" for kind in field.kinds if kind is not Type)
    return "; ".join(filter(None, [kinds, spec.where and spec.where.description])) or "any type"
