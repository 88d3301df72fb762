"""How releases 12 to 21 spelled the built-in dialects. Each module adds its rows to one table."""

from dialects.releases import (
    affine,
    attributes,
    buffers,
    linalg,
    named,
    names,
    scf,
    std,
    tensor,
    vector,
    views,
)
from dialects.releases.table import SPELLINGS

__all__ = ["SPELLINGS"]

_ROWS = names, attributes, std, buffers, tensor, views, linalg, named, scf, affine, vector
