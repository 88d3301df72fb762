"""Replaces calls by the bodies of their callees.

Callers are visited before their callees, and the calls in an inlined body are inlined in turn. So
each op of the output is copied once, and no time is spent on a function that ends up unused. A
call is inlined on trial: if an op does not fit its new place, the journal undoes it.
"""

from collections import Counter
from collections.abc import Sequence

from conversion.ir.base import Type
from conversion.ir.builtin import UnregisteredOp
from conversion.ir.core import Block, Op, Value, types_of
from conversion.ir.diagnostics import VerifyError
from conversion.ir.effects import MemoryResource
from conversion.ir.inlining import InlinableCall
from conversion.ir.interfaces import (
    AllocationScope,
    BufferSource,
    ChoiceLike,
    FunctionLike,
    ReturnLike,
)
from conversion.ir.locations import CallSiteLocation
from conversion.ir.scoping import ScopeCache, ScopedOperands
from conversion.ir.symbols import Symbols
from conversion.ir.traits import SealedRegion, SingleBlock
from conversion.passes.base import Pass
from conversion.passes.options import option
from conversion.passes.symbol_dce import erase_dead_symbols
from conversion.rewrite.hoisting import hoist, invalid_operands, is_top_level
from conversion.rewrite.patterns import MatchFailure
from conversion.rewrite.rewriter import Rewriter
from conversion.support.graphs import components
from conversion.support.limits import MAX_NESTING


class Inline(Pass, name="inline"):
    """Inline calls, and erase the private functions that are then unused.

    Recursive functions, and those that hold an unregistered op, are not inlined.
    """

    max_callee_ops: int = option(
        default=10_000,
        help="A callee that has more ops, with its own calls inlined, is inlined only if it is"
        " private and has one use.",
    )

    def run(self, root: Op) -> None:
        rewriter = Rewriter()
        _Inliner(root, self.max_callee_ops, rewriter).run()
        erase_dead_symbols(root, rewriter, _is_definition)


def _is_definition(op: Op) -> bool:
    return isinstance(op, FunctionLike) and not op.is_declaration


class _Body:
    """What is known of a function's body before anything is inlined into it."""

    def __init__(self, function: Op) -> None:
        ops = function.walk()[1:]
        self.size = len(ops)
        self.calls = [op for op in ops if isinstance(op, InlinableCall)]
        self.opinionated = [op for op in ops if type(op).can_be_inlined is not Op.can_be_inlined]
        self.uses_stack = any(
            isinstance(op, BufferSource)
            and op.resource is MemoryResource.STACK
            and op.enclosing(AllocationScope) in (None, *function.ancestors())
            for op in ops
        )
        depths = {function: 0}
        for op in ops:
            depths[op] = depths[op.parent_op or function] + 1
        self.depth = max(depths.values())
        self.is_movable = not any(
            isinstance(op, UnregisteredOp) or (op.depends_on_parent and op.parent_op is function)
            for op in ops
        )


class _Inliner:
    def __init__(self, root: Op, max_callee_ops: int, rewriter: Rewriter) -> None:
        self.rewriter, self.symbols = rewriter, Symbols()
        ops = root.walk()
        self.bodies = {op: _Body(op) for op in ops if _is_definition(op)}
        self.uses = Counter(symbol for op in ops for symbol in self.symbols.named_by(op))
        graph = {
            function: [callee for callee in map(self._callee, body.calls) if callee is not None]
            for function, body in self.bodies.items()
        }
        self.groups: list[list[Op]] = components({f: [*callees] for f, callees in graph.items()})
        self.sizes: dict[Op, int] = {}
        """The functions that may be inlined, and how many ops each then adds."""
        for function, *others in self.groups:
            body, callees = self.bodies[function], graph[function]
            size = body.size + sum(self.sizes.get(callee, 0) for callee in callees)
            is_recursive = others or function in callees
            is_just_moved = self.uses[function] == 1 and not _is_public(function)
            if body.is_movable and not is_recursive and (size <= max_callee_ops or is_just_moved):
                self.sizes[function] = size
        self.uses.subtract(callee for callees in graph.values() for callee in callees)

    def run(self) -> None:
        """From here on, `uses` leaves out the calls of functions that are yet to be visited."""
        for group in reversed(self.groups):
            if any(_is_public(function) or self.uses[function] for function in group):
                for function in group:
                    self._inline_into(function)

    def _callee(self, call: InlinableCall) -> FunctionLike | None:
        found = call.callee_name and self.symbols.lookup(call, call.callee_name)
        return found if isinstance(found, FunctionLike) and found in self.bodies else None

    def _inline_into(self, function: Op) -> None:
        journal, pending = self.rewriter.journal, self.bodies[function].calls[::-1]
        while pending:
            call, mark = pending.pop(), len(journal)
            if (callee := self._callee(call)) is None:
                continue
            try:
                self._check(call, callee)
                inlined = inline_call(call, callee, self.rewriter)
                pending += (op for op in reversed(inlined) if isinstance(op, InlinableCall))
            except MatchFailure:
                journal.roll_back(mark)
                self.uses[callee] += 1

    def _check(self, call: InlinableCall, callee: FunctionLike) -> None:
        body = self.bodies[callee]
        if callee not in self.sizes or not call.can_inline(callee):
            raise MatchFailure("the callee is not to be inlined")
        if body.depth + len(list(call.ancestors())) > MAX_NESTING:
            raise MatchFailure("regions would nest too deep")
        if body.uses_stack and not _runs_once(call):
            raise MatchFailure("the stack could grow with each iteration of a loop")
        if not all(op.can_be_inlined(call) for op in body.opinionated):
            raise MatchFailure("an op of the callee refuses")


def _runs_once(op: Op) -> bool:
    region = op.block.parent
    return isinstance(op.parent_op, FunctionLike) and region is not None and len(region.blocks) == 1


def _is_public(function: Op) -> bool:
    return isinstance(function, FunctionLike) and function.is_public


def inline_call(call: InlinableCall, callee: FunctionLike, rewriter: Rewriter) -> list[Op]:
    """Replaces `call` by a copy of the callee's body, and returns all the ops of that.

    Raises a `MatchFailure`, perhaps after some edits, if the body does not fit there.
    """
    if callee.is_declaration or isinstance(call.parent_op, SealedRegion):
        raise MatchFailure("there is no body, or no room for one")
    body, is_nested = callee.regions[0], not is_top_level(call)
    users = [user for value in call.results for user in value.users]
    arguments = _cast(call, call.call_arguments, types_of(body.entry.arguments), rewriter.at(call))
    blocks = body.clone({}).blocks
    outermost = [op for block in blocks for op in block]
    if len(blocks) == 1:
        _inline_block(call, blocks[0], arguments, rewriter)
    else:
        _inline_blocks(call, [*blocks], arguments, rewriter)
    outermost = [op for op in outermost if op.is_live]
    inlined = [inner for op in outermost for inner in op.walk()]
    for op in inlined:
        if op.origin.stated is not None:
            op.origin = op.origin.stating(CallSiteLocation(op.origin.stated, call.location))
    if is_nested:
        _keep_symbols_valid(inlined, rewriter)
    _verify_in_place(outermost, [*inlined, *users] if is_nested else [])
    return inlined


def _inline_block(
    call: InlinableCall, block: Block, arguments: Sequence[Value], rewriter: Rewriter
) -> None:
    end = block.terminator
    if not isinstance(end, ReturnLike):
        raise MatchFailure("the callee does not return")
    rewriter.inline_block(block, arguments)
    results = _cast(call, end.forwarded, types_of(call.results), rewriter)
    rewriter.erase_op(end)
    rewriter.replace_op(call, results)


def _inline_blocks(
    call: InlinableCall, blocks: Sequence[Block], arguments: Sequence[Value], rewriter: Rewriter
) -> None:
    parent, before = call.parent_op, call.block
    if not isinstance(parent, FunctionLike | ChoiceLike) or isinstance(parent, SingleBlock):
        raise MatchFailure("the region around the call may have only one block")
    after = rewriter.split_block(call)
    results = [rewriter.add_argument(after, value.type) for value in call.results]
    rewriter.replace_op(call, results)
    for block in blocks:
        rewriter.move_block(block, after.parent, after)
        if isinstance(end := block.terminator, ReturnLike):
            passed = _cast(call, end.forwarded, types_of(results), rewriter.at(end))
            if (branch := call.make_branch(after, passed)) is None:
                raise MatchFailure("the call has no branch to stand for a return")
            rewriter.replace_op(end, branch)
    rewriter.merge_blocks(blocks[0], before, arguments)


def _cast(
    call: InlinableCall, values: Sequence[Value], types: Sequence[Type], rewriter: Rewriter
) -> list[Value]:
    def cast(value: Value, type_: Type) -> Value:
        if (op := call.make_cast(value, type_)) is None:
            raise MatchFailure(f"the call cannot cast {value.type} to {type_}")
        return rewriter.insert(op).results[0]

    if len(values) != len(types):
        raise MatchFailure("the call and the callee differ in their number of values")
    return [v if v.type is t else cast(v, t) for v, t in zip(values, types, strict=True)]


def _keep_symbols_valid(ops: Sequence[Op], rewriter: Rewriter) -> None:
    """What was at the top level of the callee is now inside a loop or a branch."""
    if invalid := invalid_operands(ops):
        hoist(invalid, rewriter)
        if invalid_operands(ops):
            raise MatchFailure("an affine symbol would no longer be one")


def _verify_in_place(outermost: Sequence[Op], rescoped: Sequence[Op]) -> None:
    """An op may demand a certain parent, or have an operand that now varies with a loop."""
    cache: ScopeCache = {}
    try:
        for op in outermost:
            op.verify()
        for op in rescoped:
            if isinstance(op, ScopedOperands):
                op.verify_scopes(cache)
    except VerifyError as error:
        raise MatchFailure(error.diagnostic.message) from None
