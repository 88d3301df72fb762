"""Whatever is built from whatever parts: if it verifies, its text can be read."""

import random
import shutil
import subprocess
from contextlib import suppress

import pytest

import conversion as c
from tests.toy import kind, read

D0, S0 = c.AffineDim(0), c.AffineSymbol(0)
NUMBERS = [0, 1, 2, 2, -1, 255, 300, 1 << 63, 0.5, None, "2"]
LITERALS = ["1.5", "1", "[1, 2]", "[1.0, 2.0]", "true", "0x7F800000", '"0x01"', "", "one", 1.5]
EXPRESSIONS = [D0, S0, D0 * 2 + S0, c.AffineDim(2), c.AffineBinary("*", D0, D0), 1]


def samples():
    pick = random.Random(0).choice
    types, attributes = [c.I1, c.I8, c.F32, c.INDEX], [c.UNIT]

    def several(choices):
        return tuple(pick(choices) for _ in range(pick([0, 1, 1, 2])))

    def type_():
        return pick(pick([types[:4], types, types, [c.IndexType, c.UNIT]]))

    def attribute():
        return pick(pick([[None], attributes, attributes, [3, c.I8]]))

    def shaped():
        return c.TensorType(pick([(2,), (2,), (), (None,)]), pick(types[:4]))

    builders = [
        lambda: c.IntegerType(pick(NUMBERS[:7]), pick(["", "s", "u", "signed"])),
        lambda: c.FloatType(pick([16, 17, 32]), pick(["", "bf16"])),
        lambda: c.ComplexType(type_()),
        lambda: c.TupleType(several(types)),
        lambda: c.FunctionType(several(types), (type_(),)),
        lambda: c.VectorType(several(NUMBERS), type_(), several([0, 1])),
        lambda: c.TensorType(several(NUMBERS), type_(), attribute()),
        lambda: c.MemRefType(several(NUMBERS), type_(), attribute(), attribute()),
        lambda: c.UnrankedMemRefType(type_(), attribute()),
        lambda: c.IntegerAttr(pick(NUMBERS), type_()),
        lambda: c.FloatAttr(pick(LITERALS), type_()),
        lambda: c.StringAttr(pick(NUMBERS)),
        lambda: c.ArrayAttr((attribute(),)),
        lambda: c.DictAttr({pick(["", "a", "a b"]): attribute()}),
        lambda: c.DenseArrayAttr(type_(), several(NUMBERS)),
        lambda: c.DenseElementsAttr(shaped(), pick(LITERALS)),
        lambda: c.DenseElementsAttr.of(shaped(), several(NUMBERS)),
        lambda: c.StridedLayout(several(NUMBERS), pick(NUMBERS)),
        lambda: c.AffineMap(pick([0, 1, 2]), pick([0, 1]), several(EXPRESSIONS)),
        lambda: c.IntegerSet(1, 1, tuple((e, False) for e in several(EXPRESSIONS))),
        lambda: c.FileLocation(pick(["a", 1]), pick(NUMBERS), pick(NUMBERS)),
        lambda: c.NameLocation(pick(["a", 1]), attribute()),
        lambda: c.FusedLocation(several(attributes)),
    ]
    for _ in range(4000):
        with suppress(TypeError, ValueError, c.VerifyError):
            item = pick(builders)()
            is_type = isinstance(item, c.Type)
            op = kind("a").create([], [item] * is_type, {} if is_type else {"k": item})
            c.verify(op)
            if item not in (kept := types if is_type else attributes):
                kept.append(item)
                yield op


@pytest.fixture(scope="module")
def texts():
    return [c.to_text(op) for op in samples()]


def test_we_read_it(texts):
    assert len(texts) > 200
    for text in texts:
        read(text)


@pytest.mark.skipif(not shutil.which("mlir-opt-22"), reason="needs mlir-opt-22")
def test_mlir_reads_it(texts):
    command = ["mlir-opt-22", "--allow-unregistered-dialect", "--split-input-file"]
    done = subprocess.run(command, input="// -----\n".join(texts), text=True, capture_output=True)
    assert (done.returncode, done.stderr) == (0, "")
