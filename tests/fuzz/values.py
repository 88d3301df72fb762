"""What the generator knows about a value: its type, and its sizes and layout when it runs."""

from dataclasses import dataclass, replace
from enum import Enum, auto
from math import prod


class AnySize:
    """A size of at least 1 that only the running program knows. It equals itself alone."""


class Layout(Enum):
    IDENTITY = auto()
    HIDDEN_IDENTITY = auto()
    """The type has dynamic strides, but the buffer is known to have the identity layout."""
    STRIDED = auto()


@dataclass(frozen=True)
class Shaped:
    sizes: tuple
    dynamic: tuple
    """For each size, whether the type hides it."""
    kind: str = "tensor"
    """Or `memref`, `unranked` (a tensor), `bytes` (a memref of i8) or `token` (opaque)."""
    layout: Layout = Layout.IDENTITY
    is_aligned: bool = False
    name: str = ""
    is_defined: bool = True
    is_writable: bool = True
    """For a token, whether it may be used, since that may write what it holds."""
    may_escape: bool = True
    """False if the memory behind it ends with its scope."""

    def __str__(self):
        return self.name

    @property
    def rank(self):
        return len(self.sizes)

    @property
    def is_known(self):
        return all(isinstance(size, int) for size in self.sizes)

    @property
    def may_travel(self):
        """Whether it can be yielded or passed to code that may do anything with it."""
        return self.dialect == "tensor" or (self.may_escape and self.is_writable)

    @property
    def access(self):
        """The facts that a view of it inherits."""
        return {"is_writable": self.is_writable, "may_escape": self.may_escape}

    @property
    def dialect(self):
        return {"unranked": "tensor", "bytes": "memref", "token": "fuzz"}.get(self.kind, self.kind)

    @property
    def type(self):
        if self.kind == "token":
            return "!fuzz.token"
        if self.kind == "unranked":
            return "tensor<*xi32>"
        pairs = zip(self.sizes, self.dynamic, strict=True)
        sizes = "".join("?x" if is_dynamic else f"{size}x" for size, is_dynamic in pairs)
        layout = "" if self.layout is Layout.IDENTITY else f", {strided('?' * self.rank, '?')}"
        return f"{self.dialect}<{sizes}{'i8' if self.kind == 'bytes' else 'i32'}{layout}>"

    @property
    def typed(self):
        return f"{self.name} : {self.type}"

    def picking(self, dimensions):
        """A tensor with these of the dimensions."""
        return Shaped(
            tuple(self.sizes[d] for d in dimensions), tuple(self.dynamic[d] for d in dimensions)
        )

    def as_kind(self, kind, **facts):
        return Shaped(self.sizes, self.dynamic, kind, **facts)

    def resized(self):
        """The same type, with nothing known about the sizes that it hides."""
        pairs = zip(self.sizes, self.dynamic, strict=True)
        return replace(self, sizes=tuple(AnySize() if hidden else size for size, hidden in pairs))

    def renewed(self):
        """The same type and known sizes. Those that are unknown may differ from this value's."""
        return replace(
            self, sizes=tuple(n if isinstance(n, int) else AnySize() for n in self.sizes)
        )

    def admits(self, other):
        """Whether `other` can be passed for this, after a cast if need be."""
        pairs = zip(self.sizes, other.sizes, strict=False)
        return (
            self.rank == other.rank
            and all(isinstance(a, AnySize) or a == b for a, b in pairs)
            and (self.layout is Layout.STRIDED or other.layout is not Layout.STRIDED)
            and self.is_aligned <= other.is_aligned
        )


TOKEN = Shaped((), (), "token")


def static(*sizes):
    return Shaped(sizes, (False,) * len(sizes))


def row_major(sizes):
    return [prod(sizes[dimension + 1 :]) for dimension in range(len(sizes))]


def strided(strides, offset):
    return f"strided<[{commas(strides)}], offset: {offset}>"


def place(offsets, sizes, strides):
    """As in `[0, %i] [2, 1] [1, 1]`."""
    return " ".join(f"[{commas(numbers)}]" for numbers in (offsets, sizes, strides))


def commas(items):
    return ", ".join(map(str, items))


def types(values):
    return commas(value.type for value in values)


def operands(values):
    """As in `%a, %b : tensor<2xi32>, tensor<3xi32>`."""
    return f"{commas(values)} : {types(values)}" if values else ""


def arguments(values):
    return commas(f"{value}: {value.type}" for value in values)
