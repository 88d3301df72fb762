"""Which values may stand for the dimensions and symbols of an affine map, by MLIR 22's rules.

A symbol is an `index` that is
- defined at the top level of an affine scope, such as a function;
- a constant, or the result of a pure op on symbols; or
- a `dim` of a top-level value, or a constant `dim` of an `alloc`, `view` or `subview` whose size
  there is static or a symbol.

A dimension is a symbol, the induction variable of an affine loop, or an `apply`, `linearize_index`
or `delinearize_index` of dimensions.
"""

from collections.abc import Iterable, Iterator, Sequence

from conversion import (
    INDEX,
    AffineMap,
    AffineScope,
    Block,
    ConstantLike,
    Effect,
    IntegerSet,
    IsolatedFromAbove,
    LoopLike,
    MemRefType,
    Op,
    ScopeCache,
    ScopedOperands,
    UnregisteredOp,
    Value,
    constant_int,
    effects_of,
    predates,
)
from conversion.support import post_order
from dialects.arith import ops as arith
from dialects.memref import ops as memref
from dialects.tensor import ops as tensor

Application = tuple[AffineMap | IntegerSet, Sequence[Value]]
"""A map or a set, and the values of its dimensions and symbols."""

SYMBOL, DIMENSION = "symbol", "dimension"

_Claim = tuple[Value, str]
"""That a value is valid in a role."""

_FIRST_RELEASE_WITH_THESE_RULES = 21
_PURE_IN_MLIR = (arith.RemSIOp, arith.RemUIOp, arith.FloorDivSIOp)
"""These trap on zero, but MLIR lets them make symbols."""


class AffineLoop(Op):
    """Its induction variables are valid dimensions."""


class AffineIndexing(Op):
    """Its results are valid dimensions, or symbols, if all its operands are."""


class AppliesMaps(ScopedOperands):
    """An op that applies affine maps or sets to some of its operands."""

    def applications(self) -> Sequence[Application]:
        """Each map or set, with its operands."""
        raise NotImplementedError

    def verify_signature(self) -> None:
        super().verify_signature()
        for function, values in self.applications():
            fits = len(values) == function.dims + function.symbols
            self.require(fits, "needs one operand for each dimension and symbol")

    def roles(self) -> Iterator[_Claim]:
        """Each operand that must be a symbol or a dimension, and which."""
        for function, values in self.applications():
            for position, value in enumerate(values):
                yield value, DIMENSION if position < function.dims else SYMBOL

    def invalid_operands(self, cache: ScopeCache) -> Iterable[Value]:
        return [claim[0] for claim in self.roles() if not _holds(claim, cache)]

    def violations(self, cache: ScopeCache) -> Iterator[_Claim]:
        """The operands that are certain not to fit their role."""
        return (claim for claim in self.roles() if not _holds(claim, cache, is_lenient=True))

    def verify_scopes(self, cache: ScopeCache) -> None:
        for value, role in self.violations(cache):
            if not predates(self, _FIRST_RELEASE_WITH_THESE_RULES):
                index = self.operands.index(value)
                raise self.error(f"cannot use operand #{index} as an affine {role}")


def varies_with_a_loop(value: Value, cache: ScopeCache) -> bool:
    """Whether `value` is a dimension and certainly no symbol."""
    is_dimension = _holds((value, DIMENSION), cache, is_lenient=True)
    return is_dimension and not _holds((value, SYMBOL), cache, is_lenient=True)


def is_valid_symbol(value: Value, cache: ScopeCache | None = None) -> bool:
    """Whether `value` is certain to be an affine symbol. Share a `cache` among many questions."""
    return _holds((value, SYMBOL), {} if cache is None else cache)


def is_valid_dimension(value: Value, cache: ScopeCache | None = None) -> bool:
    """Whether `value` is certain to be an affine dimension."""
    return _holds((value, DIMENSION), {} if cache is None else cache)


def _holds(claim: _Claim, cache: ScopeCache, is_lenient: bool = False) -> bool:
    """Settles the premises first. If `is_lenient`, an unregistered op may be anything."""
    if claim not in cache:
        premises: dict[_Claim, Sequence[_Claim] | None] = {}

        def unsettled(current: _Claim) -> list[_Claim]:
            needed = premises[current] = _premises(*current, is_lenient)
            return [premise for premise in needed or () if premise not in cache]

        for current in post_order([claim], unsettled):
            needed = premises[current]
            cache[current] = needed is not None and all(map(cache.get, needed))
    return cache[claim]


def _premises(value: Value, role: str, is_lenient: bool) -> Sequence[_Claim] | None:
    """What must hold for `value` to be valid in the role; None if nothing makes it so."""
    owner = value.owner
    if value.type is not INDEX:
        return None
    if _is_top_level(value, is_lenient) or isinstance(owner, ConstantLike):
        return ()
    if isinstance(owner, Block):
        loop = owner.parent_op
        if role == SYMBOL or not isinstance(loop, AffineLoop):
            return None
        is_carried = isinstance(loop, LoopLike) and value.index >= loop.induction_variables
        return None if is_carried else ()
    if isinstance(owner, memref.DimOp | tensor.DimOp):
        return () if _is_top_level(owner.source, is_lenient) else _premises_of_size(owner)
    if isinstance(owner, AffineIndexing):
        return [(operand, role) for operand in owner.operands]
    if is_lenient and isinstance(owner, UnregisteredOp):
        return ()  # it may be a constant or a `dim`
    return [(operand, SYMBOL) for operand in owner.operands] if _is_pure(owner) else None


def _premises_of_size(dim: memref.DimOp | tensor.DimOp) -> Sequence[_Claim] | None:
    source, index = dim.source.owner, constant_int(dim.index)
    while isinstance(source, memref.CastOp) and isinstance(source.source.type, MemRefType):
        source = source.source.owner
    if index is None or not isinstance(source, memref.AllocOp | memref.ViewOp | memref.SubViewOp):
        return None
    shape = source.result.type.shape
    if not 0 <= index < len(shape):
        return None
    sizes = source.dynamic_sizes if isinstance(source, memref.AllocOp) else source.sizes
    return [(sizes[shape[:index].count(None)], SYMBOL)] if shape[index] is None else ()


def _is_top_level(value: Value, is_lenient: bool) -> bool:
    """An unregistered op may be a scope, as `gpu.launch` is."""
    block = value.owner if isinstance(value.owner, Block) else value.owner.parent
    holder = None if block is None else block.parent_op
    if holder is None or isinstance(holder, IsolatedFromAbove | AffineScope):
        return True
    return is_lenient and isinstance(holder, UnregisteredOp)


def _is_pure(op: Op) -> bool:
    return effects_of(op) is Effect.NONE and all(map(_always_returns, op.walk()))


def _always_returns(op: Op) -> bool:
    if isinstance(op, memref.DimOp | tensor.DimOp):
        return constant_int(op.index) is not None
    return op.is_speculatable or isinstance(op, _PURE_IN_MLIR)
