"""The reference of passes, from their docstrings and options."""

from enum import Enum

from conversion.passes.manager import pass_named
from conversion.passes.options import describe_type
from conversion.registry import REGISTRY
from docs.reference.markup import about, table


def page():
    yield "# Passes"
    yield 'Run one as `--name` or `--name="a=1 b"`; `conversion-opt --help=name` says the same.'
    for name in REGISTRY.pass_names():
        kind = pass_named(name)
        yield f"## `--{name}`"
        yield about(kind)
        yield table(["Option", "Takes", "Default", "Meaning"], _options(kind))


def _options(kind):
    for field, hint in kind.field_types().items():
        name, default = field.replace("_", "-"), _spell(kind.field_defaults[field])
        yield f"`{name}`", describe_type(hint), default, kind.option_help.get(field, "")


def _spell(value):
    if isinstance(value, Enum):
        return value.name.lower().replace("_", "-")
    if isinstance(value, tuple):
        return ",".join(map(_spell, value))
    return "" if value is None else str(value).lower()
