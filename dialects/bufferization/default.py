"""The whole default pipeline."""

from functools import partial

from conversion.ir.builtin import file_of
from conversion.ir.core import Op
from conversion.passes.base import Pass
from dialects.bufferization.call_graph import CallGraph
from dialects.bufferization.memory.accesses import transform_functions
from dialects.bufferization.memory.deallocation import deallocate
from dialects.bufferization.memory.forwarding import forward_copies
from dialects.bufferization.memory.lowering import lower_for_deallocation
from dialects.bufferization.memory.packing import ALIGNMENT, pack_buffers
from dialects.bufferization.memory.placement import hoist_allocations
from dialects.bufferization.memory.results import drop_equivalent_results
from dialects.bufferization.memory.views import make_views
from dialects.bufferization.one_shot import plan_everything
from dialects.bufferization.options import BufferizationOptions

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
