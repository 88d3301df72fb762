"""How older releases wrote the linalg dialect."""

from conversion.releases import Spellings
from dialects.linalg.releases import bodies, named, names, structured

SPELLINGS = Spellings(names.SPELLINGS, structured.SPELLINGS, named.SPELLINGS, bodies.SPELLINGS)
