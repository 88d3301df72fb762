"""The passes that know no dialect."""

from collections.abc import Iterator
from itertools import count
from typing import Literal

from conversion.ir.builtin import UnrealizedConversionCastOp
from conversion.ir.core import Block, Op, Region
from conversion.ir.diagnostics import IRError, pluralize
from conversion.ir.dominance import DominatorTree
from conversion.ir.effects import Effect
from conversion.ir.interfaces import effects_of
from conversion.ir.traits import ConstantLike, IsolatedFromAbove, SealedRegion, Terminator
from conversion.ir.types import BufferLike, TensorLike
from conversion.passes.base import Pass
from conversion.passes.options import option
from conversion.registry import REGISTRY
from conversion.rewrite.greedy import apply_patterns_greedily, fold, is_dead
from conversion.rewrite.patterns import RewritePatternSet, Sweep
from conversion.rewrite.regions import simplify_regions
from conversion.rewrite.rewriter import Rewriter


class HoistConstants(Sweep):
    """Keeps one of each constant, at the start of its function."""

    def apply(self, op: Op, rewriter: Rewriter) -> None:
        for region in op.regions:
            if not region.blocks or isinstance(op, SealedRegion):
                continue
            known: dict[object, Op] = {}
            constants = list(self._constants_in(region, rewriter))
            rewriter.at_start(region.entry)
            for constant in constants:
                first = known.setdefault(constant.signature(), constant)
                if first is constant:
                    rewriter.move(constant)
                else:
                    rewriter.replace_op(constant, first)

    def _constants_in(self, region: Region, rewriter: Rewriter) -> Iterator[Op]:
        for op in (op for block in region.blocks for op in block):
            if isinstance(op, ConstantLike) and not op.depends_on_parent:
                yield op
            elif isinstance(op, IsolatedFromAbove) or op.has_graph_regions:
                self.apply(op, rewriter)
            else:
                for inner in op.regions:
                    yield from self._constants_in(inner, rewriter)


class Canonicalize(Pass, name="canonicalize"):
    """Fold and simplify ops, and erase dead ones.

    An iteration applies the patterns until none matches, and then simplifies the regions.
    """

    disable_patterns: tuple[str, ...] = option(
        default=(), help="Names or labels of patterns to leave out."
    )
    enable_patterns: tuple[str, ...] = option(
        default=(), help="Names or labels of the only patterns to apply."
    )
    region_simplify: Literal["disabled", "normal", "aggressive"] = option(
        default="normal",
        help="Erase unreachable blocks and dead block arguments; aggressive merges blocks too.",
    )
    top_down: bool = option(default=True, help="Start with the first op, and not the last.")
    max_iterations: int = option(default=10, help="The most iterations; -1 for no limit.")
    max_num_rewrites: int = option(
        default=-1, help="The most rewrites in an iteration; -1 for no limit."
    )
    test_convergence: bool = option(
        default=False, help="Fail if the last iteration may have left something to do."
    )

    def run(self, root: Op) -> None:
        patterns, seen = RewritePatternSet(HoistConstants()), set[str]()
        dialects = {op.dialect for op in root.walk()}
        for _ in count() if self.max_iterations < 0 else range(self.max_iterations):
            for name in sorted(dialects):
                if (dialect := REGISTRY.dialect(name)) and dialect.canonicalize:
                    dialect.canonicalize(patterns)
            seen |= dialects
            is_unfinished = self._iterate(root, patterns)
            # A pattern may bring in the first op of another dialect.
            dialects = {op.dialect for op in root.walk()} - seen
            if not (is_unfinished or dialects):
                return
        if self.test_convergence:
            iterations = pluralize(self.max_iterations, "iteration")
            raise IRError(f"canonicalization does not converge in {iterations}", root.origin)

    def _iterate(self, root: Op, patterns: RewritePatternSet) -> bool:
        """Returns whether another iteration may find more to do."""
        enabled = set(self.enable_patterns)
        chosen = (p for p in patterns if not enabled or enabled & {p.name, *p.labels})
        has_changed = apply_patterns_greedily(
            root,
            RewritePatternSet(*chosen).without(*self.disable_patterns),
            top_down=self.top_down,
            max_rewrites=self.max_num_rewrites,
        )
        level = self.region_simplify
        is_simplified = level != "disabled" and simplify_regions(root, level == "aggressive")
        return is_simplified or (has_changed and self.max_num_rewrites >= 0)


class ReconcileUnrealizedCasts(Pass, name="reconcile-unrealized-casts"):
    """Remove unrealized casts that cancel out or are unused."""

    def run(self, root: Op) -> None:
        rewriter = Rewriter()
        casts = root.find(UnrealizedConversionCastOp)
        for cast in casts:
            fold(cast, rewriter)
        while casts:
            cast = casts.pop()
            if cast.is_live and is_dead(cast):
                rewriter.erase_op(cast)
                owners = (value.owner for value in cast.operands)
                casts += (op for op in owners if isinstance(op, UnrealizedConversionCastOp))


class CSE(Pass, name="cse"):
    """Merge equal ops that have no effects, and erase dead ones."""

    def run(self, root: Op) -> None:
        rewriter = Rewriter()
        for region in root.regions:
            _merge_in_region(region, {}, rewriter)
        for op in reversed(root.walk()[1:]):
            if op.is_live and is_dead(op):
                rewriter.erase_op(op)


def _may_depend_on_parent(op: Op) -> bool:
    """A plugin's op that has no operands and is no constant may get its value from around it."""
    has_no_source = not op.operands and not isinstance(op, ConstantLike)
    return op.depends_on_parent or (has_no_source and not REGISTRY.is_built_in(op.dialect))


def _may_see_writes(op: Op) -> bool:
    """A tensor that still refers to a buffer may show what is written there between two uses."""
    makers = (value.owner for value in op.operands if isinstance(value.type, TensorLike))
    return any(
        isinstance(value.type, BufferLike) and Effect.CAPTURE in effect
        for maker in makers
        if isinstance(maker, Op)
        for value, effect in zip(maker.operands, maker.operand_effects() or (), strict=False)
    )


def _merge_in_region(region: Region, known: dict[object, Op], rewriter: Rewriter) -> None:
    """Visits blocks down the dominator tree, so that `known` holds only ops that dominate."""
    below = DominatorTree(region).children if len(region.blocks) > 1 else {}
    pending: list[Block | int] = list(region.blocks[:1])
    while pending:
        item = pending.pop()
        if isinstance(item, int):
            for _ in range(len(known) - item):
                known.popitem()
            continue
        pending += [len(known), *below.get(item, ())]
        for op in item:
            for inner in () if isinstance(op, SealedRegion) else op.regions:
                is_apart = isinstance(op, IsolatedFromAbove) or op.has_graph_regions
                _merge_in_region(inner, {} if is_apart else known, rewriter)
            is_simple = op.results and not op.regions and not isinstance(op, Terminator)
            if is_simple and effects_of(op) == Effect.NONE and not _may_see_writes(op):
                context = region if _may_depend_on_parent(op) else None
                first = known.setdefault((op.signature(), op.operands, context), op)
                if first is not op:
                    rewriter.replace_op(op, first)
