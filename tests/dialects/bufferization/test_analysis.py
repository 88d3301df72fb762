"""Where the analysis writes in place. Each case gives the allocations and copies it may leave."""

import pytest

from tests.dialects.bufferization.outcomes import FREE, ONE_SHOT, Outcome

START = """
func.func @f(%t: !t, %w: !wide, %x: i32, %p: i1) -> (!t, i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
"""
SET = "tensor.insert %x into"
LEFT, RIGHT, MIDDLE = "[0] [4] [1]", "[4] [4] [1]", "[2] [4] [1]"

CASES = {
    "a chain of writes": (0, 0, f"""
        %a = {SET} %t[%c0] : !t
        %b = {SET} %a[%c1] : !t
        return %b, %x : !t, i32"""),
    "a read after the write": (1, 1, f"""
        %a = {SET} %t[%c0] : !t
        %old = tensor.extract %t[%c0] : !t
        return %a, %old : !t, i32"""),
    "a size is no read": (0, 0, f"""
        %a = {SET} %t[%c0] : !t
        %n = tensor.dim %t, %c0 : !t
        %size = arith.index_cast %n : index to i32
        return %a, %size : !t, i32"""),
    "an overwritten destination needs no copy": (1, 0, """
        %a = linalg.fill ins(%x : i32) outs(%t : !t) -> !t
        %old = tensor.extract %t[%c0] : !t
        return %a, %old : !t, i32"""),
    "a constant": (1, 1, f"""
        %k = arith.constant dense<[1, 2, 3, 4]> : !t
        %a = {SET} %k[%c0] : !t
        return %a, %x : !t, i32"""),
    "a shared fill is made again": (2, 0, f"""
        %e = tensor.empty() : !t
        %z = linalg.fill ins(%x : i32) outs(%e : !t) -> !t
        %a = {SET} %z[%c0] : !t
        %b = {SET} %z[%c1] : !t
        %y = tensor.extract %a[%c1] : !t
        return %b, %y : !t, i32"""),
    "an empty tensor that is taken gives way to an input that dies": (2, 0, """
        %e = tensor.empty() : !t
        %kept = linalg.add ins(%t, %t : !t, !t) outs(%e : !t) -> !t
        %a = linalg.mul ins(%t, %t : !t, !t) outs(%e : !t) -> !t
        %b = linalg.mul ins(%a, %t : !t, !t) outs(%e : !t) -> !t
        %y = tensor.extract %kept[%c0] : !t
        return %b, %y : !t, i32"""),
    "elementwise onto its own input": (0, 0, """
        %a = linalg.add ins(%t, %t : !t, !t) outs(%t : !t) -> !t
        return %a, %x : !t, i32"""),
    "a window is updated where it lies": (0, 0, f"""
        %s = tensor.extract_slice %w{LEFT} : !wide to !t
        %a = {SET} %s[%c0] : !t
        %b = tensor.insert_slice %a into %w{LEFT} : !t into !wide
        %y = tensor.extract %b[%c0] : !wide
        return %t, %y : !t, i32"""),
    "windows that are apart": (0, 0, f"""
        %s = tensor.extract_slice %w{LEFT} : !wide to !t
        %r = tensor.extract_slice %w{RIGHT} : !wide to !t
        %a = {SET} %s[%c3] : !t
        %y = tensor.extract %r[%c1] : !t
        return %a, %y : !t, i32"""),
    "windows that overlap": (1, 1, f"""
        %s = tensor.extract_slice %w{LEFT} : !wide to !t
        %r = tensor.extract_slice %w{MIDDLE} : !wide to !t
        %a = {SET} %s[%c3] : !t
        %y = tensor.extract %r[%c1] : !t
        return %a, %y : !t, i32"""),
    "the arms of a branch exclude each other": (0, 0, f"""
        %r:2 = scf.if %p -> (!t, i32) {{
          %a = {SET} %t[%c0] : !t
          scf.yield %a, %x : !t, i32
        }} else {{
          %old = tensor.extract %t[%c0] : !t
          scf.yield %t, %old : !t, i32
        }}
        return %r#0, %r#1 : !t, i32"""),
    "so do blocks": (0, 0, f"""
        cf.cond_br %p, ^write, ^read
      ^write:
        %a = {SET} %t[%c0] : !t
        return %a, %x : !t, i32
      ^read:
        %old = tensor.extract %t[%c0] : !t
        return %t, %old : !t, i32"""),
    "either of two buffers, one of which is read later": (2, 1, f"""
        %new = tensor.splat %x : !t
        %either = arith.select %p, %t, %new : !t
        %a = {SET} %either[%c0] : !t
        %old = tensor.extract %t[%c0] : !t
        return %a, %old : !t, i32"""),
    "a loop that carries its tensor": (0, 0, f"""
        %r = scf.for %i = %c0 to %c3 step %c1 iter_args(%u = %t) -> (!t) {{
          %a = {SET} %u[%i] : !t
          scf.yield %a : !t
        }}
        return %r, %x : !t, i32"""),
    "an outer tensor written in a loop": (1, 1, f"""
        %r = scf.for %i = %c0 to %c3 step %c1 iter_args(%sum = %x) -> (i32) {{
          %a = tensor.insert %sum into %t[%i] : !t
          %y = tensor.extract %a[%c0] : !t
          scf.yield %y : i32
        }}
        %new = tensor.extract_slice %w{LEFT} : !wide to !t
        return %new, %r : !t, i32"""),
    "a loop that swaps": (1, 0, f"""
        %new = tensor.splat %x : !t
        %r:2 = scf.for %i = %c0 to %c3 step %c1 iter_args(%u = %t, %v = %new) -> (!t, !t) {{
          %a = {SET} %u[%i] : !t
          scf.yield %v, %a : !t, !t
        }}
        %y = tensor.extract %r#1[%c3] : !t
        return %r#0, %y : !t, i32"""),
    "a while loop that swaps in both regions": (1, 0, f"""
        %new = tensor.splat %x : !t
        %r:3 = scf.while (%i = %c0, %u = %t, %v = %new) : (index, !t, !t) -> (index, !t, !t) {{
          %more = arith.cmpi ult, %i, %c3 : index
          scf.condition(%more) %i, %v, %u : index, !t, !t
        }} do {{
        ^bb0(%i: index, %u: !t, %v: !t):
          %a = {SET} %v[%i] : !t
          %next = arith.addi %i, %c1 : index
          scf.yield %next, %u, %a : index, !t, !t
        }}
        %y = tensor.extract %r#1[%c3] : !t
        return %r#2, %y : !t, i32"""),
    "a callee that only reads": (0, 0, """
        %y = call @first(%t) : (!t) -> i32
        return %t, %y : !t, i32
      }
      func.func private @first(%t: !t) -> i32 {
        %c0 = arith.constant 0 : index
        %y = tensor.extract %t[%c0] : !t
        return %y : i32"""),
    "a callee that writes what is read later": (1, 1, f"""
        %a = call @set(%t, %x) : (!t, i32) -> !t
        %old = tensor.extract %t[%c0] : !t
        return %a, %old : !t, i32
      }}
      func.func private @set(%t: !t, %x: i32) -> !t {{
        %c0 = arith.constant 0 : index
        %a = {SET} %t[%c0] : !t
        return %a : !t"""),
}  # fmt: skip


def program(name):
    return f"{START}{CASES[name][2]}\n}}"


@pytest.mark.parametrize("name", CASES)
def test_one_shot_leaves_only_what_is_needed(name):
    outcome = Outcome(program(name), ONE_SHOT)
    assert (outcome.allocations, outcome.copies) == CASES[name][:2]


@pytest.mark.parametrize("name", CASES)
def test_the_default_pipeline_leaves_no_tensor(name):
    assert "tensor<" not in Outcome(program(name), "bufferize").text


@pytest.mark.parametrize("order", [1, -1])
def test_adjacent_passes_share_one_plan(order):
    passes = [f"{name}-bufferize" for name in ("tensor", "scf", "func", "linalg", "arith")][::order]
    private = program("a loop that swaps").replace(
        "%t: !t,", "%t: !t {bufferization.writable = true},"
    )
    assert Outcome(private, *passes, "finalizing-bufferize").copies == 0


@pytest.mark.parametrize("name", ["a read after the write", "a loop that swaps"])
def test_a_later_run_finishes_what_an_earlier_one_printed(name):
    text = program(name)
    for step in "scf-bufferize", "func-bufferize", "tensor-bufferize", "finalizing-bufferize", FREE:
        text = Outcome(text, step).text
    assert "tensor<" not in text


def test_each_fuzzer_seed_gives_a_right_program_and_some_differ():
    seeded = "one-shot-bufferize{bufferize-function-boundaries analysis-fuzzer-seed=%d}"
    counts = {Outcome(program("a chain of writes"), seeded % seed).copies for seed in range(1, 9)}
    assert len(counts) > 1


def test_an_indirect_call_may_write_or_return_its_argument():
    outcome = Outcome(
        """
        func.func private @same(%t: !t) -> !t { return %t : !t }
        func.func private @constant(%t: !t) -> !t {
          %k = arith.constant dense<7> : !t
          return %k : !t
        }
        func.func @f(%t: !t, %p: i1) -> (!t, !t) {
          %a = constant @same : (!t) -> !t
          %b = constant @constant : (!t) -> !t
          %callee = arith.select %p, %a, %b : (!t) -> !t
          %indirect = call_indirect %callee(%t) : (!t) -> !t
          %direct = call @constant(%t) : (!t) -> !t
          return %indirect, %direct : !t, !t
        }""",
        "bufferize",
    )
    assert [op.name for op in outcome.module.walk() if "tensor<" in str(op.results)] == []
    assert "func.call_indirect" in outcome.names


CARRYING = """
func.func @f(%t: !t, %x: i32) -> (i32, i32, i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %table = arith.constant dense<[1, 2, 3, 4]> : !t
  %own = arith.addi %t, %table : !t
  %r:2 = scf.for %i = %c0 to %c3 step %c1 iter_args(%a = %table, %b = %own) -> (!t, !t) {
    %v = tensor.extract %a[%i] : !t
    vector.print %v : i32
    BODY
  }
  AFTER
  %y = tensor.extract %r#0[%c0] : !t
  %z = tensor.extract %r#1[%c0] : !t
  %w = tensor.extract %own[%c0] : !t
  return %y, %z, %w : i32, i32, i32
}"""
SET_AND_PRINT = """
  %set = tensor.insert %x into {}[%c0] : !t
  %seen = tensor.extract %set[%c1] : !t
  vector.print %seen : i32"""


@pytest.mark.parametrize(
    ("body", "after", "copies"),
    [
        ("scf.yield %b, %a : !t, !t", "", 0),
        ("scf.yield %own, %table : !t, !t", "", 0),
        ("%n = tensor.from_elements %v, %x, %v, %x : !t\n scf.yield %n, %n : !t, !t", "", 0),
        ("scf.yield %b, %a : !t, !t", SET_AND_PRINT.format("%r#0"), 1),
        ("scf.yield %own, %own : !t, !t", SET_AND_PRINT.format("%own"), 1),
        ("%n = tensor.insert %x into %a[%i] : !t\n scf.yield %n, %b : !t, !t", "", 1),
        ("%n = tensor.insert %x into %a[%i] : !t\n scf.yield %b, %n : !t, !t", "", 2),
    ],
)
def test_a_loop_copies_only_what_it_or_its_result_writes(body, after, copies):
    outcome = Outcome(CARRYING.replace("BODY", body).replace("AFTER", after), "bufferize")
    assert outcome.copies == copies


def test_a_tensor_is_read_for_as_long_as_its_read_only_buffer_is():
    text = """
    func.func @f(%m: !m, %x: i32) -> i32 {
      %c0 = arith.constant 0 : index
      %t = bufferization.to_tensor %m : !m to !t
      %old = bufferization.to_buffer %t read_only : !t to !m
      memref.store %x, %m[%c0] : !m
      %y = memref.load %old[%c0] : !m
      return %y : i32
    }"""
    assert Outcome(text, "bufferize").copies == 1


def test_a_later_pass_does_not_write_a_buffer_that_an_earlier_one_reads():
    text = """
    func.func @f(%x: i32) -> (i32, i32) {
      %c0 = arith.constant 0 : index
      %m = memref.alloc() : !m
      linalg.fill ins(%x : i32) outs(%m : !m)
      %t = bufferization.to_tensor %m restrict writable : !m to !t
      %twice = linalg.add ins(%t, %t : !t, !t) outs(%t : !t) -> !t
      %y = tensor.extract %t[%c0] : !t
      %z = tensor.extract %twice[%c0] : !t
      return %y, %z : i32, i32
    }"""
    half = Outcome(text, "tensor-bufferize").text
    assert Outcome(half, "linalg-bufferize").allocations == 2
