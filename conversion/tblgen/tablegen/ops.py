"""The classes of a dialect's ops."""

import re
from collections.abc import Iterable

from conversion.support.graphs import post_order
from conversion.tblgen.python.classes import Class, Field
from conversion.tblgen.python.module import add_verifier
from conversion.tblgen.python.names import camel_case
from conversion.tblgen.python.source import literal, paragraphs
from conversion.tblgen.tablegen import cpp
from conversion.tblgen.tablegen.attributes import Attributes
from conversion.tblgen.tablegen.effects import add_effects
from conversion.tblgen.tablegen.inference import relate_types
from conversion.tblgen.tablegen.op_syntax import OpSyntax
from conversion.tblgen.tablegen.records import Record
from conversion.tblgen.tablegen.scope import Scope, dialect_name
from conversion.tblgen.tablegen.traits import Traits, add_bases, add_checks, check_region
from conversion.tblgen.tablegen.values import Values, arity_of

_IMPLICIT_TERMINATOR = "SingleBlockImplicitTerminator"
_BARE_NAME = r"[A-Za-z_][\w$.]*"


class _Op:
    """An op's record, and its class."""

    def __init__(self, record: Record, scope: Scope) -> None:
        self.record, self.traits = record, Traits(record)
        self.dialect = scope.dialects[dialect_name(record)]
        self.name = f"{self.dialect.name}.{record.text('opName')}"
        self.namespace = record.text("cppNamespace")
        # As in C++, the class is named by what follows the first underscore.
        prefix, _, rest = record.given_name.partition("_")
        cpp_name = rest or prefix or record.text("opName")
        self.cpp_name = cpp.qualified(f"{self.namespace}::{cpp_name}")
        name = camel_case(cpp_name)
        self.python = Class(scope.module.names.take(name if name.endswith("Op") else f"{name}Op"))


class OpClasses:
    """Writes the class of each op of the dialects."""

    def __init__(self, scope: Scope, attributes: Attributes, values: Values) -> None:
        self._scope, self._attributes, self._values = scope, attributes, values
        self._ops: dict[str, _Op] = {}

    def declare_all(self, records: Iterable[Record]) -> None:
        """Adds them to the module in the order of their names, but each after its terminator."""
        by_name = {(dialect_name(each), each.text("opName")): each for each in records}
        ops = [_Op(record, self._scope) for _, record in sorted(by_name.items())]
        self._ops = {op.cpp_name: op for op in ops}
        written: set[_Op] = set()
        for op in post_order(ops, lambda op: self._named_by(op, _IMPLICIT_TERMINATOR)):
            self._declare(op)
            for terminator in written.intersection(self._named_by(op, _IMPLICIT_TERMINATOR)):
                settings = {"terminator": terminator.python.name, "implicit_terminator": "True"}
                op.python.settings = settings | op.python.settings
            written.add(op)
            self._scope.module.ops.append(op.python)
        for op in ops:
            op.dialect.members["ops"].append(op.python)

    def _named_by(self, op: _Op, trait: str) -> list[_Op]:
        """The ops that a trait names; none unless all are being imported."""
        found = [
            self._scope.find(self._ops, name, op.namespace) for name in op.traits.arguments(trait)
        ]
        return list(filter(None, found)) if all(found) else []

    def _declare(self, op: _Op) -> None:
        record, python, traits = op.record, op.python, op.traits
        python.keywords["name"] = literal(op.name)
        python.doc = paragraphs(record.text("summary"), record.text("description"))
        syntax = OpSyntax(record, self._scope.module)
        decorators = self._add_fields(op, syntax)
        add_bases(python, traits)
        add_effects(python, traits, decorators)
        python.bases = python.bases or ["c.Op"]
        add_checks(python, traits)
        relate_types(python, traits, syntax.typed_fields(python), self._scope)
        if parents := self._named_by(op, "HasParent"):
            python.check("verify", "check_parent", *[literal(parent.name) for parent in parents])
        dialect = record.required("opDialect")
        if dialect.has("usePropertiesForAttributes") and not dialect.number(
            "usePropertiesForAttributes"
        ):
            python.settings["has_properties"] = "False"
        if _has_own_default_dialect(record, traits):
            python.settings["default_dialect"] = literal(op.dialect.name)
        if re.fullmatch(_BARE_NAME, op.name, re.ASCII):
            syntax.add_to(python)
        if record.number("hasVerifier") or record.number("hasRegionVerifier") or traits.predicates:
            add_verifier(python, *[trait.text("summary") for trait in traits.predicates])
        # Attributes with a default come last, so that the constructor can do without them.
        python.fields.sort(
            key=lambda field: field.role == "attribute" and "default" in field.options
        )

    def _add_fields(self, op: _Op, syntax: OpSyntax) -> dict[Field, list[Record]]:
        """Returns the decorators of each field."""
        python, decorators = op.python, {}
        declared = [
            (role, *_unwrapped(op.record, each), key)
            for role in ("arguments", "regions", "successors", "results")
            for each, key in op.record.dag(role)
        ]
        group_sizes = {constraint.text("segmentAttrName") for _, constraint, _, _ in declared} - {
            ""
        }
        for role, constraint, variable, key in declared:
            if key in group_sizes:
                continue
            if role == "arguments" and not constraint.isa("TypeConstraint"):
                if not key or not (constraint.isa("Attr") or constraint.isa("Property")):
                    raise op.record.error("has an argument that is no operand or named attribute")
                field = python.add_field("attribute", key)
                uses = {"is_needed": key in syntax.needed, "is_spelled": key in syntax.spelled}
                self._attributes.declare(field, constraint, **uses)
            else:
                role, arity = "operand" if role == "arguments" else role[:-1], arity_of(constraint)
                if (role in ("operand", "result")) != constraint.isa("TypeConstraint"):
                    raise op.record.error(
                        f"has '{constraint.name}' as a {role}, which it cannot be"
                    )
                field = python.add_field(role, key or role + "s" * (arity == "many"), arity=arity)
                field.key = key
                if role == "region":
                    check_region(python, field, constraint)
                elif role != "successor":
                    self._values.declare(field, constraint)
            if variable:
                field.doc = paragraphs(variable.text("summary"))
                decorators[field] = variable.records("decorators")
        return decorators


def _unwrapped(op: Record, argument: Record | str) -> tuple[Record, Record | None]:
    """The constraint of an argument or a result, and the `Arg` or `Res` around it."""
    if isinstance(argument, str):
        raise op.error("has a string where a constraint belongs")
    if argument.isa("OpVariable"):
        return argument.required("constraint"), argument
    return argument, None


def _has_own_default_dialect(op: Record, traits: Traits) -> bool:
    """Whether the ops in its regions are written without the dialect's name."""
    code = op.text("extraClassDeclaration") + op.text("extraClassDefinition")
    if "getDefaultDialect" in code and "OpAsmOpInterface" in traits:
        returned = re.search(r"getDefaultDialect\(\)\s*\{\s*return\s*([^;]*);", code)
        name = f'"{dialect_name(op)}"'
        return bool(returned and (returned[1] == name or "getDialectNamespace" in returned[1]))
    interfaces = traits.named.get("OpAsmOpInterface", ())
    return any("getDefaultDialect" in each.texts("alwaysOverriddenMethods") for each in interfaces)
