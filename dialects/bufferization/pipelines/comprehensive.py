"""The conversion over all dialects, with the conventions of its first design in 2020."""

from collections.abc import Sequence
from functools import partial

from conversion import (
    AnyMemRef,
    FunctionLike,
    IRError,
    Op,
    get_analysis,
    option,
)
from conversion.analysis import CallGraph
from dialects.bufferization.deallocation.driver import deallocate
from dialects.bufferization.inplace.annotate import annotate_results
from dialects.bufferization.interface.builder.buffers import linalg_copy
from dialects.bufferization.interface.options import current_options
from dialects.bufferization.optimize.allocations import transform_functions
from dialects.bufferization.optimize.hoisting import hoist_out_of_loops
from dialects.bufferization.optimize.placement import promote_to_stack
from dialects.bufferization.optimize.results import drop_equivalent_results
from dialects.bufferization.pipelines.one_shot import WholeModulePass, reject_unknown_ops
from dialects.bufferization.pipelines.run import Bufferization
from dialects.tensor.empty_elimination import InsertSliceAnchoredStep


class ComprehensiveModuleBufferize(WholeModulePass, name="linalg-comprehensive-module-bufferize"):
    """Bufferize as LLVM's reviews of November 2021 did; free the temporaries.

    Only arguments marked `linalg.inplaceable` are written, and results that are arguments go.
    """

    allow_return_memref: bool = option(default=False, help="Let functions return new buffers.")
    use_alloca: bool = option(default=False, help="Put temporaries on the stack.")

    def run(self, root: Op) -> None:
        defaults = current_options()
        options = defaults.replace(
            argument_layout="dynamic",
            result_layout="inferred",
            unknown_layout="dynamic",
            writable_arguments="marked",
            alignment=128,
            fuzzer_seed=self.analysis_fuzzer_seed,
            post_analysis_steps=[InsertSliceAnchoredStep()],
            copy=defaults.copy or linalg_copy,
        )
        bufferization = Bufferization(root, options, only_plans=self.test_analysis_only)
        plan = bufferization.plan
        if self.test_analysis_only:
            annotate_results(plan)
            return
        if not self.allow_unknown_ops:
            reject_unknown_ops(bufferization.unknown_ops(), "unsupported op with tensors")
        if not plan.converted:
            return
        bufferization.convert()
        calls = get_analysis(CallGraph, root)
        drop_equivalent_results(calls, filter(plan.is_converted, calls.changeable(True)))
        if not self.allow_return_memref:
            _refuse_returned_buffers(list(filter(plan.is_converted, calls.calls)))
        if self.use_alloca:
            transform_functions(root, hoist_out_of_loops, partial(promote_to_stack, is_small=bool))
        deallocate(root, options, owns_results=False)


def _refuse_returned_buffers(functions: Sequence[FunctionLike]) -> None:
    for op in (op for function in functions for op in function.returns()):
        if any(isinstance(value.type, AnyMemRef) for value in op.operands):
            raise IRError(
                "memref return type is unsupported",
                op.origin,
                help="pass the option allow-return-memref",
            )
