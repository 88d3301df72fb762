"""How older releases wrote the cf dialect."""

from conversion import TensorType
from conversion.releases import Spellings
from dialects.common.releases import DenseSizes

SPELLINGS = Spellings()

SPELLINGS.introduce(13, "cf", "switch")

SPELLINGS.move_from_std(15, "cf", "assert br cond_br switch")

SPELLINGS.add_attribute(21, "branch_weights", "cf.cond_br")

SPELLINGS.recode("*switch", "case_operand_segments", 15, codec=DenseSizes(TensorType))
