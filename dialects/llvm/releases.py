"""The llvm dialect is known only as release 22 has it.

In older text, its ops are kept as those of an unregistered dialect are, in generic form.
"""

from conversion import (
    FIRST_RELEASE_WITH_PROPERTIES,
    NEWEST_RELEASE,
    OLDEST_RELEASE,
    DictAttr,
    Op,
    UnregisteredOp,
)
from conversion.releases import Editor, Spellings, misfit
from dialects.llvm.base import LLVMOp

SPELLINGS = Spellings()

_LAST_OLDER_RELEASE = NEWEST_RELEASE - 1


def _was_generic(op: Op, editor: Editor) -> bool:
    return editor.file.op_names.get(op.name, False)


@SPELLINGS.reading(LLVMOp)
def _tell_the_release(op: LLVMOp, editor: Editor) -> None:
    if not _was_generic(op, editor):
        editor.file.spelled_in(NEWEST_RELEASE)
    elif misfit(op, type(op)):
        editor.file.spelled_in(OLDEST_RELEASE, _LAST_OLDER_RELEASE)
        _unregister(op, editor)


@SPELLINGS.reinterpreting(LLVMOp, until=_LAST_OLDER_RELEASE)
def _unregister(op: LLVMOp, editor: Editor) -> None:
    """Drops the attributes that only the declaration added."""
    defaults, declared = op.declaration.defaults, op.declaration.inherent
    kept = {key: value for key, value in op.attributes.items() if value is not defaults.get(key)}
    if editor.file.spelled_since >= FIRST_RELEASE_WITH_PROPERTIES and kept.keys() & declared:
        properties = {key: kept.pop(key) for key in kept.keys() & declared}
        kept[UnregisteredOp.PROPERTIES] = DictAttr(properties)
    op.attributes = DictAttr(kept)
    editor.become(op, UnregisteredOp.named(op.name))


@SPELLINGS.writing(LLVMOp, until=_LAST_OLDER_RELEASE)
def _write_as_read(op: LLVMOp, editor: Editor) -> None:
    if not _was_generic(op, editor):
        raise editor.cannot(op, f"the llvm dialect is written only for LLVM {NEWEST_RELEASE}")
    _unregister(op, editor)
