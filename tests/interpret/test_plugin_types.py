"""Checking passes across a plugin's types, 1:N signatures and allocator."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import conversion as c
from conversion.interpret import TypeMeaning, ValueMapping, type_meaning, value_mapping
from conversion.testing import CheckFailure, check_passes
from tests.interpret import clock


@pytest.fixture(autouse=True)
def plugin(monkeypatch):
    """Loads the plugin for one test, so that no other finds its ops in the registry."""
    c.REGISTRY.dialect("builtin")
    for table in ("_dialects", "_passes"):
        monkeypatch.setattr(c.REGISTRY, table, dict(getattr(c.REGISTRY, table)))
    c.load_plugin(clock.PLUGIN)


TIMES = """
!time = !clock.time<1000>
func.func @double(%times: tensor<?x!time>) -> tensor<?x!time> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %size = tensor.dim %times, %c0 : tensor<?x!time>
  %result = scf.for %i = %c0 to %size step %c1 iter_args(%all = %times) -> tensor<?x!time> {
    %time = tensor.extract %all[%i] : tensor<?x!time>
    %twice = clock.add %time, %time : !time
    %new = tensor.insert %twice into %all[%i] : tensor<?x!time>
    scf.yield %new : tensor<?x!time>
  }
  return %result : tensor<?x!time>
}"""
SHIFTS = """
func.func @later(%skips: i1, %shift: !clock.shift, %n: i32) -> (!clock.shift, i32) {
  %next = clock.next %shift
  %result = arith.select %skips, %next, %shift : !clock.shift
  return %result, %n : !clock.shift, i32
}"""


class Becomes(c.Pass, name="becomes"):
    """Stands for a conversion, given its output."""

    text: str = c.option(default="", help="The function.")
    frees: bool = c.option(default=False, help="Whether a leak is a fault.")

    @property
    def frees_memory(self):
        return self.frees

    def run(self, root):
        (old,), (new,) = (
            module.find(c.FunctionLike)
            for module in (root, c.parse(self.text, allow_unregistered=True))
        )
        c.Rewriter().at(old).insert(new.clone())
        c.Rewriter().erase_op(old)


def test_values_go_in_and_come_out_part_by_part():
    assert c.call(c.parse(TIMES), "double", [1, 700])[0].tolist() == [2, 400]
    assert c.call(c.parse(SHIFTS), "later", True, 9, 8, 5) == [17, 8, 5]


@pytest.mark.parametrize("program", [TIMES, SHIFTS], ids=["times", "shifts"])
@pytest.mark.parametrize("only_ops", [False, True], ids=["signatures", "casts"])
def test_a_lowering_is_followed(program, only_ops):
    assert check_passes(program, clock.Lower(only_ops=only_ops), "bufferize").compared == 16
    changed = "result 0: element" if program is TIMES else "part 1 of result 0: it is"
    with pytest.raises(CheckFailure, match=f"pass 'lower-clock' changes, in @\\w+, {changed}"):
        check_passes(program, clock.Lower(only_ops=only_ops, careless=True))


def test_tensors_of_a_plugins_type_bufferize_before_they_are_lowered():
    assert check_passes(TIMES, "bufferize").compared == 8


def test_the_command_follows_them_too():
    flags = [f"--load-plugin={clock.__file__}", "--lower-clock=careless", "--check-passes"]
    done = subprocess.run(["conversion-opt", *flags], input=SHIFTS, capture_output=True, text=True)
    assert done.returncode == 1
    assert "note: part 1 of argument 1 is" in done.stderr


@value_mapping(c.IntegerType)
def halves(type_):
    if type_.width in (48, 24):
        half = type_.width // 2
        return ValueMapping(
            [c.IntegerType(half)] * 2,
            split=lambda whole: (whole, whole >> half),
            merge=lambda low, high: (high.astype(int) << half) + low.astype(int) % (1 << half),
        )
    if type_.width == 40:
        return ValueMapping(
            [c.VectorType((2,), c.IntegerType(20))],
            split=lambda whole: np.stack([whole, whole >> 20], -1),
            merge=lambda both: (both[..., 1].astype(int) << 20) + both[..., 0] % (1 << 20),
        )
    return None


def passing_on(types, order=None):
    """A function that returns its arguments."""
    order = order or range(len(types))
    arguments = ", ".join(f"%a{i}: {type_}" for i, type_ in enumerate(types))
    values, results = ", ".join(f"%a{i}" for i in order), ", ".join(types[i] for i in order)
    return f"func.func @f({arguments}) -> ({results}) {{ return {values} : {results} }}"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (["i48", "i24"], ["i24"] * 3),
        (["i48"], ["i12"] * 4),
        (["tensor<?xi48>"], ["memref<?xi24>"] * 2),
        (["tensor<3xi40>"], ["tensor<3x2xi20>"]),
        (["tensor<3xi40>"], ["tensor<3xvector<2xi20>>"]),
        (["tuple<i48, tuple<f32>, tuple<>>"], ["i24", "i24", "f32"]),
        (["tensor<2xcomplex<f32>>", "i48"], ["tensor<2xf32>"] * 2 + ["i48"]),
    ],
)
def test_mappings_compose_and_reach_into_containers(old, new):
    assert check_passes(passing_on(old), Becomes(text=passing_on(new))).compared == 8


def test_swapped_halves_are_a_change():
    with pytest.raises(CheckFailure, match="changes, in @f, result 0"):
        check_passes(passing_on(["i48"]), Becomes(text=passing_on(["i24"] * 2, [1, 0])))


def test_a_signature_that_nothing_explains_is_reported():
    with pytest.raises(AssertionError, match=r"no type_meaning or value_mapping turns \(i48"):
        check_passes(passing_on(["i48"] * 24), Becomes(text=passing_on(["i24"] * 36 + ["f32"])))


def test_an_undefined_part_leaves_only_its_own_element_undefined():
    module = c.parse("""
    func.func @main(%i: index) -> i40 {
      %zero = arith.constant dense<0> : vector<2xi20>
      %c1 = arith.constant 1 : index
      %empty = tensor.empty() : tensor<2xvector<2xi20>>
      %t = tensor.insert %zero into %empty[%c1] : tensor<2xvector<2xi20>>
      %wide = builtin.unrealized_conversion_cast %t : tensor<2xvector<2xi20>> to tensor<2xi40>
      %x = tensor.extract %wide[%i] : tensor<2xi40>
      return %x : i40
    }""")
    assert c.call(module, "main", 1) == [0]
    with pytest.raises(c.Fault, match="undefined value"):
        c.call(module, "main", 0)


@type_meaning(c.OpaqueType)
def opaque(type_):
    held = {
        "held.buffer": TypeMeaning(c.MemRefType((4,), c.F32)),
        "held.view": TypeMeaning(c.TupleType((c.MemRefType((4,), c.F32), c.I1))),
        "held.wrong": TypeMeaning(c.I32, sample=lambda random, shape: []),
    }
    return held.get(type_.text)


@pytest.mark.parametrize(
    ("type_", "fields"), [("!held.buffer", "memref<4xf32>"), ("!held.view", "memref<4xf32>, i1")]
)
def test_a_buffer_inside_a_plugins_type_stays_the_same_buffer(type_, fields):
    text = f"""
    func.func @f(%x: {type_}, %value: f32) {{
      %c2 = arith.constant 2 : index
      %parts:{fields.count(",") + 1} = builtin.unrealized_conversion_cast %x : {type_} to {fields}
      memref.store %value, %parts#0[%c2] : memref<4xf32>
      return
    }}"""
    assert check_passes(text, "cse").compared == 8
    with pytest.raises(CheckFailure, match=r"argument 0 ends as: element \[1\]"):
        check_passes(text, Becomes(text=text.replace("constant 2", "constant 1")))


def test_a_sample_must_have_an_array_for_each_part():
    with pytest.raises(AssertionError, match=r"must give 1 array \(i32\), but gave 0"):
        check_passes(passing_on(["!held.wrong"]), "cse")


def test_a_plugins_allocator_runs_in_another_memory_space():
    module = c.parse("""
    func.func @f(%x: f32, %n: index, %i: index) -> f32 {
      %t = tensor.splat %x[%n] : tensor<?xf32>
      %y = tensor.extract %t[%i] : tensor<?xf32>
      return %y : f32
    }""")
    assert check_passes(module, clock.Bufferize()).compared == 8
    assert "clock.alloc(%arg1) : memref<?xf32, 1>" in c.to_text(module)


def allocating(*ops):
    body = "\n".join(f"{op} : memref<4xi32, 1>" for op in ops)
    return f"func.func @f() {{\n{body}\nreturn }}"


@pytest.mark.parametrize(
    ("ops", "fault"),
    [
        (["%m = clock.alloc()"], "leak"),
        (["%m = clock.alloc()", "clock.free %m", "clock.free %m"], "double free"),
        (["%m = clock.alloc()", "memref.dealloc %m"], "bad free: .* of the allocator 'clock'"),
        (["%m = memref.alloc()", "clock.free %m"], "bad free: .* of the allocator 'memref'"),
    ],
)
def test_its_buffers_are_checked_like_any_other(ops, fault):
    right = allocating("%m = clock.alloc()", "clock.free %m")
    assert check_passes(allocating(), Becomes(text=right, frees=True)).compared == 1
    with pytest.raises(CheckFailure, match=f"breaks @f: {fault}"):
        check_passes(allocating(), Becomes(text=allocating(*ops), frees=True))


@pytest.mark.slow
def test_the_plugin_passes_mypy_strict():
    flags = ["--strict", "--explicit-package-bases", "--follow-imports=silent"]
    command = [sys.executable, "-m", "mypy", *flags, "--cache-dir=.mypy_cache/plugins"]
    root = Path(__file__).parents[2]
    done = subprocess.run([*command, clock.__file__], capture_output=True, text=True, cwd=root)
    assert done.returncode == 0, done.stdout
