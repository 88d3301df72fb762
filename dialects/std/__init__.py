"""The std dialect of release 12, under the names that it had then."""

from typing import TYPE_CHECKING

from conversion.lazy import lazy_exports

# fmt: off
__all__ = [
    "STD",
    "TensorLoadOp", "TensorToMemrefOp", "TensorCastOp", "MemRefCastOp", "ExtractElementOp",
    "AllocOp", "LoadOp",
    "populate_std_bufferize_patterns", "StdBufferize",
]
# fmt: on

if TYPE_CHECKING:
    from dialects.std.bufferize import *
    from dialects.std.ops import *
else:
    __getattr__ = lazy_exports(__name__, ".ops", ".bufferize")
