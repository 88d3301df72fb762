"""The one loop that the patterns need. It is an `scf.for`, so that it fits in any region."""

from collections.abc import Callable, Sequence

from conversion import Block, Region, types_of
from dialects import llvm, scf
from dialects.common.windows import Index


def repeat(
    build: llvm.LLVMBuilder,
    count: Index,
    inits: Sequence[Index],
    body: Callable[..., Sequence[Index]],
) -> None:
    """Runs `body` with a counter and the carried values; it returns the next ones."""
    lower, upper, step, *carried = map(build.index, (0, count, 1, *inits))
    block = Block(types_of([lower, *carried]))
    build.rewriter.insert(scf.ForOp(lower, upper, step, carried, types_of(carried), Region(block)))
    with build.rewriter.excursion():
        build.rewriter.at_end(block)
        following = [build.index(value) for value in body(*block.arguments)]
        build.rewriter.insert(scf.YieldOp(following))
