"""Steps with ops that no pass knows. `unknown_ops` says what they do."""

from tests.fuzz.functions import here_or_in_callee
from tests.fuzz.steps.control import (
    Branches,
    branch,
    carried_values,
    cf_branch,
    cf_loop,
    loop,
    random_body,
    renewed,
)
from tests.fuzz.steps.memrefs import store_in
from tests.fuzz.steps.tensors import inserted
from tests.fuzz.values import TOKEN, commas, types


def _applied(scope, name, source):
    op = f'"fuzz.{name}"({source}) : ({source.type}) -> {source.type}'
    return scope.define(source, op, **source.access)


def on_tensor(scope):
    _applied(scope, scope.dice.pick(["same", "flip"]), scope.tensor())


def on_buffer(scope):
    _applied(scope, "same", scope.buffer())


def allocate_elsewhere(scope):
    """A buffer of another allocator, which must not be freed."""
    like = scope.shape().as_kind("memref")
    sizes = [scope.size(like, d) for d in range(like.rank) if like.dynamic[d]]
    op = f'"fuzz.alloc"({commas(sizes)}) : ({commas("index" for _ in sizes)}) -> {like.type}'
    scope.values.append(scope.initialize(scope.define_private(like, op)))


def through_pointer(scope):
    """What a partial conversion leaves: a cast to a type that means nothing here, and back."""
    source, cast = scope.buffer(), "builtin.unrealized_conversion_cast"
    pointer = scope.let(f"{cast} {source.typed} to !fuzz.pointer")
    scope.interlude(2)
    scope.define(source, f"{cast} {pointer} : !fuzz.pointer to {source.type}", **source.access)


# Regions


def _region(scope, name, inner, likes, results):
    scope.open(results, f'"fuzz.{name}"() ({{')
    start, passed = len(scope.lines), random_body(inner, likes)
    scope.write(f'"fuzz.end"({commas(passed)}) : ({types(passed)}) -> ()')
    # MLIR looks up no symbol through an unknown op with just one region: it may be a symbol table.
    spare_region = ", {}" * any("@" in line for line in scope.lines[start:])
    scope.write(f"}}{spare_region}) : () -> ({types(results)})")
    scope.values += results


def repeated_region(scope):
    _region(scope, "twice", scope.nested(), [], [])


def region_with_results(scope):
    _, likes = carried_values(scope)
    _region(scope, "once", scope.nested(), likes, renewed(scope, likes))


def defer(scope):
    inner = scope.nested(keep=lambda value: value.may_escape)
    _region(scope, "defer", inner, [], [token := scope.named(TOKEN)])
    return token


# Tokens


def _new_token(scope, *given):
    """One that holds what is `given`, or something that is made for it."""
    scope.values += given
    if scope.dice.one_in(4):
        scope.made(scope.shape())
        return [defer(scope)]
    return [scope.token(*given)]


def _disturb(scope, held):
    """Writes what a token holds, or makes a temporary that could take its memory."""
    if held and held.is_writable and scope.dice.one_in(2):
        (store_in if held.kind == "memref" else inserted)(scope, held)
    elif scope.dice.one_in(2):
        scope.show(scope.made(scope.shape()))
    else:
        scope.interlude(2)


def start_and_wait(scope):
    """The token is made here, in a callee, in a branch or in a loop, and used after other steps."""
    dice = scope.dice
    held = dice.pick([scope.tensor, lambda: scope.buffer(lambda v: v.may_escape), lambda: None])()
    given = [held] if held else []

    def start(inner, *previous):
        if previous and dice.one_in(2):
            inner.show(*previous)
        return _new_token(inner, *given)

    where, inner = dice.below(4), scope.nested(may_branch=scope.may_branch)
    if where == 3:
        (token,) = loop(inner, start(inner), [TOKEN], start)
    elif where == 2:
        (token,) = branch(inner, [TOKEN], start, start)
    else:
        (token,) = here_or_in_callee(scope, _new_token, *given)
    scope.values.append(token)
    _disturb(scope, held)
    here_or_in_callee(scope, _wait, token)


def _wait(scope, token):
    scope.show(token)
    return []


def hold(scope):
    held = [
        scope.dice.pick([scope.tensor, scope.buffer])() for _ in range(scope.dice.between(1, 2))
    ]
    scope.token(*held)


def use_token(scope):
    if token := scope.find(lambda value: value.is_writable, "token"):
        scope.show(token)


# Branches


class _Branches:
    """Unknown branches, as `control.Branches` writes known ones. Some jumps stay known."""

    @staticmethod
    def jump(scope, label, names, types_):
        if scope.dice.one_in(2):
            Branches.jump(scope, label, names, types_)
        else:
            scope.write(f'"fuzz.br"({names})[{label}] : ({types_}) -> ()')

    @staticmethod
    def fork(scope, condition, if_true, if_false, passed=()):
        given, types_ = commas([condition, *passed]), commas(["i1", *(v.type for v in passed)])
        scope.write(f'"fuzz.cond_br"({given})[{if_true}, {if_false}] : ({types_}) -> ()')


def unknown_branch(scope):
    cf_branch(scope, _Branches)


def unknown_loop(scope):
    cf_loop(scope, _Branches)


UNKNOWN_OPS = {on_tensor: 12, on_buffer: 3, allocate_elsewhere: 2}
POINTERS = {through_pointer: 4}
UNKNOWN_REGIONS = {repeated_region: 8, region_with_results: 6}
TOKENS = {hold: 5, use_token: 5}
TASKS = {start_and_wait: 16, defer: 4}
UNKNOWN_BRANCHES = {unknown_branch: 10, unknown_loop: 6}
