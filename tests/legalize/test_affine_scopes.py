"""Which values are affine symbols, and that a conversion leaves them so."""

import shutil
import subprocess

import pytest

from conversion import (
    I64,
    ConversionTarget,
    IndexType,
    RetypeOp,
    RewritePatternSet,
    TypeConverter,
    VerifyError,
    apply_partial_conversion,
    conversion_pattern,
    run_passes,
    verify,
)
from dialects import arith
from dialects.affine.scopes import is_valid_dimension, is_valid_symbol
from tests.toy import find, read

BUFFER = "memref<?xi32>"
ALLOC = f"%a = memref.alloc(%n) : {BUFFER}\n"
DIM = f"%s = memref.dim %a, %c0 : {BUFFER}"

# fmt: off
SYMBOLS = {
    "a constant": "%s = index.constant 3",
    "arithmetic on symbols": "%s = arith.muli %n, %n : index",
    "a quotient by a constant": "%s = arith.divsi %n, %c2 : index",
    "a remainder": "%s = arith.remui %n, %n : index",
    "the size of a top-level tensor": "%s = tensor.dim %t, %n : tensor<?xi32>",
    "the size of a new buffer": ALLOC + DIM,
    "the size of a buffer of computed size":
        f"%k = arith.remsi %n, %n : index\n%a = memref.alloc(%k) : {BUFFER}\n{DIM}",
    "the static size behind a cast":
        "%b = memref.alloc() : memref<4xi32>\n"
        f"%a = memref.cast %b : memref<4xi32> to {BUFFER}\n{DIM}",
    "a choice among symbols": """%s = affine.if affine_set<(d) : (d >= 0)>(%n) -> index {
        affine.yield %n : index } else { affine.yield %c2 : index }""",
    "a long chain": "%v0 = arith.addi %n, %n : index\n"
        + "".join(f"%v{i + 1} = arith.addi %v{i}, %v{i} : index\n" for i in range(1500))
        + "%s = arith.addi %v1500, %n : index",
}
OTHERS = {
    "a dimension": "%s = affine.apply affine_map<(d) -> (d + 1)>(%i)",
    "a quotient that may trap": "%s = arith.divsi %n, %n : index",
    "a cast": "%s = arith.index_cast %w : i32 to index",
    "the size of a stack buffer": ALLOC.replace("alloc", "alloca") + DIM,
    "a size that varies": ALLOC.replace("%n", "%i") + DIM,
    "an unknown size of a new buffer": ALLOC + DIM.replace("%c0", "%n"),
    "the size of a nested tensor":
        "%e = tensor.empty(%n) : tensor<?xi32>\n%s = tensor.dim %e, %c0 : tensor<?xi32>",
    "the end of a long chain": SYMBOLS["a long chain"].replace("%n, %n", "%i, %n"),
}
# fmt: on


def bounded_by(definition):
    return f"""func.func @f(%n: index, %w: i32, %t: tensor<?xi32>) {{
      %c0 = arith.constant 0 : index
      %c2 = arith.constant 2 : index
      affine.for %i = 0 to 8 {{
        {definition}
        affine.for %j = 0 to %s {{ vector.print %j : index }}
      }}
      return
    }}"""


def bound_of(module):
    return find(module, "print").parent_op.operands[0]


@pytest.mark.parametrize("name", SYMBOLS)
def test_a_symbol_stays_one(name):
    for step in "convert-index-to-integer", "tensor-bufferize", "func-bufferize", "bufferize":
        module = read(bounded_by(SYMBOLS[name]))
        run_passes(module, step)
        assert is_valid_symbol(bound_of(module)) and is_valid_dimension(bound_of(module))


@pytest.mark.parametrize("name", OTHERS)
def test_any_other_value_is_refused(name):
    with pytest.raises(VerifyError, match="cannot use operand #0 as an affine symbol"):
        read(bounded_by(OTHERS[name]))


@pytest.mark.skipif(not shutil.which("mlir-opt-22"), reason="needs mlir-opt-22")
def test_mlir_agrees():
    for name, definition in (SYMBOLS | OTHERS).items():
        if "long chain" not in name:  # MLIR takes exponential time on those
            done = subprocess.run(
                ["mlir-opt-22"], input=bounded_by(definition).encode(), capture_output=True
            )
            assert (done.returncode == 0) == (name in SYMBOLS), name


def test_an_unregistered_op_may_be_a_scope_or_a_constant():
    module = read(bounded_by('%s = "t.thread_id"() : () -> index'))
    assert not is_valid_symbol(bound_of(module))
    read('"t.func"() ({ ^entry(%n: index): affine.for %i = 0 to %n {} }) : () -> ()')


@conversion_pattern
def widen_constant(op: arith.ConstantOp, adaptor, rewriter):
    rewriter.replace_op(op, arith.ConstantOp.of(op.value.value, I64))


@pytest.mark.parametrize(
    "name", ["arithmetic on symbols", "a quotient by a constant", "the size of a new buffer"]
)
def test_casts_of_any_conversion_are_hoisted(name):
    module, converter, target = read(bounded_by(SYMBOLS[name])), TypeConverter(), ConversionTarget()
    converter.add_conversion(IndexType, lambda _: I64)
    target.add_dynamically_legal_dialect("arith", converter.is_legal)
    rules = RewritePatternSet(
        widen_constant(converter), RetypeOp(converter).only(arith.MulIOp, arith.DivSIOp)
    )
    apply_partial_conversion(module, target, rules)
    verify(module)
    assert is_valid_symbol(bound_of(module))


def test_a_materialization_that_no_symbol_needs_stays_in_its_loop():
    module = read(bounded_by(
        "%s = index.constant 3\n%x = tensor.extract %t[%i] : tensor<?xi32>\nvector.print %x : i32"
    ))  # fmt: skip
    run_passes(module, "tensor-bufferize")
    assert find(module, "to_buffer").parent_op.name == "affine.for"
