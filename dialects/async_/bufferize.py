"""Makes each `!async.value` of a tensor one of a buffer.

That happens before the analysis, which then sees a `to_buffer` where a tensor goes into a value and
a `to_tensor` where it comes out. So each value has a buffer of its own, which nothing writes while
another op can still await it. Tensors that a task only uses need none of this: the analysis knows
that its region runs until it is awaited.
"""

from collections.abc import Callable
from typing import Any

from conversion import (
    UNIT,
    Adaptor,
    Block,
    BufferLike,
    Builder,
    ConversionTarget,
    FunctionLike,
    Op,
    Region,
    RewritePatternSet,
    Rewriter,
    Symbols,
    TensorLike,
    Type,
    TypeConverter,
    Value,
    apply_partial_conversion,
    expect,
    populate_structural_patterns,
    walk_nested,
)
from conversion.analysis import ALLOCATED_BY_PASS
from dialects.async_ import ops
from dialects.async_.functions import make_plain_call, make_plain_function
from dialects.async_.structural import populate_async_structural_patterns
from dialects.async_.types import ValueType
from dialects.bufferization import (
    BufferizePass,
    BufferizeTypeConverter,
    ToBufferOp,
    ToTensorOp,
)


def _has_tensor(type_: Type) -> bool:
    return any(isinstance(part, TensorLike) for part in walk_nested(type_))


class _ValueConverter(TypeConverter[Adaptor]):
    """Converts the tensors inside values; for async ops, with `is_inside`, all others too."""

    def __init__(self, buffers: BufferizeTypeConverter, is_inside: bool) -> None:
        super().__init__()
        self._buffers = buffers
        self.made: list[ToTensorOp] = []
        self.add_conversion(ValueType, self._with_buffers)
        self.add_source_materialization(ValueType, lambda b, t, new: self._rewrap(b, new[0], t))
        self.add_target_materialization(ValueType, lambda b, old, t: [self._rewrap(b, old, t[0])])
        if is_inside:
            self.add_conversion(TensorLike, self._with_buffers)
            self.add_source_materialization(
                TensorLike, lambda b, t, new: self._materialize(b, new[0], t)
            )
            self.add_target_materialization(
                TensorLike, lambda b, old, t: [self._materialize(b, old, t[0])]
            )

    def _with_buffers(self, type_: Type) -> Type:
        if isinstance(type_, ValueType):
            return ValueType(self._with_buffers(type_.payload))
        return self._buffers.convert_type(type_) if isinstance(type_, TensorLike) else type_

    def _materialize(
        self, builder: Builder, value: Value, type_: Type
    ) -> Value[Any]:  # Any: `type_`
        if isinstance(type_, ValueType):
            return self._rewrap(builder, value, type_)
        if isinstance(type_, BufferLike):
            return builder.insert(ToBufferOp.create([value], [type_])).result
        self.made.append(builder.insert(ToTensorOp.create([value], [type_], {"restrict": UNIT})))
        return self.made[-1].result

    def _rewrap(self, builder: Builder, value: Value, type_: Type) -> Value[Any]:  # Any: as above
        """For an op that keeps its types, a task converts the value once it is ready."""
        assert isinstance(type_, ValueType)
        source = expect(value, ValueType)
        body = Block([source.type.payload])
        task = builder.insert(ops.ExecuteOp((), [source], [type_], Region(body)))
        with builder.excursion():
            builder.at_end(body)
            builder.insert(
                ops.YieldOp([self._materialize(builder, body.arguments[0], type_.payload)])
            )
        return task.outputs[0]


def _convert_values(root: Op, buffers: BufferizeTypeConverter, skips: Callable[[Op], bool]) -> None:
    inside, outside = (_ValueConverter(buffers, is_inside) for is_inside in (True, False))
    patterns, target = RewritePatternSet(), ConversionTarget()
    populate_structural_patterns(outside, patterns, target)
    populate_async_structural_patterns(inside, patterns, target)
    kept = {
        op
        for op in root.walk()
        if skips(op) or isinstance(op, ops.FuncOp | ops.CallOp | ops.ReturnOp)
    }
    for kind in set(map(type, kept)):
        target.add_dynamically_legal_op(kind, lambda op: op in kept or None)
    apply_partial_conversion(root, target, patterns)
    rewriter = Rewriter()
    for op in inside.made:
        if op.is_live and _is_only_consumer(op):
            rewriter.modify(op, writable=True)


def _source_of(buffer: Value) -> tuple[Op, Value] | None:
    """The op that takes a buffer out of a value, and that value."""
    owner = buffer.owner
    if isinstance(owner, ops.AwaitOp):
        return owner, owner.source
    if isinstance(owner, Block) and isinstance(task := owner.parent_op, ops.ExecuteOp):
        return task, task.inputs[buffer.index]
    return None


def _has_one_use(value: Value) -> bool:
    return sum(user.operands.count(value) for user in value.users) == 1


def _is_only_consumer(op: ToTensorOp) -> bool:
    """Whether a task has made the buffer for this tensor alone."""
    if (source := _source_of(op.buffer)) is None:
        return False
    consumer, value = source
    task = value.owner
    if not isinstance(task, ops.ExecuteOp) or task.parent is not consumer.parent:
        return False
    yielded = task.body.entry.terminator.operands[value.index - 1]
    is_handed_over = isinstance(yielded.owner, ToBufferOp) and _has_one_use(yielded)
    return is_handed_over and _has_one_use(value) and op.parent is op.buffer.block


def _allocate_before(task: ops.ExecuteOp, rewriter: Rewriter) -> None:
    """Hoists a result of known size out of its task, so that it is freed like any other buffer."""
    body = task.body.entry
    for value, buffer in zip(task.outputs, body.terminator.operands, strict=True):
        source = buffer.owner
        if not isinstance(source, Op) or source.origin.note is not ALLOCATED_BY_PASS:
            continue
        if source.parent is body:
            if any(size.block is body for size in source.operands):
                continue
            rewriter.before(task).move(source)
        for user in list(value.users):
            received = (
                user.body.entry.arguments if isinstance(user, ops.ExecuteOp) else user.results
            )
            for other in received:
                if _source_of(other) == (user, value):
                    rewriter.replace_all_uses(other, buffer)


class AsyncBufferize(BufferizePass, name="async-bufferize"):
    """Bufferize the tensors in async values, wherever those are passed."""

    def prepare(
        self, root: Op, converter: BufferizeTypeConverter, skips: Callable[[Op], bool]
    ) -> None:
        rewriter, symbols, nested = Rewriter(), Symbols(), root.walk()[1:]
        functions = {
            op: None
            for op in nested
            if isinstance(op, ops.FuncOp) and _has_tensor(op.function_type) and not skips(op)
        }
        for op in nested if functions else ():
            if isinstance(op, ops.CallOp) and symbols.lookup(op, op.callee) in functions:
                make_plain_call(op, rewriter)
        for function in functions:
            make_plain_function(function, rewriter)
        types = {value.type for op in root.walk() for value in (*op.operands, *op.results)}
        types.update(op.signature_type for op in root.find(FunctionLike))
        parts = (part for type_ in types for part in walk_nested(type_))
        if any(isinstance(part, ValueType) and _has_tensor(part) for part in parts):
            _convert_values(root, converter, skips)

    def complete(self, root: Op, converter: BufferizeTypeConverter) -> None:
        rewriter = Rewriter()
        for task in root.find(ops.ExecuteOp):
            _allocate_before(task, rewriter)
