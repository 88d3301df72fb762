"""Frees every buffer once, right after its last use. This file handles calls and returns."""

from collections.abc import Iterable, Sequence
from functools import partial

from conversion import (
    I1,
    NO_ATTRIBUTES,
    ArrayAttr,
    BufferLike,
    CallGraph,
    CallLike,
    FunctionLike,
    FunctionType,
    Op,
    Rewriter,
    TypeAttr,
    Value,
    is_dead,
)
from dialects.bufferization.deallocation.conventions import Body, Conventions
from dialects.bufferization.deallocation.frees import FreeWriter
from dialects.bufferization.deallocation.liveness import Liveness
from dialects.bufferization.deallocation.moves import Moves
from dialects.bufferization.deallocation.ownership import Known, Ownership, Transfer
from dialects.bufferization.deallocation.references import OWNED, Edge, is_buffer
from dialects.bufferization.interface.builder.buffers import as_buffer
from dialects.bufferization.interface.builder.conditions import Condition
from dialects.bufferization.interface.copies import Cause
from dialects.bufferization.interface.options import BufferizationOptions


def deallocate(
    root: Op,
    options: BufferizationOptions | None = None,
    owns_results: bool = True,
    calls: CallGraph | None = None,
) -> None:
    """Inserts the frees. With `owns_results`, callers outside get buffers of their own."""
    conventions, options = Conventions(calls or CallGraph(root)), options or BufferizationOptions()
    pending = conventions.calls.groups[::-1]
    while pending:
        group = [function for function in pending.pop() if not function.is_declaration]
        bodies = conventions.settle(group)
        pending += (
            [conventions.wrap(f)] for f in group if conventions.needs_wrapper(f, owns_results)
        )
        for body in bodies:
            results = body.function.signature_type.results
            if body.references.new or any(isinstance(type_, BufferLike) for type_ in results):
                _erase_frees(body.existing.superseded)
                _Function(body, conventions, options, owns_results).rewrite()


class _Function:
    def __init__(
        self,
        body: Body,
        conventions: Conventions,
        options: BufferizationOptions,
        owns_results: bool,
    ) -> None:
        self.function, self.references, self.existing = body
        self.conventions, self.owns_results = conventions, owns_results
        self.convention = conventions[self.function]
        self.faces_outside = conventions.faces_outside(self.function)
        self.is_flagged = not (self.faces_outside or self.convention.by_address)
        liveness = Liveness(Moves(self.references, self.existing), self.existing.pinned)
        self.ownership = Ownership(liveness, self._initial_duty)
        self.writer = FreeWriter(liveness, self.ownership, conventions.memory, options)
        self.transfers = {
            op: Transfer(liveness, Edge(op), list(filter(is_buffer, op.operands)))
            for op in self.function.returns()
        }

    def rewrite(self) -> None:
        function, convention = self.function, self.convention
        if self.is_flagged and function not in self.conventions.calls.recursive:
            convention = self.convention = convention._replace(duties=self._exact_duties())
        for op in self.references.calls:
            self._receive_flags(op)
        self.writer.write(self._leave)
        if self.is_flagged:
            _add_flag_results(function, convention.duties.count(None), self.writer.rewriter)
        elif self.faces_outside:
            copied = [self.owns_results or duty is not False for duty in convention.duties]
            pairs = zip(copied, convention.origins, strict=True)
            origins = [OWNED if is_copied else origins for is_copied, origins in pairs]
            convention = convention._replace(origins=origins, duties=copied)
        self.conventions[function] = convention

    def _initial_duty(self, root: Value) -> Known:
        op = root.owner
        return self.conventions.of_call(op).duties[root.index] if isinstance(op, CallLike) else True

    def _exact_duties(self) -> list[Known]:
        """A result needs no flag if all returns agree on it."""
        found: list[set[Known]] = [set() for _ in self.convention.duties]
        for op, transfer in self.transfers.items():
            indices = [index for index, value in enumerate(op.operands) if is_buffer(value)]
            for position, index in enumerate(indices):
                is_trusted = transfer.roots[position] in self.existing.trusted
                found[index].add(is_trusted or self.ownership.passed(transfer, position))
        return [
            seen.pop() if duty is None and len(seen) == 1 else duty
            for duty, seen in zip(self.convention.duties, found, strict=True)
        ]

    def _is_nameable(self, buffer: Value, around: Iterable[Value]) -> Condition:
        """Whether `buffer` lies in one of the others, or in a global variable."""
        build, variables = self.writer.build, self.conventions.travelling_globals
        others = [*around, *(build.builder.insert(op.clone()).result for op in variables)]
        return build.any(build.is_part_of(buffer, other) for other in filter(is_buffer, others))

    def _receive_flags(self, call: CallLike) -> None:
        convention, writer = self.conventions.of_call(call), self.writer
        rewriter = writer.rewriter.at(call).after(call)
        for result, duty in zip(call.results, convention.duties, strict=True):
            if duty is None and is_buffer(result) and convention.by_address:
                around = *call.call_arguments, *call.results[: result.index]
                writer.flags[result] = writer.build.negation(self._is_nameable(result, around))
                if any(map(is_buffer, call.results[: result.index])) and writer.may_hide(result):
                    writer.flags[result] = False
                    writer.give_up(call)
            elif duty is None and is_buffer(result):
                writer.flags[result] = rewriter.add_result(call, I1)
        assert rewriter.anchor is not None and rewriter.anchor.previous is not None
        writer.last_of[call] = rewriter.anchor.previous

    def _leave(self, op: Op) -> None:
        build, convention = self.writer.build, self.convention
        duties = iter(self.writer.settle(self.transfers[op]))
        values, flags = list(op.operands), list[Value]()
        for index, value in enumerate(op.operands):
            if not is_buffer(value):
                continue
            duty = next(duties)
            duty = self.references.root(value) in self.existing.trusted or duty
            if self.is_flagged:
                flags += [build.flag(duty)] if convention.duties[index] is None else []
            elif self.faces_outside:
                if self.owns_results or convention.duties[index] is not False:
                    values[index] = self._copy_unless(duty, value)
            elif convention.origins[index].may_be_global:
                around = *self.function.regions[0].entry.arguments, *values[:index]
                is_known = build.either(duty, self._is_nameable(value, around))
                values[index] = self._copy_unless(is_known, value)
        if values + flags != list(op.operands):
            self.writer.rewriter.set_operands(op, values + flags)

    def _copy_unless(self, condition: Condition, value: Value) -> Value:
        build, buffer = self.writer.build, as_buffer(value)
        copy = partial(build.duplicate_as, buffer, buffer.type, Cause("returned"))
        return build.unless(condition, value, copy)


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
