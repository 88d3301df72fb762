"""What a plugin declares of its views and writes, rightly and wrongly."""

import pytest

import conversion as c
from conversion.testing import check_passes
from dialects import bufferization as b, memref

PROGRAM = """
func.func @f(%n: index) {
  %empty = tensor.empty() : tensor<2xf32>
  scf.forall (%i) in (%n) {
    %result = "NAME"(%empty) : (tensor<2xf32>) -> tensor<2xf32>
  }
  return
}"""


def bufferizer(name, declare, buffer_of):
    """A pass for the unregistered op `name`, whose result is the buffer that `buffer_of` gives."""
    b.tensor_effects(declare, name=name)

    class Convert(c.OpConversionPattern[c.Op, b.BufferAdaptor], root=name):
        def match_and_rewrite(self, op, adaptor, rewriter):
            rewriter.replace_op(op, [buffer_of(op, adaptor)])

    class Bufferize(b.BufferizePass, name="one-op-bufferize"):
        def populate(self, converter, patterns):
            patterns.add(Convert(converter))

    return Bufferize()


def test_a_view_of_a_window():
    row = memref.Window.box([1, 0], [1, 2])
    c.meaning("views.row")(lambda op, run: run.array(op.operands[0])[1:])
    step = bufferizer(
        "views.row",
        lambda op, effects: effects.views(op.operands[0], op.results[0], window=row),
        lambda op, adaptor: adaptor.buffers.subview(adaptor[op.operands[0]], row),
    )
    program = """
    func.func @f(%x: tensor<2x2xf32>) -> tensor<1x2xf32> {
      %row = "views.row"(%x) : (tensor<2x2xf32>) -> tensor<1x2xf32>
      return %row : tensor<1x2xf32>
    }"""
    assert check_passes(program, step, "func-bufferize", "finalizing-bufferize").compared


def overwrites(op, effects):
    effects.writes(op.operands[0], op.results[0], overwrites=True)


@pytest.mark.parametrize(
    ("name", "declare", "message"),
    [
        ("wrong.alias", lambda op, e: e.aliases(op.operands[0], op.results[0]), "result belongs"),
        ("wrong.write", lambda op, e: e.writes(op.results[0], op.operands[0]), "result belongs"),
        ("wrong.read", overwrites, "get its buffer with adaptor.writable"),
    ],
)
def test_a_mistake_is_named(name, declare, message):
    step = bufferizer(name, declare, lambda op, adaptor: adaptor[op.operands[0]])
    module = c.parse(PROGRAM.replace("NAME", name), allow_unregistered=True)
    with pytest.raises(c.IRError, match=message):
        c.run_passes(module, step, "tensor-bufferize")
