"""The whole default pipeline."""

from functools import partial

from conversion import Diagnostic, Op, Pass, Value, emit, file_of, get_analysis
from conversion.analysis import CallGraph
from dialects.bufferization.deallocation.driver import deallocate
from dialects.bufferization.deallocation.normalize import normalize
from dialects.bufferization.interface.options import BufferizationOptions, current_options
from dialects.bufferization.optimize.allocations import transform_functions
from dialects.bufferization.optimize.forwarding import forward_copies
from dialects.bufferization.optimize.hoisting import hoist_out_of_loops
from dialects.bufferization.optimize.packing import ALIGNMENT, pack_buffers
from dialects.bufferization.optimize.results import drop_equivalent_results
from dialects.bufferization.optimize.views import make_views
from dialects.bufferization.pipelines.run import Bufferization

_FIRST_RELEASE_WITH_STRIDE_ZERO = 22
_FIRST_RELEASE_WITH_TRANSPOSED_STRIDES = 19


class Bufferize(Pass, name="bufferize"):
    """Bufferize everything with few copies, pack the buffers, and free them.

    A public function takes and returns contiguous buffers, writes only the arguments that are
    marked writable, and gives its caller a buffer of its own for each result.
    """

    @property
    def frees_memory(self) -> bool:
        return True

    def run(self, root: Op) -> None:
        options = current_options().replace(is_frugal=True, alignment=ALIGNMENT)
        pieces = _convert(root, options)
        release, savers = file_of(root).release, [partial(forward_copies, pieces=pieces)]
        if release >= _FIRST_RELEASE_WITH_TRANSPOSED_STRIDES:
            savers.append(
                partial(make_views, may_repeat=release >= _FIRST_RELEASE_WITH_STRIDE_ZERO)
            )
        transform_functions(root, *savers, pack_buffers, hoist_out_of_loops)
        deallocate(root, options)


def _convert(root: Op, options: BufferizationOptions) -> set[Value]:
    """Returns the windows that pads and concats fill. The rest of the plan is let go."""
    bufferization = Bufferization(root, options)
    if unknown := bufferization.unknown_ops():
        from dialects.bufferization.pipelines.leftovers import describe_leftovers

        emit(Diagnostic("warning", *describe_leftovers(unknown)))
    pieces = bufferization.convert().pieces
    normalize(root, options)
    calls = get_analysis(CallGraph, root)
    drop_equivalent_results(calls, filter(bufferization.plan.is_converted, calls.changeable(False)))
    return pieces
