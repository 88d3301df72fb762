"""Pieces of Python source, and their layout.

Text from a definition gets into the source only through `literal`, `docstring`, `comment` and the
functions of `names`, so that it can never become code.
"""

import re
from collections.abc import Iterable, Iterator
from textwrap import dedent

WIDTH = 100
INDENT = "    "


class Group(str):
    """Items in brackets. As a string it is one line; `layout` breaks it between the items."""

    opening: str
    items: tuple[str, ...]
    closing: str


class Literal(str):
    """A string literal after any `prefix`, which `layout` breaks at spaces."""

    prefix: str
    value: str


def group(opening: str, items: Iterable[str], closing: str) -> Group:
    """`opening`, the items with commas between them, and `closing`."""
    listed = tuple(items)
    code = Group(f"{opening}{', '.join(listed)}{closing}")
    code.opening, code.items, code.closing = opening, listed, closing
    return code


def call(function: str, *arguments: str, **keywords: str) -> Group:
    """A call. Keywords whose code is empty are left out."""
    named = [prefixed(f"{key}=", code) for key, code in keywords.items() if code]
    return group(f"{function}(", (*arguments, *named), ")")


def tuple_of(items: Iterable[str]) -> str:
    """A tuple."""
    listed = list(items)
    return f"({listed[0]},)" if len(listed) == 1 else group("(", listed, ")")


def prefixed(prefix: str, code: str) -> str:
    """`prefix + code`, which can still be broken into lines."""
    if isinstance(code, Group):
        return group(prefix + code.opening, code.items, code.closing)
    if isinstance(code, Literal):
        return literal(code.value, prefix + code.prefix)
    return prefix + code


def literal(text: str, prefix: str = "") -> Literal:
    """The string literal of `text`."""
    code = Literal(prefix + _quoted(text))
    code.prefix, code.value = prefix, text
    return code


def _quoted(text: str) -> str:
    if text.isprintable() and '"' not in text and "\\" not in text:
        return f'"{text}"'
    quote = "'" if text.count('"') > text.count("'") else '"'
    escaped = text.replace("\\", "\\\\").replace(quote, "\\" + quote)
    return quote + _visible(escaped) + quote


def _visible(text: str) -> str:
    if text.isprintable():
        return text
    return "".join([c if c.isprintable() else ascii(c)[1:-1] for c in text])


def layout(code: str, indent: str = "", suffix: str = "") -> str:
    """`code` and `suffix` at `indent`, on as many lines as they need."""
    if len(indent) + len(code) + len(suffix) <= WIDTH:
        return indent + code + suffix
    if isinstance(code, Literal):
        first, *others = map(_quoted, _pieces(code.value, WIDTH - len(indent + code.prefix) - 3))
        return indent + f"\n{indent}".join([code.prefix + first, *others]) + suffix
    if not isinstance(code, Group) or not code.items:
        return indent + code + suffix
    inner = indent + INDENT
    body = inner + ", ".join(code.items)
    if len(body) > WIDTH or code.closing[0] != ")":
        body = "\n".join([layout(item, inner, ",") for item in code.items])
    return f"{indent}{code.opening}\n{body}\n{indent}{code.closing}{suffix}"


def _pieces(text: str, width: int) -> Iterator[str]:
    while len(text) > width and (end := text.rfind(" ", 1, width)) > 0:
        yield text[:end]
        text = text[end:]
    yield text


def paragraphs(summary: str, description: str = "") -> str:
    """A summary on one line, and under it a description without its indentation."""
    first, _, rest = description.expandtabs().partition("\n")
    body = f"{first.strip()}\n{dedent(rest)}".strip() if description else ""
    return "\n\n".join(filter(None, [" ".join(summary.split()), body]))


def docstring(text: str, indent: str) -> str:
    """A docstring; nothing if the text is empty."""
    if not text:
        return ""
    text = text.encode(errors="replace").decode()  # a class's docstring can hold no surrogate
    text = re.sub(r'"(?=""|\Z)', r'\\"', text.replace("\\", "\\\\"))
    first, *others = [_visible(line.rstrip()) for line in text.split("\n")]
    rest = "".join([f"\n{indent}{line}" if line else "\n" for line in others])
    return f'{indent}"""{first}{rest}\n{indent}"""' if rest else f'{indent}"""{first}"""'


def comment(label: str, text: str, indent: str = "") -> str:
    """A comment. Each line starts with `label`, so that none is a directive to a tool."""
    opening = f"{indent}# {label} "
    pieces = _pieces(_visible(" ".join(text.split())), WIDTH - len(opening))
    return "\n".join([opening + piece.lstrip() for piece in pieces])
