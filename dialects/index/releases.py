"""How older releases wrote the index dialect."""

from conversion.releases import Spellings

SPELLINGS = Spellings()

SPELLINGS.introduce(
    16,
    "index",
    "add and bool.constant casts castu ceildivs ceildivu cmp constant divs divu floordivs maxs"
    " maxu mins minu mul or rems remu shl shrs shru sizeof sub xor",
)
