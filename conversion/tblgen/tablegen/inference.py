"""Translates the traits that relate the types of an op's fields into `like=` and `derive=`.

Fields that have one type form a group, and all follow one member. That member may follow a field
outside the group, through a function.
"""

import re
from collections.abc import Sequence

from conversion.tblgen.python.classes import Class, Field
from conversion.tblgen.python.conditions import MEMREFS, TENSORS
from conversion.tblgen.python.source import literal
from conversion.tblgen.tablegen.builders import derivation
from conversion.tblgen.tablegen.records import Record
from conversion.tblgen.tablegen.scope import Scope
from conversion.tblgen.tablegen.traits import Traits

_ROLES = "attribute", "operand", "result"
_WITH_ELEMENTS = TENSORS | MEMREFS | {"c.VectorType", "c.ComplexType"}
_ALL = '"operands"', '"results"'


def relate_types(python: Class, traits: Traits, spelled: set[str] | None, scope: Scope) -> None:
    """`spelled` has the fields whose types the format states, and is None without a format."""
    relations = _Relations(python, scope)
    operands = [field for field in python.fields if field.role == "operand"]
    results = [field for field in python.fields if field.role == "result"]
    if "SameOperandsAndResultType" in traits:
        if spelled is not None and not spelled >= {f.name for f in (*operands, *results)}:
            relations.unite([*operands, *results])
        else:  # the trait itself lets a size be dynamic in one type and static in another
            python.check("verify_signature", "check_same", '"element type"', *_ALL)
            python.check("verify_signature", "check_compatible_shapes", *_ALL)
            is_inferred = all(field.arity == "one" for field in (*operands[:1], *results))
            if is_inferred and "InferTypeOpInterface" not in traits:
                relations.unite([*operands[:1], *results] if operands else [])
    if "SameTypeOperands" in traits:
        relations.unite(operands)
    traits.take(relations.add_equality)
    relations.follow_leaders()
    traits.take(relations.add_derivation)
    relations.write()


class _Relations:
    def __init__(self, python: Class, scope: Scope) -> None:
        self._python, self._scope = python, scope
        self._fields = {field.key: field for field in python.fields if _has_type(field)}
        self._groups: dict[Field, list[Field]] = {}
        self._sources: dict[Field, tuple[Field, str]] = {}
        """What each field follows, and through which function."""

    def unite(self, fields: Sequence[Field]) -> None:
        members = {member for field in fields for member in self._groups.get(field, [field])}
        group = [field for field in self._python.fields if field in members]
        self._groups |= dict.fromkeys(group, group)

    def add_equality(self, trait: Record) -> bool:
        keys = trait.texts("values") if trait.isa("AllTypesMatch") else []
        if self._function(trait) == "":
            keys = [trait.text("lhs"), trait.text("rhs")]
        if not keys or not self._fields.keys() >= set(keys):
            return False
        self.unite([self._fields[key] for key in keys])
        return True

    def _function(self, trait: Record) -> str | None:
        is_plain = trait.isa("TypesMatchWith") and not trait.isa("RangedTypesMatchWith")
        return derivation(trait.text("transformer"), self._scope) if is_plain else None

    def follow_leaders(self) -> None:
        """A group's leader is always there if any member is, and known to the constructor."""
        for field, group in self._groups.items():
            leader = min(group, key=lambda each: (not _is_single(each), _ROLES.index(each.role)))
            if field.role != "attribute" and (field is not leader or field.arity == "many"):
                self._sources[field] = leader, ""

    def add_derivation(self, trait: Record) -> bool:
        source, target = self._fields.get(trait.text("lhs")), self._fields.get(trait.text("rhs"))
        function = self._function(trait) if source and target else None
        if source is None or target is None or not function:
            return False
        if source.role == "attribute" or not _has_part(source, function):
            return False
        followed, through = self._sources.get(target, (target, ""))
        if through or followed.role == "attribute" or followed in self._sources:
            return False
        self._sources[followed] = source, function
        return True

    def write(self) -> None:
        for field, (source, function) in self._sources.items():
            if field.specifier == "always":
                continue
            field.like, field.is_derived = source.name, bool(function)
            is_implied = field.role == "result" and field.arity == "one" and _is_single(source)
            if is_implied and source.role != "result":
                where = field.options.pop("where", "")
                if where and (where != source.options.get("where") or function):
                    self._python.check(
                        "verify_signature", "check_field", literal(field.name), where
                    )
                field.specifier = "same_type_as"
                field.arguments = [literal(source.name), *filter(None, [function])]
            else:
                field.options |= {"like": literal(source.name), "derive": function}


def _has_type(field: Field) -> bool:
    """An attribute has one if it is held as it is, and is no type itself."""
    if field.role == "attribute":
        return "tuple" not in field.hint and any(s in field.hint for s in ("Attr", "c.Attribute"))
    return field.role in ("operand", "result")


def _has_part(source: Field, function: str) -> bool:
    """Whether each type that the field allows has the part that the function takes."""
    if re.search(r"\bt\.element\b", function):
        return source.classes is not None and source.classes <= _WITH_ELEMENTS
    is_own_class = source.hint.isidentifier()
    return is_own_class or not re.search(r"\bt\.", function)


def _is_single(field: Field) -> bool:
    return field.arity == "one" and "default" not in field.options
