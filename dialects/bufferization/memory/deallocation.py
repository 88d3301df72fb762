"""Frees every buffer once, right after its last use. This file settles what calls pass.

A function never frees its arguments. A caller outside the module owns each buffer that it gets
back. Calls inside the module keep whatever aliasing the program had.
"""

from collections.abc import Sequence
from functools import partial, reduce
from typing import NamedTuple

from conversion.ir.attributes import NO_ATTRIBUTES, ArrayAttr, StringAttr, SymbolRefAttr, TypeAttr
from conversion.ir.core import Block, Op, Region, Value
from conversion.ir.traits import CallLike, FunctionLike
from conversion.ir.types import I1, BufferLike, FunctionType
from conversion.rewrite.greedy import is_dead
from conversion.rewrite.rewriter import Rewriter
from dialects.bufferization.buffers import as_buffer
from dialects.bufferization.call_graph import CallGraph
from dialects.bufferization.copies import Cause
from dialects.bufferization.memory.conditions import Condition
from dialects.bufferization.memory.existing import ExistingOwnership
from dialects.bufferization.memory.frees import FreeWriter
from dialects.bufferization.memory.liveness import Liveness
from dialects.bufferization.memory.moves import Moves
from dialects.bufferization.memory.ownership import Known, Ownership, Transfer
from dialects.bufferization.memory.references import OWNED, Edge, Origins, References, is_buffer
from dialects.bufferization.options import BufferizationOptions
from dialects.bufferization.timeline import Timeline
from dialects.bufferization.usage import Memory
from dialects.func.ops import CallOp, ReturnOp


class Convention(NamedTuple):
    """What the callers of a function may rely on."""

    origins: Sequence[Origins]
    consumed: frozenset[int] = frozenset()
    duties: Sequence[Known] = ()
    """For each result, whether the caller frees it. An `i1` result follows for each None..."""
    by_address: bool = False
    """...unless this is set. Then it frees those that are no argument and no earlier result."""


def deallocate(
    root: Op,
    options: BufferizationOptions,
    owns_results: bool = True,
    calls: CallGraph | None = None,
) -> None:
    """Inserts the frees. With `owns_results`, callers outside get buffers of their own."""
    module = _Module(
        calls or CallGraph(root), options, owns_results, isinstance(root, FunctionLike)
    )
    for group in module.calls.groups:
        module.deallocate([function for function in group if not function.is_declaration])


class _Function:
    """The analysis of one function."""

    def __init__(self, function: FunctionLike, module: "_Module") -> None:
        self.function = function
        self.references = references = References(
            Timeline(function), lambda call: module.convention(call).origins
        )
        self.existing = ExistingOwnership(
            references, module.memory, lambda call: module.convention(call).consumed
        )

    def origins(self) -> list[Origins]:
        """Where each result may lie."""
        references, existing = self.references, self.existing
        origins = [Origins()] * len(self.function.signature_type.results)
        for op in self.function.returns():
            buffers = [(i, references.root(v)) for i, v in enumerate(op.operands) if is_buffer(v)]
            for index, root in buffers:
                found = (
                    OWNED
                    if root in existing.trusted
                    else references.origins(root, existing.manual.__contains__)
                )
                is_shared = any(
                    i != index and not references.are_distinct(root, r) for i, r in buffers
                )
                origins[index] = origins[index].widened(
                    found._replace(is_shared=is_shared and found.may_be_new)
                )
        return origins


def _duty(origins: Origins) -> Known:
    return origins.may_be_new and (True if origins == OWNED else None)


class _Module:
    def __init__(
        self, calls: CallGraph, options: BufferizationOptions, owns_results: bool, is_alone: bool
    ) -> None:
        self.calls, self.options, self.owns_results, self.is_alone = (
            calls,
            options,
            owns_results,
            is_alone,
        )
        self.memory = Memory(calls)
        self.conventions: dict[Op, Convention] = {}

    def convention(self, call: CallLike) -> Convention:
        callee, count = self.calls.callee.get(call), len(call.results)
        if callee in self.conventions:
            return self.conventions[callee]
        if callee is not None and (callee.is_declaration or not self.is_alone):
            return Convention([OWNED] * count, duties=[True] * count)
        passed = frozenset(i for i, value in enumerate(call.call_arguments) if is_buffer(value))
        anything = Origins(passed, True, False, sum(map(is_buffer, call.results)) > 1)
        known = (self.conventions.get(function) for function in self.calls.referenced)
        consumed = frozenset(index for other in known if other for index in other.consumed)
        return Convention([anything] * count, consumed, [_duty(anything)] * count, True)

    def deallocate(self, group: list[FunctionLike]) -> None:
        is_recursive = not self.calls.recursive.isdisjoint(group)
        for function in group:
            self.conventions[function] = Convention(
                [Origins()] * len(function.signature_type.results)
            )
        is_settled = False
        while not is_settled:
            is_settled, analyses = True, []
            for function in group:
                analyses.append(analysis := _Function(function, self))
                old = self.conventions[function]
                origins = list(map(Origins.widened, old.origins, analysis.origins()))
                consumed = old.consumed | analysis.existing.consumed_arguments
                by_address = function in self.calls.referenced
                self.conventions[function] = Convention(
                    origins, consumed, [*map(_duty, origins)], by_address
                )
                is_settled &= not is_recursive or (origins, consumed) == old[:2]
        wrappers = [self._wrap(function) for function in group if self._needs_wrapper(function)]
        for analysis in analyses:
            self._rewrite(analysis, is_recursive)
        for wrapper in wrappers:
            self.deallocate([wrapper])

    def _faces_outside(self, function: FunctionLike) -> bool:
        return (
            self.is_alone
            or not (self.calls.calls.get(function) or function in self.calls.referenced)
            or function.is_public
        )

    def _needs_wrapper(self, function: FunctionLike) -> bool:
        """Callers inside must not see the copies that callers outside get."""
        pairs = zip(function.signature_type.results, self.conventions[function].duties, strict=True)
        duties = {duty for type_, duty in pairs if isinstance(type_, BufferLike)}
        needs_copies = None in duties or (False in duties and self.owns_results)
        return (
            needs_copies
            and function.is_public
            and self.calls.is_used(function)
            and not self.is_alone
        )

    def _wrap(self, function: FunctionLike) -> FunctionLike:
        """Makes `function` private under a new name, and returns a public one that calls it."""
        rewriter, signature, table = (
            Rewriter().at(function),
            function.signature_type,
            self.calls.symbols.table(function),
        )
        name = table.fresh_name(f"{function.symbol}_impl")
        body = Block(signature.inputs)
        wrapper = rewriter.insert(function.create((), (), function.attributes, [Region(body)]))
        table[function.symbol], table[name] = wrapper, function
        old = SymbolRefAttr(function.symbol)
        for user in (*self.calls.calls[function], *self.calls.referenced.get(function, ())):
            rewriter.set_attributes(
                user, {key: SymbolRefAttr(name) for key, a in user.attributes.items() if a is old}
            )
        rewriter.set_attributes(
            function, {"sym_name": StringAttr(name), "sym_visibility": StringAttr("private")}
        )
        call = rewriter.at_end(body).insert(CallOp(name, body.arguments, signature.results))
        rewriter.insert(ReturnOp(call.results))
        self.calls.callee[call] = function
        return wrapper

    def _rewrite(self, analysis: _Function, is_recursive: bool) -> None:
        function, references, existing = analysis.function, analysis.references, analysis.existing
        convention = self.conventions[function]
        if not references.new and not any(
            isinstance(t, BufferLike) for t in function.signature_type.results
        ):
            return
        _erase_frees(existing.superseded)
        liveness = Liveness(Moves(references, existing), existing.pinned)
        ownership = Ownership(liveness, self._initial_duty)
        writer = FreeWriter(liveness, ownership, self.options)
        transfers = {
            op: Transfer(liveness, Edge(op), list(filter(is_buffer, op.operands)))
            for op in function.returns()
        }
        is_flagged = not (self._faces_outside(function) or convention.by_address)
        if is_flagged and not is_recursive:
            duties = _exact_duties(convention.duties, transfers, ownership, existing)
            convention = self.conventions[function] = convention._replace(duties=duties)
        for op in references.timeline.start:
            if isinstance(op, CallLike) and any(map(is_buffer, op.results)):
                self._receive_flags(op, writer)
        writer.write(lambda op: self._leave(op, transfers.get(op), writer, analysis, is_flagged))
        if is_flagged:
            _add_flag_results(function, convention.duties.count(None), writer.rewriter)
        elif self._faces_outside(function) and (self.owns_results or None in convention.duties):
            copied = [self.owns_results or duty is not False for duty in convention.duties]
            origins = [
                OWNED if is_copied else o
                for is_copied, o in zip(copied, convention.origins, strict=True)
            ]
            self.conventions[function] = convention._replace(origins=origins, duties=copied)

    def _initial_duty(self, root: Value) -> Known:
        op = root.owner
        return self.convention(op).duties[root.index] if isinstance(op, CallLike) else True

    def _receive_flags(self, call: CallLike, writer: FreeWriter) -> None:
        convention, build, rewriter = self.convention(call), writer.build, writer.rewriter
        seen = list(filter(is_buffer, call.call_arguments))
        rewriter.at(call).after(call)
        for result, duty in zip(call.results, convention.duties, strict=True):
            if duty is None and is_buffer(result):
                if convention.by_address:
                    is_seen = reduce(
                        build.either, (build.is_part_of(result, other) for other in seen), _NO
                    )
                    writer.flags[result] = build.negation(is_seen)
                else:
                    writer.flags[result] = rewriter.add_result(call, I1)
            seen += [result] * is_buffer(result)
        assert rewriter.anchor is not None and rewriter.anchor.previous is not None
        writer.last_of[call] = rewriter.anchor.previous

    def _leave(
        self,
        op: Op,
        transfer: Transfer | None,
        writer: FreeWriter,
        analysis: _Function,
        is_flagged: bool,
    ) -> None:
        assert transfer is not None
        function, build = analysis.function, writer.build
        convention, duties = self.conventions[function], iter(writer.settle(transfer))
        values, flags = list(op.operands), []
        for index, value in enumerate(op.operands):
            if not is_buffer(value):
                continue
            duty = next(duties)
            duty = analysis.references.root(value) in analysis.existing.trusted or duty
            if is_flagged:
                flags += [build.flag(duty)] if convention.duties[index] is None else []
                continue
            if not self._faces_outside(function):
                if not convention.origins[index].may_be_global:
                    continue
                others = filter(is_buffer, (*function.regions[0].entry.arguments, *values[:index]))
                duty = reduce(
                    build.either, (build.is_part_of(value, other) for other in others), duty
                )
            elif not self.owns_results and convention.duties[index] is False:
                continue
            buffer = as_buffer(value)
            copy = partial(build.duplicate_as, buffer, buffer.type, Cause("returned"))
            values[index] = build.unless(duty, value, copy)
        if values + flags != list(op.operands):
            writer.rewriter.set_operands(op, values + flags)


_NO: Condition = False


def _exact_duties(
    rough: Sequence[Known],
    transfers: dict[Op, Transfer],
    ownership: Ownership,
    existing: ExistingOwnership,
) -> list[Known]:
    """A result needs no flag if all returns agree on it."""
    found: list[set[Known]] = [set() for _ in rough]
    for op, transfer in transfers.items():
        indices = [index for index, value in enumerate(op.operands) if is_buffer(value)]
        for position, index in enumerate(indices):
            found[index].add(
                transfer.roots[position] in existing.trusted or ownership.passed(transfer, position)
            )
    return [
        duty if duty is not None else seen.pop() if len(seen) == 1 else None
        for duty, seen in zip(rough, found, strict=True)
    ]


def _add_flag_results(function: FunctionLike, count: int, rewriter: Rewriter) -> None:
    if count:
        signature, attributes = function.signature_type, function.attributes.get("res_attrs")
        widened = FunctionType(signature.inputs, (*signature.results, *[I1] * count))
        padded = (
            ArrayAttr((*attributes.elements, *[NO_ATTRIBUTES] * count))
            if isinstance(attributes, ArrayAttr)
            else None
        )
        rewriter.set_attributes(function, {"function_type": TypeAttr(widened), "res_attrs": padded})


def _erase_frees(frees: Sequence[Op]) -> None:
    """Erases the ops, and the conditions that held nothing else."""
    rewriter = Rewriter()
    for op in frees:
        parent = op.parent_op
        rewriter.erase_op(op)
        if (
            parent is not None
            and parent.name == "scf.if"
            and not parent.results
            and is_dead(parent)
        ):
            rewriter.erase_op(parent)
