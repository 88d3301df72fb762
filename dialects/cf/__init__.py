"""Branches between blocks."""

from typing import TYPE_CHECKING

from conversion.lazy import lazy_exports

# fmt: off
__all__ = [
    "CF",
    "AssertOp", "BranchOp", "CondBranchOp", "SwitchOp",
]
# fmt: on

if TYPE_CHECKING:
    from dialects.cf.ops import *
else:
    __getattr__ = lazy_exports(__name__, ".ops")
