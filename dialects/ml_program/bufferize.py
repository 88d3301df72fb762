"""Turns globals of tensors into `memref.global`s.

Before the analysis, each load becomes a copy out of the global, and each store a copy into it. That
is right whatever else the program does. After the conversion, `coalescing` drops the copies that
nothing can observe.
"""

from collections.abc import Callable, Sequence

from conversion import (
    UNIT,
    Attribute,
    Block,
    ConversionPatternRewriter,
    Effect,
    ElementsAttr,
    IsolatedFromAbove,
    MemRefType,
    Op,
    Operand,
    RewritePatternSet,
    Rewriter,
    Symbols,
    TensorType,
    Value,
    compatible_shapes,
    conversion_pattern,
    expect,
    is_memref_element,
    operand,
)
from dialects.bufferization import (
    BufferAdaptor,
    BufferBuilder,
    BufferizationOptions,
    BufferizePass,
    BufferizeTypeConverter,
    Cause,
    ToTensorOp,
    is_tensor,
)
from dialects.memref import ops as memref
from dialects.ml_program import ops
from dialects.ml_program.accessors import inline_accessors
from dialects.ml_program.coalescing import coalesce_copies
from dialects.ml_program.state import LOADED, STORED
from dialects.ml_program.subgraphs import make_sequential


class _KeepOp(Op, name="ml_program.keep", effects=Effect.WRITE):
    """Reads a stored tensor during the analysis, so that no write takes its buffer."""

    tensor: Operand[TensorType]


@conversion_pattern
def _erase_keep(op: _KeepOp, adaptor: BufferAdaptor, rewriter: ConversionPatternRewriter) -> None:
    rewriter.erase_op(op)


class _CopyInOp(Op, name="ml_program.copy_in"):
    """Stands for a store during the analysis."""

    tensor: Operand[TensorType]
    memory: Operand[MemRefType] = operand(effects=Effect.WRITE)


@conversion_pattern
def _copy_in(op: _CopyInOp, adaptor: BufferAdaptor, rewriter: ConversionPatternRewriter) -> None:
    buffers = BufferBuilder(rewriter, adaptor.converter.options, ops.GlobalStoreOp.name)
    buffers.copy(adaptor[op.tensor], op.memory, Cause("asked for"))
    rewriter.erase_op(op)


def _buffer_global(op: ops.GlobalOp, converter: BufferizeTypeConverter) -> memref.GlobalOp | None:
    """What the global becomes. None if it has no static shape, or a value that is no elements."""
    type_, value = op.type, op.value
    if not isinstance(type_, TensorType) or not is_memref_element(type_.element):
        return None
    if isinstance(value, ElementsAttr):
        if not compatible_shapes(value.type, type_) or value.type.element is not type_.element:
            return None
        type_ = type_ if op.is_mutable else type_.replace(shape=value.type.shape)
    elif value is not None and not isinstance(value, ops.ExternAttr):
        return None
    buffer = converter.convert_type(type_)
    if not isinstance(buffer, MemRefType) or buffer.count is None:
        return None
    contents: Attribute | None = UNIT if value is None else None
    if isinstance(value, ElementsAttr):
        contents = value.replace(type=buffer.tensor_type())
    alignment = None if contents is None else converter.options.alignment
    return memref.GlobalOp(
        op.sym_name, buffer, contents, op.sym_visibility, not op.is_mutable, alignment
    )


def _lower_accesses(
    accesses: Sequence[ops.AccessOp], new: memref.GlobalOp, options: BufferizationOptions
) -> None:
    """Rewrites the loads and stores of one global, which are given in the order of the text."""
    rewriter = Rewriter()
    buffers = BufferBuilder(rewriter, options)
    loading, storing = (
        {op.enclosing(IsolatedFromAbove) for op in accesses if isinstance(op, kind)}
        for kind in (ops.LoadOp, ops.StoreOp)
    )
    updating = loading & storing  # elsewhere, a write in place would only force a copy
    updates = [op for op in accesses if op.enclosing(IsolatedFromAbove) in updating]
    _keep_stored_tensors(updates, rewriter)
    writable = set(updates)
    for op in accesses:
        rewriter.at(op)
        source = rewriter.insert(memref.GetGlobalOp(new.sym_name, new.type))
        source.origin = source.origin.noting(STORED if isinstance(op, ops.StoreOp) else LOADED)
        results: list[Value] = []
        if isinstance(op, ops.StoreOp):
            rewriter.insert(_CopyInOp(expect(op.value, TensorType), source.result))
        elif isinstance(op, ops.LoadOp):
            buffers.op_name, type_ = op.name, expect(op.result, TensorType).type
            if new.constant:
                buffer = buffers.cast(source.result, new.type.replace(shape=type_.shape))
            else:
                buffer = buffers.duplicate(source.result, Cause("state"))
            load = ToTensorOp(buffer, type_, restrict=True, writable=op in writable)
            results.append(rewriter.insert(load).result)
        if len(results) < len(op.results):
            results.append(rewriter.insert(ops.TokenOp()).token)
        rewriter.replace_op(op, results)


def _keep_stored_tensors(accesses: Sequence[ops.AccessOp], rewriter: Rewriter) -> None:
    """Keeps each stored tensor live until the next access, unless that is another store.

    The tensor may come to share the global's buffer, so nothing may write it in place meanwhile.
    """
    following: dict[Block, tuple[Op, ops.AccessOp]] = {}
    for op in reversed(accesses):
        until, access = following.get(op.block) or (op.block.terminator, None)
        if isinstance(op, ops.StoreOp) and not isinstance(access, ops.StoreOp):
            rewriter.at(op).before(until).insert(_KeepOp(expect(op.value, TensorType)))
        following |= {outer.parent: (outer, op) for outer in op.ancestors() if outer.parent}


def _accesses_by_global(root: Op) -> dict[ops.GlobalOp, list[ops.AccessOp]]:
    """Leaves out a global that another kind of op names, or that `get_global` could not reach."""
    symbols, accesses = Symbols(), {op: list[ops.AccessOp]() for op in root.find(ops.GlobalOp)}
    pinned: set[Op] = set()
    for op in root.walk() if accesses else ():
        if not isinstance(op, ops.AccessOp):
            pinned.update(symbols.named_by(op))
        elif (definition := op.definition(symbols)) is symbols.lookup(op, op.variable.name):
            accesses.get(definition, []).append(op)
        else:
            pinned.add(definition)
    return {op: found for op, found in accesses.items() if op not in pinned}


class MLProgramBufferize(BufferizePass, name="ml-program-bufferize"):
    """Turn ml_program globals of tensors into memref globals."""

    def prepare(
        self, root: Op, converter: BufferizeTypeConverter, skips: Callable[[Op], bool]
    ) -> None:
        rewriter = Rewriter()
        for subgraph in root.find(ops.SubgraphOp):
            values = (v for op in subgraph.walk() for v in (*op.operands, *op.results))
            if subgraph is not root and not skips(subgraph) and any(map(is_tensor, values)):
                make_sequential(subgraph, rewriter)
        if any(op.is_mutable and not skips(op) for op in root.find(ops.GlobalOp)):
            inline_accessors(root, skips)
        for old, accesses in _accesses_by_global(root).items():
            if not skips(old) and (new := _buffer_global(old, converter)):
                _lower_accesses(accesses, new, converter.options)
                others = {
                    k: a for k, a in old.attributes.items() if k not in old.declaration.inherent
                }
                new.attributes = new.attributes.updated(others)
                rewriter.at(old).replace_op(old, new)

    def populate(self, converter: BufferizeTypeConverter, patterns: RewritePatternSet) -> None:
        patterns.add(_erase_keep(converter), _copy_in(converter))

    def complete(self, root: Op, converter: BufferizeTypeConverter) -> None:
        coalesce_copies(root, converter.options)
