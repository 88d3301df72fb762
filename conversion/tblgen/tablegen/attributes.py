"""The attributes and the properties of ops."""

from conversion.ir.types import FloatType, IntegerType
from conversion.tblgen.python.classes import Field
from conversion.tblgen.python.conditions import (
    ALWAYS,
    ATTRIBUTE,
    TYPE,
    Condition,
    all_of,
    annotation,
    on_part,
    type_code,
)
from conversion.tblgen.python.source import call
from conversion.tblgen.tablegen import cpp, storage
from conversion.tblgen.tablegen.builders import built_scalar
from conversion.tblgen.tablegen.builtins import BUILTINS, DENSE_ARRAYS
from conversion.tblgen.tablegen.enums import Enums
from conversion.tblgen.tablegen.predicates import Predicates
from conversion.tblgen.tablegen.properties import property_storage
from conversion.tblgen.tablegen.records import Record
from conversion.tblgen.tablegen.scope import Scope, cpp_class
from conversion.tblgen.tablegen.storage import Storage

_UNIT = storage.as_it_is("c.UnitAttr", ATTRIBUTE)


class Attributes:
    """Translates each attribute constraint once."""

    def __init__(self, scope: Scope, predicates: Predicates, enums: Enums) -> None:
        self._scope, self._predicates, self._enums = scope, predicates, enums
        self._known: dict[Record, Storage] = {}

    def declare(self, field: Field, record: Record, *, is_needed: bool, is_spelled: bool) -> None:
        """Makes `field` what an `Attr` or a `Property` says.

        It `is_needed` if the format has it outside any group, and `is_spelled` unless a keyword
        stands for it.
        """
        is_property = record.isa("Property")
        held = property_storage(record, self._enums) if is_property else self._attribute(record)
        if held is _UNIT and not is_spelled:
            storage.BOOL.give_to(field)
            field.specifier, field.options = "flag", {"default": "False", **field.options}
            return
        cpp_default = record.text("defaultValue").strip()
        default = held.constant(cpp_default) if cpp_default else None
        is_optional = not is_property and bool(record.number("isOptional"))
        # MLIR fills in a default that is not recognized here, unless the text must have it.
        may_be_absent = is_optional or bool(cpp_default and not is_needed)
        if default or may_be_absent:
            field.options["default"] = default or "None"
        if default and is_optional:
            field.options["optional"] = "True"
        held.give_to(field, may_be_none=may_be_absent and not default)

    def _attribute(self, record: Record) -> Storage:
        if record not in self._known:
            base = record
            while wrapped := base.record("baseAttr"):
                base = wrapped
            self._known[record] = self._confined(record, *self._unconfined(base))
        return self._known[record]

    def _confined(self, record: Record, held: Storage, implied: Condition) -> Storage:
        """Adds what the predicate says beyond the condition that the codec implies."""
        checked = {part.code for part in implied.parts()}
        parts = self._predicates.of(record, ATTRIBUTE).parts()
        rest = all_of(part for part in parts if part.code not in checked)
        if rest is ALWAYS:
            return held
        named: Record | None = record
        while named and not named.given_name and not named.isa("ConfinedAttr"):
            named = named.record("baseAttr")
        name = named.given_name if named else ""
        constraint = self._scope.module.constraint(name, record.text("summary"), rest)
        return held._replace(codec=call("ods.Confined", held.codec, constraint), is_implied=False)

    def _unconfined(self, base: Record) -> tuple[Storage, Condition]:
        """How an attribute is held, and the condition that its codec checks."""
        condition, stored_as = self._predicates.of(base, ATTRIBUTE), base.text("storageType")
        if base.has("enumerants"):
            return storage.enum_case(self._enums.of(base)), condition
        if element := base.record("elementAttr"):
            return storage.array(self._attribute(element)), condition
        is_defined = base.isa("AttrDef")
        if found := self._scope.definition(f"::{cpp_class(base)}" if is_defined else stored_as):
            if found.python and found.is_plain and (record := found.record.record("enum")):
                codec = call("c.EnumAttrCodec", found.python.name)
                return storage.enum_case(self._enums.of(record))._replace(
                    codec=codec, is_implied=False
                ), condition
            return storage.declared(found), condition
        name = cpp.qualified(stored_as)
        isa = BUILTINS.get(name, ALWAYS)
        if name == "TypeAttr":
            return self._type_attribute(base, isa)
        if name in ("IntegerAttr", "FloatAttr") and (number := self._number(base, name)):
            return number[0], all_of([isa, number[1]])
        if name == "UnitAttr":
            return _UNIT, isa
        if base.name == "SymbolNameAttr":
            return storage.STRING._replace(codec="c.SymbolNameCodec()", is_implied=False), isa
        if isa.classes and (held := storage.builtin(name)):
            is_exact = held.hint[:2] != "c." or name in DENSE_ARRAYS
            return held, isa if is_exact else all_of(p for p in isa.parts() if p.is_class_test)
        hint = annotation(condition.classes, ATTRIBUTE)
        held = storage.as_it_is(hint, ATTRIBUTE)
        if not hint.startswith("c."):  # MLIR knows no class by which to strip the name
            held = held._replace(codec=f"{held.codec}.qualified()", is_implied=False)
        return held, condition if condition.is_class_test and hint != ATTRIBUTE else ALWAYS

    def _type_attribute(self, base: Record, isa: Condition) -> tuple[Storage, Condition]:
        kind = self._predicates.isa(base.text("returnType") or "Type", TYPE)
        hint = annotation(kind.classes, TYPE)
        is_checked = kind.is_class_test and hint != TYPE
        return storage.as_it_is(hint, TYPE), all_of([isa, on_part("value", kind)][: 1 + is_checked])

    def _number(self, base: Record, name: str) -> tuple[Storage, Condition] | None:
        """A number of one type, and the condition that it has that type."""
        value_type = base.record("valueType")
        type_ = built_scalar(cpp.compact(value_type.text("builderCall"))) if value_type else None
        if (
            value_type is None
            or type_ is None
            or isinstance(type_, FloatType) != (name == "FloatAttr")
        ):
            return None
        code, typed = type_code(type_), on_part("typed", self._predicates.of(value_type, TYPE))
        if name == "FloatAttr":
            return storage.floating(code), typed
        if isinstance(type_, IntegerType):
            held = storage.integer(code, type_.width, type_.signedness)
            return storage.BOOL if code == "c.I1" else held, typed
        return storage.integer(code), typed
