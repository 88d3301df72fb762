"""Functions of numbers."""

from typing import TYPE_CHECKING

from conversion.lazy import lazy_exports

# fmt: off
__all__ = [
    "MATH",
    "AbsFOp", "AcosOp", "AcoshOp", "AsinOp", "AsinhOp", "AtanOp", "AtanhOp", "CbrtOp", "CeilOp",
    "CosOp", "CoshOp", "ErfOp", "ErfcOp", "ExpOp", "Exp2Op", "ExpM1Op", "FloorOp", "LogOp",
    "Log10Op", "Log1pOp", "Log2Op", "RoundOp", "RoundEvenOp", "RsqrtOp", "SinOp", "SinhOp",
    "SqrtOp", "TanOp", "TanhOp", "TruncOp", "Atan2Op", "CopySignOp", "PowFOp", "IPowIOp", "AbsIOp",
    "CountLeadingZerosOp", "CountTrailingZerosOp", "CtPopOp", "IsFiniteOp", "IsInfOp", "IsNaNOp",
    "IsNormalOp", "FPowIOp", "FmaOp", "ClampFOp", "SincosOp",
]
# fmt: on

if TYPE_CHECKING:
    from dialects.math.ops import *
else:
    __getattr__ = lazy_exports(__name__, ".ops")
