"""The graph of a program: values, ops, blocks and regions.

The methods that change them are for building new IR. To edit a program, use a `Rewriter`, whose
edits can be undone.
"""

from conversion.ir.core.blocks import ON_NEW_BLOCK, Block, Region, home_of
from conversion.ir.core.ops import Op
from conversion.ir.core.values import Value, expect, types_of

__all__ = ["ON_NEW_BLOCK", "Block", "Op", "Region", "Value", "expect", "home_of", "types_of"]
