"""Small questions about tensors that the analysis and the patterns both ask."""

from collections.abc import Iterable

from conversion import (
    REGISTRY,
    FunctionType,
    IRError,
    Op,
    OpaqueAttr,
    TensorLike,
    TensorType,
    Type,
    Value,
)


def holds_tensors(type_: Type) -> bool:
    """Whether the type is a tensor, or that of a function of tensors."""
    if not isinstance(type_, FunctionType):
        return isinstance(type_, TensorLike)
    pending, seen = [type_], {type_}
    while pending:
        function = pending.pop()
        for inner in (*function.inputs, *function.results):
            if isinstance(inner, TensorLike):
                return True
            if isinstance(inner, FunctionType) and inner not in seen:
                seen.add(inner)
                pending.append(inner)
    return False


def is_opaque(tensor: Value) -> bool:
    """Whether the tensor comes from an op that no built-in pass converts."""
    return isinstance(tensor.owner, Op) and not REGISTRY.is_built_in(tensor.owner.dialect)


def reject_sparse(op: Op, values: Iterable[Value]) -> None:
    """A memref of the same shape would not hold what a sparse tensor does."""
    for value in values:
        encoding = value.type.encoding if isinstance(value.type, TensorType) else None
        if isinstance(encoding, OpaqueAttr) and encoding.text.startswith("sparse_tensor."):
            raise IRError(
                f"'{op.name}' has a sparse tensor, which cannot be bufferized as a dense one",
                op.origin,
                help="lower it first, with mlir-opt --sparsification-and-bufferization",
            )
