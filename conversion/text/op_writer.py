"""Compiles an op's assembly format into the steps that write it."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache, partial
from typing import TYPE_CHECKING

from conversion.ir.base import Type
from conversion.ir.codecs import declared_class
from conversion.ir.core import Op
from conversion.ir.declaration import Declared
from conversion.ir.directives import (
    DIRECTIVE_KINDS,
    Directive,
    argument_names,
    directive_of,
    is_cacheable,
)
from conversion.ir.format import (
    Element,
    Elements,
    Spacing,
    branches,
    flatten,
    variables,
    without_spaces,
)

if TYPE_CHECKING:
    from conversion.text.printer import Printer

Write = Callable[["Printer", Op], str]
Condition = Callable[[Op], bool]


class Writer:
    """Writes what follows the name of an op whose class has a format."""

    def __init__(self, kind: type[Op]) -> None:
        assert kind.assembly_format is not None
        elements = kind.assembly_format.elements
        self._kind, self._declaration = kind, kind.declaration
        self._spacing = Spacing()
        named = (self._declaration.fields[name] for name in variables(elements))
        self._elided = {field.key for field in named if field.role == "attribute"}
        self._has_prop_dict = any(element.kind == "prop-dict" for element in elements)
        self.follows_signature = True
        """Whether the text outside the regions depends on nothing but the op's `signature()`."""
        self._guards: tuple[Condition, ...] = ()
        self._undefined: list[tuple[Condition, ...]] = []
        """For each directive that is not defined, what must hold for a reader to get to it."""
        self.write = self._sequence(elements)

    def can_write(self, op: Op) -> bool:
        """Whether the op's text needs no directive that is not defined."""
        undefined = self._undefined
        return not (undefined and any(all(holds(op) for holds in guards) for guards in undefined))

    def _guarded(self, elements: Elements, guard: Condition, *, is_guarded: bool = False) -> Write:
        outer, self._guards = self._guards, (*self._guards, guard)
        write = self._sequence(elements, is_guarded=is_guarded)
        self._guards = outer
        return write

    def _sequence(self, elements: Elements, *, is_guarded: bool = False) -> Write:
        """`is_guarded` is whether a reader that gets this far knows that the attributes follow."""
        steps = [self._element(element, is_guarded) for element in elements]
        return lambda p, op: "".join([s if isinstance(s, str) else s(p, op) for s in steps])

    def _element(self, element: Element, is_guarded: bool) -> str | Write:
        kind, text, _, _ = element
        if kind == "literal":
            return self._spacing.literal(text)
        if kind == "space":
            return (lambda p, _: p.newline()) if text == "\n" else self._spacing.space(text)
        if kind == "group":
            return self._group(element)
        if kind == "oilist":
            return self._oilist(element)
        if kind in ("attr-dict", "attr-dict-with-keyword", "prop-dict"):
            return self._dictionary(kind)
        if kind == "variable" and self._declaration.fields[text].is_flag:
            return ""
        space = self._spacing.before_variable()
        if kind == "custom" and directive_of(self._kind, element) is None:
            method = getattr(self._kind, f"print_{text}")  # which writes its own space
            self.follows_signature &= is_cacheable(method)
            return lambda p, op: method(op, p)
        content = self._content(element, is_guarded)

        def spaced(printer: Printer, op: Op) -> str:
            written = content(printer, op)
            return space + written if written else ""

        return spaced

    def _dictionary(self, kind: str) -> Write:
        self._spacing.dictionary()
        elided = self._elided
        if kind == "prop-dict":
            return lambda p, op: p.property_dict(op, elided)
        if self._has_prop_dict:
            elided = elided | self._declaration.inherent
        keyword = kind == "attr-dict-with-keyword"
        return lambda p, op: p.attribute_dict(op, elided, keyword)

    def _group(self, group: Element) -> Write:
        anchor, present, _ = branches(group)
        then, otherwise = (branch.children for branch in group.children)
        opener, is_present = without_spaces(then)[0], self._presence(anchor)
        if opener.kind == "custom":  # a reader calls it in any case
            self._note_use(directive_of(self._kind, opener))
        is_open = is_present if present is then else lambda op: not is_present(op)
        if_open = self._guarded(then, is_open, is_guarded=opener.kind == "literal")
        if_closed = self._guarded(otherwise, lambda op: not is_open(op))
        return lambda p, op: if_open(p, op) if is_open(op) else if_closed(p, op)

    def _note_use(self, directive: Directive | None) -> None:
        if directive is not None and not directive.is_defined:
            self._undefined.append(self._guards)

    def _oilist(self, oilist: Element) -> Write:
        clauses = [
            (
                guard := self._presence(clause),
                self._guarded(clause.children, guard, is_guarded=True),
            )
            for clause in oilist.children
        ]
        return lambda p, op: "".join(
            [write(p, op) for is_present, write in clauses if is_present(op)]
        )

    def _presence(self, element: Element) -> Condition:
        """Tells whether any field that the element writes holds something."""
        fields = [
            field
            for each in flatten([element], skip=("ref",))
            if each.kind in ("variable", "operands", "results", "regions", "successors")
            for field in self._declaration.named_by(each)
        ]
        self.follows_signature &= all(field.role != "region" for field in fields)
        if len(fields) == 1:
            return partial(_is_present, fields[0])
        return lambda op: any(_is_present(field, op) for field in fields)

    def _content(self, element: Element, is_guarded: bool, is_qualified: bool = False) -> Write:
        kind, text, children, _ = element
        declaration = self._declaration
        if kind == "qualified":
            return self._content(children[0], is_guarded, is_qualified=True)
        if kind in DIRECTIVE_KINDS:
            directive = directive_of(self._kind, element)
            assert directive is not None
            self._note_use(directive)
            print_, names = directive.print, argument_names(element)
            self.follows_signature &= is_cacheable(print_)
            return lambda p, op: print_(p, op, *names)
        if kind == "variable":
            # Where MLIR must look ahead for an attribute, it knows it only by its name.
            field = declaration.fields[text]
            may_be_absent = field.role == "attribute" and (field.optional or element.is_anchor)
            return _write_field(field, is_qualified or (may_be_absent and not is_guarded))
        if kind == "operands":
            return lambda p, op: p.values(op.operands)
        if kind == "regions":
            return lambda p, op: ", ".join(map(p.region, op.regions))
        if kind == "successors":
            return lambda p, op: ", ".join(map(p.successor, op.successors))
        first, *others = map(declaration.named_by, children)
        if kind == "type":
            return _write_types(first, is_qualified or children[0].kind != "variable")
        return lambda p, op: p.function_type(_types(op, first), _types(op, others[0]))


compiled_writer = cache(Writer)
writer: Callable[..., Writer] = compiled_writer


def _types(op: Op, fields: list[Declared]) -> list[Type]:
    return [value.type for field in fields for value in field.items(op)]


def _write_types(fields: list[Declared], is_qualified: bool) -> Write:
    if len(fields) == 1:
        (field,) = fields
        if field.sizes_key:
            return lambda p, op: ", ".join(f"({p.types_of(g)})" for g in getattr(op, field.name))
        declared = declared_class(field.kinds)
        if declared and declared.prints_stripped and field.arity == "one" and not is_qualified:

            def stripped(printer: Printer, op: Op) -> str:
                type_ = getattr(op, field.name).type
                return printer.stripped(type_) if type(type_) is declared else printer.type(type_)

            return stripped
    return lambda p, op: p.types(_types(op, fields))


def _write_field(field: Declared, is_qualified: bool) -> Write:
    if field.role == "attribute":
        codec = field.codec.qualified() if is_qualified else field.codec

        def attribute(printer: Printer, op: Op) -> str:
            found = op.attributes.get(field.key, field.default)
            return "" if found is None else codec.spell(printer, found)

        return attribute
    if field.sizes_key:
        return lambda p, op: ", ".join([f"({p.values(g)})" for g in getattr(op, field.name)])
    if field.role == "operand":
        return lambda p, op: p.values(field.items(op))
    if field.role == "region":
        return lambda p, op: ", ".join(map(p.region, field.items(op)))
    return lambda p, op: ", ".join(map(p.successor, field.items(op)))


def _is_present(field: Declared, op: Op) -> bool:
    if field.role == "attribute":
        return op.attributes.get(field.key, field.default) is not field.default
    if field.role == "region":
        return any(region.blocks for region in field.items(op))
    return bool(getattr(op, field.name))
