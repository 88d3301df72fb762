"""The passes that `--emit-llvm` and `--jit` run first, on a program that needs them."""

from conversion import FunctionLike, Op, TensorLike, Type, run_passes, types_of


def types_used_by(op: Op) -> tuple[Type, ...]:
    """The types of an op's operands and results, or those of a function's signature."""
    if isinstance(op, FunctionLike):
        return op.signature_type.inputs + op.signature_type.results
    return types_of(op.operands + op.results)


def is_on_tensors(op: Op) -> bool:
    """Whether the op has to be bufferized before it can be lowered."""
    is_state = op.dialect == "ml_program"
    return is_state or any(isinstance(type_, TensorLike) for type_ in types_used_by(op))


def bufferize_if_needed(module: Op) -> None:
    """Runs `--bufferize` on a program with tensors. Any other keeps its frees as they are."""
    if any(map(is_on_tensors, module.walk())):
        run_passes(module, "bufferize")
