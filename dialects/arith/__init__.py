"""Arithmetic, comparisons and casts, on scalars, vectors and tensors."""

from typing import TYPE_CHECKING

from conversion.lazy import lazy_exports

# fmt: off
__all__ = [
    "ARITH",
    "ConstantOp", "NegFOp", "AddFOp", "SubFOp", "MulFOp", "DivFOp", "RemFOp", "MaximumFOp",
    "MinimumFOp", "MaxNumFOp", "MinNumFOp", "AddIOp", "SubIOp", "MulIOp", "ShLIOp", "ShRSIOp",
    "ShRUIOp", "DivSIOp", "DivUIOp", "CeilDivSIOp", "CeilDivUIOp", "FloorDivSIOp", "RemSIOp",
    "RemUIOp", "AndIOp", "OrIOp", "XOrIOp", "MaxSIOp", "MaxUIOp", "MinSIOp", "MinUIOp",
    "MulSIExtendedOp", "MulUIExtendedOp", "ExtSIOp", "ExtUIOp", "SIToFPOp", "UIToFPOp", "FPToSIOp",
    "FPToUIOp", "IndexCastOp", "IndexCastUIOp", "BitcastOp", "TruncIOp", "ExtFOp", "TruncFOp",
    "ScalingExtFOp", "ScalingTruncFOp", "AddUIExtendedOp", "CmpIOp", "CmpFOp", "SelectOp",
    "populate_arith_bufferize_patterns", "ArithBufferize", "TensorConstantBufferize",
]
# fmt: on

if TYPE_CHECKING:
    from dialects.arith.bufferize import *
    from dialects.arith.ops import *
else:
    __getattr__ = lazy_exports(__name__, ".ops", ".bufferize")
