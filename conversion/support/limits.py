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
                    gc.enable()
