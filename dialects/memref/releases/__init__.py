"""How older releases wrote the memref dialect."""

from conversion.releases import Spellings
from dialects.memref.releases import atomics, names, reshapes, views

SPELLINGS = Spellings(names.SPELLINGS, atomics.SPELLINGS, reshapes.SPELLINGS, views.SPELLINGS)
