"""What ops do to memory, and where memory comes from."""

from enum import Enum, Flag


class Effect(Flag):
    """What an op does to memory.

    `CAPTURE` is for an operand: the op's results, or the buffers that it writes, go on referring to
    that operand. With `READ`, they only read it.
    """

    NONE = 0
    READ = 1
    WRITE = 2
    ALLOCATE = 4
    FREE = 8
    CAPTURE = 16

    __hash__ = object.__hash__  # members are unique, and an enum's own hash is slow


class MemoryResource(Enum):
    """Where a buffer's memory comes from, which says who frees it."""

    HEAP = "freed by deallocation"
    STACK = "released when its scope ends"
    GLOBAL = "as old as the program"
    UNOWNED = "a temporary that nobody frees"
    FOREIGN = "from another allocator, and the program's to free"
