"""Turns an assembly format into the steps that read and write an op."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING, Any

from conversion.ir.attributes import UNIT
from conversion.ir.base import Type
from conversion.ir.codecs import UnitCodec
from conversion.ir.core import Op
from conversion.ir.declaration import SEGMENTS, Declaration, Declared
from conversion.ir.format import Element, Format, flatten, variables
from conversion.text.state import OpState

if TYPE_CHECKING:
    from conversion.text.parser import Parser
    from conversion.text.printer import Printer

Read = Callable[["Parser", OpState], object]
Write = Callable[["Printer", Op], str]

_BRACKETS = {"mixed": ("[", "]"), "mixed-paren": ("(", ")")}


@cache
def reader(declaration: Declaration, elements: Format) -> tuple[Read, ...]:
    """The steps that read the format."""
    steps = (_read_element(declaration, element) for element in elements)
    return tuple(step for step in steps if step is not None)


def _read_element(declaration: Declaration, element: Element) -> Read | None:
    kind, text, children = element
    if kind == "literal":
        return (lambda p, _: p.accept(text) or p.expected(f"'{text}'")) if text.strip() else None
    if kind == "variable":
        return _read_field(declaration.fields[text])
    if kind == "operands":
        return lambda p, state: _spread(p, state.operands, declaration.operands, p.operands())
    if kind == "type":
        return _read_types(declaration.named_by(children[0]))
    if kind == "functional-type":
        inputs, results = map(declaration.named_by, children)

        def functional_type(parser: Parser, state: OpState) -> None:
            signature = parser.function_type()
            _spread(parser, state.types, inputs, list(signature.inputs), state)
            _spread(parser, state.types, results, list(signature.results))

        return functional_type
    if kind in _BRACKETS:
        dynamic, static = variables(children)
        return lambda p, state: p.mixed(state, dynamic, static, *_BRACKETS[kind])
    if kind == "custom":
        return lambda p, state: getattr(state.kind, f"parse_{text}")(p, state)
    if kind == "group":
        return _read_group(declaration, children)
    keyword = kind.endswith("keyword")
    return lambda p, state: p.attribute_dict(state, keyword)


def _read_field(field: Declared) -> Read:
    name, arity = field.name, field.arity

    def attribute(parser: Parser, state: OpState) -> None:
        start = parser.position
        state.attributes[field.key] = value = field.codec.parse(parser)
        if not field.codec.accepts(value):
            raise parser.error(f"expected {field.codec.description}", start)

    def operand(parser: Parser, state: OpState) -> None:
        is_single = arity == "one" or (arity == "optional" and parser.peek("%"))
        state.operands[name] = [parser.operand()] if is_single else parser.operands()

    def region(parser: Parser, state: OpState) -> None:
        if arity == "one":
            state.regions[name] = [parser.region(state)]
        elif parser.peek("{"):
            state.regions[name] = parser.separated(lambda: parser.region(state))

    def successor(parser: Parser, state: OpState) -> None:
        read = parser.successor
        state.successors[name] = [read()] if arity == "one" else parser.separated(read)

    steps = {"attribute": attribute, "operand": operand, "region": region, "successor": successor}
    return steps[field.role]


def _read_types(fields: list[Declared]) -> Read:
    def single(parser: Parser, state: OpState) -> None:
        state.types[fields[0].name] = [parser.type()]

    def several(parser: Parser, state: OpState) -> None:
        is_empty = all(state.operands.get(field.name) == [] for field in fields)
        _spread(parser, state.types, fields, [] if is_empty else parser.types(), state)

    return single if len(fields) == 1 and fields[0].arity == "one" else several


def _spread(
    parser: Parser,
    target: dict[str, list[Any]],  # Any: names or types
    fields: list[Declared],
    items: list[Any],
    state: OpState | None = None,
) -> None:
    """Shares out a flat list among fields, by the operands that `state` has for each."""
    spare = len(items) - sum(field.arity == "one" for field in fields)
    start = 0
    for field in fields:
        size = 1 if field.arity == "one" else max(spare, 0)
        if state is not None and field.name in state.operands:
            size = len(state.operands[field.name])
        target[field.name] = items[start : start + size]
        start += size
    if start != len(items):
        raise parser.error(f"expected a list of {start}, but the one before this has {len(items)}")


def _read_group(declaration: Declaration, elements: Format) -> Read:
    first, *rest = (e for e in elements if e.kind != "literal" or e.text.strip())
    is_next: Callable[[Parser], bool]
    if first.kind == "literal":
        steps, is_next = reader(declaration, tuple(rest)), lambda p: p.accept(first.text)
    else:
        field, steps = declaration.fields[first.text], reader(declaration, elements)
        sigil = {"operand": "%", "region": "{", "successor": "^"}.get(field.role, "")
        is_next = (lambda p: p.peek(sigil)) if sigil else field.codec.is_next

    def group(parser: Parser, state: OpState) -> None:
        if is_next(parser):
            for step in steps:
                step(parser, state)

    return group


class Writer:
    """The steps that write a format, with MLIR's rules for spaces."""

    def __init__(self, declaration: Declaration, elements: Format) -> None:
        self._declaration = declaration
        named = [declaration.fields[name] for name in variables(elements)]
        self._elided = {field.key for field in named if field.role == "attribute"} | {SEGMENTS}
        self._wants_space, self._after_punctuation = True, False
        self.write = self._sequence(elements)
        self.reads_regions = any(
            declaration.fields[name].role == "region"
            for element in flatten(elements)
            if element.kind in ("custom", "group")
            for name in variables(element.children)
        )
        """Whether the text outside the regions may depend on what is in them."""

    def _sequence(self, elements: Format) -> Write:
        steps = [self._element(element) for element in elements]
        return lambda p, op: "".join([s if isinstance(s, str) else s(p, op) for s in steps])

    def _literal(self, text: str) -> str:
        if not text.strip():
            self._wants_space, self._after_punctuation = False, not text
            return text
        hugging = ">)}]," if self._after_punctuation else "<>(){}[],"
        space = " " if self._wants_space and (len(text) > 1 or text not in hugging) else ""
        self._wants_space = text not in ("<", "(", "{", "[")
        self._after_punctuation = not text[0].isalpha()
        return space + text

    def _element(self, element: Element) -> str | Write:
        kind, text, children = element
        if kind == "literal":
            return self._literal(text)
        if kind == "group":
            anchor, write = self._declaration.fields[text], self._sequence(children)
            return lambda p, op: write(p, op) if _is_present(op, anchor) else ""
        if kind == "variable" and _is_flag(self._declaration.fields[text]):
            return ""
        space = " " if self._wants_space or not self._after_punctuation else ""
        self._wants_space, self._after_punctuation = True, False
        if kind == "custom":
            return lambda p, op: getattr(op, f"print_{text}")(p)
        if kind.startswith("attr-dict"):
            return lambda p, op: p.attribute_dict(op, self._elided, kind.endswith("keyword"))
        content = self._content(element)
        return lambda p, op: space + text if (text := content(p, op)) else ""

    def _content(self, element: Element) -> Write:
        kind, text, children = element
        if kind == "operands":
            return lambda p, op: p.values(op.operands)
        if kind in _BRACKETS:
            dynamic, static = variables(children)
            brackets = _BRACKETS[kind]
            return lambda p, op: p.mixed(getattr(op, dynamic), getattr(op, static), *brackets)
        if kind == "variable":
            return _write_field(self._declaration.fields[text])
        first, *others = map(self._declaration.named_by, children)
        if kind == "type":
            return lambda p, op: p.types(_types(op, first))
        return lambda p, op: p.function_type(_types(op, first), _types(op, others[0]))


writer = cache(Writer)


def _types(op: Op, fields: list[Declared]) -> list[Type]:
    return [value.type for field in fields for value in field.items(op)]


def _write_field(field: Declared) -> Write:
    if field.role == "attribute":
        default = field.default or UNIT
        return lambda p, op: field.codec.spell(p, op.attributes.get(field.key, default))
    if field.role == "operand":
        return lambda p, op: p.values(field.items(op))
    if field.role == "region":
        return lambda p, op: ", ".join(map(p.region, field.items(op)))
    return lambda p, op: ", ".join(map(p.successor, field.items(op)))


def _is_flag(field: Declared) -> bool:
    return field.role == "attribute" and isinstance(field.codec, UnitCodec)


def _is_present(op: Op, field: Declared) -> bool:
    if field.role == "attribute":
        return op.attributes.get(field.key, field.default) is not field.default
    items = field.items(op)
    return any(region.blocks for region in items) if field.role == "region" else bool(items)
