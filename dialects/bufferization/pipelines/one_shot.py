"""The conversion over all dialects at once, and the pass that offers it under upstream's name."""

from collections.abc import Callable, Sequence
from typing import Literal

from conversion import (
    REGISTRY,
    IRError,
    Op,
    OptionError,
    Pass,
    ReturnLike,
    SealedRegion,
    option,
    transaction,
)
from conversion.support.lazy import load
from dialects.bufferization.interface.converter import BufferizeTypeConverter
from dialects.bufferization.interface.options import BufferizationOptions
from dialects.bufferization.interface.passes import patterns_of, registered_passes
from dialects.bufferization.interface.plan import BufferPlan
from dialects.bufferization.ops import ToBufferOp, WaitForBufferizationOp
from dialects.bufferization.pipelines.conversion import Bufferization
from dialects.tensor.ops import DimOp

Layout = Literal["infer-layout-map", "identity-layout-map", "fully-dynamic-layout-map"]
_LAYOUTS: dict[Layout, Literal["inferred", "identity", "dynamic"]] = {
    "infer-layout-map": "inferred",
    "identity-layout-map": "identity",
    "fully-dynamic-layout-map": "dynamic",
}


def plan_everything(
    root: Op,
    options: BufferizationOptions,
    skips: Callable[[Op], bool] | None = None,
    keeps_aliases: bool = False,
) -> tuple[Bufferization, BufferPlan]:
    """Analyses `root` for the patterns of every registered bufferize pass."""
    while True:
        ops, converter = root.walk(), BufferizeTypeConverter(options)
        patterns = patterns_of(registered_passes(set(map(type, ops))), converter)
        bufferization = Bufferization(converter, patterns, skips)
        plan = bufferization.plan(root, ops, keeps_aliases)
        if unknown_ops(plan, skips):
            known = REGISTRY.plugin_passes()
            REGISTRY.discover()  # an installed plugin may convert a built-in op that we don't
            if known != REGISTRY.plugin_passes():
                continue
        return bufferization, plan


def bufferize_all(root: Op, options: BufferizationOptions | None = None) -> None:
    """Converts every op that a registered pass can, with one plan. It frees no buffer."""
    with transaction():
        bufferization, plan = plan_everything(root, options or BufferizationOptions())
        bufferization.convert(root, plan)


def unknown_ops(plan: BufferPlan, skips: Callable[[Op], bool] | None) -> list[Op]:
    """The ops on tensors that no pass converts."""
    stays_for_others = (ReturnLike, ToBufferOp, WaitForBufferizationOp, DimOp)
    return [
        op
        for op in plan.left
        if not isinstance(op, stays_for_others)
        and not isinstance(op.parent_op, SealedRegion)
        and not (skips and skips(op))
    ]


def refuse(unknown: Sequence[Op], problem: str) -> None:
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
    no_analysis_func_filter: tuple[str, ...] = option(default=(), help="Do so in these functions.")
    buffer_alignment: int = option(default=64, help="The alignment of new buffers, in bytes.")
    must_infer_memory_space: bool = option(
        default=False, help="Fail where no memory space is given."
    )
    use_encoding_for_memory_space: bool = option(
        default=False, help="Take it from a tensor's encoding."
    )
    print_conflicts: bool = option(
        default=False, help="With test-analysis-only, mark each conflict."
    )
    dump_alias_sets: bool = option(default=False, help="With test-analysis-only, list the aliases.")
    allow_return_allocs_from_loops: bool = option(
        default=False, help="Not needed: loops always may."
    )
    check_parallel_regions: bool = option(default=True, help="Accepted; they are always checked.")
    analysis_heuristic: Literal["bottom-up", "top-down", "bottom-up-from-terminators", "fuzzer"] = (
        option(default="bottom-up", help="Accepted; there is one order, which `fuzzer` perturbs.")
    )

    @property
    def may_write_arguments(self) -> bool:
        return self.bufferize_function_boundaries

    def _check_options(self) -> None:
        clashes = {
            "'print-conflicts' requires 'test-analysis-only'": self.print_conflicts
            > self.test_analysis_only,
            "'dump-alias-sets' requires 'test-analysis-only'": self.dump_alias_sets
            > self.test_analysis_only,
            "'copy-before-write' cannot be used with 'test-analysis-only'": self.copy_before_write
            and self.test_analysis_only,
            "only one of 'must-infer-memory-space' and 'use-encoding-for-memory-space'"
            " are allowed": (self.must_infer_memory_space and self.use_encoding_for_memory_space),
            "'infer-layout-map' is not a valid value for 'unknown-type-conversion'": (
                self.unknown_type_conversion == "infer-layout-map"
            ),
            "'buffer-alignment' must be 0 or a power of two": self.buffer_alignment < 0
            or self.buffer_alignment.bit_count() > 1,
        }
        for problem in filter(clashes.get, clashes):
            raise OptionError(f"invalid option: {problem}")

    def _skips(self, op: Op) -> bool:
        if op.dialect == "func" and not self.bufferize_function_boundaries:
            return True
        is_materialization = op.name in ("bufferization.to_tensor", "bufferization.to_buffer")
        return (
            bool(self.dialect_filter)
            and op.dialect not in self.dialect_filter
            and not is_materialization
        )

    def run(self, root: Op) -> None:
        self._check_options()
        layout = _LAYOUTS[self.function_boundary_type_conversion]
        options = BufferizationOptions(
            argument_layout="identity" if layout == "identity" else "dynamic",
            result_layout=layout,
            unknown_layout="identity"
            if self.unknown_type_conversion == "identity-layout-map"
            else "dynamic",
            writable_arguments="all",
            alignment=self.buffer_alignment or None,
            encoding_is_memory_space=self.use_encoding_for_memory_space,
            must_infer_memory_space=self.must_infer_memory_space,
            copy_before_write=self.copy_before_write,
            unanalyzed_functions=self.no_analysis_func_filter,
            fuzzer_seed=self.analysis_fuzzer_seed,
        )
        bufferization, plan = plan_everything(root, options, self._skips, self.dump_alias_sets)
        if self.test_analysis_only:
            load("dialects.bufferization.inplace.annotate:annotate")(
                root, plan, self.print_conflicts
            )
            return
        if not self.allow_unknown_ops:
            refuse(unknown_ops(plan, self._skips), "op was not bufferized")
        bufferization.convert(root, plan)
