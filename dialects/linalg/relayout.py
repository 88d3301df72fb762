"""Cutting a tensor's dimensions into tiles, and joining them again."""

from conversion import (
    Attr,
    Effect,
    IndexType,
    Op,
    Operand,
    Operands,
    OptionalOperand,
    Result,
    Shape,
    TensorType,
    Type,
    attr,
    compatible_shapes,
    predates,
    same_type_as,
)
from dialects.common.checks import (
    check_dimensions,
    check_dynamic,
    check_permutation,
    check_same_element,
    check_type,
)

_FIRST_RELEASE_WITH_EXACT_TILES = 20
_TILING = (
    "(`outer_dims_perm` `=` $outer_dims_perm^)? `inner_dims_pos` `=` $inner_dims_pos"
    " `inner_tiles` `=` mixed($inner_tiles, $static_inner_tiles) `into` $dest attr-dict"
    " `:` type($source) `->` type($dest)"
)


def _check_tiling(op: "PackOp | UnPackOp", plain: TensorType, tiled: TensorType) -> None:
    tiles, cut = op.static_inner_tiles, op.inner_dims_pos
    order = op.outer_dims_perm or range(plain.rank)
    check_same_element(op, plain, tiled)
    check_dynamic(op, "tiles", tiles, op.inner_tiles)
    check_dimensions(op, "inner_dims_pos", cut, plain.rank)
    check_permutation(op, "outer_dims_perm", order, plain.rank)
    op.require(len(tiles) == len(cut), "needs a tile size for each dimension that it cuts")
    op.require(all(tile is None or tile > 0 for tile in tiles), "needs positive tile sizes")
    outer = list(plain.shape)
    for dimension, tile in zip(cut, tiles, strict=True):
        size = outer[dimension]
        outer[dimension] = None if size is None or tile is None else -(-size // tile)
    wanted = tiled.replace(shape=(*(outer[d] for d in order), *tiles))
    is_exact = tiled.shape[plain.rank :] == tiles or predates(op, _FIRST_RELEASE_WITH_EXACT_TILES)
    if not is_exact or not compatible_shapes(tiled, wanted):
        raise op.error(f"expects the tiles to be {wanted}, but they are {tiled}")


class PackOp(
    Op,
    name="linalg.pack",
    effects=Effect.NONE,
    format=f"$source (`padding_value` `(` $padding_value^ `:` type($padding_value) `)`)? {_TILING}",
):
    """Cuts dimensions into tiles, which become the innermost dimensions."""

    result_name = "pack"

    source: Operand[TensorType]
    dest: Operand[TensorType]
    padding_value: OptionalOperand[Type]
    inner_dims_pos: Attr[tuple[int, ...]]
    inner_tiles: Operands[IndexType]
    static_inner_tiles: Attr[Shape]
    result: Result[TensorType] = same_type_as("dest")
    outer_dims_perm: Attr[tuple[int, ...] | None] = attr(default=None)

    def verify_signature(self) -> None:
        source = self.source.type
        _check_tiling(self, source, self.dest.type)
        if self.padding_value is not None:
            check_type(self, "the padding", self.padding_value.type, source.element)
            return
        order = self.outer_dims_perm or range(source.rank)
        counts = dict(zip(order, self.dest.type.shape, strict=False))
        for dimension, tile in zip(self.inner_dims_pos, self.static_inner_tiles, strict=True):
            is_whole = (source.shape[dimension] or 0) % (tile or counts[dimension] or 1) == 0
            self.require(
                is_whole, "needs a padding_value where a tile does not divide its dimension"
            )


class UnPackOp(Op, name="linalg.unpack", effects=Effect.NONE, format=f"$source {_TILING}"):
    """Undoes a `pack`."""

    result_name = "unpack"

    source: Operand[TensorType]
    dest: Operand[TensorType]
    inner_dims_pos: Attr[tuple[int, ...]]
    inner_tiles: Operands[IndexType]
    static_inner_tiles: Attr[Shape]
    result: Result[TensorType] = same_type_as("dest")
    outer_dims_perm: Attr[tuple[int, ...] | None] = attr(default=None)

    def verify_signature(self) -> None:
        _check_tiling(self, self.dest.type, self.source.type)
