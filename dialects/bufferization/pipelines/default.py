"""The whole default pipeline."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Literal

from conversion import (
    ArrayAttr,
    Attribute,
    Diagnostic,
    IRError,
    Op,
    OptionError,
    Origin,
    Pass,
    Rewriter,
    ScopedOperands,
    UnrankedMemRefType,
    Value,
    emit,
    file_of,
    get_analysis,
    option,
    parse_type,
)
from conversion.analysis import BufferUses, CallGraph
from dialects.bufferization.attributes import IREE_OUTPUT, RESULT, donations_of
from dialects.bufferization.deallocation.driver import deallocate
from dialects.bufferization.deallocation.normalize import normalize
from dialects.bufferization.interface.builder.buffers import linalg_copy
from dialects.bufferization.interface.copies import CopyNote
from dialects.bufferization.interface.options import (
    BufferizationOptions,
    current_options,
    use_options,
)
from dialects.bufferization.interface.signatures import attributes_of
from dialects.bufferization.optimize.allocations import transform_functions
from dialects.bufferization.optimize.demand import Peak
from dialects.bufferization.optimize.double_buffering import double_buffer
from dialects.bufferization.optimize.forwarding import forward_copies
from dialects.bufferization.optimize.packing import ALIGNMENT
from dialects.bufferization.optimize.pool import pool_buffers
from dialects.bufferization.optimize.results import drop_equivalent_results
from dialects.bufferization.optimize.schedule import schedule_for_memory
from dialects.bufferization.optimize.sinking import sink_copies
from dialects.bufferization.optimize.sizes import resolve_dims
from dialects.bufferization.optimize.views import make_views
from dialects.bufferization.pipelines.run import Bufferization
from dialects.linalg.folding import fold_constant_relayouts
from dialects.memref.ops import CopyOp
from dialects.tensor.rejoining import RejoinStep

_FIRST_RELEASE_WITH_STRIDE_ZERO = 22
_FIRST_RELEASE_WITH_TRANSPOSED_STRIDES = 19


class Bufferize(Pass, name="bufferize"):
    """Bufferize everything with few copies, reuse the buffers, and free them.

    A public function takes and returns contiguous buffers, writes only the arguments that are
    marked writable, and gives its caller a buffer of its own for each result.
    """

    prefer: Literal["speed", "memory"] = option(
        default="speed", help="Whether to give up run time for a lower peak."
    )
    workspace: Literal["heap", "argument", "global"] = option(
        default="heap", help="Where the temporary buffers lie."
    )
    copy_op: Literal["memref.copy", "linalg.copy"] = option(
        default="memref.copy", help="The op that makes each copy."
    )
    alignment: int | None = option(
        default=None, help="The alignment of new buffers, in bytes; by default 64."
    )
    memory_space: str | None = option(
        default=None, help="The memory space of all buffers: a number or an attribute."
    )

    @property
    def frees_memory(self) -> bool:
        return True

    def run(self, root: Op) -> None:
        options = self._options()
        names = _op_names(root) if self.workspace != "heap" else {}
        fold_constant_relayouts(root)
        _adopt_iree_outputs(root)
        pieces = _convert(root, options)
        with use_options(options):
            transform_functions(root, *self._steps(root, options, pieces))
            if self.workspace != "heap":
                from dialects.bufferization.optimize.workspace import place_in_workspace

                place_in_workspace(
                    root, self.workspace, options, lambda at: names.get(_place(at), "")
                )
        deallocate(root, options)
        if self.copy_op == "linalg.copy":
            _copy_with_linalg(root)

    def _steps(
        self, root: Op, options: BufferizationOptions, pieces: set[Value]
    ) -> Iterator[Callable[[BufferUses], None]]:
        """What is done to the buffers of each function, callees first."""
        saves_memory = self.prefer == "memory" or self.workspace != "heap"
        peaks: dict[Op, Peak] = {}
        yield resolve_dims
        yield partial(sink_copies, pieces=pieces)
        yield partial(forward_copies, pieces=pieces, peaks=peaks)
        if (release := file_of(root).release) >= _FIRST_RELEASE_WITH_TRANSPOSED_STRIDES:
            may_repeat = release >= _FIRST_RELEASE_WITH_STRIDE_ZERO
            yield partial(make_views, may_repeat=may_repeat, may_cost_time=saves_memory)
        yield _widen_tiles
        yield partial(schedule_for_memory, peaks=peaks)
        if self.workspace == "heap":
            alignment = (options.alignment or ALIGNMENT) if saves_memory else 0
            yield partial(double_buffer, options=options, peaks=peaks)
            yield partial(pool_buffers, peaks=peaks, arena_alignment=alignment)

    def _options(self) -> BufferizationOptions:
        options = current_options()
        alignment = options.alignment or ALIGNMENT if self.alignment is None else self.alignment
        if alignment < 0 or alignment.bit_count() > 1:
            raise OptionError("invalid option: 'alignment' must be 0 or a power of two")
        steps = [*options.post_analysis_steps, RejoinStep()]
        options = options.replace(
            is_frugal=True, alignment=alignment or None, post_analysis_steps=steps
        )
        if self.memory_space is not None:
            options = options.replace(memory_space=_memory_space(self.memory_space))
        return options


def _widen_tiles(uses: BufferUses) -> None:
    """Only a program with affine ops has such tiles, and so loads that dialect."""
    if any(issubclass(kind, ScopedOperands) for kind in uses.order.ops.kinds):
        from dialects.bufferization.optimize.tiles import widen_tiles

        widen_tiles(uses)


def _op_names(root: Op) -> dict[object, str]:
    """The op at each place in the input, for messages about the buffers that are made for it."""
    return {_place(op.origin): op.name for op in reversed(root.walk())}


def _place(origin: Origin) -> object:
    return origin.source, origin.offset, origin.stated


def _adopt_iree_outputs(root: Op) -> None:
    """IREE's `iree.abi.output` on a tensor says what `bufferization.result` does."""
    for function in get_analysis(CallGraph, root).calls:
        if donations := donations_of(function, IREE_OUTPUT):
            entries = attributes_of(function, "arg_attrs", len(function.signature_type.inputs))
            for position in donations.values():
                entry = entries[position]
                entries[position] = entry.updated({RESULT: entry[IREE_OUTPUT], IREE_OUTPUT: None})
            Rewriter().set_attributes(function, {"arg_attrs": ArrayAttr(tuple(entries))})


def _copy_with_linalg(root: Op) -> None:
    """Comes last, because the optimizations know a copy as a `memref.copy`."""
    rewriter = Rewriter()
    for op in root.find(CopyOp):
        if isinstance(op.origin.note, CopyNote):
            linalg_copy(rewriter.at(op), op.source, op.target)
            rewriter.erase_op(op)


def _memory_space(text: str) -> Attribute | None:
    """Reads it as part of a type, which checks that it is one and drops the default."""
    try:
        type_ = parse_type(f"memref<*xi8, {text}>", allow_unregistered=True)
    except IRError as error:
        problem = f"invalid option: 'memory-space' cannot be '{text}'"
        help = "give a number, or an attribute such as #gpu.address_space<global>"
        raise OptionError(f"{problem}: {error.diagnostic.message}", help=help) from None
    assert isinstance(type_, UnrankedMemRefType)
    return type_.memory_space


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
