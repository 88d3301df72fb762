"""--buffer-deallocation-simplification, with the interpreter's heap as referee."""

import shutil
import subprocess
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st

import conversion as c
from conversion.testing import check_passes
from dialects.bufferization import DeallocOp
from tests.dialects.bufferization.outcomes import parsed

SIMPLIFY, LOWER = "buffer-deallocation-simplification", "bufferization-lower-deallocations"
BUFFERS = """
  %true = arith.constant true
  %false = arith.constant false
  %a = memref.alloc() : !m
  %b = memref.alloc() : !m
  %open = memref.cast %a : !m to memref<?xi32>
  %view = memref.cast %open : memref<?xi32> to !m
  %either = arith.select %p, %a, %b : !m
  %merged = scf.if %q -> !m { scf.yield %a : !m } else { scf.yield %view : !m }
  %inner = scf.execute_region -> !m {
    %new = memref.alloc() : !m
    scf.yield %new : !m
  }
  %maybe_inner = arith.select %q, %inner, %b : !m
  %cell = memref.alloca() : memref<!m>
  memref.store %b, %cell[] : memref<!m>
  %loaded = memref.load %cell[] : memref<!m>
  %returned = func.call @same(%b) : (!m) -> !m
"""
NAMES = [
    "a",
    "b",
    "view",
    "either",
    "merged",
    "inner",
    "maybe_inner",
    "loaded",
    "returned",
    "x",
    "y",
]


def program(listed, retained):
    """One dealloc, whose results are returned. The arguments `%x` and `%y` may be one buffer."""

    def values(names, typed=True):
        types = f" : {', '.join(['!m'] * len(names))}" if typed else ""
        return f"({', '.join(f'%{name}' for name in names)}{types})"

    buffers, conditions = zip(*listed, strict=True)
    results, types = ", ".join(f"%r{i}" for i in range(len(retained))), ["i1"] * len(retained)
    return f"""func.func private @same(%m: !m) -> !m {{ return %m : !m }}
    func.func @f(%x: !m, %y: !m, %p: i1, %q: i1) -> ({", ".join(types)}) {{ {BUFFERS}
      {results} = bufferization.dealloc {values(buffers)} if {values(conditions, False)}
        retain {values(retained)}
      return {results} : {", ".join(types)}
    }}"""


def simplified(listed, retained):
    module = parsed(program(listed, retained))
    c.run_passes(module, SIMPLIFY)
    return module


def sizes(module):
    return [(len(op.memrefs), len(op.retained)) for op in module.find(DeallocOp)]


@pytest.mark.parametrize(
    ("listed", "retained", "wanted"),
    [
        ("a b", "x", [(1, 0), (1, 0)]),
        ("a view merged", "inner", [(1, 0)]),
        ("a b", "merged", [(1, 0)]),
        ("a b inner", "either", [(1, 1), (1, 1), (1, 0)]),
        ("a either inner", "x", [(2, 0), (1, 0)]),
        ("a", "a either", [(1, 2)]),
        ("inner", "maybe_inner", [(1, 1)]),
        ("x", "y a", [(1, 1)]),
        ("b", "loaded", [(1, 1)]),
        ("a b", "returned", [(1, 0), (1, 1)]),
    ],
)
def test_only_what_may_alias_is_still_compared(listed, retained, wanted):
    assert sizes(simplified([(name, "p") for name in listed.split()], retained.split())) == wanted


def test_a_retained_buffer_gets_its_condition_and_a_false_one_is_dropped():
    module = simplified([("a", "q"), ("b", "false")], ["view", "x"])
    function = module.body.entry.last
    owns_view, owns_x = function.returns()[0].operands
    assert sizes(module) == []
    assert owns_view is function.body.entry.arguments[3] and c.constant_int(owns_x) == 0


OWN = st.sampled_from(NAMES[:-2])


@settings(max_examples=25)
@given(
    st.lists(st.tuples(OWN, st.sampled_from(["p", "q", "true", "false"])), min_size=1, max_size=4),
    st.lists(st.sampled_from(NAMES), min_size=1, max_size=3),
)
def test_the_results_stay_and_nothing_is_freed_twice(listed, retained):
    before, after = parsed(program(listed, retained)), simplified(listed, retained)
    passed = [np.zeros(4, np.int32)] * 2
    for flags in product([False, True], repeat=2):
        assert c.call(after, "f", *passed, *flags) == c.call(before, "f", *passed, *flags)


def test_what_mlir_leaves_to_simplify_is_freed_once():
    command = shutil.which("mlir-opt-22") or pytest.skip("needs mlir-opt-22")
    text = """func.func @f(%given: !m, %p: i1, %x: i32) -> !m {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %c3 = arith.constant 3 : index
      %last = scf.for %i = %c0 to %c3 step %c1 iter_args(%old = %given) -> !m {
        %new = memref.alloc() : !m
        %scratch = memref.alloc() : !m
        memref.copy %old, %scratch : !m to !m
        memref.copy %scratch, %new : !m to !m
        memref.store %x, %new[%i] : !m
        %next = arith.select %p, %new, %old : !m
        scf.yield %next : !m
      }
      return %last : !m
    }"""
    flags = [command, "--ownership-based-buffer-deallocation"]
    done = subprocess.run(flags, input=c.to_text(parsed(text)), capture_output=True, text=True)
    module = c.parse(done.stdout)
    comparisons = sum(listed * retained for listed, retained in sizes(module))
    check_passes(module, SIMPLIFY)
    assert sum(listed * retained for listed, retained in sizes(module)) < comparisons
    check_passes(module, LOWER, "canonicalize")
    assert sizes(module) == []
