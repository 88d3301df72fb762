"""Lowers structured control flow to branches between blocks.

Each pattern cuts the op's block in two, moves the blocks of the op's regions in between, and turns
their terminators into branches. The ops inside are moved, not copied, and the driver comes to them
afterwards. A loop becomes:

    before -> header(i, carried) -> body -> header
                                 -> after
"""

from collections.abc import Sequence

from conversion import (
    I64,
    Block,
    ChoiceLike,
    ConversionTarget,
    DenseElementsAttr,
    IntegerType,
    MatchFailure,
    Op,
    Pass,
    Region,
    RewritePatternSet,
    Rewriter,
    SingleBlock,
    Terminator,
    Value,
    VectorType,
    expect,
    rewrite_pattern,
    types_of,
)
from dialects.arith.ops import AddIOp, CmpIOp, IndexCastOp
from dialects.cf.ops import BranchOp, CondBranchOp, SwitchOp
from dialects.common.lowering import apply_lowering, has_tensors
from dialects.scf import ops
from dialects.scf.to_for import lower_forall, lower_parallel


class ConvertScfToCf(Pass, name="convert-scf-to-cf"):
    """Turn loops and branches with regions into branches between blocks.

    Inside an op whose region must stay one block, such as `memref.alloca_scope`, they are left.
    """

    def run(self, root: Op) -> None:
        apply_lowering(root, populate_scf_to_cf_patterns, configure_scf_to_cf_legality)


def populate_scf_to_cf_patterns(patterns: RewritePatternSet) -> None:
    """Adds patterns for all of scf. They make `cf` and `arith` ops."""
    patterns.add(lower_for, lower_while, lower_if, lower_index_switch, lower_execute_region)
    patterns.add(lower_parallel, lower_forall)


def configure_scf_to_cf_legality(target: ConversionTarget) -> None:
    """Marks `cf` legal, and scf only in a region that must stay one block, or on shared tensors."""
    target.add_legal_dialect("cf")
    target.add_dynamically_legal_dialect(ops.SCF, _must_stay)


def _must_stay(op: Op) -> bool:
    if isinstance(op, Terminator):
        return True  # it goes with its parent
    return (isinstance(op, ops.ForallOp) and has_tensors(op)) or _is_in_single_block(op)


def _is_in_single_block(op: Op) -> bool:
    """Whether the blocks that `op` becomes would end up in a region that may have only one."""
    parent = op.parent_op
    while isinstance(parent, ops.ForOp | ops.WhileOp | ops.IfOp | ops.IndexSwitchOp):
        parent = parent.parent_op
    return isinstance(parent, SingleBlock)


def _split(op: Op, rewriter: Rewriter) -> Block:
    """Cuts the block before `op`, and returns the second half. New ops end the first."""
    if _is_in_single_block(op):
        raise MatchFailure("the region around it must stay one block")
    before = op.block
    after = rewriter.split_block(op)
    rewriter.at_end(before)
    return after


def _inline(region: Region, before: Block, rewriter: Rewriter) -> None:
    assert before.parent is not None
    rewriter.inline_region(region, before.parent, before)


def _branch_instead(terminator: Op, branch: Op, rewriter: Rewriter) -> None:
    rewriter.before(terminator).replace_op(terminator, branch)


@rewrite_pattern
def lower_for(op: ops.ForOp, rewriter: Rewriter) -> None:
    body, end = op.body.entry, op.body.blocks[-1].terminator
    after = _split(op, rewriter)
    header = Block(types_of(body.arguments))
    rewriter.move_block(header, after.parent, after)
    _inline(op.body, after, rewriter)
    rewriter.insert(BranchOp(header, [op.lower_bound, *op.inits]))

    counter, *carried = header.arguments
    goes_on = CmpIOp("ult" if op.unsigned else "slt", counter, op.upper_bound)
    rewriter.at_end(header).insert(goes_on)
    rewriter.insert(CondBranchOp(expect(goes_on.result, IntegerType), body, (), after, ()))
    for old, new in zip(body.arguments, header.arguments, strict=True):
        rewriter.replace_all_uses(old, new)
    rewriter.set_arguments(body, ())

    following = rewriter.before(end).insert(AddIOp(counter, op.step)).result
    _branch_instead(end, _latch(op, header, [following, *end.operands]), rewriter)
    rewriter.replace_op(op, carried)


@rewrite_pattern
def lower_while(op: ops.WhileOp, rewriter: Rewriter) -> None:
    header, body = op.before.entry, op.after.entry
    test, end = (region.blocks[-1].terminator for region in op.regions)
    assert isinstance(test, ops.ConditionOp)
    after = _split(op, rewriter)
    for region in op.regions:
        _inline(region, after, rewriter)
    rewriter.insert(BranchOp(header, op.inits))
    _branch_instead(test, CondBranchOp(test.condition, body, test.values, after, ()), rewriter)
    _branch_instead(end, _latch(op, header, end.operands), rewriter)
    rewriter.replace_op(op, test.values)  # the header is the only way out, so they dominate


def _latch(loop: Op, header: Block, values: Sequence[Value]) -> BranchOp:
    """The branch back to the header, which is where LLVM looks for a loop's annotation."""
    branch = BranchOp(header, values)
    if loop.attributes:
        hints = {key: hint for key, hint in loop.attributes.items() if "loop_annotation" in key}
        branch.attributes = branch.attributes.updated(hints)
    return branch


@rewrite_pattern
def lower_if(op: ops.IfOp, rewriter: Rewriter) -> None:
    after = _split(op, rewriter)
    otherwise = op.else_region.entry if op.else_region.blocks else after
    rewriter.insert(CondBranchOp(op.condition, op.then_region.entry, (), otherwise, ()))
    _join(op, after, rewriter)


@rewrite_pattern
def lower_index_switch(op: ops.IndexSwitchOp, rewriter: Rewriter) -> None:
    after, count = _split(op, rewriter), len(op.cases)
    flag = expect(rewriter.insert(IndexCastOp(op.index, I64)).result, IntegerType)
    cases = DenseElementsAttr.of(VectorType((count,), I64), op.cases) if count else None
    entries = [region.entry for region in op.case_regions]
    rewriter.insert(SwitchOp(flag, op.default_region.entry, (), entries, (), (0,) * count, cases))
    _join(op, after, rewriter)


@rewrite_pattern
def lower_execute_region(op: ops.ExecuteRegionOp, rewriter: Rewriter) -> None:
    after = _split(op, rewriter)
    rewriter.insert(BranchOp(op.body.entry))
    _join(op, after, rewriter)


def _join(op: ChoiceLike, after: Block, rewriter: Rewriter) -> None:
    """Makes each region end in a branch to `after`, whose arguments replace the results."""
    results = [rewriter.add_argument(after, type_) for type_ in types_of(op.results)]
    exits = op.exits()
    for region in op.regions:
        _inline(region, after, rewriter)
    for end in exits:
        _branch_instead(end, BranchOp(after, end.operands), rewriter)
    rewriter.replace_op(op, results)
