"""The passes that `--emit-llvm` and `--jit` run first, on a program that needs them."""

from conversion import FunctionLike, Op, TensorLike, Type, run_passes, types_of


def _types_of(op: Op) -> tuple[Type, ...]:
    """The types of an op's operands and results, or those of a function's signature."""
    if isinstance(op, FunctionLike):
        return op.signature_type.inputs + op.signature_type.results
    return types_of(op.operands + op.results)


def is_on_tensors(op: Op) -> bool:
    """Whether the op has to be bufferized before it can be lowered."""
    return any(isinstance(type_, TensorLike) for type_ in _types_of(op))


def bufferize_if_needed(module: Op) -> None:
    """Runs `--bufferize` on a program with tensors or state. Any other keeps its frees."""
    if any(is_on_tensors(op) or op.dialect == "ml_program" for op in module.walk()):
        run_passes(module, "bufferize")
