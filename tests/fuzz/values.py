"""What the generator knows about a tensor or memref: its type, and its sizes when it runs."""

from dataclasses import dataclass, replace


class AnySize:
    """A size of at least 1 that only the running program knows. It equals itself alone."""


@dataclass(frozen=True)
class Shaped:
    sizes: tuple
    dynamic: tuple
    """For each size, whether the type hides it."""
    kind: str = "tensor"
    is_strided: bool = False
    name: str = ""
    is_defined: bool = True
    is_writable: bool = True
    may_escape: bool = True
    """False for a memref whose memory ends with its scope."""

    def __str__(self):
        return self.name

    @property
    def rank(self):
        return len(self.sizes)

    @property
    def is_known(self):
        return all(isinstance(size, int) for size in self.sizes)

    @property
    def type(self):
        pairs = zip(self.sizes, self.dynamic, strict=True)
        sizes = "".join("?x" if is_dynamic else f"{size}x" for size, is_dynamic in pairs)
        layout = f", strided<[{commas('?' * self.rank)}], offset: ?>" if self.is_strided else ""
        return f"{self.kind}<{sizes}i32{layout}>"

    @property
    def typed(self):
        return f"{self.name} : {self.type}"

    def picking(self, dimensions):
        """A tensor with these of the dimensions."""
        return Shaped(
            tuple(self.sizes[d] for d in dimensions), tuple(self.dynamic[d] for d in dimensions)
        )

    def as_kind(self, kind):
        return Shaped(self.sizes, self.dynamic, kind)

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
        return self.rank == other.rank and all(isinstance(a, AnySize) or a == b for a, b in pairs)


def static(*sizes):
    return Shaped(sizes, (False,) * len(sizes))


def commas(items):
    return ", ".join(map(str, items))


def types(values):
    return commas(value.type for value in values)


def operands(values):
    """As in `%a, %b : tensor<2xi32>, tensor<3xi32>`."""
    return f"{commas(values)} : {types(values)}" if values else ""


def arguments(values):
    return commas(f"{value}: {value.type}" for value in values)
