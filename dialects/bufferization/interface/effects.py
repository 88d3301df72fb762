"""What an op does with its tensors. The analysis knows no more of an op than this."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from enum import Enum
from typing import TYPE_CHECKING, Any, NamedTuple

from conversion import Attribute, IRError, Op, Rewriter, TensorLike, Value, first_parameter_classes
from conversion.support import TypeVar
from dialects.common.windows import Window

if TYPE_CHECKING:
    from dialects.bufferization.inplace.places import Place
    from dialects.bufferization.interface.copies import Cause

_Op = TypeVar("_Op", bound=Op)


class Cure(Enum):
    """Where a write goes."""

    IN_PLACE = "in place"
    NEW = "to a new buffer, since the old elements are not needed"
    REFILL = "to a new buffer that is filled again"
    REUSE = "to the buffer of an input that is needed no more"
    COPY = "to a copy"


class Recipe(NamedTuple):
    """How to make a tensor again rather than copy it."""

    sizes: Sequence[Value] | None
    """Its dynamic sizes, if they are known without its buffer."""
    memory_space: Attribute | None = None
    filler: Value | None = None
    """The value of every element; None if they are undefined."""


class Read:
    """An op needs the elements of a tensor, or of a window of it, or all but that window."""

    __slots__ = (
        "edge",
        "is_lasting",
        "moment",
        "op",
        "order",
        "outside",
        "place",
        "tensor",
        "window",
        "write",
    )

    place: Place
    outside: Place | None

    def __init__(self, op: Op, tensor: Value, order: object = None) -> None:
        self.op, self.tensor, self.order = op, tensor, order
        self.moment = 0
        self.is_lasting = False
        """Whether it goes on, on every path, from the op until `moment`."""
        self.window: Window | None = None
        self.write: Write | None = None
        """The write for whose sake the destination is read."""
        self.edge = -1
        """For a branch, which successor the tensor is passed to."""


class Write:
    """An op changes the buffer of a tensor; `cure` is what the plan decided."""

    __slots__ = (
        "cause",
        "conflict",
        "cure",
        "hands_over",
        "order",
        "reads",
        "recipe",
        "result",
        "reused",
        "source",
        "tensor",
        "window",
    )

    def __init__(self, tensor: Value, result: Value | None, reads: bool, order: object) -> None:
        self.tensor, self.result, self.reads, self.order = tensor, result, reads, order
        self.window: Window | None = None
        self.source: Value | None = None
        self.hands_over = False
        """Whether the buffer then belongs to something that the analysis does not follow."""
        self.cure = Cure.COPY
        self.cause: Cause | None = None
        self.conflict: Read | None = None
        self.recipe: Recipe | None = None
        self.reused: Value | None = None


class Alias(NamedTuple):
    """A result that may share memory with other tensors of the op."""

    result: Value
    sources: Sequence[Value | Write]
    relation: str
    """`same`, `window`, `reshape`, `either` (any one source, whole) or `part` (who knows)."""
    window: Window | None = None
    is_writable: bool = True
    is_contiguous: bool = True


class Creation(NamedTuple):
    """A result in memory of its own."""

    result: Value
    recipe: Recipe | None = None
    is_constant: bool = False


class Commit(NamedTuple):
    """See `TensorEffects.commits`."""

    by: Op
    source: Value
    argument: Value
    window: Window | None


class TensorEffects:
    """Collects the effects of one op.

    A tensor operand that is not mentioned is read. A tensor result that is not mentioned may be
    a view of any operand, and is never written.
    """

    __slots__ = (
        "all_commits",
        "all_reads",
        "all_writes",
        "arguments",
        "entries",
        "measured",
        "op",
        "outputs",
    )

    def __init__(self, op: Op) -> None:
        self.op = op
        self.all_reads: list[Read] = []
        self.all_writes: list[Write] = []
        self.outputs: list[Alias | Creation] = []
        self.arguments: Sequence[Write] = ()
        """For a call, one for each tensor argument; those that it only reads are in place."""
        self.measured: tuple[Value, ...] = ()
        self.entries: tuple[tuple[Value, Value | Write], ...] = ()
        self.all_commits: tuple[Commit, ...] = ()

    def reads(self, tensor: Value, *, elementwise: object = None) -> None:
        """The op reads the tensor's elements.

        With `elementwise=True` here and on a write, each element is read before the one at the
        same position is written, and never after. Any other value that is equal on both names
        an order of access that they share.
        """
        if isinstance(tensor.type, TensorLike):
            self.all_reads.append(Read(self.op, tensor, elementwise or None))

    def measures(self, tensor: Value) -> None:
        """The op needs only the tensor's shape."""
        self.measured += (tensor,)

    def writes(
        self,
        tensor: Value,
        result: Value | None = None,
        *,
        overwrites: bool = False,
        elementwise: object = None,
    ) -> Write:
        """The op changes the tensor's buffer, which then holds `result`.

        With `overwrites`, it writes every element and needs none of the old ones.
        """
        write = Write(tensor, result, not overwrites, elementwise or None)
        self.all_writes.append(write)
        if not overwrites:
            self.all_reads.append(read := Read(self.op, tensor, write.order))
            read.write = write
        return write

    def fills(self, tensor: Value, result: Value, filler: Value) -> None:
        """`result` is `tensor` with `filler` in every element, so it can be made again."""
        self.writes(tensor, result, overwrites=True).recipe = Recipe(None, None, filler)

    def inserts(self, source: Value, tensor: Value, result: Value, window: Window | None) -> None:
        """`result` is `tensor` with `source` in a window, or in the whole of it."""
        write = self.writes(tensor, result, overwrites=window is None)
        if window is not None:
            write.window = self.all_reads[-1].window = window
        write.source = source
        self.reads(source)

    def views(
        self, tensor: Value, result: Value, *, window: Window | None = None, reshapes: bool = False
    ) -> None:
        """`result` is the tensor itself, a window of it, or its elements in another shape.

        The elements keep their order. For a transpose or any other view, use `aliases`.
        """
        relation = "window" if window else "reshape" if reshapes else "same"
        self.outputs.append(Alias(result, (tensor,), relation, window))

    def aliases(self, result: Value, *tensors: Value) -> None:
        """`result` is one of the tensors, or any view of one."""
        for tensor in tensors:
            self.reads(tensor)
        self.outputs.append(Alias(result, tensors, "part", is_contiguous=False))

    def creates(self, result: Value, *, elementwise: bool = False) -> None:
        """`result` gets a new buffer, from `adaptor.allocate`.

        With `elementwise`, that may be the buffer of an input that is read elementwise.
        """
        if elementwise:
            self.all_writes.append(Write(result, result, False, True))
        else:
            self.outputs.append(Creation(result))

    def creates_uniform(self, result: Value, recipe: Recipe) -> None:
        """`result` gets a new buffer whose elements are undefined, or all the same."""
        self.outputs.append(Creation(result, recipe))

    def creates_constant(self, result: Value) -> None:
        """`result` lies in memory that is never written."""
        self.outputs.append(Creation(result, is_constant=True))

    def enters(self, tensor: Value, argument: Value, result: Value | None = None) -> None:
        """A block argument stands for the tensor. With `result`, iterations write it in place."""
        if result is None:
            self.reads(tensor)
        self.entries += ((argument, tensor if result is None else self.writes(tensor, result)),)

    def commits(self, by: Op, source: Value, argument: Value, window: Window | None = None) -> None:
        """The op `by`, which ends an iteration, puts `source` into an argument of `enters`."""
        self.all_reads.append(Read(by, source))
        self.all_commits += (Commit(by, source, argument, window),)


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


def check_results(effects: TensorEffects) -> None:
    """Raises if an operand was declared as a result, which types alone cannot tell apart."""
    op = effects.op
    declared = {output.result for output in effects.outputs}
    if not declared.union(write.result for write in effects.all_writes).isdisjoint(op.operands):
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
