"""The whole default pipeline."""

from functools import partial

from conversion import CallGraph, Op, Pass, file_of
from dialects.bufferization.deallocation.deallocation import deallocate
from dialects.bufferization.deallocation.lowering import lower_for_deallocation
from dialects.bufferization.interface.options import BufferizationOptions
from dialects.bufferization.optimize.accesses import transform_functions
from dialects.bufferization.optimize.forwarding import forward_copies
from dialects.bufferization.optimize.packing import ALIGNMENT, pack_buffers
from dialects.bufferization.optimize.placement import hoist_allocations
from dialects.bufferization.optimize.results import drop_equivalent_results
from dialects.bufferization.optimize.views import make_views
from dialects.bufferization.pipelines.one_shot import plan_everything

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
        options = BufferizationOptions(is_frugal=True, alignment=ALIGNMENT)
        bufferization, plan = plan_everything(root, options)
        bufferization.convert(root, plan)
        ops = root.walk()
        lower_for_deallocation(ops)
        calls = CallGraph(root, ops)
        drop_equivalent_results(calls, filter(plan.converted.__contains__, calls.changeable(False)))
        pieces = plan.pieces
        del bufferization, plan, ops  # packing needs the room
        release, savers = file_of(root).release, [partial(forward_copies, pieces=pieces)]
        if release >= _FIRST_RELEASE_WITH_TRANSPOSED_STRIDES:
            savers.append(
                partial(make_views, may_repeat=release >= _FIRST_RELEASE_WITH_STRIDE_ZERO)
            )
        transform_functions(calls, *savers, pack_buffers, hoist_allocations)
        deallocate(root, options, calls=calls)
