"""What only Python reaches: callbacks, post-analysis steps, and patterns without a plan."""

import conversion as c
from dialects import bufferization as b, linalg, memref, std, tensor
from tests.dialects.bufferization.outcomes import ONE_SHOT, Outcome, parsed

INSERTED = """
func.func @f(%w: !wide {bufferization.writable = true}, %x: i32, %i: index) -> !wide {
  %e = tensor.empty() : !t
  %filled = linalg.fill ins(%x : i32) outs(%e : !t) -> !t
  %c2 = arith.constant 2 : index
  %at = arith.minui %i, %c2 : index
  %r = tensor.insert_slice %filled into %w[%at] [4] [1] : !t into !wide
  return %r : !wide
}"""


def names(module):
    return [op.name for op in module.walk()]


def test_callbacks_build_each_allocation_copy_and_free():
    def allocate(builder, type_, sizes):
        return builder.insert(memref.AllocOp(type_, 512, sizes)).result

    def copy(builder, source, target):
        builder.insert(linalg.CopyOp([source], [target]))

    def free(builder, buffer):
        builder.insert(c.UnregisteredOp.named("pool.release").create([buffer]))

    options = b.BufferizationOptions(allocate=allocate, copy=copy, deallocate=free)
    module = parsed(INSERTED.replace("-> !wide {", "{").replace("return %r : !wide", "return"))
    b.bufferize_all(module, options)
    b.deallocate(module, options)
    assert [op.alignment for op in module.find(memref.AllocOp)] == [512]
    assert {"linalg.copy", "pool.release"} <= set(names(module))
    assert not {"memref.copy", "memref.dealloc"} & set(names(module))


def test_the_ops_that_a_step_adds_are_analysed():
    module = parsed(INSERTED)
    steps = [tensor.InsertSliceAnchoredStep()]
    b.bufferize_all(module, b.BufferizationOptions(post_analysis_steps=steps))
    assert not {"memref.alloc", "memref.copy"} & set(names(module))


def test_a_step_sees_the_decisions():
    seen = []

    class Spy(b.PostAnalysisStep):
        def run(self, root, plan, rewriter):
            (op,) = root.find(tensor.InsertSliceOp)
            seen.append((plan.is_in_place(op, op.dest), plan.may_alias(op.dest, op.result)))

    for text in INSERTED, INSERTED.replace("true", "false"):
        b.bufferize_all(parsed(text), b.BufferizationOptions(post_analysis_steps=[Spy()]))
    assert seen == [(True, True), (False, False)]


def test_empty_elimination_takes_any_anchor():
    module = parsed("""
    func.func @f(%spare: !t {bufferization.writable = true}, %x: i32) {
      %e = tensor.empty() : !t
      %filled = linalg.fill ins(%x : i32) outs(%e : !t) -> !t
      "my.send"(%filled) : (!t) -> ()
      return
    }""")
    step = tensor.EmptyEliminationStep(
        anchor=lambda op: op.operands[0] if op.name == "my.send" else None,
        rewrite=lambda op: op.block.arguments[0],
    )
    b.bufferize_all(module, b.BufferizationOptions(post_analysis_steps=[step]))
    assert "memref.alloc" not in names(module)


def test_the_pass_that_eliminates_empty_tensors_saves_the_copy():
    assert Outcome(INSERTED, ONE_SHOT).copies == 1
    assert Outcome(INSERTED, "eliminate-empty-tensors", ONE_SHOT).allocations == 0


def test_empty_tensors_become_alloc_tensors():
    outcome = Outcome(INSERTED, "empty-tensor-to-alloc-tensor")
    assert outcome.order("tensor.empty", "bufferization.alloc_tensor") == [
        "bufferization.alloc_tensor"
    ]


def test_without_a_plan_every_write_goes_to_a_copy():
    module = parsed("""
    func.func @f(%x: i32, %i: index) -> !t {
      %a = tensor.from_elements %x, %x, %x, %x : !t
      %r = tensor.insert %x into %a[%i] : !t
      return %r : !t
    }""")
    converter, patterns = b.BufferizeTypeConverter(), c.RewritePatternSet()
    tensor.populate_tensor_bufferize_patterns(converter, patterns)
    c.apply_partial_conversion(module, _without("tensor"), patterns)
    assert names(module).count("memref.copy") == 1
    assert isinstance(module.find(c.ReturnLike)[0].operands[0].owner, std.TensorLoadOp)


def _without(dialect):
    target = c.ConversionTarget()
    target.add_illegal_dialect(dialect)
    target.mark_unknown_op_dynamically_legal(lambda _: True)
    return target
