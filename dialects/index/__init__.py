"""Arithmetic on indices."""

from typing import TYPE_CHECKING

from conversion.lazy import lazy_exports

# fmt: off
__all__ = [
    "INDEX", "ConvertIndexToInteger",
    "ConstantOp", "BoolConstantOp", "SizeOfOp", "AddOp", "SubOp", "MulOp", "DivSOp", "DivUOp",
    "CeilDivSOp", "CeilDivUOp", "FloorDivSOp", "RemSOp", "RemUOp", "MaxSOp", "MaxUOp", "MinSOp",
    "MinUOp", "ShlOp", "ShrSOp", "ShrUOp", "AndOp", "OrOp", "XOrOp", "CastSOp", "CastUOp", "CmpOp",
]
# fmt: on

if TYPE_CHECKING:
    from dialects.index.ops import *
    from dialects.index.to_integer import ConvertIndexToInteger
else:
    __getattr__ = lazy_exports(__name__, ".ops", ".to_integer")
