"""The passes on buffers. They take memref IR from any source."""

from abc import abstractmethod
from math import prod

from conversion import Op, OptionError, Pass, Type, get_analysis, has_freed_memory, option
from conversion.analysis import BufferUses, CallGraph
from dialects.bufferization.deallocation.driver import deallocate
from dialects.bufferization.interface.options import current_options
from dialects.bufferization.optimize.allocations import transform_functions
from dialects.bufferization.optimize.hoisting import hoist_out_of_branches, hoist_out_of_loops
from dialects.bufferization.optimize.out_params import (
    OutParams,
    convert_to_out_params,
    returns_memref,
)
from dialects.bufferization.optimize.packing import ALIGNMENT, pack_buffers
from dialects.bufferization.optimize.placement import free_early, promote_to_stack
from dialects.bufferization.optimize.results import (
    drop_equivalent_results,
    functions_to_change,
    returns_argument,
)
from dialects.bufferization.optimize.sizes import resolve_dims
from dialects.memref.ops import AllocOp, DeallocOp, RankOp
from dialects.memref.view_types import element_size


class _OnEachFunction(Pass):
    def run(self, root: Op) -> None:
        transform_functions(root, self.run_on)

    @abstractmethod
    def run_on(self, uses: BufferUses) -> None:
        """Transforms one function."""


class PackBuffers(_OnEachFunction, name="pack-buffers"):
    """Pack the buffers that don't escape into one allocation, by their lifetimes."""

    alignment: int = option(default=ALIGNMENT, help="Of each buffer, in bytes.")

    def run_on(self, uses: BufferUses) -> None:
        if self.alignment < 1 or self.alignment.bit_count() > 1:
            raise OptionError("invalid option: 'alignment' must be a power of two")
        pack_buffers(uses, self.alignment)


class BufferHoisting(_OnEachFunction, name="buffer-hoisting"):
    """Move small allocations that don't escape out of branches."""

    def run_on(self, uses: BufferUses) -> None:
        hoist_out_of_branches(uses)


class BufferLoopHoisting(_OnEachFunction, name="buffer-loop-hoisting"):
    """Move allocations that don't escape out of sequential loops."""

    def run_on(self, uses: BufferUses) -> None:
        hoist_out_of_loops(uses)


class PromoteBuffersToStack(_OnEachFunction, name="promote-buffers-to-stack"):
    """Put small buffers that don't escape on the stack, unless they are made in a loop."""

    max_alloc_size_in_bytes: int = option(default=1024, help="The largest buffer to move.")
    max_rank_of_allocated_memref: int = option(
        default=1, help="The highest rank of a buffer whose sizes are all ranks of others."
    )

    def run(self, root: Op) -> None:
        transform_functions(root, self._resolve_dims, self.run_on)

    def run_on(self, uses: BufferUses) -> None:
        promote_to_stack(uses, self._is_small)

    def _resolve_dims(self, uses: BufferUses) -> None:
        """The `dim` of an `alloc` is a valid affine symbol where that of an `alloca` is not."""
        resolve_dims(uses, lambda b: isinstance(b.owner, AllocOp) and self._is_small(b.owner))

    def _is_small(self, op: AllocOp) -> bool:
        type_ = op.result.type
        size = prod(1 if n is None else n for n in type_.shape) * element_size(type_.element)
        are_ranks = all(isinstance(size.owner, RankOp) for size in op.operands)
        is_bounded = not op.operands or (
            are_ranks and type_.rank <= self.max_rank_of_allocated_memref
        )
        return is_bounded and size <= self.max_alloc_size_in_bytes


class OptimizeAllocationLiveness(_OnEachFunction, name="optimize-allocation-liveness"):
    """Move each free up to just after its buffer's last use."""

    def run_on(self, uses: BufferUses) -> None:
        free_early(uses)


class BufferResultsToOutParams(Pass, name="buffer-results-to-out-params"):
    """Turn buffer results into arguments that the caller allocates.

    If the program frees its buffers already, it then frees the new ones too.
    """

    add_result_attr: bool = option(default=False, help="Mark them `bufferize.result`.")
    hoist_static_allocs: bool = option(default=False, help="Compute in them, with no copy.")
    hoist_dynamic_allocs: bool = option(default=False, help="Likewise where sizes are arguments.")
    modify_public_functions: bool = option(default=False, help="Change public functions too.")

    def run(self, root: Op) -> None:
        calls = get_analysis(CallGraph, root)
        how = OutParams(self.add_result_attr, self.hoist_static_allocs, self.hoist_dynamic_allocs)
        is_deallocated = has_freed_memory() or bool(root.find(DeallocOp))
        functions = functions_to_change(calls, self.modify_public_functions, returns_memref)
        convert_to_out_params(calls, functions, how, current_options())
        if is_deallocated:
            deallocate(root, owns_results=False, flags="never")


class DropEquivalentBufferResults(Pass, name="drop-equivalent-buffer-results"):
    """Remove the results that are just an argument."""

    modify_public_functions: bool = option(default=False, help="Change public functions too.")

    def run(self, root: Op) -> None:
        calls = get_analysis(CallGraph, root)
        functions = functions_to_change(calls, self.modify_public_functions, returns_argument)
        drop_equivalent_results(calls, functions, of=Type)
