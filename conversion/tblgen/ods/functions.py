"""The syntax of `func.func`, for the hook of a function op that has it in C++ too."""

from functools import cache

from conversion.ir.core import Op
from conversion.text.functions import FunctionSyntax
from conversion.text.parser import Parser
from conversion.text.printer import Printer
from conversion.text.state import OpState


@cache
def _twin(name: str, default_dialect: str) -> type[FunctionSyntax]:
    """An imported function may lack some of the fields that `FunctionSyntax` reads and writes."""
    return type("Twin", (FunctionSyntax,), {"name": name, "default_dialect": default_dialect})


def parse_function(parser: Parser, state: OpState) -> None:
    """Reads `private @name(%a: type) -> type attributes {...} {...}`."""
    twin = _twin(state.kind.name, state.kind.default_dialect)
    read = OpState(twin, state.start)
    twin.parse_function(parser, read)
    state.attributes |= read.attributes
    if "body" in read.regions:
        state.regions[state.kind.declaration.regions[0].name] = read.regions["body"]


def print_function(printer: Printer, op: Op) -> str:
    """Writes the same."""
    twin = _twin(op.name, op.default_dialect).create(attributes=op.attributes)
    twin.regions = op.regions  # only to look at: they stay the op's
    return twin.print_function(printer).lstrip()
