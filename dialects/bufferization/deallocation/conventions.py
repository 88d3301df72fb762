"""What the callers of each function may rely on when they free buffers.

A function never frees its arguments. A caller outside the module owns each buffer that it gets
back. Calls inside the module keep whatever aliasing the program had.
"""

from collections.abc import Sequence
from functools import cached_property, reduce
from typing import NamedTuple

from conversion import (
    Block,
    BufferLike,
    CallGraph,
    CallLike,
    FunctionLike,
    Op,
    Region,
    Rewriter,
    StringAttr,
    SymbolRefAttr,
    Timeline,
)
from dialects.bufferization.deallocation.existing import Consumed, ExistingOwnership
from dialects.bufferization.deallocation.ownership import Known
from dialects.bufferization.deallocation.references import OWNED, Origins, References, is_buffer
from dialects.bufferization.usage import Memory
from dialects.func.ops import CallOp, ReturnOp
from dialects.memref.ops import GetGlobalOp


class Convention(NamedTuple):
    """Where the results of a function lie, and who frees them."""

    origins: Sequence[Origins]
    consumed: Consumed = Consumed()
    duties: Sequence[Known] = ()
    """For each result, whether the caller frees it. An `i1` result follows for each None..."""
    by_address: bool = False
    """...unless this is set. Then it frees those that are no buffer that it can name."""


class Body(NamedTuple):
    """What is known of one function."""

    function: FunctionLike
    references: References
    existing: ExistingOwnership

    def origins(self) -> list[Origins]:
        """Where each result may lie."""
        function, references, existing = self
        origins = [Origins()] * len(function.signature_type.results)
        kept = existing.manual - existing.trusted
        for op in function.returns():
            buffers = [(i, references.root(v)) for i, v in enumerate(op.operands) if is_buffer(v)]
            for index, root in buffers:
                is_trusted = root in existing.trusted
                found = references.origins(root, kept.__contains__)
                others = (other for i, other in buffers if i != index)
                if found.may_be_new and not all(references.are_distinct(root, r) for r in others):
                    found = found._replace(is_shared=True)
                found = found._replace(is_managed=is_trusted and found != OWNED)
                origins[index] = origins[index].widened(found)
        return origins


class Conventions(dict[Op, Convention]):
    """The convention of each function that is settled so far."""

    def __init__(self, calls: CallGraph) -> None:
        self.calls, self.memory = calls, Memory(calls)

    def of_call(self, call: CallLike) -> Convention:
        """The convention that `call` follows."""
        callee, count = self.calls.callee.get(call), len(call.results)
        if callee is not None and callee in self:
            return self[callee]
        if callee is not None and (callee.is_declaration or not self.calls.is_alone):
            return Convention([OWNED] * count, duties=[True] * count)
        passed = frozenset(i for i, value in enumerate(call.call_arguments) if is_buffer(value))
        is_shared = sum(map(is_buffer, call.results)) > 1
        anything = Origins(passed, True, bool(self.travelling_globals), is_shared)
        known = (self[function] for function in self.calls.referenced if function in self)
        consumed = reduce(Consumed.widened, (other.consumed for other in known), Consumed())
        return Convention([anything] * count, consumed, [_duty(anything)] * count, True)

    @cached_property
    def travelling_globals(self) -> list[GetGlobalOp]:
        """One op for each variable that an indirect call may return. No copy can stand for one."""
        functions = self.calls.calls if self.calls.referenced else ()
        found = (op for function in functions for op in function.find(GetGlobalOp))
        variables = (op for op in found if not self.memory.is_constant(op.result))
        return [
            *{op.global_name: op for op in variables if self.memory.usage(op.result).flows}.values()
        ]

    def settle(self, group: Sequence[FunctionLike]) -> list[Body]:
        """Finds the conventions of functions that call each other, or of a single one."""
        is_recursive = not self.calls.recursive.isdisjoint(group)
        for function in group:
            self[function] = Convention([Origins()] * len(function.signature_type.results))
        while True:
            before = [self[function][:2] for function in group]
            bodies = list(map(self._widen, group))
            if not is_recursive or before == [self[function][:2] for function in group]:
                return bodies

    def _widen(self, function: FunctionLike) -> Body:
        references = References(Timeline(function), lambda call: self.of_call(call).origins)
        existing = ExistingOwnership(references, self.memory, lambda c: self.of_call(c).consumed)
        body, old = Body(function, references, existing), self[function]
        origins = list(map(Origins.widened, old.origins, body.origins()))
        by_address = function in self.calls.referenced or (
            self.calls.is_alone and not function.is_public
        )
        if by_address:  # what a caller cannot name is copied for it
            origins = [
                o._replace(may_be_new=o.may_be_new or o.may_be_global, is_managed=False)
                for o in origins
            ]
        consumed = old.consumed.widened(existing.consumed)
        self[function] = Convention(origins, consumed, [*map(_duty, origins)], by_address)
        return body

    def faces_outside(self, function: FunctionLike) -> bool:
        """Whether the function's callers are out of sight."""
        return function.is_public or not self.calls.is_used(function)

    def needs_wrapper(self, function: FunctionLike, owns_results: bool) -> bool:
        """Callers inside must not see the copies that callers outside get."""
        pairs = zip(function.signature_type.results, self[function].duties, strict=True)
        duties = {duty for type_, duty in pairs if isinstance(type_, BufferLike)}
        needs_copies = None in duties or (False in duties and owns_results)
        is_shared = function.is_public and self.calls.is_used(function) and not self.calls.is_alone
        return needs_copies and is_shared

    def wrap(self, function: FunctionLike) -> FunctionLike:
        """Makes `function` private under a new name, and returns a public one that calls it."""
        rewriter, signature = Rewriter().at(function), function.signature_type
        table = self.calls.symbols.table(function)
        name, body = table.fresh_name(f"{function.symbol}_impl"), Block(signature.inputs)
        wrapper = rewriter.insert(function.create((), (), function.attributes, [Region(body)]))
        table[function.symbol], table[name] = wrapper, function
        old = SymbolRefAttr(function.symbol)
        for user in (*self.calls.calls[function], *self.calls.referenced.get(function, ())):
            keys = (key for key, attribute in user.attributes.items() if attribute is old)
            rewriter.set_attributes(user, dict.fromkeys(keys, SymbolRefAttr(name)))
        private = {"sym_name": StringAttr(name), "sym_visibility": StringAttr("private")}
        rewriter.set_attributes(function, private)
        call = rewriter.at_end(body).insert(CallOp(name, body.arguments, signature.results))
        rewriter.insert(ReturnOp(call.results))
        self.calls.callee[call] = function
        return wrapper


def _duty(origins: Origins) -> Known:
    is_ours = origins.may_be_new and not origins.is_managed
    return is_ours and (True if origins == OWNED else None)
