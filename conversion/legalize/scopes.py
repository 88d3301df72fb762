"""Repairs the affine symbols that a conversion's materializations have made invalid.

A materialization goes right before its first user. Inside a loop, that hides from an affine op
that the value is defined outside. So those that an invalid operand depends on are hoisted.
"""

from collections.abc import Mapping, Sequence

from conversion.ir.core import Op, Value
from conversion.rewrite.hoisting import (
    hoist,
    invalid_operands,
    is_hoistable,
    is_top_level,
    nested_definitions,
)
from conversion.rewrite.rewriter import Rewriter


def repair_scopes(
    roots: Sequence[Op],
    materializations: set[Op],
    constants: Mapping[Value, Op],
    rewriter: Rewriter,
) -> None:
    """`constants` has the constant op that each source materialization stands for, if any."""
    if not constants and all(map(is_top_level, materializations)):
        return
    ops = dict.fromkeys(op for root in roots for op in root.walk())
    invalid = invalid_operands(ops)
    if not invalid:
        return
    culprits = [op for op in nested_definitions(invalid) if op in materializations]
    results = [value for op in culprits for value in op.results]
    hoist(results, rewriter, lambda op: op in materializations or is_hoistable(op))
    # No cast will do where a constant is needed, as for the index of a `dim`.
    for op in nested_definitions(invalid_operands(ops)):
        for index, value in enumerate(op.operands):
            if value in constants:
                constant = rewriter.at(op).insert(constants[value].clone())
                rewriter.set_operand(op, index, constant.results[0])
