"""Compiles an op's assembly format into the steps that read it."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING, Any

from conversion.ir.codecs import declared_class
from conversion.ir.core import Op
from conversion.ir.declaration import Declared
from conversion.ir.directives import DIRECTIVE_KINDS, argument_names, directive_of
from conversion.ir.format import Element, Elements, flatten, variables, without_spaces
from conversion.text.state import OpState

if TYPE_CHECKING:
    from conversion.text.parser import Parser

Read = Callable[["Parser", OpState], object]
Attempt = Callable[["Parser", OpState], bool]
"""Reads something if it comes next, and says whether it did."""

_SIGILS = {"operand": "%", "region": "{", "successor": "^"}
_NO_TYPE_STARTS = ")", "]", "}", "{", ",", ":", "%", '"', "^"


def _compile(kind: type[Op]) -> tuple[Read, ...]:
    assert kind.assembly_format is not None
    return _Compiler(kind).sequence(kind.assembly_format.elements)


compiled_reader = cache(_compile)
reader: Callable[..., tuple[Read, ...]] = compiled_reader
"""The steps that read an op of a class that has a format."""


class _Compiler:
    def __init__(self, kind: type[Op]) -> None:
        self.kind, self.declaration = kind, kind.declaration

    def sequence(self, elements: Elements) -> tuple[Read, ...]:
        return tuple([self.element(element) for element in elements if element.kind != "space"])

    def element(self, element: Element) -> Read:
        kind, text, children, is_anchor = element
        declaration = self.declaration
        if kind == "literal":
            return lambda p, _: p.accept(text) or p.expected(f"'{text}'")
        if kind == "variable":
            return _read_field(declaration.fields[text], is_anchor)
        if kind == "qualified":  # the name is welcome anywhere
            return self.element(children[0]._replace(is_anchor=is_anchor))
        if kind == "type":
            return _read_types(declaration.named_by(children[0]), is_anchor)
        if kind == "functional-type":
            return _read_functional_type(*map(declaration.named_by, children))
        if kind in ("operands", "regions", "successors"):
            return _read_all(kind, declaration.named_by(element))
        if kind in DIRECTIVE_KINDS:
            if (directive := directive_of(self.kind, element)) is None:
                method: Read = getattr(self.kind, f"parse_{text}")
                return method
            parse, names = directive.parse, argument_names(element)
            return lambda p, state: parse(p, state, *names)
        if kind == "group":
            return self.group(element)
        if kind == "oilist":
            return self.oilist(element)
        if kind == "prop-dict":
            return lambda p, state: p.property_dict(state)
        keyword = kind == "attr-dict-with-keyword"
        return lambda p, state: p.attribute_dict(state, keyword)

    def attempt(self, element: Element) -> Attempt:
        """The step for the element that opens a group."""
        if element.kind == "qualified":
            return self.attempt(element.children[0])
        if element.kind == "literal":
            return lambda p, _: p.accept(element.text)
        step, is_next = self.element(element), self.lookahead(element)

        def attempt(parser: Parser, state: OpState) -> bool:
            start = parser.position
            if is_next(parser):
                step(parser, state)
            return parser.position != start

        return attempt

    def lookahead(self, element: Element) -> Callable[[Parser], bool]:
        if element.kind == "custom":  # it decides by reading something or nothing
            return lambda _: True
        if element.kind == "type":
            return lambda p: p.is_type_next()
        field = self.declaration.fields[element.text]
        if field.role == "attribute":
            return field.codec.is_next
        sigil = "(" if field.sizes_key else _SIGILS[field.role]
        return lambda p: p.peek(sigil)

    def operands_in(self, element: Element) -> list[str]:
        """The operand fields that are empty unless the element reads them."""
        placed = flatten(element.children, skip=("type", "functional-type", "ref"))
        fields = [self.declaration.fields[e.text] for e in placed if e.kind == "variable"]
        return [field.name for field in fields if field.role == "operand"]

    def group(self, element: Element) -> Read:
        then, otherwise = (without_spaces(branch.children) for branch in element.children)
        opens, steps, else_steps = self.attempt(then[0]), *map(self.sequence, (then[1:], otherwise))
        skipped = self.operands_in(element.children[0])

        def group(parser: Parser, state: OpState) -> None:
            is_open = opens(parser, state)
            for step in steps if is_open else else_steps:
                step(parser, state)
            if not is_open:
                for name in skipped:
                    state.operands.setdefault(name, [])

        return group

    def oilist(self, element: Element) -> Read:
        clauses = {clause.children[0].text: self.clause(clause) for clause in element.children}
        operands = self.operands_in(element)

        def oilist(parser: Parser, state: OpState) -> None:
            seen, start = set(), parser.position
            while keyword := next(filter(parser.accept, clauses), None):
                if keyword in seen:
                    raise parser.error(f"the clause '{keyword}' can appear at most once", start)
                seen.add(keyword)
                for step in clauses[keyword]:
                    step(parser, state)
                start = parser.position
            for name in operands:
                state.operands.setdefault(name, [])

        return oilist

    def clause(self, clause: Element) -> tuple[Read, ...]:
        """A clause's only variable is required, as a group's anchor is."""
        is_single = len(set(variables(clause.children))) == 1
        return self.sequence(tuple(e._replace(is_anchor=is_single) for e in clause.children[1:]))


def _read_field(field: Declared, is_required: bool) -> Read:
    name, arity = field.name, field.arity

    def attribute(parser: Parser, state: OpState) -> None:
        state.attributes[field.key] = field.codec.read(parser)

    def optional_attribute(parser: Parser, state: OpState) -> None:
        if field.codec.is_next(parser):
            attribute(parser, state)

    def operand(parser: Parser, state: OpState) -> None:
        is_single = arity == "one" or (arity == "optional" and parser.peek("%"))
        state.operands[name] = [parser.operand()] if is_single else parser.operands()

    def operand_groups(parser: Parser, state: OpState) -> None:
        state.set_operand_groups(name, _groups(parser, parser.operand))

    def region(parser: Parser, state: OpState) -> None:
        state.regions[name] = [parser.region(state)] if arity == "one" else parser.regions(state)

    def successor(parser: Parser, state: OpState) -> None:
        state.successors[name] = [parser.successor()] if arity == "one" else parser.successors()

    if field.role == "attribute":
        may_be_absent = field.optional and not is_required and not field.is_flag
        return optional_attribute if may_be_absent else attribute
    if field.role == "operand":
        return operand_groups if field.sizes_key else operand
    return region if field.role == "region" else successor


def _groups(parser: Parser, item: Callable[[], Any]) -> list[list[Any]]:  # Any: names or types
    """Reads `(a, b), (), (c)`, or nothing."""
    return parser.separated(lambda: parser.delimited("(", item, ")")) if parser.peek("(") else []


def _read_all(storage: str, fields: list[Declared]) -> Read:
    def read(parser: Parser, state: OpState) -> None:
        items = parser.regions(state) if storage == "regions" else getattr(parser, storage)()
        _spread(parser, getattr(state, storage), fields, items)

    return read


def _read_types(fields: list[Declared], is_required: bool) -> Read:
    def several(parser: Parser, state: OpState) -> None:
        is_empty = all(state.operands.get(field.name) == [] for field in fields)
        if is_empty or (not is_required and may_be_empty and _is_no_type_next(parser)):
            _spread(parser, state.types, fields, [], state)
        else:
            _spread(parser, state.types, fields, parser.types(), state)

    may_be_empty = all(field.arity != "one" for field in fields)
    if len(fields) != 1 or (fields[0].arity == "many" and not fields[0].sizes_key):
        return several
    name, read_type = fields[0].name, _type_reader(fields[0])

    def one(parser: Parser, state: OpState) -> None:
        state.types[name] = [read_type(parser)]

    def optional(parser: Parser, state: OpState) -> None:
        operands = state.operands.get(name)
        if operands or (operands is None and (is_required or parser.is_type_next())):
            one(parser, state)
        else:
            state.types[name] = []

    def grouped(parser: Parser, state: OpState) -> None:
        state.types[name] = [type_ for group in _groups(parser, parser.type) for type_ in group]

    return {"one": one, "optional": optional, "many": grouped}[fields[0].arity]


def _type_reader(field: Declared) -> Callable[[Parser], Any]:  # Any: a type of the field's class
    """Where the field allows one class of a dialect, its name may be left out."""
    if declared := declared_class(field.kinds):
        return lambda p: (
            p.type() if p.is_type_next() and not p.is_body_next(declared) else p.stripped(declared)
        )
    if name := field.constraint and field.constraint.type_name:
        return lambda p: p.stripped_by_name(f"!{name}") if p.peek("<") else p.type()
    return lambda p: p.type()


def _is_no_type_next(parser: Parser) -> bool:
    """Unlike `not is_type_next()`, this lets a misspelt type be read, and so be reported."""
    return parser.at_end or parser.peek(_NO_TYPE_STARTS) or "." in parser.next_word()


def _read_functional_type(inputs: list[Declared], results: list[Declared]) -> Read:
    def functional_type(parser: Parser, state: OpState) -> None:
        signature = parser.function_type()
        _spread(parser, state.types, inputs, list(signature.inputs), state)
        _spread(parser, state.types, results, list(signature.results))

    return functional_type


def _spread(
    parser: Parser,
    target: dict[str, list[Any]],  # Any: names, types, regions or blocks
    fields: list[Declared],
    items: list[Any],
    state: OpState | None = None,
) -> None:
    """Shares out a flat list among fields: by the operands that `state` has, or else evenly."""
    variadics = sum(field.arity != "one" for field in fields)
    share = max(len(items) - len(fields) + variadics, 0) // (variadics or 1)
    start = 0
    for field in fields:
        size = 1 if field.arity == "one" else share
        if state is not None and field.name in state.operands:
            size = len(state.operands[field.name])
        target[field.name] = items[start : start + size]
        start += size
    if start != len(items):
        raise parser.error(f"expected a list of {start}, but the one before this has {len(items)}")
