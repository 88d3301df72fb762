"""Hides from LLVM where a buffer comes from, once it has been passed to a block.

A loop may carry a buffer that its last iteration allocated, and read it while it writes the next.
LLVM traces both to one `malloc`, takes them for one array, and does not vectorize the inner loops.
For two pointers that it cannot trace, it compares the addresses at run time, and does.
"""

from conversion import Block, Op, Rewriter
from dialects import llvm

_OPAQUE = "jit.opaque"
DECLARATION = f"declare ptr @{_OPAQUE}(ptr) memory(none) nounwind speculatable willreturn\n"
"""guard.ll defines it as the identity. The attributes let LLVM move a call out of a loop."""


def hide_carried_buffers(module: Op) -> None:
    """Passes the aligned pointer of each descriptor that is a block argument through `_OPAQUE`."""
    for op in module.find(llvm.ExtractValueOp):
        is_aligned_pointer = op.position == (llvm.ALIGNED,) and op.result.type is llvm.POINTER
        if is_aligned_pointer and isinstance(op.aggregate.owner, Block):
            rewriter = Rewriter().at(op)
            pointer = rewriter.insert(op.clone()).result
            rewriter.replace_op(op, llvm.CallOp(_OPAQUE, [pointer], llvm.POINTER))
