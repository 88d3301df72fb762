"""Going between an index and its digits in a mixed basis."""

from conversion import (
    FALSE,
    INDEX,
    TRUE,
    UNIT,
    Attr,
    Effect,
    IndexType,
    Operand,
    Operands,
    Result,
    Results,
    Shape,
    always,
    flag,
)
from dialects.affine.scopes import AffineIndexing
from dialects.common.checks import check_dynamic

_BASIS = "mixed-paren($dynamic_basis, $static_basis)"


def _check_basis(op: "LinearizeIndexOp | DelinearizeIndexOp") -> None:
    check_dynamic(op, "basis", op.static_basis, op.dynamic_basis)
    fits = len(op.multi_index) - len(op.static_basis) in (0, 1)
    op.require(fits, "needs a basis for each index, but perhaps the first")


class DelinearizeIndexOp(
    AffineIndexing,
    name="affine.delinearize_index",
    effects=Effect.NONE,
    format=f"$linear_index `into` {_BASIS} attr-dict `:` type($multi_index)",
):
    """The digits of an index, most significant first."""

    linear_index: Operand[IndexType]
    dynamic_basis: Operands[IndexType]
    static_basis: Attr[Shape]
    multi_index: Results[IndexType]

    def verify_signature(self) -> None:
        _check_basis(self)
        self.require(self.results, "needs at least one result")
        self.require(all(n is None or n > 0 for n in self.static_basis), "needs a positive basis")


class LinearizeIndexOp(
    AffineIndexing,
    name="affine.linearize_index",
    effects=Effect.NONE,
    format=f"(`disjoint` $disjoint^)? ` ` `[` $multi_index `]` `by` {_BASIS} attr-dict"
    " `:` type($result)",
):
    """The index with these digits. `disjoint` promises that each is less than its basis."""

    multi_index: Operands[IndexType]
    dynamic_basis: Operands[IndexType]
    static_basis: Attr[Shape]
    result: Result[IndexType] = always(INDEX)
    disjoint: Attr[bool] = flag(default=False)

    def verify_signature(self) -> None:
        _check_basis(self)

    def from_generic(self) -> None:
        """Unlike other flags, this one may be written as a boolean."""
        if (given := self.attributes.get("disjoint")) in (TRUE, FALSE):
            self.attributes = self.attributes.updated({"disjoint": UNIT if given is TRUE else None})
