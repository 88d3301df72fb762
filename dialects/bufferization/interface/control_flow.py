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
from dialects.bufferization.interface.adaptor import BufferAdaptor
from dialects.bufferization.interface.builder.buffers import (
    as_buffer,
    is_window_of,
    with_dynamic_layout,
    without_casts,
)
from dialects.bufferization.interface.copies import UNANALYZED, WRONG_LAYOUT, Cause
from dialects.bufferization.interface.effects import Commit, is_tensor
from dialects.memref.view_types import joined_type


def legalize_body(
    region: Region, rewriter: ConversionPatternRewriter, but: type[Op] = ReturnLike
) -> None:
    """Converts the ops of a region, but for its terminators, which the caller rewrites."""
    rewriter.legalize([op for op in ops_of(region) if not isinstance(op, but)])


def common_type(tensor: Value, buffers: Sequence[Value], adaptor: BufferAdaptor) -> Type:
    """The most exact type that all the buffers of a tensor can be given."""
    types = [buffer.type for buffer in buffers if isinstance(buffer.type, AnyMemRef)]
    declared = adaptor.converter.convert_type(tensor.type)
    if not types or not isinstance(declared, AnyMemRef):
        return declared
    joined = joined_type(types)
    is_encoded = adaptor.converter.options.encoding_is_memory_space and declared.memory_space
    return declared if is_encoded and joined.memory_space is not declared.memory_space else joined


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
    return with_dynamic_layout(type_) if adaptor.plan.is_strided(argument) else type_


class BufferizeChoice(OpConversionPattern[ChoiceLike, BufferAdaptor]):
    """Bufferizes a `ChoiceLike` op: first its regions, then each result by what those yield.

    A result that is the same outer buffer in every region is replaced by that buffer.
    """

    def match_and_rewrite(
        self, op: ChoiceLike, adaptor: BufferAdaptor, rewriter: ConversionPatternRewriter
    ) -> None:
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
    """Bufferizes a `LoopLike` op. An iter_arg that is equivalent to its init value is dropped."""

    def match_and_rewrite(
        self, op: LoopLike, adaptor: BufferAdaptor, rewriter: ConversionPatternRewriter
    ) -> None:
        loop = _LoopConversion(op, adaptor)
        first_types = loop.types_on_entry()
        initial = loop.carry(0, loop.inits, first_types, adaptor)
        types = first_types
        for index, region in enumerate(op.regions):
            result_types = loop.convert_arguments(index, types)
            legalize_body(region, rewriter)
            end = region.entry.terminator
            assert isinstance(end, Terminator)
            inner = adaptor.of(end)
            yielded = buffers_to_pass(end.forwarded, inner)
            following = (index + 1) % len(op.regions)
            types = [value.type for value in yielded] if following else first_types
            carried = loop.carry(following, yielded, types, inner)
            rewriter.set_operands(end, [*end.operands[: end.control_operands], *carried])
        controls = op.operands[: len(op.operands) - len(loop.inits)]
        regions = [rewriter.take_region(region) for region in op.regions]
        new = rewriter.at(op).insert(op.carrying(controls, initial, result_types, regions))
        results = iter(new.results)
        rewriter.replace_op(op, [loop.init_of(arg) or next(results) for arg in loop.arguments[-1]])


class _LoopConversion:
    def __init__(self, op: LoopLike, adaptor: BufferAdaptor) -> None:
        self.op, self.adaptor = op, adaptor
        self.arguments = [op.carried(region) for region in op.regions]
        self.inits = buffers_to_pass(op.initial_values, adaptor)

    def init_of(self, argument: Value) -> Value | None:
        """The init buffer that an iter_arg is equivalent to, if any."""
        position = self.adaptor.plan.equivalent_init(argument)
        return None if position is None else self.inits[position]

    def types_on_entry(self) -> list[Type]:
        """The new type of each iter_arg of the first region."""
        return [
            _carried_type(argument, buffer, self.adaptor) if is_tensor(argument) else argument.type
            for argument, buffer in zip(self.arguments[0], self.inits, strict=True)
        ]

    def convert_arguments(self, region: int, types: Sequence[Type]) -> list[Type]:
        """Gives a region's iter_args these types, and returns those that are still carried."""
        entry, carried = self.op.regions[region].entry, []
        signature = SignatureConversion(value.type for value in entry.arguments)
        for argument, type_ in zip(self.arguments[region], types, strict=True):
            if init := self.init_of(argument):
                signature.replace_input(argument.index, [init])
            else:
                signature.remap_input(argument.index, [type_])
                carried.append(type_)
        self.adaptor.rewriter.apply_signature_conversion(entry, signature)
        return carried

    def carry(
        self, region: int, values: Sequence[Value], types: Sequence[Type], adaptor: BufferAdaptor
    ) -> list[Value]:
        """The values to pass to a region.

        If an equivalent iter_arg is given another buffer, that is copied into the init buffer.
        """
        carried = []
        for argument, value, type_ in zip(self.arguments[region], values, types, strict=True):
            init = self.init_of(argument)
            if init is None:
                carried.append(convert_buffer(value, type_, adaptor))
            elif without_casts(value) is not without_casts(init):
                adaptor.buffers.copy(as_buffer(value), as_buffer(init), WRONG_LAYOUT)
        return carried


def buffers_to_pass(values: Sequence[Value], adaptor: BufferAdaptor) -> list[Value]:
    """The buffers for values that a loop, a branch or a call passes on, which counts as a write.

    Without a plan nothing is written in place, so each buffer is passed as it is.
    """
    is_planned = adaptor.plan.decisions(adaptor.op) is not None
    fetch = adaptor.writable if is_planned else adaptor.__getitem__
    is_call = isinstance(adaptor.op, CallLike)
    return [fetch(value) if is_call or is_tensor(value) else value for value in values]


@conversion_pattern
def bufferize_branch(
    op: BranchLike, adaptor: BufferAdaptor, rewriter: ConversionPatternRewriter
) -> None:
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
        decisions = [d for d in adaptor.plan.decisions(by) or () if d.write.tensor is tensor]
        cause = next((d.cause for d in decisions if d.cause), None) if decisions else UNANALYZED
        if cause:  # an earlier commit could overwrite the source
            source = inner.buffers.duplicate(source, cause)
        pending.append((by, source, target, window))
    for by, source, target, window in pending:
        buffers = adaptor.of(by).buffers
        adaptor.rewriter.before(end)
        place = buffers.subview(target, window, source.type.shape) if window else target
        buffers.copy(source, place, Cause("inserted"))
    return bool(pending)
