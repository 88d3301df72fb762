"""What a call tells the inliner. Any other op has a say through `Op.can_be_inlined`."""

from collections.abc import Sequence

from conversion.ir.base import Type
from conversion.ir.core import Block, Op, Value
from conversion.ir.interfaces import CallLike, FunctionLike


class InlinableCall(CallLike):
    """A call that means the same as the body of its callee would in its place."""

    def can_inline(self, callee: FunctionLike) -> bool:
        """Override to keep some calls. By default, those where either has `no_inline` stay."""
        return "no_inline" not in self.attributes and "no_inline" not in callee.attributes

    def make_cast(self, value: Value, type_: Type) -> Op | None:
        """Override if arguments or results may differ in type from the callee's: a cast op."""
        return None

    def make_branch(self, block: Block, values: Sequence[Value]) -> Op | None:
        """Override to inline callees of several blocks: an op that goes to `block`."""
        return None
