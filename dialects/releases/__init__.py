"""How releases 12 to 21 spelled the built-in dialects: the sum of each dialect's table.

Older text needs all of them, because ops have moved between dialects.
"""

from conversion.releases import Spellings
from dialects.affine.releases import SPELLINGS as _AFFINE
from dialects.arith.releases import SPELLINGS as _ARITH
from dialects.bufferization.releases import SPELLINGS as _BUFFERIZATION
from dialects.cf.releases import SPELLINGS as _CF
from dialects.complex.releases import SPELLINGS as _COMPLEX
from dialects.func.releases import SPELLINGS as _FUNC
from dialects.index.releases import SPELLINGS as _INDEX
from dialects.linalg.releases import SPELLINGS as _LINALG
from dialects.llvm.releases import SPELLINGS as _LLVM
from dialects.math.releases import SPELLINGS as _MATH
from dialects.memref.releases import SPELLINGS as _MEMREF
from dialects.releases.builtin import SPELLINGS as _BUILTIN
from dialects.scf.releases import SPELLINGS as _SCF
from dialects.tensor.releases import SPELLINGS as _TENSOR
from dialects.ub.releases import SPELLINGS as _UB
from dialects.vector.releases import SPELLINGS as _VECTOR

__all__ = ["SPELLINGS"]

SPELLINGS = Spellings(
    _BUILTIN,
    _AFFINE,
    _ARITH,
    _BUFFERIZATION,
    _CF,
    _COMPLEX,
    _FUNC,
    _INDEX,
    _LINALG,
    _LLVM,
    _MATH,
    _MEMREF,
    _SCF,
    _TENSOR,
    _UB,
    _VECTOR,
)
