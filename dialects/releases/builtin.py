"""How older releases wrote the builtin dialect, and what all ops have in common."""

from conversion import SEGMENTS, ModuleOp, Op, VectorType
from conversion.releases import Editor, OlderForm, Spellings, Use
from dialects.common.releases import DenseSizes

SPELLINGS = Spellings()

SPELLINGS.introduce(13, "builtin", "unrealized_conversion_cast")

SPELLINGS.rename("builtin.module", "module", 13)
SPELLINGS.rename("builtin.unrealized_conversion_cast", "unrealized_conversion_cast", 13, since=13)

SPELLINGS.recode("*", SEGMENTS, 16, was="operand_segment_sizes")
SPELLINGS.recode("*", SEGMENTS, 15, was="operand_segment_sizes", codec=DenseSizes(VectorType))


@SPELLINGS.form("builtin.module", 12, use=Use.AS_READ)
class ModuleTerminatorOp(OlderForm, name="module_terminator"):
    """What ended a module, and showed in its generic form."""

    def upgrade(self, editor: Editor, today: type[Op]) -> None:
        self.require(isinstance(self.parent_op, ModuleOp), "must end a module")
        editor.replace(self, ())
