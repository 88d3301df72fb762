"""The token type, memory spaces, and the attributes that map loops to hardware."""

from conversion import (
    Attribute,
    DeviceMask,
    IntegerCodec,
    IntegerType,
    KeywordCodec,
    MemorySpaceLike,
    OpaqueAttr,
    Type,
    numbered_keywords,
    parameter,
)


class TokenType(Type, name="gpu.async.token"):
    """Stands for the end of an asynchronous op."""


TOKEN = TokenType()

_SPACES = numbered_keywords("global workgroup private")
_LINEAR = " ".join(f"linear_dim_{n}" for n in range(10))


class AddressSpaceAttr(MemorySpaceLike, name="gpu.address_space"):
    """The memory space of a buffer: "global", "workgroup" or "private"."""

    space: str = parameter(codec=_SPACES)

    @property
    def is_thread_private(self) -> bool:
        return self.space == "private"

    @property
    def is_workgroup_shared(self) -> bool:
        return self.space == "workgroup"


class MappingMaskAttr(DeviceMask, name="gpu.mask"):
    """A bit for each processor that takes part in a mapped loop."""

    mask: int = parameter(codec=IntegerCodec(IntegerType(64, "u")))


class MemorySpaceMappingAttr(Attribute, name="gpu.memory_space"):
    """Says to which memory space a transformation is to promote a buffer."""

    space: str = parameter(codec=_SPACES)


class MappingAttr(Attribute):
    """Maps a loop to a dimension of some processors: "x", "y", "z" or "linear_dim_N"."""

    dimension: str = parameter(codec=numbered_keywords(f"x y z {_LINEAR}"))


# fmt: off
class BlockMappingAttr(MappingAttr, name="gpu.block"): "To blocks."
class WarpgroupMappingAttr(MappingAttr, name="gpu.warpgroup"): "To groups of warps."
class WarpMappingAttr(MappingAttr, name="gpu.warp"): "To warps."
class ThreadMappingAttr(MappingAttr, name="gpu.thread"): "To threads."
class LaneMappingAttr(MappingAttr, name="gpu.lane"): "To the lanes of a warp."
# fmt: on


ATTRIBUTES: tuple[type[Attribute], ...] = (
    AddressSpaceAttr,
    MappingMaskAttr,
    MemorySpaceMappingAttr,
    *MappingAttr.__subclasses__(),
)


def keywords(mnemonic: str, words: str) -> KeywordCodec[str]:
    """An enum that is written as a bare word, and stored as `#gpu<mnemonic word>`."""
    return KeywordCodec({w: (w, OpaqueAttr(f"gpu<{mnemonic} {w}>", None)) for w in words.split()})
