"""Undefined behaviour."""

from typing import TYPE_CHECKING

from conversion.lazy import lazy_exports

# fmt: off
__all__ = [
    "UB",
    "PoisonOp", "UnreachableOp",
]
# fmt: on

if TYPE_CHECKING:
    from dialects.ub.ops import *
else:
    __getattr__ = lazy_exports(__name__, ".ops")
