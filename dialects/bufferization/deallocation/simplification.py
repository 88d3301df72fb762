"""Settles now what `bufferization.dealloc` would find out by comparing addresses.

Buffers that certainly are one allocation, behind views and control flow, get one *origin*: the
base of the first of them. Then, for each op:

1. A buffer whose condition is false is dropped, and those of one origin become one.
2. A buffer that is retained is never freed, and its condition goes to the retained one's result.
3. The rest are split into groups that cannot alias each other. Each group gets an op of its own,
   which retains only what may alias one of its members.
"""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from itertools import combinations
from typing import NamedTuple

from conversion import I1, Op, Rewriter, SelectLike, Value, get_analysis, is_dead
from conversion.analysis import (
    Aliases,
    BufferUses,
    CalleeEffects,
    CallGraph,
    is_allocation,
    is_buffer,
    origins_of_call,
    resource_of,
    result_origins,
)
from conversion.support import connected, fold_reachable, post_order
from dialects.bufferization.interface.builder.buffers import as_buffer
from dialects.bufferization.interface.builder.conditions import Condition, ConditionBuilder
from dialects.bufferization.interface.options import current_options
from dialects.bufferization.ops import DeallocOp
from dialects.memref.ops import AllocOp, ExtractStridedMetadataOp

_MOST_PAIRWISE = 256
"""An op with more buffers than this that may alias another is left as it is."""


class _Listed(NamedTuple):
    buffer: Value
    condition: Condition


def simplify_deallocations(root: Op) -> None:
    """Simplifies each `bufferization.dealloc` in the functions of `root`."""
    if not root.find(DeallocOp):
        return
    callees = CalleeEffects(get_analysis(CallGraph, root))
    origins_of = partial(origins_of_call, callees.calls, result_origins(callees))
    for function in callees.calls.bodies():
        uses = BufferUses(function, callees)
        if deallocs := [op for op in uses.order.start if isinstance(op, DeallocOp)]:
            origins = _Origins(Aliases(uses, origins_of))
            for op in deallocs:
                _simplify(op, origins)


class _Origins:
    """Which buffers of a function must be one allocation, and which may."""

    def __init__(self, aliases: Aliases) -> None:
        self.aliases = aliases
        self._leaves: dict[Value, frozenset[Value]] = {}
        """For each base, up to two of the values that control flow may have passed to it."""
        not_new = [base for base in aliases.outside | aliases.foreign if not is_allocation(base)]
        arguments = filter(is_buffer, aliases.order.root.regions[0].entry.arguments)
        self.external = self._reached_from([*arguments, *not_new])
        """Arguments and globals may alias each other, but nothing that is allocated here."""
        self.opaque = self._reached_from(base for base in not_new if resource_of(base) is None)
        """What is loaded from memory or made by an unknown op may alias anything."""

    def _reached_from(self, bases: Iterable[Value]) -> set[Value]:
        return set(post_order(bases, lambda base: self.aliases.successors.get(base, ())))

    def of(self, buffers: Sequence[Value]) -> dict[Value, Value]:
        """The origin of each of these buffers."""
        bases, first = self.aliases.bases(buffers), dict[frozenset[Value], Value]()
        fold_reachable(bases, self._expand, _up_to_two, self._leaves)
        return {
            buffer: first.setdefault(leaves, base) if len(leaves) == 1 else base
            for buffer, base in zip(buffers, bases, strict=True)
            for leaves in [self._leaves[base]]
        }

    def _expand(self, base: Value) -> tuple[frozenset[Value], Sequence[Value]]:
        if base in self.aliases.incoming or isinstance(base.owner, SelectLike):
            return frozenset(), self.aliases.predecessors(base)
        return frozenset([base]), ()

    def may_alias(self, origins: Sequence[Value]) -> dict[Value, list[Value]] | None:
        """For each of these origins, the others that it may be; None if they are too many."""
        overlapping = self.aliases.overlapping(origins)
        is_any_opaque = not self.opaque.isdisjoint(origins)
        suspects = [
            origin
            for position, origin in enumerate(origins)
            if is_any_opaque or position in overlapping or origin in self.external
        ]
        if len(suspects) > _MOST_PAIRWISE:
            return None
        found: dict[Value, list[Value]] = {origin: [] for origin in origins}
        for a, b in combinations(suspects, 2):
            is_unknown = a in self.opaque or b in self.opaque or {a, b} <= self.external
            if is_unknown or not self.aliases.are_distinct(a, b):
                found[a].append(b)
                found[b].append(a)
        return found


def _up_to_two(a: frozenset[Value], b: frozenset[Value]) -> frozenset[Value]:
    return a if len(a) > 1 else b if len(b) > 1 else a | b


def _simplify(op: DeallocOp, origins: _Origins) -> None:
    origin_of = origins.of([*op.memrefs, *op.retained])
    may_alias = origins.may_alias([*dict.fromkeys(origin_of.values())])
    if may_alias is None:
        return
    rewriter = Rewriter().at(op)
    build = ConditionBuilder(rewriter, current_options())
    listed = _listed_by_origin(op, origin_of, build)
    retained: dict[Value, Value] = {origin_of[buffer]: buffer for buffer in op.retained}
    owned = {origin: listed[origin].condition if origin in listed else False for origin in retained}
    for origin in [origin for origin in listed if origin in retained]:
        if all(owned.get(other, True) is True for other in may_alias[origin]):
            del listed[origin]  # no other result depends on its address
    for group in _groups(listed, may_alias):
        near = dict.fromkeys(other for origin in group for other in (origin, *may_alias[origin]))
        kept = [origin for origin in near if origin in retained]
        buffers = [as_buffer(listed[origin].buffer) for origin in group]
        flags = [build.flag(listed[origin].condition) for origin in group]
        part = DeallocOp(buffers, flags, [as_buffer(retained[o]) for o in kept], [I1] * len(kept))
        for origin, result in zip(kept, rewriter.insert(part).results, strict=True):
            owned[origin] = build.either(owned[origin], result)
    operands = op.operands
    rewriter.replace_op(op, [build.flag(owned[origin_of[buffer]]) for buffer in op.retained])
    for maker in (value.owner for value in operands):
        if isinstance(maker, ExtractStridedMetadataOp) and maker.is_live and is_dead(maker):
            rewriter.erase_op(maker)


def _listed_by_origin(
    op: DeallocOp, origin_of: Mapping[Value, Value], build: ConditionBuilder
) -> dict[Value, _Listed]:
    listed: dict[Value, _Listed] = {}
    for buffer, flag in zip(op.memrefs, op.conditions, strict=True):
        if (condition := build.known(flag)) is not False:
            origin = origin_of[buffer]
            if origin in listed:
                condition = build.either(listed[origin].condition, condition)
            freed = origin if isinstance(origin.owner, AllocOp) else buffer
            listed[origin] = _Listed(freed, condition)
    return listed


def _groups(
    listed: Mapping[Value, _Listed], may_alias: Mapping[Value, Sequence[Value]]
) -> list[list[Value]]:
    """The origins that must stay in one op, so that none is freed twice, in their order."""
    position = {origin: index for index, origin in enumerate(listed)}
    links = ((a, b) for a in listed for b in (a, *may_alias[a]) if b in listed)
    return [sorted(group, key=position.__getitem__) for group in connected(links)]
