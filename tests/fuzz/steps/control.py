"""Steps that branch, loop and call. Whatever has the right type may be yielded."""

from functools import partial

from tests.fuzz.steps.slices import rows, take
from tests.fuzz.values import arguments, commas, operands, types


def carried_values(scope, least=1):
    """Some values to pass on, and what is known of whatever will come in their place."""
    dice = scope.dice
    others = [value for value in scope.values if value.kind != "tensor" and value.may_travel]
    others = [value for value in others if value.is_defined]
    values = [
        dice.recent(others) if others and dice.one_in(2) else scope.tensor()
        for _ in range(dice.between(least, 3))
    ]
    return values, [value.resized() if dice.one_in(3) else value for value in values]


def renewed(scope, likes):
    return [scope.named(like.renewed()) for like in likes]


def random_body(inner, likes):
    """Fills a region or a block, and returns what it passes on."""
    inner.populate()
    passed = [inner.passed_for(like) for like in likes]
    inner.show_unused(passed)
    return passed


def _yielding(inner, likes):
    inner.write(f"scf.yield {operands(random_body(inner, likes))}")


def _trips(scope):
    return scope.index(3) if scope.dice.one_in(3) else scope.constant(scope.dice.pick([2, 1, 3, 0]))


def _bound(names, values):
    return commas(f"{name} = {value}" for name, value in zip(names, values, strict=True))


def _counting(scope, counter, *values, **options):
    inner = scope.nested(*values, **options)
    inner.indices.append(counter)
    return inner


def _close(scope, results, text="}"):
    scope.write(text)
    scope.values += results


def branch(scope, likes, *arms):
    """An `scf.if`. Each of the two `arms` fills a scope, and returns what that yields."""
    results = renewed(scope, likes)
    scope.open(results, f"scf.if {scope.condition()} -> ({types(likes)}) {{")
    for arm, end in zip(arms, ["} else {", "}"], strict=True):
        scope.write(f"scf.yield {operands(arm(scope.nested()))}\n{end}")
    scope.values += results
    return results


def if_(scope):
    _, likes = carried_values(scope, 0)
    branch(scope, likes, *[partial(random_body, likes=likes)] * 2)


def index_switch(scope):
    _, likes = carried_values(scope)
    results = renewed(scope, likes)
    scope.open(results, f"scf.index_switch {scope.index(3)} -> {types(likes)}")
    for label in ("case 0", "case 1", "default"):
        scope.write(f"{label} {{")
        _yielding(scope.nested(), likes)
        scope.write("}")
    scope.values += results


def execute_region(scope):
    _, likes = carried_values(scope)
    results = renewed(scope, likes)
    scope.open(results, f"scf.execute_region -> ({types(likes)}) {{")
    _yielding(scope.nested(may_branch=True), likes)
    _close(scope, results)


def loop(scope, initial, likes, body, trips=None):
    """A `for`. The `body` gets a scope and the carried values, and returns what it yields."""
    results, carried, counter = renewed(scope, likes), renewed(scope, likes), scope.fresh()
    carries = f"iter_args({_bound(carried, initial)}) -> ({types(likes)})" if likes else ""
    if scope.dice.one_in(6):
        dialect, bounds = "affine", f"0 to {trips or scope.dice.below(3)}"
    else:
        end = scope.hidden(trips) if trips else _trips(scope)
        dialect, bounds = "scf", f"{scope.constant(0)} to {end} step {scope.constant(1)}"
    scope.open(results, f"{dialect}.for {counter} = {bounds} {carries} {{")
    scope.write(f"{dialect}.yield {operands(body(_counting(scope, counter, *carried), *carried))}")
    _close(scope, results)
    return results


def for_(scope):
    initial, likes = carried_values(scope, 0)
    loop(scope, initial, likes, lambda inner, *carried: random_body(inner, likes))


def while_(scope):
    """Its two regions may carry different things."""
    initial, likes = carried_values(scope)
    forwarded = carried_values(scope)[1] if scope.dice.one_in(3) else likes
    results, before, after = (
        renewed(scope, forwarded),
        renewed(scope, likes),
        renewed(scope, forwarded),
    )
    trips, counter, next_counter = _trips(scope), scope.fresh(), scope.fresh()
    bound = _bound([counter, *before], [scope.constant(0), *initial])
    signature = f"(index, {types(likes)}) -> (index, {types(forwarded)})"
    scope.open([scope.fresh(), *results], f"scf.while ({bound}) : {signature} {{")
    passed = random_body(_counting(scope, counter, *before), forwarded)
    goes_on = scope.let(f"arith.cmpi ult, {counter}, {trips} : index")
    scope.write(f"scf.condition({goes_on}) {counter}, {commas(passed)} : index, {types(passed)}")
    scope.write(f"}} do {{\n^bb0({next_counter}: index, {arguments(after)}):")
    passed = random_body(_counting(scope, next_counter, *after), likes)
    stepped = scope.let(f"arith.addi {next_counter}, {scope.constant(1)} : index")
    scope.write(f"scf.yield {stepped}, {commas(passed)} : index, {types(passed)}")
    _close(scope, results)


def forall(scope):
    """Each of two threads writes its own rows of each shared tensor, and may read anything."""

    def has_rows(value):
        return value.rank and value.is_known and value.sizes[0] > 1

    initial = [scope.tensor(has_rows) for _ in range(scope.dice.between(1, 2))]
    results, shared, thread = renewed(scope, initial), renewed(scope, initial), scope.fresh()
    outs = f"shared_outs({_bound(shared, initial)}) -> ({types(shared)})"
    scope.open(results, f"scf.forall ({thread}) in (2) {outs} {{")
    inner, insertions = _counting(scope, thread, is_parallel=True), []
    for whole in shared:
        height = whole.sizes[0] // 2
        start = inner.let(f"arith.muli {thread}, {scope.constant(height)} : index")
        where, tile = rows(whole, 0, start, height)
        take(inner, whole, where, tile)
        part = random_body(inner, [tile])[0]
        insertion = f"{part} into {whole}{where} : {tile.type} into {whole.type}"
        insertions.append(f"tensor.parallel_insert_slice {insertion}")
    scope.lines += ["scf.forall.in_parallel {", *insertions, "}"]
    _close(scope, results)


def _reduced(inner, left, right):
    """A new value, or the one of the two whose first element is larger."""
    if inner.dice.one_in(3):
        read = "memref.load" if left.kind == "memref" else "tensor.extract"
        corner = commas([inner.constant(0)] * left.rank)
        a, b = (inner.let(f"{read} {each}[{corner}] : {each.type}") for each in (left, right))
        is_larger = inner.let(f"arith.cmpi sgt, {a}, {b} : i32")
        return inner.let(f"arith.select {is_larger}, {left}, {right} : {left.type}")
    if left.kind == "tensor":
        return inner.let(f"arith.addi {left}, {right} : {left.type}")
    total = inner.unwritten(left)
    inner.write(f"linalg.add ins({operands([left, right])}) outs({total.typed})")
    return total


def reduce(scope):
    """An `scf.parallel` that reduces buffers or tensors."""
    like = scope.shape().as_kind(scope.dice.pick(["memref", "memref", "tensor"]))
    initial, counter = scope.passed_for(like), scope.fresh()
    result, left, right = renewed(scope, [like] * 3)
    bounds = f"({scope.constant(0)}) to ({_trips(scope)}) step ({scope.constant(1)})"
    scope.open([result], f"scf.parallel ({counter}) = {bounds} init ({initial}) -> {like.type} {{")
    (part,) = random_body(_counting(scope, counter, is_parallel=True), [like])
    scope.write(f"scf.reduce({part.typed}) {{\n^bb0({arguments([left, right])}):")
    scope.write(f"scf.reduce.return {_reduced(scope.nested(), left, right)} : {like.type}\n}}")
    _close(scope, [result])


# Blocks


class Branches:
    """How the `cf` dialect writes a branch. What it passes on is given as text."""

    @staticmethod
    def jump(scope, label, names, types_):
        scope.write(f"cf.br {label}({names} : {types_})")

    @staticmethod
    def fork(scope, condition, if_true, if_false, passed=()):
        """The second successor is `passed` some values."""
        given = f"({operands(passed)})" if passed else ""
        scope.write(f"cf.cond_br {condition}, {if_true}, {if_false}{given}")


def cf_branch(scope, branches=Branches):
    """One arm may be missing, so that its edge goes straight to the join."""
    if not scope.may_branch:
        return if_(scope)
    initial, likes = carried_values(scope)
    left, right, join = (scope.fresh("^bb") for _ in range(3))
    is_direct, joined = scope.dice.one_in(3), renewed(scope, likes)
    other = (join, initial) if is_direct else (right,)
    branches.fork(scope, scope.condition(), left, *other)
    for label in [left] if is_direct else [left, right]:
        scope.write(f"{label}:")
        passed = random_body(scope.nested(may_branch=True), likes)
        branches.jump(scope, join, commas(passed), types(passed))
    return _close(scope, joined, f"{join}({arguments(joined)}):")


def cf_loop(scope, branches=Branches):
    if not scope.may_branch:
        return for_(scope)
    initial, likes = carried_values(scope)
    head, body, done = (scope.fresh("^bb") for _ in range(3))
    trips, counter, carried = _trips(scope), scope.fresh(), renewed(scope, likes)
    branches.jump(scope, head, commas([scope.constant(0), *initial]), f"index, {types(likes)}")
    _close(scope, carried, f"{head}({counter}: index, {arguments(carried)}):")
    branches.fork(scope, scope.let(f"arith.cmpi ult, {counter}, {trips} : index"), body, done)
    scope.write(f"{body}:")
    passed = random_body(_counting(scope, counter, may_branch=True), likes)
    stepped = scope.let(f"arith.addi {counter}, {scope.constant(1)} : index")
    branches.jump(scope, head, commas([stepped, *passed]), f"index, {types(likes)}")
    return scope.write(f"{done}:")


# Calls


def call_to(scope, callee, index):
    passed = [scope.passed_for(like) for like in callee.parameters]
    results, given = renewed(scope, callee.results), commas([index, scope.condition(), *passed])
    if scope.dice.one_in(4):
        pointer = scope.let(f"func.constant @{callee.name} : {callee.type}")
        scope.open(results, f"func.call_indirect {pointer}({given}) : {callee.type}")
    else:
        scope.open(results, f"func.call @{callee.name}({given}) : {callee.type}")
    scope.values += results


def call(scope):
    if scope.callees:
        call_to(scope, scope.dice.pick(scope.callees), scope.index(3))


def recurse(scope, callee):
    """Calls `callee` with a smaller index, unless this function's own is 0."""
    depth, results = scope.indices[0], renewed(scope, callee.results)
    is_deep = scope.let(f"arith.cmpi ugt, {depth}, {scope.constant(0)} : index")
    scope.open(results, f"scf.if {is_deep} -> ({types(results)}) {{")
    inner = scope.nested()
    call_to(inner, callee, inner.let(f"arith.subi {depth}, {scope.constant(1)} : index"))
    _yielding(inner, callee.results)
    scope.write("} else {")
    _yielding(scope.nested(), callee.results)
    _close(scope, results)


STRUCTURED = {for_: 7, if_: 5, while_: 3, forall: 3, execute_region: 1, index_switch: 1}
REDUCTIONS = {reduce: 15}
BLOCKS = {cf_branch: 4, cf_loop: 4}
CALLS = {call: 12}
