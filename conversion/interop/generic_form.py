"""Writing and reading the text that tools exchange: the generic form, with locations.

Custom forms change from release to release, and need the op's dialect on both sides.
"""

from collections.abc import Iterator

from conversion.interop.source_map import SourceMap
from conversion.ir.builtin import ModuleOp
from conversion.ir.core import Op
from conversion.ir.diagnostics import Diagnostic, IRError
from conversion.ir.origins import Origin, Source
from conversion.text.options import PrintOptions
from conversion.text.parser import parse
from conversion.text.printer import render


def write_generic(root: Op, syntax: int | None) -> Iterator[str]:
    """The text of `root` for a tool of that release, in pieces."""
    return render(root, PrintOptions(syntax, generic=True, locations=True))


def read_generic(
    text: str, writer: str, syntax: int | None, source_map: SourceMap, verify: bool = True
) -> ModuleOp:
    """Reads what `writer` wrote. Ops and errors get the places that the locations name."""
    source = Source(text, f"<output of {writer}>")
    try:
        module = parse(source, allow_unregistered=True, verify=verify, syntax=syntax)
    except IRError as error:
        found = _relocated(error.diagnostic, source_map)
        blame = Diagnostic("note", f"this is in what {writer} wrote")
        raise type(error)(found.message, found.origin, notes=[*found.notes, blame]) from None
    for op in module.walk():
        if (origin := op.origin).source is source:
            outer = source_map.start if op.parent_op is None else op.parent_op.origin
            place = source_map.origin_of(origin.stated) or outer
            # In place, since the file's spellings are keyed by origin.
            origin.source, origin.offset = place.source, place.offset
    return module


def _relocated(message: Diagnostic, source_map: SourceMap) -> Diagnostic:
    origin: Origin = source_map.origin_of(message.origin.stated) or message.origin
    return message.replace(origin=origin, notes=[_relocated(n, source_map) for n in message.notes])
