"""Double buffering: a loop that yields a new buffer in each iteration alternates between two.

If the iter_arg is dead before the new buffer is first used, one buffer is enough. Preconditions:

1. Bufferization allocated the new buffer, so nothing relies on its address. It is yielded whole and
   once, and does not escape otherwise.
2. The iter_arg does not escape, so it is dead when the iteration ends.
3. The initial buffer has the same sizes, and its contents are dead after the loop. Otherwise the
   loop starts from a copy of it.
4. Keeping the buffers allocated for the whole loop does not raise the function's peak.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from operator import add, sub
from typing import NamedTuple

from conversion import (
    Block,
    FunctionLike,
    LoopLike,
    MemRefType,
    Op,
    Rewriter,
    Terminator,
    Value,
    expect,
)
from conversion.analysis import ALLOCATED_BY_PASS, BufferUses, is_buffer
from dialects.bufferization.interface.builder.buffers import BufferBuilder, as_buffer
from dialects.bufferization.interface.copies import Cause
from dialects.bufferization.interface.options import BufferizationOptions
from dialects.bufferization.optimize.allocations import (
    has_plain_layout,
    may_be_thread_shared,
    whole_allocation,
)
from dialects.bufferization.optimize.demand import BlockDemand, MemoryDemand, Peak, Temporary
from dialects.bufferization.optimize.iter_args import add_iter_args, argument_chains, drop_unchanged
from dialects.bufferization.optimize.sizes import NEGLIGIBLE, NO_BYTES, Bytes
from dialects.memref.indices import have_same_sizes
from dialects.memref.ops import AllocOp, CopyOp


class _Carried(NamedTuple):
    """An iter_arg of a loop's last region, and the buffer that is yielded in its place."""

    position: int
    old: Temporary
    new: Temporary
    owns_initial: bool

    @property
    def needs_two(self) -> bool:
        return self.old.last >= self.new.first


def double_buffer(
    uses: BufferUses,
    options: BufferizationOptions,
    peaks: Mapping[Op, Peak],
    ignores_peak: bool = False,
) -> None:
    """Rewrites the loops of one function. With `ignores_peak`, precondition 4 is not checked."""
    loops = [op for op in uses.order.end if isinstance(op, LoopLike)]
    if not (loops := [loop for loop in loops if any(map(is_buffer, loop.results))]):
        return
    demand, chosen = MemoryDemand(uses, peaks), dict[LoopLike, list[_Carried]]()
    budgets = _Budgets(demand)
    for loop in reversed(loops):  # outer loops use the budget first
        if body := demand.blocks.get(loop.regions[-1].entry):
            found = _candidates(loop, demand, body)
            chosen[loop] = found if ignores_peak else budgets.within_budget(found, loop, body)
    for loop, carried in reversed(chosen.items()):
        if carried:
            _rewrite(loop, carried, options)


def _candidates(loop: LoopLike, demand: MemoryDemand, body: BlockDemand) -> list[_Carried]:
    uses, last = demand.uses, loop.regions[-1]
    end, temporaries = last.entry.terminator, {each.buffer.owner: each for each in body.temporaries}
    forwarded = (loop.initial_values, *map(loop.passed_on, loop.regions))
    passed = Counter(uses.base(v) for values in forwarded for v in values if is_buffer(v))

    def is_only_passed(buffer: Value, by: Op) -> bool:
        found = uses.of(buffer)
        return passed[buffer] == 1 and found.escapes == [by] and not (found.captures or found.frees)

    carried, skipped = [], loop.induction_variables
    columns = argument_chains(loop), loop.initial_values, loop.passed_on(last)
    for position, (chain, initial, yielded) in enumerate(zip(*columns, strict=True)):
        alloc = whole_allocation(yielded)
        if alloc not in temporaries or len(chain) < len(loop.regions) or not _is_replaceable(alloc):
            continue
        if not isinstance(chain[-1].type, MemRefType):
            continue
        new, argument = temporaries[alloc], expect(chain[-1], MemRefType)
        found = uses.of(argument)
        if (
            is_only_passed(new.buffer, end)
            and all(is_only_passed(each, each.block.terminator) for each in chain[:-1])
            and found.is_local
            and not found.frees
            and argument.type is initial.type
            and argument.type.layout is None
            and (new.buffer.type.count is not None or yielded is new.buffer)
            and (have_same_sizes(yielded, initial) or have_same_sizes(yielded, argument))
        ):
            until = max((uses.order.last_position(op, end) for op in found.users), default=0)
            old = Temporary(argument, new.extent, end, body.steps[0], until, True)
            first = whole_allocation(initial)
            start = initial if first is None else first.result
            owns_initial = (
                start.block is loop.parent
                and is_only_passed(start, loop)
                and _may_overwrite(start, loop, loop.results[chain[-1].index - skipped], uses)
            )
            carried.append(_Carried(position, old, new, owns_initial))
    return carried


def _may_overwrite(start: Value, loop: LoopLike, result: Value, uses: BufferUses) -> bool:
    """Whether `start` dies at the loop, or is an argument that `result` is next copied into."""
    users, function = uses.of(start).users, uses.order.root
    if isinstance(start.owner, AllocOp):
        return _is_replaceable(start.owner) and users[-1] is loop
    if not uses.is_argument(start) or not isinstance(function, FunctionLike):
        return False
    copy, found = users[-1], uses.of(result)
    return (
        bool(function.is_argument_writable(start.index))
        and isinstance(copy, CopyOp)
        and (copy.source, copy.target, copy.parent) == (result, start, loop.parent)
        and users[-2] is loop
        and found.is_local
        and found.users[-1] is copy
    )


def _is_replaceable(op: AllocOp | None) -> bool:
    if op is None or op.origin.note is not ALLOCATED_BY_PASS:
        return False
    return has_plain_layout(op.result.type) and not may_be_thread_shared(op)


class _Budgets:
    """How many bytes each block may take without raising the function's peak."""

    def __init__(self, demand: MemoryDemand) -> None:
        self.demand, self.uses = demand, demand.uses
        self._limits: dict[Block, Bytes] = {}

    def _limit(self, block: Block) -> Bytes:
        if block not in self._limits:
            op, budget = block.parent_op, NO_BYTES
            if op is not None and (outer := self._around(op)) and op in outer.inner:
                budget = outer.budget_inside(op, self._limit(op.block))
            self._limits[block] = tuple(map(max, self.demand.blocks[block].peak.certain, budget))
        return self._limits[block]

    def _around(self, op: Op) -> BlockDemand | None:
        return None if op is self.uses.order.root else self.demand.blocks.get(op.block)

    def within_budget(
        self, carried: Sequence[_Carried], loop: LoopLike, body: BlockDemand
    ) -> list[_Carried]:
        """The tiny buffers, and the others too if all of them fit the budget."""
        tiny = [each for each in carried if each.new.bytes[-1] <= NEGLIGIBLE]
        large = [
            each
            for each in carried
            if each.new.bytes[-1] > NEGLIGIBLE
            and (each.owns_initial or self._initial_outlives_loop(each, loop))
        ]
        if not large:
            return tiny
        block, others = loop.regions[-1].entry, list(NO_BYTES)
        for scenario in range(len(NO_BYTES)):
            needed = body.needed(scenario)
            old = body.profile((each.old for each in large), scenario)
            new = body.profile((each.new for each in large), scenario)
            held = sum(each.new.bytes[scenario] * (1 + each.needs_two) for each in large)
            owned = sum(each.new.bytes[scenario] for each in large if each.owns_initial)
            limit = max(*map(add, needed, old), self._limit(block)[scenario] + owned)
            others[scenario] = max(map(sub, needed, new))
            if held + others[scenario] > limit:
                return tiny
        self._limits[block] = tuple(map(min, others, body.peak.certain))
        return tiny + large

    def _initial_outlives_loop(self, carried: _Carried, loop: LoopLike) -> bool:
        """Whether the initial buffer outlives the loop. If not, a copy of it would add memory."""
        uses = self.uses
        base = uses.base(loop.initial_values[carried.position])
        if uses.is_argument(base) or uses.is_constant(base):
            return True
        return uses.order.start[uses.of(base).users[-1]] > uses.order.finish(loop)


def _rewrite(loop: LoopLike, carried: Sequence[_Carried], options: BufferizationOptions) -> None:
    rewriter = Rewriter()
    build = BufferBuilder(rewriter.at(loop), options, loop.name)
    operands, controls = list(loop.operands), len(loop.operands) - len(loop.initial_values)
    spares = []
    for each in carried:
        initial = expect(operands[controls + each.position], MemRefType)
        if not each.owns_initial:
            initial = build.duplicate(initial, Cause("alternated", loop.name, loop.origin))
            operands[controls + each.position] = initial
        if each.needs_two:
            spares.append(build.allocate_like(initial, initial.type.memory_space))
    rewriter.set_operands(loop, operands)
    arguments: list[Value] = []
    if spares:
        swapped = [each.old.buffer for each in carried if each.needs_two]
        loop, arguments = add_iter_args(loop, spares, swapped, rewriter)
    end, unused = loop.regions[-1].entry.terminator, iter(arguments)
    assert isinstance(end, Terminator)
    yielded = list(end.operands)
    for each in carried:
        target = expect(next(unused), MemRefType) if each.needs_two else each.old.buffer
        yielded[end.control_operands + each.position] = target
        alloc, type_ = each.new.alloc, each.new.buffer.type
        rewriter.at(alloc)
        rewriter.replace_op(
            alloc, target if target.type is type_ else build.reinterpret(target, type_)
        )
    rewriter.set_operands(end, yielded)
    drop_unchanged(loop, is_buffer, rewriter)


def copy_between_iterations(
    loop: LoopLike, arguments: Sequence[Value], options: BufferizationOptions
) -> None:
    """Double-buffers iter_args of static size, at the cost of a copy in each iteration.

    It has no preconditions: whatever is yielded is copied to the buffer that is not in use.
    """
    rewriter, spares = Rewriter(), list[Value]()
    build = BufferBuilder(rewriter.at(loop), options, loop.name)
    for type_ in (argument.type for argument in arguments for _ in range(2)):
        assert isinstance(type_, MemRefType)
        spares.append(build.cast(build.allocate(type_.with_layout(None)), type_))
    loop, added = add_iter_args(loop, spares, spares, rewriter)
    end = loop.regions[-1].entry.terminator
    assert isinstance(end, Terminator)
    yielded = list(end.operands[: -len(added)])
    rewriter.at(end)
    for argument, idle, busy in zip(arguments, added[::2], added[1::2], strict=True):
        position = end.control_operands + argument.index - loop.induction_variables
        build.copy(as_buffer(yielded[position]), as_buffer(idle), Cause("alternated"))
        yielded[position] = idle
        yielded += busy, idle
    rewriter.set_operands(end, yielded)
