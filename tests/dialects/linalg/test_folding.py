"""Folding relayouts of constants: random programs against the interpreter, and what stays."""

import math
import random
import re
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st

from benchmarks import folding
from conversion import (
    DenseElementsAttr,
    DenseResourceAttr,
    call,
    parse,
    run_passes,
    to_text,
    transaction,
)
from dialects.linalg import fold_constant_relayouts

ELEMENTS = {
    "i1": ("?", "true"),
    "i8": ("i1", "-3"),
    "index": ("i8", "7"),
    "f16": ("f2", "0.1"),
    "f32": ("f4", "-2.5"),
    "complex<f32>": ("c8", "[1.0 : f32, -2.0 : f32]"),
}
RELAYOUT = re.compile(r"linalg\.(transpose|generic|pack|unpack|broadcast)")


class Program:
    """A function that returns the leaves of a random tree of relayouts of one constant."""

    def __init__(self, seed, is_chain):
        self.random = draw = random.Random(seed)
        self.element = draw.choice(list(ELEMENTS))
        self.lines, self.types, self.shapes, self.blobs = [], {}, {}, ""
        constant = "complex.constant" if "complex" in self.element else "arith.constant"
        suffix = "" if self.element == "i1" else f" : {self.element}"
        self.lines.append(f"%pad = {constant} {ELEMENTS[self.element][1]}{suffix}")
        shape = [draw.choice([1, 2, 3, 4, 6]) for _ in range(draw.randint(1, 3))]
        values = [self.add(shape, f"arith.constant {self.data(shape)} : {self.type(shape)}")]
        steps = self.transpose, self.generic, self.copy, self.pack, self.unpack, self.reshape
        for _ in range(draw.randint(1, 4)):
            source = values[-1] if is_chain else draw.choice(values)
            values.append(draw.choice(steps)(source, self.shapes[source]))
        used = [values[-1], *(v for v in values if not is_chain and draw.random() < 0.3)]
        self.returned = [self.write(v) if draw.random() < 0.3 else v for v in used]

    def __str__(self):
        types, body = ", ".join(self.types[v] for v in self.returned), "\n".join(self.lines)
        end = f"return {', '.join(self.returned)} : {types}"
        return f"func.func @f() -> ({types}) {{\n{body}\n{end}\n}}\n{self.blobs}"

    def type(self, shape):
        return f"tensor<{''.join(f'{size}x' for size in shape)}{self.element}>"

    def data(self, shape):
        numbers = np.random.default_rng(self.random.getrandbits(32)).integers(-99, 99, (2, *shape))
        array = numbers[0] + 1j * numbers[1] if "complex" in self.element else numbers[0]
        array = (array > 0 if self.element == "i1" else array).astype(ELEMENTS[self.element][0])
        spelling = self.random.choice(["list", "list", "hex", "hex", "blob", "blob", "splat"])
        if spelling == "blob":
            blob = f'w: "0x08000000{array.tobytes().hex()}"'
            self.blobs = f"{{-# dialect_resources: {{builtin: {{{blob}}}}} #-}}"
            return "dense_resource<w>"
        if spelling == "hex":
            stored = np.packbits(array, bitorder="little") if self.element == "i1" else array
            return f'dense<"0x{stored.tobytes().hex()}">'
        return f"dense<{self.literal(array.tolist() if spelling == 'list' else array.item(0))}>"

    def literal(self, item):
        if isinstance(item, list):
            return f"[{', '.join(map(self.literal, item))}]"
        return f"({item.real}, {item.imag})" if isinstance(item, complex) else str(item).lower()

    def add(self, shape, text, type_=None):
        name = f"%v{len(self.types)}"
        self.shapes[name], self.types[name] = shape, type_ or self.type(shape)
        self.lines.append(f"{name} = {text}")
        return name

    def typed(self, value):
        return f"{value} : {self.types[value]}"

    def empty(self, shape):
        return self.add(shape, f"tensor.empty() : {self.type(shape)}")

    def operands(self, source, shape):
        return f"ins({self.typed(source)}) outs({self.typed(self.empty(shape))})"

    def order(self, rank):
        return self.random.sample(range(rank), rank)

    def transpose(self, source, shape):
        order = self.order(len(shape))
        new = [shape[d] for d in order]
        return self.add(new, f"linalg.transpose {self.operands(source, new)} permutation = {order}")

    def generic(self, source, shape):
        read, written = self.order(len(shape)), self.order(len(shape))
        new = [shape[read.index(loop)] for loop in written]
        loops, *lists = (", ".join(f"d{d}" for d in o) for o in (sorted(read), read, written))
        maps = ", ".join(f"affine_map<({loops}) -> ({results})>" for results in lists)
        kinds = ", ".join(['"parallel"'] * len(shape))
        return self.add(
            new,
            f"linalg.generic {{indexing_maps = [{maps}], iterator_types = [{kinds}]}}"
            f" {self.operands(source, new)} {{ ^bb0(%a: {self.element}, %b: {self.element}):"
            f" linalg.yield %a : {self.element} }} -> {self.type(new)}",
        )

    def copy(self, source, shape):
        unknown = self.type("?" * len(shape))
        cast = self.add(shape, f"tensor.cast {self.typed(source)} to {unknown}", unknown)
        return self.add(shape, f"linalg.copy {self.operands(cast, shape)} -> {self.type(shape)}")

    def tiling(self, plain, cut, tiles, order):
        outer = [-(-n // tiles[cut.index(d)]) if d in cut else n for d, n in enumerate(plain)]
        text = f"outer_dims_perm = {order} inner_dims_pos = {cut} inner_tiles = {tiles}"
        return [outer[d] for d in order] + tiles, text

    def pack(self, source, shape):
        cut = self.order(len(shape))[: self.random.randint(1, 2)]
        tiles = [self.random.randint(1, 3) for _ in cut]
        new, tiling = self.tiling(shape, cut, tiles, self.order(len(shape)))
        return self.add(
            new,
            f"linalg.pack {source} padding_value(%pad : {self.element}) {tiling}"
            f" into {self.empty(new)} : {self.types[source]} -> {self.type(new)}",
        )

    def unpack(self, source, shape):
        count = min(len(shape) // 2, self.random.randint(1, 2))
        if not count:
            return self.pack(source, shape)
        rank = len(shape) - count
        order, cut, tiles = self.order(rank), self.order(rank)[:count], shape[rank:]
        new = [shape[order.index(d)] for d in range(rank)]
        for dimension, tile in zip(cut, tiles, strict=True):
            new[dimension] = new[dimension] * tile - self.random.randrange(tile)
        return self.add(
            new,
            f"linalg.unpack {source} {self.tiling(new, cut, tiles, order)[1]}"
            f" into {self.empty(new)} : {self.types[source]} -> {self.type(new)}",
        )

    def reshape(self, source, shape):
        flat = [count := math.prod(shape)]
        if len(shape) > 1:
            groups, types = [list(range(len(shape)))], f"{self.type(shape)} into {self.type(flat)}"
            source = self.add(flat, f"tensor.collapse_shape {source} {groups} : {types}")
        rows = self.random.choice([n for n in range(1, count + 1) if count % n == 0])
        new = [rows, count // rows]
        types = f"{self.type(flat)} into {self.type(new)}"
        return self.add(new, f"tensor.expand_shape {source} [[0, 1]] output_shape {new} : {types}")

    def write(self, value):
        zero = self.add([], "arith.constant 0 : index", "index")
        position = ", ".join([zero] * len(self.shapes[value]))
        text = f"tensor.insert %pad into {value}[{position}] : {self.types[value]}"
        return self.add(self.shapes[value], text)


def results(module):
    return [(array.shape, array.tobytes()) for array in call(module, "f")]


def folded(text, *passes):
    module = parse(text, allow_unregistered=True)
    run_passes(module, *passes or ["fold-constant-relayouts"])
    return to_text(module)


def copies_of_data(text):
    values = [op.attributes.get("value") for op in parse(text).walk()]
    inline = [v for v in values if isinstance(v, DenseElementsAttr) and not v.is_splat]
    return len(inline) + len({v.resource for v in values if isinstance(v, DenseResourceAttr)})


@settings(max_examples=150)
@given(st.integers(0, 1 << 32), st.booleans())
def test_random_relayouts_keep_their_values_and_hold_the_data_once(seed, is_chain):
    text = str(Program(seed, is_chain))
    wanted, after = results(parse(text)), folded(text)
    assert results(parse(after)) == wanted
    assert results(parse(folded(text, "bufferize"))) == wanted
    assert copies_of_data(after) <= 1
    if is_chain and "tensor.insert" not in text:
        assert not RELAYOUT.search(after)


def transposing(constant, uses="", name="f"):
    return f"""func.func @{name}() -> tensor<3x2xi8> {{
      %w = arith.constant {constant} : tensor<2x3xi8>
      %e = tensor.empty() : tensor<3x2xi8>
      %t = linalg.transpose ins(%w : tensor<2x3xi8>) outs(%e : tensor<3x2xi8>) permutation = [1, 0]
      {uses}
      return %t : tensor<3x2xi8>
    }}\n"""


BLOB = '{-# dialect_resources: {builtin: {w: "0x20000000010203040506"}} #-}'
WITH_BLOB = transposing("dense_resource<w>")


@pytest.mark.parametrize(
    "text",
    [
        WITH_BLOB,
        transposing("sparse<[[0, 1]], [5]>"),
        transposing("dense_resource<w>", '"test.use"(%w) : (tensor<2x3xi8>) -> ()') + BLOB,
        WITH_BLOB + "memref.global @g : memref<6xi8> = dense_resource<w>" + BLOB,
        WITH_BLOB + '"test.op"() {a = [{b = dense_resource<w> : tensor<6xi8>}]} : () -> ()' + BLOB,
        WITH_BLOB + "%other = arith.constant dense_resource<w> : tensor<3xi16>" + BLOB,
    ],
    ids=["no blob", "sparse", "other use", "global", "attribute", "other element type"],
)
def test_left_alone(text):
    assert folded(text) == to_text(parse(text, allow_unregistered=True))


def test_a_pipeline_on_functions_folds_only_inline_data():
    text = WITH_BLOB + transposing('dense<"0x010203040506">', name="g") + BLOB
    after = folded(text, "func.func(fold-constant-relayouts)")
    assert len(RELAYOUT.findall(after)) == 1 and 'dense<"0x010402050306">' in after


def test_the_new_blob_takes_no_name_that_is_linked_later():
    after = folded(WITH_BLOB + transposing("dense_resource<w_folded>", name="g") + BLOB)
    assert re.findall("dense_resource<(.*?)>", after) == ["w_folded_", "w_folded"]
    assert 'w_folded_: "0x20000000010402050306"' in after


def test_it_can_be_undone():
    module = parse(WITH_BLOB + BLOB)
    before = to_text(module)
    with pytest.raises(KeyError), transaction():
        fold_constant_relayouts(module)
        assert to_text(module) != before
        raise KeyError
    assert to_text(module) == before


@pytest.mark.parametrize("release", [12, 13, 14, 15, 16, 19, 22])
def test_each_release_can_write_the_result(release):
    write = """%i = arith.constant 1 : index
      %x = arith.constant 9 : i8
      %u = tensor.insert %x into %t[%i, %i] : tensor<3x2xi8>"""
    module = parse(transposing("dense_resource<w>", write).replace("return %t", "return %u") + BLOB)
    run_passes(module, "bufferize")
    text = to_text(module, syntax=release)
    assert "010402050306" in text and "010203040506" not in text
    assert call(parse(text), "f")[0].tolist() == [[1, 4], [2, 9], [3, 6]]


def test_nothing_to_fold_loads_one_module():
    script = (
        "import sys, conversion as c\n"
        "c.run_passes(c.parse(sys.argv[1]), 'bufferize')\n"
        "print(*(name for name in sys.modules if 'folding' in name or 'ir.relayout' in name))"
    )
    loaded = subprocess.check_output([sys.executable, "-c", script, WITH_BLOB], text=True)
    assert loaded.split() == ["dialects.linalg.folding"]


@pytest.mark.parametrize("spelling", ["blob", "hex", "decimal"])
def test_the_benchmark_measures_programs_that_fold(spelling):
    case = folding.Case((5, 6), tiles=(2, 4), spelling=spelling)
    text = "".join(folding.program(case, 1000))
    assert RELAYOUT.search(text) and "linalg." not in folded(text, "bufferize")
