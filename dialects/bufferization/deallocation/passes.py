"""The passes that free buffers, and those that lower the ops for it."""

from conversion import BufferLike, IRError, Op, Pass, Rewriter, StringAttr, get_analysis, option
from conversion.analysis import CallGraph
from dialects.bufferization.deallocation.driver import deallocate
from dialects.bufferization.deallocation.lowering import expand_realloc, lower_clone, lower_dealloc
from dialects.bufferization.interface.options import current_options
from dialects.bufferization.interface.signatures import check_only_called
from dialects.bufferization.ops import CloneOp, DeallocOp
from dialects.memref.ops import ReallocOp


class _Deallocation(Pass):
    private_function_dynamic_ownership: bool = option(
        default=False, help="Let private functions return an `i1` with each buffer."
    )

    @property
    def frees_memory(self) -> bool:
        return True

    def run(self, root: Op) -> None:
        if self.private_function_dynamic_ownership:
            _check_flags_can_be_added(get_analysis(CallGraph, root))
        deallocate(root, flags="always" if self.private_function_dynamic_ownership else "never")


def _check_flags_can_be_added(calls: CallGraph) -> None:
    for function in calls.calls:
        returns_buffer = any(isinstance(t, BufferLike) for t in function.signature_type.results)
        is_private = function.attributes.get("sym_visibility") is StringAttr("private")
        if returns_buffer and is_private and not function.is_declaration:
            if calls.is_alone:
                problem = f"@{function.symbol} cannot return ownership to callers out of sight"
                raise IRError(problem, function.origin, help="run the pass on the module")
            check_only_called(function, calls)


class BufferDeallocationPipeline(_Deallocation, name="buffer-deallocation-pipeline"):
    """Free each buffer once, right after its last use."""


class BufferDeallocation(_Deallocation, name="buffer-deallocation"):
    """The older name of buffer-deallocation-pipeline."""


class OwnershipBasedBufferDeallocation(_Deallocation, name="ownership-based-buffer-deallocation"):
    """Free each buffer once. Unlike upstream's, it leaves nothing to lower."""


class BufferDeallocationSimplification(Pass, name="buffer-deallocation-simplification"):
    """Drop the alias checks of `bufferization.dealloc` that can be decided now."""

    def run(self, root: Op) -> None:
        from dialects.bufferization.deallocation.simplification import simplify_deallocations

        simplify_deallocations(root)


class BufferizationLowerDeallocations(Pass, name="bufferization-lower-deallocations"):
    """Lower `bufferization.dealloc`."""

    def run(self, root: Op) -> None:
        for op in root.find(DeallocOp):
            lower_dealloc(op, current_options())


class ConvertBufferizationToMemRef(Pass, name="convert-bufferization-to-memref"):
    """Lower `bufferization.clone` and `bufferization.dealloc`."""

    def run(self, root: Op) -> None:
        for op in root.find(CloneOp):
            lower_clone(op, current_options())
        BufferizationLowerDeallocations().run(root)


class ExpandRealloc(Pass, name="expand-realloc"):
    """Lower `memref.realloc` to an allocation and a copy."""

    emit_deallocs: bool = option(default=True, help="Free the old buffer.")

    def run(self, root: Op) -> None:
        for op in root.find(ReallocOp):
            expand_realloc(op, Rewriter(), current_options(), self.emit_deallocs)
