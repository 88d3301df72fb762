"""Bufferizes the scf dialect."""

from conversion import (
    ConversionPatternRewriter,
    Op,
    RewritePatternSet,
    Rewriter,
    SignatureConversion,
    Value,
    conversion_pattern,
)
from dialects.bufferization import (
    BufferAdaptor,
    BufferizeChoice,
    BufferizeLoop,
    BufferizePass,
    BufferizeTypeConverter,
    Commit,
    TensorEffects,
    before_analysis,
    commit_all,
    is_tensor,
    legalize_body,
    tensor_effects,
    window_key,
)
from dialects.bufferization.ops import ToBufferOp
from dialects.memref.ops import AllocaScopeOp
from dialects.scf import ops
from dialects.tensor.ops import DimOp, ExtractSliceOp, ParallelInsertSliceOp


def _commits(op: ops.ForallOp) -> list[Commit]:
    insertions = op.body.entry.terminator.regions[0].entry
    return [
        Commit(insert, insert.source, insert.dest, insert.window)
        for insert in insertions
        if isinstance(insert, ParallelInsertSliceOp)
    ]


@before_analysis
def _redirect_foreign_reads(op: ops.ForallOp, rewriter: Rewriter) -> None:
    """A read of `shared_outs` outside the windows that the thread inserts gets the init tensor."""
    own = {(commit.argument, window_key(commit.window)) for commit in _commits(op) if commit.window}

    def reads_other_windows(user: Op, shared: Value) -> bool:
        if isinstance(user, ExtractSliceOp):
            return (shared, window_key(user.window)) not in own
        if isinstance(user, ToBufferOp):  # mlir-opt has turned an insertion into a write of it
            return user.read_only
        return not isinstance(user, DimOp | ParallelInsertSliceOp)

    for shared, initial in zip(op.shared_arguments, op.shared_outs, strict=True):
        for user in list(shared.users):
            if isinstance(user, ParallelInsertSliceOp) and user.source is shared:
                if user.dest is not shared:
                    rewriter.set_operand(user, 0, initial)
            elif reads_other_windows(user, shared):
                rewriter.set_operands(user, [initial if v is shared else v for v in user.operands])


@tensor_effects
def _forall(op: ops.ForallOp, effects: TensorEffects) -> None:
    for entry in zip(op.shared_outs, op.shared_arguments, op.results, strict=True):
        effects.enters(*entry)
    for commit in _commits(op):
        effects.commits(*commit)


@conversion_pattern
def bufferize_forall(
    op: ops.ForallOp, adaptor: BufferAdaptor, rewriter: ConversionPatternRewriter
) -> None:
    buffers = [adaptor.writable(tensor) for tensor in op.shared_outs]
    _redirect_foreign_reads(op, rewriter)
    commits, end = _commits(op), op.body.entry.terminator
    signature = SignatureConversion(argument.type for argument in op.body.entry.arguments)
    for argument, buffer in zip(op.shared_arguments, buffers, strict=True):
        signature.replace_input(argument.index, [buffer])
    rewriter.apply_signature_conversion(op.body.entry, signature)
    legalize_body(op.body, rewriter, but=ops.InParallelOp)
    commit_all(_commits(op), end, adaptor)
    for commit in commits:
        rewriter.erase_op(commit.by)
    bounds = [() if is_tensor(value) else (value,) for value in op.operands]
    rewriter.at(op).insert(op.rebuilt(bounds, (), [rewriter.take_region(op.body)]))
    rewriter.replace_op(op, buffers)


@before_analysis
def _make_reduction_sequential(op: ops.ParallelOp, rewriter: Rewriter) -> None:
    """A reduction of tensors becomes a nest of `scf.for`, so that one buffer can accumulate."""
    if any(map(is_tensor, op.results)):
        op.make_sequential(rewriter)


@conversion_pattern
def bufferize_parallel(
    op: ops.ParallelOp, adaptor: BufferAdaptor, rewriter: ConversionPatternRewriter
) -> None:
    _make_reduction_sequential(op, rewriter)


def populate_scf_bufferize_patterns(
    converter: BufferizeTypeConverter, patterns: RewritePatternSet
) -> None:
    """Adds the patterns for scf's loops and branches, and for `memref.alloca_scope`."""
    choices = ops.IfOp, ops.IndexSwitchOp, ops.ExecuteRegionOp, AllocaScopeOp
    patterns.add(BufferizeChoice(converter).only(*choices))
    patterns.add(BufferizeLoop(converter).only(ops.ForOp, ops.WhileOp))
    patterns.add(bufferize_forall(converter), bufferize_parallel(converter))


class ScfBufferize(BufferizePass, name="scf-bufferize"):
    """Bufferize the scf dialect."""

    def populate(self, converter: BufferizeTypeConverter, patterns: RewritePatternSet) -> None:
        populate_scf_bufferize_patterns(converter, patterns)
