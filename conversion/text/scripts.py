"""Transform scripts, which are carried through as text.

An op of the transform dialect in custom form becomes a `VerbatimOp`. Its syntax is unknown, so its
end is found by the brackets: it lasts until the next op starts, or its block ends.
"""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from conversion.ir.attributes import ArrayAttr, StringAttr, SymbolRefAttr
from conversion.ir.builtin import VerbatimOp
from conversion.ir.core import Block, Op, Value
from conversion.text.scanner import ALIAS_IN_TEXT, STRING, SUFFIX, Scanner

if TYPE_CHECKING:
    from conversion.text.parser import Parser
    from conversion.text.printer import Printer

_PIECE = re.compile(rf"{STRING}|//.*|[%#!@^]?{SUFFIX}|\S", re.ASCII)
_RESULT = rf"%{SUFFIX}(?::\d+)?\s*"
_STARTS_ANOTHER = re.compile(
    rf'{_RESULT}(?:,\s*{_RESULT})*=|"\w+\.[\w.$]+"\s*\(|[#!]{SUFFIX}\s*=|\{{-#|[\^}}]'
    r"|[A-Za-z_]\w*\.\w|(?:module|return|call|loc)\b",
    re.ASCII,
)
_NEEDS_MORE = "<", ",", "=", ":", "|"
_CLOSING = {"(": ")", "[": "]", "{": "}"}
_NAMES = re.compile(rf"{STRING}|%{SUFFIX}", re.ASCII)


def read_script(parser: Parser, start: int, values: dict[str, Value]) -> Op:
    """Reads the op that comes next. Its text, with the names of any results, is from `start` on."""
    name_start, name = parser.position, parser.word()
    symbols: dict[SymbolRefAttr, None] = {}
    kept, copied = [], start
    closers: list[str] = []
    previous, end = name, name_start + len(name)
    for piece in _PIECE.finditer(parser.text, end):
        text, at = piece[0], piece.start()
        if text.startswith("//"):
            continue
        if not closers and previous not in _NEEDS_MORE and _STARTS_ANOTHER.match(parser.text, at):
            break
        _follow_brackets(parser, closers, text, at)
        if text in values:
            help = "write it in generic form"
            raise parser.error(f"'{name}' is kept as text, so it cannot use '{text}'", at, help)
        parser.position = at
        if text[0] == "@":
            symbols[SymbolRefAttr(parser.symbol())] = None
        elif parser.accept("dense_resource") and parser.accept("<"):
            parser.blobs.keep(parser.name())
        if "//" in (gap := parser.text[end:at]):
            kept += [parser.text[copied:end], gap[gap.rindex("\n") :]]
            copied = at
        previous, end = text, piece.end()
    if closers:
        raise parser.error(f"expected '{closers[-1]}'", len(parser.text))
    parser.skip_to(end)
    script = _dedented(parser, start, "".join([*kept, parser.text[copied:end]]))
    attributes = {"text": StringAttr(script), "symbols": ArrayAttr(tuple(symbols))}
    op = VerbatimOp.named(name).create(attributes=attributes)
    op.origin = parser.origin(name_start, parser.optional_location())
    return op


def _follow_brackets(scanner: Scanner, closers: list[str], text: str, at: int) -> None:
    if text in _CLOSING:
        closers.append(_CLOSING[text])
    elif closers[-1:] == [text]:
        closers.pop()
    elif text in _CLOSING.values() or text == '"' or min(text) < "\t":
        raise scanner.error(f"expected '{closers[-1]}'" if closers else "expected an op", at)


def _dedented(scanner: Scanner, start: int, script: str) -> str:
    if "\n" not in script:
        return script
    line = scanner.text[scanner.text.rfind("\n", 0, start) + 1 : start]
    return re.sub(rf"\n[ \t]{{,{len(line) - len(line.lstrip())}}}", "\n", script)


class ScriptWriter:
    """Writes the scripts of one program."""

    def __init__(self, printer: Printer, names: dict[Value, str]) -> None:
        self._printer, self._names = printer, names
        self._defined: dict[Block, set[str]] = {}

    def write(self, op: VerbatimOp) -> str:
        """The op's text. The aliases that it names get defined."""
        text = self._renamed(op)
        for name in re.findall(ALIAS_IN_TEXT, text):
            self._printer.keep_alias(name)
        newline = self._printer.newline()
        return re.sub(r"\n(?!\n)", lambda _: newline, text)

    def _renamed(self, op: VerbatimOp) -> str:
        """The values around a script may now have its names, which MLIR does not allow."""
        blocks = [self._defined_in(a.parent) for a in op.ancestors() if a.parent is not None]
        own = set(_NAMES.findall(op.text))

        def rename(piece: re.Match[str]) -> str:
            name = piece[0]
            while any(name in taken for taken in blocks) or (name != piece[0] and name in own):
                name = f"%_{name[1:]}"
            return name

        return _NAMES.sub(rename, op.text)

    def _defined_in(self, block: Block) -> set[str]:
        if block not in self._defined:
            values = [*block.arguments, *(op.results[0] for op in block if op.results)]
            self._defined[block] = {self._names.get(v, "").partition("#")[0] for v in values}
        return self._defined[block]
