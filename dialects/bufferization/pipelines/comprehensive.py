"""The conversion over all dialects, with the conventions of release 14."""

from collections.abc import Sequence
from functools import partial

from conversion import (
    AnyMemRef,
    Builder,
    CallGraph,
    FunctionLike,
    IRError,
    MemRefType,
    Op,
    Value,
    expect,
    option,
)
from dialects.bufferization.deallocation.deallocation import deallocate
from dialects.bufferization.inplace.annotate import annotate_results
from dialects.bufferization.interface.options import BufferizationOptions
from dialects.bufferization.optimize.accesses import transform_functions
from dialects.bufferization.optimize.placement import hoist_allocations, promote_to_stack
from dialects.bufferization.optimize.results import drop_equivalent_results
from dialects.bufferization.pipelines.one_shot import (
    WholeModulePass,
    plan_everything,
    refuse,
    unknown_ops,
)
from dialects.linalg import ops as linalg
from dialects.memref import ops as memref
from dialects.tensor.empty_elimination import InsertSliceAnchoredStep


def _linalg_copy(builder: Builder, source: Value[AnyMemRef], target: Value[AnyMemRef]) -> None:
    if isinstance(source.type, MemRefType) and isinstance(target.type, MemRefType):
        builder.insert(linalg.CopyOp([source], [expect(target, MemRefType)]))
    else:
        builder.insert(memref.CopyOp(source, target))


class ComprehensiveModuleBufferize(WholeModulePass, name="linalg-comprehensive-module-bufferize"):
    """Bufferize all dialects as release 14 did, and free the temporaries.

    Only arguments marked `linalg.inplaceable` are written, and results that are arguments go.
    """

    allow_return_memref: bool = option(default=False, help="Let functions return new buffers.")
    use_alloca: bool = option(default=False, help="Put temporaries on the stack.")

    def run(self, root: Op) -> None:
        options = BufferizationOptions(
            argument_layout="dynamic",
            result_layout="inferred",
            unknown_layout="dynamic",
            writable_arguments="marked",
            alignment=128,
            fuzzer_seed=self.analysis_fuzzer_seed,
            post_analysis_steps=[InsertSliceAnchoredStep()],
            copy=_linalg_copy,
        )
        bufferization, plan = plan_everything(root, options)
        if self.test_analysis_only:
            annotate_results(plan)
            return
        if not self.allow_unknown_ops:
            refuse(unknown_ops(plan, None), "unsupported op with tensors")
        if not plan.converted:
            return
        bufferization.convert(root, plan)
        calls = CallGraph(root)
        drop_equivalent_results(calls, filter(plan.converted.__contains__, calls.changeable(True)))
        if not self.allow_return_memref:
            _refuse_returned_buffers([op for op in calls.calls if op in plan.converted])
        if self.use_alloca:
            transform_functions(calls, hoist_allocations, partial(promote_to_stack, is_small=bool))
        deallocate(root, options, owns_results=False, calls=calls)


def _refuse_returned_buffers(functions: Sequence[FunctionLike]) -> None:
    for op in (op for function in functions for op in function.returns()):
        if any(isinstance(value.type, AnyMemRef) for value in op.operands):
            raise IRError(
                "memref return type is unsupported",
                op.origin,
                help="pass the option allow-return-memref",
            )
