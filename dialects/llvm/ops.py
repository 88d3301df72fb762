"""The part of MLIR's llvm dialect that the lowerings make. The rest passes in generic form.

The ops load on demand, because an attribute such as `llvm.emit_c_interface` loads the dialect.
"""

from conversion import Dialect
from dialects.llvm import types

LLVM = Dialect(
    "llvm",
    on_demand=[
        f"dialects.llvm.{name}" for name in ("instructions", "memory", "control", "intrinsics")
    ],
    types=list(types.KEYWORDS.values()),
    partial=True,
)
