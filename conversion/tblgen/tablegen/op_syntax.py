"""An op's assembly format, and the hooks for the parts of it that are C++."""

from collections.abc import Mapping
from functools import cache
from types import SimpleNamespace
from typing import Any

from conversion.ir import fields as field_kinds
from conversion.ir.declaration import Declaration, Declared
from conversion.ir.diagnostics import Diagnostic
from conversion.ir.format import Element, Elements, flatten, variables, without_spaces
from conversion.ir.format_checks import check_op_format
from conversion.ir.types import INDEX, element_of
from conversion.tblgen.python.classes import INFERENCE, Class, Field
from conversion.tblgen.python.module import Module, add_syntax
from conversion.tblgen.python.source import literal
from conversion.tblgen.tablegen import formats
from conversion.tblgen.tablegen.records import Record

_Shape = tuple[tuple[str, str, bool, str, bool], ...]
"""Of each field: its name and kind, whether its type can be built, what that follows, and how."""


class OpSyntax:
    """The syntax of one op. Declaring its attributes takes a look at `needed` and `spelled`."""

    def __init__(self, record: Record, module: Module) -> None:
        self._record, self._module = record, module
        self._elements: Elements | None = None
        self._is_cpp = bool(record.number("hasCustomAssemblyFormat"))
        if record.has("assemblyFormat"):
            try:
                self._elements = formats.elements_of(record.text("assemblyFormat"))
            except TypeError as error:
                self._give_up(error)
        self.needed, self.spelled = _attribute_uses(self._elements or ())
        """The variables outside any group, and those that no keyword stands for."""

    def _give_up(self, error: TypeError) -> None:
        message = f"the format of '{self._record.name}' is left to a hook: {error}"
        self._module.warnings.append(Diagnostic("warning", message, self._record.origin))
        self._elements, self._is_cpp = None, True

    def typed_fields(self, python: Class) -> set[str] | None:
        """The names of the fields whose types the format states; None if there is no format."""
        if self._elements is None:
            return None
        typed = _typed(self._elements)
        return {f.name for f in python.fields if f"${f.key}" in typed or f"{f.role}s" in typed}

    def add_to(self, python: Class) -> None:
        """Gives the class its format and its hooks."""
        if (typed := self.typed_fields(python)) is not None:
            try:
                self._add_format(python, self._elements or (), typed)
            except TypeError as error:
                self._give_up(error)
        if self._is_cpp and self._elements is None:
            add_syntax(python)

    def _add_format(self, python: Class, elements: Elements, typed: set[str]) -> None:
        _check_segments(python, elements)
        rewriter = formats.Rewriter(python, self._module, _standard_directive)
        elements = rewriter.rewrite(elements)
        shape = tuple((f.name, f.kind, f.is_buildable, f.like, f.is_derived) for f in python.fields)
        text, needs_inference = _completed(
            elements, shape, frozenset(typed), tuple(rewriter.directives)
        )
        python.keywords["format"] = literal(text)
        python.settings |= rewriter.directives
        if needs_inference:
            python.settings[INFERENCE] = "ods.Inference()"


def _check_segments(python: Class, elements: Elements) -> None:
    """MLIR then has the sizes in the `attr-dict`, where a format here never writes them."""
    settings = python.settings
    variadics = sum(field.role == "operand" and field.arity != "one" for field in python.fields)
    has_segments = "has_operand_segments" in settings or (
        variadics > 1 and "equal_variadics" not in settings
    )
    placed = flatten(elements, skip=("type", "functional-type", "ref")) if has_segments else ()
    if any(element.kind == "operands" for element in placed):
        raise TypeError("it lists all operands, though they have segment sizes")
    if "has_result_segments" in settings and "results" in _typed(elements):
        raise TypeError("it lists all results, though they have segment sizes")


@cache
def _attribute_uses(elements: Elements) -> tuple[set[str], set[str]]:
    outside = flatten(elements, skip=("group", "oilist", "custom"))
    needed = {element.text for element in outside if element.kind == "variable"}
    everything = list(flatten(elements, skip=("custom",)))
    spelled = {element.text for element in everything if element.kind == "variable"}
    for element in everything:
        for branch in element.children if element.kind in ("group", "oilist") else ():
            is_single = element.kind == "oilist" and len(variables(branch.children)) == 1
            is_first = element.kind == "oilist" or branch is element.children[0]
            after_opener = without_spaces(branch.children)[is_first:]
            spelled -= {each.text for each in after_opener if each.is_anchor or is_single}
    return needed, spelled


@cache
def _typed(elements: Elements) -> set[str]:
    """What the `type` directives name: `$field`, `operands` or `results`."""
    directives = (
        e for e in flatten(elements, skip=("ref",)) if e.kind in ("type", "functional-type")
    )
    return {formats.spell([child]) for each in directives for child in each.children}


@cache
def _completed(
    elements: Elements, shape: _Shape, typed: frozenset[str], directives: tuple[str, ...]
) -> tuple[str, bool]:
    """The text, and whether it ends with the hook that infers types. Raises a TypeError."""
    declaration = Declaration({row[0]: _declared(*row) for row in shape})
    known = typed.union(field.name for field, _, _ in declaration.inference_order(set(typed)))
    # How many values a variadic result has follows from no other type.
    known -= {field.name for field in declaration.results if field.arity != "one"} - typed
    values = (*declaration.operands, *declaration.results)
    unknown = [Element("variable", field.name) for field in values if field.name not in known]
    if unknown:
        types = tuple(formats.wrapped("type", variable) for variable in unknown)
        elements = (*elements, Element("custom", INFERENCE, types))
    members = dict.fromkeys([*directives, INFERENCE], formats.STAND_IN)
    kind: Any = SimpleNamespace(
        __name__="the op", declaration=declaration, **members
    )  # Any: a class
    check_op_format(kind, elements)
    return formats.spell(elements), bool(unknown)


@cache
def _declared(name: str, kind: str, is_buildable: bool, like: str, is_derived: bool) -> Declared:
    specifier = field_kinds.Specifier(
        where=INDEX if is_buildable else None, like=like, derive=element_of if is_derived else None
    )
    hint = getattr(field_kinds, kind)
    return Declared(name, hint[int] if kind == "Attr" else hint, specifier)


def _standard_directive(element: Element, fields: Mapping[str, Field]) -> Element | None:
    """MLIR's own directives, in the forms that are built in here."""
    match element:
        case Element("custom", "DimensionList", [Element("variable", sizes)]):
            found = element
        case Element(
            "custom", "DynamicIndexList", [Element("variable"), Element("variable", sizes), *rest]
        ):
            rest = [each for each in rest if each != Element("string", "{}")]  # no list of types
            delimiters = [each.text.rpartition("::")[2] for each in rest if each.kind == "string"]
            if len(delimiters) != len(rest) or delimiters not in ([], ["Paren"], ["Square"]):
                return None
            found = element._replace(children=element.children[:2])
            if delimiters == ["Paren"]:
                found = found._replace(kind="mixed-paren", text="")
        case _:
            return None
    field = fields[sizes]
    if field.hint not in ("tuple[int, ...]", "c.Shape") or "codec" in field.options:
        return None
    field.hint = "c.Shape"
    return found
