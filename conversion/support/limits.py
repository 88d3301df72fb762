"""The stated limits, and the interpreter settings that large programs need."""

import gc
import sys
from _thread import allocate_lock
from collections.abc import Iterator
from contextlib import contextmanager

MAX_NESTING = 256
"""How deep regions may nest, and likewise types, attributes and affine expressions."""

MAX_RESULTS = 1 << 16
"""How many results an op may have whose text does not list their types."""

MAX_DIGITS = 4000
"""How long a decimal integer may be; a hexadecimal one, half of that."""

MAX_LISTED_SPLAT = 1 << 24
"""How many elements a splat may have where each is needed, as for the cases of a switch."""

_FRAMES_PER_LEVEL = 24
_lock = allocate_lock()
_suspended: list[tuple[bool, int]] = []


class _Tenure:
    """Moves new objects to the collector's oldest generation, unscanned.

    IR lives long, and would be scanned three times on its way there. The collector does not count
    what is moved so, and so this decides when enough has piled up for a full collection.
    """

    _FEW = 5_000
    _MOST_UNSCANNED = 500_000
    _FROZEN_BY_PYTHON = 1_000

    def __init__(self) -> None:
        self.unscanned = 0

    def promote(self) -> None:
        new = gc.get_count()[0]
        if new < self._FEW or gc.get_freeze_count() > self._FROZEN_BY_PYTHON:
            return  # in the second case, `unfreeze` would undo the program's own `freeze`
        if self.unscanned > max(self._MOST_UNSCANNED, sys.getallocatedblocks() // 2):
            gc.collect()
            self.unscanned = 0
        else:
            gc.freeze()
            gc.unfreeze()
            self.unscanned += new


_TENURE = _Tenure()


@contextmanager
def room_for_ir() -> Iterator[None]:
    """Allows recursion down to `MAX_NESTING`, and pauses the cycle collector.

    The collector would scan the growing IR again and again and find nothing to free.
    """
    with _lock:
        _suspended.append((gc.isenabled(), sys.getrecursionlimit()))
        if len(_suspended) == 1:
            gc.disable()
            sys.setrecursionlimit(sys.getrecursionlimit() + MAX_NESTING * _FRAMES_PER_LEVEL)
    try:
        yield
    finally:
        with _lock:
            was_collecting, recursion_limit = _suspended.pop()
            if not _suspended:
                sys.setrecursionlimit(recursion_limit)
                if was_collecting:
                    _TENURE.promote()
                    gc.enable()
