"""A plugin whose pass shows what a program does once mlir-opt has folded `to_tensor` away."""

from conversion import Pass, Plugin, Rewriter
from dialects.bufferization import ToTensorOp

SHAPE_QUERIES = {"tensor.dim", "tensor.rank"}
ALIASING_OPS = {"fuzz.same", "tensor.cast"}
TOKEN_OPS = {"fuzz.hold"}


class AliasToTensor(Pass, name="alias-to-tensor"):
    """Make each reader of a `to_tensor` see what the buffer holds when it reads."""

    def run(self, root):
        for op in root.find(ToTensorOp):
            _read_at_each_use([op])


def _read_at_each_use(chain):
    """The `chain` is a `to_tensor`, and then the ops that pass its memory on to a last tensor."""
    rewriter, buffer, tensor = Rewriter(), chain[0].buffer, chain[-1].results[0]
    for user in dict.fromkeys(tensor.users):
        if user.name in ALIASING_OPS:
            _read_at_each_use([*chain, user])
        elif user.name in TOKEN_OPS:  # it reads later still, so it holds the buffer itself
            _replace_operand(user, tensor, buffer)
        elif user.name not in SHAPE_QUERIES:
            rewriter.at(user.parent_op if user.name == "tensor.parallel_insert_slice" else user)
            clones = {}
            for op in chain:
                rewriter.insert(op.clone(clones))
            _replace_operand(user, tensor, clones[tensor])


def _replace_operand(op, old, new):
    Rewriter().set_operands(op, [new if value is old else value for value in op.operands])


PLUGIN = Plugin(passes=[AliasToTensor])
