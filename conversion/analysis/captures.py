"""For how long an op may keep using the buffers and tensors that it saw.

An unknown op may hide them in any result: a token, a pointer, a struct. Such a value is a *handle*,
and so is whatever is computed from it, passed on for it by control flow, or stored with it. The
analysis follows handles forward, each once. Invariant: after `reach(op).position`, no handle of
that run of `op` is used in this function.

The work of an `AsyncLike` op ends only when it is waited for. If nothing waits, it escapes.
"""

from collections.abc import Sequence
from enum import IntEnum
from functools import reduce
from typing import NamedTuple

from conversion.analysis.buffers import (
    CAPTURES,
    WRITES,
    base_of,
    is_allocation,
    is_buffer,
    may_run_later,
    passes_on,
    resource_of,
)
from conversion.analysis.call_graph import ends_block
from conversion.analysis.order import ProgramOrder
from conversion.ir.base import Type
from conversion.ir.builtin import UnrealizedConversionCastOp
from conversion.ir.core import Block, Op, Value
from conversion.ir.effects import MemoryResource
from conversion.ir.interfaces import (
    AsyncLike,
    BranchLike,
    LoopLike,
    TokenContainer,
    TransferStartLike,
    TransferWaitLike,
)
from conversion.ir.traits import SelectLike, Terminator
from conversion.ir.types import (
    INDEX,
    BufferLike,
    ComplexType,
    FloatType,
    IndexType,
    IntegerType,
    NoneType,
    TensorLike,
    VectorType,
    element_of,
)
from conversion.support.graphs import fold_reachable
from conversion.support.lazy import Memoizing, memoized

_PLAIN_DATA = (IntegerType, IndexType, FloatType, ComplexType, VectorType, NoneType)
_POINTER_WIDTH = 64


class Escape(IntEnum):
    """The kind of value as which a handle may leave its function, from harmless to worst."""

    NONE = 0
    INTEGER = 1
    BUFFER = 2
    TENSOR = 3
    OPAQUE = 4
    """A type of which nothing is known, such as a token or a pointer."""


class Reach(NamedTuple):
    """Up to which position handles are used, and whether they may outlive the function."""

    position: int
    escape: Escape = Escape.NONE
    may_be_awaited: bool = False
    """Whether some user of a handle may wait for the op's asynchronous work."""

    def join(self, other: "Reach") -> "Reach":
        """The least upper bound: all that either allows."""
        return Reach(
            max(self.position, other.position),
            max(self.escape, other.escape),
            self.may_be_awaited or other.may_be_awaited,
        )


def escape_as(type_: Type) -> Escape:
    """How a value of the type can refer to memory. Floats and narrow integers cannot."""
    if isinstance(type_, _PLAIN_DATA):
        is_wide = isinstance(type_, IntegerType) and type_.width >= _POINTER_WIDTH
        return Escape.INTEGER if is_wide or type_ is INDEX else Escape.NONE
    if isinstance(type_, BufferLike):
        return Escape.BUFFER
    return Escape.TENSOR if isinstance(type_, TensorLike) else Escape.OPAQUE


class Captures(Memoizing):
    """Follows the handles of one function."""

    def __init__(self, order: ProgramOrder) -> None:
        self._order = order
        self._reaches: dict[Value, Reach] = {}
        self._waits: dict[Op, Op | None] = {}

    def reach(self, op: Op, handles: Sequence[Value] | None = None) -> Reach:
        """For how long `op` may use its operands, through all its results or only `handles`."""
        reach, roots = self._first_handles(op)
        if handles is not None:
            roots = [*handles, *_opaque_containers(op)]
        fold_reachable(roots, self._expand, Reach.join, self._reaches)
        reach = reduce(Reach.join, (self._reaches[root] for root in roots), reach)
        task = op.parent_op if ends_block(op) and not op.successors else op
        is_never_awaited = _is_asynchronous(task) and not reach.may_be_awaited
        return reach._replace(escape=Escape.OPAQUE) if is_never_awaited else reach

    def wait_for(self, op: Op) -> Op | None:
        """The first op of the same block that surely returns only after an asynchronous `op`."""
        if not _is_asynchronous(op):
            return None
        fold_reachable([op], _next_in_order, self._earlier, self._waits)
        return self._waits[op]

    def _earlier(self, a: Op | None, b: Op | None) -> Op | None:
        return min(a, b, key=self._order.start.__getitem__) if a and b else a or b

    def _first_handles(self, op: Op) -> tuple[Reach, Sequence[Value]]:
        """How far `op` reaches by itself, and the values that it may hide its operands in."""
        order, parent = self._order, op.parent_op
        if isinstance(op, TransferStartLike):
            return self._transfer(op)
        if parent is None or not ends_block(op):
            containers = _opaque_containers(op)
            escape = Escape.NONE if all(map(is_allocation, containers)) else Escape.OPAQUE
            return Reach(order.finish(op), escape), [*op.results, *containers]
        if op.successors:
            arguments = [value for block in op.successors for value in block.arguments]
            return Reach(order.end[parent] if arguments else order.finish(op)), arguments
        return Reach(order.end[parent]), () if parent is order.root else parent.results

    def _transfer(self, op: TransferStartLike) -> tuple[Reach, Sequence[Value]]:
        """A transfer ends at the wait for its tag, or else when the tag is used no more."""
        start, (tag, element) = self._order.start[op], op.tag_element
        if (wait := self._last_waits.get((op.parent, tag, element), 0)) > start:
            return Reach(wait), ()
        base = base_of(tag)
        is_awaited = is_allocation(base) or self._last_waits.get((base,), 0) > start
        return Reach(start, Escape.NONE if is_awaited else Escape.OPAQUE), [base]

    @memoized
    def _last_waits(self) -> dict[tuple[object, ...], int]:
        """The last wait for each tag element in each block, and for each whole tag buffer."""
        waits: dict[tuple[object, ...], int] = {}
        for op, position in self._order.start.items():
            if isinstance(op, TransferWaitLike):
                tag, element = op.tag_element
                waits[op.parent, tag, element] = waits[(base_of(tag),)] = position
        return waits

    def _expand(self, handle: Value) -> tuple[Reach, list[Value]]:
        """How far the direct uses of `handle` reach, and the handles that they derive from it."""
        order, owner = self._order, handle.owner
        definition = self._numbered(owner if isinstance(owner, Op) else owner.first or order.root)
        position, escape, derived = order.finish(definition), Escape.NONE, list[Value]()
        for user in handle.users:
            position = max(position, order.last_position(self._numbered(user), definition))
            derived += _derived(user, handle)
            if _lets_escape(user, handle, order.root):
                escape = escape_as(handle.type)
            for outer in user.ancestors():
                if outer.parent is None or outer.parent.parent is handle.block.parent:
                    break
                if (parent := outer.parent_op) is not None and may_run_later(parent):
                    derived += parent.results
        if isinstance(owner, Block) and (holder := owner.parent_op) in order.end:
            position = max(position, order.end[holder])  # it came from another run of a block
        return Reach(position, escape, any(map(_may_wait, handle.users))), derived

    def _numbered(self, op: Op) -> Op:
        """`op`, or the op around it if its region only computes on scalars."""
        return next(outer for outer in op.ancestors() if outer in self._order.start)


def holds_without_results(op: Op) -> bool:
    """Whether `op` may go on using its operands, even if none of its results is used."""
    return _is_asynchronous(op) or bool(_opaque_containers(op))


def _is_asynchronous(op: Op | None) -> bool:
    return isinstance(op, AsyncLike) and bool(op.completion)


def _may_wait(op: Op) -> bool:
    return not op.completion if isinstance(op, AsyncLike) else op.effects is None


def _next_in_order(op: Op) -> tuple[Op | None, list[Op]]:
    """`op` if it blocks; or else the ops of its block that start only after it has ended."""
    assert isinstance(op, AsyncLike)
    if not op.completion:
        return op, []
    return None, [
        user
        for token in op.completion
        for user in token.users
        if isinstance(user, AsyncLike) and user.parent is op.parent and token in user.awaited
    ]


def _opaque_containers(op: Op) -> list[Value]:
    """The operands, other than buffers, that `op` may put a handle in: a group, or a stream."""
    effects = op.operand_effects()
    if effects is None:
        return [value for value in op.operands if isinstance(value.type, TokenContainer)]
    written = (v for v, effect in zip(op.operands, effects, strict=True) if effect in WRITES)
    return [value for value in written if escape_as(value.type) is Escape.OPAQUE]


def _containers(user: Op, handle: Value) -> list[Value]:
    """The buffers and groups that `user` may store `handle` in."""
    effects = user.operand_effects()
    if escape_as(handle.type) is Escape.NONE:
        return []
    if effects is None:
        return [value for value in _opaque_containers(user) if value is not handle]
    pairs = list(zip(user.operands, effects, strict=True))
    if not any(value is handle and effect in CAPTURES for value, effect in pairs):
        return []
    buffers = [base_of(value) for value, effect in pairs if effect in WRITES and is_buffer(value)]
    return buffers + _opaque_containers(user)


def _lets_escape(user: Op, handle: Value, root: Op) -> bool:
    """Whether `user` returns `handle`, or stores it in memory that outlives the function."""
    if user.parent_op is root and ends_block(user) and not user.successors:
        return True
    return not all(map(is_allocation, _containers(user, handle)))


def _derived(user: Op, handle: Value) -> Sequence[Value]:
    """The values that are handles because `user` has this one as an operand."""
    if passes_on(user):
        return _receivers(user, handle)
    if ends_block(user):
        parent = user.parent_op
        arguments = [value for block in user.successors for value in block.arguments]
        return arguments if user.successors or parent is None else parent.results
    if user.effects is None or isinstance(user, UnrealizedConversionCastOp):
        return [*user.results, *_containers(user, handle)]
    computed = [result for result in user.results if _may_inherit(result, handle.type)]
    return computed + _containers(user, handle)


def _may_inherit(result: Value, source: Type) -> bool:
    """Whether the result of a known op can carry the reference that its operand does."""
    kind, source_kind = escape_as(result.type), escape_as(source)
    if kind is Escape.INTEGER:
        is_loaded = source_kind is Escape.BUFFER and element_of(source) is result.type
        return is_loaded or source_kind in (Escape.INTEGER, Escape.OPAQUE)
    if kind in (Escape.BUFFER, Escape.TENSOR):
        is_new = is_allocation(result) and resource_of(result) is not MemoryResource.UNOWNED
        return source_kind > Escape.INTEGER and not is_new
    return kind is Escape.OPAQUE


def _receivers(op: Op, handle: Value) -> list[Value]:
    """The block arguments and results that control flow passes `handle` to."""
    routes: list[tuple[Sequence[Value], Sequence[Value]]] = []
    parent = op.parent_op
    if isinstance(op, SelectLike):
        routes = [(op.operands[1:], op.results * 2)]
    elif isinstance(op, BranchLike):
        targets = (block.arguments for block in op.successors)
        routes = list(zip(op.successor_operands(), targets, strict=True))
    elif isinstance(op, LoopLike):
        routes = [(op.initial_values, op.carried(op.regions[0])), (op.initial_values, op.results)]
    elif isinstance(op, Terminator) and parent is not None:
        routes = [(op.forwarded, parent.results)]
        if isinstance(parent, LoopLike):
            routes += ((op.forwarded, parent.carried(region)) for region in parent.regions)
    pairs = (pair for passed, receivers in routes for pair in zip(passed, receivers, strict=False))
    return [to for value, to in pairs if value is handle and to.type is value.type]
