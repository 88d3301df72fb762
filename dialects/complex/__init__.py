"""Complex numbers."""

from typing import TYPE_CHECKING

from conversion.lazy import lazy_exports

# fmt: off
__all__ = [
    "COMPLEX", "ConvertComplexToPairs",
    "ConstantOp", "CreateOp", "BitcastOp", "AbsOp", "AngleOp", "ReOp", "ImOp", "ConjOp", "CosOp",
    "ExpOp", "Expm1Op", "LogOp", "Log1pOp", "NegOp", "RsqrtOp", "SignOp", "SinOp", "SqrtOp",
    "TanOp", "TanhOp", "AddOp", "SubOp", "MulOp", "DivOp", "PowOp", "Atan2Op", "EqualOp",
    "NotEqualOp", "PowiOp",
]
# fmt: on

if TYPE_CHECKING:
    from dialects.complex.ops import *
    from dialects.complex.to_pairs import ConvertComplexToPairs
else:
    __getattr__ = lazy_exports(__name__, ".ops", ".to_pairs")
