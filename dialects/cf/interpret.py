"""Running branches: each gives the position of the successor to go to."""

from conversion.interpret import Fault, FaultKind, Interpreter, meaning
from dialects.cf import ops


@meaning(ops.AssertOp, lanewise=True)
def _assert(op: ops.AssertOp, run: Interpreter) -> None:
    if not run.data(op.condition).defined("is asserted").all():
        raise Fault(FaultKind.ASSERTION, op.msg)


@meaning(ops.BranchOp)
def _branch(op: ops.BranchOp, run: Interpreter) -> int:
    return 0


@meaning(ops.CondBranchOp)
def _conditional_branch(op: ops.CondBranchOp, run: Interpreter) -> int:
    return 0 if run.integer(op.condition) else 1


@meaning(ops.SwitchOp)
def _switch(op: ops.SwitchOp, run: Interpreter) -> int:
    flag, cases = run.integer(op.flag), op.cases
    return 1 + cases.index(flag) if flag in cases else 0
