"""Tensor programs of any length, in the shapes that make an analysis slow."""

from collections.abc import Callable, Iterator

T = "tensor<16xf32>"
Lines = Iterator[str]
SHAPES: dict[str, Callable[[int], str]] = {}
"""Each makes a program of so many steps."""

_NESTS = 10


def _shape(write: Callable[[int], Lines]) -> Callable[[int], Lines]:
    SHAPES[write.__name__] = lambda steps: "\n".join(write(steps)) + "\n"
    return write


def _start(name: str = "@f", type_: str = T) -> str:
    return f"func.func {name}(%t0: {type_}, %x: f32, %n: index, %p: i1) -> {type_} {{"


def _end(tensor: str, type_: str = T) -> str:
    return f"return {tensor} : {type_}\n}}"


def _set(new: str, old: str, element: str = "%x", type_: str = T) -> str:
    return f"{new} = tensor.insert {element} into {old}[%n] : {type_}"


@_shape
def nests(steps: int) -> Lines:
    """Ten nests of loops and branches, each a tenth of the steps deep, up to 200."""
    depth = min(steps // _NESTS, 200)
    yield _start()
    for nest in range(steps // depth):
        names = [f"%t{nest}", *(f"%in{level}" for level in range(depth))]
        results = [f"%t{nest + 1}", *(f"%out{level}" for level in range(depth))]
        for level in range(depth):
            if level % 2:
                yield f"{results[level]} = scf.if %p -> ({T}) {{"
                yield _set(names[level + 1], names[level])
            else:
                carried = f"iter_args({names[level + 1]} = {names[level]}) -> ({T})"
                yield f"{results[level]} = scf.for %i{level} = %n to %n step %n {carried} {{"
        yield _set(results[-1], names[-1])
        for level in reversed(range(depth)):
            other_arm = f" else {{\nscf.yield {names[level]} : {T}\n}}" * (level % 2)
            yield f"scf.yield {results[level + 1]} : {T}\n}}{other_arm}"
    yield _end(f"%t{steps // depth}")


@_shape
def swaps(steps: int) -> Lines:
    """Loops that exchange two tensors in each iteration."""
    yield _start()
    yield f"%u0 = tensor.splat %x : {T}"
    for i in range(steps):
        carried = f"iter_args(%a = %t{i}, %b = %u{i}) -> ({T}, {T})"
        yield f"%t{i + 1}, %u{i + 1} = scf.for %i = %n to %n step %n {carried} {{"
        yield _set("%c", "%a")
        yield f"scf.yield %b, %c : {T}, {T}\n}}"
    yield _end(f"%t{steps}")


@_shape
def choices(steps: int) -> Lines:
    """Each step keeps the tensor, or makes a new one from it."""
    yield _start()
    for i in range(steps):
        yield f"%t{i + 1} = scf.if %p -> ({T}) {{"
        yield f"%e = tensor.extract %t{i}[%n] : {T}"
        yield f"%new = tensor.splat %e : {T}"
        yield f"scf.yield %new : {T}\n}} else {{\nscf.yield %t{i} : {T}\n}}"
    yield _end(f"%t{steps}")


@_shape
def selects(steps: int) -> Lines:
    """Each step picks the tensor or a new one, and writes it."""
    yield _start()
    for i in range(steps):
        yield f"%new{i} = tensor.splat %x : {T}"
        yield f"%either{i} = arith.select %p, %new{i}, %t{i} : {T}"
        yield _set(f"%t{i + 1}", f"%either{i}")
    yield _end(f"%t{steps}")


@_shape
def diamonds(steps: int) -> Lines:
    """Blocks that fork and join; one side writes the tensor, the other replaces it."""
    yield _start()
    for i in range(steps):
        yield f"cf.cond_br %p, ^write{i}, ^replace{i}"
        yield f"^write{i}:\n{_set(f'%written{i}', f'%t{i}')}\ncf.br ^join{i}(%written{i} : {T})"
        yield f"^replace{i}:\n%new{i} = tensor.splat %x : {T}\ncf.br ^join{i}(%new{i} : {T})"
        yield f"^join{i}(%t{i + 1}: {T}):"
    yield _end(f"%t{steps}")


@_shape
def cycles(steps: int) -> Lines:
    """Blocks that each branch back to themselves."""
    yield _start()
    for i in range(steps):
        yield f"cf.br ^head{i}(%t{i} : {T})\n^head{i}(%a{i}: {T}):"
        yield _set(f"%t{i + 1}", f"%a{i}")
        yield f"cf.cond_br %p, ^head{i}(%t{i + 1} : {T}), ^after{i}\n^after{i}:"
    yield _end(f"%t{steps}")


@_shape
def exits(steps: int) -> Lines:
    """Each step makes a tensor that is needed at the end, and may return early."""
    yield _start()
    for i in range(steps):
        yield _set(f"%s{i}", "%t0")
        yield f"cf.cond_br %p, ^exit{i}, ^next{i}\n^exit{i}:\nreturn %s{i} : {T}\n^next{i}:"
    yield from (f"%t{i + 1} = arith.addf %t{i}, %s{i} : {T}" for i in range(steps))
    yield _end(f"%t{steps}")


@_shape
def cases(steps: int) -> Lines:
    """Many tensors are made, and a switch picks one."""
    yield _start()
    yield from (_set(f"%s{i}", "%t0") for i in range(steps))
    yield f"%picked = scf.index_switch %n -> {T}"
    yield from (f"case {i} {{\nscf.yield %s{i} : {T}\n}}" for i in range(steps))
    yield f"default {{\nscf.yield %t0 : {T}\n}}"
    yield _end("%picked")


@_shape
def retries(steps: int) -> Lines:
    """Many tensors are live across blocks that each may branch halfway back."""
    yield _start()
    yield from (_set(f"%s{i}", "%t0") for i in range(steps))
    yield "cf.br ^step0"
    for i in range(steps):
        yield f"^step{i}:\n%t{i + 1} = arith.addf %s{i}, %t0 : {T}"
        yield f"%e{i} = tensor.extract %t{i + 1}[%n] : {T}"
        yield f"%again{i} = arith.cmpf olt, %e{i}, %x : f32"
        yield f"cf.cond_br %again{i}, ^step{i // 2}, ^step{i + 1}"
    yield f"^step{steps}:"
    yield _end(f"%t{steps}")


def _calls(steps: int, last_callee: int | None) -> Lines:
    for i in range(steps):
        callee = i + 1 if i + 1 < steps else last_callee
        yield _start(f"{'private ' * (i > 0)}@f{i}")
        yield _set("%t1", "%t0")
        if callee is not None:
            yield f"%t2 = call @f{callee}(%t1, %x, %n, %p) : ({T}, f32, index, i1) -> {T}"
        yield _end("%t1" if callee is None else "%t2")


@_shape
def calls(steps: int) -> Lines:
    """Each function calls the next."""
    return _calls(steps, None)


@_shape
def recursion(steps: int) -> Lines:
    """Each function calls the next, and the last calls the second."""
    return _calls(steps, 1)


@_shape
def slices(steps: int) -> Lines:
    """All the slices of one tensor are taken first, then each is written and put back."""
    whole, part = f"tensor<{4 * steps}xf32>", "tensor<4xf32>"
    yield _start(type_=whole)
    yield _set("%u0", "%t0", type_=whole)
    for i in range(steps):
        yield f"%s{i} = tensor.extract_slice %u0[{4 * i}] [4] [1] : {whole} to {part}"
    for i in range(steps):
        yield _set(f"%w{i}", f"%s{i}", type_=part)
        window = f"[{4 * i}] [4] [1] : {part} into {whole}"
        yield f"%u{i + 1} = tensor.insert_slice %w{i} into %u{i}{window}"
    yield _end(f"%u{steps}", whole)


@_shape
def readers(steps: int) -> Lines:
    """One tensor is read, and written to a copy, again and again."""
    yield _start()
    yield _set("%shared", "%t0")
    for i in range(steps):
        yield _set(f"%copy{i}", "%shared")
        yield f"%e{i} = tensor.extract %copy{i}[%n] : {T}"
        yield _set(f"%t{i + 1}", f"%t{i}", f"%e{i}")
    yield _end(f"%t{steps}")


@_shape
def survivors(steps: int) -> Lines:
    """Many tensors are made, and all are needed at the end."""
    yield _start()
    yield from (f"%s{i} = tensor.splat %x : {T}" for i in range(steps))
    yield from (f"%t{i + 1} = arith.addf %t{i}, %s{i} : {T}" for i in range(steps))
    yield _end(f"%t{steps}")


@_shape
def pieces(steps: int) -> Lines:
    """Many computed tensors are joined into one."""
    whole = f"tensor<{16 * steps}xf32>"
    yield f"func.func @f(%t: {T}) -> {whole} {{"
    yield from (f"%s{i} = arith.addf %t, %t : {T}" for i in range(steps))
    names, types = ", ".join(f"%s{i}" for i in range(steps)), ", ".join([T] * steps)
    yield f"%all = tensor.concat dim(0) {names} : ({types}) -> {whole}"
    yield _end("%all", whole)


@_shape
def relays(steps: int) -> Lines:
    """Loops of which each may pass on the buffer of any earlier one."""
    yield _start()
    for i in range(steps):
        yield f"%new{i} = tensor.from_elements {', '.join(['%x'] * 16)} : {T}"
        yield f"%t{i + 1} = scf.for %i = %n to %n step %n iter_args(%a = %new{i}) -> {T} {{"
        yield f"%either = arith.select %p, %a, %t{i} : {T}"
        yield f"scf.yield %either : {T}\n}}"
    yield _end(f"%t{steps}")


@_shape
def growth(steps: int) -> Lines:
    """A cache gets one more row in each step, by a concat."""
    yield f"func.func @f(%t0: {T}, %x: f32, %n: index) -> tensor<{16 * steps + 16}xf32> {{"
    for i in range(steps):
        old, new = (f"tensor<{16 * rows}xf32>" for rows in (i + 1, i + 2))
        yield f"%e{i} = tensor.extract %t{i}[%n] : {old}"
        yield f"%row{i} = tensor.splat %e{i} : {T}"
        yield f"%t{i + 1} = tensor.concat dim(0) %t{i}, %row{i} : ({old}, {T}) -> {new}"
    yield _end(f"%t{steps}", f"tensor<{16 * steps + 16}xf32>")


@_shape
def results(steps: int) -> Lines:
    """Every step is returned."""
    names, types = ", ".join(f"%t{i + 1}" for i in range(steps)), ", ".join([T] * steps)
    yield f"func.func @f(%t0: {T}) -> ({types}) {{"
    yield from (f"%t{i + 1} = arith.addf %t{i}, %t0 : {T}" for i in range(steps))
    yield _end(names, types)


@_shape
def reloads(steps: int) -> Lines:
    """One buffer is loaded, changed and stored back, again and again."""
    buffer = T.replace("tensor", "memref")
    yield f"func.func @f(%m: {buffer}, %x: f32, %n: index) {{"
    for i in range(steps):
        yield f"%old{i} = bufferization.to_tensor %m : {buffer} to {T}"
        yield _set(f"%new{i}", f"%old{i}")
        store = f"bufferization.materialize_in_destination %new{i} in writable %m"
        yield f"{store} : ({T}, {buffer}) -> ()"
    yield "return\n}"


@_shape
def transposes(steps: int) -> Lines:
    """One weight is transposed anew for each step."""
    square = "tensor<16x16xf32>"
    yield f"func.func @f(%t0: {T}, %w: {square}) -> {T} {{"
    yield f"%empty = tensor.empty() : {square}"
    for i in range(steps):
        operands = f"ins(%w : {square}) outs(%empty : {square})"
        yield f"%w{i} = linalg.transpose {operands} permutation = [1, 0]"
        operands = f"ins(%w{i}, %t{i} : {square}, {T}) outs(%t0 : {T})"
        yield f"%t{i + 1} = linalg.matvec {operands} -> {T}"
    yield _end(f"%t{steps}")
