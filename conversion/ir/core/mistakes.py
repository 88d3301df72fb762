"""Finds the argument that made an op's constructor fail. Only a failure loads this."""

from collections.abc import Iterable, Mapping

from conversion.ir.base import Type
from conversion.ir.core.blocks import Block, Region
from conversion.ir.core.ops import Op
from conversion.ir.core.values import Value, describe_non_value
from conversion.ir.declaration import Declared
from conversion.ir.diagnostics import describe

_HELD = {"operand": Value, "result": Type, "region": Region, "successor": Block}


def check_arguments(op: Op, arguments: Mapping[str, object]) -> None:
    """Raises a `TypeError` that names the first argument that does not fit its field, if any."""
    for name, field in op.declaration.fields.items():
        if field.spec.init and (problem := _problem(field, arguments[name])):
            raise TypeError(f"{field.role} '{name}' of '{op.name}' must be {problem}") from None


def _problem(field: Declared, given: object) -> str:
    if field.role == "attribute":
        is_absent = field.optional and given is field.absent
        is_fine = is_absent or field.codec.try_encode(given) is not None
        return "" if is_fine else f"{field.codec.description}, but is {describe(given)}"
    kind, is_list = _HELD[field.role], field.arity == "many"
    if is_list and not isinstance(given, Iterable):
        return f"a list of {kind.__name__}s, but is {describe(given)}"
    # The constructor may have put an optional argument in a tuple by now.
    items = given if isinstance(given, Iterable) and field.arity != "one" else [given]
    for item in items:
        if not isinstance(item, kind) and not (item is None and field.arity == "optional"):
            what = describe_non_value(item) if kind is Value else describe(item)
            wanted = f"a list of {kind.__name__}s" if is_list else f"a {kind.__name__}"
            return f"{wanted}, but {'holds' if is_list else 'is'} {what}"
    return ""
