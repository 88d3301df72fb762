"""Bufferizes the control flow of any dialect, by its traits."""

from collections.abc import Sequence

from conversion import (
    AnyMemRef,
    Block,
    BranchLike,
    CallLike,
    ChoiceLike,
    ConversionPatternRewriter,
    LoopLike,
    MemRefType,
    Op,
    OpConversionPattern,
    Region,
    ReturnLike,
    SignatureConversion,
    Terminator,
    Type,
    Value,
    conversion_pattern,
    expect,
    ops_of,
)
from dialects.bufferization.interface.builder.buffers import (
    as_buffer,
    is_window_of,
    with_dynamic_layout,
    without_casts,
)
from dialects.bufferization.interface.converter import BufferAdaptor
from dialects.bufferization.interface.copies import UNANALYZED, WRONG_LAYOUT, Cause
from dialects.bufferization.interface.effects import Commit, is_tensor
from dialects.memref.view_types import joined_type

Rewriter = ConversionPatternRewriter


def legalize_body(region: Region, rewriter: Rewriter, but: type[Op] = ReturnLike) -> None:
    """Converts a region but for its exits, which the op around it takes care of."""
    rewriter.legalize([op for op in ops_of(region) if not isinstance(op, but)])


def common_type(tensor: Value, buffers: Sequence[Value], adaptor: BufferAdaptor) -> Type:
    """The most exact type that all the buffers of a tensor can be given."""
    types = [buffer.type for buffer in buffers if isinstance(buffer.type, AnyMemRef)]
    return joined_type(types) if types else adaptor.converter.convert_type(tensor.type)


def convert_buffer(buffer: Value, type_: Type, adaptor: BufferAdaptor) -> Value:
    """`buffer` as a `type_`, by a cast or a copy."""
    if buffer.type is type_ or not isinstance(type_, AnyMemRef):
        return buffer
    return adaptor.buffers.convert(as_buffer(buffer), type_)


def _carried_type(argument: Value, arriving: Value, adaptor: BufferAdaptor) -> Type:
    """The type of a block argument, which is settled before the ops that pass to it are seen."""
    type_ = adaptor.converter.convert_type(argument.type)
    if isinstance(type_, AnyMemRef) and isinstance(arriving.type, AnyMemRef):
        type_ = type_.replace(memory_space=arriving.type.memory_space)
    return with_dynamic_layout(type_) if argument in adaptor.plan.strided else type_


class BufferizeChoice(OpConversionPattern[ChoiceLike, BufferAdaptor]):
    """Bodies first; each result takes its type from what they return.

    A result that is the same outer buffer in every region is that buffer.
    """

    def match_and_rewrite(self, op: ChoiceLike, adaptor: BufferAdaptor, rewriter: Rewriter) -> None:
        for region in op.regions:
            legalize_body(region, rewriter)
        exits = op.exits()
        returned = [_returned_by(end, adaptor) for end in exits]
        known: dict[Value, Value] = {}
        types: dict[int, Type] = {}
        for result in op.results:
            buffers = [values[result.index] for values in returned]
            if is_tensor(result) and len(set(buffers)) == 1 and not _is_inside(buffers[0], op):
                known[result] = buffers[0]
            elif is_tensor(result):
                types[result.index] = common_type(result, buffers, adaptor)
            else:
                types[result.index] = result.type
        for end, values in zip(exits, returned, strict=True):
            inner = adaptor.of(end)
            rewriter.set_operands(
                end, [convert_buffer(values[i], t, inner) for i, t in types.items()]
            )
        regions = [rewriter.take_region(region) for region in op.regions]
        new = op.create(op.operands, list(types.values()), op.attributes, regions)
        results = iter(rewriter.at(op).insert(new).results)
        rewriter.replace_op(op, [known.get(result) or next(results) for result in op.results])


def _returned_by(end: Op, adaptor: BufferAdaptor) -> list[Value]:
    inner = adaptor.of(end)
    return [inner[value] if is_tensor(value) else value for value in end.operands]


def _is_inside(value: Value, op: Op) -> bool:
    holder = value.block.parent_op
    return holder is not None and op in holder.ancestors()


class BufferizeLoop(OpConversionPattern[LoopLike, BufferAdaptor]):
    """A tensor that stays in one buffer is no longer carried. The others carry their buffers."""

    def match_and_rewrite(self, op: LoopLike, adaptor: BufferAdaptor, rewriter: Rewriter) -> None:
        fixed = adaptor.plan.fixed
        slots = [op.carried(region) for region in op.regions]
        homes = arriving = buffers_to_pass(op.initial_values, adaptor)
        types = [
            _carried_type(argument, buffer, adaptor) if is_tensor(argument) else argument.type
            for argument, buffer in zip(slots[0], arriving, strict=True)
        ]
        first_types = types
        initial = self._carried(slots[0], arriving, types, homes, adaptor)
        for index, region in enumerate(op.regions):
            signature = SignatureConversion(value.type for value in region.entry.arguments)
            for argument, type_ in zip(slots[index], types, strict=True):
                if argument in fixed:
                    signature.replace_input(argument.index, [homes[fixed[argument]]])
                else:
                    signature.remap_input(argument.index, [type_])
            result_types = [t for v, t in zip(slots[index], types, strict=True) if v not in fixed]
            rewriter.apply_signature_conversion(region.entry, signature)
            legalize_body(region, rewriter)
            end = region.entry.terminator
            assert isinstance(end, Terminator)
            inner = adaptor.of(end)
            arriving = buffers_to_pass(end.forwarded, inner)
            is_last = region is op.regions[-1]
            types = first_types if is_last else [value.type for value in arriving]
            receivers = slots[0 if is_last else index + 1]
            carried = self._carried(receivers, arriving, types, homes, inner)
            rewriter.set_operands(end, [*end.operands[: end.control_operands], *carried])
        controls = op.operands[: len(op.operands) - len(homes)]
        regions = [rewriter.take_region(region) for region in op.regions]
        loop = rewriter.at(op).insert(op.carrying(controls, initial, result_types, regions))
        results = iter(loop.results)
        final = [homes[fixed[value]] if value in fixed else next(results) for value in slots[-1]]
        rewriter.replace_op(op, final)

    @staticmethod
    def _carried(
        receivers: Sequence[Value],
        values: Sequence[Value],
        types: Sequence[Type],
        homes: Sequence[Value],
        adaptor: BufferAdaptor,
    ) -> list[Value]:
        """The values that are still passed. A fixed one that strayed is copied back home."""
        carried = []
        for receiver, value, type_ in zip(receivers, values, types, strict=True):
            home = adaptor.plan.fixed.get(receiver)
            if home is None:
                carried.append(convert_buffer(value, type_, adaptor))
            elif without_casts(value) is not without_casts(homes[home]):
                adaptor.buffers.copy(as_buffer(value), as_buffer(homes[home]), WRONG_LAYOUT)
        return carried


def buffers_to_pass(values: Sequence[Value], adaptor: BufferAdaptor) -> list[Value]:
    """The buffers to pass. Without a plan nothing is written in place, so each goes as it is."""
    fetch = adaptor.writable if adaptor.op in adaptor.plan.writes else adaptor.__getitem__
    is_call = isinstance(adaptor.op, CallLike)
    return [fetch(value) if is_call or is_tensor(value) else value for value in values]


@conversion_pattern
def bufferize_branch(op: BranchLike, adaptor: BufferAdaptor, rewriter: Rewriter) -> None:
    """The first branch to a block converts that block's arguments."""
    operands = []
    for block, values in zip(op.successors, op.successor_operands(), strict=True):
        buffers = buffers_to_pass(values, adaptor)
        _convert_arguments(block, buffers, adaptor)
        pairs = zip(buffers, block.arguments, strict=True)
        operands.append(
            [convert_buffer(buffer, argument.type, adaptor) for buffer, argument in pairs]
        )
    rewriter.replace_op(op, op.redirected(op.successors, operands))


def _convert_arguments(block: Block, arriving: Sequence[Value], adaptor: BufferAdaptor) -> None:
    signature = SignatureConversion(argument.type for argument in block.arguments)
    for argument in filter(is_tensor, block.arguments):
        signature.remap_input(
            argument.index, [_carried_type(argument, arriving[argument.index], adaptor)]
        )
    if any(map(is_tensor, block.arguments)):
        adaptor.rewriter.apply_signature_conversion(block, signature)


def commit_all(commits: Sequence[Commit], end: Op, adaptor: BufferAdaptor) -> bool:
    """Builds what `effects.commits` declared, before `end`. Returns whether that took a copy."""
    pending = []
    for by, tensor, argument, window in commits:
        inner = adaptor.of(by)
        adaptor.rewriter.before(end)
        source = expect(inner[tensor], MemRefType)
        target = expect(adaptor.rewriter.lookup(argument)[0], MemRefType)
        if window:
            is_there = is_window_of(source, target, window)
        else:
            is_there = without_casts(source) is without_casts(target)
        if is_there:
            continue
        writes = [write for write in adaptor.plan.writes_of(by) if write.tensor is tensor]
        if cause := next((w.cause for w in writes if w.cause), None) if writes else UNANALYZED:
            source = inner.buffers.duplicate(source, cause)
        pending.append((by, source, target, window))
    for by, source, target, window in pending:
        buffers = adaptor.of(by).buffers
        adaptor.rewriter.before(end)
        place = buffers.subview(target, window, source.type.shape) if window else target
        buffers.copy(source, place, Cause("inserted"))
    return bool(pending)
