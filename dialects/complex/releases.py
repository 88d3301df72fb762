"""How older releases wrote the complex dialect."""

from conversion.releases import Spellings

SPELLINGS = Spellings()

SPELLINGS.introduce(13, "complex", "abs div eq exp log log1p mul neg neq sign")
SPELLINGS.introduce(14, "complex", "constant")
SPELLINGS.introduce(15, "complex", "angle atan2 conj cos expm1 pow rsqrt sin sqrt tan tanh")
SPELLINGS.introduce(17, "complex", "bitcast")
SPELLINGS.introduce(22, "complex", "powi")

SPELLINGS.move_from_std(13, "complex", "re im add=addcf sub=subcf create=create_complex")

SPELLINGS.add_attribute(18, "fastmath", "complex.*")
