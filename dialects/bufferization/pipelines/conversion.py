"""One bufferization: prepare, analyse, and convert by the plan."""

from collections.abc import Callable, Sequence

from conversion import (
    ConversionTarget,
    FunctionLike,
    Op,
    ReturnLike,
    RewritePatternSet,
    Rewriter,
    apply_partial_conversion,
    reachable_blocks,
    transaction,
)
from conversion.support.lazy import load
from dialects.bufferization.inplace.program import analyze
from dialects.bufferization.interface.converter import BufferizeTypeConverter
from dialects.bufferization.interface.effects import preparation_for
from dialects.bufferization.interface.plan import BufferPlan
from dialects.bufferization.interface.tensors import holds_tensors


class Bufferization:
    """Converts the ops on tensors that `patterns` match, apart from those that it `skips`."""

    def __init__(
        self,
        converter: BufferizeTypeConverter,
        patterns: RewritePatternSet,
        skips: Callable[[Op], bool] | None = None,
    ) -> None:
        self.converter, self.patterns, self._skips = converter, patterns, skips

    def has_pattern(self, op: Op) -> bool:
        """Whether `op` is to be converted, if it has to do with tensors."""
        return bool(self.patterns.matching(type(op))) and not (self._skips and self._skips(op))

    def plan(self, root: Op, ops: list[Op], keeps_aliases: bool = False) -> BufferPlan:
        """Analyses `root`, whose `walk()` is `ops`, and runs the post-analysis steps."""
        options, rewriter = self.converter.options, Rewriter()
        keeps_aliases |= bool(options.post_analysis_steps)
        if self._prepare(ops, rewriter):
            ops = root.walk()
        plan = analyze(root, ops, self.has_pattern, options, keeps_aliases)
        for step in options.post_analysis_steps:
            mark = len(rewriter.journal)
            step.run(root, plan, rewriter)
            if len(rewriter.journal) > mark:
                self._prepare(root.walk(), rewriter)
                plan = analyze(root, root.walk(), self.has_pattern, options, keeps_aliases)
        return plan

    def _prepare(self, ops: Sequence[Op], rewriter: Rewriter) -> bool:
        """Returns whether it changed the IR."""
        mark = len(rewriter.journal)
        preparations = {kind: preparation_for(kind) for kind in set(map(type, ops))}
        for op in ops:
            if op.regions and (op.is_live or op.parent is None):
                _erase_unreachable_blocks(op, rewriter)
            if (prepare := preparations[type(op)]) and op.is_live and self.has_pattern(op):
                prepare(op, rewriter.at(op))
        return len(rewriter.journal) > mark

    def convert(self, root: Op, plan: BufferPlan) -> None:
        """Applies the patterns. Callees go first, so that calls find their signatures."""
        assert plan.calls is not None
        self.converter.plan, converted = plan, plan.converted

        def is_legal(op: Op) -> bool:
            if op not in converted or isinstance(op, ReturnLike):
                return True
            return isinstance(op, FunctionLike) and not holds_tensors(op.signature_type)

        target = ConversionTarget()
        target.mark_unknown_op_dynamically_legal(is_legal)
        functions = [function for group in plan.calls.groups for function in group]
        with transaction():
            apply_partial_conversion([*functions, root], target, self.patterns)
            if self.converter.has_function_values:
                load("dialects.func.function_values:retype_function_values")(root, self.converter)
        plan.writes.clear()  # those ops are gone, and the passes that follow need the room


def _erase_unreachable_blocks(op: Op, rewriter: Rewriter) -> None:
    """No order of such blocks puts each definition before its uses."""
    for region in op.regions:
        if len(region.blocks) > 1:
            reachable = set(reachable_blocks(region))
            for block in [block for block in region.blocks if block not in reachable]:
                rewriter.erase_block(block)
