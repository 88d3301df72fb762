"""Checks that an assembly format can read and write everything of its class."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from typing import TYPE_CHECKING, NoReturn

from conversion.ir.base import Parametric
from conversion.ir.directives import DIRECTIVE_KINDS, directive_of, own_directive
from conversion.ir.format import Element, Elements, flatten, variables, without_spaces
from conversion.ir.parameters import Parameters, parameters_of

if TYPE_CHECKING:
    from conversion.ir.core import Op

_ONLY_IN_PARAMETERS = "params", "struct", "dimensions"
_IN_PARAMETERS = "literal", "space", "variable", "group", "sequence", "qualified", "custom", "ref"
_WHOLE_ROLES = "operands", "regions", "successors"
_TYPES = "type", "functional-type"
_OPENS_A_GROUP = "literal", "variable", "type", "qualified", "custom", "params", "struct"


class _Checker:
    def __init__(self, name: str, elements: Elements, fields: Iterable[str]) -> None:
        self.name, self.elements = name, elements
        self.everything = list(flatten(elements))
        for field in sorted({e.text for e in self.of_kind("variable")}.difference(fields)):
            self.fail(f"names ${field}, which is no field")
        for element in flatten(elements, skip=("custom",)):
            if element.kind in ("ref", "string"):
                self.fail(f"has a {element.kind} outside a custom directive")
        for group in self.of_kind("group"):
            if (first := without_spaces(group.children[0].children)[0]).kind not in _OPENS_A_GROUP:
                self.fail(f"opens an optional group with '{first.kind}'")

    def fail(self, problem: str) -> NoReturn:
        raise TypeError(f"the format of {self.name} {problem}")

    def of_kind(self, *kinds: str) -> list[Element]:
        return [element for element in self.everything if element.kind in kinds]

    def check_arguments(self, directives: tuple[str, ...], *allowed: str) -> None:
        for element in self.of_kind(*directives):
            if any(argument.kind not in allowed for argument in element.children):
                self.fail(f"gives '{element.kind}' something other than: {', '.join(allowed)}")

    def check_methods(self, kind: type, name: str) -> None:
        if not all(hasattr(kind, f"{verb}_{name}") for verb in ("parse", "print")):
            self.fail(f"needs the methods parse_{name} and print_{name}")


def check_op_format(kind: type[Op], elements: Elements) -> None:
    """Raises a TypeError that names the first mistake in an op's format."""
    declaration = kind.declaration
    checker = _Checker(kind.__name__, elements, declaration.fields)
    for element in checker.of_kind(*_ONLY_IN_PARAMETERS):
        checker.fail(f"has '{element.kind}', which is for types and attributes")
    checker.check_arguments(_TYPES, "variable", "operands", "results")
    checker.check_arguments(("qualified",), "variable", "type")
    if any(e.kind == "results" for e in flatten(elements, skip=(*_TYPES, "custom"))):
        checker.fail("has 'results' where only their types can stand")
    # A pair of methods may read anything: attributes, and the types of its arguments.
    methods = [e for e in checker.of_kind(*DIRECTIVE_KINDS) if directive_of(kind, e) is None]
    for element in methods:
        checker.check_methods(kind, element.text)
    if [(e.kind, e.children) for e in without_spaces(elements)] == [("custom", ())]:
        return  # the whole syntax is written in Python
    if not methods and not checker.of_kind("attr-dict", "attr-dict-with-keyword"):
        checker.fail("has no attr-dict")
    for clause in (clause for oilist in checker.of_kind("oilist") for clause in oilist.children):
        if not variables(clause.children):
            checker.fail(f"has no variable in the clause '{clause.children[0].text}'")
    _check_placed(kind, checker)
    _check_typed(kind, checker, set(variables(methods)))


def _check_placed(kind: type[Op], checker: _Checker) -> None:
    placed = {
        field.name
        for element in flatten(checker.elements, skip=(*_TYPES, "ref"))
        if element.kind in ("variable", *_WHOLE_ROLES)
        for field in kind.declaration.named_by(element)
    }
    for name, field in kind.declaration.fields.items():
        if field.role in ("operand", "region", "successor") and name not in placed:
            checker.fail(f"leaves out ${name}")
    for element in flatten(checker.elements, skip=(*_TYPES, "custom")):
        if element.kind == "variable" and kind.declaration.fields[element.text].role == "result":
            checker.fail(f"has the result ${element.text}; write type(${element.text})")


def _check_typed(kind: type[Op], checker: _Checker, typed: set[str]) -> None:
    declaration = kind.declaration
    for element in flatten(checker.elements, skip=("ref",)):
        if element.kind in _TYPES:
            for field in (f for child in element.children for f in declaration.named_by(child)):
                if field.role not in ("operand", "result"):
                    checker.fail(f"asks for the type of the {field.role} ${field.name}")
                typed.add(field.name)
    typed.update(field.name for field, _, _ in declaration.inference_order(typed))
    for field in (*declaration.operands, *declaration.results):
        if field.name not in typed:
            checker.fail(f"gives no way to know the type of ${field.name}")


def check_parametric(kind: type[Parametric]) -> None:
    """Raises a TypeError that names the first mistake in the syntax of a type or an attribute."""
    parameters = parameters_of(kind)
    checker = _Checker(f"'{kind.mnemonic}'", parameters.elements, parameters.fields)
    _check_hooks(kind, parameters)
    for element in checker.everything:
        if element.kind not in (*_IN_PARAMETERS, *_ONLY_IN_PARAMETERS, "string"):
            checker.fail(f"has '{element.kind}', which is for ops")
    checker.check_arguments(("qualified", "dimensions", "ref"), "variable")
    checker.check_arguments(("struct",), "variable", "qualified", "params", "custom")
    checker.check_arguments(("custom",), "variable", "ref", "string")
    for element in checker.of_kind("custom"):
        if element.text != "DimensionList" and not own_directive(kind, element):
            checker.check_methods(kind, element.text)
    counts = Counter(parameters.named_by(parameters.elements))
    if any(counts[field] != 1 for field in parameters.listed):
        checker.fail(f"must name each field once: {', '.join(f.name for f in parameters.listed)}")
    for field in parameters.named_by(checker.of_kind("group")):
        if not field.is_optional:
            checker.fail(f"has ${field.name} in an optional group, so the field needs a default")


def _check_hooks(kind: type[Parametric], parameters: Parameters) -> None:
    parses = any("parse_parameters" in vars(b) for b in kind.__mro__ if b is not Parametric)
    if parses != parameters.has_hooks:
        raise TypeError(f"'{kind.mnemonic}' needs both parse_parameters and print_parameters")
    if parses and (parameters.has_own_format or parameters.self_type):
        problem = "has a format or a self type, so use custom<...> in place of parse_parameters"
        raise TypeError(f"'{kind.mnemonic}' {problem}")
