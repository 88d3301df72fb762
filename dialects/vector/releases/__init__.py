"""How older releases wrote the vector dialect."""

from conversion.releases import Spellings
from dialects.vector.releases import lanes, memory, names, reductions

SPELLINGS = Spellings(names.SPELLINGS, lanes.SPELLINGS, reductions.SPELLINGS, memory.SPELLINGS)
