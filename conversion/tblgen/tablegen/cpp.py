"""Recognizes the small pieces of C++ that ODS is full of: names, constants, calls on `$_self`."""

import re
from collections.abc import Iterator
from functools import cache
from math import isfinite

from conversion.tblgen.python.source import literal

SELF = "$_self"
NAME = r"[\w:]+"

_LIBRARY_PREFIX = re.compile(
    r"(?<![\w:])(?:::)?(?:llvm|mlir)::(?=isa|cast|dyn_cast|all_of|is_contained|ArrayRef|getElementT)"
)
_METHOD_CAST = re.compile(r"(\$_self)\.(isa|cast)<([^<>]*)>\(\)")
_OPENING, _CLOSING = "([{", ")]}"


@cache
def compact(code: str) -> str:
    """`code` without comments, spaces, outer parentheses, and the namespace of `isa` or `cast`."""
    code = _LIBRARY_PREFIX.sub("", re.sub(r"/\*.*?\*/", "", code))
    code = "".join(code.split()).rstrip(";")
    return unwrapped(_METHOD_CAST.sub(r"\2<\3>(\1)", code) if "$_self." in code else code)


def unwrapped(code: str) -> str:
    """`code` without parentheses around all of it."""
    while code.startswith("(") and closing_of(code, 0) == len(code) - 1:
        code = code[1:-1]
    return code


def closing_of(code: str, start: int) -> int:
    """Where the bracket at `start` closes; -1 if it never does."""
    depth = 0
    for bracket in re.compile(r"[][(){}]").finditer(code, start):
        depth += 1 if bracket[0] in _OPENING else -1
        if not depth:
            return bracket.start()
    return -1


def split(code: str, separator: str) -> list[str]:
    """The pieces between the separators that are in no brackets."""
    pieces, start, depth = [], 0, 0
    for token in re.finditer(rf"[][(){{}}]|{re.escape(separator)}", code):
        if token[0] != separator:
            depth += 1 if token[0] in _OPENING else -1
        elif not depth:
            pieces.append(code[start : token.start()])
            start = token.end()
    return [*pieces, code[start:]]


def without_casts(code: str) -> str:
    """`cast<VectorType>($_self).getRank()` as `$_self.getRank()`."""
    while found := re.search(r"(?<!\w)(?:static_)?cast<[\w:]+>\(", code):
        end = closing_of(code, found.end() - 1)
        if end < 0:
            break
        code = code[: found.start()] + code[found.end() : end] + code[end + 1 :]
    return code


def qualified(name: str) -> str:
    """A full name as a key: without `::mlir::` or `::` before it."""
    return name.strip().removeprefix("::").removeprefix("mlir::")


def candidates(name: str, namespace: str) -> Iterator[str]:
    """What a name may mean inside a namespace, innermost first, as `qualified` gives them."""
    name = name.strip()
    scopes = [] if name.startswith(("::", "mlir::")) else qualified(namespace).split("::")
    for depth in range(len(scopes), 0, -1):
        yield qualified("::".join([*scopes[:depth], name]))
    yield qualified(name)


def last_name(name: str) -> str:
    """A name without its namespaces."""
    return name.strip().rpartition("::")[2]


def template_argument(cpp_type: str, *templates: str) -> str:
    """The `X` of `::llvm::ArrayRef<X>`, if the template is one of those named."""
    found = re.fullmatch(rf"\s*({NAME})\s*<(.*?)(?:,\s*\d+\s*)?>\s*", cpp_type)
    return found[2].strip() if found and last_name(found[1]) in templates else ""


# Constants. Each function gives the Python for one, or None if it is something else.


def is_empty_value(code: str) -> bool:
    """Whether it is `{}`, `nullptr` or `SomeClass()`: zero, empty or null, as its type has it."""
    return re.fullmatch(r"[\w:<>, ]*(?:\(\)|\{\s*\})|nullptr|(?:::)?std::nullopt", code) is not None


def integer(code: str) -> int | None:
    """An integer literal, perhaps under a cast."""
    code = without_casts(compact(code))
    if found := re.fullmatch(r"(-?)(0[xX][\da-fA-F]{1,32}|0|[1-9]\d{0,38})[uUlL]*", code, re.ASCII):
        return int(found[1] + found[2], 0)
    return 0 if re.fullmatch(r"\{\}|(?:u?int\d*(?:_t)?|unsigned|long|size_t)\(\)", code) else None


def boolean(code: str) -> str | None:
    """`true` or `false`."""
    values = {"true": "True", "1": "True", "false": "False", "0": "False"}
    return "False" if code in ("{}", "bool()") else values.get(code)


def number(code: str) -> str | None:
    """A float literal, perhaps in an `APFloat`."""
    found = re.fullmatch(r"(?:[\w:]*APFloat\()?(-?[\d.]+(?:[eE][-+]?\d+)?)[fF]?\)?", code, re.ASCII)
    try:
        return repr(value) if found and isfinite(value := float(found[1])) else None
    except ValueError:
        return None


def string(code: str) -> str | None:
    """A string literal, with no escapes but those of a quote and a backslash."""
    if found := re.fullmatch(r'"((?:[^"\\]|\\["\\])*)"', code):
        return literal(re.sub(r"\\(.)", r"\1", found[1]))
    return None


def items(code: str) -> list[str] | None:
    """The items of `{a, b}`."""
    if is_empty_value(code):
        return []
    is_list = code.startswith("{") and closing_of(code, 0) == len(code) - 1
    return [item.strip() for item in split(code[1:-1], ",")] if is_list else None
