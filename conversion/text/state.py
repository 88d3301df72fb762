"""The parts of an op that have been read so far."""

from typing import Any

from conversion.ir.base import Attribute, Type
from conversion.ir.core import Block, Op, Region
from conversion.ir.locations import Location


class OpState:
    """What a custom directive fills in. Each dictionary but `attributes` is keyed by field."""

    __slots__ = ("attributes", "kind", "operands", "regions", "start", "successors", "types")

    def __init__(self, kind: type[Op], start: int) -> None:
        self.kind = kind
        self.start = start
        self.operands: dict[str, list[str]] = {}
        """The names of the values, such as `%x`."""
        self.types: dict[str, list[Type]] = {}
        """Of operands and results. Those that the declaration implies may be left out."""
        self.attributes: dict[str, Attribute] = {}
        self.regions: dict[str, list[Region]] = {}
        self.successors: dict[str, list[Block]] = {}

    def set_attribute(self, field: str, value: object) -> None:
        """Gives an `Attr` field its Python value."""
        declared = self.kind.declaration.fields[field]
        self.attributes[declared.key] = declared.codec.encode(value)

    def attribute(self, field: str) -> Any:  # Any: as the field's annotation says
        """The Python value of an `Attr` field that has been read."""
        declared = self.kind.declaration.fields[field]
        return declared.codec.decode(self.attributes[declared.key])

    def set_operands(self, field: str, names: list[str], types: list[Type]) -> None:
        """Gives an operand field its values and their types."""
        self.operands[field], self.types[field] = names, types


Argument = tuple[str, Type, Location | None]
"""A block argument that is named before its region opens."""
