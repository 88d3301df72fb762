"""A plugin whose pass runs functions, and fails if one takes more from the heap than it states.

    func.func @f(...) attributes {most_allocations = 2, most_bytes = 512}

Both count the function's results too. See `heap_use` for the arguments that it is run on.
"""

from typing import NamedTuple

import numpy as np

from conversion import I1, FunctionLike, IRError, Pass, Plugin, ShapedType
from conversion.interpret import Data, Heap, Interpreter, Storage
from conversion.interpret.calls import Invocation

DYNAMIC_SIZE = 8
NUMBER = 5


class HeapUse(NamedTuple):
    allocations: int
    bytes: int
    """The most that are allocated at once."""


class CountingHeap(Heap):
    use = HeapUse(0, 0)

    def allocate(self, size, storage, origin):
        allocation = super().allocate(size, storage, origin)
        if storage is Storage.HEAP:
            held = sum(each.size for each in self.live)
            self.use = HeapUse(self.use.allocations + 1, max(self.use.bytes, held))
        return allocation


def _argument(type_):
    if not isinstance(type_, ShapedType):
        return Data.of(np.array(type_ is I1 or NUMBER), type_)
    shape = [DYNAMIC_SIZE if size is None else size for size in type_.shape]
    return Data.of(np.ones(shape, int), type_)


def heap_use(function):
    """Runs a function with `true` for each `i1`, `NUMBER` for other scalars, and arrays of ones."""
    run = Interpreter(write=len)
    run.heap = CountingHeap()
    Invocation(function, list(map(_argument, function.signature_type.inputs)), run).results()
    if leak := run.heap.leak():
        raise leak
    return run.heap.use


class CheckHeapBounds(Pass, name="check-heap-bounds"):
    """Run each function that has `most_allocations` and `most_bytes`, and hold it to them."""

    is_report = True

    def run(self, root):
        bounded = [f for f in root.find(FunctionLike) if "most_bytes" in f.attributes]
        if not bounded:
            raise IRError("no function states its bounds", root.origin)
        for function in bounded:
            for name, used in heap_use(function)._asdict().items():
                most = function.attributes[f"most_{name}"].value
                function.require(used <= most, f"takes {used} {name}, but may take {most}")


PLUGIN = Plugin(passes=[CheckHeapBounds])
