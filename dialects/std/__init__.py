"""The std dialect of release 12, under the names that it had then."""

from typing import TYPE_CHECKING

from conversion.lazy import lazy_exports

__all__ = [
    "STD",
    "AllocOp",
    "ExtractElementOp",
    "LoadOp",
    "MemRefCastOp",
    "TensorCastOp",
    "TensorLoadOp",
    "TensorToMemrefOp",
]

if TYPE_CHECKING:
    from dialects.std.ops import *
else:
    __getattr__ = lazy_exports(__name__, ".ops")
