"""The classes of a dialect's types and attributes."""

import re
from collections.abc import Mapping

from conversion.ir.base import Attribute, parameter, self_type
from conversion.ir.diagnostics import Diagnostic
from conversion.ir.format import Element, Elements
from conversion.support.graphs import post_order
from conversion.support.records import REQUIRED
from conversion.tblgen.python.classes import Class, Field
from conversion.tblgen.python.conditions import ATTRIBUTE, TYPE, annotation, says_more
from conversion.tblgen.python.module import add_syntax, add_verifier
from conversion.tblgen.python.source import call, literal, paragraphs
from conversion.tblgen.tablegen import cpp, formats, storage
from conversion.tblgen.tablegen.builtins import DENSE_ARRAYS
from conversion.tblgen.tablegen.enums import Enums
from conversion.tblgen.tablegen.predicates import Predicates
from conversion.tblgen.tablegen.records import Record
from conversion.tblgen.tablegen.scope import Definition, Scope, dialect_name
from conversion.tblgen.tablegen.storage import Storage

_OPAQUE = Storage("object", "", True, has_cpp_syntax=True)
_PLAIN = {
    "bool": storage.BOOL,
    "double": storage.floating("c.F64"),
    "float": storage.floating("c.F32"),
    "APFloat": storage.floating("c.F64")._replace(has_cpp_syntax=True),
    "APInt": storage.integer("c.I64")._replace(has_cpp_syntax=True),
    "AffineMap": Storage("c.AffineMap", "c.AffineMapCodec()"),
    **dict.fromkeys(
        ("StringRef", "string"),
        storage.STRING._replace(
            constant=lambda code: '""' if cpp.is_empty_value(code) else cpp.string(code)
        ),
    ),
}


def _cpp_type(parameter: Record | str) -> str:
    if isinstance(parameter, str):
        return parameter.strip()
    fields = "cppType", "storageType", "cppClassName"
    return next(filter(None, map(parameter.text, fields)), "").strip()


class ParametricClasses:
    """Fills in the class of each `TypeDef` and `AttrDef` of the dialects."""

    def __init__(self, scope: Scope, predicates: Predicates, enums: Enums) -> None:
        self._scope, self._predicates, self._enums = scope, predicates, enums
        self._unwritten = {d.python.name for d in scope.definitions.values() if d.python}

    def declare_all(self) -> None:
        """Adds them to the module, each after those that its parameters name."""
        own = sorted(
            (d for d in self._scope.definitions.values() if d.python), key=lambda d: d.name
        )
        for definition in post_order(own, self._named_by):
            assert definition.python is not None
            self._declare(definition, definition.python)
            self._unwritten.remove(definition.python.name)
            self._scope.module.parametric.append(definition.python)
            dialect = self._scope.dialects[dialect_name(definition.record)]
            dialect.members["types" if definition.is_type else "attributes"].append(
                definition.python
            )

    def _named_by(self, definition: Definition) -> list[Definition]:
        names = (
            n for each, _ in definition.parameters for n in re.findall(cpp.NAME, _cpp_type(each))
        )
        found = (self._scope.definition(name, definition.namespace) for name in names)
        return [each for each in found if each and each.python]

    def _declare(self, definition: Definition, python: Class) -> None:
        record = definition.record
        python.keywords["name"] = literal(definition.name)
        description = "" if record.has("enum") else record.text("description")
        python.doc = paragraphs(record.text("summary"), description)
        for index, (each, key) in enumerate(definition.parameters):
            self._parameter(python, each, key or f"parameter{index}", definition.namespace)
        has_defaults = is_keyword_only = False
        for field in python.fields:
            is_keyword_only |= has_defaults and "default" not in field.options
            has_defaults |= "default" in field.options
            if is_keyword_only:
                field.options["kw_only"] = "True"
        definition.is_plain = self._syntax(record, python)
        if "format" in python.keywords:
            python.keywords["stripped"] = "True"
        if record.number("genVerifyDecl"):
            add_verifier(python)

    # Parameters

    def _parameter(self, python: Class, record: Record | str, key: str, namespace: str) -> None:
        cpp_type = _cpp_type(record)
        if isinstance(record, str):
            self._held(cpp_type, namespace).give_to(field := python.add_field("parameter", key))
            self._quote_forward_names(field)
            return
        is_self_type = record.isa("AttributeSelfTypeParameter")
        field = python.add_field("parameter", "type" if is_self_type else key)
        held = self._held(cpp_type, namespace, has_parser=record.has("parser"))
        if record.isa("TypeConstraint"):
            held = self._constrained(python, field, record)
        is_standard = record.isa("StringRefParameter") or record.isa("EnumParameter")
        if (record.has("parser") or record.has("printer")) and not is_standard:
            held = held._replace(has_cpp_syntax=True)
        cpp_default = record.text("defaultValue").strip()
        default = held.constant(cpp_default) if cpp_default else None
        if is_self_type:
            field.key, field.specifier, field.hint = key, "self_type", held.hint
            return
        if cpp_default:  # one that is not recognized is left out of the text, as it was read
            field.options["default"] = default or "None"
        held.give_to(field, may_be_none=bool(cpp_default) and not default)
        field.doc = "" if record.isa("EnumParameter") else paragraphs(record.text("summary"))
        self._quote_forward_names(field)

    def _quote_forward_names(self, field: Field) -> None:
        if self._unwritten.isdisjoint(re.findall(r"(?<![\w.])\w+", field.hint)):
            return
        field.hint = literal(field.hint)

    def _constrained(self, python: Class, field: Field, constraint: Record) -> Storage:
        condition = self._predicates.of(constraint, TYPE)
        hint = annotation(condition.classes, TYPE)
        if says_more(condition, hint, TYPE):
            module = self._scope.module
            name = module.constraint(constraint.given_name, constraint.text("summary"), condition)
            python.check("verify", "check_field", literal(field.name), name)
        held = storage.as_it_is(hint, TYPE)
        is_class_known = self._scope.definition(_cpp_type(constraint)) is not None
        if hint.startswith("c.") or " | " in hint or is_class_known:
            return held
        return storage.as_it_is(TYPE, TYPE)

    def _held(self, cpp_type: str, namespace: str, has_parser: bool = False) -> Storage:
        """How a parameter of a C++ type is held."""
        scope, name = self._scope, cpp.qualified(cpp_type)
        if inner := cpp.template_argument(cpp_type, "optional", "Optional"):
            held = self._held(inner, namespace)
            return held._replace(hint=f"{held.hint} | None", constant=lambda _: None)
        if inner := cpp.template_argument(cpp_type, "ArrayRef", "SmallVector", "vector"):
            item = self._held(inner, namespace)
            held = storage.array(item)
            return held._replace(is_implied=item.is_implied)
        if record := scope.find(scope.enums, cpp_type, namespace):
            enum = self._enums.of(record)
            return storage.enum_case(enum, (enum.quotes_lists and not has_parser) or None)
        if definition := scope.definition(cpp_type, namespace):
            return storage.declared(definition)
        if found := storage.cpp_integer(cpp_type) or _PLAIN.get(cpp.last_name(cpp_type)):
            return found
        if name == "FlatSymbolRefAttr":  # as a string, it would be no use of the symbol
            name = "SymbolRefAttr"
        if found := storage.builtin(name):
            if found.codec.startswith("c.SizesCodec"):
                codec = call("ods.DenseArrayParameter", DENSE_ARRAYS[name])
                found = found._replace(codec=codec, is_implied=False)
            return found._replace(constant=lambda _: None)  # a null attribute is no empty one
        if interface := scope.find(scope.interfaces, cpp_type, namespace):
            root = TYPE if interface.isa("TypeInterface") else ATTRIBUTE
            return storage.as_it_is(root, root)
        if kind := re.fullmatch(r"[\w:]+?(Attr|Type)(?:Interface)?", name):
            root = TYPE if kind[1] == "Type" else ATTRIBUTE
            return storage.as_it_is(root, root)
        return _OPAQUE

    # Syntax

    def _syntax(self, record: Record, python: Class) -> bool:
        """Gives the class its format, and returns whether that needs no hook."""
        text = record.text("assemblyFormat")
        listed = [f"${field.name}" for field in python.fields if field.specifier != "self_type"]
        if not record.has("assemblyFormat"):
            if not listed and not record.number("hasCustomAssemblyFormat"):
                return True
            add_syntax(python, *listed)
            return False
        rewriter = formats.Rewriter(python, self._scope.module, _standard_directive)
        try:
            elements = rewriter.rewrite(_expanded(formats.elements_of(text), python))
            _check(python, text := formats.spell(elements), rewriter.directives)
        except TypeError as error:
            message = f"the format of '{record.name}' is left to a hook: {error}"
            self._scope.module.warnings.append(Diagnostic("warning", message, record.origin))
            add_syntax(python, *listed)
            return False
        python.settings |= rewriter.directives
        if text:
            python.keywords["format"] = literal(text)
        return not rewriter.directives


def _expanded(elements: Elements, python: Class) -> Elements:
    """Lists the fields of each `struct(params)` and `params`, if some have their syntax in C++."""
    if not any(field.has_cpp_syntax for field in python.fields):
        return elements
    fields = [Element("variable", f.key) for f in python.fields if f.specifier != "self_type"]

    def expand(element: Element, separator: Elements) -> Elements:
        if element.kind == "params":
            return tuple(e for field in fields for e in (*separator, field))[len(separator) :]
        inside = () if element.kind == "struct" else separator
        children = tuple(e for child in element.children for e in expand(child, inside))
        return (element._replace(children=children),)

    return tuple(e for each in elements for e in expand(each, (Element("literal", ","),)))


def _standard_directive(element: Element, fields: Mapping[str, Field]) -> Element | None:
    match element:
        case Element("custom", "DimensionList", [Element("variable", name)]):
            if fields[name].hint == "tuple[int, ...]" and "codec" not in fields[name].options:
                fields[name].hint = "c.Shape"
                return element
    return None


def _check(python: Class, format: str, directives: Mapping[str, str]) -> None:
    """Raises the TypeError that the class would raise when its module is loaded."""
    members: dict[str, object] = dict.fromkeys(directives, formats.STAND_IN)
    for field in python.fields:
        default = None if "default" in field.options else REQUIRED
        members[field.name] = (
            self_type() if field.specifier == "self_type" else parameter(default=default)
        )
    members["__annotations__"] = {field.name: object for field in python.fields}
    type(python.name, (Attribute,), members, name=python.name, format=format)
