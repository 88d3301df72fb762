"""How older releases wrote the memref dialect."""

from conversion.releases import Spellings
from dialects.memref.releases import atomics, layouts, names, reshapes, transposes, views

SPELLINGS = Spellings(
    names.SPELLINGS,
    atomics.SPELLINGS,
    reshapes.SPELLINGS,
    views.SPELLINGS,
    transposes.SPELLINGS,
    layouts.SPELLINGS,
)
