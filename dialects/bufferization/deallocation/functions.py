"""Deallocation in one function: what happens at its calls and its returns."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import partial

from conversion import (
    I1,
    AnyMemRef,
    Block,
    CallLike,
    ChoiceLike,
    FunctionLike,
    MemRefType,
    Op,
    Rewriter,
    Value,
    is_dead,
)
from conversion.analysis import ALLOCATED_BY_PASS, OWNED, Edge, Origins, exits_of, is_buffer
from dialects.bufferization.deallocation.captured import (
    CapturedBuffers,
    OuterScope,
    Scope,
    entry_type,
)
from dialects.bufferization.deallocation.conventions import Body, Convention, Conventions
from dialects.bufferization.deallocation.insertion import MAY_ESCAPE, FreeInserter, warn_of_leak
from dialects.bufferization.deallocation.liveness import Liveness
from dialects.bufferization.deallocation.moves import Moves
from dialects.bufferization.deallocation.ownership import Ownership, StaticOwnership, Transfer
from dialects.bufferization.interface.builder.buffers import as_buffer
from dialects.bufferization.interface.builder.conditions import Condition
from dialects.bufferization.interface.copies import Cause
from dialects.bufferization.interface.options import BufferizationOptions
from dialects.bufferization.interface.signatures import extend_call, extend_signature


class FunctionDeallocator:
    """Solves the ownership of one function, and then rewrites it.

    If `manual` is given, only the other allocations are freed, and the program's frees all stay.
    `cleanups` is what `share_cleanups` returned for the function.
    """

    def __init__(
        self,
        body: Body,
        conventions: Conventions,
        captured: CapturedBuffers,
        options: BufferizationOptions,
        manual: Collection[Value] | None = None,
        cleanups: Mapping[Block, list[Value]] | None = None,
    ) -> None:
        self.body, self.conventions, self.captured = body, conventions, captured
        self.function, self.aliases, self.existing, _ = body
        until_end = dict(captured.until_end)
        for block, bases in (cleanups or {}).items():
            until_end[block] = until_end.get(block, []) + bases
        kept = {base for bases in until_end.values() for base in bases}
        if manual is None:
            _erase_frees(self.existing.superseded)
        else:  # a later deallocation can follow plain frees better than flagged ones
            kept |= self.aliases.new
        moves = Moves(self.aliases, self.existing.manual if manual is None else manual, kept)
        liveness = Liveness(moves, until_end)
        self.ownership = Ownership(liveness, self._initial_ownership)
        self.inserter = FreeInserter(liveness, self.ownership, captured, options)
        self.transfers = {
            op: Transfer(liveness, Edge(op), list(filter(is_buffer, op.operands)))
            for op in exits_of(self.function)
        }

    @staticmethod
    def free_only(
        body: Body,
        conventions: Conventions,
        buffers: Sequence[Value],
        options: BufferizationOptions,
        cleanups: Mapping[Block, list[Value]],
    ) -> None:
        """Frees the allocations that `buffers` may be, but for those returned or freed already."""
        function, aliases, existing, _ = body
        returned = aliases.bases(value for op in exits_of(function) for value in op.operands)
        wanted = set(existing.sources_of(aliases.bases(buffers))) - existing.manual
        wanted.difference_update(existing.sources_of([*returned, *existing.frees.values()]))
        for call in aliases.calls:
            pairs = zip(call.results, conventions.of_call(call).origins, strict=True)
            wanted.difference_update(result for result, origins in pairs if origins != OWNED)
        if wanted & aliases.new:
            captured = CapturedBuffers(aliases, existing, conventions.callees.may_capture, False)
            manual = aliases.new - wanted
            deallocator = FunctionDeallocator(
                body, conventions, captured, options, manual, cleanups
            )
            deallocator.inserter.insert((), deallocator._free_at_exit)

    def lists_from_caller(self) -> list[MemRefType]:
        """The entry types of the free lists that its callers must pass."""
        captured, inserter = self.captured, self.inserter
        bases = [base for base, scope in captured.deferred.items() if scope is OuterScope.CALLER]
        if captured.outermost is OuterScope.CALLER:
            transfers = (*self.ownership.transfers.values(), *self.transfers.values())
            bases += (
                base
                for each in transfers
                for base in each.claims
                if inserter.may_have_shifted_view(base)
            )
        own = (entry_type(base) for base in bases if self.ownership.of(base) is not False)
        calls = (op for op in self.aliases.order.start if isinstance(op, CallLike))
        passing_on = (call for call in calls if self._scope_of(call) is OuterScope.CALLER)
        return [
            *filter(None, own),
            *(t for call in passing_on for t in self.conventions.of_call(call).lists),
        ]

    def _scope_of(self, call: CallLike) -> Scope:
        return self.captured.scope_of.get(call) or self.captured.outermost

    def rewrite(self, owns_results: bool) -> Convention:
        """Changes the IR, and returns the convention that callers then follow."""
        function, inserter = self.function, self.inserter
        lists = self.conventions[function].lists
        convention, rewrite_return = self._choose_convention(owns_results)
        inputs = [value.type for entry in lists for value in inserter.lists.receive(entry)]
        self._warn_of_stored_buffers()
        for op in self.aliases.order.start:
            if isinstance(op, CallLike):
                self._adapt_call(op)
        inserter.insert(self.existing.guarded, rewrite_return)
        if isinstance(function, FunctionLike) and (inputs or convention.flagged):
            extend_signature(function, inputs, [I1] * len(convention.flagged), inserter.rewriter)
        return convention._replace(lists=lists)

    def _choose_convention(self, owns_results: bool) -> tuple[Convention, Callable[[Op], None]]:
        """How callers learn which results they own, and what each return must do for that."""
        function, conventions = self.function, self.conventions
        convention = conventions[function]
        if conventions.has_external_callers(function):
            owns_all = owns_results and isinstance(function, FunctionLike)
            copied = [owns_all or owns is not False for owns in convention.ownership]
            pairs = zip(copied, convention.origins, strict=True)
            origins = [OWNED if is_copied and not o.may_be_foreign else o for is_copied, o in pairs]
            return Convention.of(origins, convention.consumed), partial(self._return_owned, copied)
        if conventions.has_unknown_callers(function):
            return convention, self._return_for_unknown_callers
        if conventions.compares_addresses(function):
            return convention, self._free_at_exit
        convention = self._with_flags(convention)
        return convention, partial(self._return_with_flags, convention.flagged)

    def _initial_ownership(self, base: Value) -> StaticOwnership:
        op = base.owner
        return (
            self.conventions.of_call(op).ownership[base.index] if isinstance(op, CallLike) else True
        )

    def _with_flags(self, convention: Convention) -> Convention:
        """A result needs no flag if all returns agree on it."""
        if self.function in self.conventions.calls.recursive:
            return convention
        found: list[set[StaticOwnership]] = [set() for _ in convention.ownership]
        for op, transfer in self.transfers.items():
            for position, index in enumerate(_buffer_indices(op)):
                found[index].add(self.ownership.passed(transfer, position))
        ownership = [
            seen.pop() if owns is None and len(seen) == 1 else owns
            for owns, seen in zip(convention.ownership, found, strict=True)
        ]
        return self.conventions.with_flags(self.function, convention._replace(ownership=ownership))

    def _warn_of_stored_buffers(self) -> None:
        for base, op in self.existing.stored.items():
            if isinstance(base.owner, Op) and base.owner.origin.note is ALLOCATED_BY_PASS:
                warn_of_leak(op, "stores it in memory, which leaves it to the program")

    def _adapt_call(self, call: CallLike) -> None:
        """Passes the lists that the callee takes, and finds the ownership of its results."""
        convention, inserter = self.conventions.of_call(call), self.inserter
        rewriter, build = inserter.rewriter, inserter.build
        for entry in convention.lists:
            self._pass_list(call, entry)
        if not convention.flagged and None not in convention.ownership:
            return
        buffers = list(filter(is_buffer, call.results))
        rewriter.at(call).after(call)
        flags = extend_call(call, (), [I1] * len(convention.flagged), rewriter)
        inserter.flags.update(
            zip((call.results[i] for i in convention.flagged), flags, strict=True)
        )
        for position, result in enumerate(buffers):
            if convention.ownership[result.index] is not None or result in inserter.flags:
                continue
            if problem := _why_no_address_tells(convention.origins[result.index], position):
                warn_of_leak(call, problem)
                inserter.flags[result] = False
            else:
                is_known = self._is_among(result, (*call.call_arguments, *buffers[:position]))
                inserter.flags[result] = build.negation(is_known)
        assert rewriter.anchor is not None and rewriter.anchor.previous is not None
        inserter.last_flag_op[call] = rewriter.anchor.previous

    def _pass_list(self, call: CallLike, entry: MemRefType) -> None:
        scope, inserter = self._scope_of(call), self.inserter
        if scope is OuterScope.NEVER and not self.conventions.is_dead(self.function):
            warn_of_leak(call, MAY_ESCAPE)
        extend_call(call, inserter.lists.of(scope, entry), (), inserter.rewriter)

    def _is_among(self, buffer: Value, others: Iterable[Value]) -> Condition:
        """Whether `buffer` lies in one of the others, or in a global variable."""
        build, variables = self.inserter.build, self.conventions.returnable_globals
        others = [*others, *(build.builder.insert(op.clone()).result for op in variables)]
        return build.any([build.is_part_of(buffer, other) for other in filter(is_buffer, others)])

    def _free_at_exit(self, op: Op) -> None:
        self._leave(op, lambda values, owned: values)

    def _leave(
        self, op: Op, finish: Callable[[list[Value], dict[int, Condition]], list[Value]]
    ) -> None:
        """Rewrites a return, and frees what it does not return.

        `finish` gets the operands and the ownership of each buffer among them, and makes the new
        operands. It runs before the frees, since it may copy from those buffers.
        """
        transfer = self.transfers[op]
        self.inserter.build.op_name = op.name  # the op that `--explain-copies` names
        passed, left = self.inserter.split_ownership(transfer)
        values = finish(list(op.operands), dict(zip(_buffer_indices(op), passed, strict=True)))
        self.inserter.free_remaining(transfer, left)
        if values != list(op.operands):
            self.inserter.rewriter.set_operands(op, values)

    def _return_with_flags(self, flagged: Sequence[int], op: Op) -> None:
        flag = self.inserter.build.flag
        self._leave(op, lambda values, owned: values + [flag(owned[index]) for index in flagged])

    def _return_owned(self, copied: Sequence[bool], op: Op) -> None:
        """Copies each result that the caller would not own, but for another allocator's buffers."""
        build, freed = self.inserter.build, self.existing.consumed.freed
        arguments = self.function.regions[0].entry.arguments

        def finish(values: list[Value], owned: dict[int, Condition]) -> list[Value]:
            for index, owns in owned.items():
                origins = self.body.origins[index]
                is_manual = origins.may_be_foreign or not freed.isdisjoint(origins.arguments)
                if is_manual and not origins.may_be_global:
                    borrowed = [arguments[i] for i in sorted(origins.arguments - freed)]
                    borrowed += filter(is_buffer, op.operands[:index] if origins.is_shared else ())
                    tests = [build.is_part_of(values[index], other) for other in borrowed]
                    owns = build.either(owns, build.negation(build.any(tests)))
                if copied[index]:
                    values[index] = self._copy_unless(owns, values[index])
            return values

        self._leave(op, finish)

    def _return_for_unknown_callers(self, op: Op) -> None:
        """Copies each unowned result that the caller, by comparing addresses, would free."""
        build, arguments = self.inserter.build, self.function.regions[0].entry.arguments

        def finish(values: list[Value], owned: dict[int, Condition]) -> list[Value]:
            for index, owns in owned.items():
                if self.body.origins[index].may_be_global:
                    is_known = self._is_among(values[index], (*arguments, *values[:index]))
                    values[index] = self._copy_unless(build.either(owns, is_known), values[index])
            return values

        self._leave(op, finish)

    def _copy_unless(self, condition: Condition, value: Value) -> Value:
        build, cause = self.inserter.build, Cause("returned")

        def copy() -> Value:
            if isinstance(value.type, AnyMemRef):
                return build.duplicate_as(as_buffer(value), value.type, cause)
            build.copy_custom(value, new := build.allocate_custom(value), cause)
            return new

        return build.unless(condition, value, copy)


def _why_no_address_tells(origins: Origins, position: int) -> str:
    """Why comparing addresses cannot show whether a caller owns its buffer at `position`."""
    if origins.may_be_foreign:
        return "may also return another allocator's buffer in its place"
    if position and origins.is_shared and origins.is_shifted:
        return "returns several views that may share one allocation"
    return ""


def _buffer_indices(op: Op) -> list[int]:
    return [index for index, value in enumerate(op.operands) if is_buffer(value)]


def _erase_frees(frees: Sequence[Op]) -> None:
    """Erases the ops, and the conditions that held nothing else."""
    rewriter = Rewriter()
    for op in frees:
        parent = op.parent_op
        rewriter.erase_op(op)
        if isinstance(parent, ChoiceLike) and not parent.results and is_dead(parent):
            rewriter.erase_op(parent)
