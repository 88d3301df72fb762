"""The flags and keywords of the dialect's ops, stored as MLIR 22 stores them."""

from enum import Flag

from conversion import (
    Attribute,
    AttributeParser,
    AttributePrinter,
    BitEnumCodec,
    Codec,
    DialectFlagsCodec,
    IntegerAttr,
    KeywordCodec,
    OpaqueAttr,
    numbered_keywords,
)


class Overflow(Flag):
    """The promises that an integer op does not wrap around."""

    NONE = 0
    NSW = 1
    NUW = 2


class NoWrap(Flag):
    """The promises of a `getelementptr`."""

    NONE = 0
    INBOUNDS_FLAG = 1
    NUSW = 2
    NUW = 4
    INBOUNDS = 3


def _bare_keywords(mnemonic: str, words: str) -> KeywordCodec[str]:
    """Words stored as `#mnemonic<word>`, and written without brackets."""
    return KeywordCodec({word: (word, OpaqueAttr(f"{mnemonic}<{word}>")) for word in words.split()})


class _Convention(Codec[str]):
    """Any of the dozens of words for a calling convention, stored as `#llvm.cconv<word>`."""

    description = "a calling convention"
    _PREFIX = "llvm.cconv<"

    def encode(self, value: str) -> Attribute:
        return OpaqueAttr(f"{self._PREFIX}{value}>")

    def decode(self, attribute: OpaqueAttr) -> str:
        return attribute.text[len(self._PREFIX) : -1]

    def accepts(self, attribute: Attribute) -> bool:
        return isinstance(attribute, OpaqueAttr) and attribute.text.startswith(self._PREFIX)

    def parse(self, parser: AttributeParser) -> Attribute:
        return self.encode(parser.word())

    def is_next(self, parser: AttributeParser) -> bool:
        return parser.next_word() not in ("", *TAIL_CALL.by_word)

    def spell(self, printer: AttributePrinter, attribute: Attribute) -> str:
        assert isinstance(attribute, OpaqueAttr)
        return self.decode(attribute)


FASTMATH = DialectFlagsCodec("llvm.fastmath", "none nnan ninf nsz arcp contract afn reassoc fast")
OVERFLOW = BitEnumCodec(Overflow, separator=", ").in_parameter()
NO_WRAP = BitEnumCodec(NoWrap).in_parameter()
LINKAGE = _bare_keywords(
    "llvm.linkage",
    "external available_externally linkonce linkonce_odr weak weak_odr appending internal private"
    " extern_weak common",
)
TAIL_CALL = _bare_keywords("llvm.tailcallkind", "none tail musttail notail")
CONVENTION = _Convention()
VISIBILITY = numbered_keywords("default hidden protected")
UNNAMED_ADDRESS = numbered_keywords("none local_unnamed_addr unnamed_addr")
ATOMIC_OPERATION = numbered_keywords(
    "xchg add sub _and nand _or _xor max min umax umin fadd fsub fmax fmin uinc_wrap udec_wrap"
    " usub_cond usub_sat fmaximum fminimum"
)
_ORDERINGS = {
    "not_atomic": 0,
    "unordered": 1,
    "monotonic": 2,
    "acquire": 4,
    "release": 5,
    "acq_rel": 6,
    "seq_cst": 7,
}
ORDERING = KeywordCodec({word: (word, IntegerAttr(n)) for word, n in _ORDERINGS.items()})

EMIT_C_INTERFACE = "llvm.emit_c_interface"
"""Marks a function that gets a wrapper which takes pointers to memref descriptors."""
