"""The kinds of atomic update, which `affine.parallel` reduces with too."""

from conversion import (
    OLDEST_RELEASE,
    Attr,
    Block,
    KeywordCodec,
    Region,
    attr,
    numbered_keywords,
)
from conversion.releases import Editor, OlderForm, Spellings, Use
from dialects.arith.releases import combine
from dialects.common.releases import Quoted
from dialects.memref.hardware import ATOMIC_KINDS, AtomicRMWOp, AtomicYieldOp, GenericAtomicRMWOp

SPELLINGS = Spellings()

_SHORTER = {"maximumf": "maxf", "minimumf": "minf"}
KINDS_UNTIL_17 = KeywordCodec(
    {
        _SHORTER.get(word, word): (word, stored)
        for word, stored in ATOMIC_KINDS.by_word.items()
        if word not in ("maxnumf", "minnumf", "xori")
    }
)
NUMBERS_UNTIL_21 = numbered_keywords(
    "addf addi assign maximumf maxs maxu minimumf mins minu mulf muli ori andi maxnumf minnumf"
)
SPELLINGS.recode("*.atomic_rmw", "kind", 21, codec=NUMBERS_UNTIL_21, is_ambiguous=True)


@SPELLINGS.form("memref.atomic_rmw", 17, 14, use=Use.LOOKALIKE)
class ShortKindAtomicRMWOp(AtomicRMWOp, OlderForm, name="memref.atomic_rmw"):
    kind: Attr[str] = attr(codec=KINDS_UNTIL_17)


@SPELLINGS.form("memref.atomic_rmw", 13)
class StdAtomicRMWOp(ShortKindAtomicRMWOp, name="std.atomic_rmw"):
    kind: Attr[str] = attr(codec=Quoted(KINDS_UNTIL_17, 12))


_FIRST_RELEASES = {"ori": 14, "andi": 14, "maxnumf": 18, "minnumf": 18, "xori": 22}
"""The kinds that came later. Each is the arith op of that name."""


@SPELLINGS.writing(AtomicRMWOp, 21)
def _spell_out_kind(op: AtomicRMWOp, editor: Editor) -> None:
    if editor.release < _FIRST_RELEASES.get(op.kind, OLDEST_RELEASE):
        body = Block([op.result.type])
        with editor.excursion():
            updated = combine(op.kind, body.arguments[0], op.value, editor.at_end(body))
            editor.insert(AtomicYieldOp(updated))
        editor.replace(op, GenericAtomicRMWOp(op.memref, op.indices, Region(body)))
