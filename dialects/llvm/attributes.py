"""The flags and keywords of the dialect's ops, stored as MLIR 22 stores them."""

from enum import Flag

from conversion import (
    BitEnumCodec,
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


FASTMATH = DialectFlagsCodec("llvm.fastmath", "none nnan ninf nsz arcp contract afn reassoc fast")
OVERFLOW = BitEnumCodec(Overflow, separator=", ").in_parameter()
NO_WRAP = BitEnumCodec(NoWrap).in_parameter()
LINKAGE = _bare_keywords(
    "llvm.linkage",
    "external available_externally linkonce linkonce_odr weak weak_odr appending internal private"
    " extern_weak common",
)
TAIL_CALL = _bare_keywords("llvm.tailcallkind", "none tail musttail notail")
C_CONVENTION = OpaqueAttr("llvm.cconv<ccc>")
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
