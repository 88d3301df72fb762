"""The passes on buffers. They take memref IR from any source."""

from abc import abstractmethod
from math import prod

from conversion import (
    CallGraph,
    ChoiceLike,
    LoopLike,
    MemRefType,
    Op,
    OptionError,
    Pass,
    byte_size,
    option,
)
from dialects.bufferization.deallocation import lowering
from dialects.bufferization.deallocation.deallocation import deallocate
from dialects.bufferization.ops import CloneOp, DeallocOp
from dialects.bufferization.optimize import placement
from dialects.bufferization.optimize.accesses import Accesses, transform_functions
from dialects.bufferization.optimize.out_params import OutParams
from dialects.bufferization.optimize.packing import ALIGNMENT, pack_buffers
from dialects.bufferization.optimize.results import drop_equivalent_results
from dialects.memref.ops import AllocOp, ReallocOp


class BufferDeallocationPipeline(Pass, name="buffer-deallocation-pipeline"):
    """Free each buffer once, right after its last use."""

    private_function_dynamic_ownership: bool = option(
        default=False, help="Not needed: private functions pass flags where they must."
    )

    @property
    def frees_memory(self) -> bool:
        return True

    def run(self, root: Op) -> None:
        lowering.lower_for_deallocation(root.walk())
        deallocate(root)


class BufferDeallocation(BufferDeallocationPipeline, name="buffer-deallocation"):
    """The older name of buffer-deallocation-pipeline."""


class _OnEachFunction(Pass):
    def run(self, root: Op) -> None:
        transform_functions(CallGraph(root), self.run_on)

    @abstractmethod
    def run_on(self, accesses: Accesses) -> None:
        """Transforms one function."""


class PackBuffers(_OnEachFunction, name="pack-buffers"):
    """Put the buffers that don't escape into one allocation, at offsets chosen by lifetime."""

    alignment: int = option(default=ALIGNMENT, help="Of each buffer, in bytes.")

    def run_on(self, accesses: Accesses) -> None:
        if self.alignment < 1 or self.alignment.bit_count() > 1:
            raise OptionError("invalid option: 'alignment' must be a power of two")
        pack_buffers(accesses, self.alignment)


class BufferHoisting(_OnEachFunction, name="buffer-hoisting"):
    """Move allocations that don't escape out of branches."""

    def run_on(self, accesses: Accesses) -> None:
        placement.hoist_allocations(accesses, (ChoiceLike,))


class BufferLoopHoisting(_OnEachFunction, name="buffer-loop-hoisting"):
    """Move allocations that don't escape out of sequential loops."""

    def run_on(self, accesses: Accesses) -> None:
        placement.hoist_allocations(accesses, (LoopLike,))


class PromoteBuffersToStack(_OnEachFunction, name="promote-buffers-to-stack"):
    """Put small buffers that don't escape on the stack, unless they are made in a loop."""

    max_alloc_size_in_bytes: int = option(default=1024, help="The largest buffer to move.")
    max_rank_of_allocated_memref: int = option(
        default=1, help="The highest rank of a buffer whose sizes are all ranks of others."
    )

    def run_on(self, accesses: Accesses) -> None:
        placement.promote_to_stack(accesses, self._is_small)

    def _is_small(self, op: AllocOp) -> bool:
        type_ = op.result.type
        size = byte_size(
            MemRefType((prod(1 if n is None else n for n in type_.shape),), type_.element)
        )
        if size is None or size > self.max_alloc_size_in_bytes:
            return False
        makers = {size.owner.name if isinstance(size.owner, Op) else "" for size in op.operands}
        return not makers or (
            makers == {"memref.rank"} and type_.rank <= self.max_rank_of_allocated_memref
        )


class OptimizeAllocationLiveness(_OnEachFunction, name="optimize-allocation-liveness"):
    """Move each free up to just after its buffer's last use."""

    def run_on(self, accesses: Accesses) -> None:
        placement.free_early(accesses)


class BufferResultsToOutParams(Pass, name="buffer-results-to-out-params"):
    """Turn buffer results into arguments that the caller allocates."""

    add_result_attr: bool = option(default=False, help="Mark them `bufferize.result`.")
    hoist_static_allocs: bool = option(default=False, help="Compute in them, with no copy.")
    hoist_dynamic_allocs: bool = option(default=False, help="Likewise where sizes are arguments.")
    modify_public_functions: bool = option(default=False, help="Change public functions too.")

    def run(self, root: Op) -> None:
        calls = CallGraph(root)
        converter = OutParams(
            calls, self.add_result_attr, self.hoist_static_allocs, self.hoist_dynamic_allocs
        )
        for function in calls.changeable(self.modify_public_functions):
            converter.convert(function)


class DropEquivalentBufferResults(Pass, name="drop-equivalent-buffer-results"):
    """Remove the results that are just an argument."""

    modify_public_functions: bool = option(default=False, help="Change public functions too.")

    def run(self, root: Op) -> None:
        calls = CallGraph(root)
        drop_equivalent_results(calls, calls.changeable(self.modify_public_functions))


class ConvertBufferizationToMemRef(Pass, name="convert-bufferization-to-memref"):
    """Lower `bufferization.clone` and `bufferization.dealloc`."""

    def run(self, root: Op) -> None:
        for op in root.walk():
            if isinstance(op, CloneOp):
                lowering.lower_clone(op)
            elif isinstance(op, DeallocOp):
                lowering.lower_dealloc(op)


class ExpandRealloc(Pass, name="expand-realloc"):
    """Lower `memref.realloc` to an allocation and a copy."""

    emit_deallocs: bool = option(default=True, help="Free the old buffer.")

    def run(self, root: Op) -> None:
        for op in root.find(ReallocOp):
            lowering.expand_realloc(op, self.emit_deallocs)
