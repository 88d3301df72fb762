"""The conversions to LLVM: their options, a plugin's part in them, and what C sees."""

import ctypes
import io
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from llvmlite import binding

import conversion as c
from dialects import arith, llvm

needs_llvm = pytest.mark.skipif(
    not all(map(shutil.which, ["mlir-opt-22", "mlir-translate-22", "llc-22", "cc"])),
    reason="needs MLIR 22's tools and a C compiler",
)


def lowered(text, *steps):
    module = c.parse(text)
    c.run_passes(module, *steps)
    return module


def printed_by(module):
    llvm.jit(module, output=(printed := io.StringIO())).main()
    return printed.getvalue()


def test_every_op_of_the_dialect_translates_to_valid_llvm_ir():
    text = llvm.translate_to_llvm_ir(c.parse(Path(__file__).with_name("ops.mlir")))
    binding.parse_assembly(text).verify()
    assert "add nuw nsw i32" in text and "@llvm.masked.gather.v4f32.v4p0(<4 x ptr> align 4" in text


def test_weights_are_written_as_one_string_of_bytes():
    numbers = ", ".join(map(str, range(300)))
    module = lowered(f"memref.global @w : memref<300xi16> = dense<[{numbers}]>", "lower-to-llvm")
    text = llvm.translate_to_llvm_ir(module)
    assert text.startswith('@w = global [600 x i8] c"\\00\\00\\01\\00\\02\\00')
    assert '+\\01", align 2' in str(binding.parse_assembly(text))


def test_an_op_that_the_dialect_does_not_declare_is_not_translated():
    module = c.parse('llvm.func @f() {\n "llvm.fence"() : () -> () llvm.return }', "in.mlir")
    with pytest.raises(c.IRError, match=r"in.mlir:2:2: error: 'llvm.fence' cannot be translated"):
        llvm.translate_to_llvm_ir(module)


def test_two_edges_to_one_block_keep_their_own_values():
    text = """func.func @f(%i: i32) -> i32 {
      %c5 = arith.constant 5 : i32
      %c6 = arith.constant 6 : i32
      cf.switch %i : i32, [default: ^end(%i : i32), 0: ^end(%c5 : i32), 1: ^end(%c6 : i32)]
    ^end(%r: i32):
      return %r : i32
    }"""
    assert list(map(llvm.jit(text).f, range(3))) == [5, 6, 2]


def test_older_text_comes_out_in_the_newest_syntax():
    module = lowered("func @f(%a: i32) { %0 = addi %a, %a : i32  return }", "lower-to-llvm")
    assert "llvm.add %arg0, %arg0 : i32" in c.to_text(c.parse(c.to_text(module)))


def test_a_failure_undoes_all_and_says_what_to_do():
    module = c.parse("""func.func @f(%x: f32) {
      vector.print %x : f32
      %0 = tensor.splat %x : tensor<2xf32>
      return
    }""")
    before = c.to_text(module)
    with pytest.raises(c.ConversionError, match=r"'tensor.splat'(.|\n)*run --bufferize first"):
        c.run_passes(module, "lower-to-llvm")
    assert c.to_text(module) == before


@pytest.mark.parametrize("name", ["lower-to-llvm", "convert-func-to-llvm"])
def test_a_pass_that_replaces_functions_needs_the_module(name):
    with pytest.raises(c.OptionError, match="runs on a module"):
        lowered("func.func @f() { return }", f"func.func({name})")


def test_a_dialect_pass_leaves_what_it_cannot_lower():
    text = """func.func @f(%t: tensor<2xf32>, %m: memref<2xf32, strided<[2]>>, %x: f32, %c: i1) {
      %0 = arith.addf %t, %t : tensor<2xf32>
      %1 = arith.addf %x, %x : f32
      scf.if %c { memref.copy %m, %m : memref<2xf32, strided<[2]>> to memref<2xf32, strided<[2]>> }
      return
    }"""
    module = lowered(text, "convert-arith-to-llvm", "finalize-memref-to-llvm")
    names = {op.name for op in module.walk() if op.dialect not in ("llvm", "builtin", "func")}
    assert names == {"arith.addf", "scf.if", "scf.for", "scf.yield"}
    assert len(module.find(llvm.FAddOp)) == len(module.find(llvm.StoreOp)) == 1


def test_a_pass_calls_the_programs_own_declaration_before_that_is_converted():
    text = """
    func.func private @printOpen()
    func.func @main() { vector.print punctuation <open> call @printOpen() : () -> () return }"""
    module = lowered(text, "convert-vector-to-llvm", "convert-func-to-llvm")
    assert printed_by(module) == "( ( "


def test_reductions_may_be_reassociated():
    text = """func.func @f(%v: vector<4xf32>) -> f32 {
      %0 = vector.reduction <add>, %v fastmath<nnan> : vector<4xf32> into f32
      return %0 : f32
    }"""
    for option, flags in ("", "nnan"), ("{reassociate-fp-reductions}", "reassoc,nnan"):
        (reduction,) = lowered(text, f"convert-vector-to-llvm{option}").find(llvm.ReduceFAddOp)
        assert reduction.fastmath == flags


CALLS = """
func.func private @doubled(%m: memref<2x2xi32>) -> memref<2x2xi32> {
  %new = memref.alloc() {alignment = 4096} : memref<2x2xi32>
  linalg.add ins(%m, %m : memref<2x2xi32>, memref<2x2xi32>) outs(%new : memref<2x2xi32>)
  return %new : memref<2x2xi32>
}
memref.global constant @table : memref<2x2xi32> = dense<[[1, 2], [3, 4]]>
func.func @main() {
  %c0 = arith.constant 0 : index
  %table = memref.get_global @table : memref<2x2xi32>
  %f = func.constant @doubled : (memref<2x2xi32>) -> memref<2x2xi32>
  %m = call_indirect %f(%table) : (memref<2x2xi32>) -> memref<2x2xi32>
  %v = vector.load %m[%c0, %c0] : memref<2x2xi32>, vector<2x2xi32>
  vector.print %v : vector<2x2xi32>
  memref.dealloc %m : memref<2x2xi32>
  return
}"""


@pytest.mark.parametrize(
    ("option", "inputs"),
    [
        ("use-bare-ptr-memref-call-conv", "(!llvm.ptr) -> !llvm.ptr"),
        ("index-bitwidth=32", "(!llvm.ptr, !llvm.ptr, i32, i32, i32, i32, i32)"),
        ("use-aligned-alloc use-generic-functions", "(!llvm.ptr, !llvm.ptr, i64, i64, i64, i64"),
    ],
)
def test_a_program_runs_with_each_option(option, inputs):
    module = lowered(CALLS, f"lower-to-llvm{{{option}}}")
    assert str(c.SymbolTable(module)["doubled"].signature_type).startswith(inputs)
    assert printed_by(module) == "( ( 2, 4 ), ( 6, 8 ) )\n"


def test_a_bare_pointer_needs_a_static_memref():
    with pytest.raises(c.ConversionError, match=r"cannot stand for memref<\?xf32>"):
        lowered(
            "func.func private @f(memref<?xf32>)", "lower-to-llvm{use-bare-ptr-memref-call-conv}"
        )


def test_a_buffer_with_a_layout_gets_room_for_its_last_element():
    sizes = []
    malloc = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_int64)(lambda n: sizes.append(n) or 64)
    text = """
    !m = memref<?x2xi32, strided<[?, 3], offset: 5>>
    func.func @f(%n: index, %stride: index) -> index {
      %m = memref.alloc(%n)[%stride] : !m
      %0 = memref.extract_aligned_pointer_as_index %m : !m -> index
      return %0 : index
    }"""
    compiled = llvm.jit(text, symbols={"malloc": malloc})
    assert compiled.f(4, 10) == 64 and sizes == [4 * (5 + 3 * 10 + 3 + 1)]


class RangeType(c.Type, name="ranges.range"):
    pass


class RangeOp(c.Op, name="ranges.new", format="$low `to` $high attr-dict"):
    low: c.Operand[c.IndexType]
    high: c.Operand[c.IndexType]
    result: c.Result[RangeType] = c.always(RangeType())


class LengthOp(c.Op, name="ranges.length", format="$range attr-dict"):
    range: c.Operand[RangeType] = c.operand(where=RangeType())
    result: c.Result[c.IndexType] = c.always(c.INDEX)


@c.conversion_pattern
def lower_range(op: RangeOp, adaptor: llvm.LLVMAdaptor, rewriter):
    rewriter.replace_op_with_multiple(op, [adaptor.each(op.operands)])


@c.conversion_pattern
def lower_length(op: LengthOp, adaptor: llvm.LLVMAdaptor, rewriter):
    low, high = adaptor.all(op.range)
    rewriter.replace_op(op, arith.SubIOp(high, low))


class RangesToLLVM(llvm.ConvertToLLVMPass, name="convert-ranges-to-llvm"):
    dialect = "ranges"

    def populate(self, converter, patterns):
        converter.add_conversion(RangeType, lambda _: [converter.index_type] * 2)
        patterns.add(lower_range(converter), lower_length(converter))


RANGES = """
func.func private @pick(%c: i1, %a: !ranges.range, %b: !ranges.range) -> (i1, !ranges.range) {
  %0 = scf.if %c -> !ranges.range {
    scf.yield %a : !ranges.range
  } else {
    %1 = arith.select %c, %a, %b : !ranges.range
    scf.yield %1 : !ranges.range
  }
  return %c, %0 : i1, !ranges.range
}
func.func @f(%c: i1, %x: index, %y: index) -> index {
  %up = ranges.new %x to %y
  %down = ranges.new %y to %x
  %0:2 = call @pick(%c, %up, %down) : (i1, !ranges.range, !ranges.range) -> (i1, !ranges.range)
  %1 = ranges.length %0#1
  return %1 : index
}"""


@pytest.fixture
def ranges(monkeypatch):
    c.load_plugin(c.Plugin())
    for table in "_dialects", "_passes":
        monkeypatch.setattr(c.REGISTRY, table, dict(getattr(c.REGISTRY, table)))
    dialect = c.Dialect("ranges", ops=[RangeOp, LengthOp], types=[RangeType])
    c.load_plugin(c.Plugin(dialects=[dialect], passes=[RangesToLLVM]))


ONE_BY_ONE = "scf-to-cf ranges-to-llvm func-to-llvm cf-to-llvm arith-to-llvm"


@pytest.mark.parametrize(
    "steps",
    [
        ["lower-to-llvm"],
        ["convert-ranges-to-llvm", "lower-to-llvm"],
        [*(f"convert-{name}" for name in ONE_BY_ONE.split()), "reconcile-unrealized-casts"],
    ],
)
def test_a_plugin_type_becomes_two_values_through_calls_and_branches(ranges, steps):
    module = lowered(RANGES, *steps)
    assert {op.dialect for op in module.walk()[1:]} == {"llvm"}
    compiled = llvm.jit(module).f
    assert (compiled(True, 2, 7), compiled(False, 2, 7)) == (5, -5)


FOR_C = """
func.func private @scale(memref<?xf32>, f32) -> memref<?xf32>
func.func @twice(%m: memref<?xf32>) -> (memref<*xf32>, index) {
  %c0 = arith.constant 0 : index
  %two = arith.constant 2.0 : f32
  %same = call @scale(%m, %two) : (memref<?xf32>, f32) -> memref<?xf32>
  %any = memref.cast %same : memref<?xf32> to memref<*xf32>
  %size = memref.dim %m, %c0 : memref<?xf32>
  return %any, %size : memref<*xf32>, index
}"""
C_PROGRAM = r"""
#include <stdio.h>
#include <stdlib.h>
typedef struct { float *allocated, *aligned; long offset, size, stride; } Row;
typedef struct { long rank; Row *row; long size; } Results;
void _mlir_ciface_twice(Results *, Row *);
void _mlir_ciface_scale(Row *result, Row *row, float factor) {
  for (long i = 0; i < row->size; i++) row->aligned[i] *= factor;
  *result = *row;
}
int main(void) {
  float data[] = {1, 2, 3};
  Results results;
  _mlir_ciface_twice(&results, &(Row){data, data, 0, 3, 1});
  printf("%ld %ld %g", results.rank, results.size, results.row->aligned[2]);
  free(results.row);
}"""


def run(command, data=""):
    return subprocess.run(command, input=data, stdout=subprocess.PIPE, text=True, check=True).stdout


@needs_llvm
def test_c_calls_a_function_and_is_called_back(tmp_path):
    text = llvm.translate_to_llvm_ir(lowered(FOR_C, "llvm-request-c-wrappers", "lower-to-llvm"))
    run(["llc-22", "-filetype=obj", "-relocation-model=pic", "-o", tmp_path / "code.o"], text)
    run(["cc", tmp_path / "code.o", "-x", "c", "-", "-o", tmp_path / "program"], C_PROGRAM)
    assert run([tmp_path / "program"]) == "1 3 6"


@needs_llvm
@pytest.mark.parametrize("ours", ["convert-func-to-llvm", "finalize-memref-to-llvm"])
def test_mlir_opt_finishes_what_one_of_our_passes_began(ours):
    steps = "convert-linalg-to-loops", "lower-vector", "convert-scf-to-cf", ours
    rest = "--convert-vector-to-llvm", "--convert-to-llvm", "--reconcile-unrealized-casts"
    text = run(["mlir-opt-22", *rest], c.to_text(lowered(CALLS, *steps)))
    assert printed_by(text) == "( ( 2, 4 ), ( 6, 8 ) )\n"


def test_a_callers_array_may_be_held_in_a_memref_of_memrefs():
    text = """func.func @f(%a: memref<2xf32>, %b: memref<2xf32>, %i: index) -> memref<2xf32> {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %both = memref.alloca() : memref<2xmemref<2xf32>>
      memref.store %a, %both[%c0] : memref<2xmemref<2xf32>>
      memref.store %b, %both[%c1] : memref<2xmemref<2xf32>>
      %picked = memref.load %both[%i] : memref<2xmemref<2xf32>>
      %copy = bufferization.clone %picked : memref<2xf32> to memref<2xf32>
      return %copy : memref<2xf32>
    }"""
    a, b = np.float32([1, 2]), np.float32([3, 4])
    assert llvm.jit(text).f(a, b, 1).tolist() == [3, 4]
