"""Writing the plan into the IR as attributes, under upstream's names."""

from collections.abc import Iterable

from conversion import (
    UNIT,
    ArrayAttr,
    Attribute,
    Op,
    Rewriter,
    StringAttr,
    Value,
    ValueNames,
)
from dialects.bufferization.interface.effects import ReadEffect, WriteEffect, is_tensor
from dialects.bufferization.interface.plan import BufferPlan, Placement


def _strings(words: Iterable[str]) -> Attribute:
    return ArrayAttr(tuple(map(StringAttr, words)))


def _position(op: Op, write: WriteEffect, plan: BufferPlan) -> int | None:
    """The index of the written operand. If a tensor is passed twice, the writes come last."""
    writes = [d.write for d in plan.decisions(op) or () if d.write.tensor is write.tensor]
    positions = [index for index, value in enumerate(op.operands) if value is write.tensor]
    return positions[writes.index(write) - len(writes)] if len(positions) >= len(writes) else None


def annotate(root: Op, plan: BufferPlan, conflicts: bool, alias_sets: bool) -> None:
    """Says of each tensor operand whether its own buffer is used."""
    rewriter, number = Rewriter(), 0
    for op in root.walk():
        if not any(map(is_tensor, op.operands)):
            continue
        verdicts = ["true" if is_tensor(value) else "none" for value in op.operands]
        for decision in plan.decisions(op) or ():
            is_in_place = decision.placement is Placement.IN_PLACE
            if not is_in_place and (index := _position(op, decision.write, plan)) is not None:
                verdicts[index] = "false"
                if conflicts:
                    _mark_conflict(op, decision.conflict, index, number, rewriter)
                    number += 1
        rewriter.set_attributes(op, {"__inplace_operands_attr__": _strings(verdicts)})
    if alias_sets:
        _list_aliases(root, plan, rewriter)


def _mark_conflict(
    op: Op, read: ReadEffect | None, index: int, number: int, rewriter: Rewriter
) -> None:
    if read is None or read.tensor not in read.op.operands:
        rewriter.set_attributes(op, {f"W_{number}[NOT-WRITABLE: {index}]": UNIT})
        return
    owner = read.tensor.owner
    definer, kind = (owner, "result") if isinstance(owner, Op) else (owner.parent_op, "bbArg")
    marks = [
        (op, f"CONFL-WRITE: {index}"),
        (read.op, f"READ: {read.op.operands.index(read.tensor)}"),
        (definer or op, f"DEF: {kind} {read.tensor.index}"),
    ]
    for marked, role in marks:
        rewriter.set_attributes(marked, {f"C_{number}[{role}]": UNIT})


def _list_aliases(root: Op, plan: BufferPlan, rewriter: Rewriter) -> None:
    names, members = ValueNames(root, hinted=True).values, dict[object, list[str]]()
    for tensor in filter(is_tensor, names):
        members.setdefault(plan.alias_set(tensor), []).append(names[tensor])
    listed = {buffer: _strings(found) for buffer, found in members.items()}

    def sets(values: Iterable[Value]) -> ArrayAttr:
        return ArrayAttr(tuple(listed[plan.alias_set(v)] for v in values if is_tensor(v)))

    for op in root.walk():
        if sets(op.results).elements:
            rewriter.set_attributes(op, {"__opresult_alias_set_attr__": sets(op.results)})
        regions = [[sets(block.arguments) for block in region.blocks] for region in op.regions]
        if any(found.elements for blocks in regions for found in blocks):
            nested = ArrayAttr(tuple(ArrayAttr(tuple(blocks)) for blocks in regions))
            rewriter.set_attributes(op, {"__bbarg_alias_set_attr__": nested})


def annotate_results(plan: BufferPlan) -> None:
    """Says of each tensor result whether it lies in an operand's buffer, as release 14 did."""
    rewriter = Rewriter()
    for op in plan.converted:
        if any(map(is_tensor, op.results)) and any(map(is_tensor, op.operands)):
            verdicts = ["true" if is_tensor(value) else "none" for value in op.results]
            tensors = filter(is_tensor, op.results)
            for decision, by_position in zip(plan.decisions(op) or (), tensors, strict=False):
                if decision.placement is not Placement.IN_PLACE:
                    verdicts[(decision.write.result or by_position).index] = "false"
            rewriter.set_attributes(op, {"__inplace_results_attr__": _strings(verdicts)})
