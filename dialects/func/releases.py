"""How older releases wrote the func dialect."""

from conversion import OLDEST_RELEASE, Op, StringAttr
from conversion.releases import Editor, OlderForm, Spellings
from dialects.func.ops import FuncOp

SPELLINGS = Spellings()


SPELLINGS.move_from_std(15, "func", "call call_indirect constant return")

SPELLINGS.rename("func.func", "builtin.func", 14, since=14)

SPELLINGS.recode("*func", "function_type", 14, was="type")


@SPELLINGS.form("func.func", 14)
class BareFuncOp(FuncOp, OlderForm, name="func"):
    """In 12, visibility was an attribute like any other, and a declaration could be public."""

    def upgrade(self, editor: Editor, today: type[Op]) -> None:
        if self.is_declaration and self.sym_visibility is None:
            editor.file.spelled_in(OLDEST_RELEASE, OLDEST_RELEASE)
            editor.set_attributes(self, {"sym_visibility": StringAttr("private")})
        super().upgrade(editor, today)

    @classmethod
    def downgrade(cls, op: FuncOp, editor: Editor) -> Op:
        if editor.release == OLDEST_RELEASE and op.is_declaration:
            editor.set_attributes(op, {"sym_visibility": None})
        return op
