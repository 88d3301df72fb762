"""The ops that have a combining kind."""

from conversion import (
    Attr,
    Attribute,
    AttributePrinter,
    DialectEnumCodec,
    KeywordCodec,
    OpaqueAttr,
    StringAttr,
    attr,
)
from conversion.releases import OlderForm, Spellings, Use
from dialects.vector import arithmetic

SPELLINGS = Spellings()

_KINDS = arithmetic.COMBINING_KINDS.by_word
_WORDS_UNTIL_17 = {word: word for word in _KINDS if not word.endswith("f")}
_WORDS_UNTIL_17 |= {"minf": "minimumf", "maxf": "maximumf"}
"""How each kind of reduction was called, and how it is today."""


class _ShortKinds(DialectEnumCodec):
    """The older words, stored as today's."""

    def __init__(self) -> None:
        KeywordCodec.__init__(
            self, {old: (new, _KINDS[new]) for old, new in _WORDS_UNTIL_17.items()}
        )


class _QuotedKinds(KeywordCodec[str]):
    """The older words in quotes, stored as today's."""

    def __init__(self) -> None:
        super().__init__({old: (new, _KINDS[new]) for old, new in _WORDS_UNTIL_17.items()})

    def spell(self, printer: AttributePrinter, attribute: Attribute) -> str:
        return f'"{self.words[attribute]}"'


_STORED_AS_STRINGS = KeywordCodec(
    {old: (new, StringAttr(old)) for old, new in _WORDS_UNTIL_17.items()}
)
_STORED_UNTIL_17 = KeywordCodec(
    {old: (new, OpaqueAttr(f"vector.kind<{old}>")) for old, new in _WORDS_UNTIL_17.items()}
)
recode = SPELLINGS.recode
recode("vector.reduction", "kind", 14, codec=_STORED_AS_STRINGS)
recode("vector.*reduction vector.scan", "kind", 17, codec=_STORED_UNTIL_17)
recode(
    "vector.contract vector.outerproduct", "kind", 17, codec=_STORED_UNTIL_17, in_custom_form=True
)


# fmt: off
@SPELLINGS.form("vector.reduction", 14, use=Use.LOOKALIKE)
class QuotedReductionOp(arithmetic.ReductionOp, OlderForm, name="vector.reduction"):
    kind: Attr[str] = attr(codec=_QuotedKinds())
@SPELLINGS.form("vector.reduction", 17, 15, Use.LOOKALIKE)
class ReductionOp(arithmetic.ReductionOp, OlderForm, name="vector.reduction"):
    kind: Attr[str] = attr(codec=_ShortKinds())
@SPELLINGS.form("vector.multi_reduction", 17, 15, Use.LOOKALIKE)
class MultiDimReductionOp(arithmetic.MultiDimReductionOp, OlderForm, name="vector.multi_reduction"):
    kind: Attr[str] = attr(codec=_ShortKinds())
@SPELLINGS.form("vector.scan", 17, 14, Use.LOOKALIKE)
class ScanOp(arithmetic.ScanOp, OlderForm, name="vector.scan"):
    kind: Attr[str] = attr(codec=_ShortKinds())
# fmt: on


SPELLINGS.introduce(15, "vector", "multi_reduction")
