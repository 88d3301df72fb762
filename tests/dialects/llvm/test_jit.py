"""Calling compiled functions on NumPy arrays."""

import ctypes
import gc
import io
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import conversion as c
from dialects import llvm
from dialects.llvm.native import arrays, executable

PROGRAM = """
!any = memref<?x?xf32, strided<[?, ?], offset: ?>>
!pairs = tensor<?x2xf32>
!pair = tensor<2xi32>
!mask = vector<2x3xi1>
!rows = memref<2x2xf32, strided<[4, 1], offset: 1>>

func.func @add(%a: !pairs, %b: !pairs) -> !pairs {
  %0 = linalg.add ins(%a, %b : !pairs, !pairs) outs(%a : !pairs) -> !pairs
  return %0 : !pairs
}
func.func @shift(%a: !pair {bufferization.writable = true}, %b: !pair) -> i32 {
  %c0 = arith.constant 0 : index
  %c9 = arith.constant 9 : i32
  %0 = tensor.insert %c9 into %a[%c0] : !pair
  %1 = linalg.add ins(%0, %b : !pair, !pair) outs(%0 : !pair) -> !pair
  %2 = tensor.extract %1[%c0] : !pair
  return %2 : i32
}
func.func @fill(%m: memref<?x?xf32>, %x: f32) {
  linalg.fill ins(%x : f32) outs(%m : memref<?x?xf32>)
  return
}
func.func @copy(%from: !any, %to: !any) {
  memref.copy %from, %to : !any to !any
  return
}
func.func @corner(%m: !rows) -> f32 {
  %c1 = arith.constant 1 : index
  %0 = memref.load %m[%c1, %c1] : !rows
  return %0 : f32
}
func.func @unranked(%t: tensor<*xi8>) -> (tensor<*xi8>, index) {
  %rank = tensor.rank %t : tensor<*xi8>
  return %t, %rank : tensor<*xi8>, index
}
func.func @values(%a: i8, %z: complex<f32>, %v: !mask) -> (!mask, i8, complex<f32>) {
  return %v, %a, %z : !mask, i8, complex<f32>
}
func.func private @check(%n: index) {
  %c5 = arith.constant 5 : index
  %fits = arith.cmpi slt, %n, %c5 : index
  cf.assert %fits, "too large"
  return
}
func.func @checked(%n: index) -> index {
  call @check(%n) : (index) -> ()
  return %n : index
}
func.func @tanh(%x: f64) -> f64 {
  %0 = math.tanh %x : f64
  %1 = math.erf %0 : f64
  return %1 : f64
}
func.func @erf(%f: () -> ()) { return }
"""

BUFFERS = """
!last = memref<1xi32, strided<[1], offset: 1>>
memref.global "private" constant @table : memref<2xi32> = dense<[7, 8]>
func.func @f(%m: memref<2xi32>) -> (memref<2xi32>, memref<2xi32>, memref<2xi32>, !last) {
  %new = memref.alloc() {alignment = 128} : memref<2xi32>
  memref.copy %m, %new : memref<2xi32> to memref<2xi32>
  %last = memref.subview %new[1] [1] [1] : memref<2xi32> to !last
  %table = memref.get_global @table : memref<2xi32>
  return %m, %table, %new, %last : memref<2xi32>, memref<2xi32>, memref<2xi32>, !last
}
"""


@pytest.fixture(scope="module")
def compiled():
    return llvm.jit(c.parse(PROGRAM, "in.mlir"))


def floats(*shape):
    return np.arange(np.prod(shape), dtype=np.float32).reshape(shape)


def test_the_module_is_left_as_it_was():
    module = c.parse(BUFFERS)
    before = c.to_text(module)
    llvm.jit(module)
    assert c.to_text(module) == before


def test_a_tensor_is_never_written_and_may_have_any_layout(compiled):
    a, b = floats(3, 2), floats(2, 3).T
    a.flags.writeable = False
    assert (compiled.add(a, b) == floats(3, 2) + b).all() and (a == floats(3, 2)).all()
    assert compiled["add"]([[1, 2]], [[0.5, 0.5]]).tolist() == [[1.5, 2.5]]
    assert compiled.add(floats(0, 2), floats(0, 2)).shape == (0, 2)


def test_a_writable_tensor_is_used_in_place_unless_that_could_be_seen(compiled):
    a, b = np.array([1, 2], np.int32), np.array([1, 2], np.int32)
    assert compiled.shift(a, b) == 10 and a.tolist() == [10, 4]
    assert compiled.shift(b, b) == 10 and b.tolist() == [1, 2]
    b.flags.writeable = False
    assert compiled.shift(b, a) == 19 and b.tolist() == [1, 2]


@pytest.mark.parametrize("mark", ["bufferization.result", "iree.abi.output"])
def test_a_donated_result_keeps_its_place_and_is_the_argument(mark):
    both = llvm.jit(f"""!t = tensor<2xf32>
      func.func @both(%a: !t, %b: !t {{{mark} = 0 : index}}) -> (!t, !t) {{
        %sum = arith.addf %a, %b : !t
        %product = arith.mulf %a, %b : !t
        return %sum, %product : !t, !t
      }}""").both
    total, product = both([2, 3], donor := np.float32([4, 5]))
    assert total.tolist() == [6, 8] and product.tolist() == [8, 15]
    assert np.shares_memory(total, donor)
    total, product = both([2, 3], read_only(donor))
    assert total.tolist() == [8, 11] and donor.tolist() == [6, 8]


def test_a_memref_is_the_array_itself(compiled):
    assert compiled.fill(array := floats(2, 3), 7) is None and (array == 7).all()
    source, target = floats(3, 4)[::-1, ::2], np.zeros((2, 3), np.float32)
    source.flags.writeable = False
    compiled.copy(source, target.T)
    assert (source == target.T).all()
    assert compiled.corner(floats(2, 4)[:, 2:]) == 7


def test_unranked_tensors_numbers_and_vectors_cross_the_call(compiled):
    same, rank = compiled.unranked(array := np.arange(6, dtype=np.int8).reshape(1, 3, 2))
    assert rank == 3 and same.shape == array.shape and (same == array).all()
    lanes, number, z = compiled.values(255, 1 + 2j, mask := floats(2, 3) % 2 == 0)
    assert (lanes == mask).all() and (number, z) == (-1, 1 + 2j) and number.dtype == np.int8


def read_only(array):
    array.flags.writeable = False
    return array


@pytest.mark.parametrize(
    ("name", "arguments", "kind", "message"),
    [
        ("add", [floats(1, 2)], TypeError, "@add takes 2 arguments, but got 1"),
        ("add", [floats(1, 2), np.ones((1, 2))], TypeError, "of float32, not of float64"),
        ("add", [floats(1, 2), floats(1, 3)], ValueError, r"argument 1 .* the shape \(1, 3\)"),
        ("add", [floats(2), floats(1, 2)], ValueError, r"argument 0 .* the shape \(2,\)"),
        ("add", [floats(1, 2), floats(1, 2).astype(">f4")], TypeError, "not of >f4"),
        ("add", [floats(1, 2), "ab"], TypeError, "cannot hold a value of"),
        ("add", [floats(9, 2), floats(1, 2)], c.Fault, "in.mlir:9:8: .*sizes .* do not agree"),
        ("copy", [floats(9, 2), floats(1, 2)], c.Fault, "'memref.copy' do not agree"),
        ("fill", [floats(2, 3).T, 0], ValueError, "layout does not allow"),
        ("fill", [read_only(floats(2, 3)), 0], ValueError, "read-only"),
        ("fill", [[[1.0]], 0], TypeError, "needs a NumPy array, not a list"),
        ("fill", [np.zeros(5, np.uint8)[1:].view("f4")[None], 0], ValueError, "not aligned"),
        ("corner", [floats(2, 2)], ValueError, "layout does not allow"),
        ("checked", [1.5], TypeError, "cannot hold a value of float64"),
        ("values", [256, 0, np.ones((2, 3), bool)], ValueError, "cannot hold 256"),
    ],
)
def test_a_wrong_argument_is_an_exception(compiled, name, arguments, kind, message):
    with pytest.raises(kind, match=message):
        compiled[name](*arguments)


def test_only_public_functions_on_numbers_can_be_called(compiled):
    with pytest.raises(KeyError, match="did you mean 'checked'"):
        compiled["check"]
    assert not hasattr(compiled, "check")
    assert "checked" in compiled and "check" not in compiled
    with pytest.raises(c.CannotRun, match="no array can stand for"):
        compiled.erf()


def test_a_failed_assertion_is_a_fault_in_the_thread_that_made_the_call(compiled):
    def outcome(n):
        try:
            return compiled.checked(n % 10)
        except c.Fault as fault:
            assert fault.kind is c.FaultKind.ASSERTION
            return str(fault).splitlines()[0]

    failure = "in.mlir:43:3: error: failed assertion: too large"
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(outcome, range(400))) == [0, 1, 2, 3, 4, *[failure] * 5] * 40


def test_a_function_does_not_hide_the_c_function_of_its_name(compiled):
    assert compiled.tanh(0.5) == pytest.approx(0.4865867, rel=1e-6)


def test_each_allocation_is_freed_once_with_its_last_array(monkeypatch):
    freed, free = [], arrays.free
    monkeypatch.setattr(arrays, "free", lambda address: free(freed.append(address) or address))
    given = np.array([1, 2], np.int32)
    argument, table, new, last = llvm.jit(BUFFERS).f(given)
    gc.collect()  # the code is gone
    assert np.shares_memory(argument, given) and np.shares_memory(new, last)
    assert (table.tolist(), new.tolist(), new.ctypes.data % 128) == ([7, 8], [1, 2], 0)
    row = last[:]
    del argument, table, new, last
    assert not freed and row.tolist() == [2]
    del row
    assert len(freed) == 1


def test_a_function_that_frees_its_argument_is_refused():
    text = "func.func @f(%m: memref<f32>) { memref.dealloc %m : memref<f32> return }"
    with pytest.raises(c.CannotRun, match="argument 0 of @f is freed there"):
        llvm.jit(text).f(np.zeros((), np.float32))


CALLS_OUT = """
func.func private @twice(i64) -> i64
func.func private @labs(i64) -> i64
func.func private @unused()
func.func @f(%n: i64) -> i64 {
  %0 = call @labs(%n) : (i64) -> i64
  %1 = call @twice(%0) : (i64) -> i64
  return %1 : i64
}"""


def test_a_declaration_is_a_given_symbol_or_a_c_function():
    twice = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_int64)(lambda n: 2 * n)
    assert llvm.jit(CALLS_OUT, symbols={"twice": twice}).f(-4) == 8
    with pytest.raises(c.CannotRun, match="2:1: error: @twice is only declared"):
        llvm.jit(CALLS_OUT)


def test_a_runner_utility_must_be_declared_with_its_types():
    with pytest.raises(c.CannotRun, match="@printF32 is declared with other types"):
        llvm.jit(CALLS_OUT.replace("twice", "printF32"))


def test_weights_are_linked_and_never_written_as_text(monkeypatch):
    weights = np.random.default_rng(0).random(50_000, np.float32)
    text = f"""
    func.func @f(%i: index) -> f32 {{
      %w = arith.constant dense_resource<w> : tensor<50000xf32>
      %0 = tensor.extract %w[%i] : tensor<50000xf32>
      return %0 : f32
    }}
    {{-# dialect_resources: {{builtin: {{w: "0x04000000{weights.tobytes().hex()}"}}}} #-}}"""
    texts, translate = [], llvm.translate_to_llvm_ir
    monkeypatch.setattr(
        llvm, "translate_to_llvm_ir", lambda *a, **k: texts.append(translate(*a, **k)) or texts[0]
    )
    assert llvm.jit(text).f(49_999) == weights[-1] and len(texts[0]) < 5000
    with pytest.raises(c.IRError, match=r"3:12: error: the file does not hold the resource 'w'"):
        llvm.jit(text.partition("{-#")[0])


def test_a_buffer_that_a_loop_carries_is_hidden_from_llvm_and_keeps_its_values(monkeypatch):
    texts, optimize = [], executable.Code
    monkeypatch.setattr(executable, "Code", lambda text: texts.append(text) or optimize(text))
    power = llvm.jit("""!x = tensor<2xf32>
      func.func @power(%a: tensor<2x2xf32>, %first: !x, %n: index) -> !x {
        %c0 = arith.constant 0 : index
        %c1 = arith.constant 1 : index
        %zeros = arith.constant dense<0.0> : !x
        %last = scf.for %i = %c0 to %n step %c1 iter_args(%x = %first) -> !x {
          %y = linalg.matvec ins(%a, %x : tensor<2x2xf32>, !x) outs(%zeros : !x) -> !x
          scf.yield %y : !x
        }
        return %last : !x
      }""").power
    assert power([[1, 1], [1, 0]], [1, 0], 10).tolist() == [89, 55]
    assert "call ptr @jit.opaque" in texts[0]


def test_a_mask_of_one_lane_crosses_a_call():
    text = """
    func.func private @show(%mask: vector<1xi1>) attributes {no_inline} {
      vector.print %mask : vector<1xi1>
      return
    }
    func.func @f(%mask: vector<1xi1>) {
      call @show(%mask) : (vector<1xi1>) -> ()
      return
    }"""
    llvm.jit(text, output=(printed := io.StringIO())).f([True])
    assert printed.getvalue() == "( 1 )\n"


def test_an_unranked_cast_in_a_long_loop_takes_no_more_stack():
    text = """
    func.func private @rank(%m: memref<*xf32>) -> index attributes {no_inline} {
      %c0 = arith.constant 0 : index
      %0 = memref.dim %m, %c0 : memref<*xf32>
      return %0 : index
    }
    func.func @f(%m: memref<?xf32>, %n: index) -> index {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %sum = scf.for %i = %c0 to %n step %c1 iter_args(%old = %c0) -> index {
        %any = memref.cast %m : memref<?xf32> to memref<*xf32>
        %size = func.call @rank(%any) : (memref<*xf32>) -> index
        %new = arith.addi %old, %size : index
        scf.yield %new : index
      }
      return %sum : index
    }"""
    c.run_passes(module := c.parse(text), "lower-to-llvm")
    (slot,) = module.find(llvm.AllocaOp)
    assert slot.block is slot.block.parent.entry
    assert llvm.jit(text).f(floats(3), 1_000_000) == 3_000_000


def test_without_the_extra_the_error_says_what_to_install():
    script = """if True:
        import sys
        from conversion.cli import main
        sys.modules["llvmlite"] = sys.modules["numpy"] = None
        sys.exit(main(sys.argv[1:]))"""
    program = "func.func @main() { return }"

    def run(flag):
        command = [sys.executable, "-c", script, flag]
        return subprocess.run(command, input=program, capture_output=True, text=True)

    done = run("--jit")
    assert done.returncode == 1 and "pip install 'dialect-conversion[jit]'" in done.stderr
    assert "Traceback" not in done.stderr and "define void @main()" in run("--emit-llvm").stdout
