"""How older releases wrote the ub dialect."""

from conversion.releases import Spellings

SPELLINGS = Spellings()

SPELLINGS.introduce(17, "ub", "poison")
SPELLINGS.introduce(22, "ub", "unreachable")
