"""Whole programs. `@entry` is defined for every input, so any input can check a pass."""

from random import Random

from hypothesis import strategies

from tests.fuzz.dice import Dice
from tests.fuzz.families import drawn, steps_of
from tests.fuzz.functions import Function, add_function, finish_function
from tests.fuzz.scope import Program, Scope
from tests.fuzz.steps.control import call_to, recurse
from tests.fuzz.values import TOKEN, Layout, arguments, commas

SHAPES = [(4,), (4,), (2, 2), (2,), (2, 4), (4, 4), (3,), (6,), (3, 2), (1, 4), (2, 1, 2), ()]


def _parameter(scope, is_public, families):
    """A public function's caller is the interpreter, which passes only numbers, in any layout."""
    dice, like = scope.dice, scope.shape()
    like = like.resized() if is_public or dice.one_in(3) else like
    if "memrefs" in families and dice.one_in(4):
        layout = Layout.STRIDED if dice.one_in(2) else Layout.IDENTITY
        return like.as_kind("memref", layout=layout)
    if is_public or not dice.one_in(2):
        return like
    contiguous = like.as_kind("memref", layout=Layout.HIDDEN_IDENTITY, is_aligned=dice.one_in(2))
    special = {"layouts": contiguous, "unranked": like.as_kind("unranked"), "tokens": TOKEN}
    return dice.pick([special[name] for name in families if name in special] or [like])


def _signature(scope, name, families):
    dice, is_public = scope.dice, name == "entry"
    parameters = [_parameter(scope, is_public, families) for _ in range(dice.between(1, 2))]
    if "donations" in families:
        parameters += [scope.shape().resized() if is_public else scope.shape()] * dice.between(1, 2)
    results = [
        _parameter(scope, is_public, families) if dice.one_in(4) else dice.pick(parameters)
        for _ in range(dice.between(1, 2))
    ]
    return Function(name, parameters, [r.as_kind("tensor") if is_public else r for r in results])


def _mark(scope, parameter):
    if parameter.kind == "tensor" and scope.dice.one_in(2):
        return f" {{bufferization.writable = {scope.dice.pick(['true'] * 4 + ['false'])}}}"
    return ""


def _marks(scope, parameters, results, may_donate):
    """Only a tensor of known sizes is donated, since its result must have the same."""
    marks, free = [], list(enumerate(results))
    for value in parameters:
        fitting = [
            pair for pair in free if pair[1].type == value.type and pair[1].sizes == value.sizes
        ]
        if may_donate and value.kind == "tensor" and value.is_known and fitting:
            free.remove(pair := scope.dice.pick(fitting))
            marks.append(f" {{bufferization.result = {pair[0]}}}")
        else:
            marks.append(_mark(scope, value))
    return marks


def _define(scope, function, steps, may_donate, recursion=None):
    parameters = [scope.named(like.renewed()) for like in function.parameters]
    scope.values = list(parameters)
    scope.populate(*steps)
    for callee in scope.callees:
        if not any(f"@{callee.name}" in line for line in scope.lines):
            call_to(scope, callee, scope.index(3))
    if recursion:
        recurse(scope, recursion)
        scope.populate(0, 1)
    results = [scope.passed_for(like) for like in function.results]
    scope.show_unused(results)
    # A wrong write shows only if an older value is read after it.
    readable = [value for value in scope.values if value.is_defined]
    for _ in range(scope.dice.below(3)):
        scope.show(scope.dice.pick(readable))
    marks = _marks(scope, parameters, results, may_donate)
    declared = [arguments([value]) + mark for value, mark in zip(parameters, marks, strict=True)]
    finish_function(scope, function.name, declared, results)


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
    add_function(scope, "@main()")


def write_program(below, for_native=False, families=None, without=()):
    """The text of a program, with steps of the `families`, or else of some random ones.

    One `for_native` has a `@main` that prints, and no unknown op.
    """
    dice = Dice(below)
    families = drawn(dice, without, for_native) if families is None else families
    shapes = [dice.pick(SHAPES) for _ in range(dice.between(1, 3))]  # few, so that tensors meet
    program = Program(dice, shapes, dice.pick([6, 6, 6, 2, 1]), steps_of(dice, families), [])
    helper_count = dice.pick([1, 1, 2]) if "calls" in families else 0
    names = [*(f"helper{number}" for number in range(helper_count)), "entry"]
    *helpers, entry = [_signature(Scope(program), name, families) for name in names]
    is_recursive = dice.one_in(3)
    for position, helper in enumerate(helpers):
        # Every call in a cycle must count down, and only `recurse` does.
        scope = Scope(program, [] if is_recursive else helpers[:position], depth=1)
        _define(scope, helper, (1, 3), "donations" in families, is_recursive and dice.pick(helpers))
    _define(Scope(program, helpers), entry, (2, 7), "donations" in families)
    if for_native:
        _main(Scope(program), entry)
    return "\n".join(program.functions)


def seeded_program(seed, **options):
    return write_program(Random(seed).randrange, **options)


@strategies.composite
def programs(draw):
    """The hypothesis strategy."""
    return write_program(lambda n: draw(strategies.integers(0, n - 1)))
