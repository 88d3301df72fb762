"""Booleans that are known at compile time or only at run time, and code that depends on them."""

from collections.abc import Callable, Sequence
from functools import reduce

from conversion import (
    I1,
    I8,
    AnyMemRef,
    Block,
    IntegerType,
    IRError,
    MemRefType,
    Region,
    Value,
    constant_int,
    expect,
)
from dialects.arith.ops import AndIOp, CmpIOp, ConstantOp, OrIOp, SelectOp, XOrIOp
from dialects.bufferization.interface.builder.buffers import BufferBuilder, as_buffer
from dialects.common.windows import Index
from dialects.memref.ops import ExtractAlignedPointerAsIndexOp

Condition = bool | Value
_NO: Condition = False


class ConditionBuilder(BufferBuilder):
    """Builds boolean logic and `scf.if`, and folds what is known at compile time."""

    def flag(self, condition: Condition) -> Value[IntegerType]:
        """`condition` as an SSA value."""
        if isinstance(condition, bool):
            condition = self.builder.insert(ConstantOp.of(int(condition), I1)).result
        return expect(condition, IntegerType)

    def known(self, flag: Value) -> Condition:
        """`flag`, as a `bool` if it is a constant."""
        constant = constant_int(flag)
        return flag if constant is None else bool(constant)

    def both(self, a: Condition, b: Condition) -> Condition:
        """`a and b`."""
        if isinstance(a, bool) or isinstance(b, bool):
            return a and b if isinstance(a, bool) else b and a
        return self.builder.insert(AndIOp(a, b)).result

    def either(self, a: Condition, b: Condition) -> Condition:
        """`a or b`."""
        if isinstance(a, bool) or isinstance(b, bool):
            return a or b if isinstance(a, bool) else b or a
        return self.builder.insert(OrIOp(a, b)).result

    def any(self, conditions: Sequence[Condition]) -> Condition:
        """`any(conditions)`."""
        return reduce(self.either, conditions, _NO)

    def negation(self, a: Condition) -> Condition:
        """`not a`."""
        if isinstance(a, bool):
            return not a
        return self.builder.insert(XOrIOp(a, self.flag(True))).result

    def choice(self, condition: Value, if_true: Condition, if_false: Condition) -> Condition:
        """`if_true if condition else if_false`."""
        if if_true is if_false:
            return if_true
        if isinstance(if_true, bool) and isinstance(if_false, bool):
            return condition if if_true else self.negation(condition)
        select = SelectOp(condition, self.flag(if_true), self.flag(if_false))
        return self.builder.insert(select).result

    def address(self, buffer: Value) -> Value:
        """Where the buffer's allocation starts."""
        if not isinstance(buffer.type, AnyMemRef):
            raise IRError(
                f"cannot tell who frees this {buffer.type}, which has no address to compare",
                self.builder.origin,
                help="return it only from direct calls of private functions",
            )
        return self.builder.insert(ExtractAlignedPointerAsIndexOp(as_buffer(buffer))).result

    def is_same(self, a: Value, b: Value) -> Condition:
        """Whether two buffers start at one address."""
        return a is b or self._equal(self.address(a), self.address(b))

    def is_part_of(self, buffer: Value, allocation: Value) -> Condition:
        """Whether `buffer` lies in the allocation of the other, by their addresses."""
        start, address = self.address(allocation), self.address(buffer)
        type_ = allocation.type
        if isinstance(type_, MemRefType) and type_.element is I8:
            # A `memref.view` of such a buffer has an address of its own.
            sizes: list[Index] = [1, *self.sizes(expect(allocation, MemRefType))]
            distance, size = self.subtract(address, start), reduce(self.multiply, sizes)
            is_within = CmpIOp("ult", self.value(distance), self.value(size))
            return self.either(self.builder.insert(is_within).result, self._equal(start, address))
        return self._equal(start, address)

    def _equal(self, a: Value, b: Value) -> Value:
        return self.builder.insert(CmpIOp("eq", a, b)).result

    def only_if(self, condition: Condition, build: Callable[[], object]) -> None:
        """Makes what `build` builds run where `condition` holds."""

        def arm() -> None:
            build()

        if isinstance(condition, Value):
            self._branch(condition, arm)
        elif condition:
            build()

    def free_if(self, condition: Condition, buffer: Value) -> None:
        """Frees `buffer` where `condition` holds."""
        self.only_if(condition, lambda: self.deallocate(buffer))

    def unless(self, condition: Condition, value: Value, otherwise: Callable[[], Value]) -> Value:
        """`value` where `condition` holds, or else what `otherwise` builds."""
        if isinstance(condition, bool):
            return value if condition else otherwise()
        return self._branch(condition, lambda: value, otherwise)[0]

    def _branch(self, condition: Value, *arms: Callable[[], Value | None]) -> tuple[Value, ...]:
        from dialects.scf.ops import IfOp, YieldOp

        regions = [Region(Block()), Region(Block()) if len(arms) > 1 else Region()]
        with self.builder.excursion():
            for region, arm in zip(regions, arms, strict=False):
                self.builder.at_end(region.entry)
                values = [value for value in [arm()] if value is not None]
                self.builder.insert(YieldOp(values))
        choice = IfOp(self.flag(condition), [value.type for value in values], *regions)
        return self.builder.insert(choice).results
