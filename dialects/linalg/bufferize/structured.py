"""Bufferizes the structured ops, `softmax` and `tiled_loop`."""

from collections.abc import Sequence
from functools import lru_cache

from conversion import (
    AffineConstant,
    AffineMap,
    ConversionPatternRewriter,
    Op,
    ShapedType,
    SignatureConversion,
    TensorLike,
    Type,
    Value,
    conversion_pattern,
)
from dialects.bufferization import (
    BufferAdaptor,
    Commit,
    TensorEffects,
    commit_all,
    is_tensor,
    legalize_body,
    tensor_effects,
)
from dialects.linalg import ops
from dialects.linalg.structured import StructuredOp

Access = tuple[object, bool]
"""The order in which an operand is accessed, if it is elementwise, and whether all of it is."""


@lru_cache(maxsize=1 << 10)
def _accesses(maps: Sequence[AffineMap], types: Sequence[Type]) -> list[Access]:
    """For each operand of a structured op with these indexing maps, how it is accessed."""
    shapes = [type_.shape if isinstance(type_, ShapedType) else () for type_ in types]
    accesses: list[Access] = []
    for function, shape in zip(maps, shapes, strict=True):
        pairs = zip(function.results, function.positions, shape, strict=False)
        loops = [
            loop for result, loop, size in pairs if result is not AffineConstant(0) or size != 1
        ]
        is_dense = None not in loops and len(set(loops)) == len(loops)
        is_bijective = is_dense and len(loops) == function.dims
        # A loop that an output lacks may have no iterations, and then nothing is written.
        is_certain = is_bijective or all(size for sizes in shapes for size in sizes)
        accesses.append((("loops", *loops) if is_bijective else None, is_dense and is_certain))
    return accesses


@tensor_effects
def _structured(op: StructuredOp, effects: TensorEffects) -> None:
    operands, inputs = op.operands, op.input_count
    if isinstance(op, ops.FillOp) and op.results and not is_tensor(operands[0]):
        effects.fills(operands[1], op.results[0], operands[0])
        return
    accesses = _accesses(tuple(op.maps()), tuple([value.type for value in operands]))
    results = iter(op.results)
    for index, value in enumerate(operands):
        if isinstance(value.type, TensorLike):
            order, is_whole = accesses[index]
            if index >= inputs:
                overwrites = is_whole and not op.uses_element(index)
                effects.writes(value, next(results, None), overwrites=overwrites, elementwise=order)
            elif op.uses_element(index):
                effects.reads(value, elementwise=order)
            else:
                effects.measures(value)


def _on_buffers(op: Op, inputs: int, adaptor: BufferAdaptor) -> list[Value]:
    """The operands, of which all but the first `inputs` are written."""
    read = [adaptor[value] if is_tensor(value) else value for value in op.operands[:inputs]]
    return read + [adaptor.writable(value) for value in op.operands[inputs:]]


@conversion_pattern
def bufferize_structured(
    op: StructuredOp | ops.SoftmaxOp, adaptor: BufferAdaptor, rewriter: ConversionPatternRewriter
) -> None:
    if op.results and adaptor.plan.is_unneeded(op.results[0]):
        rewriter.erase_op(op)
        return
    inputs = op.input_count if isinstance(op, StructuredOp) else 1
    operands = _on_buffers(op, inputs, adaptor)
    written = [new for old, new in zip(op.operands, operands, strict=True) if old is not new]
    if not (isinstance(op, ops.CopyOp) and operands[0] is operands[1]):
        regions = map(rewriter.take_region, op.regions)
        rewriter.insert(op.create(operands, (), op.attributes, regions))
    rewriter.replace_op(op, written[len(written) - len(op.results) :])


@tensor_effects
def _softmax(op: ops.SoftmaxOp, effects: TensorEffects) -> None:
    effects.reads(op.input)
    if op.results:
        effects.writes(op.output, op.results[0], overwrites=True)


def _commits(op: ops.TiledLoopOp) -> list[Commit]:
    end = op.body.entry.terminator
    pairs = zip(end.operands, filter(is_tensor, op.output_arguments), strict=True)
    return [Commit(end, source, argument, None) for source, argument in pairs]


@tensor_effects
def _tiled_loop(op: ops.TiledLoopOp, effects: TensorEffects) -> None:
    results = iter(op.results)
    for value, argument in zip(op.inputs, op.input_arguments, strict=True):
        if is_tensor(value):
            effects.enters(value, argument)
    for value, argument in zip(op.outputs, op.output_arguments, strict=True):
        if is_tensor(value):
            effects.enters(value, argument, next(results))
    for commit in _commits(op):
        effects.commits(*commit)


@conversion_pattern
def bufferize_tiled_loop(
    op: ops.TiledLoopOp, adaptor: BufferAdaptor, rewriter: ConversionPatternRewriter
) -> None:
    """What the body yields is copied to the outputs, so its writes count even on tensors."""
    commits, end = _commits(op), op.body.entry.terminator
    operands = _on_buffers(op, len(op.operands) - len(op.outputs), adaptor)
    types = [value.type for value in operands[2 * len(op.steps) :]]
    signature = SignatureConversion(argument.type for argument in op.body.entry.arguments)
    for index, type_ in enumerate(types):
        signature.remap_input(index, [type_])
    rewriter.apply_signature_conversion(op.body.entry, signature)
    legalize_body(op.body, rewriter)
    has_copied = commit_all(commits, end, adaptor)
    rewriter.set_operands(end, ())
    loop = rewriter.at(op).insert(
        op.create(operands, (), op.attributes, [rewriter.take_region(op.body)])
    )
    if has_copied:  # iterations that each write a whole output cannot run at once
        rewriter.modify(loop, iterator_types=("reduction",) * len(op.steps))
    outputs = zip(op.outputs, loop.outputs, strict=True)
    rewriter.replace_op(op, [new for old, new in outputs if is_tensor(old)])
