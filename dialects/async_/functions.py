"""Makes an `async.func` on tensors a plain function, whose boundary the analysis can follow."""

from collections.abc import Sequence

from conversion import SEGMENTS, Block, Region, Rewriter, Value, segment_sizes, types_of
from dialects.async_ import ops
from dialects.async_.types import TOKEN, payloads_of
from dialects.func import ops as func
from dialects.scf import ops as scf


def make_plain_function(op: ops.FuncOp, rewriter: Rewriter) -> None:
    """Replaces the op by a `func.func` that starts one task, and returns its token and values."""
    signature, body = op.function_type, Region()
    if op.body.blocks:
        body = Region(Block(signature.inputs))
    rewriter.at(op).insert(func.FuncOp.create((), (), op.attributes, [body]))
    if body.blocks:
        has_token, task = signature.results[0] is TOKEN, Block()
        types = [TOKEN, *signature.results[has_token:]]
        start = ops.ExecuteOp.create((), types, {SEGMENTS: segment_sizes((0, 0))}, [Region(task)])
        rewriter.at_end(body.entry).insert(start)
        rewriter.insert(func.ReturnOp(start.results[not has_token :]))
        _move_body(op, task, body.entry.arguments, rewriter)
    rewriter.erase_op(op)


def _move_body(op: ops.FuncOp, task: Block, arguments: Sequence[Value], rewriter: Rewriter) -> None:
    returns = [block.terminator for block in op.body.blocks if isinstance(block.last, ops.ReturnOp)]
    has_branches = len(op.body.blocks) > 1
    for end in returns:
        kind = scf.YieldOp if has_branches else ops.YieldOp
        rewriter.at(end).replace_op(end, kind.create(end.operands))
    rewriter.at(op).at_end(task)
    if not has_branches:
        rewriter.inline_block(op.body.entry, arguments)
        return
    for old, new in zip(op.body.entry.arguments, arguments, strict=True):
        rewriter.replace_all_uses(old, new)
    rewriter.set_arguments(op.body.entry, ())
    payloads = payloads_of(op.function_type.results)
    region = rewriter.insert(scf.ExecuteRegionOp(payloads, rewriter.take_region(op.body)))
    rewriter.insert(ops.YieldOp(region.results))


def make_plain_call(op: ops.CallOp, rewriter: Rewriter) -> None:
    """Replaces the op by a `func.call`."""
    call = func.CallOp.create(op.operands, types_of(op.results), op.attributes)
    rewriter.at(op).replace_op(op, call)
