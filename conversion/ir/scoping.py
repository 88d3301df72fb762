"""Ops that restrict where their operands are defined, as affine ops do for their symbols."""

from collections.abc import Iterable

from conversion.ir.core import Op, Value

ScopeCache = dict[tuple[Value, str], bool]
"""What a dialect has found out about values. Ops share it for as long as the IR does not change."""


class AffineScope(Op):
    """Each value defined directly in its regions is an affine symbol.

    An op that is `IsolatedFromAbove` counts as one without saying so.
    """


class ScopedOperands(Op):
    """Some operands must be invariant in the regions between the op and its `AffineScope`.

    The conversion driver and the inliner hoist what they make to keep such operands valid.
    """

    def invalid_operands(self, cache: ScopeCache) -> Iterable[Value]:
        """The operands that are not known to be valid."""
        raise NotImplementedError

    def verify_scopes(self, cache: ScopeCache) -> None:
        """Raises `self.error` for an operand that is known to be invalid."""
        raise NotImplementedError
