"""Which values may stand for the dimensions and symbols of an affine map."""

from collections.abc import Sequence

from conversion.ir.affine import AffineMap, IntegerSet
from conversion.ir.core import Op, Value

Application = tuple[AffineMap | IntegerSet, Sequence[Value]]
"""A map or a set, and the values of its dimensions and symbols."""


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
