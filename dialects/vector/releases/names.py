"""When the vector ops and their attributes came, and how those were stored."""

from conversion.releases import Spellings
from dialects.common.releases import ITERATOR_STRINGS, IntegerList, read_as_older
from dialects.vector.memory import FIXED_PACKING, CompressStoreOp, ExpandLoadOp
from dialects.vector.ops import PRINTABLE, PrintOp

SPELLINGS = Spellings()

SPELLINGS.introduce(13, "vector", "load store")
SPELLINGS.introduce(14, "vector", "scan vscale")
SPELLINGS.introduce(15, "vector", "yield")
SPELLINGS.introduce(16, "vector", "mask scalable.extract scalable.insert")
SPELLINGS.introduce(19, "vector", "deinterleave from_elements interleave step")
SPELLINGS.introduce(21, "vector", "to_elements")

SPELLINGS.add_attribute(18, "fastmath", "vector.reduction")
SPELLINGS.add_attribute(22, "alignment", "vector.*")
SPELLINGS.add_attribute(18, "punctuation", "vector.print", promise=False)
SPELLINGS.add_attribute(18, "stringLiteral", "vector.print", promise=False)

recode = SPELLINGS.recode
recode("vector.contract", "iterator_types", 15, codec=ITERATOR_STRINGS)
recode("vector.transpose", "permutation", 17, was="transp", codec=IntegerList())
recode("vector.extract vector.insert", "static_position", 17, was="position", codec=IntegerList())
recode("vector.shuffle", "mask", 19, codec=IntegerList())
recode("vector.constant_mask", "mask_dim_sizes", 19, codec=IntegerList())
recode("vector.multi_reduction", "reduction_dims", 19, codec=IntegerList())

read_as_older(SPELLINGS, ExpandLoadOp, FIXED_PACKING)
read_as_older(SPELLINGS, CompressStoreOp, FIXED_PACKING)
read_as_older(SPELLINGS, PrintOp, PRINTABLE)
