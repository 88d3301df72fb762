"""Taking slices out of tensors, and putting them in."""

from collections.abc import Sequence

from conversion import (
    Attr,
    Effect,
    IndexType,
    Op,
    Operand,
    Operands,
    Result,
    Shape,
    TensorType,
    flag,
    is_integral,
    same_type_as,
)
from dialects.common.checks import check_dimensions, check_parent, check_same_element
from dialects.common.directives import FUNCTIONAL_TYPES, SOURCE_TO_RESULT
from dialects.common.windowed import WINDOW_FORMAT, ParallelInsertion, Windowed


class ExtractSliceOp(
    Windowed,
    name="tensor.extract_slice",
    effects=Effect.NONE,
    format=f"$source `` {WINDOW_FORMAT} {SOURCE_TO_RESULT}",
):
    """A window of a tensor. Dimensions of size 1 may be left out."""

    result_name = "extracted_slice"

    source: Operand[TensorType]
    offsets: Operands[IndexType]
    sizes: Operands[IndexType]
    strides: Operands[IndexType]
    static_offsets: Attr[Shape]
    static_sizes: Attr[Shape]
    static_strides: Attr[Shape]
    result: Result[TensorType]

    def verify_signature(self) -> None:
        self.check_window(self.source.type, self.result.type)


class SliceInsertion(
    Windowed,
    format=f"$source `into` $dest `` {WINDOW_FORMAT}"
    " attr-dict `:` type($source) `into` type($dest)",
):
    """Puts a tensor in a window of another."""

    source: Operand[TensorType]
    dest: Operand[TensorType]
    offsets: Operands[IndexType]
    sizes: Operands[IndexType]
    strides: Operands[IndexType]
    static_offsets: Attr[Shape]
    static_sizes: Attr[Shape]
    static_strides: Attr[Shape]

    def verify_signature(self) -> None:
        self.check_window(self.dest.type, self.source.type)


class InsertSliceOp(SliceInsertion, name="tensor.insert_slice", effects=Effect.NONE):
    """The destination with a window replaced."""

    result_name = "inserted_slice"

    result: Result[TensorType] = same_type_as("dest")


class ParallelInsertSliceOp(
    SliceInsertion, ParallelInsertion, name="tensor.parallel_insert_slice", effects=Effect.NONE
):
    """One thread's part of a result of `scf.forall`."""

    def verify(self) -> None:
        check_parent(self, "scf.forall.in_parallel")


def _check_slices(
    op: Op, whole: TensorType, indices: TensorType, dimensions: Sequence[int], slices: TensorType
) -> None:
    """Checks the slices of `whole` that a gather or a scatter has coordinates for."""
    check_dimensions(op, "its list", dimensions, whole.rank)
    op.require(dimensions and sorted(dimensions) == list(dimensions), "needs dimensions in order")
    fits = is_integral(indices.element) and indices.shape[-1:] == (len(dimensions),)
    op.require(fits, "needs integer coordinates, one for each dimension that it lists")
    check_same_element(op, whole, slices)
    with_ones = [1 if d in dimensions else size for d, size in enumerate(whole.shape)]
    without = [size for d, size in enumerate(whole.shape) if d not in dimensions]
    wanted = [(*indices.shape[:-1], *sizes) for sizes in (with_ones, without)]
    if slices.shape not in wanted or slices.encoding is not whole.encoding:
        raise op.error(f"expects the slices to be {whole.replace(shape=wanted[0])}")


class GatherOp(
    Op,
    name="tensor.gather",
    effects=Effect.NONE,
    format="$source `[` $indices `]` `gather_dims` `(` $gather_dims `)`"
    f" (`unique` $unique^)? {FUNCTIONAL_TYPES}",
):
    """The slices of the source at the given coordinates."""

    result_name = "gather"

    source: Operand[TensorType]
    indices: Operand[TensorType]
    gather_dims: Attr[tuple[int, ...]]
    result: Result[TensorType]
    unique: Attr[bool] = flag(default=False)

    def verify_signature(self) -> None:
        whole, slices = self.source.type, self.result.type
        _check_slices(self, whole, self.indices.type, self.gather_dims, slices)


class ScatterOp(
    Op,
    name="tensor.scatter",
    effects=Effect.NONE,
    format="$source `into` $dest `[` $indices `]` `scatter_dims` `(` $scatter_dims `)`"
    f" (`unique` $unique^)? {FUNCTIONAL_TYPES}",
):
    """The destination with the slices at the given coordinates replaced."""

    result_name = "scatter"

    source: Operand[TensorType]
    dest: Operand[TensorType]
    indices: Operand[TensorType]
    scatter_dims: Attr[tuple[int, ...]]
    result: Result[TensorType] = same_type_as("dest")
    unique: Attr[bool] = flag(default=False)

    def verify_signature(self) -> None:
        whole, slices = self.dest.type, self.source.type
        _check_slices(self, whole, self.indices.type, self.scatter_dims, slices)
        self.require(self.unique, "must promise `unique` coordinates")
