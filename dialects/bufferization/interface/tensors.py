"""Small questions about tensors that the analysis and the patterns both ask."""

from conversion import (
    REGISTRY,
    AnyTensor,
    CallLike,
    FunctionLike,
    FunctionType,
    IRError,
    Op,
    OpaqueAttr,
    ReturnLike,
    TensorLike,
    TensorType,
    Type,
    Value,
    is_memref_element,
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
    """Whether the tensor is the result of an op outside the built-in dialects."""
    return isinstance(tensor.owner, Op) and not REGISTRY.is_built_in(tensor.owner.dialect)


def crosses_functions(op: Op) -> bool:
    """Whether converting `op` changes what functions pass each other."""
    if isinstance(op, ReturnLike):
        return isinstance(op.parent_op, FunctionLike)
    is_function_value = not op.operands and any(
        isinstance(r.type, FunctionType) for r in op.results
    )
    return is_function_value or isinstance(op, FunctionLike | CallLike)


def reject_sparse(op: Op, type_: Type) -> None:
    """A memref of the same shape would not hold what a sparse tensor does."""
    encoding = type_.encoding if isinstance(type_, TensorType) else None
    if isinstance(encoding, OpaqueAttr) and encoding.text.startswith("sparse_tensor."):
        raise IRError(
            f"'{op.name}' has a sparse tensor, which cannot be bufferized as a dense one",
            op.origin,
            help="lower it first, with mlir-opt --sparsification-and-bufferization",
        )


def reject_unbufferizable(op: Op, type_: Type) -> None:
    """Raises if no memref can hold what a tensor of this type does."""
    reject_sparse(op, type_)
    if isinstance(type_, AnyTensor) and not is_memref_element(type_.element):
        raise IRError(
            f"'{op.name}' has a tensor of {type_.element}, which no memref can hold",
            op.origin,
            help="convert the elements first, as quantized ones to their storage type",
        )
