"""The rules of the parallel loops' verifiers."""

from __future__ import annotations

from typing import TYPE_CHECKING

from conversion.ir.traits import constant_int
from conversion.ir.types import INDEX
from conversion.ir.verifier import check_types
from dialects.checks import check_body, check_carried, check_dynamic

if TYPE_CHECKING:
    from dialects.scf.ops import ForallOp, ParallelOp

_PER_LOOP = "needs a lower bound, an upper bound and a step for each loop"


def check_parallel(op: ParallelOp) -> None:
    """Checks the ranges, the body's arguments and the results."""
    op.require(len(op.lower_bounds) == len(op.upper_bounds) == len(op.steps) > 0, _PER_LOOP)
    steps = map(constant_int, op.steps)
    op.require(all(step is None or step > 0 for step in steps), "needs positive steps")
    check_body(op, op.body, [INDEX] * len(op.steps))
    check_types(op, "returns", op.results, [value.type for value in op.inits], "starts with")


def check_forall(op: ForallOp) -> None:
    """Checks the ranges, the body's arguments and the results."""
    loops = len(op.static_steps)
    for what, static, dynamic in (
        ("lower bounds", op.static_lower_bounds, op.lower_bounds),
        ("upper bounds", op.static_upper_bounds, op.upper_bounds),
        ("steps", op.static_steps, op.steps),
    ):
        op.require(len(static) == loops, _PER_LOOP)
        check_dynamic(op, what, static, dynamic)
    check_carried(op, op.body, [INDEX] * loops, op.shared_outs)
    op.require(not op.mapping or len(op.mapping) >= loops, "must map each loop")
