"""How a plugin's own kind of buffer is allocated, copied and freed."""

from conversion import BufferLike, Builder, IRError, Origin, Type, Value


class AllocatableBuffer(BufferLike):
    """A buffer type that bufferization can make more of, where a write cannot go in place."""

    def build_allocation(self, builder: Builder, like: Value) -> Value:
        """Builds a new buffer of this type, as large as `like`."""
        raise NotImplementedError(f"{type(self).__name__} does not define build_allocation()")

    def build_copy(self, builder: Builder, source: Value, target: Value) -> None:
        """Builds a copy of all elements."""
        raise NotImplementedError(f"{type(self).__name__} does not define build_copy()")

    def build_free(self, builder: Builder, buffer: Value) -> None:
        """Builds the free of a buffer that `build_allocation` made."""
        raise NotImplementedError(f"{type(self).__name__} does not define build_free()")


def allocatable(type_: Type, origin: Origin) -> AllocatableBuffer:
    """`type_`, or an error that says what it lacks."""
    if not isinstance(type_, AllocatableBuffer):
        raise IRError(
            f"a buffer of type {type_} cannot be allocated, copied or freed",
            origin,
            help="derive its class from dialects.bufferization.AllocatableBuffer",
        )
    return type_
