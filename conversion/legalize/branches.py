"""Ops that have successors but do not say what they pass, which a conversion cannot follow."""

from collections.abc import Sequence

from conversion.ir.base import Type
from conversion.ir.core import Op, Region, types_of
from conversion.ir.interfaces import BranchLike
from conversion.legalize.errors import ConversionError
from conversion.legalize.progress import Progress


def unknown_branches(region: Region) -> list[Op]:
    """The ops that have successors, but are not `BranchLike`."""
    ends = (block.terminator for block in region.blocks if block.successors)
    return [op for op in ends if not isinstance(op, BranchLike)]


def check_unknown_branches(progress: Progress) -> None:
    """No verifier can see that an unknown op still passes the old types to a converted block."""
    for region in dict.fromkeys(block.parent for block in progress.arguments):
        for op in unknown_branches(region) if region and not region.is_erased else ():
            for block in filter(progress.arguments.__contains__, op.successors):
                old, new = progress.arguments[block][0], types_of(block.arguments)
                if _passes(op, old) and tuple(old) != new and not (new and _passes(op, new)):
                    problem = f"'{op.name}' branches to a block whose arguments were converted"
                    help = "convert it with a pattern, or make it a BranchLike"
                    raise ConversionError(problem, op, help=help)


def _passes(op: Op, types: Sequence[Type]) -> bool:
    given, wanted = types_of(op.operands), tuple(types)
    return any(given[start : start + len(wanted)] == wanted for start in range(len(given)))
