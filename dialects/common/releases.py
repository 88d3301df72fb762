"""Older encodings of attributes, and older rules, that several dialects share."""

from collections.abc import Sequence
from typing import TypeVar

from conversion import (
    DYNAMIC,
    I32,
    OLDEST_RELEASE,
    ArrayAttr,
    ArrayCodec,
    Attribute,
    AttributePrinter,
    Codec,
    DenseElementsAttr,
    IntegerAttr,
    IntegerCodec,
    KeywordCodec,
    Op,
    Shape,
    ShapedType,
    StringAttr,
    VerifyError,
)
from conversion.releases import Editor, Spellings, misfit
from conversion.support import MAX_RESULTS
from dialects.common.later_rules import LaterRule


class IntegerList(Codec[Shape]):
    """`[1, 2]` as an array of attributes, in which `dynamic` stands for an operand."""

    def __init__(self, dynamic: int = DYNAMIC) -> None:
        self.dynamic = dynamic
        self.description = "an array of integers"

    def encode(self, value: Sequence[int | None]) -> Attribute:
        if self.dynamic in value:
            raise KeyError(self.dynamic)  # it would be read as an operand
        return ArrayAttr(tuple(IntegerAttr(self.dynamic if n is None else n) for n in value))

    def decode(self, attribute: ArrayAttr) -> Shape:
        return tuple(
            None if n == self.dynamic else n for n in ArrayCodec(IntegerCodec()).decode(attribute)
        )

    def accepts(self, attribute: Attribute) -> bool:
        return ArrayCodec(IntegerCodec()).accepts(attribute)


class DenseSizes(Codec[Sequence[int]]):
    """`dense<[1, 2]> : vector<2xi32>`."""

    def __init__(self, container: type[ShapedType]) -> None:
        self.container = container

    def encode(self, value: Sequence[int]) -> Attribute:
        return DenseElementsAttr.of(self.container((len(value),), I32), value)

    def decode(self, attribute: DenseElementsAttr) -> Sequence[int]:
        return attribute.integers()

    def accepts(self, attribute: Attribute) -> bool:
        return (
            isinstance(attribute, DenseElementsAttr)
            and attribute.type.element is I32
            and (attribute.type.count or 0) <= MAX_RESULTS
        )


class Quoted(KeywordCodec[str]):
    """Words that were written in quotes up to some release."""

    def __init__(self, words: KeywordCodec[str], until: int) -> None:
        super().__init__(
            {word: (words.decode(stored), stored) for word, stored in words.by_word.items()}
        )
        self.until = until

    def spell(self, printer: AttributePrinter, attribute: Attribute) -> str:
        word = self.words[attribute]
        return f'"{word}"' if printer.release <= self.until else word


ITERATOR_STRINGS = ArrayCodec(
    KeywordCodec({word: (word, StringAttr(word)) for word in ("parallel", "reduction", "window")})
)


def recode_window(table: Spellings, ops: str) -> None:
    """Adds the rows for the static offsets, sizes and strides of slicing ops."""
    table.recode(ops, "static_offsets", 15, codec=IntegerList())
    table.recode(ops, "static_sizes", 15, codec=IntegerList(-1))
    table.recode(ops, "static_strides", 15, codec=IntegerList())


def apply_later_rules(op: Op, editor: Editor) -> None:
    """Refuses an op of older text that breaks a rule of the release that it is written for."""
    if editor.file.spelled_until < editor.release:
        try:
            op.verify_signature()
        except VerifyError as error:
            broken = error.diagnostic.message.removeprefix(f"'{op.name}' op ")
            raise editor.cannot(op, f"it {broken}") from None


def sorting_order(keys: Sequence[int]) -> list[int]:
    """The positions of the keys, smallest first. Of a permutation, that is its inverse."""
    return sorted(range(len(keys)), key=keys.__getitem__)


_Op = TypeVar("_Op", bound=Op)


def read_as_older(table: Spellings, kind: type[_Op], rule: LaterRule[_Op]) -> None:
    """Takes a text in which such an op breaks the rule for one from before that rule."""

    @table.reading(kind)
    def note_breach(op: _Op, editor: Editor) -> None:
        if misfit(op, type(op)) is None and rule.is_broken(op):
            editor.file.spelled_in(OLDEST_RELEASE, rule.since - 1)

    table.writing(kind, since=rule.since)(apply_later_rules)
