"""The table that the other modules of this package fill."""

from conversion.releases.table import Spellings

SPELLINGS = Spellings()
