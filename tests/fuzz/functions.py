"""Writing functions. Before its own parameters, each takes an index and a condition."""

from dataclasses import replace
from typing import NamedTuple

from tests.fuzz.scope import Scope
from tests.fuzz.values import arguments, commas, operands, types


class Function(NamedTuple):
    name: str
    parameters: list
    results: list

    @property
    def type(self):
        inputs = commas(["index", "i1", *(value.type for value in self.parameters)])
        return f"({inputs}) -> ({types(self.results)})"


def add_function(scope, head):
    """Adds a function to the program, with the lines of `scope` as its body."""
    lines, depth = [], 1
    for line in "\n".join([*scope.constants.values(), *scope.lines]).splitlines():
        depth -= line.startswith("}")
        lines.append("  " * (depth - line.startswith("^")) + line.rstrip())
        depth += line.endswith("{")
    scope.program.functions.append("\n".join([f"func.func {head} {{", *lines, "}\n"]))


def finish_function(scope, name, declared, results):
    """Returns the `results` from a function whose parameters are `declared` so."""
    scope.write(f"return {operands(results)}")
    visibility = "" if name == "entry" else "private "
    parameters = commas(["%n: index", "%flag: i1", *declared])
    add_function(scope, f"{visibility}@{name}({parameters}) -> ({types(results)})")


def here_or_in_callee(scope, body, *values):
    """Calls `body(scope, *values)`, perhaps in a function of its own, and returns its results.

    Other steps are offered the results only if the caller adds them to the scope.
    """
    if not scope.dice.one_in(2):
        return body(scope.nested(may_branch=scope.may_branch), *values)
    inner = Scope(scope.program, scope.callees, scope.depth + 1)
    parameters = [replace(value, name=inner.fresh()) for value in values]
    returned = body(inner, *parameters)
    callee = Function(f"outlined{len(scope.program.functions)}", parameters, returned)
    finish_function(inner, callee.name, [arguments([value]) for value in parameters], returned)
    results = [replace(value, name=scope.fresh()) for value in returned]
    given = commas([scope.index(3), scope.condition(), *values])
    scope.open(results, f"func.call @{callee.name}({given}) : {callee.type}")
    return results
