"""The parts of an op that have been read so far, and the op that they make."""

from collections.abc import Sequence
from functools import cache
from typing import Any

from conversion.ir.base import Attribute, Type
from conversion.ir.core import Block, Op, Region, Value
from conversion.ir.declaration import (
    Declaration,
    Declared,
    Inference,
    flatten_groups,
    segment_sizes,
)
from conversion.ir.locations import Location
from conversion.text.scanner import Scanner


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
        """The Python value of an `Attr` field so far: what was read, or else its default."""
        declared = self.kind.declaration.fields[field]
        found = self.attributes.get(declared.key)
        return declared.if_absent if found is None else declared.codec.decode(found)

    def set_operands(self, field: str, names: list[str], types: list[Type]) -> None:
        """Gives an operand field its values and their types."""
        self.operands[field], self.types[field] = names, types

    def set_operand_groups(self, field: str, groups: Sequence[Sequence[str]]) -> None:
        """Gives an `OperandGroups` field its values. Their types go into `types` in a row."""
        key = self.kind.declaration.fields[field].sizes_key
        self.operands[field], self.attributes[key] = flatten_groups(groups)

    def infer_types(self, scanner: Scanner) -> None:
        """Fills in the types that the text left to the declaration."""
        for field, source, derive in _inference(self.kind.declaration, tuple(self.types)):
            if field.role == "operand":
                size = len(self.operands.get(field.name, ()))
            else:
                size = 1 if field.arity == "one" else 0
            type_ = field.fixed_type
            if source is not None and size:
                followed = self._type_of(source, scanner)
                type_ = derive(followed) if derive else followed
            elif size and field.constraint and field.constraint.build:
                type_ = field.constraint.build()
            self.types[field.name] = [] if type_ is None else [type_] * size

    def _type_of(self, field: Declared, scanner: Scanner) -> Type:
        type_: Type | None
        if field.role == "attribute":
            type_ = getattr(self.attributes.get(field.key), "type", None)
        else:
            type_ = next(iter(self.types[field.name]), None)
        if type_ is not None and (field.role == "attribute" or isinstance(type_, field.kinds)):
            return type_
        culprit = f"'{self.kind.name}' op {field.role} '{field.name}'"
        raise scanner.error(f"{culprit} cannot be of type {type_ or 'none'}", self.start)

    def flat_operands(self) -> tuple[list[str], list[Type]]:
        """The names and the types of all operands, in the op's order."""
        names: list[str] = []
        types: list[Type] = []
        for field in self.kind.declaration.operands:
            names += self.operands.get(field.name, ())
            types += self.types.get(field.name, ())
        return names, types

    def build(self, operands: Sequence[Value]) -> Op:
        """The op, given the values that `flat_operands` names."""
        declaration = self.kind.declaration
        attributes = declaration.defaults | self.attributes
        for role, key in declaration.segment_keys.items():
            held = self.operands if role == "operand" else self.types
            sizes = [len(held.get(field.name, ())) for field in declaration.by_role[role]]
            attributes[key] = segment_sizes(tuple(sizes))
        for field in declaration.grouped:
            attributes.setdefault(field.sizes_key, segment_sizes(()))
        types = [t for field in declaration.results for t in self.types.get(field.name, ())]
        regions: list[Region] = []
        for field in declaration.regions:
            regions += self.regions.get(field.name, [Region()] if field.arity == "one" else [])
        successors: list[Block] = []
        for field in declaration.successors:
            successors += self.successors.get(field.name, ())
        return self.kind.create(operands, types, attributes, regions, successors)


@cache
def _inference(declaration: Declaration, typed: tuple[str, ...]) -> list[Inference]:
    return declaration.inference_order(set(typed))


RegionArgument = tuple[str, Type, Location | None]
"""A block argument that is named before its region opens."""
