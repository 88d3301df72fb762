"""What ops do to memory."""

from enum import Flag


class Effect(Flag):
    """What an op does to memory."""

    NONE = 0
    READ = 1
    WRITE = 2
    ALLOCATE = 4
    FREE = 8

    __hash__ = object.__hash__  # members are unique, and an enum's own hash is slow
