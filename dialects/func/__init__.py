"""Functions and calls."""

from typing import TYPE_CHECKING

from conversion.lazy import lazy_exports

# fmt: off
__all__ = [
    "FUNC",
    "FuncOp", "ReturnOp", "CallOp", "CallIndirectOp", "ConstantOp",
    "populate_func_bufferize_patterns", "FuncBufferize",
]
# fmt: on

if TYPE_CHECKING:
    from dialects.func.bufferize import *
    from dialects.func.ops import *
else:
    __getattr__ = lazy_exports(__name__, ".ops", ".bufferize")
