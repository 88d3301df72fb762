"""Which values may stand for the dimensions and symbols of an affine map."""

from collections.abc import Sequence

from conversion import AffineMap, Block, Effect, IntegerSet, IsolatedFromAbove, Op, Value

Application = tuple[AffineMap | IntegerSet, Sequence[Value]]
"""A map or a set, and the values of its dimensions and symbols."""

_LOOPS = ("affine.for", "affine.parallel")
_INDEX_ARITHMETIC = ("affine.apply", "affine.linearize_index", "affine.delinearize_index")
_MEASURES = ("memref.dim", "tensor.dim")
_MOST_FOLLOWED = 64
"""A value that depends on more values is taken to be valid, which keeps the check linear."""


class AppliesMaps(Op):
    """An op that applies affine maps or sets to some of its operands."""

    def applications(self) -> Sequence[Application]:
        """Each map or set, with its operands."""
        raise NotImplementedError

    def verify_signature(self) -> None:
        super().verify_signature()
        for function, values in self.applications():
            fits = len(values) == function.dims + function.symbols
            self.require(fits, "needs one operand for each dimension and symbol")


def check_scopes(op: AppliesMaps, are_all_dimensions: bool = False) -> None:
    """Checks that symbols are the same in a whole function, and dimensions affine in its loops."""
    for function, values in op.applications():
        for position, value in enumerate(values):
            is_dimension = are_all_dimensions or position < function.dims
            if not _is_valid(value, is_dimension):
                role = "dimension" if is_dimension else "symbol"
                index = op.operands.index(value)
                raise op.error(f"cannot use operand #{index} as an affine {role}")


def _is_valid(start: Value, is_dimension: bool) -> bool:
    pending = [(start, is_dimension)]
    for _ in range(_MOST_FOLLOWED):
        if not pending:
            break
        value, is_dimension = pending.pop()
        owner, holder = value.owner, value.block.parent_op
        if holder is None or isinstance(holder, IsolatedFromAbove):
            continue
        if isinstance(owner, Block):
            if not (is_dimension and holder.name in _LOOPS):
                return False
        elif owner.name not in _MEASURES:
            if owner.effects is not Effect.NONE or owner.declaration.declares_effects:
                return False
            is_dimension &= owner.name in _INDEX_ARITHMETIC
            pending += [(operand, is_dimension) for operand in owner.operands]
    return True
