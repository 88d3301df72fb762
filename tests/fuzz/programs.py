"""Whole programs. `@entry` is defined for every input, so any input can check a pass."""

from dataclasses import replace
from random import Random
from typing import NamedTuple

from hypothesis import strategies

from tests.fuzz import control_steps, memref_steps, tensor_steps
from tests.fuzz.scope import Dice, Scope
from tests.fuzz.values import arguments, commas, operands, types

MOST_DEPTH = 3
SHAPES = [(4,), (4,), (2, 2), (2,), (2, 4), (4, 4), (3,), (6,), (3, 2), (1, 4), (2, 1, 2), ()]


class Function(NamedTuple):
    """Before its `parameters`, each function takes an index and a condition."""

    name: str
    parameters: list
    results: list

    @property
    def type(self):
        return f"(index, i1, {types(self.parameters)}) -> ({types(self.results)})"


def _steps(dice, has_calls, has_unknown_ops):
    """For each depth, the steps to pick from. A program favours a few, so that they meet."""
    flat = tensor_steps.WEIGHTS | (memref_steps.WEIGHTS if dice.one_in(3) else {})
    nesting = control_steps.STRUCTURED | (control_steps.BLOCKS if dice.one_in(3) else {})
    nesting |= control_steps.CALLS if has_calls else {}
    nesting |= control_steps.UNKNOWN if has_unknown_ops and dice.one_in(5) else {}
    favourites = [dice.pick(list(flat)) for _ in range(3)] * 8
    flat, nesting = ([s for s, weight in t.items() for _ in range(weight)] for t in (flat, nesting))
    flat += favourites
    return [flat * (depth + 1) + nesting for depth in range(MOST_DEPTH)] + [flat]


def _signature(scope, name, has_memrefs):
    def parameter():
        like = scope.shape()
        like = like.resized() if name == "entry" or scope.dice.one_in(3) else like
        if has_memrefs and scope.dice.one_in(4):
            return replace(like, kind="memref", is_strided=scope.dice.one_in(2))
        return like

    parameters = [parameter() for _ in range(scope.dice.between(1, 2))]
    results = [
        parameter() if scope.dice.one_in(4) else scope.dice.pick(parameters)
        for _ in range(scope.dice.between(1, 2))
    ]
    is_public = name == "entry"
    return Function(name, parameters, [r.as_kind("tensor") if is_public else r for r in results])


def _function_text(head, scope):
    lines, depth = [], 1
    for line in "\n".join([*scope.constants.values(), *scope.lines]).splitlines():
        depth -= line.startswith("}")
        lines.append("  " * (depth - line.startswith("^")) + line.rstrip())
        depth += line.endswith("{")
    return "\n".join([f"func.func {head} {{", *lines, "}\n"])


def _mark(scope, parameter):
    if parameter.kind == "tensor" and scope.dice.one_in(2):
        return f" {{bufferization.writable = {scope.dice.pick(['true'] * 4 + ['false'])}}}"
    return ""


def _define(scope, function, steps, recursion=None):
    parameters = [scope.named(like.renewed()) for like in function.parameters]
    scope.values, scope.indices, scope.conditions = list(parameters), ["%n"], ["%flag"]
    scope.populate(*steps)
    for callee in scope.callees:
        if not any(f"@{callee.name}" in line for line in scope.lines):
            control_steps.call_to(scope, callee, scope.index(3))
    if recursion:
        control_steps.recurse(scope, recursion)
        scope.populate(0, 1)
    results = [scope.passed_for(like) for like in function.results]
    scope.show_unused(results)
    # A wrong write shows only if an older value is read after it.
    readable = [value for value in scope.values if value.is_defined]
    for _ in range(scope.dice.below(3)):
        scope.show(scope.dice.pick(readable))
    scope.write(f"return {operands(results)}")
    visibility = "" if function.name == "entry" else "private "
    declared = commas(f"{arguments([value])}{_mark(scope, value)}" for value in parameters)
    head = f"@{function.name}(%n: index, %flag: i1, {declared}) -> ({types(results)})"
    return _function_text(visibility + head, scope)


def _main(scope, entry):
    """Calls `@entry` and prints its results and then its arguments."""
    scope.indices, scope.conditions = [scope.constant(scope.dice.below(4))], []
    given = [scope.passed_for(like) for like in entry.parameters]
    results = [scope.named(like.renewed()) for like in entry.results]
    flag = scope.constant(scope.dice.below(2), "i1")
    scope.open(results, f"call @entry({commas([*scope.indices, flag, *given])}) : {entry.type}")
    scope.values += results
    for value in results + given:
        scope.show(value)
    scope.write("return")
    return _function_text("@main()", scope)


def write_program(below, for_native=False):
    """The text of a program. One `for_native` has a `@main` that prints, and no unknown op."""
    dice = Dice(below)
    helper_count = dice.pick([0, 0, 0, 0, 1, 1, 2])
    steps = _steps(dice, helper_count, not for_native)
    shapes = [dice.pick(SHAPES) for _ in range(dice.between(1, 3))]  # few, so that tensors meet
    has_memrefs = memref_steps.store in steps[0]
    names = [*(f"helper{number}" for number in range(helper_count)), "entry"]
    *helpers, entry = [
        _signature(Scope(dice, shapes, steps, []), name, has_memrefs) for name in names
    ]
    texts, is_recursive = [], dice.one_in(3)
    for position, helper in enumerate(helpers):
        # Every call in a cycle must count down, and only `recurse` does.
        scope = Scope(dice, shapes, steps[1:], [] if is_recursive else helpers[:position])
        texts.append(_define(scope, helper, (1, 3), is_recursive and dice.pick(helpers)))
    texts.append(_define(Scope(dice, shapes, steps, helpers), entry, (2, 7)))
    if for_native:
        texts.append(_main(Scope(dice, shapes, steps, []), entry))
    return "\n".join(texts)


def seeded_program(seed, for_native=False):
    return write_program(Random(seed).randrange, for_native)


@strategies.composite
def programs(draw):
    """The hypothesis strategy."""
    return write_program(lambda n: draw(strategies.integers(0, n - 1)))
