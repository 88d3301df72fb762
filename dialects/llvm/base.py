"""The base of the dialect's ops, which the table of older spellings can import at no cost."""

from conversion import Op


class LLVMOp(Op):
    """An op of the llvm dialect.

    One that touches memory leaves its effects unknown, since a pointer may refer to any buffer.
    """
