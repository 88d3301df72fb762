"""Building the sizes of tensors, and empty ones."""

from collections.abc import Callable

from conversion import IndexType, TensorType, Value
from dialects.common.windows import Index
from dialects.memref.indices import IndexBuilder
from dialects.tensor.ops import DimOp, EmptyOp


class TensorBuilder(IndexBuilder):
    """Builds the tensor ops that patterns have in common."""

    def tensor_size(self, tensor: Value[TensorType], dimension: int) -> Index:
        """One size of a tensor."""
        if (size := tensor.type.shape[dimension]) is not None:
            return size
        return self.builder.insert(DimOp(tensor, self.value(dimension))).result

    def dynamic_sizes(
        self, type_: TensorType, size: Callable[[int], Index]
    ) -> list[Value[IndexType]]:
        """The sizes that `type_` leaves open, given a function that builds any of them."""
        return [self.value(size(d)) for d, known in enumerate(type_.shape) if known is None]

    def empty(self, type_: TensorType, size: Callable[[int], Index]) -> Value[TensorType]:
        """A `tensor.empty`."""
        return self.builder.insert(EmptyOp(type_, self.dynamic_sizes(type_, size))).result
