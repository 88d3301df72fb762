"""What an op declares that it does with its tensors. The analysis knows no more of it than this."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from enum import Enum
from typing import Any, Final, Literal, NamedTuple

from conversion import Attribute, IRError, Op, Rewriter, TensorLike, Value, first_parameter_classes
from conversion.support import TypeVar
from dialects.common.windows import Window

_Op = TypeVar("_Op", bound=Op)


class Recipe(NamedTuple):
    """How to rematerialize a tensor, that is, to make it again rather than copy it."""

    sizes: Sequence[Value] | None
    """Its dynamic sizes, if they are known without its buffer."""
    memory_space: Attribute | None = None
    filler: Value | None = None
    """The value of every element; None if they are undefined."""


class WriteEffect:
    """An op changes the buffer of a tensor. Two writes of one tensor are different objects."""

    __slots__ = ("filler", "kind", "order", "reads", "result", "source", "tensor", "window")

    def __init__(
        self,
        tensor: Value,
        result: Value | None = None,
        reads: bool = True,
        order: object = None,
        *,
        window: Window | None = None,
        source: Value | None = None,
        filler: Value | None = None,
        kind: Literal["plain", "hands over", "must be in place"] = "plain",
    ) -> None:
        self.tensor: Final = tensor
        self.result: Final = result
        self.reads: Final = reads
        """Whether any of the old elements are needed."""
        self.order: Final = order
        """The `elementwise` value. A read with an equal one gets each element before this write."""
        self.window: Final = window
        """The part that is written, if not all may be."""
        self.source: Final = source
        """The tensor that is copied there."""
        self.filler: Final = filler
        """The value that every element gets."""
        self.kind: Final = kind


class ReadEffect:
    """An op needs the elements of a tensor."""

    __slots__ = ("edge", "op", "order", "tensor", "window", "write")

    def __init__(
        self,
        op: Op,
        tensor: Value,
        order: object = None,
        write: WriteEffect | None = None,
        window: Window | None = None,
        edge: int = -1,
    ) -> None:
        self.op: Final = op
        self.tensor: Final = tensor
        self.order: Final = order
        self.write: Final = write
        """The write whose destination is read. If that has a window, only the rest is read."""
        self.window: Final = window
        self.edge: Final = edge
        """For a branch, which successor the tensor is passed to."""


class Relation(Enum):
    """How a result relates to the tensors whose memory it shares."""

    EQUIVALENT = "the same elements in the same shape"
    WINDOW = "a window of them"
    RESHAPE = "the same elements in another shape"
    EITHER = "the whole of any one of them"
    UNKNOWN = "any part of any of them"


class Alias(NamedTuple):
    """A result that may share memory with other tensors of the op."""

    result: Value
    sources: Sequence[Value | WriteEffect]
    relation: Relation
    window: Window | None = None
    is_writable: bool = True
    is_contiguous: bool = True


class Creation(NamedTuple):
    """A result in memory of its own."""

    result: Value
    recipe: Recipe | None = None
    is_constant: bool = False


class Commit(NamedTuple):
    """A tensor that an iteration contributes to its loop's result: see `TensorEffects.commits`."""

    by: Op
    source: Value
    argument: Value
    window: Window | None


class DeclaredEffects:
    """All that one op has declared."""

    __slots__ = ("awaited", "commits", "entries", "measured", "outputs", "reads", "writes")

    def __init__(self) -> None:
        self.reads: list[ReadEffect] = []
        self.writes: list[WriteEffect] = []
        self.outputs: list[Alias | Creation] = []
        self.measured: tuple[Value, ...] = ()
        self.entries: tuple[tuple[Value, Value | WriteEffect], ...] = ()
        """Each block argument of `enters`, with what it stands for."""
        self.commits: tuple[Commit, ...] = ()
        self.awaited: tuple[Value, ...] = ()

    def add_write(self, op: Op, write: WriteEffect) -> WriteEffect:
        """Adds a write, and the read of its destination that goes with it."""
        self.writes.append(write)
        if write.reads:
            self.reads.append(ReadEffect(op, write.tensor, write.order, write))
        return write


class TensorEffects:
    """Collects the effects of one op: this is MLIR's `BufferizableOpInterface`.

    A tensor operand that is not mentioned is read. A tensor result that is not mentioned may be
    a view of any operand, and is never written.
    """

    __slots__ = ("_declared", "op")

    def __init__(self, op: Op, into: DeclaredEffects | None = None) -> None:
        self.op = op
        self._declared = into or DeclaredEffects()

    def reads(self, tensor: Value, *, elementwise: object = None) -> None:
        """The op reads the tensor's elements.

        With `elementwise=True` here and on a write, each element is read before the one at the
        same position is written, and never after. Any other value that is equal on both names
        an order of access that they share.
        """
        if isinstance(tensor.type, TensorLike):
            self._declared.reads.append(ReadEffect(self.op, tensor, elementwise or None))

    def measures(self, tensor: Value) -> None:
        """The op needs only the tensor's shape, and does not bufferize to a memory read."""
        self._declared.measured += (tensor,)

    def writes(
        self,
        tensor: Value,
        result: Value | None = None,
        *,
        overwrites: bool = False,
        elementwise: object = None,
    ) -> None:
        """The op changes the tensor's buffer, which then holds `result`: destination-passing style.

        With `overwrites`, it writes every element and needs none of the old ones.
        """
        write = WriteEffect(tensor, result, not overwrites, elementwise or None)
        self._declared.add_write(self.op, write)

    def fills(self, tensor: Value, result: Value, filler: Value) -> None:
        """`result` is `tensor` with `filler` in every element, so it can be rematerialized."""
        self._declared.add_write(self.op, WriteEffect(tensor, result, False, filler=filler))

    def inserts(self, source: Value, tensor: Value, result: Value, window: Window | None) -> None:
        """`result` is `tensor` with `source` in a window, or in the whole of it."""
        write = WriteEffect(tensor, result, window is not None, window=window, source=source)
        self._declared.add_write(self.op, write)
        self.reads(source)

    def materializes(self, source: Value, tensor: Value, result: Value) -> None:
        """Like `inserts` for the whole, but the write is in place or the pass fails."""
        write = WriteEffect(tensor, result, False, source=source, kind="must be in place")
        self._declared.add_write(self.op, write)
        self.reads(source)

    def hands_over(self, tensor: Value) -> None:
        """The tensor's buffer escapes, to code that may write it at any later time."""
        self._declared.add_write(self.op, WriteEffect(tensor, kind="hands over"))

    def views(
        self, tensor: Value, result: Value, *, window: Window | None = None, reshapes: bool = False
    ) -> None:
        """`result` is the tensor itself, a window of it, or its elements in another shape.

        The elements keep their order. For a transpose or any other view, use `aliases`.
        """
        whole = Relation.RESHAPE if reshapes else Relation.EQUIVALENT
        alias = Alias(result, (tensor,), Relation.WINDOW if window else whole, window)
        self._declared.outputs.append(alias)

    def aliases(self, result: Value, *tensors: Value) -> None:
        """`result` is one of the tensors, or any view of one."""
        for tensor in tensors:
            self.reads(tensor)
        self._declared.outputs.append(Alias(result, tensors, Relation.UNKNOWN, is_contiguous=False))

    def selects(self, result: Value, *tensors: Value) -> None:
        """`result` is the whole of one of the tensors."""
        self._declared.outputs.append(Alias(result, tensors, Relation.EITHER))

    def creates(self, result: Value, *, elementwise: bool = False) -> None:
        """`result` gets a new buffer, from `adaptor.allocate`.

        With `elementwise`, that may be the buffer of an input that is read elementwise.
        """
        if elementwise:
            self._declared.writes.append(WriteEffect(result, result, False, True))
        else:
            self._declared.outputs.append(Creation(result))

    def creates_uniform(self, result: Value, recipe: Recipe) -> None:
        """`result` gets a new buffer whose elements are undefined, or all the same."""
        self._declared.outputs.append(Creation(result, recipe))

    def creates_constant(self, result: Value) -> None:
        """`result` is in a buffer that is not writable."""
        self._declared.outputs.append(Creation(result, is_constant=True))

    def enters(self, tensor: Value, argument: Value, result: Value | None = None) -> None:
        """A block argument of one of the op's regions aliases the tensor.

        With `result`, it is like a `shared_outs` of `scf.forall`: the region writes it in place,
        and `result` is what it holds afterwards.
        """
        source: Value | WriteEffect = tensor
        if result is None:
            self.reads(tensor)
        else:
            source = self._declared.add_write(self.op, WriteEffect(tensor, result))
        self._declared.entries += ((argument, source),)

    def commits(self, by: Op, source: Value, argument: Value, window: Window | None = None) -> None:
        """The op `by`, which ends an iteration, inserts `source` into an argument of `enters`.

        This is what `tensor.parallel_insert_slice` does. The pattern builds it with `commit_all`.
        """
        self._declared.reads.append(ReadEffect(by, source))
        self._declared.commits += (Commit(by, source, argument, window),)

    def waits_for(self, tensor: Value) -> None:
        """The op stays on tensors until the op that makes this operand is converted."""
        self._declared.awaited += (tensor,)


Declare = Callable[[Any, TensorEffects], None]  # Any: the class of op that it is registered for
Prepare = Callable[[Any, Rewriter], None]

_DECLARED: dict[type[Op] | str, Declare] = {}
_PREPARATIONS: dict[type[Op] | str, Prepare] = {}


def tensor_effects(
    declare: Callable[[_Op, TensorEffects], None], name: str = ""
) -> Callable[[_Op, TensorEffects], None]:
    """Registers a function that declares the effects of the op that its first parameter has.

    With `name`, it is for the ops of that name, which may be unregistered.
    """
    _DECLARED.update(dict.fromkeys([name] if name else first_parameter_classes(declare), declare))
    return declare


def before_analysis(prepare: Callable[[_Op, Rewriter], None]) -> Callable[[_Op, Rewriter], None]:
    """Registers a rewrite that brings an op into the form that its effects describe."""
    _PREPARATIONS.update(dict.fromkeys(first_parameter_classes(prepare), prepare))
    return prepare


def declaration_for(kind: type[Op]) -> Declare | None:
    """The function that `tensor_effects` registered for the class."""
    keys: list[type | str] = [kind.name, *kind.__mro__]
    return next(filter(None, map(_DECLARED.get, keys)), None)


def declared_effects(op: Op) -> DeclaredEffects | None:
    """The effects of `op`, if a function is registered for it."""
    if (declare := declaration_for(type(op))) is None:
        return None
    effects = DeclaredEffects()
    declare(op, TensorEffects(op, effects))
    return effects


def check_results(op: Op, effects: DeclaredEffects) -> None:
    """Raises if an operand was declared as a result, which types alone cannot tell apart."""
    declared = {output.result for output in effects.outputs}
    if not declared.union(write.result for write in effects.writes).isdisjoint(op.operands):
        raise IRError(
            f"the effects of '{op.name}' give an operand where a result belongs",
            op.origin,
            help="the order is writes(t, result), views(t, result), but aliases(result, *ts)",
        )


def preparation_for(kind: type[Op]) -> Prepare | None:
    """The function that `before_analysis` registered for the class."""
    return next(filter(None, map(_PREPARATIONS.get, kind.__mro__)), None)


def is_tensor(value: Value) -> bool:
    """Whether the value's type bufferizes."""
    return isinstance(value.type, TensorLike)
