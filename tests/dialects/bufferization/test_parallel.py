"""No two iterations of a parallel loop write one buffer. Running them in turn would hide a race."""

import pytest

import conversion as c
from conversion.analysis.buffers import WRITES, base_of
from tests.dialects.bufferization.outcomes import FREE, ONE_SHOT, Outcome, parsed

SCRATCH = """
  %filled = linalg.fill ins(%x : i32) outs(%scratch : !t) -> !t
  %marked = tensor.insert %x into %filled[%i] : !t
  %doubled = linalg.add ins(%marked, %marked : !t, !t) outs(%scratch : !t) -> !t
  %total = arith.addi %doubled, %marked : !t
  %y = tensor.extract %total[%i] : !t
  memref.store %y, %out[%i] : !m
"""
IN_TURN = f"scf.for %j = %c0 to %c4 step %c1 {{ {SCRATCH} }}"
AT_ONCE = f"scf.forall (%i) in (4) {{ {SCRATCH} }}"
LOOPS = {
    "parallel": f"scf.parallel (%i) = (%c0) to (%c4) step (%c1) {{ {SCRATCH} }}",
    "forall": AT_ONCE,
    "affine": f"affine.parallel (%i) = (0) to (4) {{ {SCRATCH} }}",
    "a loop inside": f"scf.forall (%i) in (4) {{ {IN_TURN} }}",
    "a loop around": f"scf.for %j = %c0 to %c4 step %c1 {{ {AT_ONCE} }}",
}
PIPELINES = {
    "default": ["bufferize"],
    "one-shot": [ONE_SHOT, "buffer-loop-hoisting", "buffer-hoisting", "pack-buffers", FREE],
    "composed": [f"{name}-bufferize" for name in ("linalg", "func", "arith", "tensor", "scf")],
    "stack": ["linalg-comprehensive-module-bufferize{use-alloca}"],
}


def program(loop):
    return f"""
    func.func @f(%x: i32, %out: !m) {{
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %c4 = arith.constant 4 : index
      %scratch = tensor.empty() : !t
      {loop}
      return
    }}"""


def shared_writes(module, loop_names=("scf.parallel", "scf.forall", "affine.parallel", "my.map")):
    """The buffers from outside a parallel loop that it writes, apart from the arguments."""
    (loop,) = (op for op in module.walk() if op.name in loop_names)
    inside = set(loop.walk())
    written = [
        base_of(value)
        for op in inside
        for value, effect in zip(op.operands, op.operand_effects() or (), strict=False)
        if effect in WRITES and isinstance(value.type, c.MemRefType)
    ]
    assert len(written) > 1
    return [base for base in written if isinstance(base.owner, c.Op) and base.owner not in inside]


@pytest.mark.parametrize("pipeline", PIPELINES)
@pytest.mark.parametrize("loop", LOOPS)
def test_each_iteration_has_its_own_scratch(loop, pipeline):
    assert shared_writes(Outcome(program(LOOPS[loop]), *PIPELINES[pipeline]).module) == []


def test_the_region_of_an_unknown_op_may_run_in_parallel():
    module = parsed(
        program(f'"my.map"() ({{ ^bb0(%i: index): {SCRATCH} "my.end"() : () -> () }}) : () -> ()')
    )
    c.run_passes(module, "bufferize")
    assert shared_writes(module) == []


def test_a_shared_buffer_would_be_noticed():
    racy = """
      %shared = memref.alloc() : !m
      scf.forall (%i) in (4) {
        memref.store %x, %shared[%c0] : !m
        memref.store %x, %out[%i] : !m
      }"""
    assert len(shared_writes(parsed(program(racy)))) == 1


def test_threads_write_their_windows_of_a_shared_output_in_place():
    outcome = Outcome(
        """
        func.func @f(%w: !wide, %x: i32) -> !wide {
          %r = scf.forall (%i) = (0) to (8) step (4) shared_outs(%out = %w) -> (!wide) {
            %s = tensor.extract_slice %out[%i] [4] [1] : !wide to !t
            %filled = linalg.fill ins(%x : i32) outs(%s : !t) -> !t
            scf.forall.in_parallel {
              tensor.parallel_insert_slice %filled into %out[%i] [4] [1] : !t into !wide
            }
          }
          return %r : !wide
        }""",
        ONE_SHOT,
    )
    assert (outcome.allocations, outcome.copies) == (0, 0)
