"""What the callers of each function may rely on when they free buffers.

A caller outside the module owns each buffer that it gets back. Calls inside the module keep
whatever aliasing the program had, and learn which results they own in one of three ways: from the
callee's summary, from an extra `i1` result, or by comparing addresses.
"""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from conversion import (
    BufferLike,
    CallLike,
    FunctionLike,
    MemRefType,
    Op,
    StringAttr,
    Symbols,
    Value,
    ViewLike,
    get_analysis,
)
from conversion.analysis import (
    OWNED,
    Aliases,
    BufferUses,
    CalleeEffects,
    Origins,
    join_origins,
    no_origins,
    passes_on,
)
from conversion.support import Memoizing, memoized, post_order
from dialects.bufferization.deallocation.async_results import freed_async_results
from dialects.bufferization.deallocation.existing_frees import Consumed, ExistingFrees
from dialects.bufferization.deallocation.indirect_calls import IndirectTargets
from dialects.bufferization.deallocation.ownership import StaticOwnership
from dialects.memref.ops import GetGlobalOp

Flags = Literal["never", "where needed", "always"]
"""When a private function returns an ownership flag for a buffer."""


class Convention(NamedTuple):
    """What the results of a function may alias, and who frees them."""

    origins: Sequence[Origins]
    consumed: Consumed = Consumed()
    ownership: Sequence[StaticOwnership] = ()
    """For each result, whether the caller owns it."""
    flagged: Sequence[int] = ()
    """The results that are followed by a flag. For any other whose ownership is not static, the
    caller owns it unless its address is that of an argument, an earlier result or a global.
    """
    lists: Sequence[MemRefType] = ()
    """The entry type of each list of buffers to free later that the caller must pass."""

    def join(self, other: "Convention") -> "Convention":
        """The least upper bound, on the way to the fixed point of recursive functions."""
        return Convention.of(
            join_origins(self.origins, other.origins), self.consumed.join(other.consumed)
        )

    @staticmethod
    def of(origins: Sequence[Origins], consumed: Consumed = Consumed()) -> "Convention":  # noqa: B008  # immutable
        """The convention that follows from what the results may alias."""
        return Convention(origins, consumed, list(map(_ownership_of, origins)))


def _ownership_of(origins: Origins) -> StaticOwnership:
    if origins._replace(is_shifted=False) == OWNED:
        return True
    return None if origins.may_be_new else False


class Body(NamedTuple):
    """The analyses of one function."""

    function: Op
    aliases: Aliases
    existing: ExistingFrees
    origins: list[Origins]


class Conventions(dict[Op, Convention], Memoizing):
    """The convention of each function that is solved so far."""

    def __init__(self, callees: CalleeEffects, flags: Flags) -> None:
        self.callees, self.calls, self.flags = callees, callees.calls, flags
        self.symbols = Symbols()
        """Unlike the call graph's, these know of the wrappers that are made on the way."""
        self.wrapped: set[Op] = set()
        """The functions that became a private `@NAME_impl` behind a wrapper."""
        self.named_wrappers: set[Op] = set()
        """The wrappers that stand in for a function as a value."""
        self.borrowing: set[Op] = set()
        """The functions whose frees of arguments were moved to their callers."""
        self._indirect = IndirectTargets(self.calls)
        self._async_results = freed_async_results(self.calls.root)

    def of_call(self, call: CallLike) -> Convention:
        """The convention that `call` follows."""
        name = call.callee_name
        callee = None if name is None else self.symbols.lookup(call, name)
        if callee is not None and callee in self:
            return self[callee]
        if isinstance(callee, FunctionLike) and callee.is_declaration:
            return self._of_declaration(callee)
        origins = self._indirect.origins_of(call, bool(self.returnable_globals))
        return Convention.of(origins, self._indirect.consumed)

    def _of_declaration(self, function: FunctionLike) -> Convention:
        return Convention.of([OWNED] * len(function.signature_type.results))

    @memoized
    def returnable_globals(self) -> list[GetGlobalOp]:
        """A `get_global` for each mutable global that a callee may return without a flag.

        Such a result cannot be copied, so the caller compares its address with these.
        """
        found: dict[str, GetGlobalOp] = {}
        functions = self.calls.calls if any(map(self.compares_addresses, self.calls.calls)) else ()
        for op in (op for function in functions for op in function.find(GetGlobalOp)):
            views = post_order(op.results, _views_of)
            is_passed = any(passes_on(u) or isinstance(u, CallLike) for v in views for u in v.users)
            if is_passed and not op.is_constant(self.symbols):
                found[op.global_name] = op
        return list(found.values())

    def flags_of(self, function: Op) -> Flags:
        """As in mlir-opt, a function of `nested` visibility gets no flags that were asked for."""
        is_nested = function.attributes.get("sym_visibility") is StringAttr("nested")
        return "never" if is_nested and self.flags == "always" else self.flags

    def is_dead(self, function: Op) -> bool:
        """Whether it is a private function that no op names."""
        is_private = isinstance(function, FunctionLike) and not function.is_public
        return is_private and not self._is_named(function)

    def _is_named(self, function: Op) -> bool:
        is_new = function in self.wrapped or function in self.named_wrappers
        return is_new or self.calls.is_used(function)

    def has_external_callers(self, function: Op) -> bool:
        """Whether the function is public, or has no caller in the module."""
        if self.flags_of(function) == "always" and self.is_dead(function):
            return False  # it gets its flags all the same, as from mlir-opt
        is_public = isinstance(function, FunctionLike) and function.is_public
        return is_public or not self._is_named(function)

    def has_unknown_callers(self, function: Op) -> bool:
        """Whether it may be called indirectly, or from outside the op that the pass runs on."""
        is_value = function in self.calls.referenced or function in self.named_wrappers
        return is_value or self.calls.is_alone

    def compares_addresses(self, function: Op) -> bool:
        """Whether its callers get no flags, because its signature must stay."""
        is_fixed = self.flags_of(function) == "never" and function not in self.wrapped
        return is_fixed or self.has_unknown_callers(function)

    def with_flags(self, function: Op, convention: Convention) -> Convention:
        """The convention with a flag for each result that needs one."""
        assert isinstance(function, FunctionLike)
        is_always = self.flags == "always" and function not in self.wrapped
        results = zip(function.signature_type.results, convention.ownership, strict=True)
        flagged = [
            index
            for index, (type_, owns) in enumerate(results)
            if isinstance(type_, BufferLike) and (owns is None or is_always)
        ]
        return convention._replace(flagged=flagged)

    def solve(self, group: Sequence[FunctionLike]) -> list[Body]:
        """Finds the conventions of functions that call each other, or of a single one."""
        bodies: dict[Op, Body] = {}

        def summarize(function: FunctionLike) -> Convention:
            body = bodies[function] = self.analyze(function)
            origins = body.origins
            if self.has_unknown_callers(function):  # it returns a copy of an unowned buffer
                origins = [o._replace(may_be_new=o.may_be_new or o.may_be_global) for o in origins]
            if function in self.calls.referenced:
                self._indirect.add(function, origins, body.existing.consumed)
            return Convention.of(origins, body.existing.consumed)

        def least(function: FunctionLike) -> Convention:
            return Convention.of(no_origins(function))

        self.calls.solve_group(group, self, least, summarize, Convention.join)
        return list(bodies.values())

    def analyze(self, function: Op) -> Body:
        """Analyses one function, given the conventions of its callees."""
        uses = get_analysis(BufferUses, function, self.callees)
        aliases = Aliases(uses, lambda call: self.of_call(call).origins)
        existing = ExistingFrees(
            aliases,
            lambda call: self.of_call(call).consumed,
            self._async_results,
            function in self.borrowing,
        )

        def own_origins(base: Value) -> Origins | None:
            if uses.is_argument(base) or base not in existing.manual:
                return None
            is_theirs = base in existing.program_owned
            return Origins(may_be_global=not is_theirs, may_be_foreign=is_theirs)

        return Body(function, aliases, existing, aliases.result_origins(own_origins))


def _views_of(buffer: Value) -> list[Value]:
    return [op.results[0] for op in buffer.users if isinstance(op, ViewLike)]
