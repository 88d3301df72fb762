"""Steps that branch, loop and call. Whatever has the right type may be yielded."""

from tests.fuzz.values import Shaped, arguments, commas, operands, types


def _carried(scope, least=1):
    """Some values to pass on, and what is known of whatever will come in their place."""

    def is_free_to_go(value):
        return value.may_escape and value.is_writable

    values = [
        (scope.dice.one_in(4) and scope.find(is_free_to_go, "memref")) or scope.tensor()
        for _ in range(scope.dice.between(least, 3))
    ]
    return values, [value.resized() if scope.dice.one_in(3) else value for value in values]


def _new(scope, likes):
    return [scope.named(like.renewed()) for like in likes]


def _body(inner, likes):
    """Fills a region or a block, and returns what it passes on."""
    inner.populate()
    passed = [inner.passed_for(like) for like in likes]
    inner.show_unused(passed)
    return passed


def _yielding(inner, likes, terminator="scf.yield"):
    inner.write(f"{terminator} {operands(_body(inner, likes))}")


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


def if_(scope):
    _, likes = _carried(scope, 0)
    results = _new(scope, likes)
    scope.open(results, f"scf.if {scope.condition()} -> ({types(likes)}) {{")
    _yielding(scope.nested(), likes)
    scope.write("} else {")
    _yielding(scope.nested(), likes)
    _close(scope, results)


def index_switch(scope):
    _, likes = _carried(scope)
    results = _new(scope, likes)
    scope.open(results, f"scf.index_switch {scope.index(3)} -> {types(likes)}")
    for label in ("case 0", "case 1", "default"):
        scope.write(f"{label} {{")
        _yielding(scope.nested(), likes)
        scope.write("}")
    scope.values += results


def execute_region(scope):
    _, likes = _carried(scope)
    results = _new(scope, likes)
    scope.open(results, f"scf.execute_region -> ({types(likes)}) {{")
    _yielding(scope.nested(may_branch=True), likes)
    _close(scope, results)


def for_(scope):
    initial, likes = _carried(scope, 0)
    results, carried, counter = _new(scope, likes), _new(scope, likes), scope.fresh()
    carries = f"iter_args({_bound(carried, initial)}) -> ({types(likes)})" if likes else ""
    if scope.dice.one_in(6):
        dialect, bounds = "affine", f"0 to {scope.dice.below(3)}"
    else:
        dialect, bounds = "scf", f"{scope.constant(0)} to {_trips(scope)} step {scope.constant(1)}"
    scope.open(results, f"{dialect}.for {counter} = {bounds} {carries} {{")
    _yielding(_counting(scope, counter, *carried), likes, f"{dialect}.yield")
    _close(scope, results)


def while_(scope):
    """Its two regions may carry different things."""
    initial, likes = _carried(scope)
    forwarded = _carried(scope)[1] if scope.dice.one_in(3) else likes
    results, before, after = _new(scope, forwarded), _new(scope, likes), _new(scope, forwarded)
    trips, counter, next_counter = _trips(scope), scope.fresh(), scope.fresh()
    bound = _bound([counter, *before], [scope.constant(0), *initial])
    signature = f"(index, {types(likes)}) -> (index, {types(forwarded)})"
    scope.open([scope.fresh(), *results], f"scf.while ({bound}) : {signature} {{")
    passed = _body(_counting(scope, counter, *before), forwarded)
    goes_on = scope.let(f"arith.cmpi ult, {counter}, {trips} : index")
    scope.write(f"scf.condition({goes_on}) {counter}, {commas(passed)} : index, {types(passed)}")
    scope.write(f"}} do {{\n^bb0({next_counter}: index, {arguments(after)}):")
    passed = _body(_counting(scope, next_counter, *after), likes)
    stepped = scope.let(f"arith.addi {next_counter}, {scope.constant(1)} : index")
    scope.write(f"scf.yield {stepped}, {commas(passed)} : index, {types(passed)}")
    _close(scope, results)


def forall(scope):
    """Each of two threads writes its own rows of each shared tensor, and may read anything."""

    def has_rows(value):
        return value.rank and value.is_known and value.sizes[0] > 1

    initial = [scope.tensor(has_rows) for _ in range(scope.dice.between(1, 2))]
    results, shared, thread = _new(scope, initial), _new(scope, initial), scope.fresh()
    outs = f"shared_outs({_bound(shared, initial)}) -> ({types(shared)})"
    scope.open(results, f"scf.forall ({thread}) in (2) {outs} {{")
    inner, insertions = _counting(scope, thread, is_parallel=True), []
    for whole in shared:
        tile = Shaped((whole.sizes[0] // 2, *whole.sizes[1:]), (False,) * whole.rank)
        start = inner.let(f"arith.muli {thread}, {scope.constant(tile.sizes[0])} : index")
        offsets = commas([start] + [0] * (whole.rank - 1))
        place = f"[{offsets}] [{commas(tile.sizes)}] [{commas([1] * whole.rank)}]"
        inner.define(tile, f"tensor.extract_slice {whole}{place} : {whole.type} to {tile.type}")
        part = _body(inner, [tile])[0]
        insertion = f"{part} into {whole}{place} : {tile.type} into {whole.type}"
        insertions.append(f"tensor.parallel_insert_slice {insertion}")
    scope.lines += ["scf.forall.in_parallel {", *insertions, "}"]
    _close(scope, results)


# Blocks


def _target(label, values):
    return f"{label}({operands(values)})"


def cf_branch(scope):
    """One arm may be missing, so that its edge goes straight to the join."""
    if not scope.may_branch:
        return if_(scope)
    initial, likes = _carried(scope)
    left, right, join = (scope.fresh("^bb") for _ in range(3))
    is_direct, joined = scope.dice.one_in(3), _new(scope, likes)
    other = _target(join, initial) if is_direct else right
    scope.write(f"cf.cond_br {scope.condition()}, {left}, {other}")
    for label in [left] if is_direct else [left, right]:
        scope.write(f"{label}:")
        scope.write(f"cf.br {_target(join, _body(scope.nested(may_branch=True), likes))}")
    return _close(scope, joined, f"{join}({arguments(joined)}):")


def cf_loop(scope):
    if not scope.may_branch:
        return for_(scope)
    initial, likes = _carried(scope)
    head, body, done = (scope.fresh("^bb") for _ in range(3))
    trips, counter, carried = _trips(scope), scope.fresh(), _new(scope, likes)
    scope.write(f"cf.br {head}({scope.constant(0)}, {commas(initial)} : index, {types(likes)})")
    _close(scope, carried, f"{head}({counter}: index, {arguments(carried)}):")
    goes_on = scope.let(f"arith.cmpi ult, {counter}, {trips} : index")
    scope.write(f"cf.cond_br {goes_on}, {body}, {done}\n{body}:")
    passed = _body(_counting(scope, counter, may_branch=True), likes)
    stepped = scope.let(f"arith.addi {counter}, {scope.constant(1)} : index")
    scope.write(f"cf.br {head}({stepped}, {commas(passed)} : index, {types(likes)})")
    return scope.write(f"{done}:")


# Calls


def call_to(scope, callee, index):
    passed = [scope.passed_for(like) for like in callee.parameters]
    results, given = _new(scope, callee.results), commas([index, scope.condition(), *passed])
    if scope.dice.one_in(8):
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
    depth, results = scope.indices[0], _new(scope, callee.results)
    is_deep = scope.let(f"arith.cmpi ugt, {depth}, {scope.constant(0)} : index")
    scope.open(results, f"scf.if {is_deep} -> ({types(results)}) {{")
    inner = scope.nested()
    call_to(inner, callee, inner.let(f"arith.subi {depth}, {scope.constant(1)} : index"))
    _yielding(inner, callee.results)
    scope.write("} else {")
    _yielding(scope.nested(), callee.results)
    _close(scope, results)


# Ops that no pass knows. `unknown_ops` says what they do.


def unknown(scope):
    source, name = scope.tensor(), scope.dice.pick(["same", "flip"])
    scope.define(source, f'"fuzz.{name}"({source}) : ({source.type}) -> {source.type}')


def unknown_region(scope):
    scope.write('"fuzz.twice"() ({')
    inner = scope.nested()
    inner.populate(1)
    inner.show_unused([])
    scope.write('"fuzz.end"() : () -> ()\n}) : () -> ()')


STRUCTURED = {for_: 7, if_: 5, while_: 3, forall: 3, execute_region: 1, index_switch: 1}
BLOCKS = {cf_branch: 4, cf_loop: 4}
CALLS = {call: 12}
UNKNOWN = {unknown: 8, unknown_region: 2}
