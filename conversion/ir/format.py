"""Assembly formats: the small language in which an op, type or attribute states its syntax."""

import re
from collections.abc import Collection, Iterator
from functools import cache
from typing import NamedTuple


class Element(NamedTuple):
    """One piece of a format."""

    kind: str
    """`literal`, `variable`, `group`, or the name of a directive."""
    text: str = ""
    """A literal's text, a variable's field, a custom directive's name, or a group's anchor."""
    children: tuple["Element", ...] = ()
    """A directive's arguments, or what an optional group holds."""


Format = tuple[Element, ...]

_TOKEN = re.compile(r"`[^`]*`|\$\w+|custom<\w+>|[a-z-]+|\)\?|\S")
_PLAIN = {"attr-dict", "attr-dict-with-keyword", "operands", "results"}
_ARITIES = {"type": 1, "functional-type": 2, "mixed": 2, "mixed-paren": 2}


@cache
def parse_format(text: str) -> Format:
    """Reads a format, or raises a TypeError that says what is wrong with it."""
    tokens = ["", *reversed(_TOKEN.findall(text))]

    def fail(problem: str) -> TypeError:
        return TypeError(f"bad assembly format {text!r}: {problem}")

    def sequence(end: str) -> tuple[Format, str]:
        elements: list[Element] = []
        anchor = ""
        while (token := tokens.pop()) != end:
            if token == "^" and elements:
                anchor = next(variables(elements[-1:]), "")
            elif token != "," or end != ")":
                elements.append(element(token))
        return tuple(elements), anchor

    def element(token: str) -> Element:
        if len(token) > 1 and token[0] in "`$":
            return Element("literal" if token[0] == "`" else "variable", token.strip(token[0]))
        if token in _PLAIN:
            return Element(token)
        if token == "(":
            children, anchor = sequence(")?")
            if not anchor:
                raise fail("an optional group needs a variable marked with ^")
            return Element("group", anchor, children)
        if (token in _ARITIES or token.startswith("custom<")) and tokens.pop() == "(":
            children, _ = sequence(")")
            if token not in _ARITIES:
                return Element("custom", token[7:-1], children)
            if len(children) != _ARITIES[token]:
                raise fail(f"'{token}' takes {_ARITIES[token]} argument(s)")
            return Element(token, "", children)
        raise fail(f"unexpected '{token}'" if token else "a parenthesis is not closed")

    return sequence("")[0]


def flatten(elements: Collection[Element]) -> Iterator[Element]:
    """Every element, nested ones included."""
    for element in elements:
        yield element
        yield from flatten(element.children)


def variables(elements: Collection[Element]) -> Iterator[str]:
    """The fields that the elements mention."""
    return (element.text for element in flatten(elements) if element.kind == "variable")


def check_parameters(name: str, elements: Format, fields: Collection[str]) -> None:
    """Checks the format of a type or an attribute."""
    if any(element.kind not in ("literal", "variable") for element in elements):
        raise TypeError(f"the format of '{name}' may hold only literals and fields")
    if sorted(variables(elements)) != sorted(fields):
        raise TypeError(f"the format of '{name}' must name each field once: {', '.join(fields)}")
