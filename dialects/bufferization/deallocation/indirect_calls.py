"""What an indirect call may return and free: all that the functions which it may reach do."""

from collections.abc import Sequence

from conversion import (
    CallLike,
    ChoiceLike,
    FunctionConstant,
    FunctionLike,
    FunctionType,
    LoopLike,
    Op,
    SelectLike,
    Value,
    get_analysis,
    types_of,
)
from conversion.analysis import OWNED, CallGraph, Origins, join_origins, origins_of_call
from conversion.support import Memoizing, memoized
from dialects.bufferization.deallocation.existing_frees import Consumed


class IndirectTargets(Memoizing):
    """The joined summaries of the functions that are used as values, as far as they are solved."""

    def __init__(self, calls: CallGraph) -> None:
        self._calls = calls
        self.consumed = Consumed()
        self._origins: dict[FunctionType, Sequence[Origins]] = {}
        for function in calls.referenced:
            if function.is_declaration:
                self.add(function, [OWNED] * len(function.signature_type.results), Consumed())

    def add(self, function: FunctionLike, origins: Sequence[Origins], consumed: Consumed) -> None:
        """Joins in the summary of one such function."""
        signature = function.signature_type
        if function.is_public:  # a wrapper that returns copies may take its name
            origins = [each._replace(may_be_new=True) for each in origins]
        self._origins[signature] = join_origins(self._origins.get(signature, origins), origins)
        self.consumed = self.consumed.join(consumed)

    def origins_of(self, call: CallLike, may_be_global: bool) -> Sequence[Origins]:
        """What each result of `call` may alias. `may_be_global` is for unknown targets."""
        signature = FunctionType(types_of(call.call_arguments), types_of(call.results))
        known = self._origins.get(signature) or [Origins()] * len(call.results)
        if call.callee_name is None and self._are_all_known:
            return known
        unknown = origins_of_call(self._calls, {}, call)
        return join_origins(known, [each._replace(may_be_global=may_be_global) for each in unknown])

    @memoized
    def _are_all_known(self) -> bool:
        """Whether no function value comes from outside the module, or out of an unknown op."""
        calls = self._calls
        ops = get_analysis(Op.walk, calls.root)
        blocks = (block for op in ops for region in op.regions for block in region.blocks)
        values = [value for op in ops for value in op.results]
        values += [value for block in blocks for value in block.arguments]
        functions = (value for value in values if isinstance(value.type, FunctionType))
        is_solved_here = calls.referenced.keys() <= calls.calls.keys() and not calls.is_alone
        return is_solved_here and all(map(self._is_from_inside, functions))

    def _is_from_inside(self, value: Value) -> bool:
        owner = value.owner
        if isinstance(owner, CallLike):
            callee = self._calls.callee(owner)
            return callee is not None and not callee.is_declaration
        op = owner if isinstance(owner, Op) else owner.parent_op
        if isinstance(op, FunctionLike):
            return not op.is_public and op not in self._calls.referenced
        return isinstance(op, FunctionConstant | SelectLike | ChoiceLike | LoopLike)
