"""The type constraints of operands and results."""

from typing import NamedTuple

from conversion.tblgen.python.classes import Field
from conversion.tblgen.python.conditions import TYPE, Classes, annotation, says_more
from conversion.tblgen.python.source import literal
from conversion.tblgen.tablegen import cpp
from conversion.tblgen.tablegen.builders import built_type, foreign_type
from conversion.tblgen.tablegen.predicates import Predicates
from conversion.tblgen.tablegen.records import Record
from conversion.tblgen.tablegen.scope import Scope


class _Typed(NamedTuple):
    hint: str
    classes: Classes
    where: str
    is_fixed: bool
    """Whether `where` is the one type that is allowed, and not a constraint."""
    is_buildable: bool
    is_qualified: bool


def arity_of(constraint: Record) -> str:
    """How many values or regions a constraint stands for."""
    if any(map(constraint.isa, ("Variadic", "VariadicRegion", "VariadicSuccessor"))):
        return "many"
    return "optional" if constraint.isa("Optional") else "one"


class Values:
    """Translates each type constraint once."""

    def __init__(self, scope: Scope, predicates: Predicates) -> None:
        self._scope, self._predicates = scope, predicates
        self._known: dict[Record, _Typed] = {}

    def declare(self, field: Field, constraint: Record) -> None:
        """Makes an operand or a result what its constraint says."""
        base = constraint if field.arity == "one" else constraint.required("baseType")
        if base not in self._known:
            self._known[base] = self._translate(base)
        typed = self._known[base]
        field.hint, field.classes = typed.hint, typed.classes
        field.is_buildable, field.is_qualified = typed.is_buildable, typed.is_qualified
        if typed.is_fixed and field.role == "result" and field.arity == "one":
            field.specifier, field.arguments = "always", [typed.where]
        elif typed.where and typed.where != "c.INDEX":
            field.options["where"] = typed.where
        if field.arity == "optional":
            field.options |= {"default": "None", "kw_only": "True"}
        if constraint.isa("VariadicOfVariadic"):
            field.kind = "OperandGroups"
            field.options["key"] = literal(constraint.text("segmentAttrName"))

    def _translate(self, constraint: Record) -> _Typed:
        scope, condition = self._scope, self._predicates.of(constraint, TYPE)
        hint = annotation(condition.classes, TYPE)
        builder = cpp.compact(constraint.text("builderCall"))
        built = built_type(builder, scope) if builder else None
        only_instance = "c.INDEX" if hint == "c.IndexType" else f"{hint}()"
        is_fixed = condition.is_single or (condition.is_class_test and built == only_instance)
        # MLIR strips a type's name only if the constraint names the C++ class.
        named = scope.definition(constraint.text("cppType") or constraint.text("cppClassName"))
        if is_fixed:
            where = condition.code if condition.is_single else only_instance
            return _Typed(hint, condition.classes, where, True, True, False)
        built = built or (foreign_type(builder, scope) if builder else None)
        name = literal(named.name) if named and not named.python and named.has_syntax else ""
        where = ""
        if built or name or says_more(condition, hint, TYPE):
            summary = constraint.text("summary") or (named.full_name if named else "")
            options = {"name": name, "built": built or ""}
            where = scope.module.constraint(constraint.given_name, summary, condition, **options)
        is_own = not hint.startswith("c.") and " | " not in hint
        return _Typed(hint, condition.classes, where, False, bool(built), is_own and not named)
