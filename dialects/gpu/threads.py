"""The ops with which a thread finds its place in a launch, and its shared memory."""

from conversion import (
    I8,
    INDEX,
    Attr,
    BufferSource,
    Constraint,
    Effect,
    FloatType,
    IndexType,
    IntegerCodec,
    IntegerType,
    MemoryResource,
    MemRefType,
    Op,
    Operands,
    Result,
    Type,
    always,
    attr,
    operand,
)
from dialects.gpu.attributes import AddressSpaceAttr, keywords

_BOUND = "(`upper_bound` $upper_bound^)? attr-dict"


class IndexOp(Op, effects=Effect.NONE):
    """An id, which is less than `upper_bound`, or a count, which is at most that."""

    upper_bound: Attr[int | None] = attr(default=None, codec=IntegerCodec(INDEX), kw_only=True)
    result: Result[IndexType] = always(INDEX)


class DimensionOp(IndexOp, format=f"$dimension {_BOUND}"):
    """An id or a count along "x", "y" or "z"."""

    dimension: Attr[str] = attr(codec=keywords("dim", "x y z"))

    @property
    def name_hint(self) -> str:
        return f"{self.name.removeprefix('gpu.')}_{self.dimension}"


class SubgroupIndexOp(IndexOp, format=f"{_BOUND} `:` type($result)"):
    """An id or a count of subgroups, which are also called warps."""


# fmt: off
class ThreadIdOp(DimensionOp, name="gpu.thread_id"): "The thread's index in its block."
class BlockDimOp(DimensionOp, name="gpu.block_dim"): "The number of threads in a block."
class BlockIdOp(DimensionOp, name="gpu.block_id"): "The block's index in the grid."
class GridDimOp(DimensionOp, name="gpu.grid_dim"): "The number of blocks in the grid."
class GlobalIdOp(DimensionOp, name="gpu.global_id"): "The thread's index in the grid."
class ClusterIdOp(DimensionOp, name="gpu.cluster_id"): "The cluster's index in the grid."
class ClusterDimOp(DimensionOp, name="gpu.cluster_dim"): "The number of clusters in the grid."
class ClusterBlockIdOp(DimensionOp, name="gpu.cluster_block_id"): "The block's, in its cluster."
class ClusterDimBlocksOp(DimensionOp, name="gpu.cluster_dim_blocks"): "The blocks in a cluster."

class LaneIdOp(IndexOp, name="gpu.lane_id", format=_BOUND): "The thread's index in its subgroup."
class SubgroupIdOp(SubgroupIndexOp, name="gpu.subgroup_id"): "The subgroup's index in its block."
class NumSubgroupsOp(SubgroupIndexOp, name="gpu.num_subgroups"): "The subgroups in a block."
class SubgroupSizeOp(SubgroupIndexOp, name="gpu.subgroup_size"): "The threads in a subgroup."
# fmt: on


class DynamicSharedMemoryOp(
    BufferSource,
    name="gpu.dynamic_shared_memory",
    effects=Effect.NONE,
    format="attr-dict `:` type($result)",
):
    """The bytes of workgroup memory that the launch asked for."""

    resource = MemoryResource.GLOBAL

    result: Result[MemRefType]

    def verify_signature(self) -> None:
        wanted = MemRefType((None,), I8, None, AddressSpaceAttr("workgroup"))
        self.require(self.result.type.with_layout(None) is wanted, f"must give a {wanted}")


_NUMBER = Constraint(
    "an integer, an index or a float", lambda t: isinstance(t, IntegerType | IndexType | FloatType)
)


class PrintfOp(
    Op,
    name="gpu.printf",
    effects=Effect.WRITE,
    format="$text attr-dict (`,` $arguments^ `:` type($arguments))?",
):
    """Prints numbers as C's `printf` does."""

    text: Attr[str] = attr(key="format")
    arguments: Operands[Type] = operand(where=_NUMBER, default=())
