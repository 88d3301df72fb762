"""Custom directives: the parts of an op's syntax that are written in Python."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from conversion.ir.diagnostics import ParseError
from conversion.ir.format import Element
from conversion.support.generics import TypeVar

if TYPE_CHECKING:
    from conversion.ir.core import Op
    from conversion.text.parser import Parser
    from conversion.text.printer import Printer
    from conversion.text.state import OpState

_Print = TypeVar("_Print", bound=Callable[..., str])

_CACHEABLE: set[object] = set()


def cacheable(print_: _Print) -> _Print:
    """Promises that a directive's text follows from the op's class, attributes and types alone.

    Ops that agree in those then share the text, with their own operands filled in.
    """
    _CACHEABLE.add(print_)
    return print_


def is_cacheable(print_: object) -> bool:
    """Whether a print function is marked `@cacheable`."""
    return print_ in _CACHEABLE


class UndefinedDirectiveError(ParseError):
    """The text needs a directive that is not defined, so no other spelling of the op is tried."""


class Directive:
    """A custom directive that any op can apply to any of its fields.

    As an op's class attribute `Name`, it is `custom<Name>(...)`. `parse(parser, state, ...)` and
    `print(printer, op, ...)` get the name of each argument's field. The format adds the space.
    A type's or an attribute's gets values: `parse(parser, ...)` those inside `ref`, and returns the
    others, and `print(printer, ...)` all of them.
    """

    is_defined = True
    """While it is not, ops that need it are written in generic form, and types stay text."""

    def __init__(self, parse: Callable[..., object], print: Callable[..., str]) -> None:
        self.parse = parse
        self.print = print


def _index_list(opening: str, closing: str) -> Directive:
    def parse(parser: Parser, state: OpState, dynamic: str, static: str) -> None:
        parser.mixed(state, dynamic, static, opening, closing)

    @cacheable
    def print_(printer: Printer, op: Op, dynamic: str, static: str) -> str:
        return printer.mixed(getattr(op, dynamic), getattr(op, static), opening, closing)

    return Directive(parse, print_)


def _parse_dimensions(parser: Parser, state: OpState, field: str) -> None:
    state.set_attribute(field, parser.dimension_list())


@cacheable
def _print_dimensions(printer: Printer, op: Op, field: str) -> str:
    return printer.dimension_list(getattr(op, field))


_STANDARD = {
    "mixed": _index_list("[", "]"),
    "mixed-paren": _index_list("(", ")"),
    "DynamicIndexList": _index_list("[", "]"),
    "DimensionList": Directive(_parse_dimensions, _print_dimensions),
}
DIRECTIVE_KINDS = "custom", "mixed", "mixed-paren"


def own_directive(kind: type, element: Element) -> Directive | None:
    """The class attribute that `custom<name>` stands for, if there is one."""
    own = getattr(kind, element.text, None)
    return own if isinstance(own, Directive) else None


def directive_of(kind: type[Op], element: Element) -> Directive | None:
    """What a format's element stands for; None if that is a pair of the class's methods."""
    if own := own_directive(kind, element):
        return own
    has_methods = element.text and hasattr(kind, f"parse_{element.text}")
    return None if has_methods else _STANDARD.get(element.text or element.kind)


def argument_names(element: Element) -> list[str]:
    """What a `Directive` is told of its arguments: `ref(type($x))` is "x"."""
    return [_innermost(argument) for argument in element.children]


def _innermost(element: Element) -> str:
    return _innermost(element.children[0]) if element.children else element.text or element.kind
