"""The conversion over all dialects at once, under upstream's name and with its options."""

from collections.abc import Sequence
from typing import Literal

from conversion import (
    IRError,
    Op,
    OptionError,
    Pass,
    option,
)
from dialects.bufferization.interface.options import current_options
from dialects.bufferization.interface.tensors import crosses_functions
from dialects.bufferization.ops import ToBufferOp, ToTensorOp
from dialects.bufferization.pipelines.run import Bufferization

Layout = Literal["infer-layout-map", "identity-layout-map", "fully-dynamic-layout-map"]
_LAYOUTS: dict[Layout, Literal["inferred", "identity", "dynamic"]] = {
    "infer-layout-map": "inferred",
    "identity-layout-map": "identity",
    "fully-dynamic-layout-map": "dynamic",
}


def reject_unknown_ops(unknown: Sequence[Op], problem: str) -> None:
    """Raises an error at the first of the ops, if there is one."""
    for op in unknown:
        help = "pass the option allow-unknown-ops to leave it on tensors, or load a plugin for it"
        raise IRError(f"{problem}: '{op.name}'", op.origin, help=help)


class WholeModulePass(Pass):
    """The options that upstream's two passes over all dialects share."""

    allow_unknown_ops: bool = option(
        default=False, help="Leave ops that no pass converts on tensors."
    )
    test_analysis_only: bool = option(default=False, help="Only write the decisions as attributes.")
    analysis_fuzzer_seed: int = option(default=0, help="Copy at random where no copy is needed.")


class OneShotBufferize(WholeModulePass, name="one-shot-bufferize"):
    """Bufferize all dialects, with upstream's options and calling convention.

    Arguments have a dynamic layout and may be written, results may be views of them, and nothing
    is freed.
    """

    bufferize_function_boundaries: bool = option(
        default=False, help="Convert signatures and calls."
    )
    function_boundary_type_conversion: Layout = option(
        default="infer-layout-map", help="The layout of arguments and results."
    )
    unknown_type_conversion: Layout = option(
        default="fully-dynamic-layout-map",
        help="The layout in which an unconverted tensor is read.",
    )
    dialect_filter: tuple[str, ...] = option(default=(), help="Convert only these dialects.")
    copy_before_write: bool = option(default=False, help="Send every write to a copy.")
    no_analysis_func_filter: tuple[str, ...] = option(
        default=(), help="Copy before every write in these functions."
    )
    buffer_alignment: int = option(default=64, help="The alignment of new buffers, in bytes.")
    must_infer_memory_space: bool = option(
        default=False, help="Fail where no memory space is given."
    )
    use_encoding_for_memory_space: bool = option(
        default=False, help="Take the memory space from a tensor's encoding."
    )
    print_conflicts: bool = option(
        default=False, help="With test-analysis-only, mark each conflict."
    )
    dump_alias_sets: bool = option(default=False, help="With test-analysis-only, list the aliases.")
    allow_return_allocs_from_loops: bool = option(
        default=False, help="Accepted; loops may always yield new buffers."
    )
    check_parallel_regions: bool = option(
        default=True, help="Accepted; parallel regions are always checked."
    )
    analysis_heuristic: Literal["bottom-up", "top-down", "bottom-up-from-terminators", "fuzzer"] = (
        option(default="bottom-up", help="Accepted; there is one order, which `fuzzer` perturbs.")
    )

    @property
    def may_write_arguments(self) -> bool:
        return self.bufferize_function_boundaries

    def _check_options(self) -> None:
        if self.print_conflicts and not self.test_analysis_only:
            problem = "'print-conflicts' requires 'test-analysis-only'"
        elif self.dump_alias_sets and not self.test_analysis_only:
            problem = "'dump-alias-sets' requires 'test-analysis-only'"
        elif self.copy_before_write and self.test_analysis_only:
            problem = "'copy-before-write' cannot be used with 'test-analysis-only'"
        elif self.must_infer_memory_space and self.use_encoding_for_memory_space:
            both = "'must-infer-memory-space' and 'use-encoding-for-memory-space'"
            problem = f"only one of {both} are allowed"
        elif self.unknown_type_conversion == "infer-layout-map":
            problem = "'infer-layout-map' is not a valid value for 'unknown-type-conversion'"
        elif self.buffer_alignment < 0 or self.buffer_alignment.bit_count() > 1:
            problem = "'buffer-alignment' must be 0 or a power of two"
        else:
            return
        raise OptionError(f"invalid option: {problem}")

    def _skips(self, op: Op) -> bool:
        if crosses_functions(op) and not self.bufferize_function_boundaries:
            return True
        is_filtered = bool(self.dialect_filter) and op.dialect not in self.dialect_filter
        return is_filtered and not isinstance(op, ToTensorOp | ToBufferOp)

    def run(self, root: Op) -> None:
        self._check_options()
        layout = _LAYOUTS[self.function_boundary_type_conversion]
        unknown = _LAYOUTS[self.unknown_type_conversion]
        options = current_options().replace(
            argument_layout="identity" if layout == "identity" else "dynamic",
            result_layout=layout,
            unknown_layout="identity" if unknown == "identity" else "dynamic",
            writable_arguments="all",
            alignment=self.buffer_alignment or None,
            encoding_is_memory_space=self.use_encoding_for_memory_space,
            must_infer_memory_space=self.must_infer_memory_space,
            copy_before_write=self.copy_before_write,
            unanalyzed_functions=self.no_analysis_func_filter,
            fuzzer_seed=self.analysis_fuzzer_seed,
        )
        bufferization = Bufferization(
            root,
            options,
            skips=self._skips,
            keeps_aliases=self.dump_alias_sets,
            only_plans=self.test_analysis_only,
        )
        if self.test_analysis_only:
            from dialects.bufferization.inplace.annotate import annotate

            annotate(root, bufferization.plan, self.print_conflicts, self.dump_alias_sets)
            return
        if not self.allow_unknown_ops:
            reject_unknown_ops(bufferization.unknown_ops(), "op was not bufferized")
        bufferization.convert()
