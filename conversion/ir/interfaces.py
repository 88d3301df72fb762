"""The traits through which analyses see functions, control flow and memory."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

from conversion.ir.attributes import SymbolRefAttr
from conversion.ir.effects import MemoryResource

if TYPE_CHECKING:
    from conversion.ir.symbols import Symbols
    from conversion.rewrite.rewriter import Rewriter

from collections.abc import Iterable, Sequence
from typing import ClassVar

from conversion.ir.attributes import ArrayAttr, DictAttr, TypeAttr
from conversion.ir.base import Attribute, Type
from conversion.ir.core import Block, Op, Region, Value
from conversion.ir.effects import Effect
from conversion.ir.traits import IsolatedFromAbove, SingleBlock, SymbolOp, Terminator
from conversion.ir.types import BufferLike, FunctionType
from conversion.support.generics import Self


class FunctionLike(SymbolOp, IsolatedFromAbove):
    """A function: one region, and its signature in the attribute `function_type`."""

    @property
    def signature_type(self) -> FunctionType:
        """The types of the arguments and results."""
        attribute: TypeAttr = self.attributes["function_type"]  # type: ignore[assignment]  # verified
        assert isinstance(attribute.value, FunctionType)
        return attribute.value

    @property
    def is_declaration(self) -> bool:
        """Whether the body is defined elsewhere."""
        return not self.regions[0].blocks

    def argument_attribute(self, index: int, name: str) -> Attribute | None:
        """An attribute of one argument."""
        dictionaries = self.attributes.get("arg_attrs")
        entry = dictionaries.elements[index] if isinstance(dictionaries, ArrayAttr) else None
        return entry.get(name) if isinstance(entry, DictAttr) else None

    def is_argument_writable(self, index: int) -> bool | None:
        """Override to say whether the function is allowed to write an argument; None if open."""
        return None

    def donated_results(self) -> Mapping[int, int]:
        """Override to give, for each result that may be left in an argument, that argument."""
        return {}

    def returns(self) -> list[Op]:
        """The ops that return from the function."""
        return [b.last for b in self.regions[0].blocks if isinstance(b.last, ReturnLike)]


class ReturnLike(Terminator):
    """Passes its operands to the op that holds it."""


class CallLike(Op):
    """Calls a function with its last operands."""

    @property
    def callee_name(self) -> str | None:
        """The function's symbol; None if the first operand is the function."""
        return None

    @property
    def call_arguments(self) -> Sequence[Value]:
        """What the function is called with."""
        return self.operands[self.callee_name is None :]


class BranchLike(Terminator):
    """Passes values to the arguments of its successors."""

    def successor_operands(self) -> Sequence[Sequence[Value]]:
        """What each successor gets. Together these are the last operands, in order."""
        raise NotImplementedError

    def redirected(self, blocks: Sequence[Block], operands: Sequence[Sequence[Value]]) -> Self:
        """A new branch like this one, to other blocks or with other values."""
        raise NotImplementedError


class FunctionConstant(Op):
    """Its result is the function that its `value` attribute names."""

    @property
    def function_name(self) -> str:
        """The function's symbol."""
        reference = self.attributes["value"]
        assert isinstance(reference, SymbolRefAttr)
        return reference.name


class ChoiceLike(Op):
    """Runs at most one of its regions, once; the results are what that region returns."""

    has_recursive_effects = True

    def exits(self) -> list[Op]:
        """The ops that return from a region."""
        ends = (block.last for region in self.regions for block in region.blocks)
        return [op for op in ends if isinstance(op, ReturnLike)]


class LoopLike(SingleBlock):
    """Runs its regions in a ring, one iteration at a time, carrying values along.

    The last operands go to the last arguments of the first region, and each region's terminator
    passes values to the next. The results are what the last region would have received.
    """

    has_recursive_effects = True
    induction_variables: ClassVar[int] = 0
    """How many arguments of each region come before the carried ones."""

    def carried(self, region: Region) -> Sequence[Value]:
        """The arguments of `region` that are carried."""
        return region.entry.arguments[self.induction_variables :]

    @property
    def initial_values(self) -> Sequence[Value]:
        """The operands that the first iteration gets."""
        return self.operands[len(self.operands) - len(self.carried(self.regions[0])) :]

    @property
    def bounds(self) -> tuple[Value, Value] | None:
        """Override to give two signed integers: the loop runs only if the first is the smaller."""
        return None

    def passed_on(self, region: Region) -> Sequence[Value]:
        """What `region` passes to the next."""
        end = region.entry.terminator
        assert isinstance(end, Terminator)
        return end.forwarded

    def carrying(
        self,
        controls: Sequence[Value],
        initial_values: Sequence[Value],
        result_types: Sequence[Type],
        regions: Iterable[Region],
    ) -> Self:
        """A new loop like this one; `controls` are the operands before the initial values."""
        return self.create([*controls, *initial_values], result_types, self.attributes, regions)


class ReducingLoop(Op):
    """A parallel loop whose results combine a value of each iteration."""

    def make_sequential(self, rewriter: Rewriter) -> None:
        """Replaces the op by `LoopLike` ops that carry the values."""
        raise NotImplementedError


class BufferSource(Op):
    """Its buffer results refer to memory that none of its operands does."""

    resource: ClassVar[MemoryResource] = MemoryResource.HEAP
    is_uninitialized: ClassVar[bool] = False
    """Whether the elements are undefined until they are written."""

    def is_constant(self, symbols: Symbols) -> bool:
        """Override to say that nothing may write the memory."""
        return False


class AllocationScope(Op):
    """Releases the stack buffers made in its regions when those end."""


class CopyLike(Op):
    """Copies all elements of its first operand to another buffer."""


class KernelLike(Op):
    """Many threads run its regions at once, and may get the same memory from an allocation."""


class BarrierLike(Op):
    """Waits until all threads that share memory have come this far."""


class AsyncLike(Op):
    """Is ordered with other ops by tokens. Without a `completion`, it blocks until it is done."""

    @property
    def awaited(self) -> Sequence[Value]:
        """The operands that stand for work which ends before that of the op starts."""
        return ()

    @property
    def completion(self) -> Sequence[Value]:
        """The results that stand for its own work, which goes on while the next ops run."""
        return ()


class TokenContainer(Type):
    """A type whose values collect tokens, so that an op which is given one may add to it."""


class MemorySpaceLike(Attribute):
    """A memory space that says which threads see its buffers."""

    @property
    def is_thread_private(self) -> bool:
        """Whether each thread gets memory of its own."""
        return False

    @property
    def is_workgroup_shared(self) -> bool:
        """Whether the threads of a workgroup all get the same memory from one allocation."""
        return False


class DeviceMask(Attribute):
    """In the mapping of a parallel loop, it selects processors and maps no loop."""


class TagUser(Op):
    """Starts or awaits a transfer, which an element of a buffer stands for."""

    @property
    def tag_element(self) -> tuple[Value, object]:
        """That buffer, and a key that is equal for the same element of it."""
        raise NotImplementedError


class TransferStartLike(TagUser):
    """Starts a transfer, which uses the op's buffers until a wait for its tag."""


class TransferWaitLike(TagUser):
    """Waits for the transfer that was started with its tag."""


def is_pure(op: Op) -> bool:
    """Whether the results follow from the operands alone, with no region and no look at memory."""
    if op.regions or op.effects is not Effect.NONE:
        return False
    return type(op).operand_effects is Op.operand_effects and not op.declaration.declares_effects


def effects_of(op: Op) -> Effect | None:
    """Everything that `op` and the ops inside it do to memory, or None if that is unknown."""
    total = Effect.NONE
    for inner in op.walk() if op.has_recursive_effects else (op,):
        own = inner.operand_effects()
        if own is None or inner.effects is None:
            return None
        total |= inner.effects
        for value, effect in zip(inner.operands, own, strict=True):
            if isinstance(value.type, BufferLike):
                total |= effect
    return total & ~Effect.CAPTURE
