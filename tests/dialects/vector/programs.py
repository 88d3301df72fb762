"""Strategies for functions of one vector op, in all its shapes and forms."""

from itertools import pairwise
from math import prod

from hypothesis import strategies as st

from tests.dialects.lowered import function, shaped

INTEGER_KINDS = ["add", "mul", "minui", "minsi", "maxui", "maxsi", "and", "or", "xor"]
FLOAT_KINDS = ["add", "mul", "minnumf", "maxnumf", "minimumf", "maximumf"]


def vec(shape, element="i32"):
    return shaped("vector", shape, element)


def vec_or_scalar(shape, element):
    return vec(shape, element) if shape else element


def shapes(lowest=1, highest=3):
    return st.lists(st.integers(1, 4), min_size=lowest, max_size=highest)


def listed(items):
    return ", ".join(map(str, items))


def affine_map(rank, results):
    dims = listed(f"d{d}" for d in range(rank))
    return f"affine_map<({dims}) -> ({listed(0 if d is None else f'd{d}' for d in results)})>"


def subset(draw, items):
    return [item for item in items if draw(st.booleans())]


def combining(draw):
    element = draw(st.sampled_from(["i32", "f32"]))
    return draw(st.sampled_from(INTEGER_KINDS if element == "i32" else FLOAT_KINDS)), element


def maybe_masked(draw, arguments, op, results, mask_shape, prelude=""):
    if draw(st.booleans()):
        mask, arrow = vec(mask_shape, "i1"), f" -> {results[0]}" if results else ""
        op = f"vector.mask %a{len(arguments)} {{ {op} }} : {mask}{arrow}"
        arguments = [*arguments, mask]
    return function(arguments, f"{prelude}\n{op}", results)


@st.composite
def elementwise(draw):
    shape = draw(shapes(0))
    a, flags = vec(shape), vec(shape, "i1")
    forms = [
        ([a, a], f"arith.subi %a0, %a1 : {a}", [a]),
        ([a, a], f"arith.addui_extended %a0, %a1 : {a}, {flags}", [a, flags]),
        (["i1", a, a], f"arith.select %a0, %a1, %a2 : {a}", [a]),
        ([flags, a, a], f"arith.select %a0, %a1, %a2 : {flags}, {a}", [a]),
        ([a], f"arith.sitofp %a0 : {a} to {vec(shape, 'f32')}", [vec(shape, "f32")]),
    ]
    return function(*draw(st.sampled_from(forms)))


@st.composite
def broadcast(draw):
    shape = draw(shapes(0))
    kept = [draw(st.sampled_from([1, size])) for size in shape[draw(st.integers(0, 3)) :]]
    source = vec(kept) if kept or draw(st.booleans()) else "i32"
    return function([source], f"vector.broadcast %a0 : {source} to {vec(shape)}", [vec(shape)])


@st.composite
def transpose(draw):
    shape = draw(shapes(0, 4))
    order = draw(st.permutations(range(len(shape))))
    a, b = vec(shape), vec([shape[d] for d in order])
    return function([a], f"vector.transpose %a0, {list(order)} : {a} to {b}", [b])


@st.composite
def shape_cast(draw):
    factors, is_scalable = draw(shapes(0, 4)), draw(st.booleans())

    def regrouped():
        order = draw(st.permutations(factors))
        cuts = [0, *subset(draw, range(1, len(order))), len(order)]
        shape = [prod(order[i:j]) for i, j in pairwise(cuts) if i < j]
        return vec([*shape[:-1], shape[-1:]] if shape and is_scalable else shape)

    a, b = regrouped(), regrouped()
    return function([a], f"vector.shape_cast %a0 : {a} to {b}", [b])


@st.composite
def strided_slice(draw):
    shape = draw(shapes())
    sizes = [draw(st.integers(1, size)) for size in shape]
    offsets = [draw(st.integers(0, n - size)) for n, size in zip(shape, sizes, strict=True)]
    n, whole = draw(st.integers(1, len(shape))), vec(shape)
    if draw(st.booleans()):
        part, box = vec(sizes[-n:]), f"{{offsets = {offsets}, strides = {[1] * n}}}"
        op = f"vector.insert_strided_slice %a0, %a1 {box} : {part} into {whole}"
        return function([part, whole], op, [whole])
    part = vec(sizes[:n] + shape[n:])
    box = f"{{offsets = {offsets[:n]}, sizes = {sizes[:n]}, strides = {[1] * n}}}"
    return function([whole], f"vector.extract_strided_slice %a0 {box} : {whole} to {part}", [part])


@st.composite
def shuffle(draw):
    first = draw(shapes(0))
    second = first and [draw(st.integers(1, 4)), *first[1:]]
    rows = first[0] + second[0] if first else 2
    mask = draw(st.lists(st.integers(0, rows - 1), min_size=1, max_size=5))
    op = f"vector.shuffle %a0, %a1 {mask} : {vec(first)}, {vec(second)}"
    return function([vec(first), vec(second)], op, [vec([len(mask), *first[1:]])])


@st.composite
def along_last_dimension(draw):
    *leading, last = draw(shapes())
    a, doubled, halves = (
        vec([*leading, last]),
        *(vec([*leading, 2 * last], e) for e in ("i32", "i16")),
    )
    forms = [
        ([a, a], f"vector.interleave %a0, %a1 : {a} -> {doubled}", [doubled]),
        ([doubled], f"vector.deinterleave %a0 : {doubled} -> {a}", [a, a]),
        ([a], f"vector.bitcast %a0 : {a} to {halves}", [halves]),
    ]
    return function(*draw(st.sampled_from(forms)))


@st.composite
def elements(draw):
    shape = draw(shapes(0, 2))
    a, scalars = vec(shape), ["i32"] * prod(shape)
    if draw(st.booleans()):
        return function([a], f"vector.to_elements %a0 : {a}", scalars)
    names = listed(f"%a{i}" for i in range(len(scalars)))
    return function(scalars, f"vector.from_elements {names} : {a}", [a])


def within(name, argument, size):
    """Lines that make an index below `size` of an argument."""
    limit = f"{name}n = arith.constant {size} : index"
    return f"{limit}\n{name} = arith.remui {argument}, {name}n : index\n"


@st.composite
def positioned(draw):
    shape = draw(shapes(0))
    n = draw(st.integers(0, len(shape)))
    whole, part = vec(shape), vec_or_scalar(shape[n:], "i32")
    prelude = "".join(within(f"%i{d}", f"%a{d + 2}", shape[d]) for d in range(n))
    at = listed(draw(st.sampled_from([f"%i{d}", shape[d] - 1])) for d in range(n))
    arguments = [whole, part, *["index"] * n]
    if draw(st.booleans()):
        op = f"vector.extract %a0[{at}] : {part} from {whole}"
        return function(arguments, prelude + op, [part])
    return function(
        arguments, f"{prelude}vector.insert %a1, %a0[{at}] : {part} into {whole}", [whole]
    )


@st.composite
def mask(draw):
    shape = draw(shapes(0))
    type_, sizes = vec(shape, "i1"), [draw(st.integers(1, size)) for size in shape or [1]]
    if draw(st.booleans()):
        return function([], f"vector.constant_mask {sizes} : {type_}", [type_])
    names = listed(f"%a{i}" for i in range(len(sizes)))
    return function(["index"] * len(sizes), f"vector.create_mask {names} : {type_}", [type_])


@st.composite
def reduction(draw):
    (kind, element), shape = combining(draw), draw(shapes(0, 1))
    a, acc = vec(shape, element), draw(st.sampled_from(["", ", %a1"]))
    op = f"vector.reduction <{kind}>, %a0{acc} : {a} into {element}"
    if not shape:
        return function([a, element], op, [element])
    return maybe_masked(draw, [a, element], op, [element], shape)


@st.composite
def multi_reduction(draw):
    (kind, element), shape = combining(draw), draw(shapes())
    reduced = subset(draw, range(len(shape)))
    a = vec(shape, element)
    acc = vec_or_scalar([size for d, size in enumerate(shape) if d not in reduced], element)
    op = f"vector.multi_reduction <{kind}>, %a0, %a1 {reduced} : {a} to {acc}"
    return maybe_masked(draw, [a, acc], op, [acc], shape)


@st.composite
def contraction(draw):
    kind, element = combining(draw)
    factor = draw(st.sampled_from([element, {"i32": "i8", "f32": "f16"}[element]]))
    roles = draw(st.permutations(["k", *draw(st.lists(st.sampled_from("mnbk"), max_size=3))]))
    sizes = [draw(st.integers(1, 3)) for _ in roles]
    loops = [
        draw(st.permutations([d for d, role in enumerate(roles) if role in used]))
        for used in ("mbk", "nbk", "mnb")
    ]
    lhs, rhs, acc = (
        vec_or_scalar([sizes[d] for d in dims], type_)
        for dims, type_ in zip(loops, (factor, factor, element), strict=True)
    )
    maps = listed(affine_map(len(roles), dims) for dims in loops)
    iterators = listed('"reduction"' if role == "k" else '"parallel"' for role in roles)
    traits = (
        f"indexing_maps = [{maps}], iterator_types = [{iterators}], kind = #vector.kind<{kind}>"
    )
    op = f"vector.contract {{{traits}}} %a0, %a1, %a2 : {lhs}, {rhs} into {acc}"
    return maybe_masked(draw, [lhs, rhs, acc], op, [acc], sizes)


@st.composite
def outer_product(draw):
    (kind, element), shape = combining(draw), draw(shapes(1, 2))
    lhs, rhs, result = (
        vec(shape[:1], element),
        vec_or_scalar(shape[1:], element),
        vec(shape, element),
    )
    acc = draw(st.sampled_from(["", ", %a2"]))
    op = f"vector.outerproduct %a0, %a1{acc} {{kind = #vector.kind<{kind}>}} : {lhs}, {rhs}"
    return maybe_masked(draw, [lhs, rhs, result], op, [result], shape)


@st.composite
def scan(draw):
    (kind, element), shape = combining(draw), draw(shapes())
    d, inclusive = draw(st.integers(0, len(shape) - 1)), draw(st.sampled_from(["true", "false"]))
    types = [vec(shape, element), vec(shape[:d] + shape[d + 1 :], element)]
    details = f"{{inclusive = {inclusive}, reduction_dim = {d} : i64}}"
    return function(types, f"vector.scan <{kind}>, %a0, %a1 {details} : {listed(types)}", types)


def buffer(draw, shape, element):
    """The type of an argument, and lines that view it as `%m` in some layout, with that type."""
    plain, rank = shaped("memref", shape, element), len(shape)
    layout = draw(st.sampled_from(["plain", "dynamic", "strided"])) if shape else "plain"
    if layout == "plain":
        return plain, f"%m = memref.cast %a0 : {plain} to {plain}\n", plain
    if layout == "dynamic":
        view = shaped("memref", "?" * rank, element)
        return plain, f"%m = memref.cast %a0 : {plain} to {view}\n", view
    whole = shaped("memref", [*shape, 2], element)
    strides = [2 * prod(shape[d + 1 :]) for d in range(rank)]
    view = shaped("memref", shape, f"{element}, strided<{strides}, offset: 1>")
    window = f"{[0] * rank + [1]} {[*shape, 1]} {[1] * (rank + 1)}"
    return whole, f"%m = memref.subview %a0{window} : {whole} to {view}\n", view


def start(draw, limits):
    """Lines that make indices below the limits, from `%a3` on or as constants, and their list."""
    lines = (
        within(f"%i{d}", f"%a{d + 3}", limit)
        if draw(st.booleans())
        else f"%i{d} = arith.constant {draw(st.integers(0, limit - 1))} : index\n"
        for d, limit in enumerate(limits)
    )
    return "".join(lines), listed(f"%i{d}" for d in range(len(limits)))


@st.composite
def transfer(draw):
    shape, is_read = draw(shapes(0)), draw(st.booleans())
    element, rank = draw(st.sampled_from(["i32", "i32", "i1"])), len(shape)
    broadcasts = [None] * draw(st.integers(0, 1)) if is_read else []
    along = draw(st.permutations(subset(draw, range(rank)) + broadcasts))
    in_bounds = [d is None or draw(st.booleans()) for d in along]
    sizes, limits = [], list(shape)
    for d, is_inside in zip(along, in_bounds, strict=True):
        sizes.append(draw(st.integers(1, shape[d] if is_inside and d is not None else 4)))
        if d is not None:
            limits[d] = shape[d] - sizes[-1] + 1 if is_inside else shape[d] + 2
    argument, view, base = buffer(draw, shape, element)
    prelude, at = start(draw, limits)
    lanes = [sizes[along.index(d)] for d in range(rank) if d in along]
    arguments = [argument, element if is_read else vec(sizes, element), vec(lanes or [1], "i1")]
    arguments += ["index"] * rank
    own_mask = draw(st.sampled_from(["", ", %a2"])) if lanes else ""
    details = (
        f"{{in_bounds = {str(in_bounds).lower()}, permutation_map = {affine_map(rank, along)}}}"
    )
    results = [vec(sizes, element)] if is_read else []
    op = f"vector.transfer_write %a1, %m[{at}]{own_mask} {details} : {arguments[1]}, {base}"
    if is_read:
        op = f"vector.transfer_read %m[{at}], %a1{own_mask} {details} : {base}, {results[0]}"
    if own_mask or not lanes:
        return function(arguments, view + prelude + op, results)
    return maybe_masked(draw, arguments, op, results, lanes, view + prelude)


@st.composite
def transfer_of_vectors(draw):
    shape, inner = draw(shapes(1, 2)), [*draw(shapes(0, 1)), 4]
    flat, base = shaped("memref", shape + inner, "i32"), shaped("memref", shape, vec(inner))
    whole = vec(draw(shapes(0, len(shape))) + inner)
    prelude, at = start(draw, shape)
    prelude += f"%m = vector.type_cast %a0 : {flat} to {base}\n"
    arguments = [flat, vec(inner), whole, *["index"] * len(shape)]
    if draw(st.booleans()):
        op = f"vector.transfer_read %m[{at}], %a1 : {base}, {whole}"
        return function(arguments, prelude + op, [whole])
    return function(arguments, f"{prelude}vector.transfer_write %a2, %m[{at}] : {whole}, {base}")


@st.composite
def access(draw):
    shape, element = draw(shapes()), draw(st.sampled_from(["i32", "i32", "i1"]))
    sizes = [draw(st.integers(1, size)) for size in shape[draw(st.integers(0, len(shape) - 1)) :]]
    padded = [1] * (len(shape) - len(sizes)) + sizes
    argument, view, base = buffer(draw, shape, element)
    prelude, at = start(draw, [n - size + 1 for n, size in zip(shape, padded, strict=True)])
    data, flags = vec(sizes, element), vec(sizes, "i1")
    forms = [
        (f"vector.maskedload %m[{at}], %a2, %a1 : {base}, {flags}, {data} into {data}", [data]),
        (f"vector.maskedstore %m[{at}], %a2, %a1 : {base}, {flags}, {data}", []),
    ]
    if "strided" not in base:
        forms += [
            (f"vector.load %m[{at}] : {base}, {data}", [data]),
            (f"vector.store %a1, %m[{at}] : {base}, {data}", []),
        ]
    op, results = draw(st.sampled_from(forms))
    return function([argument, data, flags, *["index"] * len(shape)], view + prelude + op, results)


@st.composite
def gather(draw):
    sizes = draw(shapes(1, 2))
    shape = [*draw(shapes(0, 1)), prod(sizes) + 1]
    argument, view, base = buffer(draw, shape, "i32")
    prelude, at = start(draw, [*shape[:-1], 2])
    data, flags, flat = vec(sizes), vec(sizes, "i1"), vec([prod(sizes)])
    prelude += (
        f"%flat = arith.constant dense<{draw(st.permutations(range(prod(sizes))))}> : {flat}\n"
    )
    prelude += f"%steps = vector.shape_cast %flat : {flat} to {data}\n"
    arguments = [argument, data, flags, *["index"] * len(shape)]
    operands = f"%m[{at}][%steps], %a2, %a1 : {base}, {data}, {flags}, {data}"
    if draw(st.booleans()):
        return function(arguments, f"{view}{prelude}vector.scatter {operands}")
    op = f"vector.gather {operands} into {data}"
    return maybe_masked(draw, arguments, op, [data], sizes, view + prelude)


@st.composite
def printing(draw):
    type_ = vec(draw(shapes(0)), draw(st.sampled_from(["i32", "f32", "i1", "index"])))
    end = draw(st.sampled_from(["newline", "comma", "no_punctuation"]))
    return function([type_], f"vector.print %a0 : {type_} punctuation <{end}>")


# fmt: off
PROGRAMS = [
    elementwise, broadcast, transpose, shape_cast, strided_slice, shuffle, along_last_dimension,
    elements, positioned, mask, reduction, multi_reduction, contraction, outer_product, scan,
    transfer, transfer_of_vectors, access, gather, printing,
]
# fmt: on
