"""Stepping through ops, and what their meanings can ask for."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple, NoReturn

import numpy as np

from conversion.interpret.buffers import Buffer
from conversion.interpret.constants import attribute_data
from conversion.interpret.data import (
    Data,
    ElementKey,
    Sizes,
    check_in_bounds,
    check_shape,
    without_lanes,
)
from conversion.interpret.faults import CannotRun, FaultKind, OutOfSteps, RunError
from conversion.interpret.heap import DEFAULT_ALLOCATOR, Allocation, Heap, Storage
from conversion.interpret.meanings import Meaning, meaning_of
from conversion.interpret.numbers import Array, NumberType, holds_numbers, lanes_of
from conversion.interpret.tensors import DeferredTensor, check_not_freed, read_all
from conversion.interpret.type_meanings import held_type, to_parts
from conversion.ir.base import Type
from conversion.ir.builtin import UnregisteredOp
from conversion.ir.core import Block, Op, Region, Value, types_of
from conversion.ir.diagnostics import pluralize
from conversion.ir.interfaces import BranchLike
from conversion.ir.symbols import Symbols
from conversion.ir.traits import ConstantLike, Terminator
from conversion.ir.types import AnyMemRef, MemRefType, ShapedType, TupleType, element_of
from conversion.support.generics import TypeVar

_X = TypeVar("_X")


class Frame(NamedTuple):
    """What each thread has for itself."""

    values: dict[Value, object]
    stack: list[Allocation]


class Interpreter:
    """One run of a program.

    A scalar, vector or tensor is a `Data`, a memref a `Buffer`, and a tuple a Python tuple. A type
    with a `type_meaning` is held as that says. A value of any other type is whatever object the
    meaning of its op returned.
    """

    def __init__(self, write: Callable[[str], object], max_steps: int = sys.maxsize) -> None:
        self.write = write
        """Takes the text that the program prints."""
        self.write_aside = write
        """Takes printed text that a correct pass may change, such as addresses."""
        self.heap = Heap()
        self.symbols = Symbols()
        self.steps, self.max_steps = 0, max_steps
        self._values: dict[Value, object] = {}
        self._meanings: dict[type[Op], Meaning | None] = {}
        self._saw_undefined = False
        self._kept: dict[object, Any] = {}  # Any: what `kept` made for the key

    def __getitem__(self, value: Value) -> object:
        held = self._values[value]
        return held.snapshot() if isinstance(held, DeferredTensor) else held

    def __setitem__(self, value: Value, held: object) -> None:
        self._values[value] = held

    def each(self, values: Iterable[Value]) -> list[object]:
        """What each value holds."""
        return [self[value] for value in values]

    def held(self, value: Value, kind: type[_X]) -> _X:
        """What a value holds, which must be of that class."""
        held = self[value]
        if not isinstance(held, kind):
            raise CannotRun(f"a value of type {value.type} holds no {kind.__name__}")
        return held

    def kept(self, key: object, make: Callable[[], _X]) -> _X:
        """Something that lasts for the whole run, such as a global. `make` is called once."""
        if key not in self._kept:
            self._kept[key] = make()
        thing: _X = self._kept[key]
        return thing

    def buffer(self, value: Value) -> Buffer:
        """The buffer that a memref refers to."""
        return self.held(value, Buffer)

    def tensor(self, value: Value) -> Data | DeferredTensor:
        """A tensor, without reading its elements."""
        held = self._values[value]
        return held if isinstance(held, DeferredTensor) else self.held(value, Data)

    def shape(self, value: Value) -> Sizes:
        """The sizes of a vector, tensor or memref, as its type counts them."""
        held = self._values[value]
        if isinstance(held, Buffer | DeferredTensor):
            return held.shape
        return without_lanes(self.held(value, Data).shape, element_of(value.type))

    def shaped(self, value: Value) -> Data | Buffer:
        """Something to `read` elements from, be it a tensor or a memref."""
        held = self._values[value]
        if not isinstance(held, Data | DeferredTensor):
            return held if isinstance(held, Buffer) else self.buffer(value)
        check_not_freed(held)
        return held if isinstance(held, Data) else held.buffer

    def data(self, value: Value) -> Data:
        """The elements of a scalar, vector, tensor or memref."""
        held = self._values[value]
        if isinstance(held, Data) and held.freed_at is None:
            return held
        source = self.shaped(value)
        return held.snapshot() if isinstance(held, DeferredTensor) else source.read()

    def view(self, value: Value, key: ElementKey, shape: Sequence[int]) -> Data:
        """A slice or a reshape of a tensor, which keeps its place in the destination."""
        lanes = lanes_of(element_of(value.type))
        part = self.shaped(value).read(key).reshaped((*shape, *lanes))
        if destination := self.tensor(value).destination:
            part.destination = destination.view(key, tuple(shape))
        return part

    def array(self, value: Value) -> Array:
        """As `data`, in plain NumPy. If any is undefined, so are all arrays that the op gives."""
        return self._as_array(self.data(value))

    def arrays(self, value: Value) -> list[Array]:
        """As `array`, for each part of a value that is held as a tuple."""
        parts = to_parts([self.held(value, tuple)])
        return [self._as_array(read_all(p)) for p in parts if isinstance(p, Data | Buffer)]

    def _as_array(self, data: Data) -> Array:
        self._saw_undefined |= data.undefined is not None
        values = np.asarray(data.values).view()
        values.flags.writeable = False
        return values

    def store(self, value: Value, array: Array) -> None:
        """Overwrites the elements of a memref."""
        self.buffer(value).assign(self._as_data(array, value.type))

    def updated(self, value: Value, key: ElementKey, part: Data) -> Data | None:
        """Replaces some elements: of a memref in place, or of a tensor in a copy."""
        if isinstance(target := self._values[value], Buffer):
            target.write(key, part)
            return None
        old = self.data(value)
        new = old.updated(key, part)
        if old.destination:
            new.destination = old.destination.after_insertion(key, part)
        return new

    def allocate(
        self,
        result: Value,
        dynamic_sizes: Iterable[Value] = (),
        *,
        storage: Storage = Storage.HEAP,
        allocator: str = DEFAULT_ALLOCATOR,
    ) -> Buffer:
        """A new, undefined buffer for an op's result. Only the same `allocator` may free it."""
        type_ = held_type(result.type)
        if not isinstance(type_, MemRefType) or not isinstance(result.owner, Op):
            raise CannotRun(f"only a ranked memref can be allocated, not {result.type}")
        shape = self.sizes(type_.shape, dynamic_sizes)
        buffer = Buffer.new(self.heap, type_, shape, storage, result.owner.origin)
        buffer.allocation.allocator = allocator
        return buffer

    def free(self, value: Value, op: Op, *, allocator: str = DEFAULT_ALLOCATOR) -> None:
        """Has `op` free a memref, which must come from that `allocator`."""
        allocation = self.buffer(value).allocation
        if allocation.storage is Storage.HEAP and allocation.allocator != allocator:
            problem = f"'{op.name}' frees a buffer of the allocator '{allocation.allocator}'"
            raise allocation.fault(FaultKind.BAD_FREE, problem)
        allocation.free(op.origin)

    def scratch(self, value: Value, op: Op) -> Buffer:
        """A buffer in which `op` can build its result from a tensor or scalar."""
        return Buffer.holding(self.heap, value.type, self.data(value), Storage.TENSOR, op.origin)

    def integer(self, value: Value | int) -> int:
        """An integer that must be defined, such as a size or a condition."""
        if isinstance(value, int):
            return value
        return int(self.data(value).defined("steers the program"))

    def integers(self, values: Iterable[Value | int]) -> list[int]:
        """Several integers, as by `integer`."""
        return [self.integer(value) for value in values]

    def sizes(self, static: Iterable[int | None], dynamic: Iterable[Value] = ()) -> Sizes:
        """The `static` numbers, with the next of the `dynamic` ones for each None."""
        given = iter(dynamic)
        return tuple([self.integer(next(given)) if size is None else size for size in static])

    def indices(self, values: Iterable[Value]) -> list[Array]:
        """Positions, which must be defined: each is one integer, or one for each lane."""
        return [self.data(value).defined("is used as an index") for value in values]

    def key(self, container: Value, indices: Iterable[Value]) -> ElementKey:
        """The key of one element of a tensor or memref, or of one for each lane."""
        return check_in_bounds(self.shape(container), self.indices(indices))

    def call(self, function: Op, arguments: Sequence[object]) -> list[object]:
        """Runs the body of a function, and returns its results."""
        outer, self._values = self._values, {}
        with self.heap.stack_scope(function.origin):
            results = self.region(function.regions[0], arguments)
        self._values = outer
        return results

    def region(self, region: Region, arguments: Sequence[object] = ()) -> list[object]:
        """Runs a region, and returns the operands of the terminator that leaves it."""
        saw_undefined = self._saw_undefined
        block = region.blocks[0] if region.blocks else Block()
        while True:
            self._values.update(zip(block.arguments, arguments, strict=True))
            outcome = self._block(block)
            if not isinstance(end := block.last, BranchLike):
                self._saw_undefined = saw_undefined
                return outcome if isinstance(outcome, list) else []
            assert isinstance(outcome, int)
            block, arguments = end.successors[outcome], self.each(end.successor_operands()[outcome])

    def fork(self) -> Frame:
        """The frame of a new thread, which sees the values that are defined so far."""
        return Frame(dict(self._values), [])

    def switch(self, frame: Frame) -> Frame:
        """Goes on in the frame of another thread, and returns the one that it leaves."""
        left = Frame(self._values, self.heap.stack)
        self._values, self.heap.stack = frame
        return left

    def is_lanewise(self, region: Region) -> bool:
        """Whether the region can run many iterations at once, on arrays in place of scalars."""
        block = region.entry
        values = [*block.arguments, *(value for op in block for value in op.results)]
        is_scalar = all(isinstance(held_type(value.type), NumberType) for value in values)
        return is_scalar and all(self._meaning(op).lanewise for op in block)

    def _block(self, block: Block) -> object:
        """Runs the ops of a block, and returns what the meaning of the last one did."""
        op, outcome = block.first, None
        while op is not None:
            self.steps += 1
            self._saw_undefined = False
            try:
                if self.steps > self.max_steps:
                    raise OutOfSteps(f"the program did not end within {self.max_steps} steps")
                outcome = self._meaning(op).function(op, self)
                if op.results:
                    self._define(op, outcome)
            except RunError as error:
                error.locate(op.origin)
                raise
            except RecursionError:
                raise CannotRun("the calls nest too deeply", op.origin) from None
            except (ArithmeticError, LookupError, MemoryError, TypeError, ValueError) as error:
                problem = f"running '{op.name}' raised {type(error).__name__}: {error}"
                raise CannotRun(problem, op.origin) from error
            op = op.next
        return outcome

    def _meaning(self, op: Op) -> Meaning:
        kind = type(op)
        if kind not in self._meanings:
            self._meanings[kind] = meaning_of(kind)
        if (known := self._meanings[kind]) is not None:
            return known
        if isinstance(op, ConstantLike):
            return _CONSTANT
        may_end_block = isinstance(op, UnregisteredOp) and op.next is None and not op.results
        is_exit = (may_end_block or isinstance(op, Terminator)) and not op.successors
        return _EXIT if is_exit else _UNKNOWN

    def _define(self, op: Op, outcome: object) -> None:
        results = op.results
        given = outcome if isinstance(outcome, list | tuple) else (outcome,)
        if isinstance(outcome, tuple) and isinstance(held_type(results[0].type), TupleType):
            given = (outcome,) if len(results) == 1 else given
        if outcome is None or len(given) != len(results):
            raise CannotRun(f"the op's meaning must return {pluralize(len(results), 'result')}")
        for result, held in zip(results, given, strict=True):
            self._values[result] = self._checked(held, held_type(result.type), op)

    def _checked(self, held: object, type_: Type, op: Op) -> object:
        """A result of `op` as the interpreter keeps it. Raises a fault unless it has that type."""
        if isinstance(held, Buffer):
            if isinstance(type_, MemRefType):
                held.check_type(type_)
            return held
        if not isinstance(held, Data):
            if isinstance(held, tuple) and isinstance(type_, TupleType):
                fields = zip(held, type_.elements, strict=True)
                return tuple([self._checked(*field, op) for field in fields])
            is_numbers = isinstance(held, np.ndarray | np.generic | int | float | complex)
            if not is_numbers or not holds_numbers(type_):
                return held
            held = self._as_data(np.asarray(held), type_)
        if isinstance(type_, ShapedType):
            check_shape(without_lanes(held.shape, type_.element), type_)
        if isinstance(type_, AnyMemRef):
            return Buffer.holding(self.heap, type_, held, Storage.HEAP, op.origin)
        return held

    def _as_data(self, array: Array, type_: Type) -> Data:
        data = Data.of(array, type_)
        return Data(data.values, np.ones(data.shape, bool)) if self._saw_undefined else data


def _refuse(op: Op, run: Interpreter) -> NoReturn:
    raise CannotRun(
        f"'{op.name}' has no meaning to run",
        help=f"give it one with @conversion.interpret.meaning('{op.name}') in a plugin",
    )


def _run_constant(op: ConstantLike, run: Interpreter) -> Data:
    value = op.attributes.get(op.value_key)
    if value is None or (getattr(value, "type", None),) != types_of(op.results):
        _refuse(op, run)
    return attribute_data(value)


_CONSTANT = Meaning(_run_constant, lanewise=True)
_EXIT = Meaning(lambda op, run: run.each(op.operands), lanewise=True)
_UNKNOWN = Meaning(_refuse, lanewise=False)
