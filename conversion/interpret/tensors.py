"""The ways in which a tensor, though it is a value, is tied to memory."""

from __future__ import annotations

import numpy as np

from conversion.interpret.buffers import Buffer
from conversion.interpret.data import Data, ElementKey, Sizes
from conversion.interpret.faults import Fault, FaultKind
from conversion.interpret.numbers import Array
from conversion.interpret.races import Access
from conversion.ir.diagnostics import Diagnostic
from conversion.ir.origins import Origin


class Destination:
    """The elements of a buffer that a tensor stands for, and in which it materializes."""

    def __init__(self, buffer: Buffer, indices: list[Array]) -> None:
        self._buffer = buffer
        self._indices = indices
        """For each dimension of the buffer, an array in the tensor's shape."""
        self.is_clobbered = False
        """Whether an op has written the tensor, and so may have written the buffer."""

    @staticmethod
    def of(buffer: Buffer) -> Destination:
        """All of a buffer."""
        ranked = buffer if buffer.shape else buffer.view([1], None, buffer.offset)
        grid = np.broadcast_arrays(*np.indices(ranked.shape, sparse=True))
        return Destination(ranked, [indices.reshape(buffer.shape) for indices in grid])

    def view(self, key: ElementKey, shape: Sizes) -> Destination:
        """The destination of a slice or a reshape of the tensor."""
        return Destination(self._buffer, [each[key].reshape(shape) for each in self._indices])

    def write(self, data: Data) -> None:
        """Puts a tensor of this shape in the buffer."""
        self._buffer.write(tuple(self._indices), data)

    def after_insertion(self, key: ElementKey, part: Data) -> Destination | None:
        """The destination of the tensor that results from putting `part` at `key`.

        A part that lies there already changes nothing. Any other write may bufferize in place or
        not, so the buffer's elements become undefined, and the result has no destination.
        """
        source = part.destination
        if source is not None and source._buffer is self._buffer:
            pairs = zip(source._indices, self._indices, strict=True)
            if all(np.array_equal(have, want[key]) for have, want in pairs):
                return self
        self.clobber()
        return None

    def clobber(self) -> None:
        """Makes the buffer's elements undefined."""
        self._buffer.make_undefined(tuple(self._indices))
        self.is_clobbered = True


class DeferredTensor:
    """A tensor whose elements are read from a buffer anew by each op that uses it."""

    def __init__(self, buffer: Buffer) -> None:
        self.buffer, self.shape = buffer, buffer.shape
        self.destination: Destination | None = None
        self.freed_at: Origin | None = None

    def snapshot(self) -> Data:
        """The tensor with the elements that the buffer holds now."""
        data = self.buffer.read()
        data.destination, data.freed_at = self.destination, self.freed_at
        return data


def check_not_freed(tensor: Data | DeferredTensor, access: Access = Access.READ) -> None:
    """Raises a fault if the tensor was deallocated."""
    if tensor.freed_at is None:
        return
    notes = [Diagnostic("note", "it was freed here", tensor.freed_at)]
    if access is Access.FREE:
        raise Fault(FaultKind.DOUBLE_FREE, "a tensor is freed again", notes=notes)
    raise Fault(FaultKind.USE_AFTER_FREE, "a tensor is read after it was freed", notes=notes)


def read_all(held: Data | Buffer) -> Data:
    """The elements of a value that must not have been freed."""
    if isinstance(held, Data):
        check_not_freed(held)
    return held.read()
